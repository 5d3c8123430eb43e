//! What probes measured, in files that are small enough to work out on paper.

use serde_json::{Value, json};

use crate::common::{self, Scratch, causes, fact};

const SECOND: u64 = 1_000_000_000;

/// For 4 s `main` runs in one stack below `App.rate`, whose probe is there from the first second. `App.sign` has new input each time.
/// Each of the 300 batches has the calls, and the counts, that `batch` gives.
fn report(node: u32, batch: impl Fn(u64) -> [u64; 3], results: &str, more: &str) -> Value {
    let ticks = String::from_iter((0..=200).map(|tick| format!("tick {}\n", SECOND + tick * SECOND / 50)));
    let batches = String::from_iter((0..300).map(|index| {
        let ([calls, repeated, old_results], end) = (batch(index), 2 * SECOND + (index + 1) * SECOND / 100);
        format!("probed 0 {end} {calls} 10000000 {calls} {repeated} {old_results}\n")
    }));
    let text = format!(
        "\
hotseam-threads 1 4711 2
method App main ()V App.java
method App rate (I)J App.java
method App lookUp (I)J App.java
method java/util/HashMap computeIfAbsent ()V
method java/lang/HotseamHooks exitProbe ()V
node 0 1 5
node 1 2 9
node 1 3 14
node 3 4 0
node 4 2 9
node 2 5 0
thread 1 platform main
seen 1 java {node} 1
{ticks}probe 0 {0} 20 16 7 App rate (I)J
probe 1 {0} 20 16 7 App sign (I)J
{batches}probed 1 {1} 100 1000000 100 0 0
results 0 {results}
{more}end 1 DestroyJavaVM
",
        2 * SECOND,
        5 * SECOND
    );
    common::json("report", &[Scratch::new().write("threads.txt", text.replace(' ', "\t"))])
}

const DIRECTLY: u32 = 2;
const BELOW_A_CACHE: u32 = 5;
const IN_A_HOOK: u32 = 6;

#[test]
fn a_thread_that_is_found_in_a_hook_runs_the_probed_method() {
    let spot = &report(IN_A_HOOK, |_| [40, 0, 0], "9 0 0 0", "")["hot_spots"][0];
    assert_eq!(
        [&spot["method"], &spot["state"], &spot["share"]],
        [&json!("App.rate"), &json!("running"), &json!(1.0)]
    );
}

#[test]
fn a_hot_spot_has_its_calls() {
    let calls = &report(DIRECTLY, |_| [40, 0, 0], "9 0 0 0", "")["hot_spots"][0]["calls"];
    assert_eq!(*calls, json!({ "count": 12_000.0, "mean_ms": 0.25, "probed_s": 3.0 }));
}

#[test]
fn work_is_repeated_if_nine_calls_in_ten_are_and_their_results_stay() {
    let found = |repeated, results| causes(&report(DIRECTLY, |_| [40, repeated, 0], results, ""));
    assert_eq!(found(36, "9 20 18 1"), ["repeated-work App.rate"]);
    assert_eq!(found(35, "9 20 18 1"), [""; 0]);
    assert_eq!(found(40, "9 20 17 1"), [""; 0], "the results change");
    assert_eq!(found(40, "9 20 20 0"), [""; 0], "it returns nothing");
    assert_eq!(found(40, "1300 20 20 1"), [""; 0], "each set of arguments comes only nine times");
}

#[test]
fn a_cache_that_does_not_hit_is_named() {
    let by_arguments = report(BELOW_A_CACHE, |_| [40, 40, 0], "9 20 20 1", "");
    assert_eq!(causes(&by_arguments), ["repeated-work App.rate"]);
    assert_eq!(fact(&by_arguments["findings"][0], "cache"), "java.util.HashMap.computeIfAbsent");
    let by_results = |node| causes(&report(node, |_| [40, 0, 39], "9000 0 0 1", ""));
    assert_eq!([by_results(BELOW_A_CACHE), by_results(DIRECTLY)], [vec!["repeated-work App.lookUp"], vec![]]);
}

#[test]
fn calls_that_grow_from_nothing_cost_a_hundred_times_as_much_for_ten_times_the_input() {
    // Where call n takes a time in proportion to n, the calls in a second fall with the root of the time.
    let report =
        report(DIRECTLY, |index| [(4000.0 / (100.5 + index as f64).sqrt()) as u64, 0, 0], "9 0 0 0", "");
    assert_eq!(causes(&report), ["growing-cost App.rate"]);
    let tenfold = fact(&report["findings"][0], "tenfold_cost").as_f64().unwrap();
    assert!((70.0..=100.0).contains(&tenfold), "{tenfold}");
}

#[test]
fn the_part_of_memory_that_grows_is_named() {
    let memory = |mib_a_second: u64, end: &str| {
        let reading = |step: u64| {
            format!("resident {} 9 0 8 7 6 5 {}\n", SECOND + step * SECOND / 2, (step * mib_a_second) << 19)
        };
        report(DIRECTLY, |_| [40, 0, 0], "9 0 0 0", &(String::from_iter((0..=8).map(reading)) + end))
    };
    let leaking = memory(80, "killed-for-memory 5000000000\n");
    assert_eq!(fact(&leaking["findings"][0], "part"), "rest");
    assert_eq!(
        leaking["time"]["memory"][6],
        json!({ "part": "rest", "bytes": 335_544_320.0, "growth_bytes": 167_772_160.0 })
    );
    assert_eq!(leaking["time"]["killed_for_memory"], true);
    assert_eq!(causes(&memory(60, "")), [""; 0]);
}
