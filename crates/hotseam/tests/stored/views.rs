//! The three views, filters and derived metrics, against numbers worked out on paper.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::common::*;

fn example() -> [PathBuf; 1] {
    [fixture("hpctoolkit/recursion")]
}

/// A row a line: indentation, call line, name, and the first two values.
fn outline(tree: &Value) -> String {
    let line = |row: &Value| {
        let call = row["call_line"].as_u64().map(|line| format!("{line}>")).unwrap_or_default();
        let indent = " ".repeat(row["depth"].as_u64().unwrap() as usize);
        format!("\n{indent}{call}{} {}/{}", row["name"].as_str().unwrap(), row["values"][0], row["values"][1])
    };
    list(&tree["rows"]).iter().map(line).collect()
}

fn of_example(options: &str) -> String {
    outline(&json(&format!("tree {options}"), &example()))
}

#[test]
fn top_down_with_recursion() {
    let expected = "
<total> 511/511
 main 511/7
  9>g 384/128
   23>h 256/256
    a.c: 31 256/256
   a.c: 21 128/128
  loop at a.c: 3 126/2
   loop at a.c: 5 124/4
    7>g 120/8
     22>g 112/16
      22>g 96/32
       23>h 64/64
        a.c: 31 64/64
       a.c: 21 32/32
      a.c: 21 16/16
     a.c: 21 8/8
    a.c: 6 4/4
   a.c: 4 2/2
  a.c: 2 1/1";
    assert_eq!(of_example("--limit 0"), expected);
}

#[test]
fn bottom_up_with_recursion() {
    let expected = "
<total> 511/511
 h 320/320
  23>g 320/320
   9>main 256/256
   22>g 64/64
    22>g 64/64
     7>main 64/64
 g 504/184
  9>main 384/128
  22>g 112/48
   22>g 96/32
    7>main 96/32
   7>main 112/16
  7>main 120/8
 main 511/7";
    assert_eq!(of_example("--view bottom-up --limit 0"), expected);
}

#[test]
fn flat_with_recursion() {
    let expected = "
<total> 511/511
 a.out 511/511
  a.c 511/511
   main 511/7
    9>g 384/0
    loop at a.c: 3 126/2
     loop at a.c: 5 124/4
      7>g 120/0
      a.c: 6 4/4
     a.c: 4 2/2
    a.c: 2 1/1
   g 504/184
    23>h 320/0
    a.c: 21 184/184
    22>g 112/0
   h 320/320
    a.c: 31 320/320";
    assert_eq!(of_example("--view flat --limit 0"), expected);
}

#[test]
fn hot_path_zoom_flatten_and_cut_offs() {
    assert_eq!(
        of_example("--hot-path"),
        "\n<total> 511/511\n main 511/7\n  9>g 384/128\n   23>h 256/256\n    a.c: 31 256/256"
    );
    assert_eq!(
        of_example("--view flat --flatten 2 --depth 1 --sort exclusive"),
        "\n<total> 511/511\n h 320/320\n g 504/184\n main 511/7"
    );
    assert_eq!(of_example("--min-share 60%"), "\n<total> 511/511\n main 511/7\n  9>g 384/128");
    let zoomed = json("tree --zoom g --limit 2", &example());
    assert_eq!(outline(&zoomed), "\n9>g 384/128\n 23>h 256/256");
    assert_eq!(
        (&zoomed["rows"][0]["shares"][0], &zoomed["rows"][0]["children_left_out"]),
        (&json!(384.0 / 511.0), &json!(1))
    );
    assert!(text("tree --limit 3", &example()).contains("main (+2)"));
}

#[test]
fn hiding_keeps_the_cost() {
    let has = |options: &str, rows: &[&str]| {
        let tree = of_example(&format!("--limit 0 {options}"));
        rows.iter().for_each(|row| assert!(tree.contains(row), "{options} lacks {row}: {tree}"));
    };
    has("--hide-self g", &["main 511/191", "loop at a.c: 5 124/60", "\n  23>h 256/256"]);
    has("--hide-descendants g", &["7>g 120/120\n    a.c: 6", "9>g 384/384\n  loop"]);
    has("--hide h", &["22>g 96/96", "9>g 384/384"]);
    has("--hide loop*5", &["main 511/127", "loop at a.c: 3 126/126"]);
    assert_eq!(of_example("--hide main"), "\n<total> 511/511\n <hidden> 511/511");
}

