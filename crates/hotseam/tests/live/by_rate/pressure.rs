//! Heap and lock problems are named as such.

use serde_json::Value;

use super::findings::{assert_first, assert_none, findings};
use crate::common::fact;
use crate::jdks::{self, Jdk};

const JDKS: &[u32] = &[8, 17, 25];

/// The one finding, which no other cause may share the blame with.
#[track_caller]
fn assert_only(jdk: &Jdk, case: &str, line: &str, kind: &str, method: Option<&str>) -> Value {
    let mut found = findings(jdk, case, line);
    let named: Vec<_> = found.iter().map(|one| (one["kind"].as_str(), one["method"].as_str())).collect();
    assert_eq!(named, [(Some(kind), method)], "JDK {}, {case}", jdk.version);
    found.remove(0)
}

mod gc_pressure {
    use super::*;

    #[test]
    #[ignore = "holds by rate"]
    fn objects_that_outlive_a_collection() {
        for jdk in jdks::usually(&[17]) {
            let site = (jdk.version >= 17).then_some("Garbage.reading");
            let finding =
                assert_only(jdk, "garbage", "-Xmx512m -Xmn64m Garbage planted", "gc-pressure", site);
            assert_eq!(fact(&finding, "site_share").is_null(), site.is_none());
            assert_eq!(fact(&finding, "cause"), "allocation");
            assert_eq!(finding["fix"]["jvm_flags"], serde_json::json!([]), "the heap has room");
        }
    }

    #[test]
    #[ignore = "holds by rate"]
    fn the_tlab_events_name_the_site_on_an_old_jdk() {
        for jdk in jdks::only(&[11]) {
            let line = "-XX:StartFlightRecording=settings=profile -Xmx512m -Xmn64m Garbage planted";
            assert_first(jdk, "garbage-tlab", line, "gc-pressure", "Garbage.reading");
        }
    }

    #[test]
    #[ignore = "holds by rate"]
    fn calls_of_system_gc() {
        for jdk in jdks::usually(JDKS) {
            let caller = (jdk.version >= 17).then_some("Garbage.tidy");
            let finding = assert_only(jdk, "system-gc", "Garbage explicit", "gc-pressure", caller);
            assert_eq!(finding["fix"]["jvm_flags"][0], "-XX:+DisableExplicitGC");
        }
    }

    #[test]
    #[ignore = "holds by rate"]
    fn not_once_the_memory_is_reused() {
        assert_none(jdks::usually(&[25]), "garbage-fixed", "-Xmx512m -Xmn64m Garbage fixed");
    }
}

mod lock_contention {
    use super::*;

    #[test]
    #[ignore = "holds by rate"]
    fn work_inside_a_monitor() {
        for jdk in jdks::usually(&[25]) {
            let site = Some("SharedLock.underMonitor");
            let finding = assert_only(jdk, "monitor", "SharedLock planted", "lock-contention", site);
            assert_eq!(fact(&finding, "class"), "SharedLock$Ledger");
        }
    }

    #[test]
    #[ignore = "holds by rate"]
    fn work_inside_a_reentrant_lock() {
        for jdk in jdks::usually(JDKS) {
            assert_only(
                jdk,
                "reentrant",
                "SharedLock reentrant",
                "lock-contention",
                Some("SharedLock.underLock"),
            );
        }
    }

    #[test]
    #[ignore = "holds by rate"]
    fn not_once_the_work_is_moved_out() {
        assert_none(jdks::usually(&[17]), "lock-fixed", "SharedLock fixed");
    }

    #[test]
    #[ignore = "holds by rate"]
    fn not_for_workers_that_wait_for_work() {
        assert_none(jdks::usually(JDKS), "lock-quiet", "QuietPool planted");
    }
}

#[test]
#[ignore = "holds by rate"]
fn direct_buffers_that_are_kept() {
    for jdk in crate::jdks::usually(&[8, 25]) {
        let found = |line| crate::common::causes(&super::time::report(jdk, line));
        assert_eq!(found("Attachments slow")[0], "native-memory-leak Attachments.receive");
        assert!(found("Attachments fixed").iter().all(|cause| !cause.starts_with("native-memory-leak")));
    }
}
