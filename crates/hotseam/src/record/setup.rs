//! What is asked of a JVM through its attach socket, while it starts.

use std::fs;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::flags::Jfr;
use super::folder::RunFolder;
use super::launch::Launch;
use super::liveness::is_running;
use super::sampler::{self, Sampling};
use super::socket::{self, PATIENCE};

const POLL: Duration = Duration::from_millis(10);
/// A JVM whose JFR repository is elsewhere is asked after this time.
const TIME_TO_START: Duration = Duration::from_millis(500);

/// C1's part is most of the log and of its cost. No rule reads it but for methods' sizes, which the sampler has too.
const ONLY_C2_LOGS: &str = r#"[{match: "*.*", c1: {Log: false}}]"#;
/// With these C1 may be the last compiler, or the user's directives would be hidden by ours.
const OPTIONS_ABOUT_C1: [&str; 4] = [
    "-XX:TieredStopAtLevel=",
    "-XX:CompilationMode=",
    "-XX:CompilerDirectivesFile=",
    "-XX:+NeverActAsServerClassMachine",
];

#[derive(Clone)]
pub struct Setup {
    pub folder: RunFolder,
    pub sampling: Sampling,
    pub jfr: Jfr,
}

impl Setup {
    /// Works in the background, and gives warnings.
    pub fn begin(&self, pid: u32, launch: Option<Launch>) -> JoinHandle<Vec<String>> {
        let setup = self.clone();
        thread::spawn(move || {
            let has_aot_cache = launch.as_ref().is_some_and(Launch::has_aot_cache);
            let may_lack_jfr = has_aot_cache || setup.jfr.starts_late;
            let mut warnings = Vec::new();
            if setup.sampling.uses_sampler() {
                match setup.when_ready(pid, may_lack_jfr, || setup.load_sampler(pid)) {
                    Some(Ok(())) => launch.iter().for_each(|launch| setup.shorten_jit_log(pid, launch)),
                    Some(Err(cause)) => warnings.push(sampler::not_loaded(&cause)),
                    None => {}
                }
            }
            let options =
                may_lack_jfr.then(|| setup.when_ready(pid, true, || socket::command(pid, "VM.command_line")));
            match options.flatten() {
                Some(Ok(options)) if options.contains("name=hotseam") => warnings.push(
                    "could not use its AOT cache, which JFR's options rule out. To keep it, give hotseam the java command itself".into(),
                ),
                Some(options) => warnings.extend(
                    options.and_then(|_| setup.start_jfr(pid)).err().map(|cause| format!("could not start JFR: {cause:#}")),
                ),
                None => {}
            }
            warnings
        })
    }

    /// `None` if the JVM ended too soon to be asked.
    fn when_ready<T>(&self, pid: u32, at_once: bool, ask: impl Fn() -> Result<T>) -> Option<Result<T>> {
        let (start, mut failure) = (Instant::now(), None);
        while start.elapsed() < PATIENCE {
            if !socket::records_into(pid, self.folder.path()) {
                // In the middle of an exec, a process shows its parent's environment or none.
                if start.elapsed() > TIME_TO_START || !is_running(pid) {
                    break;
                }
            } else if at_once || !self.folder.repositories(pid).is_empty() || start.elapsed() > TIME_TO_START
            {
                match ask() {
                    Ok(answer) => return Some(Ok(answer)),
                    Err(cause) => failure = Some(Err(cause)),
                }
            }
            thread::sleep(if start.elapsed() < 2 * TIME_TO_START { POLL } else { 20 * POLL });
        }
        failure.filter(|_| start.elapsed() >= 2 * TIME_TO_START)
    }

    fn load_sampler(&self, pid: u32) -> Result<()> {
        let file = self.folder.thread_samples(pid);
        fs::write(&file, []).with_context(|| format!("cannot write {}", file.display()))?;
        let part_bytes = Some(self.jfr.budget.sampler_file());
        let options = self.sampling.agent_options(Duration::MAX, part_bytes, &file.to_string_lossy());
        sampler::load(&socket::path_of(pid), &self.folder.sampler().to_string_lossy(), &options)
    }

    /// JDK 8 has no directives, and keeps its whole log.
    fn shorten_jit_log(&self, pid: u32, launch: &Launch) {
        let file = self.folder.path().join(format!("directives-{pid}.json"));
        let is_about_c1 = OPTIONS_ABOUT_C1.iter().any(|option| launch.option(option).is_some());
        if !is_about_c1 && self.folder.jit_log(pid).exists() && fs::write(&file, ONLY_C2_LOGS).is_ok() {
            let _ = socket::command(pid, &format!("Compiler.directives_add \"{}\"", file.display()));
            let _ = fs::remove_file(file);
        }
    }

    fn start_jfr(&self, pid: u32) -> Result<()> {
        let [configure, start] = self.jfr.commands(&self.folder)?;
        socket::command(pid, &configure)?;
        let said = socket::command(pid, &start)?;
        ensure!(said.contains("Started recording") || said.contains("scheduled"), "the JVM said: {said}");
        Ok(())
    }
}
