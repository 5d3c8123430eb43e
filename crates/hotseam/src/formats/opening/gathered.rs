//! Adds up the files of one input.

use crate::formats::{Error, Problem};
use crate::model::{Process, Run, Runtime, Sampler};

/// The members of a folder or an archive so far. One bad member is named and does not stop the rest.
#[derive(Default)]
pub(super) struct Gathered {
    pub run: Run,
    pub foreign: Vec<Error>,
    pub repeats: Vec<String>,
}

impl Gathered {
    pub fn add(&mut self, part: Result<Run, Error>) {
        match part {
            Ok(part) => self.run.absorb(part, same_process),
            Err(error) if error.is_foreign() => self.foreign.push(error),
            Err(error) => match error.repeats() {
                Some(warnings) => self.repeats.extend_from_slice(warnings),
                None => self.run.unreadable.push(error.into_parts()),
            },
        }
    }

    pub fn finish(self) -> Result<Run, Problem> {
        let Self { mut run, foreign, repeats } = self;
        if run.is_empty() && !repeats.is_empty() {
            return Err(Problem::Repeated([repeats, run.warnings()].concat()));
        }
        repeats.into_iter().for_each(|warning| run.warn(warning));
        if run.is_empty() {
            let causes = [vec!["holds no file that hotseam can read".into()], run.warnings()].concat();
            return Err(if causes.len() > 1 { Problem::Whole } else { Problem::Foreign }(causes.join("; ")));
        }
        if let Some(first) = foreign.first() {
            run.warn(format!(
                "files passed over because they are not profiles: {}, such as {}",
                foreign.len(),
                first.file()
            ));
        }
        Ok(run)
    }
}

/// Finds the process that a part from another file belongs to: a recording's log, or its next file.
pub(super) fn same_process(known: &[Process], part: &Process) -> Option<usize> {
    let has_log = |process: &Process| process.log.as_ref().is_some_and(|log| log.origin.is_some());
    let has_dumps = |process: &Process| process.series_from(Sampler::ThreadDumps).is_some();
    let fits = |process: &Process| {
        let same = process.identity.same_process(part.identity);
        if has_dumps(process) || has_dumps(part) {
            // Dumps name no process, but its threads keep their ids.
            has_dumps(process)
                && has_dumps(part)
                && part.threads.keys().any(|key| process.threads.contains_key(key))
        } else if has_log(process) && has_log(part) || process.runtime.max(part.runtime) != Runtime::Jvm {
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
