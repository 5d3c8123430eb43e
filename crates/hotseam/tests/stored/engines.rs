//! SystemDS and Spark output, against the values that the files print.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::common::*;

fn read(path: &Path) -> String {
    String::from_utf8(unpacked(path)).unwrap()
}

/// Plain ASCII, by simple replacement and apart from the reader's own way.
fn in_ascii(text: &str) -> String {
    let digit = |c| {
        "٠١٢٣٤٥٦٧٨٩".chars().position(|arabic| arabic == c).map_or(c, |value| (b'0' + value as u8).into())
    };
    text.chars().map(digit).collect::<String>().replace(['٫', ','], ".")
}

fn numbers(values: &Value) -> Vec<f64> {
    list(values).iter().map(|value| value.as_f64().unwrap()).collect()
}

fn skew(inputs: &[PathBuf]) -> Option<Value> {
    list(&json("report", inputs)["findings"]).iter().find(|finding| finding["kind"] == "worker-skew").cloned()
}

#[test]
fn statistics_are_read_to_the_printed_values_in_every_locale() {
    let Some(folder) = corpus("engines/stats") else { return };
    for file in files_in(&folder, ".txt") {
        let (answer, text) = (json("codegen", &[&file]), read(&file));
        let (summary, hitters) = text.split_once("Heavy hitter instructions:").unwrap();
        for (label, values) in summary
            .lines()
            .filter_map(|line| line.split_once(":\t"))
            .filter(|(label, _)| !label.starts_with("Transferred"))
        {
            let expected: Vec<f64> = in_ascii(values)
                .replace(" sec", "")
                .trim()
                .trim_end_matches('.')
                .split('/')
                .map(|value| value.parse().unwrap())
                .collect();
            assert_eq!(
                numbers(&answer["printed_statistics"][label]),
                expected,
                "{}: {label}",
                file.display()
            );
        }
        let rows = in_ascii(hitters);
        let expected = rows
            .lines()
            .skip(2)
            .map(|row| Vec::from_iter(row.split_whitespace()))
            .take_while(|row| row.len() == 4);
        let expected = expected.map(|row| json!({"instruction": row[1], "seconds": row[2].parse::<f64>().unwrap(), "count": row[3].parse::<u64>().unwrap()}));
        assert_eq!(answer["heavy_hitters"], Value::from_iter(expected), "{}", file.display());
        assert_eq!(
            (answer["statistics"]["dag_compile"].is_u64(), list(&answer["warnings"]).len()),
            (text.contains("Codegen compile"), 0)
        );
    }
}

#[test]
fn the_five_codegen_lines_come_back_exactly_also_from_a_noisy_console() {
    let clean = read(&fixture("engines/3.4.0-codegen-enum.txt"));
    let lines: String =
        clean.lines().filter(|line| line.starts_with("Codegen")).map(|line| format!("{line}\n")).collect();
    let noisy = "INFO starting up\n".repeat(10_000)
        + &String::from_iter(
            clean.lines().map(|line| format!("12:00:01 \x1b[32m{line}\x1b[0m\r\n\r\nGC done\r\n")),
        );
    let scratch = Scratch::new();
    let expected = json("codegen", &[scratch.write("clean", &clean)]);
    assert_eq!(json("codegen", &[scratch.write("noisy", noisy)]), expected);
    assert!(lines.lines().count() == 5 && text("codegen", &[scratch.path("clean")]).starts_with(&lines));
}

