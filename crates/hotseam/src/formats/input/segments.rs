//! Cuts a text into segments that can be parsed side by side.

use std::io;

use super::buffer::Buffer;
use crate::formats::Source;

/// Each segment interns its names anew, so small ones cost more; large ones fall out of the cache.
const SEGMENT_BYTES: usize = 4 << 20;
/// The largest real record is a few megabytes. A longer stretch is cut where it stands.
const MAX_SEGMENT_BYTES: usize = 128 << 20;

pub struct Segments<'a> {
    source: Source<'a>,
    /// The start of the next segment, read along with the last one.
    carried: Vec<u8>,
    pub failure: Option<io::Error>,
}

impl<'a> Segments<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Self { source, carried: Vec::new(), failure: None }
    }

    /// `last_start` finds the last place in some text from which it can be read without what came before.
    pub fn next(&mut self, buffer: &mut Buffer, last_start: fn(&[u8]) -> Option<usize>) -> Option<()> {
        buffer.truncate(0);
        buffer.fill(&self.carried[..], self.carried.len()).ok()?;
        self.carried.clear();
        while self.failure.is_none() && buffer.len() < MAX_SEGMENT_BYTES {
            let searched = buffer.len();
            match buffer.fill(&mut self.source, SEGMENT_BYTES) {
                Ok(SEGMENT_BYTES) => {}
                outcome => {
                    self.failure = outcome.err();
                    break;
                }
            }
            if let Some(cut) =
                last_start(&buffer[searched..]).map(|offset| searched + offset).filter(|&cut| cut > 0)
            {
                self.carried.extend(&buffer[cut..]);
                buffer.truncate(cut);
                break;
            }
        }
        (!buffer.is_empty()).then_some(())
    }
}
