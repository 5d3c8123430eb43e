//! Planted problems are found first, and sound programs have none.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::common::*;

fn with_log(folder: &Path, case: &str) -> Vec<PathBuf> {
    [".jfr", ".jfr.xz", ".log.xz"]
        .iter()
        .map(|suffix| folder.join(format!("{case}{suffix}")))
        .filter(|path| path.exists())
        .collect()
}

fn jit_findings(inputs: &[PathBuf]) -> Value {
    list(&json("report", inputs)["findings"])
        .iter()
        .filter(|finding| finding["share_of"] == "samples")
        .cloned()
        .collect()
}

fn first_finding(inputs: &[PathBuf], kind: &str, method: &str) -> Value {
    let findings = jit_findings(inputs);
    assert_eq!(list(&findings).len(), 1, "one cause is one finding, in {inputs:?}: {findings:#}");
    assert_eq!(findings[0]["kind"], kind, "{inputs:?}");
    assert!(
        findings[0]["method"].as_str().unwrap().ends_with(method),
        "{inputs:?}: {}",
        findings[0]["method"]
    );
    findings[0].clone()
}

#[test]
fn planted_problems_come_first_on_every_jdk() {
    let Some(folder) = corpus("jvm") else { return };
    let cases: [(&str, &[u32], &str, &str); 5] = [
        ("huge", &[8, 11, 17, 25], "huge-method", "HugeMethod.huge"),
        ("mega", &[8, 17, 21, 25], "megamorphic-call", "Megamorphic.sumPlanted"),
        ("toobig", &[17, 25], "inline-refused", "TooBigToInline.big"),
        ("codecache", &[17], "code-cache-full", "CodeCacheFull.hot"),
        ("callsite", &[21], "deopt-churn", "DeoptChurn.viaSite"),
    ];
    for (case, jdks, kind, method) in cases {
        for jdk in jdks {
            let finding = first_finding(&with_log(&folder, &format!("jdk{jdk}-{case}")), kind, method);
            assert!(
                finding["location"]["line"].is_u64() && finding["fix"]["advice"].is_string(),
                "{finding}"
            );
        }
    }
}

#[test]
fn sound_programs_have_no_finding() {
    let Some(data) = corpus("") else { return };
    let cases = "jdk25-huge-fixed jdk25-toobig-fixed jdk8-healthy jdk17-healthy jdk25-healthy jdk8-healthy-nodebug jdk17-healthy-nodebug \
        jdk25-healthy-nodebug jdk21-recursion jdk21-javac jdk17-attach jdk8-names jdk11-names jdk17-names jdk25-names jdk25-methodtiming";
    let mut runs: Vec<_> = cases.split(' ').map(|case| with_log(&data.join("jvm"), case)).collect();
    runs.push(vec![data.join("big/run1.jfr.xz"), data.join("big/big.log.xz")]);
    runs.push(vec![data.join("engines/jfr/spark430-huge-compiled-jdk17.jfr")]);
    for inputs in runs {
        assert_eq!(list(&jit_findings(&inputs)), [] as [Value; 0], "{inputs:?}");
    }
}

#[test]
fn generated_huge_methods_are_found_from_the_recording_alone() {
    let Some(folder) = corpus("engines/jfr") else { return };
    let spark = first_finding(
        &with_log(&folder, "spark430-huge-limit-skew-jdk17"),
        "huge-method",
        ".hashAgg_doAggregateWithoutKey_0$",
    );
    assert_eq!((&spark["samples"], spark["share"].as_f64().unwrap()), (&3910.into(), 3910.0 / 5378.0));
    assert!(spark["location"]["file"].is_null(), "generated code has no file");
    let systemds = first_finding(
        &with_log(&folder, "sds340-huge-operator-jdk17"),
        "huge-method",
        "codegen.TMP2083.genexec",
    );
    assert_eq!(systemds["samples"], 704);
}

#[test]
fn a_size_is_claimed_only_with_evidence() {
    let alone = first_finding(&[fixture("jvm/jdk8-huge.jfr.xz")], "not-compiled", "HugeMethod.huge");
    assert_eq!(find(&alone["evidence"], "fact", "cause")["value"], "unknown");
    let joined = first_finding(&with_log(&fixture("jvm"), "jdk8-huge"), "huge-method", "HugeMethod.huge");
    assert_eq!(find(&joined["evidence"], "fact", "bytes")["value"], 10_310);
    assert_eq!(joined["fix"]["jvm_flags"][0], "-XX:-DontCompileHugeMethods");
}

