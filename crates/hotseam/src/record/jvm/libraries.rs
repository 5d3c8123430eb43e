//! The two shared libraries that hotseam carries: the agent, and the one that brings it into each launcher.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, Permissions};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use hotseam_agent::plan::AGENT_VARIABLE;

use crate::record::Options;
use crate::record::sampler::AGENT;

const PRELOAD: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/preload.so"));

/// The part of a library's file name that tells one build from another.
pub fn fingerprint(library: &[u8]) -> String {
    format!("{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(library))
}

/// They outlast the run, since a process that cannot load a preloaded library complains on its stderr.
pub struct Libraries {
    pub agent: PathBuf,
    preload: PathBuf,
}

impl Libraries {
    /// `None` if no folder for them allows running code. Those that other users can read come first.
    pub fn install() -> Option<Self> {
        let name = format!("hotseam-library-{}", rustix::process::geteuid().as_raw());
        let cache = std::env::home_dir().map(|home| home.join(".cache"));
        ["/tmp".into(), "/var/tmp".into()].into_iter().chain(cache).find_map(|parent: PathBuf| {
            let folder = own_folder(parent.join(&name))?;
            Some(Self { agent: install(&folder, AGENT)?, preload: install(&folder, PRELOAD)? })
        })
    }

    pub fn variables(&self, options: &Options) -> [(&'static str, OsString); 3] {
        let with = |name, first: Option<OsString>, last: Option<OsString>| {
            let parts = Vec::from_iter([first, last].into_iter().flatten().filter(|part| !part.is_empty()));
            (name, parts.join(":".as_ref()))
        };
        [
            (AGENT_VARIABLE, self.agent.clone().into()),
            with("LD_PRELOAD", options.variable("LD_PRELOAD"), Some(self.preload.clone().into())),
            // The library tells AddressSanitizer so itself, unless the program has default options of its own.
            with("ASAN_OPTIONS", Some("verify_asan_link_order=0".into()), options.variable("ASAN_OPTIONS")),
        ]
    }
}

fn own_folder(folder: PathBuf) -> Option<PathBuf> {
    // LD_PRELOAD and -agentpath have no way to quote these.
    folder.to_str().filter(|path| !path.contains([' ', ':', '=']))?;
    let _ = DirBuilder::new().recursive(true).mode(0o755).create(&folder);
    // Anyone can make a folder of this name first.
    let user = rustix::process::geteuid().as_raw();
    folder
        .symlink_metadata()
        .ok()
        .filter(|found| found.is_dir() && found.uid() == user && found.mode() & 0o022 == 0)?;
    #[cfg(target_os = "linux")]
    rustix::fs::statvfs(&folder)
        .ok()
        .filter(|disk| !disk.f_flag.contains(rustix::fs::StatVfsMountFlags::NOEXEC))?;
    Some(folder)
}

fn install(folder: &Path, library: &[u8]) -> Option<PathBuf> {
    let path = folder.join(format!("{}.so", fingerprint(library)));
    if !path.exists() {
        let mut file = tempfile::NamedTempFile::new_in(folder).ok()?;
        file.write_all(library).ok()?;
        [file.path(), folder]
            .iter()
            .try_for_each(|path| fs::set_permissions(path, Permissions::from_mode(0o755)))
            .ok()?;
        file.persist(&path).ok()?;
    }
    Some(path)
}
