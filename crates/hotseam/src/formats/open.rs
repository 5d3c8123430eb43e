//! Opens a file, an archive or a stream as a run.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::disk::Disk;
use super::file_part::{FilePart, WHOLE_FILE};
use super::gathered::Gathered;
use super::pipeline::Pipeline;
use super::source::check_growth;
use super::{Error, Problem, Source, read_source};
use crate::model::{Needs, Run};

pub struct Opener<'a> {
    pub(super) disk: Disk<'a>,
    pub(super) class_path: &'a [PathBuf],
    pub(super) pipeline: Arc<Pipeline>,
}

impl<'a> Opener<'a> {
    pub fn new(needs: Needs) -> Self {
        Self::with(needs, &[], &|_| {})
    }

    /// `progress` is told how many more bytes of input were read.
    pub fn with(needs: Needs, class_path: &'a [PathBuf], progress: &'a (dyn Fn(u64) + Sync)) -> Self {
        Self { disk: Disk { needs, progress }, class_path, pipeline: Arc::default() }
    }

    pub(super) fn file(&self, path: &Path) -> Result<Run, Error> {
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
            if source.is_zip() { self.archive(source) } else { read_source(source, self.disk.needs) }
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
                read_source(Source::unpack(member.take(size))?, self.disk.needs)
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
