//! The summary's part for processes that were joined earlier.

use super::{ProcessSummary, Summary, ThreadArrival, Unknown, machine};
use crate::analysis::Amount;
use crate::analysis::jit::{Joined, Tier};
use crate::model::Basis;
use crate::model::digest::ProcessDigest;

pub fn add_digests(processes: &[ProcessDigest], summary: &mut Summary) {
    let with_load = processes.iter().flat_map(|process| &process.unstored).map(|unstored| &unstored.load);
    let mut loads = machine::loads(&Vec::from_iter(with_load)).into_iter();
    for process in processes {
        summary.samples.0 += process.samples;
        Tier::ALL
            .into_iter()
            .zip(process.tiers.all())
            .for_each(|(tier, samples)| summary.samples_by_tier.add(tier, samples));
        if process.tiers_estimated {
            summary.samples_by_tier_basis = Basis::Estimated;
        }
        summary.warm_up_samples.0 += process.warm_up_samples;
        summary.recorder_samples.0 += process.recorder_samples;
        let (machine, busiest_thread) = match &process.unstored {
            Some(unstored) => (loads.next(), unstored.busiest_thread.clone()),
            None => (None, None),
        };
        let was_slow = machine.as_ref().map(|load| load.as_ref().map(|load| load.was_slow));
        summary.machine_was_slow = summary.machine_was_slow.max(was_slow.unwrap_or(process.machine_was_slow));
        summary.processes.push(ProcessSummary {
            source: process.source.clone(),
            pid: process.pid,
            is_jvm: process.is_jvm,
            jvm_version: process.jvm_version.clone(),
            program: process.program.clone(),
            recorded_seconds: process.recorded_seconds,
            samples: Amount(process.samples),
            period_ms: process.period_ns.map(|period| period as f64 / 1e6),
            has_jit_log: process.has_jit_log,
            gc_pause_seconds: process.gc_pause_seconds,
            busiest_thread: busiest_thread.map(|(name, samples, expected)| ThreadArrival {
                name,
                samples: Amount(samples),
                expected: Amount(expected),
            }),
            machine: machine.flatten(),
        });
    }
}

/// Of the processes that were joined just now, and then of the digested ones.
pub fn all_unknowns(joined: &[Joined], processes: &[ProcessDigest]) -> Vec<Unknown> {
    let mut unknowns = super::unknowns(joined);
    // A launcher that was never sampled has no cost to explain.
    let any_sampled = processes.iter().any(|process| process.samples > 0.0);
    for process in processes.iter().filter(|process| (process.samples > 0.0) == any_sampled) {
        for (what, how) in process.unknowns.iter().zip(&process.how_to_record) {
            let gap = Unknown { what: what.clone(), how_to_record: how.clone() };
            if !unknowns.contains(&gap) {
                unknowns.push(gap);
            }
        }
    }
    unknowns
}
