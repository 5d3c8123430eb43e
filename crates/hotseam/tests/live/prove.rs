//! `prove`, `tune`, `diff` and `check` on real JVMs.

use std::process::Output;

use serde_json::{Value, json};

use crate::common::{find, hotseam, list};
use crate::jdks::{self, Jdk};
use crate::recording::signal;
use crate::runs::Case;
use crate::{programs, turns};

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
    assert_eq!(proof["trials"][1]["figures"][0], json!([40.0, 20.0]));
    assert!((proof["trials"][1]["speedup"].as_f64().unwrap() - 2.0).abs() < 1e-9);
    assert!(
        proof["trials"][2]["speedup"].is_null()
            && proof["trials"][2]["failure"].to_string().contains("NoSuchFlag")
    );
    let line = proof["command_line"].as_str().unwrap();
    assert!(line.contains("Final -XX:MaxInlineSize=20 HugeMethod") && !line.contains("=40"), "{line}");
    assert!(String::from_utf8_lossy(&output.stderr).contains("plan: 15 runs"));
}

#[test]
fn a_command_that_fails_by_itself_proves_nothing() {
    let output = prove(jdks::oldest(), "prove-broken", &[], "NoSuchClass");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
}

#[test]
fn rounds_are_added_while_the_answer_is_open() {
    turns::share();
    // The figure is 1 and 4 in turn, against a steady 2.
    let script = "if [ -e odd ]; then rm odd; echo cost 4; else : >odd; echo cost 1; fi; head -c 100000000 /dev/zero | tail -n 1 >/dev/null";
    let words = [
        "--json",
        "--max-runs",
        "8",
        "--measure",
        r"cost (\d)",
        "--against",
        "echo cost 2",
        "--",
        "sh",
        "-c",
        script,
    ];
    let proof: Value = serde_json::from_str(&Case::of("prove", "open").args(&words).run().stdout).unwrap();
    let trial = &proof["trials"][0];
    assert_eq!(
        json!([trial["verdict"], trial["conclusive"], list(&trial["wall_seconds"]).len()]),
        json!(["inconclusive", false, 8])
    );
    // `tail` holds its one line of 100 MB.
    let [small, large] = [0, 1].map(|side| trial["peak_memory_bytes"][side].as_u64().unwrap());
    assert!(small < 40_000_000 && large > 100_000_000, "{trial:#}");
}

const SHORT_OF_HEAP: &str = "-XX:+UseSerialGC -Xmx64m Garbage planted 60x";

#[test]
fn tune_finds_a_larger_heap_and_confirms_it() {
    for jdk in jdks::only(&[17]) {
        // The figure is the heap's size, so no verdict depends on the machine.
        let words = ["--json", "--measure", r" MaxHeapSize += (\d+)", "--higher-is-better"];
        let run = Case::of("tune", "tune")
            .args(&words)
            .java(jdk, &format!("-XX:+PrintFlagsFinal {SHORT_OF_HEAP}"))
            .run();
        let tuning: Value = serde_json::from_str(&run.stdout).unwrap();
        let line = tuning["command_line"].as_str().unwrap();
        assert!(line.contains("-Xmx256m") && !line.contains("-Xmx64m"), "{line}");
        assert!((tuning["confirmation"]["speedup"].as_f64().unwrap() - 4.0).abs() < 1e-9);
    }
}

#[test]
fn an_interrupted_tune_gives_the_best_so_far_and_leaves_no_jvm() {
    for jdk in jdks::only(&[17]) {
        // The fourth run, with the second setting, does not end.
        let script = format!(
            r#"echo >>runs; [ "$(wc -l <runs)" = 4 ] && {{ "$JAVA" -cp "$CLASSES" Sleepers 60 & echo $! >pid; wait; }}; "$JAVA" -cp "$CLASSES" {SHORT_OF_HEAP}; echo "score ${{#_JAVA_OPTIONS}}1""#
        );
        let case = Case::of("tune", "interrupted")
            .args(&["--json", "--measure", r"score (\d+)", "--higher-is-better"])
            .script(jdk, &script);
        let (file, mut pid) = (case.scratch.join("pid"), String::new());
        let run = case.run_while(|hotseam| {
            while !pid.ends_with('\n') && hotseam.try_wait().unwrap().is_none() {
                std::thread::sleep(std::time::Duration::from_millis(20));
                pid = std::fs::read_to_string(&file).unwrap_or_default();
            }
            signal(hotseam.id() as i32, libc::SIGINT);
        });
        let tuning: Value = serde_json::from_str(&run.stdout).unwrap();
        assert!(tuning["interrupted"] == true && tuning["confirmation"].is_null());
        assert!(tuning["command_line"].as_str().unwrap().starts_with("_JAVA_OPTIONS="));
        assert!(std::fs::read(format!("/proc/{}/cmdline", pid.trim())).unwrap_or_default().is_empty());
    }
}
