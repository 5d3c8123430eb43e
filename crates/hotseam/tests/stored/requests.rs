//! Requests, from a file of thread samples whose right values are worked out on paper.

use std::fmt::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::common::{self, Scratch, causes, find, list};

const MS: u64 = 1_000_000;
const START: u64 = 1_700_000_000_000 * MS;

/// One thread serves a request every 100 ms, with a tick every 10 ms. Number `n`, from 1 to 200, sleeps for 20 ms in `pause`.
/// But number 50 first queues for 30 ms, and number 150 takes 80 ms, of which a collection takes 60 ms.
/// Each makes ten queries of 1 ms. All are `times` times as long after the queue.
fn service(scratch: &Scratch, times: u64) -> PathBuf {
    let mut text = format!("hotseam-threads\t1\t7\t2\t{START}\tShop\n");
    text += "method\tShop\thandle\t()V\tShop.java\t/\nmethod\tShop\tpause\t()V\tShop.java\t/\n";
    text += "method\tjava/lang/Thread\tsleep\t(J)V\nmethod\tjava/util/concurrent/ThreadPoolExecutor\tgetTask\t()V\n";
    text += "node\t0\t1\t10\nnode\t1\t2\t20\nnode\t2\t3\t0\nnode\t0\t4\t1\n";
    text +=
        "thread\t9\tdaemon\tworker-1\ntext\trequest\tGET /a\ntext\tsql\tSELECT ?\nsite\t1\t1\t1\t2\t0\t1\n";
    for number in 1..=200 {
        let (begun, length) = (START + 100 * MS * number - MS, if number == 150 { 80 } else { 20 * times });
        for tick in 0..10 {
            let seen = if tick * 10 < length {
                format!("sleeping\t3\t1\t{number}")
            } else {
                "waiting\t4\t1\t0".into()
            };
            writeln!(text, "seen\t9\t{seen}\ntick\t{}\t0", begun + MS + tick * 10 * MS).unwrap();
        }
        let (queued, length) = (if number == 50 { 30 * MS } else { 0 }, length * MS);
        writeln!(text, "calls\t1\t{number}\t10\t{}", 10 * MS).unwrap();
        writeln!(text, "request\t{number}\t0\t9\t{begun}\t{queued}\t{length}\t{length}").unwrap();
    }
    writeln!(text, "pause\t{}\t{}", START + 15_005 * MS, 60 * MS).unwrap();
    let path = scratch.path(&format!("threads-{times}.txt"));
    std::fs::write(&path, text).unwrap();
    path
}

fn milliseconds(states: &Value, state: &str) -> f64 {
    (find(states, "state", state)["seconds"].as_f64().unwrap() * 1e3).round()
}

#[test]
fn latencies_states_and_calls_are_those_of_the_file() {
    let scratch = Scratch::new();
    let file = service(&scratch, 1);
    let one = common::json("requests", &[&file])["requests"][0].take();
    assert_eq!(
        json!([one["count"], one["total_s"], one["p50_ms"], one["p99_ms"], one["max_ms"]]),
        json!([200, 4.09, 20.0, 20.0, 80.0])
    );
    assert_eq!([milliseconds(&one["states"], "sleep"), milliseconds(&one["states"], "gc")], [4000.0, 60.0]);
    assert_eq!(
        json!([one["calls"][0]["count"], one["calls"][0]["seconds"], one["calls"][0]["method"]]),
        json!([2000, 2.0, "Shop.pause"])
    );
    let differences = list(&one["slowest"]["differences"]);
    assert_eq!(
        Vec::from_iter(differences.iter().map(|one| one["slowest_ms"].as_f64().unwrap().round())),
        [30.0, 15.0]
    );
    assert!(differences[0]["state"] == "gc" && differences[1]["text"].to_string().contains("queued"));

    let report = common::json("report", &[&file]);
    assert_eq!((report["time"]["critical_s"].as_f64().unwrap() * 1e3).round(), 4090.0);
    assert_eq!(
        (&report["time"]["critical_of"], &report["hot_spots"][0]["method"]),
        (&json!("request-time"), &json!("Shop.pause"))
    );
    assert_eq!(causes(&report), ["repeated-query Shop.handle"]);
}

#[test]
fn a_window_has_the_requests_that_end_in_it_and_a_name_filters_each_view() {
    let scratch = Scratch::new();
    let file = service(&scratch, 1);
    let count =
        |window: &str| common::json(&format!("requests {window}"), &[&file])["requests"][0]["count"].take();
    assert_eq!([count("--to 5s"), count("--from 5s")], [50, 150]);
    assert_eq!((common::json("top --request /a", &[&file])["total"].as_f64().unwrap() / 1e6).round(), 4090.0);
    assert!(common::failure(2, "top --request /b", &[&file]).contains("there are: GET /a"));
    assert!(
        common::text("requests", &[file.as_os_str(), "GET /a".as_ref()])
            .contains("Where the time of GET /a goes")
    );
}

#[test]
fn a_service_is_compared_by_its_latencies() {
    let scratch = Scratch::new();
    let [before, after] = [1, 3].map(|times| service(&scratch, times));
    let change = common::json("diff", &[&before, &after])["time"]["requests"][0].take();
    assert_eq!([&change["before"]["p50_ms"], &change["after"]["p50_ms"]], [20.0, 60.0]);
    let status =
        |runs: [&PathBuf; 2]| common::call("check --allow repeated-query --baseline", &runs).status.code();
    assert_eq!([status([&before, &after]), status([&after, &before])], [Some(3), Some(0)]);
}
