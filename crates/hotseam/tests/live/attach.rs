//! `hotseam attach` explains a JVM that is already warm, and leaves every process as it found it.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::common::{self, find, list};
use crate::jdks::{self, Jdk};
use crate::programs;
use crate::recording::await_ready;
use crate::runs::{Case, Run};

const WITH_CODE_LIST: &[u32] = &[11, 17, 25];

fn one_or_all_with_code_list(version: u32) -> Vec<&'static Jdk> {
    jdks::usually(&[version]).into_iter().filter(|jdk| jdk.version > 8).collect()
}
pub const NOBODY: u32 = 65534;

/// A process that a test started. It is killed when the test ends.
struct Target(Child);

impl Target {
    fn start(command: &mut Command) -> Self {
        Self(command.stdin(Stdio::piped()).stdout(Stdio::null()).current_dir("/").spawn().unwrap())
    }

    /// Returns once the JVM has started up, which it shows by a thread that it starts late.
    fn jvm(command: &mut Command) -> Self {
        let target = Self::start(command);
        wait_until("the JVM is up", || {
            let threads = fs::read_dir(format!("/proc/{}/task", target.pid())).unwrap().flatten();
            let mut names = threads.flat_map(|thread| fs::read_to_string(thread.path().join("comm")));
            names.any(|name| name.starts_with("VM Periodic"))
        });
        target
    }

    fn java(jdk: &Jdk, line: &str) -> Self {
        Self::jvm(&mut java(&jdk.tool("java"), line))
    }

    /// Returns once C2 has compiled `method`, however long a busy machine takes.
    fn warm(jdk: &Jdk, method: &str) -> Self {
        let (program, _) = method.split_once('.').unwrap();
        let target = Self::java(jdk, &format!("{program} planted 900"));
        wait_until("the program is warm", || {
            let code = target.jcmd(jdk, "Compiler.codelist");
            code.contains(&format!(" 4 0 {method}("))
        });
        target
    }

    fn pid(&self) -> String {
        self.0.id().to_string()
    }

    fn jcmd(&self, jdk: &Jdk, command: &str) -> String {
        let output =
            Command::new(jdk.tool("jcmd")).arg(self.pid()).args(command.split(' ')).output().unwrap();
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    #[track_caller]
    fn assert_alive(&mut self) {
        assert_eq!(self.0.try_wait().unwrap(), None);
    }
}

impl Drop for Target {
    /// SIGTERM lets a JVM remove its temporary files.
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            signal(self.0.id() as i32, libc::SIGTERM);
            signal(self.0.id() as i32, libc::SIGCONT);
            let _ = self.0.wait();
        }
    }
}

/// `line` is JVM options, a class of `examples/java` and its arguments. `Echo` idles until its stdin closes.
fn java(launcher: &str, line: &str) -> Command {
    let mut command = Command::new(launcher);
    command.args(["-cp", programs::classes()]).args(line.split(' ')).env_clear();
    command
}

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        sleep(Duration::from_millis(100));
    }
}

fn signal(pid: i32, signal: i32) {
    // SAFETY: `kill` takes no pointers.
    assert_eq!(unsafe { libc::kill(pid, signal) }, 0);
}

fn case(jdk: &Jdk, name: &str) -> Case {
    Case::of("attach", &format!("jdk{}-attach {name}", jdk.version))
}

