//! Finds the commonest word of some files, and saves a trace and a call graph of doing so.
//!
//!     cargo run --example word_count -- README.md LICENSE-MIT

use std::collections::BTreeMap;

use hotseam_trace::{GraphPlan, trace};

#[trace]
fn read(path: &str) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{path}: {error}"))
}

#[trace]
fn count(text: &str, counts: &mut BTreeMap<String, u64>) {
    for line in text.lines() {
        let _line = GraphPlan::global().scope("word_count", "line");
        line.split_whitespace().for_each(|word| *counts.entry(word.to_lowercase()).or_default() += 1);
    }
}

fn main() -> std::io::Result<()> {
    let _trace = hotseam_trace::save_on_drop("word_count.trace.json");
    let mut counts = BTreeMap::new();
    std::env::args().skip(1).for_each(|path| count(&read(&path), &mut counts));
    let Some((word, times)) = counts.iter().max_by_key(|&(_, times)| times) else {
        eprintln!("usage: word_count FILE…");
        std::process::exit(2);
    };
    println!("{word}: {times}");
    GraphPlan::global().to_dot("word_count.dot")
}