#[test]
fn focus_keeps_only_the_cost_that_passes_through() {
    assert_eq!(
        of_example("--focus h --view bottom-up --depth 1"),
        "\n<total> 320/320\n h 320/320\n g 320/0\n main 320/0"
    );
    assert_eq!(
        of_example("--focus loop*5 --view bottom-up --depth 1"),
        "\n<total> 124/124\n h 64/64\n g 120/56\n main 124/4"
    );
    assert!(failure(2, "top --focus nobody", &example()).contains("nothing is named like"));
}

#[test]
fn derived_metrics_are_computed_after_merging() {
    let top = json("top --derive share=100*$cost/@cost --derive below=$0-$1", &example());
    let names: Vec<_> = list(&top["columns"]).iter().map(|column| &column["name"]).collect();
    assert_eq!(names, ["share (I)", "share (E)", "below (I)"]);
    assert_eq!(
        find(&top["rows"], "name", "g")["values"],
        json!([100.0 * 504.0 / 511.0, 100.0 * 184.0 / 511.0, 320])
    );
    let message = failure(2, "top --derive x=$cost/$ops", &example());
    assert!(
        message.contains("no metric \"ops\"") && message.ends_with("  x=$cost/$ops\n          ^\n"),
        "{message}"
    );
}

#[test]
fn accumulators_merge_before_they_are_finished() {
    let metric = |id: u32, name: &str, combine: &str, finalize: &str| {
        format!(
            r#"<Metric i="{id}" n="{name} (E)" v="derived-incr" t="exclusive"><MetricFormula t="combine" frm="{combine}"/><MetricFormula t="finalize" frm="{finalize}"/></Metric>"#
        )
    };
    let metrics = [
        metric(1, "mean", "sum($1, $1)", "$1 / $2"),
        metric(2, "count", "$2", "$2"),
        metric(3, "least", "min($3, $3)", "$3"),
    ]
    .concat();
    let frame = |id: u32, values: &str| format!(r#"<C s="{id}" l="{id}"><PF s="9" n="f">{values}</PF></C>"#);
    let calls = [
        frame(1, r#"<M n="1" v="10"/><M n="2" v="4"/><M n="3" v="2"/>"#),
        frame(2, r#"<M n="1" v="30"/><M n="2" v="4"/><M n="4" v="7"/>"#),
    ]
    .concat();
    let xml = format!(
        r#"<HPCToolkitExperiment version="2.2"><MetricTable>{metrics}<Metric i="4" n="done" v="final" t="exclusive"/></MetricTable><PF s="8" n="main">{calls}</PF></HPCToolkitExperiment>"#
    );
    let scratch = Scratch::new();
    let top = json("top --metric mean --columns least,done", &[scratch.write("any.xml", xml)]);
    assert_eq!((&top["rows"][0]["exclusive"], &top["rows"][0]["values"]), (&json!(10), &json!([2, 7])));
}

#[test]
fn the_hot_path_of_a_procedure_with_no_cost_of_its_own_goes_through_its_costliest_callers() {
    let scratch = Scratch::new();
    let stacks = [scratch.write("a.folded", "main;a;m;leaf 10\nmain;z;m;leaf 90\n")];
    let path = json("tree --view bottom-up --zoom m --hot-path", &stacks);
    assert_eq!(
        json!(Vec::from_iter(list(&path["rows"]).iter().map(|row| &row["name"]))),
        json!(["m", "z", "main"])
    );
}

#[test]
fn databases_merge() {
    // A mere copy would be counted once.
    let scratch = Scratch::new();
    for file in example()[0].read_dir().unwrap().flatten().filter(|file| file.path().is_file()) {
        scratch.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    scratch.write("notes.txt", "another run");
    let twice = json("tree --view bottom-up --depth 1", &[example(), [scratch.path("")]].concat());
    assert_eq!(outline(&twice), "\n<total> 1022/1022\n h 640/640\n g 1008/368\n main 1022/14");
}

#[test]
fn a_recording_has_the_views_down_to_lines_with_jit_state() {
    let recording = [fixture("jvm/jdk25-toobig.jfr.xz")];
    let path = json("tree --hot-path", &recording);
    let [.., caller, line] = list(&path["rows"]) else { panic!("{path}") };
    assert_eq!(
        (&caller["name"], &caller["jit"]["highest_tier_achieved"]),
        (&json!("TooBigToInline.batchPlanted"), &json!(4))
    );
    assert_eq!((&line["kind"], &line["name"]), (&json!("line"), &json!("TooBigToInline: 9")));
    // The plain `top` is checked against the JDK; this one goes through the tree of scopes.
    let costs = |words| {
        list(&json(words, &recording)["rows"])
            .iter()
            .map(|row| [&row["name"], &row["exclusive"], &row["inclusive"]].map(Value::to_string))
            .collect::<Vec<_>>()
    };
    assert_eq!(costs("top --limit 0 --hide nothing"), costs("top --limit 0"));
}

#[test]
fn threads_and_time_windows_split_a_recording() {
    let Some(folder) = corpus("jvm") else { return };
    let recording = [folder.join("jdk11-skew-executor.jfr")];
    let expected: Value =
        serde_json::from_slice(&unpacked(&folder.join("jdk11-skew-executor.expected.json"))).unwrap();
    let total = |filter: &str| json(&format!("top {filter}"), &recording)["total"].as_u64().unwrap();
    let spread = json("tree --spread --depth 0", &recording)["rows"][0]["spread"].take();
    for (thread, samples) in expected["samplesByThread"].as_object().unwrap() {
        assert_eq!(&find(&spread["threads"], "thread", thread)["value"], samples);
        assert_eq!(total(&format!("--thread {}", thread.replace(' ', "?"))), *samples);
    }
    let parts = ["--to 1", "--from 1s --to 1500ms", "--from 1.5"].map(total);
    assert!(
        parts.iter().all(|&part| part > 0) && parts.iter().sum::<u64>() == expected["executionSamples"],
        "{parts:?}"
    );
    assert!(failure(2, "report --thread nobody", &recording).contains("pool-1-thread-1"));
    assert!(failure(2, "top --from 1", &example()).contains("no times"));
}

#[test]
fn csv_keeps_names_as_text_and_never_replaces_an_input() {
    let scratch = Scratch::new();
    let xml = String::from_utf8(unpacked(&fixture("hpctoolkit/recursion/experiment.xml"))).unwrap();
    let file = scratch.write("db/experiment.xml", xml.replace(r#"n="g""#, r#"n="=SUM(A1,&quot;x&quot;)""#));
    let csv = text("export --format csv --view bottom-up --depth 1", &[&file]);
    assert!(csv.starts_with("depth,kind,name,descriptor,file,line,call_line,cost (I),cost (E)\n"), "{csv}");
    assert!(csv.contains("\n1,procedure,\"'=SUM(A1,\"\"x\"\")\",,a.c,20,,504,184\n"), "{csv}");
    let folder = scratch.path("db");
    assert!(failure(1, "export --format hpctoolkit-xml -o", &[&folder, &folder]).contains("is an input"));
}

#[test]
fn a_database_100_000_frames_deep_opens() {
    let depth = 100_000;
    let frames = r#"<C s="1" l="2"><PF s="2" n="f"><S s="3" l="3"><M n="0" v="1"/></S>"#.repeat(depth)
        + &"</PF></C>".repeat(depth);
    let xml = format!(
        r#"<HPCToolkitExperiment version="2.2"><Metric i="0" n="cost"/><PF s="9" n="main">{frames}</PF></HPCToolkitExperiment>"#
    );
    let scratch = Scratch::new();
    let (original, exported) = (scratch.write("deep.xml", xml), scratch.path("again.xml"));
    text("export --format hpctoolkit-xml -o", &[&exported, &original]);
    for file in [original, exported] {
        assert_eq!(
            outline(&json("tree --view bottom-up --depth 1", &[&file])),
            "\n<total> 100000/100000\n f 100000/100000\n main 100000/0"
        );
        for view in ["top-down", "bottom-up", "flat"] {
            assert!(text(&format!("tree --view {view}"), &[&file]).lines().count() < 100, "{view}");
        }
    }
}
