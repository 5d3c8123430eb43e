//! The critical path of a Spark application: each moment of it laid to one stage, or to the driver.

use serde::Serialize;

use super::hot_spots::{costs_of, functions};
use crate::analysis::statistics::median;
use crate::model::spark::{Moment, SparkLog, SparkStage, SparkTask, TASK_THREADS};
use crate::model::{Basis, Location, Map, OrderedMap, Process, Run, Set, Time, TimeRanges};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SparkPath {
    /// Spark's id of it.
    pub application: Option<String>,
    /// How many the input has.
    pub applications: usize,
    #[serde(skip)]
    pub range: (Time, Time),
    /// From the application's start to its end. The driver's parts and the stages' `critical_s` add up to it.
    pub elapsed_s: f64,
    /// Until the first query or stage.
    pub start_s: f64,
    /// Within a query, while no stage runs.
    pub planning_s: f64,
    /// Between and after those.
    pub driver_s: f64,
    /// In the order in which they began.
    pub stages: Vec<Stage>,
}

impl SparkPath {
    /// By its middle, since a recording can begin after the application does.
    pub fn is_within(&self, (from, to): (Time, Time)) -> bool {
        (from..to).contains(&self.range.0.midpoint(self.range.1))
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Stage {
    pub name: String,
    /// Where Spark knows it, the user's action, such as `collect`, and its line.
    pub action: Option<String>,
    pub location: Location,
    pub operators: Vec<String>,
    pub elapsed_s: f64,
    /// Less than that where it ran beside a stage that ended later.
    pub critical_s: f64,
    pub tasks: usize,
    pub median_task_ms: Option<f64>,
    pub task_s: TaskTime,
    pub spilled_bytes: f64,
    /// The most tasks that ran at once in the application.
    #[serde(skip)]
    pub slots: usize,
    #[serde(skip)]
    pub has_default_partitions: bool,
}

/// Seconds, added up over a stage's tasks.
#[derive(Serialize, Default, Clone, Copy)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TaskTime {
    pub computing: f64,
    pub shuffle: f64,
    pub gc: f64,
    /// An estimate: the time in which a task with Python code did not run in the JVM.
    pub python: f64,
    /// Sending, unpacking and reporting the tasks.
    pub scheduling: f64,
}

impl TaskTime {
    pub fn parts(&self) -> [(&'static str, f64); 5] {
        [
            ("computing", self.computing),
            ("shuffle", self.shuffle),
            ("GC", self.gc),
            ("Python", self.python),
            ("scheduling", self.scheduling),
        ]
    }

    pub fn total(&self) -> f64 {
        self.parts().iter().map(|part| part.1).sum()
    }

    fn add(&mut self, task: &SparkTask, runs_python: bool) {
        let mut left = (task.end - task.start).max(0) as f64 / 1e6;
        let outside = task.run_ms.map_or(0.0, |running| left - running);
        let mut take = |ms: f64| {
            let taken = ms.clamp(0.0, left);
            left -= taken;
            taken / 1e3
        };
        self.scheduling += take(outside);
        self.gc += take(task.metrics.gc_ms);
        self.shuffle += take(task.metrics.shuffle_ms);
        self.computing += take(if runs_python { task.metrics.cpu_ms } else { f64::MAX });
        self.python += take(f64::MAX);
    }
}

/// `collect` and its place, from `collect at job.py:23`.
fn call_site(text: &str) -> Option<(String, Location)> {
    let (action, (file, line)) =
        text.split_once(" at ").and_then(|(action, place)| Some((action, place.rsplit_once(':')?)))?;
    let file = Some(crate::model::base_name(file).into());
    Some((action.into(), Location { file, line: Some(line.parse().ok()?), file_basis: Basis::Measured }))
}

/// A slot's next task is launched before the end of its last is noted, so the time that they ran tells better.
fn slots(tasks: &[&SparkTask]) -> usize {
    let end =
        |task: &SparkTask| task.run_ms.map_or(task.end, |ms| task.end.min(task.start + (ms * 1e6) as Time));
    let mut edges = Vec::from_iter(tasks.iter().flat_map(|task| [(task.start, 1), (end(task), -1)]));
    edges.sort_unstable();
    let (_, most) =
        edges.iter().fold((0, 1), |(running, most), (_, step)| (running + step, most.max(running + step)));
    most as usize
}

fn describe(stage: &SparkStage, tasks: &[&SparkTask], critical_ns: Time, slots: usize) -> Stage {
    let runs_python = stage
        .operators
        .iter()
        .any(|name| ["Python", "InPandas", "InArrow"].iter().any(|part| name.contains(part)));
    let mut task_s = TaskTime::default();
    tasks.iter().for_each(|task| task_s.add(task, runs_python));
    let (action, location) = stage.call_site.as_deref().and_then(call_site).unzip();
    Stage {
        name: stage.name(),
        action,
        location: location.unwrap_or_default(),
        operators: stage.operators.clone(),
        elapsed_s: (stage.range.1 - stage.range.0).max(0) as f64 / 1e9,
        critical_s: critical_ns as f64 / 1e9,
        tasks: tasks.len(),
        median_task_ms: median(tasks.iter().map(|task| (task.end - task.start) as f64 / 1e6)),
        task_s,
        spilled_bytes: tasks.iter().fold(0.0, |sum, task| sum + task.metrics.spilled_bytes),
        slots,
        has_default_partitions: stage.has_default_partitions,
    }
}

/// One application's part of the logs.
#[derive(Default)]
struct Application<'l> {
    stages: Vec<&'l SparkStage>,
    moments: Vec<(Time, Moment)>,
    tasks: Vec<&'l SparkTask>,
}

fn path_of(name: &Option<String>, application: Application, applications: usize) -> Option<SparkPath> {
    let Application { mut stages, mut moments, tasks } = application;
    stages.sort_by_key(|stage| stage.range.0);
    moments.sort_by_key(|moment| moment.0);
    let times = || {
        moments
            .iter()
            .map(|moment| moment.0)
            .chain(stages.iter().flat_map(|stage| [stage.range.0, stage.range.1]))
    };
    let time_of = |wanted| moments.iter().find(|moment| moment.1 == wanted).map(|moment| moment.0);
    let (start, end) = (
        time_of(Moment::ApplicationStart).or(times().min())?,
        time_of(Moment::ApplicationEnd).or(times().max())?,
    );

    // Going back from the end, each moment is laid to the stage that ends last of those which run then.
    let (mut by_end, mut critical, mut reached) =
        (Vec::from_iter(0..stages.len()), vec![0; stages.len()], end);
    by_end.sort_by_key(|&index| std::cmp::Reverse(stages[index].range.1));
    for index in by_end {
        let (from, to) = (stages[index].range.0.max(start), stages[index].range.1.min(reached));
        critical[index] = (to - from).max(0);
        reached = if from < to { from } else { reached };
    }
    let (mut open, mut queries) = (Vec::new(), Vec::new());
    for &(time, moment) in &moments {
        match moment {
            Moment::QueryStart => open.push(time),
            Moment::QueryEnd => queries.extend(open.pop().map(|since| (since, time))),
            _ => {}
        }
    }
    let busy = TimeRanges::of(stages.iter().map(|stage| stage.range).chain(queries));
    let (busy_ns, stages_ns) = (busy.within((start, end)), critical.iter().sum::<Time>() as f64);
    let start_ns = (busy.parts_within((start, end)).next().map_or(end, |first| first.0) - start) as f64;

    let mut by_stage = Map::<_, Vec<_>>::default();
    tasks.iter().for_each(|&task| by_stage.entry(task.stage).or_default().push(task));
    let slots = slots(&tasks);
    (start < end && !stages.is_empty()).then(|| SparkPath {
        application: name.clone(),
        applications,
        range: (start, end),
        elapsed_s: (end - start) as f64 / 1e9,
        start_s: start_ns / 1e9,
        planning_s: (busy_ns - stages_ns) / 1e9,
        driver_s: ((end - start) as f64 - start_ns - busy_ns) / 1e9,
        stages: (stages.iter().zip(critical))
            .map(|(stage, ns)| describe(stage, &by_stage.remove(&stage.id).unwrap_or_default(), ns, slots))
            .collect(),
    })
}

/// One for each application. That whose stages took longest comes first.
pub fn spark_paths(log: &SparkLog) -> Vec<SparkPath> {
    let mut all = OrderedMap::<_, Application>::default();
    log.stages.iter().for_each(|stage| all.entry(&stage.application).or_default().stages.push(stage));
    let count = all.len();
    log.tasks.iter().for_each(|task| all.entry(&task.application).or_default().tasks.push(task));
    log.moments
        .iter()
        .for_each(|(name, time, moment)| all.entry(name).or_default().moments.push((*time, *moment)));
    let mut paths = Vec::from_iter(all.into_iter().filter_map(|(name, one)| path_of(name, one, count)));
    let in_stages = |path: &SparkPath| path.stages.iter().map(|stage| stage.elapsed_s).sum::<f64>();
    paths.sort_by(|a, b| in_stages(b).total_cmp(&in_stages(a)));
    paths
}

/// The working time of a process in writing and reading spill files. `None` if it was not seen to run a task.
pub fn spill_ns(run: &Run, process: &Process) -> Option<f64> {
    let of_spark = || {
        run.symbols
            .function_ids()
            .map(|id| (id, run.symbols.name(id)))
            .filter(|(_, name)| name.starts_with("org.apache.spark."))
    };
    process.threads.values().find(|thread| thread.name.starts_with(TASK_THREADS))?;
    let spills = Set::from_iter(
        of_spark()
            .filter(|(_, name)| {
                name.ends_with(".spill") || name.contains("SpillReader") || name.contains("SpillMerger")
            })
            .map(|(id, _)| id),
    );
    let costs = costs_of(process.working_time());
    Some(
        costs
            .iter()
            .filter(|cost| functions(run, cost.0.0).any(|one| spills.contains(&one)))
            .fold(0.0, |sum, cost| sum + cost.1),
    )
}
