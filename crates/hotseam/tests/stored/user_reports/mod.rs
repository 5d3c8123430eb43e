//! Faults that users of other tools have met.

mod chunk_writer;
mod jit_logs;
mod jvm_profiles;
mod perf_script;
mod recordings;
mod trace_events;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::common::*;

fn answer(words: &str, input: impl AsRef<[u8]>) -> Value {
    json(words, &[Scratch::new().write("input", input)])
}

fn refusal(input: impl AsRef<[u8]>) -> String {
    failure(1, "top", &[Scratch::new().write("input", input)])
}

/// Each stack with its own cost, sorted.
fn stacks(options: &str, input: impl AsRef<[u8]>) -> Vec<String> {
    let folded = text(format!("export -f folded {options}").trim(), &[Scratch::new().write("input", input)]);
    let mut lines = Vec::from_iter(folded.lines().map(String::from));
    lines.sort();
    lines
}

fn warnings(input: impl AsRef<[u8]>) -> String {
    Vec::from_iter(list(&answer("report", input)["warnings"]).iter().filter_map(Value::as_str)).join("\n")
}

/// Pipes the parts to a hotseam that may take 500 MB.
fn answer_in_little_memory<'p>(words: &str, parts: impl Iterator<Item = &'p [u8]>) -> Value {
    let mut child = Command::new("sh")
        .args(["-c", &format!("ulimit -d 500000 && exec \"$0\" {words} --json -")])
        .arg(hotseam().get_program())
        .env("RAYON_NUM_THREADS", "2")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    parts.for_each(|part| child.stdin.as_mut().unwrap().write_all(part).unwrap());
    serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap()
}
