//! `run --native` on C with OpenMP, Fortran with MPI, Rust and a JVM.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::common::{self, causes, fact, find, list};
use crate::runs::{Case, Run};
use crate::{jdks, programs, turns};

const BUILT: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/native");

/// Not even CI can lift a kernel's ban on perf.
static CAN_SAMPLE: LazyLock<bool> = LazyLock::new(|| {
    let probe =
        Command::new("perf").args(["record", "-q", "-e", "cpu-clock:k", "-o", "/dev/null", "true"]).output();
    assert!(
        probe.is_ok() || std::env::var_os("CI").is_none(),
        "CI needs perf; scripts/system-tools installs it"
    );
    probe.is_ok_and(|probe| probe.status.success())
});

fn can_sample() -> bool {
    turns::take();
    if !*CAN_SAMPLE {
        eprintln!("notice: skipped, since perf is missing or may not sample the kernel");
    }
    *CAN_SAMPLE
}

fn built(source: &str) -> String {
    let (name, language) = source.split_once('.').unwrap();
    let compiler = match language {
        "c" => "gcc -O2 -g -fopenmp",
        "f90" => "mpif90.mpich -O2 -g",
        _ => "rustc -O -g",
    };
    let (mut words, program) = (compiler.split(' '), format!("{BUILT}/{name}"));
    fs::create_dir_all(BUILT).unwrap();
    programs::succeed(
        Command::new(words.next().unwrap())
            .args(words)
            .arg(programs::example("native").join(source))
            .args(["-o", &program])
            .current_dir(BUILT),
    );
    program
}

/// A `perf` ahead on the path keeps a copy of the stream.
fn record(name: &str, command: &[&str]) -> Run {
    let mut case = Case::new(name).args(&["--native", "--"]).args(command);
    let (wrapper, path) = (case.scratch.join("perf"), std::env::var("PATH").unwrap());
    fs::write(&wrapper, format!("#!/bin/sh\nPATH='{path}' perf \"$@\" | tee perf.data\n")).unwrap();
    fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
    case.command.env("PATH", format!("{}:{path}", case.scratch.display())).env("OMP_NUM_THREADS", "2");
    let run = case.run();
    assert!(run.status == Some(0));
    run
}

/// perf counts an inlined function's samples in the function around it. `name` calls no other that is not inlined or in a library.
fn assert_totals_are_perfs(run: &Run, program: &str, (symbol, name): (&str, &str)) {
    let module = Path::new(program).file_name().unwrap().to_str().unwrap();
    let words =
        "report --stdio --no-children -g none -n --no-inline --sort dso,sym,comm -t | -i perf.data --comms"
            .split(' ');
    let report =
        Command::new("perf").args(words).arg(module).current_dir(&run.scratch).output().unwrap().stdout;
    let report = String::from_utf8(report).unwrap();
    let rows = report
        .split("cpu-clock")
        .nth(1)
        .unwrap()
        .split("# Samples")
        .next()
        .unwrap()
        .lines()
        .filter(|line| !line.starts_with('#') && line.contains('|'));
    let rows = Vec::from_iter(rows.map(|row| Vec::from_iter(row.split('|').map(str::trim))));
    let theirs = |part: &str| {
        rows.iter().filter(|row| row[3].contains(part)).map(|row| row[1].parse::<u64>().unwrap()).sum::<u64>()
    };

    let thread = format!("*{module} thread *");
    let ours = |more: &[&str]| {
        let words =
            [&["--metric", "cpu-clock samples", "--thread", &thread], more, &[run.folder.to_str().unwrap()]]
                .concat();
        common::json("tree --view flat --depth 3 -n 0", &words)["rows"].take()
    };
    let in_module = |rows: &Value| find(rows, "name", program)["values"][1].clone();
    let of_module: u64 =
        rows.iter().filter(|row| row[2] == module).map(|row| row[1].parse::<u64>().unwrap()).sum();
    assert_eq!(
        [&ours(&[])[0]["values"][0], &in_module(&ours(&[])), &in_module(&ours(&["--focus", name]))],
        [theirs(""), of_module, theirs(symbol)].map(Value::from).each_ref(),
        "{report}"
    );
}

fn first_hot_spot(report: &Value) -> Value {
    let spot = &report["hot_spots"][0];
    json!([spot["method"], spot["location"]["file"], spot["location"]["line"]])
}

/// The machine's speed drifts between runs, so the fastest of three of each tells the twin's gain.
fn assert_skew(uneven: &Run, even: &Run, command: &[&str], late: &str, procedures: &[&str]) {
    let report = uneven.report();
    assert!(procedures.iter().any(|name| causes(&report) == [format!("worker-skew {name}")]), "{report:#}");
    assert_eq!(causes(&even.report()), [""; 0]);
    assert_eq!(fact(&report["findings"][0], "late"), late);
    let seconds = |output: &str| output.split(' ').next().unwrap().parse::<f64>().unwrap();
    let fastest = |variant| {
        let run = |_| {
            Command::new(command[0])
                .args(&command[1..])
                .arg(variant)
                .env("OMP_NUM_THREADS", "2")
                .output()
                .unwrap()
                .stdout
        };
        (0..3).map(run).map(|output| seconds(&String::from_utf8_lossy(&output))).fold(f64::MAX, f64::min)
    };
    let saved = fact(&report["findings"][0], "saving_seconds").as_f64().unwrap() / seconds(&uneven.stdout);
    if jdks::is_full_sweep() {
        let gained = 1.0 - fastest("even") / fastest("uneven");
        println!("{saved:.3} is to be saved, and {gained:.3} was gained");
        assert!((saved / gained - 1.0).abs() < 0.25);
    }
    // Of parts of 1 and 9, the mean is 4 less than the larger.
    assert!((saved * 9.0 / 4.0 - 1.0).abs() < 0.25, "{saved}");
}

