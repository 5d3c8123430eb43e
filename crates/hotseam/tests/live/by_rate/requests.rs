//! Latencies beside a client's, the causes of a service and of its tail, and the kinds about calls out.

use serde_json::{Value, json};

use crate::common::{self, causes, find};
use crate::jdks;
use crate::requests::STORE_LOAD;
use crate::runs::{Case, Run};
use crate::services::{self, CLASS_PATH, Postgres, load};

#[test]
#[ignore = "holds by rate"]
fn a_store_has_its_clients_latencies_and_two_faults_and_its_repair_has_none() {
    let Some((jdk, database)) = jdks::only(&[17]).pop().zip(Postgres::start()) else { return };
    let check = |run: Run, client: &Value| {
        let report = run.report();
        assert_eq!(causes(&report), ["repeated-query Store.listOrders", "slow-query Store.search"]);
        for (path, name) in
            [("/shops/#/orders", "GET /shops/{id}/orders"), ("/search?email=HUNTER#", "GET /search")]
        {
            for key in ["p50_ms", "p99_ms"] {
                let [ours, theirs] = [find(&report["requests"], "name", name), &client[path]]
                    .map(|one| one[key].as_f64().unwrap());
                println!("{name}: {key} {ours:.1}, and {theirs:.1} at the client");
                assert!((ours / theirs - 1.0).abs() < 0.15);
            }
        }
    };
    let (line, mut client) = (|variant| format!("Store {variant} {}", database.url), Value::Null);
    let Some(run) = services::record(jdk, &line("slow"), |port| client = load(port, STORE_LOAD)) else {
        return;
    };
    check(run, &client);
    let (mut server, port) = services::start(jdk, &line("slow")).unwrap();
    let run = services::record_attached(jdk, &server, || client = load(port, STORE_LOAD));
    server.wait().unwrap();
    check(run, &client);
    let more = |port| drop(load(port, "2 /shops/#/orders=1000 /customers/#=5000 /search?email=HUNTER#=200"));
    assert_eq!(causes(&services::record(jdk, &line("fixed"), more).unwrap().report()), [""; 0]);
}

#[test]
#[ignore = "holds by rate"]
fn the_slowest_requests_name_their_cause() {
    for jdk in jdks::usually(&[17]).into_iter().filter(|jdk| jdk.version > 8) {
        let loads = ["1 /warm=2000", "1 /lock=500", "1 /collection=500", "3 /queue=1500 /export=8"];
        let Some(run) =
            services::record(jdk, "Tails", |port| loads.iter().for_each(|line| drop(load(port, line))))
        else {
            return;
        };
        let all = common::json("requests", &[&run.folder])["requests"].take();
        for (name, cause) in [
            ("GET /lock", json!(["lock", "Tails.price"])),
            ("GET /collection", json!(["gc", null])),
            ("GET /queue", json!(["pool", null])),
        ] {
            let first = &find(&all, "name", name)["slowest"]["differences"][0];
            assert_eq!(json!([first["state"], first["method"]]), cause);
        }
    }
}

#[test]
#[ignore = "holds by rate"]
fn a_jobs_calls_out_name_their_loop() {
    for (jdk, class_path) in jdks::only(&[17]).into_iter().zip(&*CLASS_PATH) {
        for (fault, cause) in [
            ("commits", Some("commit-per-row Imports.store")),
            ("auto-commit", Some("commit-per-row Imports.store")),
            ("lookups", Some("repeated-query Imports.total")),
            ("processes", Some("process-churn Imports.checksum")),
            ("fixed", None),
        ] {
            let mut found = causes(
                &Case::on(jdk, fault).java_from(jdk, class_path, &format!("Imports {fault}")).run().report(),
            );
            // The repaired job is so short that loading H2 is most of it.
            found.retain(|cause| !cause.starts_with("start-up"));
            assert_eq!(found, Vec::from_iter(cause));
        }
    }
}

#[test]
#[ignore = "holds by rate"]
fn a_wait_for_a_clients_own_thread_is_the_callers() {
    for (jdk, class_path) in jdks::only(&[17]).into_iter().zip(&*CLASS_PATH) {
        let (mut server, port) = services::start(jdk, "Waiting serve").unwrap();
        let reports = ["okhttp", "apache"].map(|client| {
            Case::on(jdk, client)
                .java_from(jdk, class_path, &format!("Waiting {client} {port}"))
                .run()
                .report()
        });
        server.kill().and_then(|()| server.wait()).unwrap();
        for (report, method) in reports.iter().zip(["Waiting.overHttp2", "Waiting.asynchronously"]) {
            assert_eq!(report["findings"][0]["method"], method);
        }
    }
}
