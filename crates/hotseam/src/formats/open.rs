//! Opens what the user named (files, folders, archives, standard input) as one run.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::file_part::{FilePart, WHOLE_FILE};
use super::folders::Gathered;
use super::source::{Counted, check_growth};
use super::{Error, Problem, Source, class_file, hpctoolkit, pipeline, read_source};
use crate::model::{Needs, Process, Run};

#[derive(Clone, Copy)]
pub struct Opener<'a> {
    pub needs: Needs,
    pub class_path: &'a [PathBuf],
    /// Told how many more bytes of input were read.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

impl<'a> Opener<'a> {
    pub fn new(needs: Needs) -> Self {
        Self { needs, class_path: &[], progress: &|_| {} }
    }

    pub fn open(&self, inputs: &[impl AsRef<Path>]) -> Result<Run, Error> {
        let read = |input: &Path| match input {
            _ if input.as_os_str() == "-" => self.stream(io::stdin(), "standard input"),
            _ if input.is_dir() => self.folder(input),
            _ => {
                hpctoolkit::database_of(input).map_or_else(|| self.file(input), |folder| self.folder(folder))
            }
        };
        let mut outcome = Ok(Run::default());
        pipeline::for_each(Vec::from_iter(inputs.iter().map(AsRef::as_ref)), read, |part| {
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

    pub(super) fn source(&self, path: &Path) -> Result<Source<'a>, Problem> {
        self.unpack(File::open(path)?)
    }

    fn unpack<'s>(&self, stream: impl Read + Send + 's) -> Result<Source<'s>, Problem>
    where
        'a: 's,
    {
        let progress = self.progress;
        Source::unpack(Counted(stream, move |read| {
            progress(read);
            Ok(())
        }))
    }

    pub(super) fn file(&self, path: &Path) -> Result<Run, Error> {
        self.part_of_file(path, WHOLE_FILE)
    }

    pub(super) fn part_of_file(&self, path: &Path, range: Range<u64>) -> Result<Run, Error> {
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| Problem::from(error).in_file(&name))?;
        if file.metadata().is_ok_and(|file| file.is_file()) {
            self.read(Source::of_file(FilePart { file: &file, range, progress: self.progress }), &name)
        } else {
            self.stream(file, &name)
        }
    }

    pub fn stream(&self, stream: impl Read + Send, name: &str) -> Result<Run, Error> {
        self.read(self.unpack(stream), name)
    }

    fn read(&self, source: Result<Source, Problem>, name: &str) -> Result<Run, Error> {
        let read = |source: Source| {
            if source.is_zip() { self.archive(source) } else { read_source(source, self.needs) }
        };
        named(source.and_then(read), name)
    }

    fn archive(&self, source: Source) -> Result<Run, Problem> {
        // A zip's directory is at its end, so the whole archive is held in memory.
        let bytes = source.read_whole()?;
        let packed = bytes.len() as u64;
        let mut archive = zip::ZipArchive::new(io::Cursor::new(bytes)).map_err(io::Error::from)?;
        // Members can share their bytes, and each can be too small to be refused by itself.
        let sizes =
            (0..archive.len()).flat_map(|index| archive.by_index_raw(index).map(|member| member.size()));
        check_growth(packed, sizes.fold(0, u64::saturating_add))?;
        let names: Vec<String> = archive
            .file_names()
            .flatten()
            .map(|name| name.to_string())
            .filter(|name| !name.ends_with('/'))
            .collect();
        let mut gathered = Gathered::default();
        for name in &names {
            let member = archive.by_name(name).map_err(|error| io::Error::from(error).into());
            let unpack = |member: zip::read::ZipFile<'_, _>| -> Result<_, Problem> {
                let size = member.size();
                check_growth(member.compressed_size(), size)?;
                read_source(Source::unpack(member.take(size))?, self.needs)
            };
            gathered.add(named(member.and_then(unpack), name));
        }
        gathered.finish()
    }
}

fn named(outcome: Result<Run, Problem>, name: &str) -> Result<Run, Error> {
    let mut run = outcome.map_err(|problem| problem.in_file(name))?;
    run.attribute_to(name);
    Ok(run)
}

/// Finds the process that a part from another file belongs to: a recording's log, or its next file.
pub(super) fn same_process(known: &[Process], part: &Process) -> Option<usize> {
    let has_log = |process: &Process| process.log.as_ref().is_some_and(|log| log.origin.is_some());
    let fits = |process: &Process| {
        let same = process.identity.same_process(part.identity);
        if has_log(process) && has_log(part) || process.program.is_some() || part.program.is_some() {
            false
        } else if process.spans.is_empty() || part.spans.is_empty() {
            // With one candidate, a recording that does not name its process gets the benefit of the doubt.
            let sources = |process: &Process| (process.spans.is_empty(), process.log.is_some());
            let both_printed = !process.jit.printed.is_empty() && !part.jit.printed.is_empty();
            same.unwrap_or(known.len() == 1 && !both_printed && sources(process) != sources(part))
        } else {
            // Containers give many JVMs one pid, so two recordings must agree on the start to the millisecond.
            same == Some(true)
                && process.identity.started == part.identity.started
                && !part.spans.iter().any(|span| process.spans.contains(span))
        }
    };
    let distance =
        |process: &Process| process.identity.started.zip(part.identity.started).map(|(a, b)| a.abs_diff(b));
    known
        .iter()
        .enumerate()
        .filter(|(_, process)| fits(process))
        .min_by_key(|(_, process)| distance(process))
        .map(|(index, _)| index)
}
