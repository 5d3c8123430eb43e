//! SystemDS's parfor log at level TRACE. It has each task's start, but not its end, nor the loop of its worker.

use std::collections::{BTreeMap, BTreeSet};

use hotseam_trace::parfor::{Stat, Value};

use super::{LineReader, after, number, word_after};
use crate::model::engine::{LoopKind, LoopSource, ParallelLoop, Stats, Task, Worker};
use crate::model::{Basis, Map, Run, SECOND, Time, from_milliseconds};

const DAY: Time = 24 * 3600 * SECOND;

#[derive(Default)]
pub struct ParforLog {
    /// Each execution with its loop's id.
    executions: Vec<(u64, ParallelLoop)>,
    /// Each task with its worker's id, and the number of executions that had begun.
    tasks: Vec<(u64, usize, Task)>,
    /// What the optimiser said since the last execution began.
    optimiser: Stats,
    first_thread: Option<String>,
    last_outermost: usize,
    clock: Time,
}

impl LineReader for ParforLog {
    fn read_line(&mut self, line: &str) -> Option<()> {
        let mut name = |stat, word: &str| self.optimiser.set(stat, Value::Name(word.into()), Basis::Imported);
        if let Some(rest) = after(line, "EXECUTE PARFOR_WORKER ID=") {
            let task = Task { start: self.time_of(line), ..task(after(rest, "for task ")?)? };
            self.tasks.push((word_after(line, "WORKER ID=")?.parse().ok()?, self.executions.len(), task));
        } else if line.contains("EXECUTE PARFOR ID") {
            self.execution(line)?;
        } else if let Some(rest) = after(line, "Finished optimization for PARFOR") {
            let time = number(after(rest, " in ")?.split_once("ms")?.0)?;
            self.optimiser.set(Stat::OPT_T, Value::Milliseconds(time), Basis::Imported);
        } else if let Some(partitioner) = word_after(line, "'set data partitioner' - result=") {
            name(Stat::PARFOR_DATAPARTITIONER, partitioner);
        } else if let Some((before, _)) = line.split_once(" OPT: Optimize w") {
            name(Stat::OPT_OPTIMIZER, before.rsplit(' ').next()?);
        }
        Some(())
    }

    fn finish(self: Box<Self>, run: &mut Run) {
        let Self { mut executions, tasks, .. } = *self;
        let is_nested = executions.iter().any(|(_, one)| one.parent.is_some());
        let loop_of_worker = fixed_workers(&executions, &tasks).filter(|_| is_nested);
        let basis = if is_nested && loop_of_worker.is_none() { Basis::Estimated } else { Basis::Imported };
        let (mut homes, mut latest, mut seen): (Map<u64, usize>, Map<u64, usize>, _) =
            (Map::default(), Map::default(), 0);
        let mut with_room = Vec::new();
        for (worker, begun, task) in tasks {
            let fresh = std::mem::replace(&mut seen, begun)..begun;
            latest.extend(fresh.clone().map(|index| (executions[index].0, index)));
            with_room.extend(fresh);
            let has_room = |one: &ParallelLoop| {
                (one.workers.len() as u64) < one.stats.count(Stat::PARFOR_NUMTHREADS).unwrap_or(0)
            };
            while with_room.pop_if(|index| !has_room(&executions[*index].1)).is_some() {}
            // A worker that is known stays with its loop, in that loop's latest execution.
            let its_loop = loop_of_worker
                .as_ref()
                .and_then(|loops| loops.get(&worker).copied())
                .or(homes.get(&worker).map(|&home| executions[home].0));
            let Some(home) = its_loop.and_then(|id| latest.get(&id)).or(with_room.last()).copied() else {
                run.count_loss(
                    1,
                    "tasks that were skipped because the start of their loop is not in the log",
                );
                continue;
            };
            homes.insert(worker, home);
            let (workers, name) = (&mut executions[home].1.workers, format!("worker {worker}"));
            let position = workers.iter().position(|known| known.name == name).unwrap_or_else(|| {
                workers.push(Worker { name, ..Worker::default() });
                workers.len() - 1
            });
            workers[position].tasks.push(task);
        }
        let offset = run.engine.loops.len();
        for (_, mut one) in executions {
            count_up(&mut one, basis);
            run.engine.loops.push(ParallelLoop { parent: one.parent.map(|parent| parent + offset), ..one });
        }
    }
}

