//! Causes within Spark's stages: Python functions, tasks too small to pay for their start, and spilling.

use super::{Candidate, RunInput};
use crate::analysis::facts::spark::{SparkPath, Stage};
use crate::analysis::wording::{bytes, counted, duration, percent};
use crate::model::{OrderedMap, ShareOf};

const LEAST_OF_A_STAGE: f64 = 0.25;
const LEAST_SECONDS: f64 = 1.0;
/// A task's fixed cost is some milliseconds, so a stage needs no more than a few tasks for each slot.
const LONGEST_TINY_TASK_MS: f64 = 50.0;
const LEAST_TASKS_A_SLOT: usize = 40;
const ENOUGH_TASKS_A_SLOT: usize = 4;
/// About what an executor spends within a task on setting it up and closing it.
const SET_UP_S: f64 = 0.005;
const PARTITIONS: &str = "spark.sql.shuffle.partitions";

/// The recorded process that ends with the application.
fn process_of(input: &RunInput, path: &SparkPath) -> Option<usize> {
    let spans =
        input.processes.iter().enumerate().filter_map(|(index, process)| Some((index, process.span?)));
    let beside = spans.filter(|&(_, span)| path.is_within(span));
    Some(beside.min_by_key(|(_, (_, to))| to.abs_diff(path.range.1))?.0)
}

/// `wasted` gives the part of a stage's time that the cause takes. Each process gets one candidate for all such stages,
/// which `describe` completes from the costliest.
fn judge(
    input: &RunInput,
    title: &str,
    wasted: impl Fn(&Stage) -> Option<f64>,
    describe: impl Fn(Candidate, &Stage) -> Option<Candidate>,
) -> Vec<Candidate> {
    let mut by_process = OrderedMap::<_, Vec<_>>::default();
    for path in &input.spark {
        let stages = path.stages.iter().filter(|stage| stage.task_s.total() > 0.0);
        let costs = Vec::from_iter(
            stages.filter_map(|stage| Some((path, stage, stage.critical_s * wasted(stage)?.min(1.0)))),
        );
        if costs.iter().map(|cost| cost.2).sum::<f64>() >= LEAST_SECONDS {
            by_process.entry(process_of(input, path)).or_default().extend(costs);
        }
    }
    // Side by side, each application could lose all of its time.
    let applications_ns = input.spark.iter().map(|path| path.elapsed_s * 1e9).sum::<f64>();
    let elapsed_ns = input.run.elapsed_ns().unwrap_or(0.0).max(applications_ns);
    let candidate = |(process, costs): (Option<usize>, Vec<(&SparkPath, &Stage, f64)>)| {
        let &(path, worst, _) = costs.iter().max_by(|a, b| a.2.total_cmp(&b.2))?;
        let of =
            path.application.as_ref().filter(|_| path.applications > 1).map(|name| format!(" of {name}"));
        let others = (costs.len() > 1)
            .then(|| format!(", and {} like it", counted(costs.len() as f64 - 1.0, "other stage")));
        let text = format!(
            "It is in {}{} ({}), which took {}{}.",
            worst.name,
            of.unwrap_or_default(),
            worst.operators.join(" > "),
            duration(worst.elapsed_s * 1e9),
            others.unwrap_or_default()
        );
        let share = costs.iter().map(|cost| cost.2).sum::<f64>() * 1e9 / elapsed_ns;
        let found = Candidate {
            location: worst.location.clone(),
            process,
            adds_up: process.is_some(),
            ..Candidate::part_of(ShareOf::ElapsedTime, share, title)
        };
        describe(found.fact("stage", &*worst.name, text), worst)
    };
    by_process.into_iter().filter_map(candidate).collect()
}