#[test]
fn operators_join_their_heavy_hitters_and_script_lines() {
    let Some(folder) = corpus("engines") else { return };
    let answer = json(
        "codegen",
        &["jfr/sds340-codegen-jdk17.jfr", "stats/3.4.0-codegen.txt"].map(|file| folder.join(file)),
    );
    let costliest = &answer["classes"][0];
    assert_eq!(
        (&costliest["name"], &costliest["heavy_hitter"]["seconds"]),
        (&json!("codegen.TMP44"), &json!(10.826))
    );
    assert_eq!(find(&answer["classes"], "name", "codegen.TMP50")["inclusive"], 37);
    let explained = json("codegen", &[folder.join("logs/3.4.0-explain-codegen.txt")]);
    assert_eq!(find(&explained["classes"], "name", "codegen.TMP14")["script_line"], 10);
    assert_eq!(
        [
            list(&answer["classes"]).len(),
            list(&answer["classes"]).iter().filter(|class| class["ran_hot"] == false).count()
        ],
        [7, 4]
    );
    assert_eq!(
        (&answer["op_cache_hit_rate"], &answer["plan_cache_hit_rate"]),
        (&json!(5.0 / 12.0), &Value::Null)
    );
    let overhead = &json("report", &[folder.join("stats/3.4.0-codegen.txt")])["findings"][0];
    assert!(
        overhead["kind"] == "codegen-overhead"
            && (overhead["share"].as_f64().unwrap() - 3.671 / 23.228).abs() < 1e-9
    );
}

#[test]
fn monitor_reports_are_read_to_the_printed_values() {
    let Some(folder) = corpus("engines/monitor") else { return };
    for file in files_in(&folder, ".log") {
        let (answer, whole) = (json("workers", &[&file]), read(&file));
        let report = whole.rsplit("Runtime Statistics Report").next().unwrap();
        let printed = |label: &str| -> Vec<f64> {
            report
                .lines()
                .filter_map(|line| line.strip_prefix(label))
                .map(|rest| rest.trim_matches([' ', '=', 'm', 's']).parse().unwrap())
                .collect()
        };
        let ours = |items: &[Value], stat: &str| {
            numbers(&items.iter().map(|item| item["stats"][stat].clone()).filter(Value::is_number).collect())
        };
        let loops = list(&answer["loops"]);
        for (label, stat) in [
            ("  Num Iterations", "PARFOR_NUMITERS"),
            ("  Time WAIT EXEC", "PARFOR_WAIT_EXEC_T"),
            ("  Time INIT OPTIM", "OPT_T"),
            ("  Time INIT DATA", "PARFOR_INIT_DATA_T"),
        ] {
            assert_eq!(ours(loops, stat), printed(label), "{}: {stat}", file.display());
        }
        // Workers are printed again under each run, and must be given once.
        let workers: Vec<_> = loops.iter().flat_map(|one| list(&one["workers"])).cloned().collect();
        let tasks: Vec<_> = workers.iter().flat_map(|worker| list(&worker["tasks"])).cloned().collect();
        for (items, stat, label) in
            [(&workers, "PARWRK_EXEC_T", "       Time EXEC"), (&tasks, "PARWRK_TASK_T", "         Time EXEC")]
        {
            let once: indexmap::IndexSet<u64> = printed(label).into_iter().map(f64::to_bits).collect();
            assert_eq!(
                ours(items, stat),
                Vec::from_iter(once.into_iter().map(f64::from_bits)),
                "{}: {stat}",
                file.display()
            );
        }
        assert!(loops.iter().all(|one| list(&one["workers"]).len() <= 2));
    }
}

#[test]
fn a_task_stored_as_a_range_gets_its_true_size_and_is_replayed() {
    let one = json("workers", &[fixture("engines/3.2.0-skewed.log")])["loops"][0].take();
    assert_eq!(
        (&one["workers"][1]["tasks"][0]["stats"]["PARWRK_TASKSIZE"], &one["straggler"]["worker"]),
        (&json!(12), &json!("worker 3"))
    );
    assert_eq!(
        (&one["stats"]["PARFOR_JVMGC_COUNT"], &one["basis"]["PARFOR_JVMGC_COUNT"]),
        (&Value::Null, &json!("unavailable"))
    );
    // Six cheap and six costly iterations for each worker.
    let naive = find(&one["replay"]["predictions"], "partitioner", "NAIVE")["predicted_ms"].as_f64().unwrap();
    assert!((naive - (2395.639 + 10_971.289) / 2.0).abs() < 0.1, "{naive}");
}