impl ParforLog {
    fn execution(&mut self, line: &str) -> Option<()> {
        let id: u64 = word_after(line, "PARFOR ID =")?.parse().ok()?;
        let mut one = ParallelLoop::new(LoopKind::Parfor, format!("parfor {id}"), LoopSource::TraceLog);
        one.stats = std::mem::take(&mut self.optimiser);
        one.stats.set(
            Stat::PARFOR_NUMTHREADS,
            Value::Count(word_after(line, "numThreads =")?.parse().ok()?),
            Basis::Imported,
        );
        for (stat, marker) in
            [(Stat::PARFOR_EXECMODE, "mode ="), (Stat::PARFOR_TASKPARTITIONER, "taskpartitioner =")]
        {
            one.stats.set(stat, Value::Name(word_after(line, marker)?.into()), Basis::Imported);
        }
        // A loop that another thread than the script's starts is inside a worker.
        let thread =
            line.rsplit_once('[').and_then(|(_, rest)| rest.split_once(']')).map_or("", |(thread, _)| thread);
        if self.first_thread.get_or_insert_with(|| thread.into()) == thread {
            self.last_outermost = self.executions.len();
        } else {
            one.parent = Some(self.last_outermost);
        }
        self.executions.push((id, one));
        Some(())
    }

    /// From the first `HH:MM:SS,mmm` in the line, counted on past midnight.
    fn time_of(&mut self, line: &str) -> Option<Time> {
        let colon = line.find(':')?;
        let mut fields = line.get(colon.checked_sub(2)?..colon + 10)?.splitn(3, ':').map(number);
        let seconds = fields.next()?? * 3600.0 + fields.next()?? * 60.0 + fields.next()??;
        let same_day = self.clock / DAY * DAY + from_milliseconds(seconds * 1e3) % DAY;
        self.clock = (if same_day < self.clock - DAY / 2 { same_day + DAY } else { same_day }).min(1 << 60);
        Some(self.clock)
    }
}

/// `RANGE.i.{1,12,1}` or `SET.i.{13,14,15}`.
fn task(text: &str) -> Option<Task> {
    let (kind, rest) = text.split_once('.')?;
    let (variable, list) = rest.split_once(".{")?;
    let values: Vec<i64> =
        list.split_once('}')?.0.split(',').map(|value| value.trim().parse().ok()).collect::<Option<_>>()?;
    let (first, last, size) = match (kind, &values[..]) {
        ("RANGE", &[from, to, step]) => {
            (from, to, to.abs_diff(from).checked_div(step.unsigned_abs())?.saturating_add(1))
        }
        _ => (*values.first()?, *values.last()?, values.len() as u64),
    };
    let label =
        if size == 1 { format!("{variable} = {first}") } else { format!("{variable} = {first} to {last}") };
    let mut task = Task { label: Some(label), order: Some(first), ..Task::default() };
    task.stats.set(Stat::PARWRK_TASKSIZE, Value::Count(size), Basis::Imported);
    Some(task)
}

/// With opt=NONE each loop keeps its workers, and both are numbered in the order of their making.
fn fixed_workers(executions: &[(u64, ParallelLoop)], tasks: &[(u64, usize, Task)]) -> Option<Map<u64, u64>> {
    let loops: BTreeMap<u64, u64> = executions
        .iter()
        .map(|(id, one)| (*id, one.stats.count(Stat::PARFOR_NUMTHREADS).unwrap_or(0)))
        .collect();
    let workers: BTreeSet<u64> = tasks.iter().map(|&(worker, ..)| worker).collect();
    let owners = loops.iter().flat_map(|(&id, &threads)| (0..threads).map(move |_| id));
    (loops.values().copied().fold(0, u64::saturating_add) == workers.len() as u64)
        .then(|| workers.into_iter().zip(owners).collect())
}

fn count_up(one: &mut ParallelLoop, basis: Basis) {
    one.workers.sort_by(|a, b| (a.name.len(), &a.name).cmp(&(b.name.len(), &b.name)));
    let (mut all_tasks, mut all_iterations) = (0, 0u64);
    for worker in &mut one.workers {
        let starts: Vec<_> = worker.tasks.iter().map(|task| task.start).collect();
        for (task, pair) in worker.tasks.iter_mut().zip(starts.windows(2)) {
            let Some((start, next)) = pair[0].zip(pair[1]) else { continue };
            task.stats.set(
                Stat::PARWRK_TASK_T,
                Value::Milliseconds((next - start) as f64 / 1e6),
                Basis::Estimated,
            );
        }
        let iterations = worker
            .tasks
            .iter()
            .filter_map(|task| task.stats.count(Stat::PARWRK_TASKSIZE))
            .fold(0, u64::saturating_add);
        worker.stats.set(Stat::PARWRK_NUMTASKS, Value::Count(starts.len() as u64), basis);
        worker.stats.set(Stat::PARWRK_NUMITERS, Value::Count(iterations), basis);
        (all_tasks, all_iterations) =
            (all_tasks + starts.len() as u64, all_iterations.saturating_add(iterations));
    }
    if all_tasks > 0 {
        one.stats.set(Stat::PARFOR_NUMTASKS, Value::Count(all_tasks), basis);
        one.stats.set(Stat::PARFOR_NUMITERS, Value::Count(all_iterations), basis);
    }
}