#[test]
fn a_megamorphic_call_names_its_receivers_and_needs_the_log() {
    let finding =
        first_finding(&with_log(&fixture("jvm"), "jdk8-mega"), "megamorphic-call", "Megamorphic.sumPlanted");
    assert_eq!(
        find(&finding["evidence"], "fact", "receivers")["value"],
        serde_json::json!(["Megamorphic$A", "Megamorphic$D"])
    );
    assert_eq!(
        (&finding["location"]["file"], &finding["location"]["line"]),
        (&"Megamorphic.java".into(), &19.into())
    );
    let alone = json("report", &[fixture("jvm/jdk8-mega.jfr.xz")]);
    assert!(
        list(&alone["findings"]).is_empty() && alone["unknowns"].to_string().contains("there is no JIT log")
    );
}

#[test]
fn refusals_and_churn_are_found_without_a_log() {
    let refused =
        first_finding(&[fixture("jvm/jdk25-toobig.jfr.xz")], "inline-refused", "TooBigToInline.big");
    assert_eq!(refused["fix"]["jvm_flags"][1], "-XX:CompileCommand=inline,TooBigToInline::big");
    first_finding(&[fixture("jvm/jdk21-callsite.jfr.xz")], "deopt-churn", "DeoptChurn.viaSite");
    assert!(
        text("report", &[fixture("jvm/jdk25-toobig-fixed.jfr.xz")]).contains("No cause that hotseam knows")
    );
}

#[test]
fn the_log_of_another_process_is_not_joined() {
    let report = json("report", &[fixture("jvm/jdk8-mega.jfr.xz"), fixture("jvm/jdk8-huge.log.xz")]);
    assert_eq!(list(&report["summary"]["processes"]).len(), 2);
}

#[test]
fn the_demo_shows_its_planted_problems() {
    let report = json("demo", &[] as &[&str]);
    let mut kinds: Vec<_> =
        list(&report["findings"]).iter().map(|finding| finding["kind"].as_str().unwrap()).collect();
    kinds.sort();
    assert_eq!(kinds, ["huge-method", "megamorphic-call", "regex-recompiled"]);
    assert_eq!(find(&report["findings"], "kind", "regex-recompiled")["method"], "Demo.isAddress");
    // `jfr print` shows 168 compiled samples at the call in `sumPlanted`, and 59 in the four `area` methods.
    assert_eq!(find(&report["findings"], "kind", "megamorphic-call")["samples"], 227);
    assert_eq!(report["warnings"], serde_json::json!([]));
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    let is_near = value.as_f64().is_some_and(|value| (value / expected - 1.0).abs() < 1e-3);
    assert!(is_near, "{value} is not {expected}");
}

#[track_caller]
fn only_finding(words: &str, inputs: &[PathBuf], kind: &str) -> Value {
    let findings = json(words, inputs)["findings"].take();
    assert!(list(&findings).len() == 1 && findings[0]["kind"] == kind, "{words}: {findings:#}");
    findings[0].clone()
}

/// The figures are sums over the events that `jfr print --json` shows, and the length in each file's header.
mod pressure {
    use super::*;

    /// `Garbage planted` with `-XX:+UseSerialGC -Xmx56m`.
    const GARBAGE: &str = "jvm/jdk17-garbage.jfr.xz";
    const GARBAGE_SECONDS: f64 = 3.488039;
    const PAUSED_SECONDS: f64 = 2.565946;
    /// `SharedLock planted` on two cores, beside other busy processes.
    const LOCK: &str = "jvm/jdk17-lock.jfr.xz";
    const LOCK_SECONDS: f64 = 5.453709;
    const BLOCKED_SECONDS: f64 = 7.824158;

    fn working_seconds(inputs: &[PathBuf]) -> f64 {
        json("report", inputs)["time"]["working_s"].as_f64().unwrap()
    }

