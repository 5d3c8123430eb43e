//! Leaks, collectors, start-up and the JIT's rarer faults, each beside a program that only resembles it.

use serde_json::{Value, json};

use super::libraries::{GROOVY, groovy_one_liner};
use super::time::report;
use crate::common::{self, causes, fact, list};
use crate::jdks::{self, Jdk};
use crate::programs::STORM;
use crate::runs::Case;

#[track_caller]
fn first(jdk: &Jdk, line: &str, cause: &str) -> Value {
    let report = report(jdk, line);
    assert_eq!(causes(&report).first().map(String::as_str), Some(cause), "JDK {}, {line}", jdk.version);
    report["findings"][0].clone()
}

#[track_caller]
fn assert_never(jdk: &Jdk, line: &str, kind: &str) {
    let found = causes(&report(jdk, line));
    assert!(!found.iter().any(|cause| cause.starts_with(kind)), "JDK {}, {line}: {found:?}", jdk.version);
}

#[test]
#[ignore = "holds by rate"]
fn a_leak_is_laid_to_what_stays_alive_and_gets_no_larger_heap() {
    for jdk in jdks::usually(&[17]) {
        let found = report(jdk, "-Xmx400m Leak slow 2300000");
        assert_eq!(causes(&found), ["memory-leak Leak.remember"], "JDK {}", jdk.version);
        assert_eq!(found["findings"][0]["fix"]["jvm_flags"], json!([]));
        assert_never(jdk, "-Xmx96m Sessions cache", "memory-leak");
    }
}

#[test]
#[ignore = "holds by rate"]
fn pauses_before_jfr_get_no_cause() {
    for jdk in jdks::usually(&[17]) {
        let found = first(
            jdk,
            "-XX:+DisableAttachMechanism -XX:+UseParallelGC -Xmx72m Garbage planted 2",
            "gc-pressure -",
        );
        assert_eq!(json!([fact(&found, "cause"), found["fix"]["jvm_flags"]]), json!([null, []]));
    }
}

#[test]
#[ignore = "holds by rate"]
fn the_field_that_holds_a_leak() {
    for jdk in jdks::only(&[17, 25]) {
        for (line, site, field) in [
            ("-Xmx96m Sessions slow", "Sessions", "Sessions$Registry.listeners"),
            ("-Xmx64m Leak slow 340000", "Leak", "Leak.SEEN"),
        ] {
            let leak = &Case::on(jdk, "leak-paths")
                .args(&["--leak-paths", "--wait-for-jfr"])
                .java(jdk, line)
                .run()
                .report()["findings"][0];
            assert!(
                leak["kind"] == "memory-leak" && leak["method"].as_str().unwrap().starts_with(site),
                "{leak:#}"
            );
            assert_eq!(fact(leak, "held_by"), field);
        }
        assert_never(jdk, "-Xmx64m Leak fixed", "memory-leak");
    }
}

#[test]
#[ignore = "holds by rate"]
fn allocation_stalls() {
    for jdk in jdks::only(if jdks::is_full_sweep() { &[17, 21, 25] } else { &[17] }) {
        let stalls = first(jdk, "-XX:+UseZGC -Xmx96m Stalls", "gc-pressure Stalls.render");
        assert_eq!(
            json!([fact(&stalls, "cause"), stalls["fix"]["jvm_flags"]]),
            json!(["stalls", ["-Xmx192m"]])
        );
        assert_never(jdk, "-XX:+UseZGC -Xmx1g Frames fixed", "gc-pressure");
    }
}

#[test]
#[ignore = "holds by rate"]
fn pacing_and_humongous_arrays() {
    for jdk in jdks::only(&[17, 25]) {
        let paced = first(jdk, "-XX:+UseShenandoahGC -Xmx96m Stalls", "gc-pressure Stalls.render");
        assert!(fact(&paced, "stall_seconds").as_f64() > Some(0.0));
        let humongous = first(jdk, "-XX:+UseG1GC -Xmx128m Frames slow", "gc-pressure Frames.draw");
        assert_eq!(
            json!([fact(&humongous, "cause"), humongous["fix"]["jvm_flags"]]),
            json!(["humongous", []])
        );
        assert_never(jdk, "-XX:+UseG1GC -Xmx128m Frames fixed", "gc-pressure");
    }
}

