//! Which JDK a launcher belongs to.

use std::path::Path;

/// 8, 11, 17 and so on, from the `release` file. JDK 8 may run `jre/bin/java`, a folder further down.
pub fn version_of_launcher(launcher: &Path) -> Option<u32> {
    let mut homes = launcher.ancestors().skip(2).take(2);
    feature_version(&homes.find_map(|home| std::fs::read_to_string(home.join("release")).ok())?)
}

fn feature_version(release: &str) -> Option<u32> {
    let version = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="))?.trim_matches('"');
    version.strip_prefix("1.").unwrap_or(version).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::feature_version;

    #[test]
    fn old_and_new_version_schemes() {
        assert_eq!(feature_version("JAVA_VERSION=\"1.8.0_472\"\n"), Some(8));
        assert_eq!(feature_version("JAVA_VERSION_DATE=\"2026-01-20\"\nJAVA_VERSION=\"11.0.30\""), Some(11));
        assert_eq!(feature_version("JAVA_VERSION=\"26-ea\""), Some(26));
        assert_eq!(feature_version("NAME=other"), None);
    }
}