#[test]
fn parfor_loops_are_told_from_a_recording_alone() {
    let Some(folder) = corpus("engines/jfr") else { return };
    let recording = |name: &str| [folder.join(format!("{name}.jfr"))];
    let workers = json("workers", &recording("sds320-parfor-skewed-jdk17"))["loops"][0]["workers"].take();
    for (worker, by_monitor) in list(&workers).iter().zip([2418.0, 10_989.0]) {
        assert!(
            (worker["stats"]["PARWRK_EXEC_T"].as_f64().unwrap() / by_monitor - 1.0).abs() < 0.02,
            "{worker}"
        );
    }
    for name in ["sds320-parfor-skewed-jdk17", "sds340-parfor-skewed-jdk17"] {
        let idle = find(&skew(&recording(name)).unwrap()["evidence"], "fact", "idle_share")["value"]
            .as_f64()
            .unwrap();
        assert!((0.31..0.395).contains(&idle), "{name}: {idle}");
    }
    for name in
        ["sds340-parfor-balanced-jdk17", "sds340-parfor-methodtrace-jdk25", "sds340-parfor-nested-jdk17"]
    {
        assert_eq!(skew(&recording(name)), None, "{name}");
    }
    let parents = Value::from_iter(
        list(&json("workers", &recording("sds340-parfor-nested-jdk17"))["loops"])
            .iter()
            .map(|one| one["parent"].clone()),
    );
    assert_eq!(parents, json!([null, 0, 0, 0, 0]));
    let traced = json("workers", &recording("sds340-parfor-methodtrace-jdk25"))["loops"][0]["stats"].take();
    assert_eq!(
        (&traced["PARFOR_NUMTASKS"], (traced["OPT_T"].as_f64().unwrap() / 10.0).round()),
        (&json!(8), 129.0)
    );
    assert!(
        json("report", &recording("sds340-parfor-balanced-jdk17"))["unknowns"]
            .to_string()
            .contains("--engine systemds")
    );
}

#[test]
fn the_trace_log_gives_tasks_and_joins_its_recording() {
    let Some(folder) = corpus("engines") else { return };
    let nested = json("workers", &[folder.join("logs/3.4.0-parfor-nested-trace.log")])["loops"].take();
    let outline = |one: &Value| {
        format!("{} {} {}", one["name"], one["stats"]["PARFOR_NUMITERS"], one["workers"][0]["name"])
            .replace('"', "")
    };
    assert_eq!(
        Vec::from_iter(list(&nested).iter().map(outline)),
        [
            "parfor 0 4 worker 0",
            "parfor 2 6 worker 4",
            "parfor 3 6 worker 6",
            "parfor 2 6 worker 4",
            "parfor 3 6 worker 6"
        ]
    );
    let joined = json(
        "workers",
        &["jfr/sds340-parfor-skewed-jdk17.jfr", "logs/3.4.0-parfor-skewed-trace.log"]
            .map(|file| folder.join(file)),
    )["loops"]
        .take();
    assert_eq!(
        (list(&joined).len(), &joined[0]["straggler"]["task"], &joined[0]["stats"]["OPT_T"]),
        (1, &json!("i = 13 to 24"), &json!(1893.951906))
    );
}

