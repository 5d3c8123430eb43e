//! Folders: those that are one input, and those whose files are read side by side.

use std::path::{Path, PathBuf};

use super::gathered::{Gathered, same_process};
use super::open::Opener;
use super::{Error, Problem, class_file, hpctoolkit, run_folder, tables};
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

impl Opener<'_> {
    /// What the user named (files, folders, archives, standard input), as one run.
    pub fn open(&self, inputs: &[impl AsRef<Path>]) -> Result<Run, Error> {
        let read = |input: &Path| match input {
            _ if input.as_os_str() == "-" => self.stream(std::io::stdin(), "standard input"),
            _ if input.is_dir() => self.folder(input),
            _ => {
                hpctoolkit::database_of(input).map_or_else(|| self.file(input), |folder| self.folder(folder))
            }
        };
        let mut outcome = Ok(Run::default());
        self.pipeline.for_each(Vec::from_iter(inputs.iter().map(AsRef::as_ref)), read, |part| {
            match (&mut outcome, part) {
                (Ok(run), Ok(part)) => run.absorb(part, same_process),
                (Ok(_), Err(error)) => outcome = Err(error),
                (Err(_), _) => {}
            }
        });
        let mut run = outcome?;
        class_file::load(&mut run, self.class_path);
        Ok(run)
    }

    pub(super) fn folder(&self, folder: &Path) -> Result<Run, Error> {
        let mut run = if run_folder::recognises(folder) {
            run_folder::read(folder, self, || self.members(folder))
        } else if hpctoolkit::is_database(folder) {
            hpctoolkit::read_database(folder, &self.disk)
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
    fn members(&self, folder: &Path) -> Result<Run, Error> {
        let mut gathered = Gathered::default();
        self.pipeline.for_each(members(folder), |member| self.member(&member?), |part| gathered.add(part));
        gathered.finish().map_err(|problem| problem.in_file(folder.display()))
    }
}
