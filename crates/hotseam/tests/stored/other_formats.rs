//! pprof, folded stacks, `perf script` and Chrome's trace events, in and out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::common::*;

/// The `key=number` pairs that the corpus gives for each file of a folder.
fn expected(folder: &str) -> Vec<(PathBuf, BTreeMap<String, f64>)> {
    let Some(public) = corpus("public") else { return Vec::new() };
    let table = std::fs::read_to_string(public.join("EXPECTED_OTHER.tsv")).unwrap();
    let row = |line: &str| {
        let cells: Vec<_> = line.split('\t').collect();
        let pairs = cells[1].split(' ').map(|pair| pair.split_once('=').unwrap());
        (public.join(cells[0]), pairs.map(|(key, number)| (key.into(), number.parse().unwrap())).collect())
    };
    table.lines().filter(|line| line.starts_with(folder)).map(row).collect()
}

fn total(options: &[&str], file: &Path) -> f64 {
    let output = hotseam().args(["top", "--json"]).args(options).arg(file).output().unwrap();
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["total"].as_f64().unwrap()
}

fn folded(text: &str) -> BTreeMap<String, f64> {
    let mut stacks = BTreeMap::new();
    for (stack, cost) in text.lines().map(|line| line.rsplit_once(' ').unwrap()) {
        *stacks.entry(stack.into()).or_default() += cost.parse::<f64>().unwrap();
    }
    stacks
}

fn stacks_of(file: &Path) -> BTreeMap<String, f64> {
    folded(&text("export --format folded", &[file]))
}

#[test]
fn folded_totals() {
    expected("folded/")
        .iter()
        .for_each(|(file, wanted)| assert_eq!(total(&[], file), wanted["total"], "{file:?}"));
}

#[test]
fn pprof_totals_and_legacy_files() {
    for (file, wanted) in expected("pprof/") {
        if wanted.contains_key("records") {
            assert_eq!(
                [total(&[], &file), total(&["-m", "samples"], &file)],
                [wanted["cpu/nanoseconds"], wanted["samples/count"]]
            );
        } else {
            assert!(failure(1, "top", &[&file]).contains("go tool pprof -proto"));
        }
    }
}

#[test]
fn perf_totals_and_stacks() {
    for (file, wanted) in expected("perf/") {
        let metrics = json("top --list-metrics", &[&file]);
        let counts = list(&metrics["metrics"])
            .iter()
            .filter(|metric| metric["name"].as_str().unwrap().ends_with("samples (I)"));
        assert_eq!(
            counts.map(|metric| metric["total"].as_f64().unwrap()).sum::<f64>(),
            wanted["samples"],
            "{file:?}"
        );
        let Some(&upstream_total) = wanted.get("total") else { continue };

        // Upstream spells names in its own way, so stacks are compared by command, depth and cost.
        let shapes = |stacks: BTreeMap<String, f64>| {
            let mut shapes = BTreeMap::<_, f64>::new();
            for (stack, cost) in stacks {
                *shapes
                    .entry((stack.split(';').next().unwrap().replace(' ', "_"), stack.split(';').count()))
                    .or_default() += cost;
            }
            shapes
        };
        let name = file.to_str().unwrap().replace(".txt", ".expected.folded");
        let upstream = [&name, name.trim_end_matches(".xz")]
            .into_iter()
            .map(Path::new)
            .find(|path| path.exists())
            .unwrap();
        let (theirs, ours) =
            (shapes(folded(&String::from_utf8(unpacked(upstream)).unwrap())), shapes(stacks_of(&file)));
        // With no blank line at the end, upstream loses the last sample.
        let loses_one = ["dd-stacks", "iperf", "java-stacks", "vertx"].iter().any(|part| name.contains(part));
        let differing = ours.iter().filter(|(shape, cost)| theirs.get(shape) != Some(cost)).count();
        assert_eq!(differing, usize::from(loses_one), "{file:?}\n{ours:?}\n{theirs:?}");
        let last_sample = if loses_one { upstream_total / (wanted["samples"] - 1.0) } else { 0.0 };
        assert_eq!(total(&[], &file), upstream_total + last_sample, "{file:?}");
    }
}

