//! `diff` and `check`.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::common::*;

fn fixed_and_planted() -> [PathBuf; 2] {
    ["jvm/jdk25-toobig-fixed.jfr.xz", "jvm/jdk25-toobig.jfr.xz"].map(fixture)
}

#[test]
fn a_planted_problem_is_gained_and_its_fix_loses_it() {
    let [fixed, planted] = fixed_and_planted();
    let worse = json("diff", &[&fixed, &planted]);
    assert_eq!(find(&worse["findings_gained"], "kind", "inline-refused")["method"], "TooBigToInline.big");
    assert_eq!(worse["findings_lost"], json!([]));
    let row = find(&worse["rows"], "name", "TooBigToInline.batchPlanted");
    assert_eq!((&row["significant"], &row["exclusive"]["before"]), (&true.into(), &0.into()));

    let better = json("diff", &[&planted, &fixed]);
    assert_eq!((list(&better["findings_lost"]).len(), list(&better["findings_gained"]).len()), (1, 0));
    let same = json("diff", &[&planted, &planted]);
    assert_eq!((&same["significant_changes"], list(&same["findings_kept"]).len()), (&0.into(), 1));
}

#[test]
fn lambdas_match_across_jdks_and_addresses() {
    let Some(folder) = corpus("jvm") else { return };
    let diff = json("diff -n 0", &["jdk8-healthy.jfr", "jdk25-healthy.jfr"].map(|name| folder.join(name)));
    let lambda = &find(&diff["rows"], "name", "Healthy$$Lambda.applyAsLong")["inclusive"];
    assert!(
        lambda["before_share"].as_f64() > Some(0.9) && lambda["after_share"].as_f64() > Some(0.9),
        "{lambda}"
    );
}

#[test]
fn a_stored_tree_is_compared_without_a_sampling_error() {
    let database = fixture("hpctoolkit/recursion");
    let diff = json("diff", &[&database, &database]);
    assert_eq!((&diff["total"]["ratio"], &diff["significant_changes"]), (&1.0.into(), &json!(null)));
    assert!(list(&diff["rows"]).iter().all(|row| row["exclusive"]["share_change"] == 0.0));
}

#[test]
fn the_differential_flame_graph_shows_code_that_is_new_and_code_that_is_gone() {
    let svg = text("diff --flame -", &fixed_and_planted());
    assert!(
        svg.contains("TooBigToInline.batchPlanted: from 0.0% to 9") && svg.contains("% to 0.0%"),
        "{svg}"
    );
}

#[test]
fn check_fails_with_3_on_each_kind_of_limit() {
    let [fixed, planted] = fixed_and_planted();
    let huge = [fixture("jvm/jdk8-huge.jfr.xz")];
    let status =
        |words: &str, inputs: &[&PathBuf]| call(&format!("check {words}"), inputs).status.code().unwrap();
    assert_eq!(status("--inlined TooBigToInline.small --compiled batchFixed", &[&fixed]), 0);
    assert_eq!(status("--json", &[&planted]), 3);
    assert_eq!(status("--max-share 99%", &[&planted]), 0);
    assert_eq!(status("--allow inline-refused", &[&planted]), 0);
    assert_eq!(status("--allow TooBigToInline.big --inlined TooBigToInline.big", &[&planted]), 3);
    assert_eq!(status("--allow not-compiled", &[&huge[0]]), 0);
    assert_eq!(status("--allow not-compiled --compiled HugeMethod.huge", &[&huge[0]]), 3);
    assert_eq!(status("--baseline", &[&planted, &planted]), 0);
    assert_eq!(status("--allow inline-refused --baseline", &[&fixed, &planted]), 3);
}

#[test]
fn check_does_not_pass_what_it_cannot_tell() {
    let output = call("check --markdown --inlined No.such`method", &[&fixed_and_planted()[0]]);
    assert_eq!(output.status.code(), Some(1));
    let markdown = String::from_utf8(output.stdout).unwrap();
    assert!(
        markdown.starts_with("### hotseam check: ❓ unknown") && markdown.contains("`` No.such`method ``"),
        "{markdown}"
    );
    failure(1, "check", &[fixture("jvm/jdk8-huge.log.xz")]);
}

