//! The critical path: of a file that is small enough to work out on paper, and of recordings of `examples/concurrency`.

use serde_json::{Value, json};

use crate::common::{self, Scratch, assert_first_hot_spot, causes, find, fixture, list};

/// `main` computes for 1 s and then waits for 3 s, until `saver` has synced a file. All along, `indexer` computes for nobody.
fn samples(end: &str) -> String {
    let ticks = |from: u64, to: u64| {
        String::from_iter((from..=to).map(|tenth| format!("tick {}\n", tenth * 100_000_000)))
    };
    let text = format!(
        "\
hotseam-threads 1 4711 2
method App main ()V App.java
method App prepare ()V App.java
method java/util/concurrent/FutureTask get ()V
method App save ()V App.java
method java/io/FileDescriptor sync ()V
method App index ()V App.java
node 0 1 5
node 1 2 9
node 0 1 6
node 3 3 0
node 0 4 14
node 5 5 0
node 0 6 20
thread 1 platform main
thread 3 daemon indexer
seen 1 java 2 1
seen 3 java 7 1
{}\
thread 2 daemon saver
seen 1 waiting 4 1
seen 2 native 6 1
{}\
wait 1 2000000000 5000000001 thread 2 5000000001 1 0
end 9 {end}
",
        ticks(10, 20),
        ticks(21, 50)
    );
    text.replace(' ', "\t").replace("SIGINT\thandler", "SIGINT handler")
}

fn seconds(states: &Value) -> Value {
    Value::from_iter(list(states).iter().map(|part| json!([part["state"], part["seconds"]])))
}

#[test]
fn a_wait_is_laid_to_the_thread_that_ends_it() {
    let scratch = Scratch::new();
    let input = [scratch.write("threads.txt", samples("DestroyJavaVM"))];
    let report = common::json("report", &input);
    assert_eq!(seconds(&report["time"]["critical_states"]), json!([["file", 3.0], ["running", 1.0]]));
    assert_eq!(seconds(&report["time"]["states"]), json!([["running", 5.0], ["file", 3.0]]));
    assert_first_hot_spot(&report, "App.save", "file");
    assert_eq!(report["hot_spots"][0]["waiters"][0]["method"], "App.main");
    let finding = &report["findings"][0];
    assert_eq!(
        json!([finding["kind"], finding["share"], finding["share_of"], finding["speedup_estimate"]]),
        json!(["disk-wait", 0.75, "critical-time", 4.0])
    );

    let top = common::json("top", &input);
    assert_eq!(top["metric"]["name"], "critical");
    assert_eq!(find(&top["rows"], "name", "App.main")["inclusive"], 4e9 as u64);
    assert!(!top["rows"].to_string().contains("App.index"));
}

#[test]
fn a_program_that_is_stopped_has_no_path() {
    let scratch = Scratch::new();
    let report = common::json("report", &[scratch.write("threads.txt", samples("SIGINT handler"))]);
    assert_eq!(report["time"]["critical_s"], Value::Null);
    assert_first_hot_spot(&report, "App.index", "running");
}

#[test]
fn a_program_hangs_if_no_thread_is_left_to_wake_another() {
    let causes_with = |park: &str| {
        let text = format!(
            "\
hotseam-threads 1 4711 2
method App main ()V App.java
method java/util/concurrent/locks/LockSupport {park} (Ljava/lang/Object;)V
node 0 1 5
node 1 2 0
thread 1 platform main
seen 1 waiting 2 1
tick 1000000000
tick 5000000000
"
        );
        let scratch = Scratch::new();
        causes(&common::json("report", &[scratch.write("threads.txt", text.replace(' ', "\t"))]))
    };
    assert_eq!(causes_with("park"), ["deadlock App.main"]);
    assert_eq!(causes_with("parkNanos"), ["sleep-wait App.main"]);
}

/// Each program's first comment says what is wrong with it.
#[test]
fn each_kind_of_waiting_and_its_repair() {
    for (class, cause) in [
        ("ClaimSubmission", "lock-contention ClaimSubmission.submitClaim"),
        ("FreightQuotes", "serial-waits FreightQuotes.cheapest"),
        ("MeterBilling", "hand-offs MeterBilling.billRegion"),
        ("OrderCheckout", "pool-wait OrderCheckout.checkout"),
        ("ParcelNotices", "lock-contention ParcelNotices$CustomerDesk.onDispatched"),
        ("PayrollRun", "slow-stage PayrollRun$AuditAppender.deliver"),
        ("StatementPrinting", "sleep-wait StatementPrinting$Tray.add"),
        ("StockAudit", "serial-waits StockAudit$District.compute"),
        ("TicketGateway", "blocked-event-loop TicketGateway.reserveSeat"),
    ] {
        let [slow, fixed] = ["slow", "fixed"].map(|variant| {
            common::json("report", &[fixture(&format!("concurrency/{class}-{variant}.txt.xz"))])
        });
        assert_eq!(causes(&slow).first().map(String::as_str), Some(cause));
        assert_eq!(causes(&fixed), [""; 0], "{class}");
        let [critical, elapsed] = ["critical_s", "elapsed_s"].map(|key| slow["time"][key].as_f64().unwrap());
        assert!((critical / elapsed - 1.0).abs() < 0.03, "{class}: {critical} of {elapsed}");
    }
}

/// `examples/java/Warmer` on JDK 8, where the sampler soon stops taking stacks.
#[test]
fn a_wait_for_a_safepoint_is_laid_to_the_thread_that_is_late() {
    let report = common::json("report", &[fixture("concurrency/Warmer-slow.txt.xz")]);
    assert_eq!(causes(&report), ["safepoint-wait Warmer.sweepByInt"]);
}
