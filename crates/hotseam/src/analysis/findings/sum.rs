//! Adds up the candidates of all processes.

use super::finding::{Finding, Source, THRESHOLD, speedup};
use super::input::elapsed_in_all;
use super::rules::{Gain, gain_of, is_per_process};
use crate::analysis::Amount;
use crate::analysis::facts::jit::execution_metric;
use crate::analysis::facts::time::{critical_ns, is_of_requests};
use crate::analysis::periods::period_weight;
use crate::analysis::statistics::share_interval;
use crate::model::digest::ProcessDigest;
use crate::model::{Candidate, OrderedMap, Run, ShareOf, State, TimeDigest, jvm_names};

const MOSTLY_RUNNING: f64 = 0.75;
const MOST_SOURCES: usize = 5;
/// In a run of a moment, one sample is a large share.
const LEAST_NS: f64 = 100e6;

/// One process's part in the findings.
struct Part<'p> {
    process: &'p ProcessDigest,
    candidates: Vec<Candidate>,
    /// What one of its samples counts for beside other processes'.
    sample_weight: f64,
}

impl Part<'_> {
    fn numerator(&self, candidate: &Candidate) -> f64 {
        candidate.cost * if candidate.share_of == ShareOf::Samples { self.sample_weight } else { 1.0 }
    }

    fn denominator(&self, share_of: ShareOf) -> f64 {
        match share_of {
            ShareOf::Samples => self.process.samples * self.sample_weight,
            ShareOf::ElapsedTime => self.process.elapsed_ns,
            ShareOf::ThreadTime => self.process.thread_ns,
            // A GC log of days, beside a minute of thread dumps, says nothing of what threads did.
            ShareOf::WorkingTime | ShareOf::CriticalTime
                if self.process.time.is_none()
                    && self.process.gc_pause_seconds.is_some()
                    && self.process.samples == 0.0 =>
            {
                0.0
            }
            ShareOf::WorkingTime | ShareOf::CriticalTime => {
                self.process.time.as_ref().map_or(0.0, TimeDigest::working_ns).max(self.process.elapsed_ns)
            }
        }
    }
}

fn time_of(candidates: &[(usize, &Candidate)]) -> Option<f64> {
    candidates.iter().map(|(_, candidate)| candidate.time_ns).sum()
}

fn critical_of(candidates: &[(usize, &Candidate)]) -> f64 {
    candidates.iter().filter_map(|(_, candidate)| candidate.critical_ns).fold(0.0, |sum, ns| sum + ns)
}

