//! Compiles as `-XX:+PrintCompilation`, `-Xlog:jit` and `jcmd Compiler.codelist` print them.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use crate::common::*;

/// From the log's `<nmethod>` lines, read here without hotseam.
fn installed_tiers(log: &Path) -> BTreeMap<u64, u64> {
    let number =
        |line: &str, key: &str| line.split_once(&format!(" {key}='"))?.1.split('\'').next()?.parse().ok();
    let text = String::from_utf8_lossy(&unpacked(log)).into_owned();
    let lines = text
        .lines()
        .filter(|line| line.starts_with("<nmethod ") && !line.contains("'c2n'") && !line.contains("'cnt'"));
    lines.filter_map(|line| Some((number(line, "compile_id")?, number(line, "level")?))).collect()
}

#[test]
fn the_text_and_the_log_agree_on_every_tier() {
    let Some(folder) = corpus("jvm") else { return };
    for text in files_in(&folder, ".stdout.txt.xz") {
        let installed = installed_tiers(Path::new(&text.to_str().unwrap().replace(".stdout.txt", ".log")));
        let answer = json("jit --limit 0 --method .", &[&text]);
        let events = list(&answer["methods"]).iter().flat_map(|method| list(&method["history"]));
        let printed: BTreeMap<_, _> =
            events.map(|event| (event["compile_id"].as_u64().unwrap(), event["tier"].as_u64())).collect();
        let (found, missing): (Vec<_>, Vec<_>) =
            installed.iter().partition(|(id, _)| printed.contains_key(id));
        assert!(found.iter().all(|&(id, &tier)| printed[id] == Some(tier)), "{text:?}");
        println!("{text:?}: {} agree, {} on garbled lines", found.len(), missing.len());

        // Whatever is missing stands on a line that another thread had begun.
        let lines = String::from_utf8_lossy(&unpacked(&text)).into_owned();
        for (id, _) in missing {
            let begins_a_line = |line: &str| {
                let words: Vec<_> = line.split_whitespace().collect();
                words.len() > 3
                    && words[0].parse::<u32>().is_ok()
                    && words[1] == id.to_string()
                    && line.matches("::").count() == 1
                    && line.ends_with(" bytes)")
            };
            assert!(!lines.lines().any(begins_a_line), "{text:?}: {id}");
        }
    }
}

fn methods(text: &str) -> Value {
    json("jit", &[Scratch::new().write("out.txt", text)])
}

#[test]
fn each_way_of_printing_gives_the_same_estimates() {
    let lines = [
        "   7       3       a.B::gr\\u00f6 (40 bytes)",
        "   8 %  !  4       a.B::gr\\u00f6 @ 2 (40 bytes)",
        "                      @ 20   a.B::big (459 bytes)   failed to inline: hot method too big",
        "   9       4       a.B::big (459 bytes)",
        "   9       4       a.B::big (459 bytes)   COMPILE SKIPPED: out of nodes",
        "                      @ 20   a.B::big (459 bytes)   callee is too large",
    ];
    for (compile, inlining) in [
        ("    125 ", ""),
        ("[0,125s][info ][jit,compilation] ", "[0,125s][debug][jit,inlining   ] "),
        ("", ""),
    ] {
        let text: String = lines
            .iter()
            .map(|line| {
                format!("{}{line}\r\nHello\r\n", if line.contains("   @") { inlining } else { compile })
            })
            .collect();
        let answer = methods(&text);
        let (small, big) = (
            find(&answer["methods"], "target_method", "a.B.grö"),
            find(&answer["methods"], "target_method", "a.B.big"),
        );
        let fields = [
            "descriptor",
            "highest_tier_achieved",
            "c1_compilation_count",
            "c2_failure_count",
            "inlining_reason",
            "bytes",
        ];
        assert_eq!(json!(fields.map(|field| &small[field])), json!([null, 4, 1, 0, null, 40]));
        assert_eq!(json!(fields.map(|field| &big[field])), json!([null, 0, 0, 1, "hot method too big", 459]));
        assert_eq!(
            (&small["basis"]["highest_tier_achieved"], &big["basis"]["is_inlined"]),
            (&"estimated".into(), &"estimated".into())
        );
        assert_eq!(
            list(&answer["warnings"])
                .iter()
                .filter(|warning| warning.to_string().contains("garbled"))
                .count(),
            0
        );
    }
}

#[test]
fn garbled_lines_are_counted_and_not_read() {
    let answer = methods(
        "71    3             a.B::f (15 bytes)\n   @ 10   a.C::1980  347       3       a.D::g (40 bytes)\n   @ 5   a.E\n",
    );
    assert_eq!(
        (list(&answer["methods"]).len(), &answer["methods"][0]["highest_tier_achieved"]),
        (1, &4.into())
    );
    assert!(answer["warnings"].to_string().contains("the first being line 2: 2"), "{answer}");
}

#[test]
fn the_text_gives_a_huge_method_its_size() {
    let Some(folder) = corpus("jvm") else { return };
    let report =
        json("report", &["jdk11-huge.jfr", "jdk11-huge.stdout.txt.xz"].map(|name| folder.join(name)));
    assert_eq!(
        find(&find(&report["findings"], "kind", "huge-method")["evidence"], "fact", "bytes")["value"],
        10_310
    );
}

#[test]
fn a_code_list_gives_the_tier_of_code_compiled_before_the_recording() {
    let Some(folder) = corpus("jvm") else { return };
    let tier = |names: &[&str]| {
        let answer = json("jit", &Vec::from_iter(names.iter().map(|name| folder.join(name))));
        find(&answer["methods"], "target_method", "Healthy.heavy")["highest_tier_achieved"].clone()
    };
    assert_eq!(
        (tier(&["jdk17-attach.jfr"]), tier(&["jdk17-attach.jfr", "jdk17-attach.codelist.txt"])),
        (json!(null), json!(4))
    );
}
