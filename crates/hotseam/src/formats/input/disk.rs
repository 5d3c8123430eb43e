//! Opens files for the readers of folders, and counts what is read.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::source::Counted;
use crate::formats::{Problem, Source};
use crate::model::Needs;

#[derive(Clone, Copy)]
pub struct Disk<'a> {
    pub needs: Needs,
    /// Told how many more bytes of input were read.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

impl<'a> Disk<'a> {
    pub fn source(&self, path: &Path) -> Result<Source<'a>, Problem> {
        self.unpack(File::open(path)?)
    }

    pub fn unpack<'s>(&self, stream: impl Read + Send + 's) -> Result<Source<'s>, Problem>
    where
        'a: 's,
    {
        let progress = self.progress;
        Source::unpack(Counted(stream, move |read| {
            progress(read);
            Ok(())
        }))
    }
}
