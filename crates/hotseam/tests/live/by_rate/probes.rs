//! Causes that need no rule for a library, each beside a near miss.

use serde_json::Value;

use super::time::report;
use crate::common::{self, assert_first_hot_spot, causes, fact};
use crate::jdks::{self, Jdk};
use crate::probes::probed;
use crate::programs;
use crate::runs::{Case, Run};

#[test]
#[ignore = "holds by rate"]
fn each_kind_and_its_near_miss() {
    for jdk in jdks::only(&[17]) {
        for (slow, near, cause) in [
            ("repeated", "changing", "repeated-work Probed.rateOf"),
            ("growing", "bounded", "growing-cost Probed.audit"),
            ("unguarded", "guarded", "logging Probed.trace"),
            ("missing", "present", "reflection Probed.plugin"),
            ("unclosed", "closed", "native-memory-leak -"),
        ] {
            let [slow, near] = [slow, near].map(|kind| causes(&report(jdk, &format!("Probed {kind}"))));
            assert_eq!(slow.first().map(String::as_str), Some(cause), "JDK {}", jdk.version);
            assert!(!near.iter().any(|found| found.split(' ').next() == cause.split(' ').next()), "{near:?}");
        }
    }
}

#[test]
#[ignore = "holds by rate"]
fn every_kind_of_method_takes_a_probe_unless_its_class_has_a_long_loop_under_way() {
    for jdk in jdks::only(&[17, 21, 25]) {
        let methods = probed(&Case::on(jdk, "signatures").java(jdk, "Signatures").run());
        let kinds = ["narrow", "wide", "many", "recurses", "fails", "<init>"];
        let count = kinds.iter().filter(|kind| methods.iter().any(|method| method.ends_with(*kind))).count();
        assert!(count >= 4, "JDK {}: {methods:?}", jdk.version);
        let methods = probed(&Case::on(jdk, "own-loop").java(jdk, "Signatures loop").run());
        assert!(
            !methods.iter().any(|method| method.starts_with("Signatures.")),
            "JDK {}: {methods:?}",
            jdk.version
        );
    }
}

/// A probe sends `spin` back to the interpreter, and JFR then misses most samples of what it calls.
#[test]
#[ignore = "holds by rate"]
fn a_loop_that_is_no_longer_compiled_is_not_said_to_read_the_clock() {
    for jdk in jdks::only(&[17, 21]) {
        let report = report(jdk, "Ending return 4");
        // It reads the clock once for 3,000 multiplications.
        let first = report["hot_spots"][0]["method"].as_str().unwrap();
        assert!(first.starts_with("Healthy."), "JDK {}: {first}", jdk.version);
    }
}

/// One of the programs in the corpus's `faults/causes`.
fn fault(jdk: &Jdk, line: &str) -> Option<Run> {
    let folder = common::corpus("../workloads/faults/causes")?;
    let jars = ["buffer", "codec", "common", "transport", "resolver"]
        .map(|name| format!("/usr/share/java/netty-{name}.jar"));
    let class_path = programs::compile(jdk, &folder.display().to_string(), &jars.join(":"));
    Some(Case::on(jdk, "fault").java_from(jdk, &class_path, line).run())
}

#[test]
#[ignore = "holds by rate"]
fn faults_from_public_reports() {
    let [Some(jdk), Some(newer)] = [17, 21].map(|version| jdks::only(&[version]).pop()) else { return };
    let report_of = |line| fault(jdk, line).map(|run| run.json("report.json"));
    let first = |report: &Value| causes(report).first().cloned().unwrap_or_default();
    let Some(rules) = report_of("Rules slow") else { return };
    assert_eq!(first(&rules), "repeated-work Rules.compile");
    assert_eq!(fact(&rules["findings"][0], "distinct_arguments"), 60.0);
    assert_eq!(causes(&report_of("Rules fixed").unwrap()), [""; 0]);

    let stamps = report_of("Stamps slow").unwrap();
    assert_first_hot_spot(&stamps, "Stamps.pastDeadline", "running");
    assert_eq!(stamps["hot_spots"][0]["through"][0], "java.lang.System.nanoTime");
    // Nine of its eleven calls of `digest` come from `preview`, 3,000 frames further out.
    let top = common::json("top", &[fault(jdk, "-Xss16m Nested slow").unwrap().folder]);
    let preview = top["rows"].as_array().unwrap().iter().find(|row| row["name"] == "Nested.preview").unwrap();
    assert!((preview["inclusive_share"].as_f64().unwrap() - 9.0 / 11.0).abs() < 0.08, "{preview}");
    assert!(first(&report_of("Frames").unwrap()).starts_with("native-memory-leak Frames"));
    for line in ["-Xmx96m Sessions", "-Xmx96m -XX:+ExitOnOutOfMemoryError Sessions"] {
        let sessions = report_of(line).unwrap();
        assert_eq!(
            (&*first(&sessions), &sessions["time"]["ran_out_of_memory"]),
            ("memory-leak Sessions.login", &true.into())
        );
    }
    let arrays = report(newer, "-Xmx512m LargeArrays");
    assert!(
        first(&arrays) == "gc-pressure LargeArrays.wrap"
            && arrays["findings"][0]["share"].as_f64() > Some(0.5)
    );
}
