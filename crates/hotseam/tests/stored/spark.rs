//! The critical path of a Spark application: of a log that is worked out on paper, and of real ones beside a sum in Python.

use std::process::Command;

use serde_json::{Value, json};

use crate::common::{self, Scratch, causes, fixture, list};

/// In milliseconds, the application runs until 10,000, with a query from 2,000 to 9,000. Stage 0 runs from 3,000 to 5,000,
/// and stage 1 from 4,000 to 8,000 with two rows of `tasks` tasks.
fn log(application: &str, operator: &str, tasks: u64, metrics: Value) -> String {
    let query = |end, time| json!({ "Event": format!("org.apache.spark.sql.execution.ui.SparkListenerSQLExecution{end}"), "time": time });
    let stage = |id, from, to| {
        let (name, rdds) = (
            "count at /jobs/daily.py:12",
            json!([{ "RDD ID": 1, "Scope": json!({ "name": operator }).to_string() }]),
        );
        let info = json!({ "Stage ID": id, "Stage Name": name, "Submission Time": from, "Completion Time": to, "RDD Info": rdds });
        json!({ "Event": "SparkListenerStageCompleted", "Stage Info": info })
    };
    let task = |index: u64| {
        let [from, to] = [0, 1].map(|end| 4000 + (index / 2 + end) * 4000 / tasks);
        let info = json!({ "Index": index, "Executor ID": "0", "Launch Time": from, "Finish Time": to });
        json!({ "Event": "SparkListenerTaskEnd", "Stage ID": 1, "Task Info": info, "Task Metrics": metrics })
    };
    let mut events = vec![
        json!({ "Event": "SparkListenerApplicationStart", "App ID": application, "Timestamp": 0 }),
        query("Start", 2000),
    ];
    events.extend((0..2 * tasks).map(task));
    events.extend([stage(0, 3000, 5000), stage(1, 4000, 8000), query("End", 9000)]);
    events.push(json!({ "Event": "SparkListenerApplicationEnd", "Timestamp": 10_000 }));
    events.iter().map(|event| format!("{event}\n")).collect()
}

fn report(operator: &str, tasks: u64, metrics: Value) -> Value {
    common::json("report", &[Scratch::new().write("events", log("app-1", operator, tasks, metrics))])
}

#[test]
fn each_of_several_applications_keeps_its_finding_in_the_report_and_in_the_tables() {
    let scratch = Scratch::new();
    let python = json!({ "Executor Run Time": 4000 });
    let logs = [
        scratch.write("a", log("app-1", "BatchEvalPython", 1, python.clone())),
        scratch.write("b", log("app-2", "Range", 200, json!({ "Executor Run Time": 10 }))),
        scratch.write("c", log("app-3", "BatchEvalPython", 1, python)),
    ];
    let tables = scratch.path("tables");
    common::text(&format!("export --format parquet -o {}", tables.display()), &logs);
    for report in [common::json("report", &logs), common::json("report", &[tables])] {
        assert_eq!(causes(&report), ["python-udf -", "tiny-tasks -"]);
        // Twice 4 s of three times 10 s.
        assert!((report["findings"][0]["share"].as_f64().unwrap() - 8.0 / 30.0).abs() < 1e-9);
        // The tiny tasks are not those of the first file.
        assert_eq!(report["findings"][1]["costliest_in"], json!([]));
    }
}

#[test]
fn the_tables_lay_a_finding_to_a_file_only_if_it_is_from_there() {
    let scratch = Scratch::new();
    let events = scratch.write("events", log("app-1", "Range", 200, json!({ "Executor Run Time": 10 })));
    let named = |tables, inputs: &[_]| {
        let tables = scratch.path(tables);
        common::text(&format!("export --format parquet -o {}", tables.display()), inputs);
        let report = common::json("report --all", &[tables]);
        let found = list(&report["findings"]).iter().find(|found| found["kind"] == "tiny-tasks").unwrap();
        Vec::from_iter(list(&found["costliest_in"]).iter().map(|one| one["source"].clone()))
    };
    assert_eq!(named("alone", std::slice::from_ref(&events)), [json!(events)]);
    assert_eq!(named("beside", &[fixture("jvm/jdk17-lock.jfr.xz"), events]), [""; 0]);
}

