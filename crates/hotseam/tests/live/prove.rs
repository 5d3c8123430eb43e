//! `prove`, `diff` and `check` on real JVMs.

use std::process::Output;

use serde_json::{Value, json};

use crate::common::{call, find, hotseam, list};
use crate::jdks::{self, Jdk};
use crate::programs;
use crate::runs::Case;

/// `line` is JVM options, a program and its arguments.
fn prove(jdk: &Jdk, name: &str, options: &[&str], line: &str) -> Output {
    let turn = Case::on(jdk, name);
    let mut command = hotseam();
    command.current_dir(&turn.scratch).args(["prove", "--json"]).args(options);
    let output = command
        .args(["--", &jdk.tool("java"), "-cp", programs::classes()])
        .args(line.split(' '))
        .output()
        .unwrap();
    println!("{}{}", String::from_utf8_lossy(&output.stderr), String::from_utf8_lossy(&output.stdout));
    output
}

fn result(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).expect("stdout holds only the result")
}

#[test]
fn the_suggested_flags_make_planted_programs_faster() {
    let cases =
        [("huge-method", "HugeMethod planted 3000x"), ("inline-refused", "TooBigToInline planted 30000x")];
    for (jdk, (kind, line)) in jdks::only(&[25]).into_iter().flat_map(|jdk| cases.map(|case| (jdk, case))) {
        let output = prove(jdk, "prove", &["--runs", "4"], line);
        let proof = result(&output);
        let trial = find(&proof["trials"], "kind", kind);
        assert_eq!(trial["verdict"], "faster");
        assert!(trial["cpu_speedup"].as_f64() > Some(1.5));
        assert!(proof["command_line"].as_str().unwrap().contains(trial["jvm_flags"][0].as_str().unwrap()));
        assert!(String::from_utf8_lossy(&output.stderr).contains("plan: 8 runs"));
    }
}

#[test]
fn own_flags_are_judged_by_a_printed_figure_and_a_broken_one_fails() {
    let flags = ["-Xmixed", "-XX:+NoSuchFlag", "-Xmixed -XX:TieredStopAtLevel=1"]
        .map(|flags| ["--flag", flags])
        .concat();
    let options = [&["--runs", "4", "--measure", r"wallNsPerBatch=(\d+)"], &flags[..]].concat();
    let proof = result(&prove(jdks::oldest(), "prove-own", &options, "-Xint Healthy planted 3000x"));
    let verdicts =
        Vec::from_iter(list(&proof["trials"]).iter().map(|trial| [&trial["kind"], &trial["verdict"]]));
    assert_eq!(
        json!(verdicts),
        json!([["not-compiled", "faster"], ["user", "failed"], ["user", "faster"], ["combined", "faster"]])
    );
    assert!(
        proof["trials"][1]["speedup"].is_null()
            && proof["trials"][1]["failure"].to_string().contains("NoSuchFlag")
    );
    assert!(
        proof["command_line"].as_str().unwrap().contains(" -Xint -Xmixed "),
        "ours must follow the user's"
    );
}

#[test]
fn a_command_that_fails_by_itself_proves_nothing() {
    let output = prove(jdks::oldest(), "prove-broken", &[], "NoSuchClass");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
}

#[test]
fn two_runs_of_a_healthy_program_do_not_differ() {
    for jdk in jdks::usually(&[25]) {
        let [before, after] =
            ["before", "after"].map(|name| Case::on(jdk, name).java(jdk, "Healthy planted 4").run().folder);
        let diff = crate::common::json("diff", &[&before, &after]);
        assert_eq!(
            (&diff["significant_changes"], &diff["findings_gained"]),
            (&json!(0), &json!([])),
            "{diff:#}"
        );
        let checked =
            call("check --compiled Healthy.mix --inlined Healthy.mix --baseline", &[&before, &after]);
        assert!(checked.status.success(), "{}", String::from_utf8_lossy(&checked.stdout));
    }
}
