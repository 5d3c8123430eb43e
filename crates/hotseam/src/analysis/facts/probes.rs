//! What the probes say of a method's calls: how many, whether they repeat, and whether they grow.

use crate::analysis::statistics::{linear_fit, median, ranked};
use crate::model::probes::{CallBatch, Probe};
use crate::model::{CountedCalls, FunctionId, Process};

/// The hooks' own time, and the recompiling that they cause, would be much of a shorter call.
const BRIEF_NS: f64 = 2000.0;
const FEWEST_COMPARED: f64 = 20.0;

const PARTS: usize = 8;
const FEWEST_BATCHES: usize = 20;
/// The last part's calls must take so many times as long as the first's. A busy machine or a cache that no longer fits explains less.
const LEAST_GROWTH: f64 = 1.45;
/// A straight line must explain this much of how the parts differ. Of one step, it explains at most three quarters.
const LEAST_FIT: f64 = 0.85;
/// A reset leaves a call with under this part of the time that the ones before it took.
const RESET: f64 = 0.5;
/// By chance half of the steps between batches are rises. There must be this part, and so many standard deviations more than half.
const LEAST_RISES: f64 = 0.68;
const SURE: f64 = 4.0;

pub fn is_brief(probe: &Probe) -> bool {
    probe.ns() <= BRIEF_NS * probe.calls()
}

pub fn counted_calls(process: &Process, method: FunctionId) -> Option<CountedCalls> {
    let probe =
        process.probes.iter().find(|probe| probe.method == method).filter(|probe| !is_brief(probe))?;
    let since = probe.since.max(process.narrowing.window.map_or(0, |(from, _)| from));
    let (count, probed_ns) = (probe.calls(), probe.batches.last()?.end.saturating_sub(since));
    Some(CountedCalls { count, mean_ms: probe.ns() / count / 1e6, probed_s: probed_ns as f64 / 1e9 })
}

/// The part of the calls whose arguments had come before.
pub fn share_repeated(probe: &Probe) -> Option<f64> {
    share_of_later_half(probe, |batch| batch.repeated)
}

/// The part whose arguments were new, and whose result was not.
pub fn share_with_old_results(probe: &Probe) -> Option<f64> {
    share_of_later_half(probe, |batch| batch.old_results)
}

/// In the first half of the compared calls, much is new anyway.
fn share_of_later_half(probe: &Probe, count: fn(&CallBatch) -> f64) -> Option<f64> {
    let all: f64 = probe.batches.iter().map(|batch| batch.compared).sum();
    let (mut compared, mut repeated) = (0.0, 0.0);
    for batch in probe.batches.iter().rev() {
        if compared >= all / 2.0 {
            break;
        }
        (compared, repeated) = (compared + batch.compared, repeated + count(batch));
    }
    (all >= FEWEST_COMPARED).then(|| repeated / compared)
}

/// How the time of a call rose with the number of calls before it.
#[derive(Debug)]
pub struct Growth {
    pub first_ns: f64,
    pub last_ns: f64,
    /// The calls between those two.
    pub calls: f64,
    pub resets: usize,
    /// The time of the probed calls that came before these.
    pub skipped_ns: f64,
}

fn call_ns(batch: &CallBatch) -> f64 {
    batch.ns / batch.calls
}

fn steady_growth(batches: &[CallBatch]) -> Option<Growth> {
    (batches.len() >= FEWEST_BATCHES).then_some(())?;
    let (mut points, mut calls_so_far) = (Vec::new(), 0.0);
    for part in 0..PARTS {
        let part = &batches[part * batches.len() / PARTS..(part + 1) * batches.len() / PARTS];
        let calls: f64 = part.iter().map(|batch| batch.calls).sum();
        // The lower quartile, since a collection or a busy core lengthens some calls.
        points.push((calls_so_far + calls / 2.0, ranked(part.iter().map(call_ns), |count| count / 4)?));
        calls_so_far += calls;
    }
    let ((first_call, first_ns), (last_call, last_ns)) = (points[0], points[PARTS - 1]);
    (last_ns >= LEAST_GROWTH * first_ns && linear_fit(&points) >= LEAST_FIT).then_some(Growth {
        first_ns,
        last_ns,
        calls: last_call - first_call,
        resets: 0,
        skipped_ns: batches[..batches.len() / PARTS / 2].iter().map(|batch| batch.ns).sum(),
    })
}

