//! Workers that stand idle within a loop or a stage while another still works.

use hotseam_trace::parfor::Partitioner;

use super::{Candidate, RunInput};
use crate::analysis::facts::workers::{LoopReport, Prediction};
use crate::analysis::findings::input::elapsed_in_all;
use crate::analysis::wording::{counted, duration, percent};
use crate::model::ShareOf;
use crate::model::engine::{LoopKind, LoopSource};
use crate::model::{OrderedMap, Set};

/// Even tasks leave some idle time too, when their number is no multiple of the workers'.
const LEAST_IDLE_SHARE: f64 = 0.2;
/// A pool's idle time is estimated from samples, and a lost sample can look like it.
const LEAST_IDLE_SHARE_OF_POOL: f64 = 0.35;
/// Even tasks that queue for one lock end one after another, and are then idle for as long as they were blocked.
const MOST_BLOCKED_PER_IDLE: f64 = 0.5;

pub fn find(input: &RunInput) -> Vec<Candidate> {
    let loops = &input.loops;
    // What perfect balance would save. An inner loop holds up only one of the workers around it.
    let lost_ms = |one: &LoopReport| {
        let nest = std::iter::successors(Some(one), |inner| inner.parent.map(|parent| &loops[parent]));
        nest.fold(one.idle_ms.unwrap_or(0.0), |lost, around| lost / around.workers.len().max(1) as f64)
    };
    let mut by_name: OrderedMap<_, Vec<&LoopReport>> = OrderedMap::default();
    let skewed = loops.iter().filter(|one| {
        let least = if one.kind == LoopKind::Pool { LEAST_IDLE_SHARE_OF_POOL } else { LEAST_IDLE_SHARE };
        let queues_for_locks = one.idle_ms.is_some_and(|idle| one.blocked_ms > MOST_BLOCKED_PER_IDLE * idle);
        one.idle_share.is_some_and(|share| share >= least) && !queues_for_locks
    });
    // A pool belongs to its process, whereas an engine's loop may span several.
    let owner = |one: &LoopReport| one.process.filter(|_| one.kind == LoopKind::Pool);
    skewed.for_each(|one| by_name.entry((&one.name, owner(one))).or_default().push(one));
    let describe = |runs: Vec<&LoopReport>| {
        let worst = *runs.iter().max_by(|a, b| lost_ms(a).total_cmp(&lost_ms(b)))?;
        let (lost, straggler) = (runs.iter().map(|one| lost_ms(one)).sum::<f64>(), worst.straggler.as_ref()?);
        let idle = format!(
            "Its {} were idle for {} of their time, waiting for the last.",
            counted(worst.workers.len() as f64, "worker"),
            percent(worst.idle_share?)
        );
        let doing = [
            straggler.task.as_ref().map(|task| format!(", on {task}")),
            straggler.method.as_ref().map(|method| format!(", mostly in {method}")),
        ];
        let in_runs = if runs.len() > 1 { format!(" over {} runs", runs.len()) } else { String::new() };
        let mut finding = Candidate::part_of(
            ShareOf::ElapsedTime,
            lost * 1e6,
            format!("The workers of {} wait for one of them", worst.name),
        )
        .fact("loop", &*worst.name, format!("Even work would save about {}{in_runs}.", duration(lost * 1e6)))
        .fact("idle_share", worst.idle_share, idle)
        .fact(
            "straggler",
            &*straggler.worker,
            format!(
                "The straggler was {}{}.",
                straggler.worker,
                String::from_iter(doing.into_iter().flatten())
            ),
        );
        let best = worst
            .replay
            .as_ref()
            .and_then(|replay| replay.best_with(worst.workers.len()))
            .filter(|_| worst.kind == LoopKind::Parfor);
        if let Some((best, took)) = best.zip(worst.elapsed_ms) {
            let text = format!(
                "Replayed with {}, it would take about {} instead of {}.",
                best.partitioner,
                duration(best.predicted_ms * 1e6),
                duration(took * 1e6)
            );
            finding = finding.fact("predicted_ms", best.predicted_ms, text);
        }
        finding.fix.advice = advice(worst, best);
        let processes: Set<_> =
            loops.iter().filter(|one| one.name == worst.name).filter_map(|one| one.process).collect();
        let adds_up = owner(worst).is_some();
        let elapsed = if adds_up {
            elapsed_in_all(input.processes)
        } else {
            input.elapsed_ns(|process| processes.contains(&process))?
        };
        Some(Candidate {
            method: straggler.function,
            process: worst.process,
            adds_up,
            cost: finding.cost / elapsed,
            ..finding
        })
    };
    by_name.into_values().filter_map(describe).collect()
}

/// `best` is what the replay predicts to be the fastest.
fn advice(one: &LoopReport, best: Option<Prediction>) -> String {
    let (partitioner, size) =
        best.map_or((Partitioner::Factoring, 1), |best| (best.partitioner, best.task_size));
    let has_size =
        matches!(partitioner, Partitioner::Fixed | Partitioner::FactoringCmin | Partitioner::FactoringCmax);
    let sized = |lead: &str| if has_size { format!("{lead}{size}") } else { String::new() };
    match one.kind {
        LoopKind::Stage => "One partition has far more work than the rest. Repartition by a more even key, salt the heavy key, or for a join turn on spark.sql.adaptive.skewJoin.enabled.".into(),
        LoopKind::Pool => "Split the largest task, or submit more and smaller tasks, so that idle workers can take some. If tasks go to workers by a key, choose a key that spreads them evenly.".into(),
        LoopKind::Parfor if partitioner == Partitioner::Static => "No partitioner evens it out: split the longest iterations.".into(),
        LoopKind::Parfor if one.sources == [LoopSource::HotseamTrace] => format!("Use smaller tasks: choose Partitioner::{partitioner:?}{}, or leave that to the optimiser.", sized(" with a task size of ")),
        LoopKind::Parfor => format!("Use smaller tasks: set taskpartitioner={partitioner}{} in the parfor, with opt=CONSTRAINED.", sized(", tasksize=")),
    }
}
