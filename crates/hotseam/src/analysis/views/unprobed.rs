//! Takes the agent's hooks out of what was recorded, so that stacks, bytecode indexes and sizes are those of the class files.

use crate::model::jit::JitFacts;
use crate::model::probes::Probe;
use crate::model::{EventKind, Frame, FunctionId, Map, NodeId, Process, Run, State, Time};

const HOOKS: &str = "java.lang.HotseamHooks.";

fn undo(probes: &[Probe], method: FunctionId, bci: u16, time: Time) -> u16 {
    let probe = probes.iter().find(|probe| probe.method == method && probe.was_in_place(time));
    probe.map_or(bci, |probe| probe.shift.undo(bci))
}

fn restore_stacks(run: &mut Run, process: &mut Process) {
    let (probes, mut known) = (&process.probes, Map::default());
    for sample in
        process.series.values_mut().filter(|series| series.timed).flat_map(|series| &mut series.samples)
    {
        let changes = probes.iter().flat_map(|probe| [Some(probe.since), probe.until]).flatten();
        let version = changes.filter(|&time| time <= sample.time).count();
        sample.node = *known.entry((sample.node, version)).or_insert_with(|| {
            let frames = Vec::from_iter(run.tree.stack(sample.node).map(|node| *run.frame(node)));
            frames.into_iter().rev().fold(NodeId::ROOT, |parent, frame| {
                let bci = frame.bci.map(|bci| undo(probes, frame.function, bci, sample.time));
                run.tree.child(parent, run.symbols.intern_frame(Frame { bci, ..frame }))
            })
        });
    }
}

/// A hook is a safepoint, so the sampler finds a thread there that was running the code before it.
fn leave_hooks(run: &Run, process: &mut Process) {
    let mut callers = Map::default();
    for seen in process.events.get_mut(&EventKind::ThreadSeen).into_iter().flatten() {
        let is_hook = |&node: &NodeId| run.symbols.name(run.frame(node).function).starts_with(HOOKS);
        let caller = callers.entry(seen.node).or_insert_with(|| {
            run.tree.stack(seen.node).filter(is_hook).last().map(|hook| run.tree.parent(hook))
        });
        if let Some(caller) = caller.filter(|_| seen.state.needs_a_core()) {
            (seen.node, seen.state) = (caller, State::Running);
        }
    }
}

/// The facts' times count from `origin`.
fn restore_compiles(run: &Run, probes: &[Probe], facts: &mut JitFacts, origin: Time) {
    let compiled =
        |id: u32| facts.compilations.get(&id).and_then(|code| code.finished).map_or(0, |time| origin + time);
    facts.calls.retain(|call| !run.symbols.name(call.callee).starts_with(HOOKS));
    facts
        .calls
        .iter_mut()
        .for_each(|call| call.bci = undo(probes, call.caller, call.bci, compiled(call.compile)));
    for trap in &mut facts.traps {
        let undone =
            trap.method.zip(trap.bci).map(|(method, bci)| undo(probes, method, bci, compiled(trap.compile)));
        trap.bci = undone.or(trap.bci);
    }
    // The agent and the class file still know the size.
    for probe in probes {
        facts.methods.get_mut(&probe.method).into_iter().for_each(|method| method.bytes = None);
    }
}

pub fn restore(run: &mut Run) {
    let mut processes = std::mem::take(&mut run.processes);
    if run.symbols.function_ids().any(|function| run.symbols.name(function).starts_with(HOOKS)) {
        processes.iter_mut().for_each(|process| leave_hooks(run, process));
    }
    for process in processes.iter_mut().filter(|process| !process.probes.is_empty()) {
        restore_stacks(run, process);
        restore_compiles(run, &process.probes, &mut process.jit, 0);
        if let Some(log) = &mut process.log {
            let origin = log.origin.or(process.identity.started).unwrap_or(0);
            restore_compiles(run, &process.probes, &mut log.facts, origin);
        }
    }
    run.processes = processes;
}
