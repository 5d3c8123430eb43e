//! Compiled code reads the clock through a call that neither sampler can see. The JIT log says where it does.

use std::num::NonZeroU32;

use crate::model::jit::CallDecision;
use crate::model::{Frame, FunctionId, Map, NodeId, Process, Run, Sample, Time};

const CLOCKS: [&str; 2] = ["java.lang.System.nanoTime", "java.lang.System.currentTimeMillis"];
/// A call that runs this often, beside its method's busiest, is on each turn of the loop.
const EACH_TURN: f32 = 0.5;
const MOST_INLINED: usize = 9;

/// The calls that lead from the compiled method to the clock, the outermost first, if it calls nothing else that could hide time.
fn calls_to_the_clock<'c>(run: &Run, compile: &'c [CallDecision]) -> Option<Vec<&'c CallDecision>> {
    let is_clock = |call: &&CallDecision| CLOCKS.contains(&run.symbols.name(call.callee));
    let frequent =
        || compile.iter().filter(|call| call.frequency.is_none_or(|frequency| frequency >= EACH_TURN));
    let is_plain = |call: &CallDecision| {
        call.inlined && call.reason.is_none_or(|reason| run.symbols.text(reason) != "intrinsic")
    };
    let clock =
        frequent().find(is_clock).filter(|_| frequent().all(|call| is_clock(&call) || is_plain(call)))?;
    let callers =
        std::iter::successors(Some(clock), |inner| frequent().find(|call| call.callee == inner.caller));
    let mut calls = Vec::from_iter(callers.take(MOST_INLINED));
    calls.reverse();
    Some(calls)
}

/// `unseen` is the running time that JFR lacks, at the stacks of the next safepoints.
pub fn name_the_clock(run: &mut Run, process: &Process, unseen: &mut [Sample]) -> Option<()> {
    let log = process.log.as_ref()?;
    let (facts, origin) = (&log.facts, log.origin?);
    run.symbols.function_ids().find(|&one| CLOCKS.contains(&run.symbols.name(one)))?;
    let mut by_method = Map::<FunctionId, Vec<_>>::default();
    for compile in facts.calls.chunk_by(|a, b| a.compile == b.compile) {
        let code = facts.compilations.get(&compile[0].compile);
        let code = code.filter(|code| code.is_installed() && code.level.is_none_or(|_| code.is_c2()));
        if let Some((code, calls)) = code.and_then(|code| Some((code, calls_to_the_clock(run, compile)?))) {
            // At other times the method runs as other code, and JFR lacks those samples for another reason.
            let in_use = code.finished.unwrap_or(0)..code.dropped.unwrap_or(Time::MAX);
            by_method.entry(calls[0].caller).or_default().push((in_use, calls));
        }
    }
    let mut known = Map::<(NodeId, u32), NodeId>::default();
    for slice in unseen.iter_mut().filter(|_| !by_method.is_empty()) {
        let time = slice.time.midpoint(slice.end()) - origin;
        let found = run.tree.stack(slice.node).take(2).find_map(|node| {
            let compiles = by_method.get(&run.frame(node).function)?;
            Some((node, &compiles.iter().rfind(|(in_use, _)| in_use.contains(&time))?.1))
        });
        let Some((node, calls)) = found else { continue };
        slice.node = *known.entry((node, calls[0].compile)).or_insert_with(|| {
            let line = |call: &CallDecision| NonZeroU32::new(run.code.get(&call.caller)?.line_at(call.bci)?);
            let mut frames =
                Vec::from_iter(calls.iter().map(|call| Frame { line: line(call), ..Frame::of(call.caller) }));
            frames.extend(calls.last().map(|call| Frame::of(call.callee)));
            frames.into_iter().fold(run.tree.parent(node), |parent, frame| {
                run.tree.child(parent, run.symbols.intern_frame(frame))
            })
        });
    }
    Some(())
}
