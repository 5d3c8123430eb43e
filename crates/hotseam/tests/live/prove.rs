//! `prove`, `diff` and `check` on real JVMs.

use std::process::Output;

use serde_json::{Value, json};

use crate::common::{call, find, hotseam, list};
use crate::jdks::{self, Jdk};
use crate::programs;
use crate::runs::Case;

/// `line` is JVM options, a program and its arguments.
pub fn prove(jdk: &Jdk, name: &str, options: &[&str], line: &str) -> Output {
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

pub fn result(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).expect("stdout holds only the result")
}

#[test]
fn a_findings_flags_and_own_ones_are_judged_by_a_printed_figure() {
    // The figure is the JVM's own limit on inlining, so no verdict depends on the machine.
    let flags = ["-XX:MaxInlineSize=20", "-XX:+NoSuchFlag", "-XX:MaxInlineSize=70"]
        .map(|flags| ["--flag", flags])
        .concat();
    let options = [&["--runs", "3", "--measure", r" MaxInlineSize +:?= (\d+)"], &flags[..]].concat();
    let line = "-XX:+PrintFlagsFinal -XX:MaxInlineSize=40 HugeMethod planted 1000x";
    let output = prove(jdks::oldest(), "prove", &options, line);
    let proof = result(&output);
    let trials =
        Vec::from_iter(list(&proof["trials"]).iter().map(|trial| [&trial["kind"], &trial["verdict"]]));
    assert_eq!(json!(trials[1..]), json!([["user", "faster"], ["user", "failed"], ["user", "slower"]]));
    assert_eq!(find(&proof["trials"], "kind", "huge-method")["jvm_flags"][0], "-XX:-DontCompileHugeMethods");
    assert!((proof["trials"][1]["speedup"].as_f64().unwrap() - 2.0).abs() < 1e-9);
    assert!(
        proof["trials"][2]["speedup"].is_null()
            && proof["trials"][2]["failure"].to_string().contains("NoSuchFlag")
    );
    assert!(
        proof["command_line"].as_str().unwrap().contains("=40 -XX:MaxInlineSize=20 "),
        "ours must follow the user's"
    );
    assert!(String::from_utf8_lossy(&output.stderr).contains("plan: 15 runs"));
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
