//! What is certain of threads that wait for each other in a real JVM.

use std::process::Command;

use crate::common::{self, causes, find, list};
use crate::jdks;
use crate::programs::{example, succeed};
use crate::runs::Case;

#[test]
fn a_deadlock_names_both_threads() {
    for (versions, mode, method) in
        [(&[8, 25], "monitors", "Deadlocks.swap"), (&[11, 21], "pool", "Deadlocks.delegate")]
    {
        for jdk in jdks::usually(versions) {
            let report = Case::on(jdk, mode).java(jdk, &format!("Deadlocks {mode}")).run().report();
            let finding = find(&report["findings"], "kind", "deadlock");
            let members = list(&finding["evidence"]).iter().filter(|entry| entry["fact"] == "member");
            assert_eq!(Vec::from_iter(members.map(|entry| &entry["value"]["method"])), [method; 2]);
        }
    }
}

#[test]
fn a_loop_that_only_asks_is_told_from_its_bytecode() {
    for jdk in jdks::usually(&[17]) {
        let case = Case::on(jdk, "spinning");
        succeed(
            Command::new(jdk.tool("javac"))
                .arg("-d")
                .arg(&case.scratch)
                .arg(example("concurrency/RiskValuation.java")),
        );
        let run = case.java_from(jdk, ".", "RiskValuation slow").run();
        let mut found = causes(&common::json("report --all", &[&run.folder]));
        found.retain(|cause| cause.starts_with("busy-wait"));
        assert_eq!(found, ["busy-wait RiskValuation$Desk.nextScenario"]);
    }
}