/// Nearly each batch's calls are slower than those of the last, and now and then they fall back far.
fn growth_between_resets(batches: &[CallBatch]) -> Option<Growth> {
    let levels = Vec::from_iter(batches.iter().map(call_ns));
    let (steps, rises) =
        (levels.len() as f64 - 1.0, levels.windows(2).filter(|pair| pair[1] > pair[0]).count() as f64);
    (rises >= (LEAST_RISES * steps).max(steps / 2.0 + SURE * steps.sqrt() / 2.0)).then_some(())?;
    let mut teeth = vec![[*levels.first()?; 2]];
    for &level in &levels {
        let [low, high] = teeth.last_mut()?;
        if level < RESET * *high && *high > *low {
            teeth.push([level; 2]);
        } else {
            (*low, *high) = if level < *low { (level, level) } else { (*low, high.max(level)) };
        }
    }
    let usual = |end: usize| median(teeth.iter().map(|tooth| tooth[end]));
    let (first_ns, last_ns) = (usual(0)?, usual(1)?);
    let calls = batches.iter().map(|batch| batch.calls).sum::<f64>() / teeth.len() as f64;
    (teeth.len() > 2 && first_ns < RESET * last_ns).then_some(Growth {
        first_ns,
        last_ns,
        calls,
        resets: teeth.len() - 1,
        skipped_ns: 0.0,
    })
}

pub fn growth(batches: &[CallBatch]) -> Option<Growth> {
    // Until the JIT has done its work, the calls get faster.
    let after_warm_up = |tenths: usize| {
        let (before, after) = batches.split_at(batches.len() * tenths / 10);
        let growth = steady_growth(after).or_else(|| growth_between_resets(after))?;
        Some(Growth {
            skipped_ns: growth.skipped_ns + before.iter().map(|batch| batch.ns).sum::<f64>(),
            ..growth
        })
    };
    [0, 2, 4].into_iter().find_map(after_warm_up)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn growth_of(call_ns: impl Fn(u32) -> u32) -> Option<(f64, f64, usize)> {
        let batch = |index| CallBatch {
            end: 0,
            calls: 1.0,
            ns: call_ns(index).into(),
            compared: 0.0,
            repeated: 0.0,
            old_results: 0.0,
        };
        growth(&Vec::from_iter((0..100).map(batch))).map(|one| (one.first_ns, one.last_ns, one.resets))
    }

    #[test]
    fn growth_is_steady_to_the_end_or_to_a_reset() {
        // The first part has batches 0 to 11 and the last 87 to 99, whose lower quartiles are 3 and 90.
        assert_eq!(growth_of(|index| 100 + index), Some((103.0, 190.0, 0)));
        assert_eq!(growth_of(|index| 10 + index % 25 * 10).map(|one| one.2), Some(3));
        assert_eq!(growth_of(|index| if index < 20 { 900 } else { 80 + index }), Some((102.0, 172.0, 0)));
        let speeds_up = |index: u32| (100 + index * 5) * if index < 80 { 5 } else { 4 };
        assert_eq!(growth_of(speeds_up), Some((575.0, 2200.0, 0)), "the machine gets faster");
        assert_eq!(growth_of(|index| 200 + index), None, "too little");
        assert_eq!(growth_of(|index| if index < 50 { 100 } else { 300 }), None, "one step");
        assert_eq!(growth_of(|index| 100 + index.min(40) * 10), None, "it levels off");
        assert_eq!(growth_of(|index| 100 + index * index * 7919 % 101 * 5), None, "calls of all sizes");
    }
}
