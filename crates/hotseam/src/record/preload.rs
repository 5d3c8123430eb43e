//! Preloads the sampler's library into a script's processes, where it takes our options back from a `java` that must not get them.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, Permissions};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::PathBuf;

use super::Options;
use super::flags::Addition;
use super::folder::RunFolder;
use super::sampler::LIBRARY;

/// `sampler/launcher.rs` reads these. None are set where the library cannot be kept.
pub fn variables(options: &Options, additions: &[Addition], folder: &RunFolder) -> Vec<(String, OsString)> {
    let Some(library) = lasting_library() else { return Vec::new() };
    let libraries = Vec::from_iter(options.variable("LD_PRELOAD").into_iter().chain([library.into()]));
    let added = |one: &Addition| {
        (format!("HOTSEAM_IN_{}", one.variable), Vec::from_iter(one.quoted()).join("\n").into())
    };
    let mut variables = Vec::from_iter(additions.iter().map(added));
    variables.push(("HOTSEAM_RECORD_WHILE".into(), folder.marker().into()));
    variables.push(("LD_PRELOAD".into(), libraries.join(":".as_ref())));
    variables
}

/// Outside the run folder and readable by all, since a process that cannot load it complains on its stderr.
fn lasting_library() -> Option<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let folder = PathBuf::from(format!("/tmp/hotseam-library-{user}"));
    let _ = DirBuilder::new().mode(0o755).create(&folder);
    // Anyone can make a folder of this name first.
    folder
        .symlink_metadata()
        .ok()
        .filter(|found| found.is_dir() && found.uid() == user && found.mode() & 0o022 == 0)?;
    #[cfg(target_os = "linux")]
    rustix::fs::statvfs(&folder)
        .ok()
        .filter(|disk| !disk.f_flag.contains(rustix::fs::StatVfsMountFlags::NOEXEC))?;
    let path =
        folder.join(format!("{:016x}.so", BuildHasherDefault::<DefaultHasher>::new().hash_one(LIBRARY)));
    if !path.exists() {
        let mut file = tempfile::NamedTempFile::new_in(&folder).ok()?;
        file.write_all(LIBRARY).ok()?;
        [file.path(), &folder]
            .iter()
            .try_for_each(|path| fs::set_permissions(path, Permissions::from_mode(0o755)))
            .ok()?;
        file.persist(&path).ok()?;
    }
    Some(path)
}
