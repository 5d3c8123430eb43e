//! The table of faults in docs/recording.md: whatever befalls the recording, the program's output, status and options are its own.

use std::fs;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::Duration;

use crate::common::{self, list};
use crate::jdks::{self, Jdk};
use crate::programs::STORM;
use crate::recording::{jfr, signal};
use crate::runs::{Case, Run};
use crate::{programs, turns};

fn each_jdk(usual: &[u32], test: impl Fn(&Jdk)) {
    turns::share();
    jdks::usually(usual).into_iter().for_each(test);
}

#[track_caller]
fn assert_unharmed(run: &Run, status: i32, stdout: &str) {
    assert_eq!((run.status, &*run.stdout), (Some(status), stdout));
    assert!(!run.stderr.contains("][jfr") && !run.stderr.contains("ld.so"));
}

#[track_caller]
fn assert_told(run: &Run, text: &str) {
    assert!(Vec::from_iter(run.stderr.split_whitespace()).join(" ").contains(text), "no word of {text:?}");
}

fn files_below(folder: &Path) -> impl Iterator<Item = (PathBuf, u64)> {
    let entries =
        walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    entries.filter_map(|entry| {
        Some((entry.path().to_owned(), entry.metadata().map(|file| file.len() / file.nlink().max(1)).ok()?))
    })
}

/// The JVM's number, once JFR has begun to write.
fn await_recording(folder: &Path) -> i32 {
    for _ in 0..3000 {
        if let Some((chunk, _)) = files_below(&folder.join("repository")).next() {
            // JFR has yet to finish its start.
            sleep(Duration::from_millis(700));
            return chunk.parent().unwrap().to_str().unwrap().rsplit('_').next().unwrap().parse().unwrap();
        }
        sleep(Duration::from_millis(10));
    }
    panic!("JFR did not start");
}

/// The most that a JVM's recording takes while it lives, in the folder and in /tmp.
fn peak_bytes(folder: &Path, pid: i32) -> u64 {
    let mut peak = 0;
    while fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| !line.is_empty()) {
        let thread_logs = glob::glob(&format!("/tmp/hs_c*_pid{pid}.log")).unwrap().flatten();
        let elsewhere: u64 = thread_logs.flat_map(|log| log.metadata()).map(|log| log.len()).sum();
        peak = peak.max(elsewhere + files_below(folder).map(|(_, bytes)| bytes).sum::<u64>());
        sleep(Duration::from_millis(10));
    }
    peak
}

struct SmallDisk(PathBuf);

impl SmallDisk {
    fn mount(at: PathBuf) -> Option<Self> {
        fs::create_dir(&at).unwrap();
        let mounted =
            Command::new("mount").args(["-t", "tmpfs", "-o", "size=40m", "tmpfs"]).arg(&at).output();
        mounted.is_ok_and(|output| output.status.success()).then(|| Self(at))
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(&self.0).status();
    }
}

fn limit_file_size(case: &mut Case, bytes: u64) {
    use rustix::process::{Resource, Rlimit, setrlimit};
    let limit =
        move || Ok(setrlimit(Resource::Fsize, Rlimit { current: Some(bytes), maximum: Some(bytes) })?);
    // SAFETY: `setrlimit` may be called between fork and exec.
    unsafe { case.command.pre_exec(limit) };
}

#[test]
fn the_disk_fills_up() {
    each_jdk(&[17], |jdk| {
        let mut case = Case::on(jdk, "full-disk").java(jdk, "Late Sleepers 4");
        let Some(disk) = SmallDisk::mount(case.scratch.join("run")) else {
            limit_file_size(&mut case, 4_000_000);
            return assert_unharmed(&case.run(), 0, "done\n");
        };
        let run = case.run_while(|_| {
            await_recording(&disk.0);
            // It takes every byte that comes free, as a program's own log would.
            let mut filler = fs::File::create(disk.0.join("filler")).unwrap();
            for _ in 0..1000 {
                std::io::copy(&mut std::io::repeat(0), &mut filler).unwrap_err();
                sleep(Duration::from_millis(1));
            }
        });
        assert_unharmed(&run, 0, "done\n");
        assert_told(&run, "s into the run, because the disk was nearly full");
        assert!(common::json("top", &[&run.folder])["total"].as_f64() > Some(0.0));
    });
}

