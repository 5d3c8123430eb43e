//! What is certain of a real JVM's findings: a cause that takes nearly all of a program's time is among them.
//! Its share and its rank depend on the machine, and `by_rate` tests those.

use crate::common::{self, causes};
use crate::jdks::{self, ALL};
use crate::runs::Case;

#[test]
fn a_planted_cause_is_listed() {
    for (versions, line, cause) in [
        (ALL, "HugeMethod planted 3", "huge-method HugeMethod.huge"),
        (&[17], "-XX:CompileCommand=exclude,Healthy::mix Healthy planted 3", "not-compiled Healthy.mix"),
        (&[17], "Garbage explicit 3", "gc-pressure Garbage.tidy"),
        (&[25], "SharedLock planted 3", "lock-contention SharedLock.underMonitor"),
        (&[17], "PoolWait slow", "pool-wait PoolWait.borrow"),
    ] {
        for jdk in jdks::only(versions) {
            let run = Case::on(jdk, "planted").args(&["--wait-for-jfr"]).java(jdk, line).run();
            let found = causes(&common::json("report --all", &[&run.folder]));
            assert!(found.iter().any(|one| one == cause), "JDK {}, {line}: {found:?}", jdk.version);
        }
    }
}

#[test]
fn a_jvm_that_refuses_attaching_is_still_sampled() {
    for jdk in jdks::usually(&[17]) {
        let run = Case::on(jdk, "refuses").java(jdk, "-XX:+DisableAttachMechanism Ending return 4").run();
        assert!(run.report()["warnings"].to_string().contains("DisableAttachMechanism"));
        assert_eq!(run.report()["time"]["basis"], "thread-samples");
        assert!(run.files("recording").is_empty());
    }
}

#[test]
fn a_jvm_that_ran_out_of_heap_says_so_first() {
    for jdk in jdks::usually(&[17]) {
        let run = Case::on(jdk, "out-of-heap").java(jdk, "-Xmx96m Late TooLarge").run();
        assert!(common::text("report", &[&run.folder]).starts_with("The JVM ran out of heap"));
    }
}

#[test]
fn a_deep_stack_keeps_its_roots() {
    for jdk in jdks::usually(&[17]) {
        let run = Case::on(jdk, "deep").java(jdk, "Deep").run();
        let stacks = common::text("export -f folded -o -", &[&run.folder]);
        let is_whole = |line: &str| {
            line.starts_with("Deep.main") && line.contains("<truncated>") && line.contains("Ending.spin")
        };
        assert!(stacks.lines().any(is_whole));
    }
}
