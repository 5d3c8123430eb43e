//! Each call of a method takes longer than the last, so that the whole grows with the square of the input.

use super::super::claims::Found;
use super::probed::{by_time, claim, is_below};
use super::{Candidate, Input};
use crate::analysis::facts::hot_spots::total;
use crate::analysis::facts::probes::{Growth, growth, is_brief};
use crate::analysis::wording::{counted, duration};
use crate::model::probes::Probe;
use crate::model::{Origin, State};

/// Of the rest of a call's time.
const MOST_QUEUED: f64 = 0.25;

const ADVICE: &str = "Look for something that grows with each call, and that each call goes through in full: a list that is searched, copied or sorted, a text that is rebuilt, or a table with no index. Keep a running result or an index, so that a call handles only what is new.";

/// What the first call took, and how many calls it takes to get from there to the last. The probe came later than that
/// call, so the line is drawn back through the time that the method had taken by then.
fn from_the_start(growth: &Growth, earlier_ns: f64) -> (f64, f64) {
    let slope = (growth.last_ns - growth.first_ns) / growth.calls;
    let start_ns = (growth.first_ns.powi(2) - 2.0 * slope * earlier_ns).max(0.0).sqrt();
    (start_ns, (growth.last_ns - start_ns) / slope)
}

fn judge(input: &mut Input, probe: &Probe) -> Option<Candidate> {
    let (profile, growth) = (input.profile, growth(&probe.batches).filter(|_| !is_brief(probe))?);
    // A call that queues takes as long as its queue is, whatever its own work.
    let costs = input.ledger.all_costs().filter(|cost| is_below(profile.run, cost.0.0, probe.method));
    let (queued, others): (Vec<_>, Vec<_>) =
        costs.partition(|cost| matches!(cost.0.1, State::Lock | State::Pool));
    (total(&queued) <= MOST_QUEUED * total(&others)).then_some(())?;
    let Found { candidate, .. } = claim(
        input,
        probe.method,
        |state| state != State::Gc && state != State::Lock && state != State::Pool,
        "takes longer with each call",
    )?;
    let earlier = profile
        .process
        .working_time()
        .iter()
        .filter(|slice| slice.time < probe.since && is_below(profile.run, slice.node, probe.method));
    let earlier_ns: f64 = earlier.map(|slice| slice.value).sum();
    let (start_ns, calls) =
        from_the_start(&growth, if growth.resets == 0 { earlier_ns + growth.skipped_ns } else { 0.0 });
    let growing_part = (growth.last_ns - start_ns) / (growth.last_ns + start_ns);
    let tenfold = 10.0 * (1.0 - growing_part) + 100.0 * growing_part;
    let mut rise = format!(
        "Over {}, the time of one call rose steadily from {} to {}.",
        counted(growth.calls.round(), "call"),
        duration(growth.first_ns),
        duration(growth.last_ns)
    );
    if growth.resets > 0 {
        rise += &format!(" It fell back and rose again {}.", counted(growth.resets as f64, "time"));
    }
    let between = if growth.resets > 0 { " between two such falls" } else { "" };
    let outlook = format!(
        "At that rate, ten times the input{between} (about {}) would take it an estimated {tenfold:.0} times as long.",
        counted((10.0 * calls).round(), "call")
    );
    let found = candidate.fact("call_growth", growth.last_ns / growth.first_ns, rise).fact(
        "tenfold_cost",
        tenfold,
        outlook,
    );
    // A cure leaves each call with the time of the first.
    let saved = |ns: Option<f64>| ns.map(|ns| ns * growing_part);
    Some(Candidate { elapsed_ns: saved(found.critical_ns.or(found.elapsed_ns)), ..found.fix([], ADVICE) })
}

/// A caller grows with its callee, so the user's innermost method comes first.
pub fn find(input: &mut Input) -> Vec<Candidate> {
    let (run, mut probes) = (input.profile.run, by_time(input));
    probes.reverse();
    probes.sort_by_key(|(probe, _)| run.symbols.origin(probe.method) != Origin::User);
    probes.into_iter().filter_map(|(probe, _)| judge(input, probe)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_line_is_drawn_back_through_the_earlier_time() {
        // Call n takes 10 + n. The first 20 take 400, and the probe sees calls 20 to 90.
        let growth =
            super::Growth { first_ns: 30.0, last_ns: 100.0, calls: 70.0, resets: 0, skipped_ns: 0.0 };
        assert_eq!(super::from_the_start(&growth, 400.0), (10.0, 90.0));
    }
}
