//! The time account agrees with what programs measure of themselves, and leads to the right method.

use serde_json::Value;

use super::findings::assert_first;
use crate::common::{self, assert_first_hot_spot, causes, find, list};
use crate::jdks::{self, ALL, Jdk};
use crate::programs;
use crate::runs::Case;

pub fn report(jdk: &Jdk, line: &str) -> Value {
    let name =
        Vec::from_iter(line.split(' ').filter(|word| word.chars().all(char::is_alphanumeric))).join("-");
    Case::on(jdk, &name).java(jdk, line).run().report()
}

/// `TimeMix` prints the share of each of its six methods. Gives the working time.
fn assert_shares_within(tolerance: f64, jdk: &Jdk, arguments: &str) -> f64 {
    let run = Case::on(jdk, "time-mix").java(jdk, &format!("TimeMix {arguments}")).run();
    let rows = &common::json("top --metric wall --limit 1000", &[&run.folder])["rows"];
    let shares = Vec::from_iter(run.stdout.lines().map(|line| {
        let (method, printed) = line.split_once(' ').unwrap();
        let seen = find(rows, "name", &format!("TimeMix.{method}"))["inclusive"].as_f64().unwrap();
        (method, printed.parse::<f64>().unwrap(), seen)
    }));
    let total: f64 = shares.iter().map(|share| share.2).sum();
    let worst = shares.iter().map(|(_, printed, seen)| (seen / total - printed).abs()).fold(0.0, f64::max);
    let working = run.report()["time"]["working_s"].as_f64().unwrap();
    println!(
        "JDK {}, TimeMix {arguments}: off by {worst:.3} at most, worked for {working:.2} s",
        jdk.version
    );
    assert!(shares.len() == 6 && worst <= tolerance, "{shares:?}");
    working
}

#[test]
#[ignore = "holds by rate"]
fn six_ways_to_spend_time() {
    for jdk in jdks::only(&[17]) {
        assert_shares_within(0.14, jdk, "8 50");
    }
}

#[test]
#[ignore = "holds by rate"]
fn six_ways_to_spend_time_beside_idle_threads() {
    for jdk in jdks::only(ALL) {
        let [alone, beside_idle] =
            ["20", "20 200"].map(|arguments| assert_shares_within(0.07, jdk, arguments));
        assert!(beside_idle < 1.05 * alone);
    }
}

#[test]
#[ignore = "holds by rate"]
fn time_that_the_java_sampler_misses_is_the_first_hot_spot() {
    for jdk in jdks::usually(&[17]) {
        for (program, method, state, cause) in [
            ("PoolWait", "borrow", "pool", Some("pool-wait")),
            ("Gzip", "pack", "native", None),
            ("Unbuffered", "writeRow", "file", Some("small-io")),
            ("ArrayCopy", "shift", "running", None),
            ("Exceptions", "require", "running", Some("exceptions")),
        ] {
            let (report, method) = (report(jdk, &format!("{program} slow")), format!("{program}.{method}"));
            assert_first_hot_spot(&report, &method, state);
            assert_eq!(causes(&report).first(), cause.map(|kind| format!("{kind} {method}")).as_ref());
        }
    }
}

#[test]
#[ignore = "holds by rate"]
fn a_short_run_gets_no_all_clear() {
    for jdk in jdks::usually(&[17]) {
        assert_eq!(report(jdk, "Gzip fixed")["verdict"], "too-little-seen");
    }
}

#[test]
#[ignore = "holds by rate"]
fn without_the_sampler_the_rest_is_unknown() {
    for jdk in jdks::only(&[17]) {
        let report =
            Case::on(jdk, "no-sampler").args(&["--no-sampler"]).java(jdk, "ArrayCopy slow").run().report();
        assert_eq!(
            [&report["verdict"], &report["time"]["states"][0]["state"]],
            ["too-little-seen", "unknown"]
        );
    }
}

#[test]
#[ignore = "holds by rate"]
fn a_delay_leaves_the_start_out() {
    for jdk in jdks::usually(&[17]) {
        let case = Case::on(jdk, "delay").args(&["--delay", "3s", "--interval", "5ms"]);
        let report = case.java(jdk, "Healthy planted 5").run().report();
        assert!((1.0..3.5).contains(&report["time"]["working_s"].as_f64().unwrap()), "{:#}", report["time"]);
        assert_eq!(report["summary"]["processes"][0]["period_ms"], 5.0);
    }
}

#[test]
#[ignore = "holds by rate"]
fn idle_workers_and_a_lack_of_cores_are_neither_contention_nor_skew() {
    for jdk in jdks::usually(&[17]) {
        // Its end does wait for the pauses between its jobs.
        assert_eq!(causes(&report(jdk, "IdleQueue slow")), ["sleep-wait IdleQueue.main"]);
        assert!(
            list(&report(jdk, "EvenPool slow")["findings"])
                .iter()
                .all(|found| found["kind"] == "cpu-starved")
        );
    }
}

#[test]
#[ignore = "holds by rate"]
fn brief_waits_add_up_and_two_workers_can_be_skewed() {
    for jdk in jdks::usually(&[17]) {
        assert_first(jdk, "brief-lock", "BriefLock planted", "lock-contention", "BriefLock.count");
        assert_eq!(report(jdk, "SkewedPool planted 4 pair")["findings"][0]["kind"], "worker-skew");
    }
}

#[test]
#[ignore = "holds by rate"]
fn virtual_threads() {
    let Some(classes) = jdks::only(&[21]).first().map(|jdk| programs::compile(jdk, "jdk21", "")) else {
        return;
    };
    for (version, line, cause) in [
        (21, "Pinned slow", "pinned-thread Pinned.fetchInMonitor"),
        (21, "VirtualLock slow", "lock-contention VirtualLock.updateInLock"),
        (25, "VirtualLock slow monitor", "lock-contention VirtualLock.updateInMonitor"),
    ] {
        for jdk in jdks::only(&[version]) {
            let report = Case::on(jdk, &line.replace(' ', "-")).java_from(jdk, &classes, line).run().report();
            assert_eq!(causes(&report).first().map(String::as_str), Some(cause));
            if let Some(method) = cause.strip_prefix("pinned-thread ") {
                let evidence = &report["findings"][0]["evidence"];
                assert_eq!(find(evidence, "fact", "synchronized_in")["value"], method);
            }
        }
    }
}
