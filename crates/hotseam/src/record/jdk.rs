//! Which JDK a launcher belongs to.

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
        Self::of_release_file(launcher).or_else(|| Self::by_asking(launcher))
    }

    /// Some builds have none, and JDK 8's lists no modules.
    fn of_release_file(launcher: &Path) -> Option<Self> {
        let text = std::fs::read_to_string(launcher.parent()?.with_file_name("release")).ok()?;
        let value =
            |key| text.lines().find_map(|line| line.strip_prefix(key)).map(|value| value.trim_matches('"'));
        let has_jfr = value("MODULES=")?.split(' ').any(|module| module == "jdk.jfr");
        Some(Self { version: feature_version(value("JAVA_VERSION=")?)?, has_jfr })
    }

    fn by_asking(launcher: &Path) -> Option<Self> {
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
    feature_version(text.split_once(" version \"")?.1)
}

fn feature_version(version: &str) -> Option<u32> {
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