pub fn python_udf(input: &RunInput) -> Vec<Candidate> {
    const ADVICE: &str = "Use the functions of pyspark.sql.functions in place of the UDF, so that the rows stay in the JVM. \
        If none fits, a pandas_udf that works on whole columns costs much less than a function of one row.";
    let in_python = |stage: &Stage| stage.task_s.python / stage.task_s.total();
    let wasted = |stage: &Stage| {
        let has_udf = stage.operators.iter().any(|name| name.ends_with("EvalPython"));
        Some(in_python(stage)).filter(|&share| has_udf && share >= LEAST_OF_A_STAGE)
    };
    judge(input, "Rows go to a Python function and back", wasted, |found, stage| {
        let text = format!(
            "Its tasks waited for Python for an estimated {} of their time.",
            percent(in_python(stage))
        );
        Some(found.fact("python_share", in_python(stage), text).fix([], ADVICE))
    })
}

pub fn tiny_tasks(input: &RunInput) -> Vec<Candidate> {
    let wasted = |stage: &Stage| {
        let is_tiny =
            stage.tasks >= LEAST_TASKS_A_SLOT * stage.slots && stage.median_task_ms? <= LONGEST_TINY_TASK_MS;
        let (time, fixed) = (stage.task_s, SET_UP_S * stage.tasks as f64);
        is_tiny.then(|| 1.0 - (time.computing + time.python + time.gc - fixed).max(0.0) / time.total())
    };
    judge(input, "A stage has far more tasks than its work needs", wasted, with_fewer_tasks)
}

fn with_fewer_tasks(found: Candidate, stage: &Stage) -> Option<Candidate> {
    let (enough, each) = (ENOUGH_TASKS_A_SLOT * stage.slots, duration(stage.median_task_ms? * 1e6));
    let text = format!(
        "It ran {} of {each} each on {}. The time that fewer would save is an estimate.",
        counted(stage.tasks as f64, "task"),
        counted(stage.slots as f64, "core")
    );
    let advice = match stage.has_default_partitions {
        true => format!(
            "Set {PARTITIONS} to about {enough}, or turn spark.sql.adaptive.enabled on, which joins small partitions."
        ),
        false => format!(
            "Use about {enough} partitions: ask for fewer where the data is made or repartitioned, or call coalesce({enough}). Join many small input files into fewer."
        ),
    };
    let mut found = found.fact("tasks", stage.tasks, text).fix([], advice);
    found.fix.engine_settings.extend(stage.has_default_partitions.then(|| format!("{PARTITIONS}={enough}")));
    Some(found)
}

pub fn spill(input: &RunInput) -> Vec<Candidate> {
    let spilling =
        || input.spark.iter().flat_map(|path| &path.stages).filter(|stage| stage.spilled_bytes > 0.0);
    // The log has the bytes, and only a recording of the executors has the time.
    let sampled_ns = input.processes.iter().filter_map(|process| process.spill_ns).reduce(|a, b| a + b);
    let share =
        sampled_ns.map(|ns| (ns / 1e9 / spilling().map(|stage| stage.task_s.total()).sum::<f64>()).min(1.0));
    let wasted = |stage: &Stage| (stage.spilled_bytes > 0.0).then_some(share.unwrap_or(1.0));
    judge(input, "Tasks run out of memory, and spill to disk", wasted, |found, stage| {
        Some(with_spill(found, stage, share))
    })
}

fn with_spill(found: Candidate, stage: &Stage, share: Option<f64>) -> Candidate {
    const ADVICE: &str = "Give each task less data or more memory: use more partitions, select fewer columns before the sort, join or aggregation, \
        or raise spark.executor.memory (spark.driver.memory in local mode). See also that spark.memory.fraction is not set below its default of 0.6.";
    let found = found.fact(
        "spilled_bytes",
        stage.spilled_bytes,
        format!("Its tasks wrote {} to disk, and read that back.", bytes(stage.spilled_bytes)),
    );
    let mut found = match share {
        Some(share) => found.fact("spill_share", share, format!("That took {} of the tasks' time, by the samples.", percent(share))),
        None => Candidate { share_of: ShareOf::ThreadTime, adds_up: false, ..found }.fact(
            "spill_share",
            None::<f64>,
            "The log does not say how long that took, so the share is that of the whole stage and an upper bound. `hotseam run` measures it.",
        ),
    }
    .fix([], ADVICE);
    found
        .fix
        .engine_settings
        .extend(stage.has_default_partitions.then(|| format!("{PARTITIONS}={}", 4 * stage.tasks)));
    found
}
