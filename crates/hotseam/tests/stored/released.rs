//! What earlier releases stored still opens, whole. What hotseam concludes from it may improve.

use std::path::PathBuf;

use serde_json::Value;

use crate::common::*;

/// An archive of `tests/data/released`, which is named for the commit whose binary wrote it.
fn extracted(scratch: &Scratch, commit: &str) -> impl Fn(&str) -> [PathBuf; 1] + use<> {
    let (archive, folder) =
        (std::fs::File::open(fixture(&format!("released/{commit}.zip"))).unwrap(), scratch.path(""));
    zip::ZipArchive::new(archive).unwrap().extract(&folder).unwrap();
    move |name| [folder.join(name)]
}

fn assert_has_keys(stored: &Value, now: &Value, place: &str) {
    match (stored, now) {
        (Value::Object(stored), Value::Object(now)) => stored.iter().for_each(|(key, value)| {
            assert_has_keys(value, now.get(key).unwrap_or_else(|| panic!("{place}.{key} is gone")), key)
        }),
        (Value::Array(stored), Value::Array(now)) if place != "value" => {
            stored.iter().zip(now).for_each(|(stored, now)| assert_has_keys(stored, now, place))
        }
        _ => {}
    }
}

/// Nothing new is lost in reading, the JSON keeps its keys, and the cause is still found.
fn assert_opens(stored: &[PathBuf], inputs: &[PathBuf]) {
    let (stored, now): (Value, _) =
        (serde_json::from_slice(&unpacked(&stored[0])).unwrap(), json("report", inputs));
    assert_has_keys(&stored, &now, "report");
    assert_eq!((causes(&now), &now["warnings"]), (causes(&stored), &stored["warnings"]));
}

#[test]
fn a_run_folder_its_tables_and_a_trace() {
    let scratch = Scratch::new();
    let file = extracted(&scratch, "920bf80");
    for name in ["run", "tables"] {
        assert_opens(&file("report.json"), &file(name));
        // As `jfr summary` counts them.
        assert_eq!(json("top", &file(name))["total"], 108);
    }
    let trace: Value = serde_json::from_slice(&unpacked(&file("trace.json")[0])).unwrap();
    let contexts = list(&trace["threads"]).iter().flat_map(|thread| list(&thread["contexts"]));
    let calls = contexts.map(|context| context["calls"].as_u64().unwrap()).sum::<u64>();
    assert_eq!(json("top --metric calls", &file("trace.json"))["total"], calls);
}

#[test]
fn a_run_folder_with_thread_samples_and_native_samples() {
    let scratch = Scratch::new();
    let file = extracted(&scratch, "ed8b674");
    let manifest: Value = serde_json::from_slice(&unpacked(&file("run/manifest.json")[0])).unwrap();
    let lines = |role, kind: &str| {
        let path = find(&manifest["processes"][0]["files"], "role", role)["path"].as_str().unwrap();
        let text = String::from_utf8(unpacked(&file(&format!("run/{path}"))[0])).unwrap();
        Vec::from_iter(text.lines().filter_map(|line| Some(line.strip_prefix(kind)?.to_owned())))
    };
    for name in ["run", "tables"] {
        assert_opens(&file("run/report.json"), &file(name));
        let total = |metric: &str| {
            json("top", &["--metric".into(), metric.into(), file(name)[0].clone()])["total"].take()
        };
        // As `jfr summary` counts them.
        assert_eq!(total("cpu"), 3);
        assert_eq!(total("cpu-clock samples"), lines("native-samples", "sample\t").len());
    }
    // The program timed its loop at 3,453 ms.
    let worked = json("top --thread main", &file("run"))["total"].as_f64().unwrap();
    assert!((3.453e9..3.6e9).contains(&worked), "{worked}");
}