#[test]
fn there_is_no_room_to_begin_with() {
    each_jdk(&[25], |jdk| {
        let mut case = Case::on(jdk, "no-room").java(jdk, "Ending exit 0");
        limit_file_size(&mut case, 100_000);
        let run = case.run();
        assert_unharmed(&run, 3, "");
        assert_told(&run, "ran without being recorded");
    });
}

#[test]
fn the_run_folder_is_removed() {
    each_jdk(&[11], |jdk| {
        let script = r#""$JAVA" -cp "$CLASSES" Late Sleepers 3; "$JAVA" -cp "$CLASSES" Ending exit 0"#;
        let case = Case::on(jdk, "removed").script(jdk, script);
        let folder = case.scratch.join("run");
        let run = case.run_while(|_| {
            await_recording(&folder);
            // The JVM can add a file between the listing and the removal.
            assert!((0..10).any(|_| fs::remove_dir_all(&folder).is_ok()));
        });
        assert_unharmed(&run, 3, "done\n");
        assert_told(&run, "because the run folder was removed");
        assert!(!folder.exists());
    });
}

#[test]
fn hotseam_is_killed_while_the_jit_log_grows_fast() {
    each_jdk(&[17], |jdk| {
        let case =
            Case::on(jdk, "orphan").args(&["--max-size", "20M"]).java(jdk, &format!("{STORM} TrapStorm"));
        let (folder, mut peak) = (case.scratch.join("run"), 0);
        let run = case.run_while(|hotseam: &mut Child| {
            let pattern = format!("{}/jit-pid*.log", folder.display());
            let look = |_| {
                sleep(Duration::from_millis(50));
                glob::glob(&pattern).unwrap().flatten().next()
            };
            let log = (0..600).find_map(look).expect("the JVM did not start");
            sleep(Duration::from_millis(100));
            signal(hotseam.id() as i32, libc::SIGKILL);
            peak = peak_bytes(
                &folder,
                log.file_stem().unwrap().to_str().unwrap()["jit-pid".len()..].parse().unwrap(),
            );
            let mut rest = String::new();
            hotseam.stdout.as_mut().unwrap().read_to_string(&mut rest).unwrap();
            assert_eq!(rest.lines().count(), 1, "{rest}");
        });
        assert!(peak <= 20_000_000, "{peak}");
        let warnings = common::json("report", &[&run.folder])["warnings"].to_string();
        // Only these log each trap of the storm.
        assert!(warnings.contains("was cut") || ![17, 21].contains(&jdk.version), "{warnings}");
    });
}

#[test]
fn a_long_run_keeps_its_latest_part() {
    for jdk in jdks::usually(&[21]) {
        let case = Case::on(jdk, "latest")
            .args(&["--max-size", "18M", "--no-jit-log"])
            .java(jdk, "Late Sleepers 15");
        let (folder, mut peak) = (case.scratch.join("run"), 0);
        let run = case.run_while(|_| peak = peak_bytes(&folder, await_recording(&folder)));
        assert_unharmed(&run, 0, "done\n");
        assert!(peak <= 18_000_000, "{peak}");
        assert_told(&run, "were kept, to stay within --max-size");
        // One thread computes all the time, and the others sleep.
        let (time, rows) =
            (&run.report()["time"], common::json("top --metric wall -n 0", &[&run.folder])["rows"].take());
        let computing = common::find(&rows, "name", "Ending.spin")["inclusive"].as_f64().unwrap() / 1e9;
        let kept = time["elapsed_s"].as_f64().unwrap();
        assert!(kept < 14.5 && (computing - kept).abs() < 1.0, "{computing} of {kept}");
    }
}

#[test]
fn the_earliest_of_many_jvms_make_room() {
    each_jdk(&[8], |jdk| {
        let script = r#"for n in 1 2 3 4 5 6; do "$JAVA" -cp "$CLASSES" Late Sleepers 0.3; done"#;
        let run = Case::on(jdk, "many").args(&["--max-size", "4M"]).script(jdk, script).run();
        assert_unharmed(&run, 0, &"done\n".repeat(6));
        assert_eq!(run.json("manifest.json")["exit_status"], 0);
        assert!(run.warned("earliest JVMs were dropped") && (1..6).contains(&run.processes().len()));
        assert!(files_below(&run.folder).map(|(_, bytes)| bytes).sum::<u64>() <= 4_000_000);
    });
}

