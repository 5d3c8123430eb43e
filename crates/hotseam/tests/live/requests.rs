//! What is certain of real servers, drivers and clients: every request and call is counted, and no literal is written.

use std::process::Command;

use serde_json::{Value, json};

use crate::common::{self, causes, find, list};
use crate::runs::{Case, Run};
use crate::services::{self, CLASS_PATH, Postgres, load};
use crate::{jdks, programs};

/// Each entry's name or text with its count, in the order of the names.
fn counts(entries: &Value, key: &str) -> Value {
    let mut pairs =
        Vec::from_iter(list(entries).iter().map(|one| (one[key].as_str().unwrap(), &one["count"])));
    pairs.sort_by_key(|&(name, _)| name);
    json!(pairs)
}

fn requests(run: &Run) -> Value {
    common::json("requests", &[&run.folder])
}

#[track_caller]
fn assert_no_literal(run: &Run) {
    for file in
        walkdir::WalkDir::new(&run.folder).into_iter().flatten().filter(|entry| entry.file_type().is_file())
    {
        let bytes = std::fs::read(file.path()).unwrap();
        assert!(memchr::memmem::find(&bytes, b"HUNTER").is_none(), "{}", file.path().display());
    }
}

#[test]
fn each_server_counts_what_its_client_sent_also_when_another_thread_answers() {
    for (versions, server, id) in [
        (&[8, 25][..], "JdkServer", "{id}"),
        (&[21], "JdkServer virtual", "{id}"),
        (&[11], "TomcatServer", "{id}"),
        (&[21], "JettyServer", "{id}"),
        (&[17], "SpringServer", "{item}"),
        (&[25], "NettyServer", "{id}"),
    ] {
        for jdk in jdks::only(versions) {
            let client = |port| drop(load(port, "3 /now/#?key=HUNTER=200 /later/#=30"));
            let Some(run) = services::record(jdk, &format!("-Xcheck:jni {server}"), client) else { return };
            let (all, later) = (requests(&run)["requests"].take(), format!("GET /later/{id}"));
            assert_eq!(
                counts(&all, "name"),
                json!([[later, 30], [format!("GET /now/{id}"), 200]]),
                "{server}"
            );
            // The other thread sleeps for that long.
            assert!(find(&all, "name", &later)["p50_ms"].as_f64() >= Some(20.0), "{server}");
            assert_no_literal(&run);
        }
    }
}

#[test]
fn grpc_calls_are_named_by_their_method() {
    for (jdk, class_path) in jdks::only(&[17]).into_iter().zip(&*CLASS_PATH) {
        let client = |port: i32| {
            programs::succeed(Command::new(jdk.tool("java")).args([
                "-cp",
                class_path,
                "GrpcServer",
                &port.to_string(),
                "25",
            ]))
        };
        let run = services::record(jdk, "GrpcServer", client).unwrap();
        assert_eq!(
            counts(&requests(&run)["requests"], "name"),
            json!([["shop/later", 25], ["shop/now", 25]])
        );
    }
}

pub const STORE_LOAD: &str = "2 /shops/#/orders=200 /customers/#=1000 /search?email=HUNTER#=40";

#[test]
fn a_stores_queries_are_found_by_run_and_by_each_attach() {
    let Some((jdk, database)) = jdks::only(&[17]).pop().zip(Postgres::start()) else { return };
    let check = |run: &Run| {
        let all = requests(run)["requests"].take();
        assert_eq!(
            counts(&all, "name"),
            json!([["GET /customers/{id}", 1000], ["GET /search", 40], ["GET /shops/{id}/orders", 200]])
        );
        // Each shop has 200 orders.
        assert_eq!(
            counts(&find(&all, "name", "GET /shops/{id}/orders")["calls"], "text"),
            json!([
                ["SELECT customer FROM orders WHERE shop = ?", 200],
                ["SELECT email FROM customers WHERE id = ?", 40_000]
            ])
        );
        let search = &find(&all, "name", "GET /search")["calls"][0];
        assert_eq!(json!([search["method"], search["location"]["line"]]), json!(["Store.search", 55]));
        let report = common::json("report --all", &[&run.folder]);
        assert_eq!(report["time"]["critical_of"], "request-time");
        let repeated = find(&report["findings"], "kind", "repeated-query");
        assert_eq!(
            json!([repeated["method"], repeated["location"]["line"]]),
            json!(["Store.listOrders", 45])
        );
        assert_no_literal(run);
    };
    let line = format!("Store slow {}", database.url);
    let Some(run) = services::record(jdk, &line, |port| drop(load(port, STORE_LOAD))) else { return };
    check(&run);
    let (mut server, port) = services::start(jdk, &line).unwrap();
    for _ in 0..2 {
        check(&services::record_attached(jdk, &server, || drop(load(port, STORE_LOAD))));
    }
    assert!(server.wait().unwrap().success());
}

#[test]
fn each_http_client_is_counted() {
    for (jdk, class_path) in jdks::only(&[11, 25]).into_iter().zip(CLASS_PATH.iter().cycle()) {
        let run = Case::on(jdk, "clients").java_from(jdk, class_path, "-Xcheck:jni Clients").run();
        let calls = counts(&requests(&run)["calls"], "text");
        let paths = list(&calls)
            .iter()
            .map(|call| json!([call[0].as_str().unwrap().split_once('/').unwrap().1, call[1]]));
        let clients = ["apache4", "apache5", "jdk", "okhttp", "url"];
        assert_eq!(Vec::from_iter(paths), clients.map(|client| json!([format!("{client}/{{id}}"), 3])));
        assert_no_literal(&run);
    }
}

#[test]
fn a_job_has_its_calls_and_a_named_method_is_a_request() {
    for (jdk, class_path) in jdks::only(&[11, 21]).into_iter().zip(CLASS_PATH.iter().cycle()) {
        let case = Case::on(jdk, "imports").args(&["--request", "Imports::checksum"]);
        let run = case.java_from(jdk, class_path, "-Xcheck:jni Imports processes").run();
        let all = requests(&run);
        assert_eq!(
            (&*run.stdout, counts(&all["requests"], "name")),
            ("true\n", json!([["Imports.checksum", 400]]))
        );
        assert_eq!(counts(&all["requests"][0]["calls"], "text"), json!([["sh", 400]]));
        for text in ["COMMIT", "INSERT INTO lines VALUES (?)", "SELECT SUM(LENGTH(name)) FROM lines"] {
            assert_eq!(find(&all["calls"], "text", text)["count"], 1, "{text}");
        }
        assert!(
            causes(&common::json("report --all", &[&run.folder]))
                .contains(&"process-churn Imports.checksum".into())
        );
        assert_no_literal(&run);
    }
}

#[test]
fn a_hooked_method_does_what_it_did_whatever_its_code() {
    crate::turns::share();
    for jdk in jdks::only(jdks::ALL) {
        let plain = Command::new(jdk.tool("java"))
            .args(["-cp", programs::classes(), "Contortions"])
            .output()
            .unwrap();
        let methods = ["choose", "guard", "build", "sum", "fail"].map(|name| format!("Contortions.{name}"));
        let options = Vec::from_iter(methods.iter().flat_map(|method| ["--request", method]));
        let run = Case::on(jdk, "contortions").args(&options).java(jdk, "Contortions").run();
        assert_eq!(run.stdout.as_bytes(), plain.stdout);
        let all = requests(&run)["requests"].take();
        methods.iter().for_each(|method| assert_eq!(find(&all, "name", method)["count"], 12, "{method}"));
    }
}
