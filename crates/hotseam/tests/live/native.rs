//! `run --native` on C with OpenMP, Fortran with MPI, Rust and a JVM.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::common::{self, find};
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

pub fn can_sample() -> bool {
    turns::take();
    if !*CAN_SAMPLE {
        eprintln!("notice: skipped, since perf is missing or may not sample the kernel");
    }
    *CAN_SAMPLE
}

pub fn built(source: &str) -> String {
    let (name, language) = source.split_once('.').unwrap();
    let compiler = match language {
        "c" if name == "turns" => "mpicc.mpich -O2 -g",
        "c" => "gcc -O2 -g -fopenmp",
        "cpp" => "g++ -O2 -g -pthread",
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
pub fn record(name: &str, command: &[&str]) -> Run {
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

#[test]
fn each_languages_samples_add_up_as_perf_counts_them() {
    for (source, launcher, function) in [
        ("rows.c", &[][..], ("relax", "relax")),
        ("cells.f90", &["mpirun.mpich", "-n", "2"], ("MAIN__", "MAIN__")),
        ("words.rs", &[], ("is_known", "words::is_known")),
    ] {
        let Some(program) = can_sample().then(|| built(source)) else { return };
        assert_totals_are_perfs(
            &record(source, &[launcher, &[&program, "uneven"]].concat()),
            &program,
            function,
        );
    }
}

#[test]
fn a_jvm_is_one_process_with_both_kinds_of_sample() {
    for jdk in jdks::usually(&[17]).into_iter().filter(|_| can_sample()) {
        let run = Case::on(jdk, "native").args(&["--native"]).java(jdk, "TimeMix 2").run();
        assert_eq!([run.processes().len(), run.files("native-samples").len()], [1, 1]);
        find(&common::json("top -n 0", &[&run.folder])["rows"], "name", "TimeMix.main");
    }
}

const PYTHON: &str = "
def is_known(words, word): return word in words
def tally(count):
    words = list(range(5000))
    return sum(is_known(words, -1) for _ in range(count))
tally(20000)";
const JAVASCRIPT: &str = "
function is_known(words, word) { return words.join().includes(word); }
function tally(count) { const words = Array.from(Array(5000).keys()); while (count--) is_known(words, 'x'); }
tally(5000);";

#[test]
fn a_scripts_functions_are_seen_if_its_interpreter_names_them_and_are_said_to_be_unknown_if_not() {
    let python = std::env::var("HOTSEAM_TEST_PYTHON").unwrap_or("python3.12".into());
    for (interpreter, options, file, source) in [
        (&*python, "-Xperf", "tally.py", PYTHON),
        ("node", "--perf-basic-prof --interpreted-frames-native-stack --no-opt", "tally.js", JAVASCRIPT),
    ] {
        let Some(scratch) = can_sample().then(common::Scratch::new) else { return };
        let script = scratch.write(file, source).display().to_string();
        let report = |options: &str| {
            let words = [interpreter].into_iter().chain(options.split_whitespace()).chain([&*script]);
            let run = record(&format!("{file}-{}", options.len()), &Vec::from_iter(words));
            run.processes()
                .iter()
                .for_each(|one| _ = fs::remove_file(format!("/tmp/perf-{}.map", one["pid"])));
            (common::json("report", &[&run.folder]), common::text("export --format folded", &[&run.folder]))
        };
        let (named, stacks) = report(options);
        assert_eq!(find(&named["hot_spots"], "method", "is_known")["location"]["file"], file);
        assert!(
            stacks
                .lines()
                .any(|stack| stack.split_once("tally").is_some_and(|(_, rest)| rest.contains("is_known")))
        );
        let says_unknown =
            |report: &Value| report["unknowns"].to_string().contains("functions took the time");
        assert_eq!([says_unknown(&named), says_unknown(&report("").0)], [false, true]);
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
