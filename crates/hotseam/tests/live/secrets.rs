//! What the program's own JFR recording asks for also reaches hotseam's, where its secrets must not stay.

use std::fs;
use std::path::Path;

use crate::attach::wait_until;
use crate::jdks::{self, Jdk};
use crate::recording::{jfr, signal};
use crate::runs::{Case, Run};
use crate::turns;

const SECRET: &str = "s3cret-of-the-environment";
const JAVA: &str = "\"$JAVA\" -XX:StartFlightRecording=filename=own.jfr";

fn run_with_secret(jdk: &Jdk, name: &str, script: &str) -> Run {
    let mut case = Case::on(jdk, name).script(jdk, script);
    case.command.env("KEY", SECRET);
    case.run()
}

fn holds(file: &Path, text: &str) -> bool {
    memchr::memmem::find(&fs::read(file).unwrap_or_default(), text.as_bytes()).is_some()
}

#[test]
fn they_are_masked_in_a_recording_that_stays_readable() {
    const STARTS: &str = "public class Starts { public static void main(String[] words) throws Exception { \
        Thread.sleep(3000); for (int i = 0; i < 9; i++) new ProcessBuilder(\"true\", \"\\u20ac\" + System.getenv(\"KEY\")).start().waitFor(); } }";
    turns::share();
    for jdk in jdks::only(&[8, 25]) {
        let javac = jdk.tool("javac");
        let script = format!("printf %s '{STARTS}' >Starts.java; '{javac}' Starts.java; {JAVA} -cp . Starts");
        let run = run_with_secret(jdk, "own-secrets", &script);

        assert!(holds(&run.scratch.join("own.jfr"), SECRET));
        let ours = run.files("recording");
        assert!(!ours.iter().any(|file| holds(file, SECRET)));
        let events = ["print", "--events", "jdk.InitialEnvironmentVariable,jdk.ProcessStart"];
        let printed = String::from_iter(ours.iter().map(|file| jfr(jdk, &events, file)));
        assert!(printed.contains(&format!("value = \"{}\"", "*".repeat(SECRET.len()))), "{printed}");
        assert!(jdk.version < 15 || printed.contains("command = \"*****"), "{printed}");
    }
}

#[test]
fn they_are_erased_from_a_half_written_file() {
    // JDK 8 writes a chunk's metadata last, and then the size in its header.
    let damages = [
        ("cut", "truncate -s -2000 \"$file\""),
        ("no-size", "dd if=/dev/zero of=\"$file\" bs=8 seek=1 count=1 conv=notrunc"),
    ];
    turns::share();
    for jdk in jdks::only(&[8]) {
        for (name, damage) in damages {
            let script = format!(
                "{JAVA} -cp \"$CLASSES\" Late Ending return 0.2; file=$(ls run/*.jfr); {damage}; cp \"$file\" before.jfr"
            );
            let run = run_with_secret(jdk, &format!("secrets-{name}"), &script);

            assert!(holds(&run.scratch.join("before.jfr"), SECRET));
            assert!(!holds(&run.files("recording")[0], SECRET));
        }
    }
}

#[test]
fn they_are_masked_in_what_a_jvm_writes_after_hotseam_has_ended() {
    turns::share();
    for jdk in jdks::only(&[17]) {
        let script = format!(
            "mkfifo ready; {JAVA} -cp \"$CLASSES\" Late Ending wait 0.1 >ready 2>&1 & grep -m1 READY ready"
        );
        let run = run_with_secret(jdk, "late-secrets", &script);
        signal(run.stdout.trim().strip_prefix("READY ").unwrap().parse().unwrap(), libc::SIGTERM);

        let masked = "*".repeat(SECRET.len());
        wait_until("the late recording is masked", || {
            let found = glob::glob(&format!("{}/**/*.jfr", run.folder.display())).unwrap();
            let files = Vec::from_iter(found.flatten());
            files.iter().any(|file| file.parent() == Some(&run.folder) && holds(file, &masked))
                && !files.iter().any(|file| holds(file, SECRET))
        });
        assert!(holds(&run.scratch.join("own.jfr"), SECRET));
    }
}
