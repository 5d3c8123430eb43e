//! What the JVM did beside its threads, on the timeline's clock.

use serde::Serialize;

use crate::analysis::facts::jit::ProcessProfile;
use crate::model::{EventKind, Time};

/// Times are in ms since the recording began.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Activity {
    /// Start and length.
    pub gc_pauses: Vec<[f64; 2]>,
    /// When each ended.
    pub compiles: Vec<f64>,
    /// For each process: times, with the bytes in use and with its share of all cores.
    pub heap: Vec<Vec<[f64; 2]>>,
    pub cpu: Vec<Vec<[f64; 2]>>,
}

pub fn activity(processes: &[ProcessProfile], start: Time) -> Activity {
    let (ms, mut all) = (|time: Time| ((time - start) / 1000) as f64 / 1e3, Activity::default());
    for ProcessProfile { process, facts, .. } in processes {
        let pauses = process.events(EventKind::GcPause).iter();
        all.gc_pauses.extend(pauses.map(|pause| [ms(pause.time), pause.duration_ns as f64 / 1e6]));
        all.compiles.extend(
            facts.all.compilations.values().filter_map(|code| code.finished).map(|time| ms(time).round()),
        );
        let line = |kinds: &[EventKind]| {
            let mut points = Vec::from_iter(
                kinds.iter().flat_map(|&kind| process.events(kind)).map(|one| [ms(one.time), one.value]),
            );
            points.sort_by(|a, b| a[0].total_cmp(&b[0]));
            Some(points).filter(|points| !points.is_empty())
        };
        all.heap.extend(line(&[EventKind::HeapBeforeGc, EventKind::HeapAfterGc]));
        all.cpu.extend(line(&[EventKind::OwnCpuLoad]));
    }
    all
}
