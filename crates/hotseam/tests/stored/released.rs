//! What earlier releases stored still opens, whole.

use serde_json::Value;

use crate::common::*;

/// Later releases may add keys and reword sentences.
fn assert_reproduced(stored: &Value, now: &Value, place: &str) {
    const PROSE: [&str; 5] = ["text", "title", "advice", "what", "how_to_record"];
    match (stored, now) {
        (Value::Object(stored), Value::Object(now)) => {
            for (key, value) in stored {
                let again = now.get(key).unwrap_or_else(|| panic!("{place}.{key} is gone"));
                if !PROSE.contains(&&**key) {
                    assert_reproduced(value, again, &format!("{place}.{key}"));
                }
            }
        }
        (Value::Array(stored), Value::Array(now)) if stored.len() == now.len() => {
            stored.iter().zip(now).for_each(|(stored, now)| assert_reproduced(stored, now, place));
        }
        (Value::Number(a), Value::Number(b)) => {
            assert!((a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 1e-9, "{place}: {a}, now {b}")
        }
        _ => assert_eq!(stored, now, "{place}"),
    }
}

#[test]
fn the_files_of_format_1() {
    let scratch = Scratch::new();
    let archive = std::fs::File::open(fixture("released/1.zip")).unwrap();
    zip::ZipArchive::new(archive).unwrap().extract(scratch.path("")).unwrap();
    let answer = |words: &str| -> Value {
        serde_json::from_slice(
            &hotseam()
                .current_dir(scratch.path(""))
                .args(words.split(' '))
                .arg("--json")
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap()
    };
    let stored: Value = serde_json::from_slice(&unpacked(&scratch.path("report.json"))).unwrap();
    assert_reproduced(&stored, &answer("report run"), "run");

    let of_tables = answer("report tables");
    for key in ["findings", "hot_methods", "warnings"] {
        assert_reproduced(&stored[key], &of_tables[key], key);
    }
    // As `jfr summary` counts them.
    assert_eq!([&answer("top run")["total"], &answer("top tables")["total"]], [108, 108]);

    let trace: Value = serde_json::from_slice(&unpacked(&scratch.path("trace.json"))).unwrap();
    let contexts = list(&trace["threads"]).iter().flat_map(|thread| list(&thread["contexts"]));
    assert_eq!(
        answer("top trace.json --metric calls")["total"],
        contexts.map(|context| context["calls"].as_u64().unwrap()).sum::<u64>()
    );
}
