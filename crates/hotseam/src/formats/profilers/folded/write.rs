use std::io::{self, Write};

use crate::formats::input::stacks::Stacks;
use crate::model::Symbols;

/// Overloads become one frame, since the format has names alone.
pub fn write(stacks: &Stacks, symbols: &Symbols, out: &mut dyn Write) -> io::Result<()> {
    let label = |&function| symbols.name(function).replace(';', ":").replace(char::is_control, " ") + ";";
    let labels: Vec<String> = stacks.functions.iter().map(label).collect();
    // The line so far, and where each of its frames ends.
    let (mut line, mut ends) = (Vec::new(), vec![0]);
    stacks.for_each(|frames, unchanged, node| {
        ends.truncate(unchanged + 1);
        line.truncate(ends[unchanged]);
        for &frame in &frames[unchanged..] {
            line.extend_from_slice(labels[frame as usize].as_bytes());
            ends.push(line.len());
        }
        out.write_all(&line[..line.len() - 1])?;
        writeln!(out, " {}", stacks.measures[0].own[node])
    })
}
