//! A folder that `hotseam run` wrote. Its manifest says which files belong to one process.

use std::path::{Component, Path};

use super::open::Opener;
use super::{Error, Problem, method_sizes};
use crate::model::Run;
use crate::model::manifest::{FileEntry, MANIFEST_FILE, MANIFEST_VERSION, Manifest, Role};

pub fn recognises(folder: &Path) -> bool {
    // Other programs write a manifest.json too.
    std::fs::read_to_string(folder.join(MANIFEST_FILE)).is_ok_and(|text| text.contains("\"format_version\""))
}

/// `all_files` reads the folder as any other, for a run whose manifest lists none yet.
pub fn read(
    folder: &Path,
    opener: &Opener,
    all_files: impl FnOnce() -> Result<Run, Error>,
) -> Result<Run, Error> {
    let manifest =
        read_manifest(folder).map_err(|problem| problem.in_file(folder.join(MANIFEST_FILE).display()))?;
    if manifest.exit_status.is_none() && manifest.processes.is_empty() {
        let mut run = all_files()?;
        run.warn(format!(
            "{}: this run is still going, or hotseam was killed; what is saved so far was read",
            folder.display()
        ));
        return Ok(run);
    }
    let mut run = Run::default();
    for entry in &manifest.processes {
        let position = run.processes.len();
        for file in entry.files.iter().filter(|file| file.role != Role::Unknown) {
            match read_file(folder, file, opener) {
                Ok(part) => run.absorb(part, |known, _| (position < known.len()).then_some(position)),
                // An engine need not have said anything of interest.
                Err(error) if error.is_foreign() && file.role == Role::EngineOutput => {}
                Err(error) => run.unreadable.push(error.into_parts()),
            }
        }
    }
    manifest.warnings.iter().for_each(|warning| run.warn(warning));
    if run.processes.is_empty() {
        let cause =
            ["this run folder holds no recording that can be read".into()].into_iter().chain(run.warnings());
        return Err(Problem::Whole(cause.collect::<Vec<_>>().join("; ")).in_file(folder.display()));
    }
    Ok(run)
}

fn read_manifest(folder: &Path) -> Result<Manifest, Problem> {
    let text = std::fs::read(folder.join(MANIFEST_FILE))?;
    let manifest: Manifest =
        serde_json::from_slice(&text).map_err(|error| Problem::Whole(error.to_string()))?;
    match manifest.format_version {
        ..=MANIFEST_VERSION => Ok(manifest),
        newer => Err(Problem::Whole(format!(
            "run folder format {newer} needs a newer hotseam; this one reads up to {MANIFEST_VERSION}"
        ))),
    }
}

fn read_file(folder: &Path, file: &FileEntry, opener: &Opener) -> Result<Run, Error> {
    let path = folder.join(&file.path);
    if !file.path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(Problem::Whole("the manifest points outside its folder".into()).in_file(path.display()));
    }
    match file.role {
        Role::MethodSizes => opener
            .disk
            .source(&path)
            .and_then(method_sizes::read)
            .map_err(|problem| problem.in_file(path.display())),
        _ => opener.file(&path),
    }
}