#[test]
fn a_rolling_and_packed_event_log_gives_one_stage() {
    let task = |stage, index, start, end| {
        let info = json!({"Index": index, "Executor ID": "1", "Launch Time": start, "Finish Time": end});
        format!("{}\n", json!({"Event": "SparkListenerTaskEnd", "Stage ID": stage, "Task Info": info}))
    };
    let lz4_block = |text: String| {
        let packed = lz4_flex::compress(text.as_bytes());
        [
            &b"LZ4Block\x25"[..],
            &(packed.len() as u32).to_le_bytes(),
            &(text.len() as u32).to_le_bytes(),
            &[0; 4],
            &packed,
        ]
        .concat()
    };
    let scratch = Scratch::new();
    // Stage 1 leaves a slot idle for 7 of 9 s. Stage 2 would too, but stage 3 takes that slot.
    let mut first = std::fs::File::create(scratch.write("events_1_app.lz4", "")).unwrap();
    [task(1, 0, 0, 1000), task(1, 2, 1000, 2000)]
        .into_iter()
        .for_each(|text| first.write_all(&lz4_block(text)).unwrap());
    let rest =
        [task(1, 1, 0, 9000), task(2, 0, 9000, 10_000), task(3, 0, 10_000, 18_000), task(2, 1, 9000, 18_000)]
            .concat();
    scratch.write(
        "events_2_app.zstd",
        ruzstd::encoding::compress_to_vec(rest.as_bytes(), ruzstd::encoding::CompressionLevel::Fastest),
    );
    scratch.write("appstatus_app", "");
    let answer = json("workers", &[scratch.path("")]);
    assert_eq!(
        Vec::from_iter(list(&answer["loops"]).iter().map(|stage| stage["idle_ms"].as_f64().unwrap())),
        [7000.0, 0.0, 0.0]
    );
    assert_eq!(
        (&answer["loops"][0]["straggler"]["task"], list(&answer["warnings"]).len()),
        (&json!("task 1"), 0)
    );
    assert_eq!(skew(&[scratch.path("")]).unwrap()["share"], 3500.0 / 18_000.0);
}

#[test]
fn a_spark_stage_with_dropped_events_is_not_judged() {
    let log = [fixture("engines/spark-dropped-events.jsonl")];
    let report = json("report --all", &log);
    assert_eq!(report["findings"], json!([]));
    let warning = report["warnings"][0].as_str().unwrap();
    assert!(warning.contains("tasks that the event log lacks") && warning.ends_with(": 3"), "{warning}");
    assert_eq!(json("workers", &log)["loops"][0]["idle_ms"], Value::Null);
}

#[test]
fn a_lost_executor_is_neither_idle_nor_doubled() {
    let stage = &json("workers", &[fixture("engines/spark-lost-executor.jsonl")])["loops"][0];
    let tasks = Vec::from_iter(list(&stage["workers"]).iter().map(|worker| list(&worker["tasks"]).len()));
    assert_eq!((tasks, &stage["idle_ms"]), (vec![4, 2, 2], &json!(0.0)));
}

#[test]
fn statistics_of_another_run_get_a_warning() {
    let Some(folder) = corpus("engines") else { return };
    // The corpus's README says which are of one run.
    for (recording, statistics, is_another) in [
        ("sds340-codegen-jdk17", "codegen", false),
        ("sds340-parfor-skewed-jdk17", "parfor-skewed", false),
        ("sds340-codegen-jdk17", "huge-operator", true),
        ("sds340-parfor-balanced-jdk17", "codegen", true),
        ("sds340-parfor-balanced-jdk17", "parfor-skewed", true),
        ("spark430-huge-compiled-jdk17", "codegen", true),
    ] {
        let inputs = [format!("jfr/{recording}.jfr"), format!("stats/3.4.0-{statistics}.txt")]
            .map(|name| folder.join(name));
        let warnings = json("workers", &inputs)["warnings"].to_string();
        assert_eq!(warnings.contains("different runs"), is_another, "{recording}, {statistics}: {warnings}");
    }
}

#[test]
fn the_fix_names_the_partitioner_of_the_evidence() {
    let Some(folder) = corpus("engines") else { return };
    let finding = skew(
        &["jfr/sds340-parfor-skewed-jdk17.jfr", "logs/3.4.0-parfor-skewed-trace.log"]
            .map(|name| folder.join(name)),
    )
    .unwrap();
    let replayed = find(&finding["evidence"], "fact", "predicted_ms")["text"].as_str().unwrap();
    let partitioner = replayed.split([' ', ',']).nth(2).unwrap();
    assert!(
        finding["fix"]["advice"].to_string().contains(&format!("taskpartitioner={partitioner}")),
        "{finding:#}"
    );
}
