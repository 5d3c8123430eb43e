//! Folders: those that are one input, and those whose files are read side by side.

use std::path::{Path, PathBuf};

use super::open::{Opener, same_process};
use super::{Error, Problem, class_file, hpctoolkit, pipeline, run_folder, tables};
use crate::model::{Needs, OrderedMap, Run};

fn is_one_input(folder: &Path) -> bool {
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
    run: Run,
    foreign: Vec<Error>,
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

/// Files that are read as one fleet.
pub struct Fleet {
    name: String,
    members: Vec<Result<PathBuf, Error>>,
}

impl Fleet {
    /// Up to this many files are read whole, which keeps their threads, times and lines.
    const MOST_READ_WHOLE: usize = 40;

    /// `None` for inputs that are few enough to be read whole.
    pub fn of(inputs: &[PathBuf]) -> Option<Self> {
        let listed = |input: &PathBuf| {
            if input.is_dir() && !is_one_input(input) { members(input) } else { vec![Ok(input.clone())] }
        };
        let members: Vec<_> = inputs.iter().flat_map(listed).collect();
        (members.len() > Self::MOST_READ_WHOLE && inputs.iter().all(|input| input.exists()))
            .then(|| Self { name: inputs[0].display().to_string(), members })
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

    /// Reads each process's files together and `reduce`s them, so that memory follows the largest process and not their number.
    pub fn open_fleet(&self, fleet: Fleet, reduce: impl Fn(Run) -> Run + Sync) -> Result<Run, Error> {
        let (mut whole, mut paths) = (Gathered::default(), Vec::new());
        fleet
            .members
            .into_iter()
            .for_each(|member| member.map_or_else(|error| whole.add(Err(error)), |path| paths.push(path)));
        let read = |group: Vec<&Path>| {
            let mut gathered = Gathered::default();
            group.into_iter().for_each(|path| gathered.add(self.member(path)));
            class_file::load(&mut gathered.run, self.class_path);
            Gathered { run: reduce(gathered.run), foreign: gathered.foreign }
        };
        pipeline::for_each(groups(&paths), read, |part| {
            whole.run.absorb(part.run, |_, _| None);
            whole.foreign.extend(part.foreign);
        });
        whole.finish().map_err(|problem| problem.in_file(fleet.name))
    }
}

/// Puts together the files that share a process, by a first reading that skips all but who they are of.
fn groups(paths: &[PathBuf]) -> Vec<Vec<&Path>> {
    let opener = Opener::new(Needs { identity_only: true, ..Needs::default() });
    // Each file points to an earlier one of its group, or to itself.
    let (mut known, mut first_file_of, mut leaders) = (Run::default(), Vec::new(), Vec::<usize>::new());
    let leader = |leaders: &[usize], file| {
        std::iter::successors(Some(file), |&file| Some(leaders[file]).filter(|&up| up != file))
            .last()
            .unwrap_or(file)
    };
    let identify = |path: &PathBuf| {
        path.is_file().then(|| opener.file(path).ok()).flatten().unwrap_or_default().processes
    };
    pipeline::for_each(paths, identify, |processes| {
        let file = leaders.len();
        leaders.push(file);
        for mut process in processes.into_iter().filter(|process| process.program.is_none()) {
            let place = same_process(&known.processes, &process);
            match place {
                Some(index) => {
                    let (a, b) = (leader(&leaders, first_file_of[index]), leader(&leaders, file));
                    leaders[a.max(b)] = a.min(b);
                }
                None => first_file_of.push(file),
            }
            process.jit = Default::default();
            let mut part = Run::default();
            part.processes.push(process);
            known.absorb(part, |_, _| place);
        }
    });
    let mut groups: OrderedMap<usize, Vec<&Path>> = OrderedMap::default();
    paths
        .iter()
        .enumerate()
        .for_each(|(file, path)| groups.entry(leader(&leaders, file)).or_default().push(path));
    groups.into_values().collect()
}
