//! Starts `hotseam run` or `attach` and reads what it left. Run folders stay in `target/tmp/runs` for a look afterwards.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::jdks::Jdk;
use crate::{programs, turns};

/// A run that has not finished. It works in a scratch folder and records into `run` there.
pub struct Case {
    pub scratch: PathBuf,
    pub command: Command,
}

impl Case {
    pub fn new(name: &str) -> Self {
        Self::of("run", name)
    }

    /// For any command that writes a run folder.
    pub fn of(subcommand: &str, name: &str) -> Self {
        turns::take();
        let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("runs").join(name);
        let _ = fs::remove_dir_all(&scratch);
        fs::create_dir_all(&scratch).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_hotseam"));
        command.args([subcommand, "--out", "run"]).current_dir(&scratch).process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // `nohup` and a shell's background jobs ignore these. Children inherit that, and `-Xcheck:jni` complains of it.
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT] {
            // SAFETY: `signal` takes no pointers.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        for name in ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH"] {
            command.env_remove(name);
        }
        Self { scratch: scratch.canonicalize().unwrap(), command }
    }

    pub fn on(jdk: &Jdk, name: &str) -> Self {
        Self::new(&format!("jdk{}-{name}", jdk.version))
    }

    pub fn args(mut self, words: &[&str]) -> Self {
        self.command.args(words);
        self
    }

    /// `line` is JVM options, a class of `examples/java` and its arguments.
    pub fn java(self, jdk: &Jdk, line: &str) -> Self {
        self.java_from(jdk, programs::classes(), line)
    }

    pub fn java_from(self, jdk: &Jdk, class_path: &str, line: &str) -> Self {
        let words: Vec<_> = line.split_whitespace().collect();
        self.args(&["--", &jdk.tool("java"), "-cp", class_path]).args(&words)
    }

    /// A wrapper script, in which `$JAVA` and `$CLASSES` are set.
    pub fn script(mut self, jdk: &Jdk, script: &str) -> Self {
        self.command.env("JAVA", jdk.tool("java")).env("CLASSES", programs::classes());
        self.args(&["--", "sh", "-c", script])
    }

    pub fn run(self) -> Run {
        self.run_while(|_| {})
    }

    pub fn run_while(mut self, act: impl FnOnce(&mut Child)) -> Run {
        let mut child = self.command.spawn().unwrap();
        act(&mut child);
        let output = child.wait_with_output().unwrap();
        let run = Run {
            folder: self.scratch.join("run"),
            scratch: self.scratch,
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        };
        // The test harness shows this only if the test fails.
        println!("--- {} ended with {:?}\n{}{}", run.folder.display(), run.status, run.stdout, run.stderr);
        run
    }
}

pub struct Run {
    pub scratch: PathBuf,
    pub folder: PathBuf,
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn json(&self, name: &str) -> Value {
        let path = self.folder.join(name);
        serde_json::from_slice(&fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display())))
            .unwrap()
    }

    /// The report of a program that must have ended well.
    #[track_caller]
    pub fn report(&self) -> Value {
        assert_eq!(self.status, Some(0));
        self.json("report.json")
    }

    pub fn processes(&self) -> Vec<Value> {
        self.json("manifest.json")["processes"].as_array().unwrap().clone()
    }

    /// Every process's files of one role.
    pub fn files(&self, role: &str) -> Vec<PathBuf> {
        let processes = self.processes();
        let files = processes.iter().flat_map(|process| process["files"].as_array().unwrap());
        files
            .filter(|file| file["role"] == role)
            .map(|file| self.folder.join(file["path"].as_str().unwrap()))
            .collect()
    }

    /// Whether both the manifest and stderr give this warning.
    pub fn warned(&self, text: &str) -> bool {
        self.json("manifest.json")["warnings"].to_string().contains(text)
            && self.stderr.split_whitespace().collect::<Vec<_>>().join(" ").contains(text)
    }
}