#[test]
#[ignore = "holds by rate"]
fn the_same_causes_in_programs_of_another_shape() {
    for jdk in jdks::only(&[17]) {
        for (line, method, cause) in [
            ("-XX:+UseG1GC -Xmx128m Exports slow", "Exports.median", "humongous"),
            ("-XX:+UseZGC -Xmx64m Frames slow", "Frames.draw", "stalls"),
            ("-XX:+UseZGC -Xmx600m Relinking slow", "Relinking.step", "concurrent"),
            ("-XX:+UseShenandoahGC -Xmx400m Relinking slow", "Relinking.step", "stalls"),
        ] {
            assert_eq!(fact(&first(jdk, line, &format!("gc-pressure {method}")), "cause"), cause);
            assert_never(jdk, &line.replace("slow", "fixed"), "gc-pressure");
        }
        first(jdk, &format!("{STORM} Parcels"), "deopt-churn Parcels.postage");
        assert_never(jdk, "-Xbatch Parcels", "deopt-churn");
    }
}

#[test]
#[ignore = "holds by rate"]
fn a_heap_that_little_memory_made_small() {
    for jdk in jdks::only(&[17]) {
        let full = first(
            jdk,
            "-XX:MaxRAM=100m -XX:ActiveProcessorCount=1 Garbage planted 3",
            "gc-pressure Garbage.reading",
        );
        assert_eq!([fact(&full, "heap_size_from"), fact(&full, "collector")], ["default", "serial"]);
    }
}

#[test]
#[ignore = "holds by rate"]
fn collections_that_free_direct_buffers_are_not_disabled() {
    for jdk in jdks::usually(&[11]) {
        let found = first(
            jdk,
            "-XX:MaxDirectMemorySize=8m DirectBuffers slow",
            "gc-pressure DirectBuffers.newBuffer",
        );
        assert_eq!(json!([fact(&found, "for_direct_buffers"), found["fix"]["jvm_flags"]]), json!([true, []]));
    }
}

#[test]
#[ignore = "holds by rate"]
fn allocation_is_given_by_class() {
    for jdk in jdks::only(&[17]) {
        let run = Case::on(jdk, "classes").java(jdk, "Leak fixed").run();
        // Each request makes 8,208 bytes of page, and under 150 of anything else.
        let pages = &common::json("top --metric alloc", &[&run.folder])["classes"][0];
        assert!(pages["name"] == "byte[]" && pages["share"].as_f64() > Some(0.9), "{pages}");
    }
}

#[test]
#[ignore = "holds by rate"]
fn a_storm_of_traps() {
    for jdk in jdks::only(if jdks::is_full_sweep() { &[17, 21] } else { &[17] }) {
        first(jdk, &format!("{STORM} TrapStorm"), "deopt-churn TrapStorm.price");
        assert_never(jdk, "-Xbatch TrapStorm", "deopt-churn");
    }
}

#[test]
#[ignore = "holds by rate"]
fn a_chain_that_is_too_deep_gets_the_flag_for_depth() {
    for jdk in jdks::usually(&[17]) {
        let found = report(jdk, "DeepInline");
        let flags = list(&found["findings"]).iter().map(|finding| &finding["fix"]["jvm_flags"]);
        assert_eq!(flags.take(1).collect::<Vec<_>>(), [&json!(["-XX:MaxInlineLevel=40"])]);
    }
}

#[test]
#[ignore = "holds by rate"]
fn type_pollution() {
    for jdk in jdks::only(&[17]) {
        let found = causes(&report(jdk, "TypePollution slow"));
        assert!(found[0].starts_with("type-pollution TypePollution.is"), "{found:?}");
        assert_never(jdk, "Dispatcher fixed", "type-pollution");
    }
}

#[test]
#[ignore = "holds by rate"]
fn type_pollution_by_casts_and_on_older_jdks_only() {
    jdks::only(&[11, 17])
        .into_iter()
        .for_each(|jdk| _ = first(jdk, "Dispatcher slow", "type-pollution Dispatcher.dispatch"));
    jdks::only(&[21, 25])
        .into_iter()
        .for_each(|jdk| assert_never(jdk, "TypePollution slow", "type-pollution"));
}

#[test]
#[ignore = "holds by rate"]
fn start_up() {
    for jdk in jdks::only(&[17]) {
        first(jdk, "Tables slow", "start-up Tables$Codes.<clinit>");
        let groovy = first(jdk, &groovy_one_liner(), "start-up -");
        assert!(fact(&groovy, "jars")[0]["name"].as_str().unwrap().starts_with("groovy"));
        assert_eq!(groovy["fix"]["jvm_flags"][0], "-XX:SharedArchiveFile=app.jsa");
        assert_never(jdk, "Tables fixed", "start-up");
    }
}

#[test]
#[ignore = "holds by rate"]
fn a_long_run_has_no_start_up() {
    let busy = "for(end=System.nanoTime()+30e9;System.nanoTime()<end;){(1..1000).sum()}";
    jdks::only(&[17]).into_iter().for_each(|jdk| {
        assert_never(jdk, &format!("-cp {GROOVY}/* groovy.ui.GroovyMain -e {busy}"), "start-up")
    });
}
