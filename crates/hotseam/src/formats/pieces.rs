//! Cuts a text into pieces that can be parsed side by side.

use std::io;

use super::Source;

const PIECE_BYTES: u64 = 1 << 20;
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
    pub fn next(&mut self, buffer: &mut Vec<u8>, last_start: fn(&[u8]) -> Option<usize>) -> Option<()> {
        buffer.append(&mut self.carried);
        while self.failure.is_none() && buffer.len() < MAX_PIECE_BYTES {
            let searched = buffer.len();
            match self.source.append_to(buffer, PIECE_BYTES) {
                Ok(PIECE_BYTES) => {}
                outcome => {
                    self.failure = outcome.err();
                    break;
                }
            }
            if let Some(cut) =
                last_start(&buffer[searched..]).map(|offset| searched + offset).filter(|&cut| cut > 0)
            {
                self.carried.extend(buffer.drain(cut..));
                break;
            }
        }
        (!buffer.is_empty()).then_some(())
    }
}
