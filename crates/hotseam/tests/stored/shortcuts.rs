//! The faster and the leaner ways to read give the answers of the plain one.

use std::path::Path;

use serde_json::Value;

use crate::common::*;

#[test]
fn a_flat_reading_gives_the_top_of_the_whole_tree() {
    let mut recordings = files_in(&fixture("jvm"), ".jfr.xz");
    // Spark has classes of one name under several loaders.
    recordings.extend(corpus("engines/jfr/spark430-huge-compiled-jdk17.jfr"));
    recordings.extend(
        corpus("jvm/jdk21-javac.jfr").into_iter().chain(corpus("public/jfr/grafana-async-profiler.jfr.gz")),
    );
    for recording in recordings {
        // A filter needs the callers, and this one keeps every sample.
        assert_eq!(
            json("top -n 0", &[&recording]),
            json("top -n 0 --focus *", &[&recording]),
            "{recording:?}"
        );
    }
}

fn joined(names: &[&str], kind: &str) -> Vec<u8> {
    names.iter().flat_map(|name| unpacked(&fixture(&format!("jvm/{name}.{kind}.xz")))).collect()
}

fn output_in(folder: &Path, words: &str, threads: u32) -> Vec<u8> {
    let mut command = hotseam();
    let output = command
        .current_dir(folder)
        .env("RAYON_NUM_THREADS", threads.to_string())
        .args(words.split(' '))
        .output()
        .unwrap();
    assert!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn large_inputs_read_by_process_give_the_answers_of_a_whole_reading() {
    let scratch = Scratch::new();
    let recordings =
        joined(&["jdk8-huge", "jdk17-lock", "jdk25-toobig", "jdk8-mega", "jdk17-garbage"], "jfr");
    let cut_recordings = [&recordings[..], &recordings[..40]].concat();
    for (folder, padding) in [("small", 0), ("large", 257 << 20)] {
        scratch.write(&format!("{folder}/all.jfr"), &cut_recordings);
        let logs = [joined(&["jdk8-mega"], "log"), vec![b' '; padding], joined(&["jdk8-huge"], "log")];
        scratch.write(&format!("{folder}/all.log"), logs.concat());
    }
    for words in
        ["report --all --json all.jfr all.log", "jit -n 0 --json all.jfr all.log", "jit --json all.log"]
    {
        let answer =
            |folder| serde_json::from_slice::<Value>(&output_in(&scratch.path(folder), words, 2)).unwrap();
        assert_eq!(answer("large"), answer("small"), "{words}");
    }
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let scratch = Scratch::new();
    let [recording, log] = ["jfr", "log"].map(|kind| joined(&["jdk8-huge", "jdk8-mega"], kind));
    // Enough for several pieces of the log.
    scratch.write("all.log", log.repeat((13 << 20) / log.len() + 1));
    scratch.write("all.jfr", recording.repeat(3));
    for command in ["top -n 0 --json", "export --format folded", "jit -n 0 --json", "report --all --json"] {
        let output = |threads| output_in(&scratch.path("."), &format!("{command} all.jfr all.log"), threads);
        assert!(output(1) == output(5), "{command}");
    }
}

#[test]
fn a_window_that_skips_chunks_has_the_samples_of_a_whole_reading() {
    let scratch = Scratch::new();
    let all =
        [scratch.write("all.jfr", joined(&["jdk8-huge", "jdk17-lock", "jdk25-toobig", "jdk8-mega"], "jfr"))];
    for window in ["--to 2", "--from 1 --to 2.5", "--from 20"] {
        // A filter on threads needs every chunk.
        let [skipping, whole] =
            ["", " --thread *"].map(|more| json(&format!("top -n 0 {window}{more}"), &all));
        assert!(skipping["rows"] == whole["rows"] && whole["total"].as_f64() > Some(0.0), "{window}");
    }
}
