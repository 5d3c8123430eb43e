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
    // The program calls `Thread.onSpinWait`, which JDK 8 lacks.
    for jdk in jdks::usually(&[17]).into_iter().filter(|jdk| jdk.version > 8) {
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

#[test]
fn a_job_that_starts_its_own_server_is_no_service() {
    for (jdk, libraries) in jdks::only(&[17]).into_iter().zip(&*crate::services::CLASS_PATH) {
        let (case, class_path) =
            (Case::on(jdk, "own-server"), format!(".:{libraries}:/usr/share/java/commons-codec.jar"));
        let source = example("concurrency/CatalogMirror.java");
        succeed(
            Command::new(jdk.tool("javac"))
                .args(["-proc:none", "-cp", &class_path, "-d"])
                .arg(&case.scratch)
                .arg(source),
        );
        let report = case.java_from(jdk, &class_path, "CatalogMirror slow").run().report();
        assert!(report["time"]["critical_of"] != "request-time" && report["requests"][0]["count"] == 80);
    }
}
