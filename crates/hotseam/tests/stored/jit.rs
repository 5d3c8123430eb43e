//! `JitReport`s and stories, against what the logs' own lines say.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::common::*;

/// Counts `<nmethod>` lines by tier with plain string search, apart from the reader.
fn installed_by_tier(log: &str) -> [u64; 2] {
    let compiled = || {
        log.lines().filter(|line| {
            line.starts_with("<nmethod ")
                && line.ends_with("/>")
                && line.to_lowercase().contains("compiler='c")
        })
    };
    let by_c2 = compiled().filter(|line| line.to_lowercase().contains("compiler='c2'")).count() as u64;
    [compiled().count() as u64 - by_c2, by_c2]
}

#[test]
fn every_log_from_jdk_7_to_25_gives_its_compiles() {
    let Some(data) = corpus("") else { return };
    for file in ["jvm", "jvm/damaged", "public/logcompilation"]
        .iter()
        .flat_map(|folder| files_in(&data.join(folder), ".log.xz"))
    {
        let answer = json("jit --limit 0", &[&file]);
        let sum =
            |key| list(&answer["methods"]).iter().filter_map(|method| method[key].as_u64()).sum::<u64>();
        let log = String::from_utf8_lossy(&unpacked(&file)).into_owned();
        assert_eq!(
            [sum("c1_compilation_count"), sum("c2_compilation_count")],
            installed_by_tier(&log),
            "{}",
            file.display()
        );
        let is_damaged = file.to_str().unwrap().contains("kill9");
        assert_eq!(answer["warnings"].to_string().contains("JIT log is not closed"), is_damaged);
        assert!(!answer["warnings"].to_string().contains("garbled"), "{}", file.display());
    }
}

#[test]
fn a_report_has_each_field_with_its_basis() {
    let answer = json("jit --limit 0", &[fixture("jvm/jdk8-huge.jfr.xz"), fixture("jvm/jdk8-huge.log.xz")]);
    let huge = &answer["methods"][0];
    let expected = json!({"target_method": "HugeMethod.huge", "descriptor": "(I)I", "total_invocations": 67_821, "highest_tier_achieved": 0,
        "c1_compilation_count": 0, "c2_compilation_count": 0, "is_inlined": false, "inlining_reason": "hot method too big"});
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&huge[key], value, "{key}"));
    assert_eq!(
        (&huge["basis"]["total_invocations"], &huge["basis"]["c2_compilation_count"]),
        (&json!("lower-bound"), &json!("measured"))
    );
}

#[test]
fn missing_events_are_not_zero() {
    let huge = json("jit", &[fixture("jvm/jdk8-huge.jfr.xz")])["methods"][0].take();
    for key in ["total_invocations", "highest_tier_achieved", "c1_compilation_count", "c2_compilation_count"]
    {
        assert_eq!((&huge[key], &huge["basis"][key]), (&Value::Null, &json!("unavailable")), "{key}");
    }
}

#[test]
fn method_timing_gives_exact_counts() {
    let Some(file) = corpus("jvm/jdk25-methodtiming.jfr") else { return };
    let answer = json("jit --method Names.over", &[file]);
    assert_eq!(
        (&answer["methods"][0]["total_invocations"], &answer["methods"][0]["basis"]["total_invocations"]),
        (&json!(20_000_000), &json!("measured"))
    );
}

#[test]
fn lambdas_and_unusual_names_join_on_every_jdk() {
    let Some(folder) = corpus("jvm") else { return };
    for jdk in [8, 11, 17, 25] {
        let answer = json(
            "jit --limit 0",
            &[folder.join(format!("jdk{jdk}-names.jfr")), folder.join(format!("jdk{jdk}-names.log.xz"))],
        );
        let mut rows = BTreeMap::new();
        for method in list(&answer["methods"])
            .iter()
            .filter(|method| method["target_method"].as_str().unwrap().starts_with("Names$$Lambda"))
        {
            *rows.entry(method["descriptor"].to_string()).or_insert(0) += 1;
            assert!(
                method["total_invocations"].is_u64() && method["is_inlined"] == true,
                "JDK {jdk}: {method}"
            );
        }
        assert_eq!(rows.into_values().collect::<Vec<_>>(), [1], "JDK {jdk}");
        assert_eq!(
            find(&answer["methods"], "target_method", "Names.größe\u{1d465}")["bytes"],
            7,
            "JDK {jdk}"
        );
    }
}

#[test]
fn a_story_has_compiles_in_order_and_reasons_in_plain_words() {
    let inputs = [fixture("jvm/jdk8-mega.jfr.xz"), fixture("jvm/jdk8-mega.log.xz")];
    let story = json("jit --method megamorphic::sumPlanted", &inputs)["methods"][0].take();
    let compiled = list(&story["history"]).iter().filter(|event| event["kind"] == "compiled");
    assert_eq!(compiled.map(|event| event["tier"].as_u64().unwrap()).collect::<Vec<_>>(), [3, 3, 4, 4]);
    assert_eq!(
        (&story["calls"][0]["reason"], &story["calls"][0]["line"]),
        (&json!("virtual call"), &json!(19))
    );
    assert!(text("jit --method sumPlanted", &inputs).contains("no one or two receiver classes"));
    assert!(failure(1, "jit --method NoSuchMethod", &inputs).contains("NoSuchMethod"));
}

#[test]
fn a_log_as_people_save_it_gives_the_same_answer() {
    let clean = String::from_utf8(unpacked(&fixture("jvm/jdk8-mega.log.xz"))).unwrap();
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        clean.replace('\n', "\r\n").into_bytes(),
        utf16,
        format!(
            "Starting the service\n\n{}",
            clean.replace("</task>\n", "</task>\n\n  call <init> </parse>\n")
        )
        .into_bytes(),
        clean.replace("stamp='0.", "stamp='0,").replace("stamp='1.", "stamp='1,").into_bytes(),
    ];
    let scratch = Scratch::new();
    let answer = |bytes: &[u8]| {
        json(
            "jit --method Megamorphic --limit 0",
            &[fixture("jvm/jdk8-mega.jfr.xz"), scratch.write("log", bytes)],
        )
    };
    let expected = answer(clean.as_bytes());
    variants
        .iter()
        .enumerate()
        .for_each(|(index, bytes)| assert!(answer(bytes) == expected, "variant {index}"));
}
