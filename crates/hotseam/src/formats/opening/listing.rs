//! Which of a run folder's files are read, by its manifest.

use std::path::{Path, PathBuf};

use crate::formats::Problem;
use crate::model::Set;
use crate::model::manifest::{MANIFEST_FILE, MANIFEST_VERSION, Manifest, Role};

/// How the names of a process's files and folders begin, up to its number.
const NAMES_OF_A_PROCESS: [&str; 4] = ["pid-", "hotspot-pid-", "jit-pid", "threads-pid"];

/// The inner error is damage, past which the folder can still be read.
pub fn read_manifest(folder: &Path) -> Result<serde_json::Result<Manifest>, Problem> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        format_version: u32,
    }
    let text = std::fs::read(folder.join(MANIFEST_FILE))?;
    match serde_json::from_slice(&text) {
        Ok(Versioned { format_version: newer }) if newer > MANIFEST_VERSION => Err(Problem::Whole(format!(
            "run folder format {newer} needs a newer hotseam; this one reads up to {MANIFEST_VERSION}"
        ))),
        _ => Ok(serde_json::from_slice(&text)),
    }
}

/// Then it lists no files, and all are read.
pub fn is_unfinished(manifest: &Manifest) -> bool {
    manifest.exit_status.is_none() && manifest.processes.is_empty()
}

/// Gives the process of a path within the folder, if the manifest lacks that process.
pub fn unlisted_pid(manifest: &Manifest) -> impl Fn(&Path) -> Option<u32> {
    let pid_of = |path: &Path| {
        let name = path.iter().next()?.to_str()?;
        let rest = NAMES_OF_A_PROCESS.iter().find_map(|start| name.strip_prefix(start))?;
        rest.split(['.', '-']).next()?.parse::<u32>().ok()
    };
    let files =
        manifest.processes.iter().flat_map(|entry| &entry.files).filter_map(|file| pid_of(&file.path));
    let listed: Set<_> = files.chain(manifest.processes.iter().filter_map(|entry| entry.pid)).collect();
    move |path| pid_of(path).filter(|pid| !listed.contains(pid))
}

/// A file that is not read must not stand for its copy that is.
pub fn keep_those_read(folder: &Path, members: &mut Vec<PathBuf>) -> Option<()> {
    let manifest = read_manifest(folder).ok()?.ok().filter(|manifest| !is_unfinished(manifest))?;
    let files = manifest.processes.iter().flat_map(|entry| &entry.files);
    let listed =
        Set::from_iter(files.filter(|file| file.role != Role::Unknown).map(|file| folder.join(&file.path)));
    let unlisted_pid = unlisted_pid(&manifest);
    members.retain(|path| {
        listed.contains(path) || path.strip_prefix(folder).ok().and_then(&unlisted_pid).is_some()
    });
    Some(())
}
