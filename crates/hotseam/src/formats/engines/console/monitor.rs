//! The report of SystemDS's parfor monitor, up to 3.2.0. It has several defects, which are mended here.

use hotseam_trace::parfor::{Stat, Value};

use super::{LineReader, after, number, word_after};
use crate::model::engine::{LoopKind, LoopSource, ParallelLoop, Stats, Task, Worker};
use crate::model::{Basis, Run, State, Timeline, from_milliseconds};

const LOOP_LABELS: [(&str, Stat); 16] = [
    ("Num Threads", Stat::PARFOR_NUMTHREADS),
    ("TaskSize", Stat::PARFOR_TASKSIZE),
    ("Task Partitioner", Stat::PARFOR_TASKPARTITIONER),
    ("Data Partitioner", Stat::PARFOR_DATAPARTITIONER),
    ("Exec Mode", Stat::PARFOR_EXECMODE),
    ("Num Tasks", Stat::PARFOR_NUMTASKS),
    ("Num Iterations", Stat::PARFOR_NUMITERS),
    ("Optimizer", Stat::OPT_OPTIMIZER),
    ("Opt Num Total Plans", Stat::OPT_NUMTPLANS),
    ("Opt Num Evaluated Plans", Stat::OPT_NUMEPLANS),
    ("Time INIT OPTIM", Stat::OPT_T),
    ("Time INIT DATA", Stat::PARFOR_INIT_DATA_T),
    ("Time INIT PARWRK", Stat::PARFOR_INIT_PARWRK_T),
    ("Time INIT TASKS", Stat::PARFOR_INIT_TASKS_T),
    ("Time WAIT EXEC", Stat::PARFOR_WAIT_EXEC_T),
    ("Time WAIT RESULT", Stat::PARFOR_WAIT_RESULTS_T),
];
const WORKER_LABELS: [(&str, Stat); 3] = [
    ("Num Tasks", Stat::PARWRK_NUMTASKS),
    ("Num Iters", Stat::PARWRK_NUMITERS),
    ("Time EXEC", Stat::PARWRK_EXEC_T),
];
const TASK_LABELS: [(&str, Stat); 2] =
    [("Task Size", Stat::PARWRK_TASKSIZE), ("Time EXEC", Stat::PARWRK_TASK_T)];

#[derive(Default)]
pub struct Monitor {
    /// The runs of each loop, as the latest report has them. Each report repeats the ones before it.
    loops: Vec<(String, Vec<ParallelLoop>)>,
}

impl LineReader for Monitor {
    fn read_line(&mut self, line: &str) -> Option<()> {
        if line.contains("ParFOR Runtime Statistics Report") {
            self.loops.clear();
        } else if let Some(id) = word_after(line, "## ParFOR (ID=") {
            self.loops.push((format!("parfor {id}"), Vec::new()));
        }
        let Some((name, runs)) = self.loops.last_mut() else { return Some(()) };
        if word_after(line, "Run #").is_some_and(|run| line.ends_with(run)) {
            runs.push(ParallelLoop::new(LoopKind::Parfor, &**name, LoopSource::Monitor));
        }
        let Some(run) = runs.last_mut() else { return Some(()) };
        if let Some(rest) = after(line, "--- ParWorker #") {
            run.workers
                .push(Worker { name: format!("worker {}", word_after(rest, "ID=")?), ..Worker::default() });
        }
        let Some(worker) = run.workers.last_mut() else {
            return read_field(line, &LOOP_LABELS, &mut run.stats);
        };
        if line.contains("Task #") && line.ends_with(':') {
            worker.tasks.push(Task::default());
        }
        match (worker.tasks.last_mut(), after(line, "Iteration #")) {
            (None, _) => read_field(line, &WORKER_LABELS, &mut worker.stats),
            (Some(task), None) => read_field(line, &TASK_LABELS, &mut task.stats),
            (Some(task), Some(rest)) => {
                number(after(rest, "=")?.strip_suffix("ms")?).map(|time| task.iterations_ms.push(time))
            }
        }
    }

    fn finish(self: Box<Self>, run: &mut Run) {
        for (name, mut runs) in self.loops {
            let listed = runs.last_mut().map(|last| std::mem::take(&mut last.workers)).unwrap_or_default();
            // Every run lists every worker that the loop ever had, so they are dealt out in order.
            let mut workers = listed.into_iter();
            for one in &mut runs {
                one.workers = workers
                    .by_ref()
                    .take(one.stats.count(Stat::PARFOR_NUMTHREADS).unwrap_or(0) as usize)
                    .collect();
                one.workers.iter_mut().for_each(mend);
            }
            if runs.iter().any(|one| one.workers.is_empty()) {
                run.warn(format!("the monitor has workers for only some runs of {name}: it is cut short, or opt=NONE made it reuse their ids"));
            }
            run.engine.loops.extend(runs);
        }
    }
}

fn read_field(line: &str, labels: &[(&str, Stat)], stats: &mut Stats) -> Option<()> {
    let Some((label, text)) = line.rsplit_once('=') else { return Some(()) };
    let Some(&(_, stat)) = labels.iter().find(|(known, _)| label.trim_end().ends_with(known)) else {
        return Some(());
    };
    let value = match text.trim() {
        time if stat.name().ends_with("_T") => Value::Milliseconds(number(time.strip_suffix("ms")?)?),
        // It means "not set".
        "-1" => return Some(()),
        name if name.starts_with(char::is_alphabetic) => Value::Name(name.into()),
        count => Value::Count(count.parse().ok()?),
    };
    stats.set(stat, value, Basis::Imported);
    Some(())
}

/// A task of over three iterations is stored as from, to and step, and reported with size 3 and three iterations.
/// The tasks after it then show other tasks' iterations.
fn mend(worker: &mut Worker) {
    let size = |task: &Task| task.stats.count(Stat::PARWRK_TASKSIZE).unwrap_or(0);
    let missing = worker
        .stats
        .count(Stat::PARWRK_NUMITERS)
        .unwrap_or(0)
        .saturating_sub(worker.tasks.iter().map(size).fold(0, u64::saturating_add));
    let suspects = worker.tasks.iter().filter(|task| size(task) == 3).count();
    let (mut clock, mut is_shifted) = (0.0, false);
    for task in &mut worker.tasks {
        if is_shifted {
            task.iterations_ms.clear();
        }
        if missing > 0 && size(task) == 3 {
            let (size, basis) = if suspects == 1 {
                (missing.saturating_add(3), Basis::Imported)
            } else {
                (3, Basis::LowerBound)
            };
            task.stats.set(Stat::PARWRK_TASKSIZE, Value::Count(size), basis);
            is_shifted = true;
        }
        task.start = Some(from_milliseconds(clock));
        clock += task.stats.milliseconds(Stat::PARWRK_TASK_T).unwrap_or(0.0);
    }
    // The report has no clock, but workers start together and end when the queue is empty.
    let life = worker.stats.milliseconds(Stat::PARWRK_EXEC_T).map(|life| (0, from_milliseconds(life)));
    worker.timeline = Timeline::of(State::Running, life);
    worker.busy_basis = Basis::Imported;
}
