//! The file that a Rust program saves with `hotseam-trace`.

use hotseam_trace::file::{FORMAT, ThreadCalls, TraceFile, VERSION};
use hotseam_trace::parfor::{LoopRun, Stat, Value, WorkerRun};

use crate::formats::input::json_text;
use crate::formats::{Problem, Source};
use crate::model::engine::{LoopKind, LoopSource, ParallelLoop, Stats, Task, Worker};
use crate::model::{
    Basis, Frame, Map, Metric, Needs, NodeId, Process, Run, Runtime, Sample, Sampler, State, Thread, Time,
    Timeline, Unit, measures,
};

fn names_the_format(json: &[u8]) -> bool {
    json_text::values_of(json, "format").any(|value| value.starts_with(format!("\"{FORMAT}\"").as_bytes()))
}

pub fn recognises(head: &[u8]) -> bool {
    json_text::document(head, names_the_format).is_some_and(names_the_format)
}

pub fn read(source: Source, _: Needs) -> Result<Run, Problem> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        format_version: u32,
    }
    let (mut run, mut process) = (Run::default(), Process::default());
    let bytes = json_text::read(source, names_the_format, &mut run)?;
    let damaged =
        |error: serde_json::Error| Problem::Whole(format!("the trace is cut short or damaged: {error}"));
    let Versioned { format_version } = serde_json::from_slice(&bytes).map_err(damaged)?;
    if format_version > VERSION {
        return Err(Problem::Whole(format!(
            "trace format {format_version} needs a newer hotseam; this one reads up to {VERSION}"
        )));
    }
    let trace: TraceFile = serde_json::from_slice(&bytes).map_err(damaged)?;

    (process.identity.pid, process.runtime, process.program) =
        (Some(trace.pid), Runtime::Other, trace.program);
    trace.threads.iter().try_for_each(|thread| add_thread(&mut run, &mut process, thread))?;
    run.processes.push(process);

    let positions: Map<u64, usize> = trace.loops.iter().map(|one| one.id).zip(0..).collect();
    let parent =
        |index: usize, one: &LoopRun| positions.get(&one.parent?).copied().filter(|&parent| parent < index);
    run.engine.loops = trace
        .loops
        .iter()
        .enumerate()
        .map(|(index, one)| ParallelLoop { parent: parent(index, one), ..parallel_loop(one) })
        .collect();
    run.engine.codegen = trace.codegen.map(|counters| (counters, Basis::Measured));
    run.engine.elapsed_ns = Some(trace.elapsed_ns as f64);
    run.count_loss(
        trace.loop_runs_dropped,
        "runs of parallel loops that the program did not keep (it keeps 32 of each loop)",
    );
    let open = trace
        .threads
        .iter()
        .flat_map(|thread| &thread.contexts)
        .map(|context| context.open_calls)
        .fold(0, u64::saturating_add);
    run.count_loss(open, "calls that were still open, and count up to when the trace was saved");
    Ok(run)
}

fn add_thread(run: &mut Run, process: &mut Process, calls: &ThreadCalls) -> Result<(), Problem> {
    let thread = process.threads.len() as u32;
    process.threads.insert((thread.into(), 0), Thread::named(&calls.name));
    let mut nodes = Vec::new();
    for context in &calls.contexts {
        let parent = context.parent.map_or(Some(NodeId::ROOT), |parent| nodes.get(parent).copied());
        let parent = parent.ok_or_else(|| {
            Problem::Whole(format!(
                "context {} of thread {} comes before its parent",
                nodes.len(),
                calls.name
            ))
        })?;
        let name = if context.class.is_empty() {
            context.method.clone()
        } else {
            format!("{}::{}", context.class, context.method)
        };
        let function = run.symbols.native_function(&name, Some(&context.class));
        let node = run.tree.child(parent, run.symbols.intern_frame(Frame::of(function)));
        nodes.push(node);
        for (rank, name, unit, value) in [
            (0, measures::TIME, Unit::Nanoseconds, context.exclusive_ns),
            (1, measures::CALLS, Unit::Calls, context.calls),
        ] {
            let series = process
                .series_mut(run.intern_metric(Metric { name: name.into(), unit, rank }), Sampler::Tracer);
            series.timed = true;
            series.samples.push(Sample { thread, ..Sample::of(node, value as f64) });
        }
    }
    Ok(())
}

fn measured(stat: impl Fn(Stat) -> Option<Value>) -> Stats {
    Stats(Stat::ALL.into_iter().filter_map(|name| Some((name, (stat(name)?, Basis::Measured)))).collect())
}

/// Far past any real run, and small enough to add.
fn time(nanoseconds: u64) -> Time {
    nanoseconds.min(1 << 58) as Time
}

fn parallel_loop(run: &LoopRun) -> ParallelLoop {
    ParallelLoop {
        stats: measured(|stat| run.stat(stat)),
        workers: run.workers.iter().enumerate().map(|(index, one)| worker(index, one)).collect(),
        costs: Some(run.costs()),
        ..ParallelLoop::new(LoopKind::Parfor, &run.name, LoopSource::HotseamTrace)
    }
}

fn worker(index: usize, run: &WorkerRun) -> Worker {
    let tasks = run.tasks.iter().map(|task| {
        let stats = measured(|stat| task.stat(stat));
        let size = stats.count(Stat::PARWRK_TASKSIZE).unwrap_or(0);
        Task {
            label: Some(format!(
                "iterations {} to {}",
                task.first_iteration.saturating_add(1),
                task.first_iteration.saturating_add(size)
            )),
            order: task.first_iteration.try_into().ok(),
            start: Some(time(task.start_ns)),
            stats,
            iterations_ms: task.iteration_ns.iter().map(|&time| time as f64 / 1e6).collect(),
        }
    });
    Worker {
        left_at: None,
        name: format!("worker {}", index + 1),
        thread: None,
        hottest: None,
        // A worker never waits between tasks.
        timeline: Timeline::of(
            State::Running,
            [(time(run.start_ns), time(run.start_ns) + time(run.busy_ns))],
        ),
        busy_basis: Basis::Measured,
        stats: measured(|stat| run.stat(stat)),
        tasks: tasks.collect(),
    }
}
