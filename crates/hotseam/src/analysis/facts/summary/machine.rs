//! Whether other processes took the cores that the program could have used.

use serde::Serialize;

use crate::analysis::wording::percent;
use crate::model::digest::{LoadHistory, LoadReading};
use crate::model::{EventKind, Process, SECOND, Time, TimeRanges};

const SATURATED: f64 = 0.9;
/// Of all cores. The kernel's work for a JVM, and the readings' own error, stay well under this.
const LARGE_PART: f64 = 0.3;
const LEAST_CROWDED_SHARE: f64 = 0.5;
/// Two readings, at the usual one a second.
const LEAST_KNOWN_NS: f64 = 1.5 * SECOND as f64;

/// The loads are mean shares of all cores.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct MachineLoad {
    pub was_slow: bool,
    pub load: f64,
    /// Of all processes but the run's own JVMs.
    pub other_load: f64,
    /// The share of the time in which the machine was saturated and the others took a large part.
    pub crowded_share: f64,
}

impl MachineLoad {
    pub fn explanation(&self) -> String {
        format!(
            "it was saturated for {} of the time, and processes that were not recorded took {} of its CPU. \
             Times, pauses and waits may be longer than on a quiet machine.",
            percent(self.crowded_share),
            percent(self.other_load)
        )
    }
}

/// Each event tells of the time since the one before, so the first tells nothing.
pub fn history(process: &Process) -> Option<LoadHistory> {
    let (recorded_from, end) = process.span()?;
    let mut loads = Vec::from_iter(
        process.events(EventKind::OwnCpuLoad).iter().zip(process.events(EventKind::MachineCpuLoad)),
    );
    loads.sort_by_key(|(own, _)| own.time);
    let readings = loads.iter().zip(loads.iter().skip(1)).map(|((last, _), (own, machine))| {
        let during = (last.time, own.time);
        let kept_ns = process.narrowing.in_window(during).map_or(0.0, |(from, to)| (to - from) as f64);
        LoadReading { during, kept_ns, own: own.value, machine: machine.value }
    });
    Some(LoadHistory {
        life: (process.identity.started.unwrap_or(recorded_from), end),
        readings: readings.collect(),
    })
}

/// The CPU time of all the run's JVMs so far, at each moment at which their load changes.
struct OwnUse(Vec<(Time, f64, f64)>);

impl OwnUse {
    fn of<'r>(readings: impl Iterator<Item = &'r LoadReading>) -> Self {
        let mut changes: Vec<_> =
            readings.flat_map(|one| [(one.during.0, one.own), (one.during.1, -one.own)]).collect();
        changes.sort_by_key(|&(time, _)| time);
        let (mut last, mut used, mut load) = (0, 0.0, 0.0);
        let step = |(time, change): (Time, f64)| {
            (last, used, load) = (time, used + load * (time - last) as f64, load + change);
            (time, used, load)
        };
        Self(changes.into_iter().map(step).collect())
    }

    fn until(&self, time: Time) -> f64 {
        let before = &self.0[..self.0.partition_point(|step| step.0 <= time)];
        before.last().map_or(0.0, |&(since, used, load)| used + load * (time - since) as f64)
    }
}

/// For each process, where it is known. Recordings do not name their machine, so all are taken to share one.
pub fn loads(processes: &[Option<&LoadHistory>]) -> Vec<Option<MachineLoad>> {
    let own_use = OwnUse::of(processes.iter().flatten().flat_map(|history| &history.readings));
    // Before a JVM's first reading and after its last, its load cannot be told from a stranger's.
    let unread = |LoadHistory { life: (start, end), readings }: &LoadHistory| {
        let read = readings
            .first()
            .zip(readings.last())
            .map_or((*end, *end), |(first, last)| (first.during.0, last.during.1));
        [(*start, read.0), (read.1, *end)]
    };
    let unread = TimeRanges::of(processes.iter().flatten().copied().flat_map(unread));
    let load = |history: &LoadHistory| {
        let (mut known, mut busy, mut others, mut crowded) = (0.0, 0.0, 0.0, 0.0);
        for reading in history
            .readings
            .iter()
            .filter(|reading| reading.kept_ns > 0.0 && unread.within(reading.during) == 0.0)
        {
            let (weight, (from, to)) = (reading.kept_ns, reading.during);
            let other =
                (reading.machine - (own_use.until(to) - own_use.until(from)) / (to - from) as f64).max(0.0);
            known += weight;
            busy += weight * reading.machine;
            others += weight * other;
            crowded += if reading.machine >= SATURATED && other >= LARGE_PART { weight } else { 0.0 };
        }
        (known >= LEAST_KNOWN_NS).then(|| MachineLoad {
            was_slow: crowded >= LEAST_CROWDED_SHARE * known,
            load: busy / known,
            other_load: others / known,
            crowded_share: crowded / known,
        })
    };
    processes.iter().map(|history| history.and_then(load)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Sample;

    /// Runs for five seconds under a steady load.
    fn jvm(start: Time, own: f64, machine: f64) -> Process {
        let mut process = Process { spans: vec![(start, start + 5 * SECOND)], ..Process::default() };
        for time in (0..=5).map(|second| start + second * SECOND) {
            process.add_event(EventKind::OwnCpuLoad, Sample::at(time, own));
            process.add_event(EventKind::MachineCpuLoad, Sample::at(time, machine));
        }
        process
    }

    fn first_was_slow(processes: &[&Process]) -> Option<bool> {
        let histories = Vec::from_iter(processes.iter().map(|process| history(process)));
        loads(&Vec::from_iter(histories.iter().map(Option::as_ref)))[0].as_ref().map(|load| load.was_slow)
    }

    #[test]
    fn it_takes_both_a_full_machine_and_strangers() {
        assert_eq!(first_was_slow(&[&jvm(0, 0.4, 1.0)]), Some(true));
        assert_eq!(first_was_slow(&[&jvm(0, 0.95, 1.0)]), Some(false));
        assert_eq!(first_was_slow(&[&jvm(0, 0.1, 0.7)]), Some(false));
    }

    #[test]
    fn the_runs_other_jvms_are_no_strangers() {
        let first = jvm(0, 0.4, 1.0);
        assert_eq!(first_was_slow(&[&first, &jvm(SECOND / 3, 0.55, 1.0)]), Some(false));
        assert_eq!(first_was_slow(&[&first, &jvm(9 * SECOND, 0.55, 1.0)]), Some(true));
        let without_readings = Process { events: Default::default(), ..first.clone() };
        assert_eq!(first_was_slow(&[&first, &without_readings]), None);
    }
}