#[test]
fn a_script_reads_the_version_of_java() {
    each_jdk(&[25], |jdk| {
        let launcher = programs::example("java/version-launcher.sh").display().to_string();
        let mut case = Case::on(jdk, "version").args(&[
            "--",
            "sh",
            &launcher,
            "-cp",
            programs::classes(),
            "Late",
            "Ending",
            "exit",
            "0",
        ]);
        case.command.env("PATH", format!("{}/bin:/usr/bin:/bin", jdk.home.display()));
        let run = case.run();
        assert_unharmed(&run, 3, "");
        assert_eq!(run.files("recording").len(), 1);
    });
}

#[test]
fn the_users_options_are_long_or_many() {
    each_jdk(&[8], |jdk| {
        for padding in [format!("-Dpad={}", "a".repeat(900)), "-Da ".repeat(60)] {
            let mut case = Case::on(jdk, "long-options").java(jdk, "Late Echo last");
            case.command.env("JAVA_TOOL_OPTIONS", format!("{padding} -Dlast=kept"));
            let run = case.run();
            assert_unharmed(&run, 7, "kept\n");
            assert_eq!(run.files("recording").len(), 1);
        }
    });
}

#[test]
fn the_recorders_options_are_in_an_argument_file() {
    each_jdk(&[17], |jdk| {
        // JDK 8 has no such files.
        if jdk.version > 8 {
            let case = Case::on(jdk, "argument-file");
            fs::write(
                case.scratch.join("options"),
                "-XX:FlightRecorderOptions=memorysize=20m,stackdepth=3\nLate Ending",
            )
            .unwrap();
            let run = case.java(jdk, "@options exit 0.5").run();
            assert_unharmed(&run, 3, "");
            let samples =
                jfr(jdk, &["print", "--json", "--events", "ExecutionSample"], &run.files("recording")[0]);
            let samples: serde_json::Value = serde_json::from_str(&samples).unwrap();
            let stacks =
                list(&samples["recording"]["events"]).iter().map(|event| &event["values"]["stackTrace"]);
            assert_eq!(stacks.filter_map(|stack| Some(stack["frames"].as_array()?.len())).max(), Some(3));
        }
    });
}

#[test]
fn sparks_folder_has_a_space() {
    each_jdk(&[11], |jdk| {
        let run = Case::on(jdk, "a b")
            .args(&["--engine", "spark"])
            .java(jdk, "Property spark.eventLog.dir uri")
            .run();
        assert!(run.status == Some(0) && run.stdout.contains("b/run/engine/events"));
    });
}

#[test]
fn an_aot_cache_stays_in_use() {
    turns::share();
    for jdk in jdks::only(&[25]) {
        let scratch = common::Scratch::new();
        let [jar, cache] = ["app.jar", "app.aot"].map(|name| scratch.path(name).display().to_string());
        programs::succeed(Command::new(jdk.tool("jar")).args([
            "cfe",
            &jar,
            "Ending",
            "-C",
            programs::classes(),
            ".",
        ]));
        programs::succeed(Command::new(jdk.tool("java")).args([
            &format!("-XX:AOTCacheOutput={cache}"),
            "-jar",
            &jar,
            "return",
            "0",
        ]));
        // With this mode the JVM does not start unless it can use the cache.
        let line = format!("-XX:AOTMode=on -XX:AOTCache={cache} -jar {jar} exit 4");
        let direct =
            Case::on(jdk, "aot").args(&["--", &jdk.tool("java")]).args(&Vec::from_iter(line.split(' ')));
        for run in [direct.run(), Case::on(jdk, "aot-script").script(jdk, &format!("\"$JAVA\" {line}")).run()]
        {
            assert_unharmed(&run, 3, "");
            assert!(
                list(&run.json("report.json")["hot_methods"]["methods"])[0]["target_method"]
                    .to_string()
                    .contains("Healthy.")
            );
        }
    }
}

#[test]
fn a_heap_with_no_room_for_jfr_gets_a_hint() {
    each_jdk(&[17], |jdk| {
        let run = Case::on(jdk, "small-heap").java(jdk, "-Xmx16m Late Leak slow").run();
        assert!(run.status == Some(1) && run.warned("raise -Xmx"));
    });
}
