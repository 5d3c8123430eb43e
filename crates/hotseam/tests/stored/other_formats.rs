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
fn chrome_traces_give_a_call_for_each_span() {
    for (file, wanted) in expected("chrome/") {
        let warnings = json("top", &[&file])["warnings"].to_string();
        assert_eq!(warnings.contains("JavaScript samples are not read"), wanted["samples"] > 0.0, "{file:?}");
        if wanted["B"] + wanted["X"] > 0.0 {
            assert_eq!(total(&["-m", "calls"], &file), wanted["B"] + wanted["X"], "{file:?}: {warnings}");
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
    for file in files_in(&fixture("other"), "") {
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
    for (input, format) in inputs.iter().flat_map(|input| [(input, "pprof"), (input, "folded")]) {
        let rows = |file: &Path| {
            let mut costs = BTreeMap::<_, [f64; 2]>::new();
            for row in list(&json("top -n 0", &[file])["rows"]) {
                let [own, all] = ["exclusive", "inclusive"].map(|side| row[side].as_f64().unwrap());
                let name = row["name"].as_str().unwrap().replace(';', ":");
                // Folded stacks merge overloads, whose inclusive costs do not add up.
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
