//! Bad input gives the file, the cause, and whatever was whole.

use crate::common::*;

#[test]
fn missing_empty_and_foreign_files_are_named_with_the_cause() {
    let scratch = Scratch::new();
    let cases = [
        (scratch.path("absent.jfr"), "No such file"),
        (scratch.write("empty.jfr", ""), "is empty"),
        (scratch.write("photo.jfr", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"), "not a format that hotseam reads"),
        (scratch.write("stub.jfr", b"FLR\0\0\x02\0\x01"), "cut short"),
        (scratch.write("folder/notes.md", "Hello").parent().unwrap().into(), "holds no file"),
    ];
    for (file, cause) in cases {
        let message = failure(1, "report", &[&file]);
        assert!(message.contains(file.to_str().unwrap()) && message.contains(cause), "{message}");
    }
}

#[test]
fn whole_chunks_before_a_cut_are_kept() {
    let (whole, next) =
        (unpacked(&fixture("jvm/jdk8-huge.jfr.xz")), unpacked(&fixture("jvm/jdk8-mega.jfr.xz")));
    let scratch = Scratch::new();
    let top = json("top", &[scratch.write("cut.jfr", [&whole[..], &next[..500]].concat())]);
    assert_eq!(top["total"], 281);
    assert!(
        top["warnings"][0]
            .as_str()
            .unwrap()
            .contains(&format!("cut.jfr: at byte {}: the file is cut short", whole.len())),
        "{top}"
    );
}

#[test]
fn an_id_past_the_limit_loses_only_its_line() {
    let scratch = Scratch::new();
    let log = String::from_utf8(unpacked(&fixture("jvm/jdk8-mega.log.xz"))).unwrap();
    let path = scratch.write("jit.log", &log);
    let sound = json("jit -n 0", &[&path]);
    scratch.write("jit.log", log.replacen("<klass ", "<klass id='4000000000' name='A'/>\n<klass ", 1));
    let damaged = json("jit -n 0", &[&path]);
    assert_eq!(damaged["methods"], sound["methods"]);
    assert!(
        damaged["warnings"][0].as_str().unwrap().ends_with("cut or garbled: 1"),
        "{}",
        damaged["warnings"]
    );
}

#[test]
fn leftovers_of_killed_jvms_give_what_they_hold() {
    let Some(folder) = corpus("jvm/damaged") else { return };
    let report = json("report", &[&folder]);
    let warnings = report["warnings"].to_string();
    for expected in [
        "jdk17-halt-chunk.jfr: at byte 0: the recorder stopped before",
        "jdk25-kill9-chunk.jfr: at byte 0: this chunk is unfinished",
        "jdk25-kill9.log.xz: the JIT log is not closed",
    ] {
        assert!(warnings.contains(expected), "{warnings}");
    }
    assert_eq!(report["hot_methods"]["methods"][0]["target_method"], "Healthy.heavy");
    assert!(failure(1, "top", &[folder.join("jdk17-halt-chunk.jfr")]).contains("before it first flushed"));
}

#[test]
fn a_run_folder_passes_over_unknown_roles_and_refuses_a_newer_format() {
    let scratch = Scratch::new();
    scratch.write("1/a.jfr", unpacked(&fixture("jvm/jdk8-huge.jfr.xz")));
    let manifest = r#"{"format_version": 1, "processes": [{"files": [{"path": "1/a.jfr", "role": "recording"}, {"path": "x", "role": "hologram"}]}]}"#;
    scratch.write("manifest.json", manifest);
    let top = json("top", &[scratch.path("")]);
    assert_eq!((&top["total"], list(&top["warnings"]).len()), (&281.into(), 0));
    scratch.write("manifest.json", manifest.replace(": 1,", ": 99,"));
    assert!(failure(1, "top", &[scratch.path("")]).contains("needs a newer hotseam"));
}
