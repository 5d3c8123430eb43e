//! Folders: those that are one input, and those whose files are read side by side.

use std::path::{Path, PathBuf};

use super::open::{Opener, same_process};
use super::{Error, Problem, hpctoolkit, pipeline, run_folder, tables};
use crate::model::Run;

pub(super) fn is_one_input(folder: &Path) -> bool {
    run_folder::recognises(folder) || hpctoolkit::is_database(folder) || tables::recognises(folder)
}

/// The files in and below a folder, and the folders there that are one input.
pub(super) fn members(folder: &Path) -> Vec<Result<PathBuf, Error>> {
    let mut walk =
        walkdir::WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    let mut members = Vec::new();
    while let Some(entry) = walk.next() {
        match entry {
            Err(error) => members.push(Err(Problem::Whole(error.to_string()).in_file(folder.display()))),
            // Hadoop's checksums, and the empty marker of a rolling event log.
            Ok(entry)
                if entry.path().extension().is_some_and(|end| end == "crc")
                    || entry.file_name().as_encoded_bytes().starts_with(b"appstatus_") => {}
            Ok(entry) if entry.file_type().is_file() => members.push(Ok(entry.into_path())),
            Ok(entry) if is_one_input(entry.path()) => {
                walk.skip_current_dir();
                members.push(Ok(entry.into_path()));
            }
            Ok(_) => {}
        }
    }
    members
}

/// The members of a folder or an archive so far. One bad member is named and does not stop the rest.
#[derive(Default)]
pub(super) struct Gathered {
    pub run: Run,
    pub foreign: Vec<Error>,
}

impl Gathered {
    pub fn add(&mut self, part: Result<Run, Error>) {
        match part {
            Ok(part) => self.run.absorb(part, same_process),
            Err(error) if error.is_foreign() => self.foreign.push(error),
            Err(error) => self.run.unreadable.push(error.into_parts()),
        }
    }

    pub fn finish(self) -> Result<Run, Problem> {
        let Self { mut run, foreign } = self;
        if run.is_empty() {
            let causes = [vec!["holds no file that hotseam can read".into()], run.warnings()].concat();
            return Err(if causes.len() > 1 { Problem::Whole } else { Problem::Foreign }(causes.join("; ")));
        }
        if let Some(first) = foreign.first() {
            run.warn(format!(
                "files passed over because they are not profiles: {}, such as {}",
                foreign.len(),
                first.file()
            ));
        }
        Ok(run)
    }
}

impl Opener<'_> {
    pub(super) fn folder(&self, folder: &Path) -> Result<Run, Error> {
        let mut run = if run_folder::recognises(folder) {
            run_folder::read(folder, self)
        } else if hpctoolkit::is_database(folder) {
            hpctoolkit::read_database(folder, self)
        } else if tables::recognises(folder) {
            tables::read(folder)
        } else {
            self.members(folder)
        }?;
        run.first_file.get_or_insert_with(|| folder.display().to_string());
        Ok(run)
    }

    fn member(&self, path: &Path) -> Result<Run, Error> {
        if path.is_dir() { self.folder(path) } else { self.file(path) }
    }

    /// Whatever can be read in and below a folder.
    pub(super) fn members(&self, folder: &Path) -> Result<Run, Error> {
        let mut gathered = Gathered::default();
        pipeline::for_each(members(folder), |member| self.member(&member?), |part| gathered.add(part));
        gathered.finish().map_err(|problem| problem.in_file(folder.display()))
    }
}
