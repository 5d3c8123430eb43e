//! V8's `.cpuprofile` and speedscope's format. Node and py-spy wrote the stored ones, and their figures were counted in Python.

use serde_json::{Value, json};

use crate::common::*;

fn stacks(options: &str, profile: Value) -> Vec<String> {
    let folded = text(
        format!("export -f folded {options}").trim(),
        &[Scratch::new().write("file", profile.to_string())],
    );
    let mut lines = Vec::from_iter(folded.lines().map(String::from));
    lines.sort();
    lines
}

fn refusal(profile: Value) -> String {
    failure(1, "top", &[Scratch::new().write("file", profile.to_string())])
}

#[test]
fn a_profile_of_node() {
    let file = &[fixture("scripts/job.cpuprofile")];
    let top = json("top", file);
    assert_eq!(top["total"], 149);
    for (name, samples) in [("render (job.js:2)", 54), ("parse (job.js:1)", 46), ("(garbage collector)", 16)]
    {
        assert_eq!(find(&top["rows"], "name", name)["exclusive"], samples);
    }
    assert_eq!(json("top -m sampled-time", file)["total"], 186_602_000);
}

fn node(id: u32, name: &str, children: &[u32]) -> Value {
    json!({"id": id, "callFrame": {"functionName": name}, "children": children, "hitCount": id - 1})
}

#[test]
fn samples_out_of_order_last_until_the_next_in_time() {
    let nodes = [node(1, "(root)", &[2]), node(2, "a", &[3]), node(3, "b", &[])];
    let profile = json!({"nodes": nodes, "startTime": 100, "endTime": 150, "samples": [2, 2, 3], "timeDeltas": [10, 20, -5]});
    assert_eq!(stacks("-m sampled-time", profile), ["a 35000", "a;b 5000"]);
    assert_eq!(stacks("", json!({"nodes": nodes})), ["a 1", "a;b 2"]);
}

#[test]
fn nodes_in_a_circle_are_refused() {
    assert!(
        refusal(json!({"nodes": [node(1, "a", &[2]), node(2, "b", &[1])], "samples": [2]}))
            .contains("its own ancestor")
    );
}

#[test]
fn a_profile_of_py_spy() {
    let top = json("top -n 0", &[fixture("scripts/job.speedscope.json")]);
    assert_eq!(top["total"], 480_000_000);
    assert_eq!(
        ["parse", "render"].map(|name| find(&top["rows"], "name", name)["inclusive"].clone()),
        [230_000_000, 130_000_000]
    );
}

#[test]
fn an_evented_profile() {
    let profile = |events: &[(&str, u32, u32)]| {
        let events = Vec::from_iter(
            events.iter().map(|(edge, at, frame)| json!({"type": edge, "at": at, "frame": frame})),
        );
        json!({"shared": {"frames": [{"name": "a"}, {"name": "b"}]}, "profiles": [{"type": "evented", "unit": "microseconds", "events": events}]})
    };
    let sound = [("O", 0, 0), ("O", 2, 1), ("C", 5, 1), ("C", 9, 0), ("O", 20, 1), ("C", 21, 1)];
    assert_eq!(stacks("", profile(&sound)), ["a 6000", "a;b 3000", "b 1000"]);
    assert!(refusal(profile(&[("O", 0, 0), ("C", 1, 1)])).contains("profile 1: event 2 closes"));
    assert!(refusal(profile(&[("O", 0, 7)])).contains("frame 7 is missing"));
}

#[test]
fn an_export_beside_its_recording_is_counted_once() {
    let (scratch, recording) = (Scratch::new(), fixture("jvm/jdk8-huge.jfr.xz"));
    let export = scratch.write("export.json", call("export -f speedscope", &[&recording]).stdout);
    assert_eq!(json("top", &[&export])["metric"], json!({"name": "cpu", "unit": "samples"}));
    assert_eq!(json("top", &[&export, &recording])["total"], 281);
}
