//! What can be known about the user's command before it starts.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::record::Options;
use crate::record::jvm::command_line::Launch;

const JDK_TOOLS: [&str; 8] = ["javac", "javadoc", "javap", "jar", "jdeps", "jlink", "jpackage", "jshell"];

pub struct Program {
    pub name: OsString,
    pub arguments: Vec<OsString>,
    /// Known only when the program is itself the JVM.
    pub launch: Option<Launch>,
}

impl Program {
    pub fn inspect(options: &Options) -> Result<Self> {
        let (name, arguments) = options.command.split_first().context("there is no command to run")?;
        let launch = locate(name, options).filter(|path| is_launcher(path)).and_then(|executable| {
            let arguments =
                arguments.iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
            let variable =
                |name: &str| options.variable(name).map(|value| value.to_string_lossy().into_owned());
            Some(Launch::parse(executable, std::env::current_dir().ok()?, arguments, variable))
        });
        Ok(Self { name: name.clone(), arguments: arguments.to_vec(), launch })
    }
}

fn locate(name: &OsStr, options: &Options) -> Option<PathBuf> {
    let path = if name.as_encoded_bytes().contains(&b'/') {
        PathBuf::from(name)
    } else {
        std::env::split_paths(&options.variable("PATH")?)
            .map(|folder| folder.join(name))
            .find(|path| path.is_file())?
    };
    path.canonicalize().ok()
}

fn has_shebang(path: &Path) -> bool {
    let mut start = [0; 2];
    std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && &start == b"#!"
}

/// A script named `java` is a wrapper like any other.
fn is_launcher(path: &Path) -> bool {
    !has_shebang(path) && (path.ends_with("java") || JDK_TOOLS.iter().any(|tool| path.ends_with(tool)))
}
