//! What can be known about the user's command before it starts.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Options;
use super::jdk::Jdk;
use super::launch::Launch;

const JDK_TOOLS: [&str; 8] = ["javac", "javadoc", "javap", "jar", "jdeps", "jlink", "jpackage", "jshell"];

pub struct Program {
    pub name: OsString,
    pub arguments: Vec<OsString>,
    /// Known only when the program is `java` or a JDK tool: a wrapper may start any JDK.
    pub jdk: Option<Jdk>,
    pub is_jdk_tool: bool,
    /// Known only when the program is itself the JVM.
    pub launch: Option<Launch>,
}

impl Program {
    pub fn inspect(options: &Options) -> Result<Self> {
        let (name, arguments) = options.command.split_first().context("there is no command to run")?;
        let launcher = locate(name, options).filter(|path| is_launcher(path));
        let jdk = launcher.as_deref().and_then(Jdk::of_launcher);
        let is_jdk_tool = launcher.as_ref().is_some_and(|path| !path.ends_with("java"));
        let launch = launcher.filter(|_| jdk.is_some()).and_then(|executable| {
            let arguments =
                arguments.iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
            let variable =
                |name: &str| options.variable(name).map(|value| value.to_string_lossy().into_owned());
            Some(Launch::parse(executable, std::env::current_dir().ok()?, arguments, variable))
        });
        Ok(Self { name: name.clone(), arguments: arguments.to_vec(), jdk, is_jdk_tool, launch })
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

/// A script named `java` is a wrapper like any other.
fn is_launcher(path: &Path) -> bool {
    let mut start = [0; 2];
    let is_binary =
        std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && &start != b"#!";
    is_binary && (path.ends_with("java") || JDK_TOOLS.iter().any(|tool| path.ends_with(tool)))
}
