//! The JDKs on this machine.

use std::collections::BTreeMap;
use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub const ALL: &[u32] = &[8, 11, 17, 21, 25];

pub struct Jdk {
    pub version: u32,
    pub home: PathBuf,
}

impl Jdk {
    pub fn tool(&self, name: &str) -> String {
        self.home.join("bin").join(name).display().to_string()
    }
}

static FOUND: LazyLock<BTreeMap<u32, Jdk>> = LazyLock::new(|| {
    let jdks = homes().into_iter().rev().filter_map(|home| Some(Jdk { version: version_of(&home)?, home }));
    jdks.map(|jdk| (jdk.version, jdk)).collect()
});

/// These versions. A missing one is skipped with a notice, except in CI.
pub fn only(versions: &[u32]) -> Vec<&'static Jdk> {
    crate::turns::take();
    for version in versions.iter().filter(|version| !FOUND.contains_key(version)) {
        assert!(
            !env::var("CI").is_ok_and(|ci| ci == "true"),
            "CI needs JDK {version}; scripts/test installs it"
        );
        // Unlike eprintln, this is shown for a test that passes.
        let _ = writeln!(std::io::stderr(), "notice: skipping JDK {version}, which was not found");
    }
    versions.iter().filter_map(|version| FOUND.get(version)).collect()
}

/// These versions, or every one in the full sweep.
pub fn usually(versions: &[u32]) -> Vec<&'static Jdk> {
    only(if is_full_sweep() { ALL } else { versions })
}

pub fn is_full_sweep() -> bool {
    env::var("HOTSEAM_TEST_FULL").is_ok_and(|full| full == "1")
}

pub fn oldest() -> &'static Jdk {
    crate::turns::take();
    FOUND.values().next().expect("no JDK was found")
}

/// The most wanted first.
fn homes() -> Vec<PathBuf> {
    if let Some(list) = env::var_os("HOTSEAM_TEST_JDKS") {
        return env::split_paths(&list).collect();
    }
    let cache =
        env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    let parents = [Some("/usr/lib/jvm".into()), cache.map(|cache| cache.join("hotseam-tools"))];
    let installed = parents.into_iter().flatten().flat_map(std::fs::read_dir).flatten().flatten();
    env::var_os("JAVA_HOME")
        .map(PathBuf::from)
        .into_iter()
        .chain(installed.map(|entry| entry.path()))
        .collect()
}

fn version_of(home: &Path) -> Option<u32> {
    let output = Command::new(home.join("bin/javac")).arg("-version").output().ok()?;
    let text = String::from_utf8([output.stdout, output.stderr].concat()).ok()?;
    let version = text.lines().find_map(|line| line.strip_prefix("javac "))?;
    version.strip_prefix("1.").unwrap_or(version).split(['.', '-']).next()?.parse().ok()
}
