//! Which time a run's files cover. The sampler alone sees a JVM's first moments. A long recording keeps only the latest
//! part of each file, so it is judged on the time that all of them cover.

use super::filter::keep_window;
use crate::analysis::wording::duration;
use crate::model::{EventKind, Metric, Process, Run, SECOND, Time};

/// Must come before the time account.
pub fn narrow(run: &mut Run) {
    let mut warnings = Vec::new();
    for process in &mut run.processes {
        match narrow_process(process, &run.metrics) {
            Some(warning) => {
                process.events.swap_remove(&EventKind::EarlyHeap);
                warnings.push(warning);
            }
            None => add_time_before_jfr(process),
        }
    }
    warnings.into_iter().for_each(|warning| run.warn(warning));
}

fn add_time_before_jfr(process: &mut Process) {
    let Some(began) = process.sampling_began.filter(|_| process.sampler_came_first) else { return };
    let jfr_began = process.span().map_or(Time::MAX, |(start, _)| start);
    let pauses = process.events.swap_remove(&EventKind::EarlyGcPause).into_iter().flatten();
    pauses
        .filter(|pause| pause.time < jfr_began)
        .for_each(|pause| process.add_event(EventKind::GcPause, pause));
    if began < jfr_began {
        process.before_jfr = Some((began, jfr_began));
        process.spans.extend(process.before_jfr.filter(|_| !process.spans.is_empty()));
        // JFR's compiles lack the earliest.
        process.jit.every_compile_recorded = process.jit.every_compile_recorded.and(Some(false));
    }
}

fn narrow_process(process: &mut Process, metrics: &[Metric]) -> Option<String> {
    let (began, (start, end)) = (process.recording_began?, process.span()?);
    let lacks_its_start = |&(began, first): &(Time, Time)| first - began > SECOND;
    let first_seen = process.events(EventKind::ThreadSeen).iter().map(|seen| seen.time).min();
    let files = [Some((began, start)), process.sampling_began.zip(first_seen)];
    let from = files.into_iter().flatten().filter(lacks_its_start).map(|(_, first)| first).max();
    let from = from.filter(|&from| from < end)?.max(start);
    if from > start && process.series.values().all(|series| series.timed) {
        keep_window(process, metrics, &(from..Time::MAX));
        process.spans = process.recorded().iter().collect();
        process.narrowing.window = None;
    } else if let Some(seen) = process.events.get_mut(&EventKind::ThreadSeen) {
        seen.retain(|one| one.end() > from);
        seen.iter_mut().for_each(|one| {
            (one.time, one.duration_ns) = (one.time.max(from), one.end() - one.time.max(from))
        });
    }
    Some(format!(
        "process {}: only the last {} of the recording were kept, to stay within --max-size; the first {} are not counted",
        process.identity.pid?,
        duration((end - from) as f64),
        duration((from - began) as f64)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Sample;

    #[test]
    fn the_file_that_begins_last_decides() {
        let kept = |recorded_from: i64, seen_from: i64| {
            let mut process =
                Process { spans: vec![(recorded_from * SECOND, 100 * SECOND)], ..Process::default() };
            (process.recording_began, process.sampling_began, process.identity.pid) =
                (Some(0), Some(0), Some(1));
            let seen =
                Sample { duration_ns: (100 - seen_from) * SECOND, ..Sample::at(seen_from * SECOND, 1.0) };
            process.add_event(EventKind::ThreadSeen, seen);
            let warned = narrow_process(&mut process, &[]).is_some();
            (
                process.spans[0].0 / SECOND,
                process.events(EventKind::ThreadSeen)[0].duration_ns / SECOND,
                warned,
            )
        };
        assert_eq!(
            [kept(0, 0), kept(60, 20), kept(20, 70)],
            [(0, 100, false), (60, 40, true), (70, 30, true)]
        );
    }
}
