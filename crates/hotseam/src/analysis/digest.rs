//! Joins a run's processes and keeps only what adds up, so that a fleet fits in memory and in tables.

use super::codegen::codegen;
use super::findings::{Judgement, Whole, engine_findings};
use super::jit::{self, Joined, methods};
use super::procedures::Procedures;
use super::summary::{summary, unknowns};
use super::workers::{Workers, workers};
use crate::model::digest::{ProcessDigest, Unstored, WorkerDigest};
use crate::model::{Basis, Frame, Metric, NodeId, Process, Run, Sample, Scopes, Series, Set};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Each method keeps a row for each process, which memory then grows with.
    Tables,
    /// A report that agrees with one on the tables.
    Fleet,
    /// A report that agrees with one on the whole input, of which this is the part with that number.
    Part(usize),
}

pub fn digest(mut run: Run, purpose: Purpose) -> Run {
    if let Some(stored) = run.stored.take() {
        add_as_samples(&mut run, &stored);
    }
    if run.processes.iter().all(|process| process.digested) && !run.engine.is_empty() {
        run.processes.push(Process {
            program: Some("engine output".into()),
            source: run.first_file.clone(),
            ..Process::default()
        });
    }
    let mut digests = std::mem::take(&mut run.digests);
    let mut taken: Set<String> = digests.processes.iter().map(|process| process.process.clone()).collect();
    let (mut processes, first) = (jit::join(&run), digests.processes.len());
    processes.retain(|joined| !joined.process.digested);
    // What is stored must not depend on which processes were read beside it.
    processes.iter_mut().for_each(|joined| joined.weight = 1.0);
    let loops = workers(&run, &processes);
    for joined in &processes {
        let (judgement, mut id) = (Judgement::of(joined), unique_id(joined.process, &mut taken));
        if let Purpose::Part(number) = purpose {
            // Several parts can be of one file.
            id = format!("{number} {id}");
        }
        for (function, method) in methods::digests_of(joined) {
            digests.add_method((purpose == Purpose::Tables).then(|| id.clone()), function, method);
        }
        digests
            .findings
            .extend(judgement.candidates.iter().map(|candidate| (candidate.method, candidate.digest(&id))));
        digests.processes.push(process_digest(joined, &judgement, id, purpose));
    }

    // An engine's findings belong to the whole run. One process carries each, with a cost that gives the same share.
    for mut candidate in engine_findings(&run, &loops, &codegen(&run, &processes)) {
        let own = &mut digests.processes[first..];
        if own.iter().all(|process| process.elapsed_ns == 0.0) {
            own[0].elapsed_ns = run.elapsed_ns().unwrap_or(0.0);
        }
        let whole = |process: &ProcessDigest| {
            if candidate.whole == Whole::ThreadTime { process.thread_ns } else { process.elapsed_ns }
        };
        candidate.cost *= own.iter().map(whole).sum::<f64>();
        let carrier = own
            .iter()
            .find(|process| process.pid.is_some() && process.pid == candidate.pid)
            .unwrap_or(&own[0]);
        digests.findings.push((candidate.method, candidate.digest(&carrier.process)));
    }
    digests.workers.extend(worker_digests(&loops, &digests.processes[first..]));
    drop(processes);

    let mut ids = digests.processes[first..].iter().map(|process| process.process.clone());
    for process in &mut run.processes {
        let source = if process.digested { process.source.take() } else { ids.next() };
        *process = Process::digested(source, std::mem::take(&mut process.series));
    }
    match purpose {
        Purpose::Tables | Purpose::Fleet => keep_only_stacks(&mut run),
        Purpose::Part(_) => keep_only_procedures(&mut run),
    }
    (run.digests, run.engine, run.code) = (digests, Default::default(), Default::default());
    run
}

fn unique_id(process: &Process, taken: &mut Set<String>) -> String {
    let source = process.source.as_deref().unwrap_or_default();
    let mut ids = [source.to_string()].into_iter().chain((2..).map(|number| format!("{source}#{number}")));
    ids.find(|id| taken.insert(id.clone())).unwrap_or_default()
}