#[test]
fn an_uneven_openmp_loop() {
    let Some(program) = can_sample().then(|| built("rows.c")) else { return };
    let [uneven, even] =
        ["uneven", "even"].map(|variant| record(&format!("rows-{variant}"), &[&program, variant]));
    assert_totals_are_perfs(&uneven, &program, ("relax", "relax"));
    assert_skew(&uneven, &even, &[&program], "rows thread 1", &["relax", "step"]);
    fs::remove_file(&program).unwrap();
    let report = common::json("report", &[&uneven.folder]);
    assert_eq!(first_hot_spot(&report), json!(["step", "rows.c", 7]));
    let slept = find(&report["time"]["states"], "state", "sleep")["seconds"].as_f64().unwrap();
    assert!((0.29..0.4).contains(&slept), "{slept}");
    assert!(common::call("check", &[&uneven.folder]).status.success());
}

#[test]
fn uneven_mpi_ranks() {
    let Some(program) = can_sample().then(|| built("cells.f90")) else { return };
    let command = ["mpirun.mpich", "-n", "2", &program];
    let [uneven, even] = ["uneven", "even"]
        .map(|variant| record(&format!("cells-{variant}"), &[&command[..], &[variant]].concat()));
    assert_totals_are_perfs(&uneven, &program, ("MAIN__", "MAIN__"));
    assert_skew(&uneven, &even, &command, "rank 1", &["solver::smooth"]);
    assert_eq!(first_hot_spot(&uneven.report()), json!(["solver::smooth", "cells.f90", 9]));

    let (hotseam, shared) = (env!("CARGO_BIN_EXE_hotseam"), uneven.scratch.join("shared"));
    programs::succeed(
        Command::new(command[0])
            .args(["-n", "2", hotseam, "run", "--native", "-o"])
            .arg(&shared)
            .args(["--", &program, "uneven"]),
    );
    assert_eq!(fact(&common::json("report", &[&shared])["findings"][0], "late"), "rank 1");
    assert_eq!(common::json("top --rank 1", &[&shared])["rows"][0]["name"], "solver::smooth");
}

#[test]
fn a_rust_program_whose_time_is_in_the_standard_library() {
    let Some(program) = can_sample().then(|| built("words.rs")) else { return };
    let run = record("words", &[&program]);
    assert_eq!(
        (&*run.stdout, first_hot_spot(&run.report())),
        ("15000 words\n", json!(["words::is_known", "words.rs", 5]))
    );
    assert_totals_are_perfs(&run, &program, ("is_known", "words::is_known"));
}

#[test]
fn a_jvms_stacks_go_on_into_zlib_and_its_own_routines() {
    for jdk in jdks::usually(&[17]).into_iter().filter(|_| can_sample()) {
        let run = Case::on(jdk, "native").args(&["--native"]).java(jdk, "TimeMix 5").run();
        assert_eq!(run.processes().len(), 1);
        let below = |method: &str, part: &str| {
            let top =
                common::json(&format!("top -n 0 --metric wall --focus TimeMix.{method}"), &[&run.folder]);
            let rows = list(&top["rows"])
                .iter()
                .filter(|row| row["descriptor"].is_null() && row["name"].as_str().unwrap().contains(part));
            rows.map(|row| row["inclusive_share"].as_f64().unwrap()).fold(0.0, f64::max)
        };
        let shares = [below("compress", "deflate"), below("copy", "opy"), below("compute", "deflate")];
        assert!(shares[0] > 0.5 && shares[1] > 0.3 && shares[2] == 0.0, "JDK {}: {shares:?}", jdk.version);
        // One thread works for 5 s, whatever perf adds below its frames.
        let working =
            common::json("top --metric wall --thread main", &[&run.folder])["total"].as_f64().unwrap() / 1e9;
        assert!((4.5..6.0).contains(&working), "{working}");
        assert!(
            common::json("top --metric cpu-clock --thread C1*", &[&run.folder])["total"].as_f64() > Some(0.0)
        );
    }
}

#[test]
fn without_perf_the_program_does_not_start() {
    turns::share();
    let mut case = Case::new("no-perf").args(&["--native", "--", "/bin/echo", "started"]);
    case.command.env("PATH", "/nowhere");
    let run = case.run();
    assert!(
        run.status == Some(1)
            && run.stdout.is_empty()
            && run.stderr.contains("apt install linux-perf")
            && !run.folder.exists()
    );
    assert!(Case::new("no-jvm").args(&["--", "true"]).run().stderr.contains("--native"));
}
