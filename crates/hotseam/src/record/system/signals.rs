//! Catching the signals that are meant for the command, and sending them on.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, c_int};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;
use signal_hook::low_level;

const PASSED_ON: [c_int; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];

#[derive(Clone, Copy)]
pub struct Signal {
    pub number: c_int,
    /// The terminal sends Ctrl-C and Ctrl-\ to the command as well.
    pub reached_the_group: bool,
}

impl Signal {
    pub fn asks_to_end(self) -> bool {
        matches!(self.number, SIGHUP | SIGINT | SIGTERM)
    }
}

/// Catches signals for as long as it lives; afterwards they end this process again.
pub struct CaughtSignals {
    signals: SignalsInfo<WithOrigin>,
    any_came: bool,
}

/// One Ctrl-C can arrive several times, through the terminal and through each wrapper. The repeats must not end the report.
const REPEATS_END_WITHIN: Duration = Duration::from_secs(2);

/// signal-hook cannot restore a default action, so one is emulated from this time on, in milliseconds since the epoch.
static DEFAULT_ACTION_FROM: AtomicU64 = AtomicU64::new(0);

fn milliseconds_in(time: Duration) -> u64 {
    (SystemTime::now() + time).duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

impl CaughtSignals {
    pub fn start() -> io::Result<Self> {
        static IS_EMULATED: AtomicBool = AtomicBool::new(false);
        // Catching an ignored signal would undo `nohup` for the command.
        let wanted: Vec<_> = PASSED_ON.into_iter().filter(|&signal| !is_ignored(signal)).collect();
        let signals = SignalsInfo::new(&wanted)?;
        DEFAULT_ACTION_FROM.store(u64::MAX, Ordering::SeqCst);
        if !IS_EMULATED.swap(true, Ordering::SeqCst) {
            for signal in wanted {
                let act = move || {
                    if milliseconds_in(Duration::ZERO) >= DEFAULT_ACTION_FROM.load(Ordering::SeqCst) {
                        let _ = low_level::emulate_default_handler(signal);
                    }
                };
                // SAFETY: reading the clock and an atomic, and the emulation, are all allowed in a signal handler.
                unsafe { low_level::register(signal, act) }?;
            }
        }
        Ok(Self { signals, any_came: false })
    }

    pub fn pending(&mut self) -> Vec<Signal> {
        let signals = self.signals.pending().map(|origin| Signal {
            number: origin.signal,
            reached_the_group: origin
                .process
                .is_none_or(|sender| sender.pid == 0 && !cfg!(target_os = "linux"))
                && matches!(origin.signal, SIGINT | SIGQUIT),
        });
        let signals = Vec::from_iter(signals);
        self.any_came |= !signals.is_empty();
        signals
    }
}

impl Drop for CaughtSignals {
    fn drop(&mut self) {
        let from = if self.any_came { milliseconds_in(REPEATS_END_WITHIN) } else { 0 };
        DEFAULT_ACTION_FROM.store(from, Ordering::SeqCst);
    }
}

fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and with a null new action the call only reads.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

/// A daemon leaves the group so as not to be stopped with the command.
pub fn is_in_our_group(pid: u32) -> bool {
    // SAFETY: neither call takes a pointer.
    i32::try_from(pid).is_ok_and(|pid| unsafe { libc::getpgid(pid) == libc::getpgrp() })
}

pub fn send(pid: u32, signal: c_int) {
    if let Ok(pid @ 1..) = i32::try_from(pid) {
        // SAFETY: `kill` takes no pointers, and a positive number names one process.
        unsafe { libc::kill(pid, signal) };
    }
}
