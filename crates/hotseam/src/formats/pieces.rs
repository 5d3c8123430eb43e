//! Cuts a text into pieces that can be parsed side by side.

use std::io;

use super::Source;
use super::buffer::Buffer;

/// Each piece interns its names anew, so small ones cost more; large ones fall out of the cache.
const PIECE_BYTES: usize = 4 << 20;
/// The largest real record is a few megabytes. A longer stretch is cut where it stands.
const MAX_PIECE_BYTES: usize = 128 << 20;

pub struct Pieces<'a> {
    source: Source<'a>,
    /// The start of the next piece, read along with the last one.
    carried: Vec<u8>,
    pub failure: Option<io::Error>,
}

impl<'a> Pieces<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Self { source, carried: Vec::new(), failure: None }
    }

    /// `last_start` finds the last place in some text from which it can be read without what came before.
    pub fn next(&mut self, buffer: &mut Buffer, last_start: fn(&[u8]) -> Option<usize>) -> Option<()> {
        buffer.truncate(0);
        buffer.fill(&self.carried[..], self.carried.len()).ok()?;
        self.carried.clear();
        while self.failure.is_none() && buffer.len() < MAX_PIECE_BYTES {
            let searched = buffer.len();
            match buffer.fill(&mut self.source, PIECE_BYTES) {
                Ok(PIECE_BYTES) => {}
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
