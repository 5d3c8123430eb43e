//! Asks a JDK what it is. Its `release` file would be quicker, but some builds have none.

use std::path::Path;
use std::process::{Command, Output, Stdio};

use super::variables::OPTION_VARIABLES;

#[derive(Debug, Clone, Copy)]
pub struct Jdk {
    /// 8, 11, 17 and so on.
    pub version: u32,
    pub has_jfr: bool,
}

impl Jdk {
    /// The JDK of `java`, or of a tool that lies beside it.
    pub fn of_launcher(launcher: &Path) -> Option<Self> {
        let java = launcher.with_file_name("java");
        let version = parse_version(&String::from_utf8_lossy(&ask(&java, &["-version"])?.stderr))?;
        let question =
            if version > 8 { ["--describe-module", "jdk.jfr"] } else { ["-XX:+FlightRecorder", "-version"] };
        Some(Self { version, has_jfr: ask(&java, &question)?.status.success() })
    }
}

fn ask(java: &Path, arguments: &[&str]) -> Option<Output> {
    let mut command = Command::new(java);
    for name in OPTION_VARIABLES {
        command.env_remove(name);
    }
    command.args(arguments).stdin(Stdio::null()).output().ok()
}

fn parse_version(text: &str) -> Option<u32> {
    let (_, version) = text.split_once(" version \"")?;
    version.strip_prefix("1.").unwrap_or(version).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::parse_version;

    #[test]
    fn old_and_new_version_schemes() {
        assert_eq!(parse_version("openjdk version \"1.8.0_472\"\n"), Some(8));
        assert_eq!(parse_version("java version \"11.0.30\" 2026-01-20"), Some(11));
        assert_eq!(parse_version("openjdk version \"26-ea\""), Some(26));
        assert_eq!(parse_version("No Java runtime present"), None);
    }
}
