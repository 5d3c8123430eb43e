//! Many processes on one machine, and the Parquet tables.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::common::*;

/// 15 hosts with the huge method, 10 with the megamorphic call, and one damaged recording: 51 files.
fn hosts(scratch: &Scratch) -> PathBuf {
    for (case, hosts) in [("jdk8-huge", 0..15), ("jdk8-mega", 15..25)] {
        let [recording, log] =
            ["jfr", "log"].map(|kind| unpacked(&fixture(&format!("jvm/{case}.{kind}.xz"))));
        for host in hosts {
            // Equal files would count once, so each host's clock begins at another tick.
            let mut recording = recording.clone();
            recording[55] ^= host;
            scratch.write(&format!("hosts/{host:02}/app.jfr"), recording);
            scratch
                .write(&format!("hosts/{host:02}/jit.log"), [log.clone(), vec![b'\n'; host.into()]].concat());
        }
    }
    scratch.write("hosts/bad/app.jfr", b"FLR\0\0\x02\0\x01");
    scratch.path("hosts")
}

fn tables(scratch: &Scratch, name: &str, inputs: &[impl AsRef<std::ffi::OsStr>]) -> PathBuf {
    text(&format!("export --format parquet -o {}", scratch.path(name).display()), inputs);
    scratch.path(name)
}

fn samples_of(case: &str) -> f64 {
    json("top", &[fixture(&format!("jvm/{case}.jfr.xz"))])["total"].as_f64().unwrap()
}

#[test]
fn each_process_is_joined_by_itself_and_a_bad_file_is_named() {
    let scratch = Scratch::new();
    let folder = hosts(&scratch);
    let report = json("report", &[&folder]);
    // Both findings need the log, so every recording has found its own.
    let [huge, mega] =
        ["huge-method", "megamorphic-call"].map(|kind| find(&report["findings"], "kind", kind));
    assert_eq!(
        json!([huge["processes"], mega["processes"], list(&report["summary"]["processes"]).len()]),
        json!([15, 10, 25])
    );
    assert_eq!(huge["share"], 15.0 * 281.0 / (15.0 * 281.0 + 10.0 * samples_of("jdk8-mega")));
    assert!(mega["costliest_in"][0]["source"].as_str().unwrap().ends_with("15/app.jfr"));
    assert!(
        report["warnings"][0].as_str().unwrap().contains("bad/app.jfr: at byte 0"),
        "{}",
        report["warnings"]
    );

    let one_core =
        hotseam().env("RAYON_NUM_THREADS", "1").args(["report", "--json"]).arg(&folder).output().unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&one_core.stdout).unwrap(), report);
    let (mut report, stored) = (report, json("report", &[tables(&scratch, "tables", &[&folder])]));
    // The tables hold nothing of single threads, or of the machine's load.
    for process in report["summary"]["processes"].as_array_mut().unwrap() {
        ["busiest_thread", "machine"].into_iter().for_each(|key| process[key] = Value::Null);
    }
    // They judge each process alone, so the copies that ran beside it count as others' load.
    report["summary"]["machine_was_slow"] = true.into();
    assert_eq!(stored, report);
    assert!(failure(2, "report --thread nobody", &[&folder]).contains("no thread matches"));
}

#[test]
fn a_filter_gives_many_files_the_answer_that_it_gives_a_few() {
    let scratch = Scratch::new();
    let folder = hosts(&scratch);
    let finding = |inputs: &[PathBuf]| {
        let found = json("report --focus HugeMethod.*", inputs)["findings"].clone();
        json!([list(&found).len(), found[0]["kind"], found[0]["share"]])
    };
    let few = ["00", "01", "02", "15", "16"].map(|host| folder.join(host));
    assert_eq!(finding(&[folder]), finding(&few));
    assert_eq!(finding(&few)[1], "huge-method");
}

#[test]
fn an_export_reads_back_to_the_same_answers() {
    let scratch = Scratch::new();
    let jvm =
        ["jvm/jdk8-mega.jfr.xz", "jvm/jdk8-mega.log.xz", "jvm/jdk25-toobig.jfr.xz"].map(fixture).to_vec();
    let others =
        ["other/go.pb.gz", "other/trace-events.json", "hpctoolkit/recursion", "engines/3.2.0-skewed.log"]
            .map(|name| vec![fixture(name)]);
    for (index, inputs) in [jvm].into_iter().chain(others).enumerate() {
        let copy = tables(&scratch, &index.to_string(), &inputs);
        let twice = tables(&scratch, &format!("{index}-again"), &[&copy]);
        let answers = |inputs: &[&Path]| {
            let rows = Vec::from_iter(
                list(&json("top -n 0", inputs)["rows"])
                    .iter()
                    .map(|row| json!([row["name"], row["exclusive"], row["inclusive"]])),
            );
            let findings = json("report --all", inputs)["findings"].clone();
            let findings = list(&findings).iter().map(|one| {
                json!([
                    one["kind"],
                    one["method"],
                    format!("{:.9}", one["share"].as_f64().unwrap()),
                    one["fix"]
                ])
            });
            json!([rows, Vec::from_iter(findings), json("jit -n 0", inputs)["methods"]])
        };
        let wanted = answers(&Vec::from_iter(inputs.iter().map(PathBuf::as_path)));
        assert_eq!((answers(&[&copy]), answers(&[&twice])), (wanted.clone(), wanted), "{inputs:?}");
        text(&format!("report --html {}", scratch.path("page.html").display()), &[&copy]);
    }
}

#[test]
fn tables_never_replace_anything_and_a_damaged_one_is_named() {
    let scratch = Scratch::new();
    let input = [fixture("other/stacks.folded")];
    let copy = tables(&scratch, "tables", &input);
    assert!(
        failure(1, &format!("export --format parquet -o {}", copy.display()), &input)
            .contains("already exists")
    );
    scratch.write("tables/stacks/part-0.parquet", &unpacked(&copy.join("stacks/part-0.parquet"))[..100]);
    assert!(failure(1, "top", &[&copy]).contains("stacks/part-0.parquet: "));
}

#[test]
fn a_wrong_bit_in_a_tables_footer_prints_no_panic() {
    let scratch = Scratch::new();
    let copy = tables(&scratch, "tables", &[fixture("other/stacks.folded")]);
    let sound = unpacked(&copy.join("stacks/part-0.parquet"));
    // The footer holds each column's offset and size, whose lowest bit is the sign.
    let messages = String::from_iter((sound.len() - 300..sound.len()).map(|position| {
        let mut damaged = sound.clone();
        damaged[position] ^= 1;
        scratch.write("tables/stacks/part-0.parquet", damaged);
        String::from_utf8(call("top", &[&copy]).stderr).unwrap()
    }));
    assert!(messages.contains("stacks/part-0.parquet: the file is damaged"), "{messages}");
    assert!(!messages.contains("panicked"), "{messages}");
}
