//! The JFR reader against the JDK's own.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::common::*;

/// The JDK's reader turns `/` into `.` in a class name, and a character beyond U+FFFF into two U+FFFD.
fn jdk_spelling(name: &Value, descriptor: &Value) -> String {
    let name = name.as_str().unwrap().replace('/', ".").replace(|c| c > '\u{ffff}', "\u{fffd}\u{fffd}");
    name + descriptor.as_str().unwrap_or_default()
}

fn assert_agrees_with_the_jdk(recording: &Path, expected: &Path) {
    let (expected, file): (Value, _) =
        (serde_json::from_slice(&unpacked(expected)).unwrap(), recording.display());
    let top = json("top --limit 0", &[recording]);
    assert_eq!(top["total"], expected["executionSamples"], "{file}");
    let rows: BTreeMap<_, _> =
        list(&top["rows"]).iter().map(|row| (jdk_spelling(&row["name"], &row["descriptor"]), row)).collect();
    for wanted in list(&expected["topByExclusive"]).iter().chain(list(&expected["topByInclusive"])) {
        let row =
            rows.get(wanted["method"].as_str().unwrap()).unwrap_or_else(|| panic!("{file} lacks {wanted}"));
        assert_eq!(
            (&row["exclusive"], &row["inclusive"]),
            (&wanted["exclusive"], &wanted["inclusive"]),
            "{file}: {wanted}"
        );
    }

    let count = |value: &Value| value.as_u64().unwrap_or(0);
    let mut compiles = BTreeMap::new();
    for method in list(&json("jit --limit 0", &[recording])["methods"]) {
        let [c1, c2, c1_failed, c2_failed] =
            ["c1_compilation_count", "c2_compilation_count", "c1_failure_count", "c2_failure_count"]
                .map(|key| count(&method[key]));
        if c1 + c2 + c1_failed + c2_failed > 0 {
            compiles.insert(
                jdk_spelling(&method["target_method"], &method["descriptor"]),
                [c1 + c1_failed, c2 + c2_failed, c1_failed + c2_failed],
            );
        }
    }
    let expected_compiles = expected["compiles"].as_object().unwrap();
    for (method, tiers) in expected_compiles {
        let wanted = [
            count(&tiers["tier1"]) + count(&tiers["tier2"]) + count(&tiers["tier3"]),
            count(&tiers["tier4"]),
            count(&tiers["failed"]),
        ];
        assert_eq!(compiles.get(method), Some(&wanted), "{file}: {method}");
    }
    assert_eq!(compiles.len(), expected_compiles.len(), "{file}");
}

fn assert_folder_agrees(folder: &Path, expected_suffix: &str, recording_suffix: &str) {
    for expected in files_in(folder, expected_suffix) {
        let recording = PathBuf::from(expected.to_str().unwrap().replace(expected_suffix, recording_suffix));
        assert_agrees_with_the_jdk(&recording, &expected);
    }
}

#[test]
fn kept_recordings_agree_with_the_jdk() {
    assert_folder_agrees(&fixture("jvm"), ".expected.json", ".jfr.xz");
}

#[test]
fn recordings_of_every_jdk_agree_with_the_jdk() {
    let Some(folder) = corpus("jvm") else { return };
    assert_folder_agrees(&folder, ".expected.json", ".jfr");
}

#[test]
fn large_and_joined_recordings_agree_with_the_jdk() {
    let Some(folder) = corpus("big") else { return };
    assert_folder_agrees(&folder, ".expected.json.xz", ".jfr.xz");
}

#[test]
fn every_public_writer_is_read() {
    let Some(folder) = corpus("public/jfr") else { return };
    for line in std::fs::read_to_string(folder.join("EXPECTED.tsv")).unwrap().lines().skip(1) {
        let columns: Vec<_> = line.split('\t').collect();
        let (file, samples, native) = (folder.join(columns[0]), columns[3], columns[6]);
        if columns[1] == "refused" {
            assert!(failure(1, "top", &[file]).contains("JFR format 0.9"));
            continue;
        }
        let top = json("top", &[&file]);
        match samples {
            "-" => assert!(top["warnings"].to_string().contains("damaged constant pools"), "{line}"),
            "0" => assert!(top["metric"]["name"] != "cpu", "{line}"),
            _ => assert_eq!(top["total"].to_string(), samples, "{line}"),
        }
        if !["-", "0"].contains(&native) {
            assert_eq!(json("top --metric native", &[&file])["total"].to_string(), native, "{line}");
        }
        assert!(json("report", &[&file])["findings"].is_array());
    }
}

#[test]
fn cpu_and_wall_samples_of_one_event_type_can_be_told_apart() {
    let Some(file) = corpus("public/jfr/grafana-async-profiler.jfr.gz") else { return };
    // `jfr print` shows 110 samples in STATE_DEFAULT, and 199,551 that are runnable or sleeping.
    assert_eq!(json("top --metric cpu", &[&file])["total"], 110);
    assert_eq!(json("top --metric wall", &[&file])["total"], 199_551);
}

#[test]
fn joined_recordings_keep_their_keys_and_processes_apart() {
    let parts = ["jvm/jdk8-huge.jfr.xz", "jvm/jdk25-toobig.jfr.xz", "jvm/jdk8-huge.jfr.xz"]
        .map(|name| unpacked(&fixture(name)));
    let scratch = Scratch::new();
    let report = json("report", &[scratch.write("joined", parts.concat())]);
    let samples: Vec<_> =
        list(&report["summary"]["processes"]).iter().map(|process| &process["samples"]).collect();
    assert_eq!(samples, [281, 247, 281]);
    assert_eq!(find(&report["findings"], "method", "HugeMethod.huge")["processes"], 2);
}

#[test]
fn every_packing_is_told_by_content() {
    let plain = unpacked(&fixture("jvm/jdk8-huge.jfr.xz"));
    let (first, second) = plain.split_at(plain.len() / 2);
    let gzip = |part: &[u8]| {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(part).unwrap();
        packer.finish().unwrap()
    };
    let lz4 = |part: &[u8]| {
        let mut packer = lz4_flex::frame::FrameEncoder::new(Vec::new());
        packer.write_all(part).unwrap();
        packer.finish().unwrap()
    };
    let zstd =
        |part: &[u8]| ruzstd::encoding::compress_to_vec(part, ruzstd::encoding::CompressionLevel::Fastest);
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("inner.jfr", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&plain).unwrap();
    let packed = [
        [gzip(first), gzip(second)].concat(),
        [lz4(first), lz4(second)].concat(),
        [zstd(first), zstd(second)].concat(),
        zip.finish().unwrap().into_inner(),
    ];
    let scratch = Scratch::new();
    for bytes in packed {
        let file = scratch.write("my rëcording.JFR", bytes);
        assert_eq!(json("top", &[&file])["total"], 281);
        let piped = hotseam().args(["top", "-"]).stdin(std::fs::File::open(file).unwrap()).output().unwrap();
        assert!(String::from_utf8_lossy(&piped.stdout).contains("281 samples"));
    }
}

#[test]
fn lost_cpu_time_samples_are_counted() {
    let Some(recording) = corpus("jvm/jdk25-cputime.jfr") else { return };
    // The sum of `lostSamples`, by `jfr print`.
    assert!(json("top", &[recording])["warnings"].to_string().contains("queue was full: 3\""));
}
