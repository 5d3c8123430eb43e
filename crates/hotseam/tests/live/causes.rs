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
    let mut misjudged = Vec::new();
    for case in cases.lines().skip(1) {
        let [kind, class, method] = Vec::from_iter(case.split('\t')).try_into().unwrap();
        // From JDK 24 on, a monitor does not pin.
        for jdk in jdks::only(if kind == "pinned-thread" { &[21] } else { &[17, 25] }) {
            for &variant in ["slow"].iter().chain(healthy) {
                let run = Case::on(jdk, &format!("{class}-{variant}"))
                    .java_from(jdk, &classes, &format!("{class} {variant}"))
                    .run();
                let found = causes(&run.report());
                if found.first() != (variant == "slow").then(|| format!("{kind} {method}")).as_ref() {
                    misjudged.push(format!("JDK {}, {class} {variant}: {found:?}", jdk.version));
                }
            }
        }
    }
    assert!(misjudged.is_empty(), "{misjudged:#?}");
}

#[test]
#[ignore = "part of the full sweep"]
fn minimal_programs() {
    sweep("minimal", &["fixed", "near"]);
}

#[test]
#[ignore = "part of the full sweep"]
fn applications() {
    sweep("applications", &["fixed"]);
}
