//! The one way from processes to a report: each is judged by itself, and only what adds up is kept.

use rayon::prelude::*;

use crate::analysis::facts::jit::{self, ProcessProfile, methods};
use crate::analysis::facts::spark::spark_paths;
use crate::analysis::facts::summary::{gaps_left, machine_was_slow_alone};
use crate::analysis::facts::workers::{Workers, workers};
use crate::analysis::findings::{judge, judge_run};
use crate::analysis::views::procedures::Procedures;
use crate::model::digest::{ProcessDigest, WorkerDigest};
use crate::model::{Frame, Metric, NodeId, Process, Run, Sample, Sampler, Scopes, Series, Set, ShareOf};

/// Of every process, whether it is still whole or was reduced earlier.
pub fn digests(run: &Run, processes: &[ProcessProfile]) -> Vec<ProcessDigest> {
    let whole = processes.par_iter().filter(|profile| !profile.process.digested);
    whole.map(judge).chain(run.digests.processes.par_iter().cloned()).collect()
}

/// How much of its samples a reduced process keeps. The report is the same for both.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Stacks,
    Procedures,
}

/// Puts each process's digest in its place, so that a large input fits in memory.
pub fn reduce(mut run: Run, keep: Keep) -> Run {
    let mut all = std::mem::take(&mut run.digests);
    let mut taken: Set<String> = all.processes.iter().map(|process| process.process.clone()).collect();
    let mut ids = Vec::new();
    for profile in jit::join(&run).iter().filter(|profile| !profile.process.digested) {
        let id = unique_id(profile.process, &mut taken);
        for (function, method) in methods::digests_of(profile) {
            all.add_method((keep == Keep::Stacks).then(|| id.clone()), function, method);
        }
        all.processes.push(ProcessDigest { process: id.clone(), ..judge(profile) });
        ids.push(id);
    }
    for (process, id) in run.processes.iter_mut().filter(|process| !process.digested).zip(ids) {
        *process = Process { source: Some(id), ..std::mem::take(process) }.into_digested();
    }
    match keep {
        Keep::Stacks => keep_only_stacks(&mut run),
        Keep::Procedures => keep_only_procedures(&mut run),
    }
    (run.digests, run.code) = (all, Default::default());
    run
}

/// The tables hold processes alone, so whatever else a run has is kept in the digest of one.
pub fn reduce_for_tables(mut run: Run) -> Run {
    if let Some(stored) = run.stored.take() {
        add_as_samples(&mut run, &stored);
    }
    if run.processes.is_empty() && run.digests.processes.is_empty() && !run.engine.is_empty() {
        run.processes.push(Process { source: run.first_file.clone(), ..Process::other("engine output") });
    }
    let mut run = reduce(run, Keep::Stacks);
    let mut processes = std::mem::take(&mut run.digests.processes);
    let sole_process = is_all_of_one_process(&run, &processes).then_some(0);
    for mut candidate in judge_run(&run, &processes) {
        candidate.has_no_process = candidate.process.or(sole_process).is_none();
        if processes.iter().all(|process| process.elapsed_ns == 0.0) {
            processes[0].elapsed_ns = run.elapsed_ns().unwrap_or(0.0);
        }
        // Its cost is set to give the same share.
        let whole = |process: &ProcessDigest| {
            if candidate.share_of == ShareOf::ThreadTime { process.thread_ns } else { process.elapsed_ns }
        };
        candidate.cost *= processes.iter().map(whole).sum::<f64>();
        processes[candidate.process.unwrap_or(0)].findings.push(candidate);
    }
    run.digests.workers.extend(worker_digests(&workers(&run, &processes), &processes));
    for process in &mut processes {
        process.machine_was_slow = machine_was_slow_alone(process);
        (process.unknowns, process.how_to_record) =
            gaps_left(&run, process).map(|gap| (gap.what, gap.how_to_record)).unzip();
    }
    run.digests.processes = processes;
    run
}

/// An event log can be of another application than the recording that lies beside it.
fn is_all_of_one_process(run: &Run, processes: &[ProcessDigest]) -> bool {
    match (processes, &spark_paths(&run.engine.spark)[..]) {
        ([_], []) => true,
        ([process], [path]) => process.span.is_none_or(|span| path.is_within(span)),
        _ => false,
    }
}

fn unique_id(process: &Process, taken: &mut Set<String>) -> String {
    let source = process.source.as_deref().unwrap_or_default();
    let mut ids = [source.to_string()].into_iter().chain((2..).map(|number| format!("{source}#{number}")));
    ids.find(|id| taken.insert(id.clone())).unwrap_or_default()
}

fn worker_digests(workers: &Workers, processes: &[ProcessDigest]) -> Vec<WorkerDigest> {
    let rows = workers.loops.iter().flat_map(|one| one.workers.iter().map(move |worker| (one, worker)));
    rows.filter_map(|(one, worker)| {
        let process = processes.get(one.process.unwrap_or(0))?;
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
        series
            .samples
            .iter_mut()
            .for_each(|sample| *sample = Sample::of(nodes[sample.node.index()], sample.value));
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
    let mut process = Process { source: run.first_file.clone(), ..Process::other("HPCToolkit database") };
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
        let samples = of_frames.map(|&(scope, value)| Sample::of(nodes[scope as usize], value)).collect();
        let metric =
            run.intern_metric(Metric { name: column.measure.clone(), unit: column.unit, rank: column.id });
        process.series.insert(metric, Series { samples, ..Series::new(Sampler::Hpctoolkit) });
    }
    run.processes.push(process);
}
