//! What can be known about the user's command before it starts.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::jdk::Jdk;
use super::launch::Launch;
use super::variables::OPTION_VARIABLES;
use super::{Options, option_text};

const JDK_TOOLS: [&str; 8] = ["javac", "javadoc", "javap", "jar", "jdeps", "jlink", "jpackage", "jshell"];
const SCRIPT_RUNNERS: [&str; 9] = ["sh", "bash", "dash", "zsh", "ksh", "env", "make", "python", "perl"];

pub struct Program {
    pub name: OsString,
    pub arguments: Vec<OsString>,
    /// Known only when the program is `java` or a JDK tool: a wrapper may start any JDK.
    pub jdk: Option<Jdk>,
    pub is_jdk_tool: bool,
    /// Known only when the program is itself the JVM.
    pub launch: Option<Launch>,
    /// Whether it is a script, or a program that runs scripts.
    pub is_script: bool,
    /// The user's JVM options as far as they are known beforehand, weakest first.
    pub jvm_options: Vec<String>,
}

impl Program {
    pub fn inspect(options: &Options) -> Result<Self> {
        let (name, arguments) = options.command.split_first().context("there is no command to run")?;
        let path = locate(name, options);
        let is_script = path.as_deref().is_some_and(runs_scripts);
        let launcher = path.filter(|path| is_launcher(path));
        let jdk = launcher.as_deref().and_then(Jdk::of_launcher);
        let is_jdk_tool = launcher.as_ref().is_some_and(|path| !path.ends_with("java"));
        let launch = launcher.filter(|_| jdk.is_some()).and_then(|executable| {
            let arguments =
                arguments.iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
            let variable =
                |name: &str| options.variable(name).map(|value| value.to_string_lossy().into_owned());
            Some(Launch::parse(executable, std::env::current_dir().ok()?, arguments, variable))
        });
        let in_variables = || {
            let texts = OPTION_VARIABLES.into_iter().filter_map(|name| options.variable(name));
            texts.flat_map(|text| option_text::split(&text.to_string_lossy())).collect()
        };
        let jvm_options = launch.as_ref().map_or_else(in_variables, |launch| launch.jvm_options.clone());
        Ok(Self {
            name: name.clone(),
            arguments: arguments.to_vec(),
            jdk,
            is_jdk_tool,
            launch,
            is_script,
            jvm_options,
        })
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

fn runs_scripts(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    has_shebang(path)
        || SCRIPT_RUNNERS.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

/// A script named `java` is a wrapper like any other.
fn is_launcher(path: &Path) -> bool {
    !has_shebang(path) && (path.ends_with("java") || JDK_TOOLS.iter().any(|tool| path.ends_with(tool)))
}