/// Starts a recording that would outlast the test, and acts once it runs.
pub fn while_recording(case: Case, pid: &str, act: impl FnOnce(&mut Child)) -> Run {
    case.args(&[pid, "--duration", "10m", "--json"]).run_while(|hotseam| {
        let mut line = String::new();
        BufReader::new(hotseam.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(line.starts_with("recording: "), "{line}");
        act(hotseam);
    })
}

#[track_caller]
fn report(run: &Run) -> Value {
    assert_eq!(run.status, Some(0));
    let report = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(report, run.json("report.json"));
    report
}

#[track_caller]
fn assert_sampled(run: &Run) {
    assert!(report(run)["summary"]["samples"].as_f64().unwrap() > 0.0);
}

#[track_caller]
fn assert_refused(case: Case, target: &mut Target, message: &str) {
    let run = case.args(&[&target.pid(), "--duration", "1s"]).run();
    assert_eq!((run.status, &*run.stdout), (Some(1), ""));
    assert!(run.stderr.contains(message), "wanted: {message}");
    assert!(!run.folder.exists());
    target.assert_alive();
}

/// Records a warm program, and checks that it runs on with no recording left.
fn record_warm(jdk: &Jdk, name: &str, hot_method: &str, words: &[&str]) -> Run {
    let turn = case(jdk, name);
    let mut target = Target::warm(jdk, hot_method);
    let run = turn.args(&[&target.pid(), "--duration", "4s", "--json"]).args(words).run();
    let recordings = target.jcmd(jdk, "JFR.check");
    assert!(recordings.contains("No available recordings"), "JDK {}: {recordings}", jdk.version);
    target.assert_alive();
    run
}

#[test]
fn a_huge_method_is_named_as_such_with_a_class_path() {
    for jdk in one_or_all_with_code_list(11) {
        let run = record_warm(jdk, "sizes", "HugeMethod.batchPlanted", &["--classpath", programs::classes()]);
        let findings = &report(&run)["findings"];
        assert_eq!(find(findings, "kind", "huge-method")["method"], "HugeMethod.huge");
        assert_eq!(common::json("report", &[&run.folder])["findings"], *findings);
    }
}

#[test]
fn a_huge_method_is_named_without_a_class_path() {
    for jdk in one_or_all_with_code_list(17) {
        let run = record_warm(jdk, "no sizes", "HugeMethod.batchPlanted", &[]);
        // The sampler asks the JVM for the size.
        assert_eq!(find(&report(&run)["findings"], "kind", "huge-method")["method"], "HugeMethod.huge");
        assert!(run.files("method-sizes").is_empty());
    }
}

#[test]
fn a_healthy_program_is_in_tier_4() {
    for jdk in one_or_all_with_code_list(25) {
        let run = record_warm(jdk, "healthy", "Healthy.heavy", &[]);
        let methods = &common::json("jit", &[&run.folder])["methods"];
        assert_eq!(find(methods, "target_method", "Healthy.heavy")["highest_tier_achieved"], 4);
        assert_eq!(run.files("code-list").len(), 1);
        assert!(run.warned("compiled before the attach") && run.warned("keeps 64 frames"));
        assert!(!run.warned("another recording"));
        assert_eq!(run.folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
        assert_eq!(run.warned("discards its compiled code"), jdk.version <= 21);
    }
}

#[test]
fn jdk_8_is_recorded_without_a_code_list() {
    for jdk in jdks::only(&[8]) {
        let turn = case(jdk, "text");
        let mut target =
            Target::start(java(&jdk.tool("java"), "HugeMethod planted 900").stderr(Stdio::null()));
        // JDK 8 does not name its threads, but `jcmd -l` shows a JVM without contacting it.
        wait_until("the JVM is up", || {
            let listed = Command::new(jdk.tool("jcmd")).arg("-l").output().unwrap().stdout;
            String::from_utf8_lossy(&listed).contains(&format!("{} HugeMethod", target.pid()))
        });
        let run = turn.args(&[&target.pid(), "--duration", "3s", "--classpath", "missing.jar"]).run();
        assert_eq!(run.status, Some(0));
        assert!(run.stdout.contains("HugeMethod.huge"));
        assert!(run.warned("JDK 11 or later") && run.files("code-list").is_empty());
        assert!(run.warned("nothing was found at missing.jar"));
        assert!(target.jcmd(jdk, "JFR.check").contains("No available recordings"));
        target.assert_alive();
    }
}

#[test]
fn a_signal_stops_our_recording_and_no_other() {
    for (jdk, number) in
        jdks::only(WITH_CODE_LIST).into_iter().zip([libc::SIGTERM, libc::SIGINT, libc::SIGINT])
    {
        let turn = case(jdk, "signal");
        let target = Target::java(jdk, "HugeMethod planted 900");
        assert!(target.jcmd(jdk, "JFR.start name=hotseam").contains("Started recording"));
        let mut shared_file = String::new();
        let run = while_recording(turn, &target.pid(), |hotseam| {
            let recordings = target.jcmd(jdk, "JFR.check");
            let (_, ours) = recordings.split_once("name=hotseam-").unwrap();
            let (suffix, limit) = ours.split_once(' ').unwrap();
            assert!(limit.starts_with("duration=630s"), "no safety net: {recordings}");
            shared_file = format!("/tmp/hotseam-{suffix}.jfr");
            assert_eq!(fs::metadata(&shared_file).unwrap().permissions().mode() & 0o777, 0o600);
            // To the whole group, and again once the recording has stopped, as through a wrapper.
            signal(-(hotseam.id() as i32), number);
            let start = Instant::now();
            while Path::new(&shared_file).exists() && start.elapsed() < Duration::from_secs(120) {
                sleep(Duration::from_millis(1));
            }
            signal(-(hotseam.id() as i32), number);
        });
        assert!(report(&run)["time"].is_object() && run.files("recording").len() == 1);
        assert!(run.warned("interrupted") && run.warned("another recording"));
        assert!(!Path::new(&shared_file).exists());
        let recordings = target.jcmd(jdk, "JFR.check");
        let left: Vec<_> = recordings.lines().filter(|line| line.contains("name=")).collect();
        assert!(
            matches!(left[..], [one] if one.contains("name=hotseam ") && one.ends_with("(running)")),
            "{left:?}"
        );
    }
}

#[test]
fn a_jvm_that_ends_meanwhile_is_reported_on() {
    for jdk in jdks::usually(&[17]).into_iter().filter(|jdk| jdk.version >= 17) {
        for (number, role) in [(libc::SIGTERM, "recording"), (libc::SIGKILL, "unfinished-chunk")] {
            let turn = case(jdk, role);
            let repository = format!("-XX:FlightRecorderOptions=repository={}", turn.scratch.display());
            let target = Target::jvm(
                java(&jdk.tool("java"), "HugeMethod planted 900")
                    .env("JAVA_TOOL_OPTIONS", format!("'{repository}'")),
            );
            let scratch = turn.scratch.clone();
            let run = while_recording(turn, &target.pid(), |_| {
                wait_until("samples are on disk", || {
                    let chunks = glob::glob(&format!("{}/*/*.jfr", scratch.display())).unwrap();
                    let top = common::call("top", &Vec::from_iter(chunks.flatten()));
                    String::from_utf8_lossy(&top.stdout).contains("HugeMethod.huge")
                });
                signal(target.0.id() as i32, number);
            });
            assert_sampled(&run);
            assert!(run.warned("ended during the recording"));
            assert_eq!(run.files(role).len(), 1);
        }
    }
}

#[test]
fn the_list_names_programs_without_their_arguments() {
    let Some(jdk) = jdks::only(&[17]).pop() else { return };
    let jvm = Target::java(jdk, "-Dkey=hunter2 -XX:-UsePerfData Echo hunter2");
    let other = Target::start(&mut Command::new("cat"));
    let none: [&str; 0] = [];
    let (text, answer) = (common::text("attach", &none), common::json("attach", &none));
    assert!(text.lines().any(|line| line.split_whitespace().eq([&jvm.pid(), "Echo"])), "{text}");
    assert!(list(&answer["jvms"]).contains(&json!({"pid": jvm.0.id(), "program": "Echo"})));
    assert!(list(&answer["jvms"]).iter().all(|listed| listed["pid"] != other.0.id()));
    assert!(!format!("{text}{answer}").contains("hunter2"));
}

#[test]
fn what_is_not_a_living_jvm_is_left_alone() {
    let mut target = Target::start(&mut Command::new("cat"));
    assert_refused(Case::of("attach", "attach-cat"), &mut target, "(cat) is not a HotSpot JVM");
    target.0.kill().unwrap();
    // Until it is waited for, its id cannot pass to another process.
    let stat = format!("/proc/{}/stat", target.pid());
    wait_until("it has died", || fs::read_to_string(&stat).unwrap().contains(") Z "));
    assert!(common::failure(1, "attach", &[target.pid()]).contains("there is no process"));
    // To `kill`, 0 means the whole group.
    common::failure(2, "attach", &["0"]);
    common::failure(2, "attach --duration 0s", &[target.pid()]);
}

#[test]
fn a_jvm_that_cannot_be_recorded_says_why() {
    // Later JDKs load the jdk.jfr module on demand, whatever --limit-modules says.
    let Some(jdk) = jdks::only(&[11]).pop() else { return };
    for (line, message) in [
        ("-XX:+DisableAttachMechanism -XX:-UsePerfData Echo", "runs with -XX:+DisableAttachMechanism"),
        ("-Xrs -XX:+DisableAttachMechanism Echo", "runs with -XX:+DisableAttachMechanism"),
        ("--limit-modules java.base Echo", "has no JFR"),
        ("-XX:-FlightRecorder Echo", "has no JFR"),
    ] {
        assert_refused(case(jdk, "refused"), &mut Target::java(jdk, line), message);
    }

    let mut target = Target::java(jdk, "Echo");
    let threads = fs::read_dir(format!("/proc/{}/task", target.pid())).unwrap().flatten();
    let thread = threads.map(|thread| thread.file_name()).find(|id| *id != *target.pid()).unwrap();
    assert!(common::failure(1, "attach", &[thread]).contains(&format!("thread of process {}", target.pid())));
    signal(target.0.id() as i32, libc::SIGSTOP);
    let stat = format!("/proc/{}/stat", target.pid());
    wait_until("it is suspended", || fs::read_to_string(&stat).unwrap().contains(") T "));
    assert_refused(case(jdk, "refused"), &mut target, "is suspended");
}

#[test]
fn it_takes_no_jcmd_and_loads_the_agent_once() {
    for jdk in jdks::usually(&[25]) {
        let mut first = case(jdk, "no jcmd");
        // A copy of the launcher has no tools beside it.
        let (launcher, jre) = (fs::canonicalize(jdk.tool("java")).unwrap(), common::Scratch::new());
        fs::create_dir(jre.path("bin")).unwrap();
        programs::succeed(Command::new("cp").arg(&launcher).arg(jre.path("bin")));
        for folder in ["lib", "jre"] {
            symlink(launcher.ancestors().nth(2).unwrap().join(folder), jre.path(folder)).unwrap();
        }
        let mut command = java(jre.path("bin/java").to_str().unwrap(), "Ending wait 0");
        let mut target = Target(command.stdout(Stdio::piped()).spawn().unwrap());
        await_ready(&mut target.0);
        first.command.env_remove("JAVA_HOME").env("PATH", "");
        for case in [first, case(jdk, "again")] {
            let run = case.args(&[&target.pid(), "--duration", "1s"]).run();
            assert_eq!((run.status, run.files("thread-samples").len()), (Some(0), 1));
        }
        let maps = fs::read_to_string(format!("/proc/{}/maps", target.pid())).unwrap();
        let libraries = maps.lines().filter(|line| line.contains(" r-xp ") && line.contains("/tmp/hotseam-"));
        assert_eq!(libraries.count(), 1);
        target.assert_alive();
    }
}

fn skip(why: &str) {
    assert!(std::env::var_os("CI").is_none(), "CI must run the tests of two users, but {why}");
    let _ = writeln!(std::io::stderr(), "notice: skipping a test of two users: {why}");
}

/// A folder that every user can read, with copies of these. Changing user takes root.
fn public_copies(paths: &[&str]) -> Option<tempfile::TempDir> {
    // SAFETY: `geteuid` takes no argument.
    if unsafe { libc::geteuid() } != 0 {
        skip("it needs root");
        return None;
    }
    let folder = tempfile::Builder::new().permissions(Permissions::from_mode(0o755)).tempdir().unwrap();
    programs::succeed(Command::new("cp").arg("-r").args(paths).arg(folder.path()));
    Some(folder)
}

#[test]
fn another_users_process_is_refused() {
    let Some(public) = public_copies(&[env!("CARGO_BIN_EXE_hotseam")]) else { return };
    let mut target = Target::start(&mut Command::new("cat"));
    let mut hotseam = Command::new(public.path().join("hotseam"));
    let output = hotseam.args(["attach", &target.pid()]).uid(NOBODY).gid(NOBODY).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("belongs to another user"));
    target.assert_alive();
}

#[test]
fn root_records_another_users_jvm() {
    let Some(public) = public_copies(&[programs::classes()]) else { return };
    let as_nobody = |jdk: &Jdk| {
        let mut command = Command::new(jdk.tool("java"));
        command.uid(NOBODY).gid(NOBODY).env_clear();
        command
    };
    let is_public = |jdk: &&Jdk| as_nobody(jdk).arg("-version").output().is_ok();
    let Some(jdk) = jdks::only(WITH_CODE_LIST).into_iter().find(is_public) else {
        skip("only root can run the JDKs");
        return;
    };
    let turn = case(jdk, "as root");
    let classes = public.path().join("classes");
    let target = Target::jvm(as_nobody(jdk).arg("-cp").arg(classes).args(["HugeMethod", "planted", "900"]));
    let run = turn.args(&[&target.pid(), "--duration", "2s", "--json"]).run();
    assert_sampled(&run);
    assert_eq!(run.files("recording")[0].metadata().unwrap().uid(), 0);
}