/// By kind and method. Each of `more` joins the candidates of its process.
pub(super) fn added_up(run: &Run, processes: &[ProcessDigest], more: Vec<Candidate>) -> Vec<Finding> {
    let weight = execution_metric(run).map(|metric| period_weight(run, metric));
    let mut parts = Vec::from_iter(processes.iter().map(|process| Part {
        process,
        candidates: process.findings.clone(),
        sample_weight: weight.as_ref().map_or(1.0, |weight| weight(process.period_ns)),
    }));

    more.into_iter().for_each(|found| parts[found.process.unwrap_or(0)].candidates.push(found));

    let mut groups: OrderedMap<_, Vec<(usize, &Candidate)>> = OrderedMap::default();
    for (index, part) in parts.iter().enumerate() {
        for candidate in &part.candidates {
            let method = candidate.method.map(|method| {
                (jvm_names::without_hidden_suffix(run.symbols.name(method)), run.symbols.descriptor(method))
            });
            let name_of_loop = Some(&candidate.title).filter(|_| !is_per_process(&candidate.kind));
            groups
                .entry((&candidate.kind, method, name_of_loop, candidate.share_of))
                .or_default()
                .push((index, candidate));
        }
    }
    let sample_count: f64 = parts.iter().map(|part| part.process.samples).sum();
    let times = || processes.iter().filter_map(|process| process.time.as_ref());
    let working_ns: f64 = times().map(TimeDigest::working_ns).sum();
    let busy_ns: f64 = times().map(|time| time.busy_ns).sum();
    let load = |time: &TimeDigest| Some(time.ns_in(State::needs_a_core) / f64::from(time.cores?));
    let room_on_cores = busy_ns / times().filter_map(load).fold(0.0, |sum, ns| sum + ns);
    let sees_every_thread = times().all(|time| time.basis.sees_every_thread());
    // A share of samples is exact, where the time that a stock recording lacks is only an estimate.
    let ns_in = |is_wanted: fn(State) -> bool| times().map(|time| time.ns_in(is_wanted)).sum::<f64>();
    let samples_are_the_time = !sees_every_thread
        && ns_in(State::needs_a_core) >= MOSTLY_RUNNING * ns_in(|state| state != State::Unknown);
    let critical_ns = critical_ns(processes);
    let room = critical_ns.map_or(room_on_cores, |ns| room_on_cores * ns / busy_ns);
    let waited_ns = critical_ns.filter(|_| is_of_requests(processes)).unwrap_or(elapsed_in_all(processes));
    let merge = |group: &Vec<(usize, &Candidate)>| {
        let numerator = |&(index, candidate): &(usize, &Candidate)| parts[index].numerator(candidate);
        let &(_, costliest) = group.iter().min_by(|a, b| numerator(b).total_cmp(&numerator(a)))?;
        let is_put_on_the_time = time_of(group).is_some()
            && (costliest.share_of == ShareOf::WorkingTime
                || costliest.share_of == ShareOf::Samples && !samples_are_the_time);
        let total: f64 = parts.iter().map(|part| part.denominator(costliest.share_of)).sum();
        let mut finding = costliest.clone().with_share(run, group.iter().map(numerator).sum::<f64>() / total);

        let of_processes = Vec::from_iter(group.iter().copied().filter(|(_, found)| !found.has_no_process));
        let mut by_process = Vec::from_iter(
            of_processes
                .chunk_by(|a, b| a.0 == b.0)
                .map(|own| (&parts[own[0].0], own.iter().map(numerator).sum::<f64>(), own)),
        );
        // Equal costs can differ in their last digits, by how they were summed, and must keep their order.
        by_process.sort_by(|a, b| (b.1 as f32).total_cmp(&(a.1 as f32)));
        finding.processes = by_process.len().max(1);
        let source = |(part, cost, own): (&Part, f64, &[(usize, &Candidate)])| {
            let of_time = time_of(own).zip(part.process.time.as_ref()).filter(|_| is_put_on_the_time);
            let of_time = of_time.map(|(ns, time)| {
                if critical_ns.is_some() {
                    critical_of(own) / time.critical_ns().max(1.0)
                } else {
                    ns / time.working_ns()
                }
            });
            let share = of_time.unwrap_or(cost / part.denominator(costliest.share_of));
            Some(Source { source: part.process.source.clone()?, share: share.min(1.0) })
        };
        finding.costliest_in = by_process.into_iter().take(MOST_SOURCES).filter_map(source).collect();
        if costliest.share_of == ShareOf::Samples {
            let interval = share_interval(finding.share, sample_count);
            (finding.share_interval, finding.above_threshold) = (Some(interval), interval[0] > THRESHOLD);
            finding.samples = Some(Amount(group.iter().map(|(_, candidate)| candidate.cost).sum()));
        }
        finding.above_threshold &= !costliest.is_minor;
        if let Some(time_ns) = time_of(group) {
            finding.time_share = (time_ns / working_ns).min(1.0);
            let elapsed_ns = group.iter().map(|(_, candidate)| candidate.elapsed_ns).sum::<Option<f64>>();
            let on_the_path =
                critical_ns.filter(|_| is_put_on_the_time).map(|whole| (critical_of(group) / whole).min(1.0));
            let saved = elapsed_ns.map(|ns| ns / waited_ns).or(on_the_path);
            let saved = saved.unwrap_or(finding.time_share * busy_ns / elapsed_in_all(processes));
            let gain = speedup(saved);
            finding.speedup_estimate = match gain_of(&finding.kind) {
                Gain::Whole => gain,
                Gain::UpToTheCores => gain
                    .or(critical_ns.map(|_| f64::INFINITY))
                    .map(|gain| gain.min(room.max(1.0)))
                    .filter(|gain| gain.is_finite()),
                Gain::Unknown => None,
            };
            if is_put_on_the_time {
                // A large share of the samples can be a small one of the time, so all kinds are put on that one scale.
                let (share, share_of) = on_the_path
                    .map_or((finding.time_share, ShareOf::WorkingTime), |share| {
                        (share, ShareOf::CriticalTime)
                    });
                let scale = |end: f64| (end * share / finding.share).min(1.0);
                // A wait on the path can be a small part of the working time of many threads.
                finding.above_threshold |=
                    on_the_path.is_some() && finding.samples.is_none() && !costliest.is_minor;
                finding.share_interval = finding.share_interval.map(|ends| ends.map(scale));
                (finding.share, finding.share_of) = (share, share_of);
            }
            finding.above_threshold &=
                finding.share > THRESHOLD && (!sees_every_thread || time_ns >= LEAST_NS);
        }
        finding.above_threshold |= group.iter().any(|(_, candidate)| candidate.is_urgent);
        Some(finding)
    };
    groups.values().filter_map(merge).collect()
}
