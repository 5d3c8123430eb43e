//! Narrows a run to some threads, a time window, or the cost that passes through some code.

use std::ops::RangeInclusive;

use super::views::{keep_only_paths_through, matching_scopes};
use super::{Unanswerable, pattern};
use crate::model::{Combine, Run, Scopes, Time, Values};

#[derive(Default)]
pub struct Filter {
    pub threads: Vec<String>,
    pub ranks: Vec<RangeInclusive<u32>>,
    /// Nanoseconds since the recording began.
    pub from: Option<Time>,
    pub to: Option<Time>,
    pub focus: Vec<String>,
}

impl Filter {
    pub fn by_thread(&self) -> bool {
        !self.threads.is_empty() || !self.ranks.is_empty()
    }

    pub fn keeps_all(&self) -> bool {
        !self.by_thread() && !self.by_time() && self.focus.is_empty()
    }

    pub fn by_time(&self) -> bool {
        self.from.is_some() || self.to.is_some()
    }

    pub fn apply(&self, run: &mut Run) -> Result<(), Unanswerable> {
        if !self.focus.is_empty() && !run.digests.processes.is_empty() {
            run.warn(
                "an export's findings and tiers are of whole processes, so --focus narrows only its stacks",
            );
        }
        if self.by_thread() {
            self.keep_threads(run)?;
        }
        if self.by_time() {
            self.keep_window(run)?;
        }
        self.focus.iter().try_for_each(|text| focus(run, text))
    }

    fn keep_threads(&self, run: &mut Run) -> Result<(), Unanswerable> {
        let sampled =
            run.processes.iter().flat_map(|process| process.threads.values().map(|thread| &*thread.name));
        let names: Vec<&str> = sampled
            .chain(run.stored.iter().flat_map(|stored| stored.threads.iter().map(String::as_str)))
            .collect();
        let by_name: Vec<Vec<bool>> = (self.threads.iter())
            .map(|text| {
                // In "rank 3 thread 0", a bare 3 is no thread's number.
                let numbered = run.stored.is_some() && text.parse::<u32>().is_ok();
                pattern::select(&if numbered { format!("*thread {text}") } else { text.clone() }, &names)
            })
            .collect();
        let in_ranks = |name: &str| {
            let rank =
                name.split(' ').skip_while(|&word| word != "rank").nth(1).and_then(|rank| rank.parse().ok());
            self.ranks.is_empty()
                || rank.is_some_and(|rank| self.ranks.iter().any(|range| range.contains(&rank)))
        };
        let is_named = |index: usize| by_name.is_empty() || by_name.iter().any(|selection| selection[index]);
        let chosen: Vec<bool> =
            names.iter().enumerate().map(|(index, name)| is_named(index) && in_ranks(name)).collect();
        if !chosen.contains(&true) {
            return Err(no_such_thread(&names));
        }

        let mut rest = &chosen[..];
        for process in &mut run.processes {
            let own = rest.split_off(..process.threads.len()).unwrap_or_default();
            for series in process.series.values_mut() {
                series.samples.retain(|sample| series.timed && own[sample.thread as usize]);
            }
            process.threads.values_mut().zip(own).for_each(|(thread, chosen)| thread.left_out = !chosen);
            process.narrowed = true;
        }
        let dropped = run.stored.as_mut().map(|stored| sum_threads(stored, rest)).unwrap_or_default();
        if let Some(first) = dropped.first() {
            run.warn(format!(
                "metrics that are not stored by thread, such as {first}, are unknown for a choice of threads"
            ));
        }
        Ok(())
    }

    fn keep_window(&self, run: &mut Run) -> Result<(), Unanswerable> {
        let untimed =
            run.processes.iter().flat_map(|process| process.series.values()).any(|series| !series.timed);
        let span = run.span().filter(|_| !untimed && run.stored.is_none());
        let (start, end) = span.ok_or(Unanswerable(
            "this input's costs have no times, so --from and --to cannot apply".into(),
        ))?;
        let window = self.from.map_or(Time::MIN, |from| start.saturating_add(from))
            ..self.to.map_or(Time::MAX, |to| start.saturating_add(to));
        if window.is_empty() || window.start > end {
            return Err(Unanswerable(format!(
                "the window is empty; the input covers 0 to {:.3} s",
                (end - start) as f64 / 1e9
            )));
        }
        for process in &mut run.processes {
            process
                .series
                .values_mut()
                .for_each(|series| series.samples.retain(|sample| window.contains(&sample.time)));
            process.window = Some((window.start, window.end));
            process.gc_pauses.retain_mut(|pause| {
                let end = (pause.start + pause.duration_ns).min(window.end);
                pause.start = pause.start.max(window.start);
                pause.duration_ns = end - pause.start;
                pause.duration_ns > 0
            });
            process.heap.used_before.retain(|(time, _)| window.contains(time));
            process.heap.used_after.retain(|(time, _)| window.contains(time));
            process.heap.collection_requests.retain(|(time, _)| window.contains(time));
        }
        Ok(())
    }
}

fn no_such_thread(names: &[&str]) -> Unanswerable {
    const SHOWN: usize = 12;
    let distinct: indexmap::IndexSet<_> = names.iter().copied().collect();
    let more =
        if distinct.len() > SHOWN { format!(" and {} more", distinct.len() - SHOWN) } else { String::new() };
    Unanswerable(match Vec::from_iter(distinct.into_iter().take(SHOWN)).join(", ") {
        list if list.is_empty() => "this input has no costs by thread".into(),
        list => format!("no thread matches; there are: {list}{more}"),
    })
}

/// Makes each column the sum over the chosen threads. Returns the names of those that cannot be.
fn sum_threads(scopes: &mut Scopes, chosen: &[bool]) -> Vec<String> {
    let mut unknown = Vec::new();
    for column in &mut scopes.columns {
        if column.by_thread.is_empty() && !column.values.entries().is_empty() {
            unknown.push(column.name());
        }
        let mut is_chosen = chosen.iter();
        column.by_thread.retain(|_| is_chosen.next() == Some(&true));
        column.values = Values::collect(
            column.by_thread.iter().flat_map(Values::entries).copied().collect(),
            Combine::Sum,
        );
    }
    for column in scopes.columns.iter_mut().filter(|column| unknown.contains(&column.name())) {
        column.make_unknown();
    }
    let mut is_chosen = chosen.iter();
    scopes.threads.retain(|_| is_chosen.next() == Some(&true));
    unknown
}

fn focus(run: &mut Run, text: &str) -> Result<(), Unanswerable> {
    let names: Vec<&str> = run.symbols.function_ids().map(|function| run.symbols.name(function)).collect();
    let chosen = pattern::select(text, &names);
    let mut passes = vec![false; run.tree.size()];
    for node in run.tree.nodes() {
        passes[node.index()] =
            passes[run.tree.parent(node).index()] || chosen[run.frame(node).function.index()];
    }
    let mut found = passes.contains(&true);
    for series in run.processes.iter_mut().flat_map(|process| process.series.values_mut()) {
        series.samples.retain(|sample| passes[sample.node.index()]);
    }
    run.processes.iter_mut().for_each(|process| process.narrowed = true);
    if let Some(stored) = run.stored.take() {
        let matches = matching_scopes(&stored, &run.symbols, text);
        found |= matches.contains(&true);
        run.stored = Some(keep_only_paths_through(stored, &matches));
    }
    if found { Ok(()) } else { Err(Unanswerable(format!("--focus: nothing is named like \"{text}\""))) }
}
