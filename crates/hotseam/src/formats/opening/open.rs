//! Opens a file, an archive or a stream as a run.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{member_names, member_of};
use super::gathered::Gathered;
use super::repeats::Repeats;
use crate::formats::input::disk::Disk;
use crate::formats::input::file_part::{FilePart, WHOLE_FILE};
use crate::formats::input::pipeline::Pipeline;
use crate::formats::{Error, Problem, Source, read_source};
use crate::model::{Needs, Run};

pub struct Opener<'a> {
    pub(super) disk: Disk<'a>,
    pub(super) class_path: &'a [PathBuf],
    pub(super) pipeline: Arc<Pipeline>,
    repeats: Repeats,
}

impl<'a> Opener<'a> {
    pub fn new(needs: Needs) -> Self {
        Self::with(needs, &[], &|_| {})
    }

    /// `progress` is told how many more bytes of input were read.
    pub fn with(needs: Needs, class_path: &'a [PathBuf], progress: &'a (dyn Fn(u64) + Sync)) -> Self {
        Self {
            disk: Disk { needs, progress },
            class_path,
            pipeline: Arc::default(),
            repeats: Repeats::default(),
        }
    }

    pub(super) fn passing_over(&self, repeats: Repeats) -> Self {
        Self { pipeline: self.pipeline.clone(), repeats, ..*self }
    }

    pub(super) fn refuse_repeat(&self, name: &str) -> Result<(), Problem> {
        let Some(first) = self.repeats.get(name) else { return Ok(()) };
        Err(Problem::Repeated(vec![format!("{name} holds the same as {first}, and was counted once")]))
    }

    /// A repeat that cannot be read says that instead.
    fn read_once(&self, source: Source, name: &str) -> Result<Run, Problem> {
        match self.refuse_repeat(name) {
            Ok(()) => read_source(source, self.disk.needs),
            Err(repeat) => {
                read_source(source, Needs { identity_only: true, ..Needs::default() }).and(Err(repeat))
            }
        }
    }

    pub(in crate::formats) fn file(&self, path: &Path) -> Result<Run, Error> {
        self.part_of_file(path, WHOLE_FILE)
    }

    pub(super) fn part_of_file(&self, path: &Path, range: Range<u64>) -> Result<Run, Error> {
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| Problem::from(error).in_file(&name))?;
        if file.metadata().is_ok_and(|file| file.is_file()) {
            self.read(Source::of_file(FilePart { file: &file, range, progress: self.disk.progress }), &name)
        } else {
            self.stream(file, &name)
        }
    }

    pub fn stream(&self, stream: impl Read + Send, name: &str) -> Result<Run, Error> {
        self.read(self.disk.unpack(stream), name)
    }

    fn read(&self, source: Result<Source, Problem>, name: &str) -> Result<Run, Error> {
        let read = |mut source: Source| {
            source.pipeline = self.pipeline.clone();
            if source.is_zip() { self.archive(source, name) } else { self.read_once(source, name) }
        };
        named(source.and_then(read), name)
    }

    fn archive(&self, source: Source, archive_name: &str) -> Result<Run, Problem> {
        // A zip's directory is at its end, so the whole archive is held in memory.
        let bytes = source.read_whole()?;
        let packed = bytes.len() as u64;
        let mut archive = zip::ZipArchive::new(io::Cursor::new(bytes)).map_err(io::Error::from)?;
        let mut gathered = Gathered::default();
        for name in member_names(&mut archive, packed)? {
            let read = |source| self.read_once(source, &format!("{archive_name}: {name}"));
            gathered.add(named(member_of(&mut archive, &name).and_then(read), &name));
        }
        gathered.finish()
    }
}

fn named(outcome: Result<Run, Problem>, name: &str) -> Result<Run, Error> {
    let mut run = outcome.map_err(|problem| problem.in_file(name))?;
    run.attribute_to(name);
    Ok(run)
}