/// A recording of one chunk, moved to another day and given another length.
fn lasting(scratch: &Scratch, day: u64, seconds: f64) -> PathBuf {
    let mut bytes = unpacked(&fixture("jvm/jdk25-healthy.jfr.xz"));
    let start = u64::from_be_bytes(bytes[32..40].try_into().unwrap());
    bytes[32..40].copy_from_slice(&(start - day * 86_400_000_000_000).to_be_bytes());
    bytes[40..48].copy_from_slice(&((seconds * 1e9) as u64).to_be_bytes());
    scratch.write(&format!("day-{day}.jfr"), bytes)
}

fn gate(words: &str, baselines: &[&PathBuf], run: &Path) -> (i32, serde_json::Value) {
    let mut inputs = Vec::from_iter(baselines.iter().flat_map(|path| ["--baseline".into(), (*path).clone()]));
    inputs.push(run.to_owned());
    let output = call(format!("check --json {words}").trim(), &inputs);
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
}

#[test]
fn a_slowdown_fails_beyond_the_limit_and_the_baselines_noise() {
    let scratch = Scratch::new();
    let [a, b, c, slow] =
        [(1, 10.0), (2, 10.1), (3, 9.9), (4, 15.0)].map(|(day, seconds)| lasting(&scratch, day, seconds));
    let (status, check) = gate("--max-slowdown 20%", &[&a, &b, &c], &slow);
    assert_eq!(
        (status, &check["time"]["baseline_runs"], &check["time"]["of"]),
        (3, &json!(3), &json!("elapsed"))
    );
    assert!((check["time"]["ratio"].as_f64().unwrap() - 1.5).abs() < 1e-3, "{check:#}");
    assert_eq!(
        [gate("--max-slowdown 1.6x", &[&a], &slow).0, gate("--max-slowdown 0%", &[&slow], &a).0],
        [0, 0]
    );
    // Baselines of 10 and 15 s say nothing of a run of 16 s.
    assert_eq!(gate("--max-slowdown 20%", &[&a, &slow], &lasting(&scratch, 5, 16.0)).0, 1);

    // Without a limit, one baseline allows half as much again, and several a fifth.
    let [longer, twice] = [(6, 14.0), (7, 20.0)].map(|(day, seconds)| lasting(&scratch, day, seconds));
    assert_eq!(
        [gate("", &[&a], &longer).0, gate("", &[&a], &twice).0, gate("", &[&a, &b, &c], &longer).0],
        [0, 3, 3]
    );
    assert!(text("diff", &[&a, &slow]).starts_with("Time\nelapsed  from 10.00 s to 15.00 s (1.50× as long)"));
}

#[test]
fn without_a_clock_the_total_tells_unless_it_is_small() {
    let scratch = Scratch::new();
    let folded =
        |times: u32| scratch.write(&format!("{times}.folded"), format!("main;f {times}\nmain;g {times}\n"));
    let [two, six, hundred, thousand] = [1, 3, 50, 500].map(folded);
    let (status, check) = gate("--max-slowdown 20%", &[&hundred], &thousand);
    assert_eq!((status, &check["time"]["of"]), (3, &json!("total")));
    assert!((check["time"]["ratio"].as_f64().unwrap() - 10.0).abs() < 1e-9);
    assert_eq!(gate("--max-slowdown 20%", &[&six], &two).0, 1);
    let (status, check) = gate("", &[&two], &six);
    assert_eq!((status, &find(&check["rules"], "rule", "regression")["status"]), (1, &json!("unknown")));
}

#[test]
fn a_lacking_metric_is_zero_if_it_was_recorded_and_otherwise_unknown() {
    // `jfr print --events ActiveSetting` shows the lock events on in the first two, and off in the third.
    let [locked, healthy, unwatched] =
        ["17-lock", "17-garbage", "25-healthy"].map(|name| fixture(&format!("jvm/jdk{name}.jfr.xz")));
    let cured = json("diff --metric lock", &[&locked, &healthy]);
    assert_eq!((&cured["total"]["after"], &cured["total"]["ratio"]), (&json!(0), &json!(0.0)));
    let caught = json("diff --metric lock", &[&healthy, &locked]);
    assert!(
        caught["total"]["before"] == 0
            && caught["total"]["ratio"].is_null()
            && caught["rows"][0]["exclusive"]["after_share"].as_f64() > Some(0.5)
    );
    let unknown = json("diff --metric lock", &[&locked, &unwatched]);
    assert_eq!((&unknown["total"]["after"], &unknown["rows"]), (&json!(null), &json!([])));
    failure(2, "diff --metric no-such", &[&locked, &healthy]);
}
