//! Programs that use `hotseam-trace`, run as their users would.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use crate::common::*;
use crate::programs::succeed;
use crate::runs::Case;
use crate::turns;

pub static EXAMPLES: LazyLock<PathBuf> = LazyLock::new(|| {
    succeed(Command::new(env!("CARGO")).args([
        "build",
        "--locked",
        "--package",
        "hotseam-trace",
        "--examples",
    ]));
    PathBuf::from(env!("CARGO_BIN_EXE_hotseam")).with_file_name("examples")
});

fn calls(input: &std::path::Path, name: &str) -> u64 {
    find(&json("top --metric calls", &[input])["rows"], "name", name)["exclusive"].as_u64().unwrap()
}

#[test]
fn run_collects_a_trace_that_the_views_read() {
    turns::share();
    let run = Case::new("expression-engine")
        .args(&["--", EXAMPLES.join("expression_engine").to_str().unwrap()])
        .run();
    assert_eq!((run.status, run.files("trace").len()), (Some(0), 1));
    assert!(!run.stderr.contains("no JVM") && !run.stderr.contains("JIT"), "{}", run.stderr);
    // Three formulas of 64 integrals; the two distinct ones have 4 and 8 words.
    assert_eq!(calls(&run.folder, "expression_engine::integrate"), 192);
    assert_eq!(calls(&run.folder, "expression_engine::Compiler::fuse"), 12);
    assert_eq!(
        run.json("report.json")["top"]["metric"],
        serde_json::json!({"name": "time", "unit": "nanoseconds"})
    );
    let below_main = json("tree --thread main --depth 2", &[&run.folder]);
    assert_eq!(below_main["rows"][2]["name"], "expression_engine::Compiler::operator_for");
}

#[test]
fn the_guard_saves_on_a_panic() {
    turns::share();
    let scratch = Scratch::new();
    scratch.write("words.txt", "a b\nb\nc\n");
    let output = Command::new(EXAMPLES.join("word_count"))
        .args(["words.txt", "absent.txt"])
        .current_dir(scratch.path(""))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(101));
    let trace = scratch.path("word_count.trace.json");
    assert_eq!([calls(&trace, "word_count::read"), calls(&trace, "word_count::line")], [2, 3]);

    let whole = String::from_utf8(unpacked(&trace)).unwrap();
    assert!(failure(1, "top", &[scratch.write("cut", &whole[..whole.len() / 2])]).contains("cut short"));
    assert!(
        failure(1, "top", &[scratch.write("new", whole.replace("version\":1", "version\":9"))])
            .contains("needs a newer hotseam")
    );
}

#[test]
fn run_collects_the_trace_also_after_process_exit() {
    turns::share();
    let run = Case::new("word-count").args(&["--", EXAMPLES.join("word_count").to_str().unwrap()]).run();
    assert_eq!((run.status, run.files("trace").len()), (Some(2), 1));
    assert!(!run.scratch.join("word_count.trace.json").exists(), "process::exit runs no guard");
}