#[test]
fn chrome_traces_give_a_call_for_each_span_and_every_sample() {
    for (file, wanted) in expected("chrome/") {
        let warnings = json("top", &[&file])["warnings"].to_string();
        if wanted["samples"] > 0.0 {
            assert_eq!(total(&["-m", "samples"], &file), wanted["samples"], "{file:?}: {warnings}");
        }
        let async_begins = String::from_utf8(unpacked(&file)).unwrap().matches(r#""ph":"b""#).count() as f64;
        if wanted["B"] + wanted["X"] > 0.0 {
            assert_eq!(
                total(&["-m", "calls"], &file),
                wanted["B"] + wanted["X"] + async_begins,
                "{file:?}: {warnings}"
            );
        }
    }
}

#[test]
fn a_trace_gives_own_times() {
    let trace = json!([
        {"ph": "E", "ts": 20, "pid": 1, "tid": 1},
        {"ph": "X", "name": "_Z4betav", "ts": 2, "dur": 5.5, "pid": 1, "tid": 1},
        {"ph": "B", "name": "main", "ts": "0", "pid": 1, "tid": 1},
        {"ph": "X", "name": "main", "ts": 1, "dur": 3, "pid": 1, "tid": 2},
    ]);
    let stacks = stacks_of(&Scratch::new().write("trace", trace.to_string()));
    assert_eq!(stacks, folded("main 17500\nmain;beta() 5500"));
}

#[test]
fn every_command_works_on_every_format() {
    let scratch = Scratch::new();
    for file in ["other", "scripts"].into_iter().flat_map(|folder| files_in(&fixture(folder), "")) {
        let page = format!("report --html {}", scratch.path("page.html").display());
        for words in [
            "top --spread",
            "tree --view flat",
            "jit",
            "workers",
            "flame",
            "graph",
            "check",
            "export -f csv",
            "export -f hpctoolkit-xml",
            &page,
        ] {
            assert!(!text(words, &[&file]).is_empty(), "{words} {file:?}");
        }
        assert_eq!(json("diff", &[&file, &file])["total"]["ratio"], 1.0);
    }
}

#[test]
fn an_export_reads_back_to_the_same_top() {
    let scratch = Scratch::new();
    let mut inputs = files_in(&fixture("other"), "");
    inputs.extend(["jvm/jdk8-mega.jfr.xz", "hpctoolkit/recursion"].map(fixture));
    inputs.extend(corpus("jvm/jdk21-javac.jfr"));
    for (input, format) in
        inputs.iter().flat_map(|input| [(input, "pprof"), (input, "folded"), (input, "speedscope")])
    {
        let rows = |file: &Path| {
            let mut costs = BTreeMap::<_, [f64; 2]>::new();
            for row in list(&json("top -n 0", &[file])["rows"]) {
                let [own, all] = ["exclusive", "inclusive"].map(|side| row[side].as_f64().unwrap());
                let name = row["name"].as_str().unwrap().replace(';', ":");
                // The others merge overloads, whose inclusive costs do not add up.
                let is_kept = format == "pprof" || !input.to_str().unwrap().contains("javac");
                let cost = costs
                    .entry((name, row["descriptor"].as_str().filter(|_| format == "pprof").map(String::from)))
                    .or_default();
                *cost = [cost[0] + own, if is_kept { all } else { 0.0 }];
            }
            costs
        };
        let copy = scratch.write("copy", call(&format!("export --format {format}"), &[input]).stdout);
        assert_eq!(rows(&copy), rows(input), "{input:?} as {format}");
    }
}

#[test]
fn measures_of_one_name_and_two_units_are_not_added() {
    let metrics = json("top --list-metrics", &["jvm/jdk8-huge.jfr.xz", "other/go.pb.gz"].map(fixture));
    assert_eq!(find(&metrics["metrics"], "name", "cpu (I)")["total"], 281);
    find(&metrics["metrics"], "name", "cpu (nanoseconds) (I)");
}

#[test]
fn stacks_that_mostly_have_one_frame() {
    let top = json("top", &[fixture("faults/one-frame.folded")]);
    assert_eq!([&top["total"], &top["rows"][0]["exclusive"]], [100, 40]);
    assert_eq!(top["rows"][0]["name"], "<module> (job.py:3)");
}

#[test]
fn a_format_can_be_named() {
    let scratch = Scratch::new();
    let file = &[scratch.write("file", "started\nwork 3\n")];
    assert!(failure(1, "top", file).contains("--input-format"));
    assert_eq!(json("top --input-format Folded", file)["total"], 3);
    for wrong in ["perf", "pprof", "chrome", "cpuprofile", "speedscope"] {
        assert!(failure(1, &format!("top --input-format {wrong}"), file).contains("file: "), "{wrong}");
    }
}

#[test]
fn async_spans_take_no_time_from_a_thread() {
    let trace = fixture("faults/async-events.json");
    assert_eq!(stacks_of(&trace), folded("compile 90000000\ncompile;emit 10000000\ninclude 80000000"));
    assert_eq!(total(&["--thread", "async", "-m", "calls"], &trace), 2.0);
    let overlapping = json!([
        {"ph": "b", "name": "a", "id": 1, "ts": 0}, {"ph": "b", "name": "b", "id2": {"local": "0x2"}, "ts": 1},
        {"ph": "b", "name": "c", "id": 1, "ts": 2}, {"ph": "e", "name": "c", "id": 1, "ts": 3},
        {"ph": "e", "name": "a", "id": 1, "ts": 4}, {"ph": "e", "name": "b", "id2": {"local": "0x2"}, "ts": 9},
    ]);
    assert_eq!(
        stacks_of(&Scratch::new().write("trace", overlapping.to_string())),
        folded("a 3000\na;c 1000\nb 8000")
    );
}

#[test]
fn shares_of_negative_values_are_of_the_absolute_sum() {
    for words in ["top", "top --spread"] {
        let top = json(words, &[fixture("faults/negative.pb")]);
        let shares = list(&top["rows"]).iter().take(3).map(|row| {
            format!(
                "{} {:.1}",
                row["name"].as_str().unwrap(),
                row["exclusive_share"].as_f64().unwrap() * 100.0
            )
        });
        assert_eq!(Vec::from_iter(shares), ["parse 50.8", "render -32.8", "flush -16.4"]);
    }
}

#[test]
fn pprof_drops_the_frames_that_it_names() {
    let top = json("top", &[fixture("faults/drop-frames.pb")]);
    assert_eq!(
        ["parse", "render"].map(|name| find(&top["rows"], "name", name)["exclusive"].clone()),
        [600, 400]
    );
    assert!(!top["rows"].to_string().contains("alloc"));
}

/// One sample of 3 units, with the stack `main;malloc(int)`.
fn small_pprof(unit: &str, drop: &str, keep: &str) -> Vec<u8> {
    let field = |tag: u8, bytes: &[u8]| [&[tag << 3 | 2, bytes.len() as u8], bytes].concat();
    let mut file = [field(1, &[8, 1, 16, 2]), field(2, &[8, 2, 8, 1, 16, 3])].concat();
    for id in [1, 2] {
        file.extend([field(4, &[8, id, 34, 2, 8, id]), field(5, &[8, id, 16, id + 2])].concat());
    }
    file.extend(
        ["", "cost", unit, "main", "malloc(int)", drop, keep]
            .iter()
            .flat_map(|text| field(6, text.as_bytes())),
    );
    [file, vec![7 << 3, 5, 8 << 3, 6]].concat()
}

#[test]
fn pprof_keeps_what_it_names_and_the_outermost_frames() {
    for (drop, keep, stack) in [
        ("malloc", "", "main"),
        ("alloc", "", "main;malloc(int)"),
        ("mal.*", "malloc", "main;malloc(int)"),
        ("m.*", "", "main;malloc(int)"),
    ] {
        let file = small_pprof("bytes", drop, keep);
        assert_eq!(stacks_of(&Scratch::new().write("file", file)), folded(&format!("{stack} 3")), "{drop}");
    }
}

#[test]
fn pprof_units() {
    for (spelled, unit, total) in [
        ("kilobytes", "bytes", 3072),
        ("MB", "bytes", 3 << 20),
        ("nanosecond", "nanoseconds", 3),
        ("ms", "nanoseconds", 3_000_000),
    ] {
        let top = json("top", &[Scratch::new().write("file", small_pprof(spelled, "", ""))]);
        assert_eq!((&top["metric"]["unit"], &top["total"]), (&json!(unit), &json!(total)), "{spelled}");
    }
}

/// Spark's own codec libraries packed them, in several blocks.
#[test]
fn event_logs_packed_with_snappy_and_lzf() {
    let scratch = Scratch::new();
    let workers = |bytes: &[u8]| call("workers --json", &[scratch.write("events", bytes)]).stdout;
    let plain = workers(&unpacked(&fixture("engines/spark-lost-executor.jsonl")));
    assert!(!plain.is_empty());
    for packed in files_in(&fixture("packed"), "").iter().map(|file| unpacked(file)) {
        assert_eq!(workers(&packed), plain);
        for at in (8..packed.len()).step_by(37) {
            let damaged = [&packed[..at], &[0xff], &packed[at + 1..]].concat();
            assert!(
                matches!(call("workers", &[scratch.write("events", damaged)]).status.code(), Some(0 | 1)),
                "{at}"
            );
        }
    }
}
