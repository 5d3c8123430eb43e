//! Each program of `examples/causes` gets its own cause first, and its healthy variants get none.

use std::fs;

use crate::common::causes;
use crate::runs::Case;
use crate::{jdks, programs};

fn sweep(folder: &str, healthy: &[&str]) {
    let folder = format!("causes/{folder}");
    let Some(classes) = jdks::only(&[17]).first().map(|jdk| programs::compile(jdk, &folder, "")) else {
        return;
    };
    let cases = fs::read_to_string(programs::example(&folder).join("cases.tsv")).unwrap();
    let (mut slow_runs, mut missed, mut false_alarms) = (0, Vec::new(), Vec::new());
    for case in cases.lines().skip(1) {
        let [kind, class, method] = Vec::from_iter(case.split('\t')).try_into().unwrap();
        // From JDK 24 on, a monitor does not pin.
        for jdk in jdks::only(if kind == "pinned-thread" { &[21] } else { &[17, 25] }) {
            for &variant in ["slow"].iter().chain(healthy) {
                let run = Case::on(jdk, &format!("{class}-{variant}"))
                    .java_from(jdk, &classes, &format!("{class} {variant}"))
                    .run();
                let found = causes(&run.report());
                slow_runs += usize::from(variant == "slow");
                if found.first() != (variant == "slow").then(|| format!("{kind} {method}")).as_ref() {
                    let misjudged = if variant == "slow" { &mut missed } else { &mut false_alarms };
                    misjudged.push(format!("JDK {}, {class} {variant}: {found:?}", jdk.version));
                }
            }
        }
    }
    // The goal is 19 of 20: a fast disk hides a sync, and a newer JIT some boxing.
    assert!(missed.len() * 20 <= slow_runs && false_alarms.is_empty(), "{missed:#?} {false_alarms:#?}");
}

#[test]
#[ignore = "holds by rate"]
fn minimal_programs() {
    sweep("minimal", &["fixed", "near"]);
}

#[test]
#[ignore = "holds by rate"]
fn applications() {
    sweep("applications", &["fixed"]);
}
