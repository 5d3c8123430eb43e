//! `diff` and `check`.

use std::path::PathBuf;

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
