//! `hotseam run` leaves the program's behaviour alone and saves what it can, however the program ends.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command};

use serde_json::json;

use crate::jdks::{self, Jdk};
use crate::programs;
use crate::runs::{Case, Run};
use crate::turns;

/// The output of the JDK's own reader.
pub fn jfr(jdk: &Jdk, arguments: &[&str], recording: &Path) -> String {
    let output = Command::new(jdk.tool("jfr")).args(arguments).arg(recording).output().unwrap();
    assert!(output.status.success(), "jfr cannot read {}", recording.display());
    String::from_utf8(output.stdout).unwrap()
}

pub fn event_count(summary: &str, event: &str) -> u64 {
    let count = summary.lines().find_map(|line| line.trim().strip_prefix(event)?.strip_prefix(' '));
    count.unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

/// Waits for `Ending wait`, and returns the JVM's pid.
pub fn await_ready(hotseam: &mut Child) -> i32 {
    let mut line = String::new();
    BufReader::new(hotseam.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    line.strip_prefix("READY ").expect("the program did not get ready").trim().parse().unwrap()
}

pub fn signal(pid: i32, signal: i32) {
    // SAFETY: `kill` takes no pointers.
    assert_eq!(unsafe { libc::kill(pid, signal) }, 0);
}

fn assert_complete(run: &Run, jvms: usize) {
    assert_eq!(run.json("manifest.json")["warnings"], json!([]));
    assert_eq!(run.json("manifest.json")["exit_status"], json!(run.status));
    assert_eq!((run.processes().len(), run.files("recording").len()), (jvms, jvms));
}

#[test]
fn streams_status_and_options_are_the_programs_own() {
    turns::share();
    for jdk in jdks::only(jdks::ALL) {
        let mut case =
            Case::on(jdk, "plain with space, comma").java(jdk, "-Dline=2 Late Echo inherited line");
        case.command.env("JAVA_TOOL_OPTIONS", "'-Dinherited=1 1'");
        let run = case.run_while(|hotseam| hotseam.stdin.take().unwrap().write_all(b"typed\n").unwrap());

        assert_eq!((run.status, run.stdout.as_str()), (Some(7), "typed\n1 1\n2\n"));
        assert!(!run.stderr.contains("Picked up JAVA_TOOL_OPTIONS: -XX"));
        assert_complete(&run, 1);
        assert_eq!(run.processes()[0]["class_path"], json!([programs::classes()]));
        assert_eq!(run.folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
        assert!(fs::read_to_string(&run.files("jit-log")[0]).unwrap().trim_end().ends_with("</hotspot_log>"));
        let summary = jfr(jdk, &["summary"], &run.files("recording")[0]);
        assert!(event_count(&summary, "jdk.ActiveSetting") > 0);
        for private in ["jdk.InitialEnvironmentVariable", "jdk.InitialSystemProperty", "jdk.SystemProcess"] {
            assert_eq!(event_count(&summary, private), 0, "{private}");
        }
    }
}

#[test]
fn a_wrapper_may_start_jvms_of_every_version() {
    turns::share();
    let all = jdks::only(jdks::ALL);
    let Some(first) = all.first() else { return };
    let starts =
        all.iter().map(|jdk| format!("'{}' -cp classes Late Echo java.class.path;", jdk.tool("java")));
    let script = format!("cd \"$CLASSES/..\"; {} exit 9", starts.collect::<String>());
    let run = Case::new("wrapper").args(&["--no-jit-log"]).script(first, &script).run();

    assert_eq!((run.status, &run.stdout), (Some(9), &"classes\n".repeat(all.len())));
    assert_complete(&run, all.len());
    assert!(run.files("jit-log").is_empty());
    if cfg!(target_os = "linux") {
        for process in run.processes() {
            assert_eq!(process["class_path"], json!([programs::classes()]));
        }
    }
}

#[test]
fn the_users_own_recording_and_log_are_kept() {
    turns::share();
    for jdk in jdks::usually(&[8, 25]) {
        let theirs = "-XX:StartFlightRecording=filename=own.jfr -XX:FlightRecorderOptions=memorysize=20m \
                      -XX:LogFile=own-%p.log";
        let run = Case::on(jdk, "own-flags").java(jdk, &format!("{theirs} Late Ending return 0.2")).run();

        assert_complete(&run, 1);
        assert!(run.scratch.join("own.jfr").metadata().unwrap().len() > 0);
        let own_log = run.scratch.join(format!("own-pid{}.log", run.processes()[0]["pid"]));
        assert!(fs::read(own_log).unwrap() == fs::read(&run.files("jit-log")[0]).unwrap());
        assert!(run.stdout.contains("Started recording 1"));
    }
}

#[test]
fn interrupting_the_process_group_leaves_a_whole_recording() {
    turns::share();
    for jdk in jdks::usually(&[17]) {
        let case =
            Case::on(jdk, "ctrl-c").script(jdk, "\"$JAVA\" -cp \"$CLASSES\" Late Ending wait 0.2; exit 0");
        let run = case.run_while(|hotseam| {
            await_ready(hotseam);
            signal(-(hotseam.id() as i32), libc::SIGINT);
        });
        assert_complete(&run, 1);
        assert!(event_count(&jfr(jdk, &["summary"], &run.files("recording")[0]), "jdk.Compilation") > 0);
    }
}

#[test]
fn a_signal_reaches_the_jvm_even_behind_a_wrapper() {
    turns::share();
    for jdk in jdks::usually(&[11]) {
        for (name, start) in [("sigterm", "exec"), ("sigterm-wrapped", "")] {
            let script = format!("{start} \"$JAVA\" -cp \"$CLASSES\" Late Ending wait 0.2; exit 0");
            let run = Case::on(jdk, name).script(jdk, &script).run_while(|hotseam| {
                await_ready(hotseam);
                signal(hotseam.id() as i32, libc::SIGTERM);
            });
            assert_eq!(run.status, Some(143));
            assert_complete(&run, 1);
        }
    }
}

#[test]
fn kill_9_leaves_chunks_and_compiler_thread_logs() {
    for jdk in jdks::usually(&[8, 17]) {
        let case = Case::on(jdk, "killed").java(jdk, "Late Ending wait 1.5");
        let run = case.run_while(|hotseam| signal(await_ready(hotseam), libc::SIGKILL));

        assert_eq!(run.status, Some(137));
        assert!(run.warned("a crash, a halt or a kill"));
        assert!(run.files("recording").is_empty());
        // Older JDKs keep everything in memory until the end.
        assert_eq!(run.files("unfinished-chunk").len(), usize::from(jdk.version >= 17));
        let rescued = run.files("compiler-thread-log");
        assert!(!rescued.is_empty());
        assert!(rescued.iter().all(|log| !Path::new("/tmp").join(log.file_name().unwrap()).exists()));
    }
}

#[test]
fn a_crash_or_a_halt_leaves_a_chunk() {
    for jdk in jdks::usually(&[8, 21]) {
        for (ending, status) in [("crash", 134), ("halt", 4)] {
            let script = format!("ulimit -c 0; exec \"$JAVA\" -cp \"$CLASSES\" Late Ending {ending} 1.5");
            let run = Case::on(jdk, ending).script(jdk, &script).run();
            assert_eq!(run.status, Some(status));
            assert!(run.warned("ended without writing its recording"));
            assert!(fs::read(&run.files("unfinished-chunk")[0]).unwrap().starts_with(b"FLR\0"));
            assert_eq!(run.files("jit-log").len(), 1);
            assert_eq!(glob::glob(&format!("{}/*.jfr", run.scratch.display())).unwrap().count(), 0);
        }
    }
}

#[test]
fn a_jvm_that_outlives_the_command_is_left_running() {
    turns::share();
    for jdk in jdks::only(&[17]) {
        let script = "mkfifo ready; \"$JAVA\" -cp \"$CLASSES\" Late Ending wait 0.1 >ready 2>&1 & grep -m1 READY ready";
        let run = Case::on(jdk, "daemon").script(jdk, script).run();
        signal(run.stdout.trim().strip_prefix("READY ").unwrap().parse().unwrap(), libc::SIGTERM);
        assert!(run.warned("outlived the command"));
        assert_eq!(run.files("unfinished-chunk").len(), 1);
    }
}

#[test]
fn calls_are_counted_from_jdk_25_and_older_ones_say_so() {
    turns::share();
    for jdk in jdks::usually(&[11, 25]) {
        let case =
            Case::on(jdk, "count-calls").args(&["--count-calls", "Ending::spin", "--trace", "Ending::main"]);
        let run = case.java(jdk, "Ending return 0.1").run();
        assert_eq!(run.status, Some(0));
        if jdk.version < 25 {
            assert!(run.warned("--count-calls needs JDK 25") && run.warned("--trace needs JDK 25"));
        } else {
            assert_complete(&run, 1);
            let timing = jfr(jdk, &["print", "--events", "jdk.MethodTiming"], &run.files("recording")[0]);
            assert!(timing.contains("Ending.spin") && timing.contains("invocations = 1\n"), "{timing}");
        }
    }
}

#[test]
fn traced_calls_are_counted_in_the_graph() {
    turns::share();
    for jdk in jdks::only(&[25]) {
        let run =
            Case::on(jdk, "trace").args(&["--trace", "Ending::spin"]).java(jdk, "Ending return 0.3").run();
        assert_complete(&run, 1);
        assert!(run.folder.join("report.html").is_file());
        let graph = crate::common::text("graph", &[&run.folder]);
        let node = graph.lines().find(|line| line.contains("\"Ending.spin\\n"));
        assert!(node.is_some_and(|node| node.contains("\\n1 call")), "{graph}");
        assert!(graph.contains(", 1 call\""), "{graph}");
    }
}

#[test]
fn a_command_that_starts_no_jvm_says_so() {
    turns::share();
    let run = Case::new("no-jvm").args(&["--", "sh", "-c", "echo out; exit 5"]).run();
    assert_eq!((run.status, run.stdout.as_str()), (Some(5), "out\n"));
    assert!(run.warned("no JVM was recorded"));
}

#[test]
fn a_missing_command_exits_127_and_leaves_no_folder() {
    turns::share();
    let run = Case::new("not-found").args(&["--", "no-such-program"]).run();
    assert_eq!(run.status, Some(127));
    assert!(run.stderr.contains("no-such-program: command not found"));
    assert!(!run.folder.exists());
}

#[test]
fn a_folder_in_use_is_never_overwritten() {
    turns::share();
    let case = Case::new("in-use").args(&["--", "echo", "started"]);
    fs::create_dir(case.scratch.join("run")).unwrap();
    fs::write(case.scratch.join("run/manifest.json"), "earlier").unwrap();
    let run = case.run();
    assert_eq!((run.status, run.stdout.as_str()), (Some(1), ""));
    assert!(run.stderr.contains("already exists"));
    assert_eq!(fs::read_to_string(run.folder.join("manifest.json")).unwrap(), "earlier");
}
