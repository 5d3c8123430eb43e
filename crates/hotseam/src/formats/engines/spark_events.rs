//! Spark's event log: a JSON object a line. A rolling log is a folder of such files.

use memchr::memmem;
use serde_json::Value;

use crate::formats::input::lines::for_each_line;
use crate::formats::{Problem, Source};
use crate::model::engine::SparkTask;
use crate::model::secrets::masked;
use crate::model::{Map, Needs, Run, Set, from_milliseconds};

const DROPPED: &str = "tasks that the event log lacks, so their stages are not judged for skew (raise spark.scheduler.listenerbus.eventqueue.capacity)";

pub fn recognises(head: &[u8]) -> bool {
    // Source code that quotes an event has more on both sides of it.
    String::from_utf8_lossy(head).lines().map(str::trim).any(|line| {
        ["{\"Event\":\"SparkListener", "{\"Event\":\"org.apache.spark"]
            .iter()
            .any(|start| line.starts_with(start) || line.ends_with('}') && line.contains(start))
    })
}

pub fn read(source: Source, _: Needs) -> Result<Run, Problem> {
    let (mut run, mut log) = (Run::default(), Log::default());
    for_each_line(source, |line| log.read(line.as_bytes(), &mut run)).report(&mut run);
    run.engine.has_spark_log = true;
    Ok(run)
}

#[derive(Default)]
struct Log {
    started_ms: Option<f64>,
    application: Option<String>,
    stage_names: Map<u64, String>,
    /// Positions among the run's tasks.
    tasks_of_stage: Map<(u64, u64), Vec<usize>>,
    tasks_of_executor: Map<String, Vec<usize>>,
}

impl Log {
    fn read(&mut self, line: &[u8], run: &mut Run) -> Option<()> {
        const START: &[u8] = b"{\"Event\":\"SparkListener";
        let Some(start) = memmem::find(line, START) else {
            // An event of another package, or one that is cut before its kind.
            let is_event =
                line.starts_with(b"{\"Event\"") || line.starts_with(b"{") && START.starts_with(line);
            return (!is_event || line.trim_ascii_end().ends_with(b"}")).then_some(());
        };
        let (json, kind) = (&line[start..], &line[start + START.len()..]);
        let is = |name: &str| kind.strip_prefix(name.as_bytes()).is_some_and(|rest| rest.starts_with(b"\""));
        let event = || serde_json::from_slice::<Value>(json).ok();
        if is("TaskEnd") {
            let event = event()?;
            // This repeats the end of a task whose output was lost with its executor.
            if event["Task End Reason"]["Reason"] != "Resubmitted" {
                let task = self.task(&event)?;
                self.tasks_of_stage.entry(task.stage).or_default().push(run.engine.spark_tasks.len());
                self.tasks_of_executor
                    .entry(task.executor.clone())
                    .or_default()
                    .push(run.engine.spark_tasks.len());
                run.engine.spark_tasks.push(task);
            }
        } else if is("StageCompleted") {
            self.count_tasks(&event()?["Stage Info"], run);
        } else if is("ExecutorRemoved") {
            let event = event()?;
            let time = event["Timestamp"].as_f64().map(from_milliseconds);
            let tasks = self.tasks_of_executor.remove(event["Executor ID"].as_str()?).unwrap_or_default();
            tasks.into_iter().for_each(|task| run.engine.spark_tasks[task].executor_removed = time);
        } else if is("StageSubmitted") {
            let event = event()?;
            let (stage, description) =
                (&event["Stage Info"], event["Properties"]["spark.job.description"].as_str());
            let name =
                description.or(stage["Stage Name"].as_str())?.trim().lines().next().unwrap_or_default();
            self.stage_names.insert(stage["Stage ID"].as_u64()?, masked(name).chars().take(1000).collect());
        } else if is("ApplicationStart") {
            let event = event()?;
            *self = Self {
                started_ms: event["Timestamp"].as_f64(),
                application: event["App ID"].as_str().map(String::from),
                ..Self::default()
            };
        } else if is("ApplicationEnd") {
            let elapsed =
                self.started_ms.zip(event()?["Timestamp"].as_f64()).map(|(start, end)| (end - start) * 1e6);
            run.engine.elapsed_ns =
                [run.engine.elapsed_ns, elapsed].into_iter().flatten().reduce(|a, b| a + b);
        }
        json.ends_with(b"}").then_some(())
    }

    /// Spark drops events when its listeners fall behind.
    fn count_tasks(&mut self, info: &Value, run: &mut Run) -> Option<()> {
        let stage = (info["Stage ID"].as_u64()?, info["Stage Attempt ID"].as_u64().unwrap_or(0));
        let (tasks, expected) = (self.tasks_of_stage.remove(&stage)?, info["Number of Tasks"].as_u64()?);
        let seen = Set::from_iter(tasks.iter().map(|&task| run.engine.spark_tasks[task].index)).len() as u64;
        // A stage that began in another file of a rolling log has its other tasks there.
        if seen < expected && info["Failure Reason"].is_null() && self.stage_names.contains_key(&stage.0) {
            tasks.into_iter().for_each(|task| run.engine.spark_tasks[task].is_stage_incomplete = true);
            run.count_loss(expected - seen, DROPPED);
        }
        Some(())
    }

    fn task(&self, event: &Value) -> Option<SparkTask> {
        let (info, metrics, stage) =
            (&event["Task Info"], &event["Task Metrics"], event["Stage ID"].as_u64()?);
        let records = [
            &metrics["Shuffle Read Metrics"]["Total Records Read"],
            &metrics["Input Metrics"]["Records Read"],
        ];
        Some(SparkTask {
            application: self.application.clone(),
            stage: (stage, event["Stage Attempt ID"].as_u64().unwrap_or(0)),
            stage_name: self.stage_names.get(&stage).cloned(),
            index: info["Index"].as_i64()?,
            partition: info["Partition ID"].as_u64(),
            executor_removed: None,
            is_stage_incomplete: false,
            executor: info["Executor ID"].as_str()?.into(),
            start: from_milliseconds(info["Launch Time"].as_f64()?),
            end: from_milliseconds(info["Finish Time"].as_f64()?),
            run_ms: metrics["Executor Run Time"].as_f64(),
            records: records.into_iter().filter_map(Value::as_u64).reduce(u64::saturating_add),
        })
    }
}
