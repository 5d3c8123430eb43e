//! A folder that `hotseam run` wrote. Its manifest says which files belong to one process.

use std::path::{Component, Path};

use super::files::members;
use super::gathered::Gathered;
use super::listing::{is_unfinished, read_manifest, unlisted_pid};
use super::open::Opener;
use crate::formats::stores::method_sizes;
use crate::formats::{Error, Problem};
use crate::model::Run;
use crate::model::manifest::{FileEntry, MANIFEST_FILE, METHOD_SIZES_FILE, Manifest, Role};

/// `all_files` reads the folder as any other, for a run whose manifest lists none.
pub fn read(
    folder: &Path,
    opener: &Opener,
    all_files: impl FnOnce() -> Result<Run, Error>,
) -> Result<Run, Error> {
    let manifest_file = folder.join(MANIFEST_FILE);
    let manifest = match read_manifest(folder).map_err(|problem| problem.in_file(manifest_file.display()))? {
        Ok(manifest) => manifest,
        Err(damage) => {
            let mut run = all_files()?;
            let sizes = FileEntry { path: METHOD_SIZES_FILE.into(), role: Role::MethodSizes };
            read_file(folder, &sizes, opener).into_iter().for_each(|part| run.absorb(part, |_, _| Some(0)));
            run.warn(format!(
                "{} is damaged ({damage}); the folder's files were read without it",
                manifest_file.display()
            ));
            return Ok(run);
        }
    };
    if is_unfinished(&manifest) {
        let mut run = all_files()?;
        manifest.warnings.iter().for_each(|warning| run.warn(warning));
        run.warn(format!(
            "{}: this run is still going, or hotseam was killed; what is saved so far was read",
            folder.display()
        ));
        return Ok(run);
    }
    let mut gathered = Gathered::default();
    for entry in &manifest.processes {
        let position = gathered.run.processes.len();
        for file in entry.files.iter().filter(|file| file.role != Role::Unknown) {
            match read_file(folder, file, opener) {
                Ok(part) => {
                    gathered.run.absorb(part, |known, _| (position < known.len()).then_some(position))
                }
                // An engine need not have said anything of interest.
                Err(error) if error.is_foreign() && file.role == Role::EngineOutput => {}
                Err(error) if error.is_foreign() => gathered.run.unreadable.push(error.into_parts()),
                outcome => gathered.add(outcome),
            }
        }
    }
    add_unlisted(folder, &manifest, opener, &mut gathered);
    let Gathered { mut run, repeats, .. } = gathered;
    if run.processes.is_empty() && !repeats.is_empty() {
        return Err(Problem::Repeated(repeats).in_file(folder.display()));
    }
    manifest.warnings.iter().chain(&repeats).for_each(|warning| run.warn(warning));
    if run.processes.is_empty() {
        let cause =
            ["this run folder holds no recording that can be read".into()].into_iter().chain(run.warnings());
        return Err(Problem::Whole(cause.collect::<Vec<_>>().join("; ")).in_file(folder.display()));
    }
    Ok(run)
}

fn add_unlisted(folder: &Path, manifest: &Manifest, opener: &Opener, gathered: &mut Gathered) {
    let unlisted_pid = unlisted_pid(manifest);
    for path in
        members(folder).into_iter().flatten().filter(|path| path.metadata().is_ok_and(|file| file.len() > 0))
    {
        if let Some(pid) = path.strip_prefix(folder).ok().and_then(&unlisted_pid) {
            gathered.add(opener.file(&path));
            gathered.run.warn(format!(
                "{}: the manifest lacks process {pid}, whose files were read all the same",
                folder.display()
            ));
        }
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