#[test]
fn each_moment_is_the_drivers_or_that_of_the_stage_which_ends_last() {
    let metrics = json!({ "Executor Run Time": 3500, "Executor CPU Time": 1e9, "JVM GC Time": 500 });
    let report = report("BatchEvalPython", 1, metrics);
    let (path, stages) = (&report["spark"], &report["spark"]["stages"]);
    assert_eq!(json!([path["start_s"], path["planning_s"], path["driver_s"]]), json!([2.0, 2.0, 1.0]));
    assert_eq!(json!([stages[0]["critical_s"], stages[1]["critical_s"]]), json!([1.0, 4.0]));
    assert_eq!(
        stages[1]["task_s"],
        json!({ "computing": 2.0, "shuffle": 0.0, "gc": 1.0, "python": 4.0, "scheduling": 1.0 })
    );
    let finding = &report["findings"][0];
    assert_eq!(
        json!([finding["kind"], finding["share"], finding["location"]["file"], finding["location"]["line"]]),
        json!(["python-udf", 0.2, "daily.py", 12])
    );
}

#[test]
fn each_kind_has_a_near_miss() {
    let found = |operator, tasks, metrics| causes(&report(operator, tasks, metrics));
    assert_eq!(
        found("BatchEvalPython", 1, json!({ "Executor Run Time": 4000, "Executor CPU Time": 3.1e9 })),
        [""; 0]
    );
    assert_eq!(found("Range", 200, json!({ "Executor Run Time": 10 })), ["tiny-tasks -"]);
    assert_eq!(found("Range", 50, json!({ "Executor Run Time": 70 })), [""; 0]);
    assert_eq!(found("Sort", 1, json!({ "Disk Bytes Spilled": 1 << 30 })), ["spill -"]);
    assert_eq!(found("Sort", 1, json!({ "Disk Bytes Spilled": 0 })), [""; 0]);
}

const SUMS: &str = "
import json, sys
stages, tasks, ends = {}, {}, []
for event in (json.loads(line) for line in sys.stdin if line.strip()):
    if event['Event'] == 'SparkListenerStageCompleted':
        info = event['Stage Info']
        stages[info['Stage ID'], info['Stage Attempt ID']] = info['Submission Time'], info['Completion Time']
    elif event['Event'] == 'SparkListenerTaskEnd' and event['Task End Reason']['Reason'] != 'Resubmitted':
        key, info = (event['Stage ID'], event['Stage Attempt ID']), event['Task Info']
        tasks[key] = tasks.get(key, 0) + info['Finish Time'] - info['Launch Time']
    elif event['Event'].startswith('SparkListenerApplication'):
        ends.append(event['Timestamp'])
rows = [[end - start, tasks.get(key, 0)] for key, (start, end) in sorted(stages.items(), key=lambda one: one[1][0])]
print(json.dumps([ends[1] - ends[0], rows]))
";

#[test]
fn real_logs_equal_a_sum_in_python_and_their_paths_add_up() {
    let logs = common::files_in(&fixture("engines"), ".jsonl.xz");
    assert!(logs.len() >= 3);
    for log in logs {
        let plain = Scratch::new();
        let plain = std::fs::File::open(plain.write("events", common::unpacked(&log))).unwrap();
        let output = Command::new("python3").args(["-c", SUMS]).stdin(plain).output().unwrap();
        let expected: Value = serde_json::from_slice(&output.stdout).unwrap();
        let path = &common::json("report", &[&log])["spark"];
        let (stages, ms) = (list(&path["stages"]), |seconds: &[&Value]| {
            (seconds.iter().map(|one| one.as_f64().unwrap()).sum::<f64>() * 1e3).round() as u64
        });
        let rows = stages.iter().map(|stage| {
            [ms(&[&stage["elapsed_s"]]), ms(&Vec::from_iter(stage["task_s"].as_object().unwrap().values()))]
        });
        let mut parts = vec![&path["start_s"], &path["planning_s"], &path["driver_s"]];
        parts.extend(stages.iter().map(|stage| &stage["critical_s"]));
        assert_eq!(json!([ms(&parts), Vec::from_iter(rows)]), expected, "{}", log.display());
    }
}
