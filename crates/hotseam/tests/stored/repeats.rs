//! What is given twice counts once, and a damaged manifest loses nothing.

use std::path::PathBuf;

use serde_json::json;

use crate::common::*;

/// As the JDK's reader counts them.
const SAMPLES: u32 = 281;

fn recording() -> Vec<u8> {
    unpacked(&fixture("jvm/jdk8-huge.jfr.xz"))
}

fn run_folder(scratch: &Scratch, pids: &[u32]) -> PathBuf {
    scratch.write("run/pid-1/one.jfr", recording());
    let process =
        |pid| json!({"pid": pid, "files": [{"path": format!("pid-{pid}/one.jfr"), "role": "recording"}]});
    let manifest =
        json!({"format_version": 1, "exit_status": 0, "processes": Vec::from_iter(pids.iter().map(process))});
    scratch.write("run/manifest.json", manifest.to_string());
    scratch.path("run")
}

#[track_caller]
fn assert_counted_once(inputs: &[&PathBuf], warning: &str) {
    let (top, report) = (json("top", inputs), json("report", inputs));
    assert_eq!([&top["total"], &report["summary"]["samples"]], [SAMPLES; 2], "{inputs:?}");
    assert!(
        [top, report].iter().all(|answer| answer["warnings"].to_string().contains(warning)),
        "{inputs:?}"
    );
}

#[test]
#[cfg(unix)]
fn a_link_a_member_a_copy_and_a_zip() {
    let scratch = Scratch::new();
    let (run, link) = (run_folder(&scratch, &[1]), scratch.path("latest"));
    std::os::unix::fs::symlink(&run, &link).unwrap();
    assert_counted_once(&[&scratch.path("")], "counted once");
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    std::io::Write::write_all(&mut packed, &recording()).unwrap();
    let zip = scratch.write("run.zip", zip_of(&[("run/one.jfr", &recording())]));
    for again in
        [&link, &run, &run.join("pid-1/one.jfr"), &scratch.write("copy.gz", packed.finish().unwrap()), &zip]
    {
        assert_counted_once(&[&run, again], "counted once");
        assert_counted_once(&[again, &run], "counted once");
    }
}

#[test]
fn a_stray_copy_in_a_run_folder_does_not_hide_the_listed_file() {
    let scratch = Scratch::new();
    let run = run_folder(&scratch, &[1]);
    // As a JVM that outlives the command leaves one, and as a user does.
    for copy in ["run/hotspot-pid-1-id-1.jfr", "run/a-copy.jfr"] {
        scratch.write(copy, recording());
        let top = json("top", &[&run]);
        assert_eq!((&top["total"], &top["warnings"]), (&json!(SAMPLES), &json!([])));
    }
}

#[test]
fn files_that_only_begin_alike_both_count() {
    let (scratch, start) = (Scratch::new(), "main;work 1\n".repeat(10_000));
    let files =
        [1, 2].map(|last| scratch.write(&format!("{last}.folded"), format!("{start}main;rest {last}\n")));
    assert_eq!(json("top", &files)["total"], 20_003);
}

#[test]
fn an_export_beside_its_recording() {
    for format in ["folded", "pprof", "parquet"] {
        let scratch = Scratch::new();
        let (original, export) = (scratch.write("all/one.jfr", recording()), scratch.path("all/export"));
        text(&format!("export --format {format} -o {}", export.display()), &[&original]);
        assert_counted_once(&[&scratch.path("all")], "counted once");
        if let Ok(bytes) = std::fs::read(&export) {
            let zip = scratch.write("all.zip", zip_of(&[("export", &bytes), ("one.jfr", &recording())]));
            assert_counted_once(&[&zip], "counted once");
        }
        let beside_another = json("top", &[export, fixture("jvm/jdk8-mega.jfr.xz")]);
        assert_eq!(beside_another["warnings"], json!([]));
    }
}

#[test]
fn a_manifest_that_is_cut_or_lacks_a_process() {
    let scratch = Scratch::new();
    let run = run_folder(&scratch, &[]);
    assert_counted_once(&[&run], "the manifest lacks process 1");
    scratch.write("run/manifest.json", r#"{"format_version": 1, "proce"#);
    assert_counted_once(&[&run], "manifest.json is damaged");
}
