//! Runs a command unrecorded, and times it.

use std::ffi::OsString;
use std::io::{Read, Seek};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::Options;
use super::option_text::{quote, split};
use super::program::Program;
use super::signals::CaughtSignals;
use super::variables::OVERRIDING_OPTIONS;

const POLL: Duration = Duration::from_millis(100);

pub struct Timed {
    pub wall: Duration,
    /// Of the command and the children that it waited for.
    pub cpu: Duration,
    /// Why the run does not count.
    pub failure: Option<String>,
    /// Both streams.
    pub output: String,
}

impl Timed {
    /// A JVM announces the variable, unless a wrapper hides its stderr.
    pub fn shows_that_flags_arrived(&self) -> bool {
        self.output.contains(&format!("Picked up {OVERRIDING_OPTIONS}"))
    }
}

/// The flags in a text such as `-Xmx2g -XX:+UseZGC`.
pub fn flags_in(text: &str) -> Vec<String> {
    split(text)
}

fn overriding_options(flags: &[String]) -> String {
    let theirs = std::env::var(OVERRIDING_OPTIONS).ok();
    Vec::from_iter(theirs.into_iter().chain(flags.iter().map(|flag| quote(flag)))).join(" ")
}

/// An interrupt stops the command and gives an error.
pub fn run(words: &[OsString], flags: &[String], limit: Duration) -> Result<Timed> {
    let (program, arguments) = words.split_first().context("there is no command to run")?;
    let mut output =
        tempfile::tempfile().context("no temporary file can be made for the command's output")?;
    let mut command = Command::new(program);
    // In a group of its own, a wrapper's JVMs can be stopped with it.
    command
        .args(arguments)
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(output.try_clone()?)
        .process_group(0);
    command.envs((!flags.is_empty()).then(|| (OVERRIDING_OPTIONS, overriding_options(flags))));

    let (mut signals, start, (sender, ended)) = (CaughtSignals::start()?, Instant::now(), channel());
    let pid =
        command.spawn().with_context(|| format!("cannot run {}", program.display()))?.id() as libc::pid_t;
    std::thread::spawn(move || sender.send((wait_for(pid), start.elapsed())));
    let mut timed_out = false;
    let (waited, wall) = loop {
        match ended.recv_timeout(POLL) {
            Err(RecvTimeoutError::Timeout) => {}
            outcome => break outcome?,
        }
        let interrupted = signals.pending().iter().any(|signal| signal.asks_to_end());
        timed_out = start.elapsed() > limit;
        if interrupted || timed_out {
            // SAFETY: the call takes no pointer, and the group is the one made above.
            unsafe { libc::killpg(pid, libc::SIGKILL) };
        }
        if interrupted {
            bail!("interrupted");
        }
    };
    let (status, cpu) = waited.context("cannot wait for the command")?;
    let mut bytes = Vec::new();
    output.rewind().and_then(|()| output.read_to_end(&mut bytes))?;
    let output = String::from_utf8_lossy(&bytes).into_owned();
    let failure = match timed_out {
        true => Some(format!("it was stopped after {:.0} s; --timeout allows more", limit.as_secs_f64())),
        false => (!status.success()).then(|| format!("it ended with {status}{}", last_words(&output))),
    };
    Ok(Timed { wall, cpu, failure, output })
}

fn last_words(output: &str) -> String {
    let lines: Vec<_> = output
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("Picked up ") && !line.starts_with("at "))
        .collect();
    let tail = lines[lines.len().saturating_sub(4)..].join(" / ");
    if tail.is_empty() { tail } else { format!(", saying: {}", String::from_iter(tail.chars().take(400))) }
}

fn wait_for(pid: libc::pid_t) -> std::io::Result<(ExitStatus, Duration)> {
    // SAFETY: all zeroes is a valid `rusage`.
    let (mut status, mut usage) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
    // SAFETY: both pointers are to live locals.
    if unsafe { libc::wait4(pid, &mut status, 0, &mut usage) } < 0 {
        return Err(std::io::Error::last_os_error());
    }
    let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    Ok((ExitStatus::from_raw(status), duration(usage.ru_utime) + duration(usage.ru_stime)))
}

/// The command with the flags, for a shell.
pub fn line_to_paste(command: &[OsString], flags: &[String]) -> Option<String> {
    let mut words: Vec<String> = command.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let program = Program::inspect(&Options { command: command.to_vec(), ..Options::default() }).ok()?;
    let quoted = |word: &str| {
        let is_plain =
            !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-+:=,._/".contains(c));
        if is_plain { Some(word.into()) } else { shlex::try_quote(word).ok().map(String::from) }
    };
    let line =
        |words: &[String]| Some(words.iter().map(|word| quoted(word)).collect::<Option<Vec<_>>>()?.join(" "));
    let has_argument_file = words.iter().any(|word| word.starts_with('@'));
    let Some(launch) = program.launch.filter(|_| !program.is_jdk_tool && !has_argument_file) else {
        return Some(format!(
            "{OVERRIDING_OPTIONS}={} {}",
            quoted(&overriding_options(flags))?,
            line(&words)?
        ));
    };
    // Of two options that disagree the last counts, so ours follow the user's.
    let theirs = launch.jvm_options.iter().filter(|option| option.starts_with("-X"));
    let place =
        theirs.filter_map(|option| words.iter().position(|word| word == option)).max().unwrap_or(0) + 1;
    words.splice(place..place, flags.iter().cloned());
    line(&words)
}
