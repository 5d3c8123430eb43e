//! Other profilers read what hotseam writes, and hotseam reads what they write.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};

use crate::common::*;
use crate::rust_programs::EXAMPLES;
use crate::turns;

/// The output of another tool. If it cannot run here the test skips, but never in CI.
fn output_of(command: &mut Command) -> Option<Vec<u8>> {
    let outcome = command.stderr(Stdio::inherit()).output().ok().filter(|output| output.status.success());
    if outcome.is_none() {
        assert!(std::env::var_os("CI").is_none(), "{command:?} failed");
        let _ = writeln!(std::io::stderr(), "notice: skipping a test, since {command:?} failed");
    }
    outcome.map(|output| output.stdout)
}

#[test]
fn pprof_agrees_with_top_on_an_export_and_on_its_own_file() {
    turns::share();
    let (scratch, go) = (Scratch::new(), std::env::var_os("HOTSEAM_TEST_GO").unwrap_or("go".into()));
    if output_of(Command::new(&go).arg("version")).is_none() {
        return;
    }
    let [recording, of_go] = ["jvm/jdk8-mega.jfr.xz", "other/go.pb.gz"].map(fixture);
    let export = scratch.write("export.pb.gz", call("export --format pprof", &[&recording]).stdout);
    for (ours, theirs, unit) in [(&recording, &export, "count"), (&of_go, &of_go, "ns")] {
        let options = ["tool", "pprof", "-top", "-nodefraction=0", "-symbolize=none", "-unit", unit];
        let report = String::from_utf8(
            output_of(Command::new(&go).args(options).arg(theirs)).expect("pprof reads it"),
        )
        .unwrap();
        let number = |word: &str| word.trim_end_matches(char::is_alphabetic).parse::<f64>().unwrap();
        let rows = report
            .lines()
            .skip_while(|line| !line.contains("flat%"))
            .skip(1)
            .map(|line| Vec::from_iter(line.split_whitespace()));
        let by_pprof: BTreeMap<_, _> =
            rows.map(|words| (words[5], [number(words[0]), number(words[3])])).collect();

        let top = json("top -n 0", &[ours]);
        assert_eq!(by_pprof.values().map(|[flat, _]| flat).sum::<f64>(), top["total"].as_f64().unwrap());
        for row in &list(&top["rows"])[..5] {
            assert_eq!(
                by_pprof[row["name"].as_str().unwrap()],
                ["exclusive", "inclusive"].map(|side| row[side].as_f64().unwrap()),
                "{row}"
            );
        }
    }
}

#[test]
fn a_perf_recording_of_a_rust_program_opens() {
    turns::share();
    let scratch = Scratch::new();
    let perf = |words: &str| {
        let mut command = Command::new("perf");
        command
            .current_dir(scratch.path(""))
            .env("PERF_BUILDID_DIR", scratch.path("cache"))
            .args(words.split(' '));
        command
    };
    let Some(_) =
        output_of(perf("record -q -e cpu-clock -g -o perf.data --").arg(EXAMPLES.join("expression_engine")))
    else {
        return;
    };
    assert!(failure(1, "top", &[scratch.path("perf.data")]).contains("perf script -i"));
    let periods = String::from_utf8(output_of(&mut perf("script -i perf.data -F period")).unwrap()).unwrap();
    let total: f64 = periods.split_whitespace().map(|period| period.parse::<f64>().unwrap()).sum();
    for script in ["script -i perf.data", "script -i perf.data --no-demangle"] {
        let top = json("top", &[scratch.write("perf.txt", output_of(&mut perf(script)).unwrap())]);
        assert_eq!((top["total"].as_f64(), list(&top["warnings"]).len()), (Some(total), 0), "{top}");
        assert!(
            list(&top["rows"])
                .iter()
                .any(|row| row["name"].as_str().unwrap().contains("expression_engine::")),
            "{top}"
        );
    }
}
