//! Catching the signals that are meant for the command, and sending them on.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, c_int};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;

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
pub struct CaughtSignals(SignalsInfo<WithOrigin>);

/// signal-hook cannot restore a default action, so one is emulated whenever this flag is set.
static USE_DEFAULT_ACTION: Mutex<Option<Arc<AtomicBool>>> = Mutex::new(None);

impl CaughtSignals {
    pub fn start() -> io::Result<Self> {
        // Catching an ignored signal would undo `nohup` for the command.
        let wanted: Vec<_> = PASSED_ON.into_iter().filter(|&signal| !is_ignored(signal)).collect();
        let signals = SignalsInfo::new(&wanted)?;
        let mut shared = USE_DEFAULT_ACTION.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(flag) = &*shared {
            flag.store(false, Ordering::SeqCst);
        } else {
            let flag = shared.insert(Arc::default());
            for signal in wanted {
                signal_hook::flag::register_conditional_default(signal, Arc::clone(flag))?;
            }
        }
        Ok(Self(signals))
    }

    pub fn pending(&mut self) -> Vec<Signal> {
        let signals = self.0.pending().map(|origin| Signal {
            number: origin.signal,
            reached_the_group: origin
                .process
                .is_none_or(|sender| sender.pid == 0 && !cfg!(target_os = "linux"))
                && matches!(origin.signal, SIGINT | SIGQUIT),
        });
        signals.collect()
    }
}

impl Drop for CaughtSignals {
    fn drop(&mut self) {
        if let Some(flag) = &*USE_DEFAULT_ACTION.lock().unwrap_or_else(PoisonError::into_inner) {
            flag.store(true, Ordering::SeqCst);
        }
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
