//! Writes the lines about requests and calls out.

use std::collections::HashMap;

use super::super::requests::{self, Calls, Ended, Record, Site};
use super::add_line;
use super::stacks::Stacks;

#[derive(Default)]
pub struct Records {
    /// By the number that the hooks use, the one in this part of the file.
    texts: HashMap<u32, usize>,
}

impl Records {
    pub fn write(&mut self, record: Record, stacks: &mut Stacks, output: &mut Vec<u8>) -> Option<()> {
        match record {
            Record::Request(Ended { serial, name, thread, begun, queued_ns, left, end }) => {
                let (name, [left, end]) =
                    (self.text(name, output)?, [left, end].map(|time| time.saturating_sub(begun)));
                add_line(
                    output,
                    format_args!("request\t{serial}\t{name}\t{thread}\t{begun}\t{queued_ns}\t{left}\t{end}"),
                    &[],
                );
            }
            Record::Calls(Calls { text, request, count, ns }) => {
                let text = self.text(text, output)?;
                add_line(output, format_args!("calls\t{text}\t{request}\t{count}\t{ns}"), &[]);
            }
            Record::Site(Site { text, request, weight, commits, stack }) => {
                let (node, text) = (stacks.node_of(&stack, false, output)?, self.text(text, output)?);
                let loops =
                    Vec::from_iter(stacks.depths_in_loops(&stack).map(|depth| depth.to_string())).join(",");
                let commits = u8::from(commits);
                add_line(
                    output,
                    format_args!("site\t{text}\t{request}\t{weight}\t{node}\t{commits}\t{loops}"),
                    &[],
                );
            }
        }
        Some(())
    }

    fn text(&mut self, number: u32, output: &mut Vec<u8>) -> Option<usize> {
        if !self.texts.contains_key(&number) {
            let (kind, text) = requests::text_of(number)?;
            add_line(output, format_args!("text\t{kind}"), &[&text]);
            self.texts.insert(number, self.texts.len());
        }
        self.texts.get(&number).copied()
    }
}
