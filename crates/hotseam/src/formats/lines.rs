//! Text a line at a time, without line ends, colour codes and blank lines.

use std::io::{self, BufRead, BufReader, Read};

use super::Source;
use crate::model::Run;

/// The rest of a longer line is read as further lines.
const MAX_LINE_BYTES: u64 = 16 << 20;

/// What a reader of lines could not use.
#[derive(Default)]
pub struct Losses {
    garbled: u64,
    first_garbled: u64,
    failure: Option<(u64, io::Error)>,
}

impl Losses {
    pub fn report(self, run: &mut Run) {
        if let Some((number, error)) = self.failure {
            run.warn(format!("line {number}: {error}; the lines before it were read"));
        }
        let first = self.first_garbled;
        run.count_loss(
            self.garbled,
            &format!("lines that were skipped because they are cut or garbled, the first being line {first}"),
        );
    }
}

/// `hear` gets each line trimmed, and returns `None` for one that it cannot read.
pub fn for_each_line(source: Source, mut hear: impl FnMut(&str) -> Option<()>) -> Losses {
    let (mut reader, mut bytes, mut losses) =
        (BufReader::with_capacity(1 << 16, source), Vec::new(), Losses::default());
    for number in 1u64.. {
        bytes.clear();
        match (&mut reader).take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes) {
            Ok(0) => break,
            Ok(_) => {}
            Err(error) => return Losses { failure: Some((number, error)), ..losses },
        }
        let text = String::from_utf8_lossy(&bytes);
        let line =
            if text.contains('\x1b') { anstream::adapter::strip_str(&text).to_string().into() } else { text };
        if !line.trim().is_empty() && hear(line.trim()).is_none() {
            losses.first_garbled = if losses.garbled == 0 { number } else { losses.first_garbled };
            losses.garbled += 1;
        }
    }
    losses
}