    #[test]
    fn a_full_heap_gets_its_site_and_a_larger_heap() {
        let finding = only_finding("report", &[fixture(GARBAGE)], "gc-pressure");
        assert_near(&finding["share"], PAUSED_SECONDS / GARBAGE_SECONDS);
        assert_eq!(
            (&finding["method"], &finding["location"]["line"]),
            (&"Garbage.reading".into(), &32.into())
        );
        assert_eq!(fact(&finding, "class"), "java.lang.Long");
        assert_near(fact(&finding, "live_share"), 38_488_808.0 / f64::from(56 << 20));
        assert_eq!(finding["fix"]["jvm_flags"], serde_json::json!(["-Xmx112m"]));
    }

    #[test]
    fn a_contended_lock_is_not_also_skew() {
        let finding = only_finding("report --all", &[fixture(LOCK)], "lock-contention");
        assert_near(&finding["share"], BLOCKED_SECONDS / working_seconds(&[fixture(LOCK)]));
        assert_eq!(
            (&finding["method"], &finding["location"]["line"]),
            (&"SharedLock.underMonitor".into(), &32.into())
        );
        assert_eq!(fact(&finding, "class"), "SharedLock$Ledger");
    }

    #[test]
    fn filters_narrow_the_denominator_too() {
        let second = only_finding("report --from 1s --to 2s", &[fixture(GARBAGE)], "gc-pressure");
        assert_near(&second["share"], 0.780706);
        let middle = only_finding("report --from 2s --to 4s", &[fixture(LOCK)], "lock-contention");
        assert_near(fact(&middle, "blocked_seconds"), 2.542645);
        // Five threads have at most 10 s in this window, less than over the whole recording.
        assert!(middle["share"].as_f64().unwrap() > 2.542645 / 10.0);
        let both = [fixture(GARBAGE), fixture(LOCK)];
        let worker = only_finding("report --thread pool-1-thread-2", &both, "lock-contention");
        assert_near(fact(&worker, "blocked_seconds"), 3.251917);
        assert!(worker["share"].as_f64().unwrap() > 3.251917 / LOCK_SECONDS);
    }

    #[test]
    fn a_share_is_of_all_processes() {
        let findings = &json("report", &[fixture(GARBAGE), fixture(LOCK)])["findings"];
        let share = |kind| &find(findings, "kind", kind)["share"];
        assert_near(share("gc-pressure"), PAUSED_SECONDS / (GARBAGE_SECONDS + LOCK_SECONDS));
        assert_near(
            share("lock-contention"),
            BLOCKED_SECONDS / working_seconds(&[fixture(GARBAGE), fixture(LOCK)]),
        );
    }

    #[test]
    fn the_summary_says_when_the_machine_was_slow() {
        let summary = &json("report", &[fixture(LOCK)])["summary"];
        assert_eq!(summary["machine_was_slow"], true);
        // The machine was at 100% in all four readings.
        assert_near(
            &summary["processes"][0]["machine"]["other_load"],
            1.0 - (0.189 + 0.179 + 0.317 + 0.333) / 4.0,
        );
        assert!(text("report", &[fixture(LOCK)]).contains("The machine was slow"));
        let one_reading = [fixture("jvm/jdk25-toobig-fixed.jfr.xz")];
        assert_eq!(json("report", &one_reading)["summary"].get("machine_was_slow"), Some(&Value::Null));
        assert!(!text("report", &one_reading).contains("The machine was slow"));
    }

    #[test]
    fn of_the_corpus_only_recordings_with_long_pauses_or_waits_have_either() {
        let Some(data) = corpus("") else { return };
        let mut files = files_in(&data.join("public/jfr"), ".jfr.gz");
        files.extend(
            ["jvm", "engines/jfr", "public/jfr"]
                .iter()
                .flat_map(|folder| files_in(&data.join(folder), ".jfr")),
        );
        // Its format is too old to read.
        files.retain(|file| !file.ends_with("jmc-8u60.jfr"));
        let mut found = Vec::new();
        for file in &files {
            let report = json("report", &[file]);
            let kinds = list(&report["findings"]).iter().filter_map(|finding| finding["kind"].as_str());
            for kind in kinds.filter(|kind| ["gc-pressure", "lock-contention"].contains(kind)) {
                found.push(format!("{kind} {}", file.file_stem().unwrap().display()));
            }
        }
        assert_eq!(
            found,
            [
                "lock-contention grafana-cortex-dev-01__kafka-0__cpu_lock0_alloc0__0.jfr",
                "gc-pressure cryostat-profiling_sample",
                "gc-pressure jafar-tck-test",
                "gc-pressure jmc-jdk15"
            ]
        );
    }
}