fn process_digest(joined: &Joined, judgement: &Judgement, id: String, purpose: Purpose) -> ProcessDigest {
    let (mut whole, gaps) = (summary(std::slice::from_ref(joined)), unknowns(std::slice::from_ref(joined)));
    let own = whole.processes.swap_remove(0);
    let Process { identity, spans, cpu_loads, .. } = joined.process;
    let unstored = || Unstored {
        busiest_thread: own.busiest_thread.map(|thread| (thread.name, thread.samples.0, thread.expected.0)),
        load: Process {
            identity: *identity,
            spans: spans.clone(),
            cpu_loads: cpu_loads.clone(),
            ..Process::default()
        },
    };
    ProcessDigest {
        unstored: matches!(purpose, Purpose::Part(_)).then(unstored).map(Box::new),
        process: id,
        source: own.source,
        pid: own.pid,
        is_jvm: own.is_jvm,
        jvm_version: own.jvm_version,
        program: own.program,
        has_jit_log: own.has_jit_log,
        period_ns: joined.series.and_then(|series| series.period_ns),
        recorded_seconds: own.recorded_seconds,
        gc_pause_seconds: own.gc_pause_seconds,
        machine_was_slow: whole.machine_was_slow,
        samples: judgement.samples,
        elapsed_ns: judgement.elapsed_ns,
        thread_ns: judgement.thread_ns,
        tiers: whole.samples_by_tier.into(),
        tiers_estimated: whole.samples_by_tier_basis == Basis::Estimated,
        warm_up_samples: whole.warm_up_samples.0,
        recorder_samples: whole.recorder_samples.0,
        unknowns: gaps.iter().map(|gap| gap.what.clone()).collect(),
        how_to_record: gaps.into_iter().map(|gap| gap.how_to_record).collect(),
    }
}

fn worker_digests(workers: &Workers, processes: &[ProcessDigest]) -> Vec<WorkerDigest> {
    let rows = workers.loops.iter().flat_map(|one| one.workers.iter().map(move |worker| (one, worker)));
    rows.filter_map(|(one, worker)| {
        let process = processes.iter().find(|process| process.pid == one.pid).or(processes.first())?;
        Some(WorkerDigest {
            process: process.process.clone(),
            loop_id: one.id,
            loop_name: one.name.clone(),
            loop_kind: format!("{:?}", one.kind).to_lowercase(),
            loop_ms: one.elapsed_ms,
            worker: worker.name.clone(),
            busy_ms: worker.busy_ms,
            idle_ms: worker.idle_ms,
            tasks: Some(worker.tasks.len()).filter(|&tasks| tasks > 0),
        })
    })
    .collect()
}

/// Drops lines, threads and times.
fn keep_only_stacks(run: &mut Run) {
    let (detailed, mut nodes) = (std::mem::take(&mut run.tree), vec![NodeId::ROOT]);
    let functions = run.symbols.forget_frames();
    for node in detailed.nodes() {
        let frame = run.symbols.intern_frame(Frame::of(functions[detailed.frame(node).index()]));
        nodes.push(run.tree.child(nodes[detailed.parent(node).index()], frame));
    }
    for series in run.processes.iter_mut().flat_map(|process| process.series.values_mut()) {
        series.samples.iter_mut().for_each(|sample| {
            *sample = Sample { node: nodes[sample.node.index()], thread: 0, time: 0, ..*sample }
        });
        series.timed = false;
        series.compact();
        series.samples.shrink_to_fit();
    }
}

/// Drops the callers as well.
fn keep_only_procedures(run: &mut Run) {
    let procedures = Procedures::of(run);
    let costs_of =
        |series: &Series| procedures.costs(series.samples.iter().map(|sample| (sample.node, sample.value))).0;
    let costs: Vec<_> =
        run.processes.iter().flat_map(|process| process.series.values()).map(costs_of).collect();
    run.tree = Default::default();
    run.symbols.forget_frames();
    let flat: Vec<_> = costs.into_iter().map(|costs| run.flat_samples(costs.into_iter())).collect();
    for (series, samples) in
        run.processes.iter_mut().flat_map(|process| process.series.values_mut()).zip(flat)
    {
        (series.samples, series.timed) = (samples, false);
    }
}

/// A stored tree's additive measures, as the stacks of one more process.
fn add_as_samples(run: &mut Run, scopes: &Scopes) {
    let mut nodes = vec![NodeId::ROOT];
    for scope in &scopes.all()[1..] {
        let (parent, function) =
            (nodes[scope.parent as usize], scope.function.filter(|_| scope.kind.is_frame()));
        nodes.push(function.map_or(parent, |function| {
            run.tree.child(parent, run.symbols.intern_frame(Frame::of(function)))
        }));
    }
    let mut process = Process {
        program: Some("HPCToolkit database".into()),
        source: run.first_file.clone(),
        ..Process::default()
    };
    for column in scopes
        .columns
        .iter()
        .filter(|column| column.visible && column.is_additive() && !column.is_inclusive())
    {
        let of_frames = column
            .values
            .entries()
            .iter()
            .filter(|&&(scope, _)| scope > 0 && scopes.at(scope).kind.is_frame());
        let samples = of_frames
            .map(|&(scope, value)| Sample { node: nodes[scope as usize], thread: 0, time: 0, value })
            .collect();
        let metric =
            run.intern_metric(Metric { name: column.measure.clone(), unit: column.unit, rank: column.id });
        process.series.insert(metric, Series { samples, ..Series::default() });
    }
    run.processes.push(process);
}
