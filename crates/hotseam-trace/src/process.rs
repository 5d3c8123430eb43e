//! When the process began to be measured, and what is done as it ends.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Instant;

/// Set by `hotseam run`: the folder in which each process saves its trace when it exits.
pub const FOLDER_VARIABLE: &str = "HOTSEAM_TRACE_DIR";

pub(crate) struct Process {
    pub started: Instant,
    /// Where `hotseam run` wants the trace.
    pub collected_in: Option<PathBuf>,
}

unsafe extern "C" {
    safe fn atexit(callback: extern "C" fn()) -> std::ffi::c_int;
}

/// Under `hotseam run`, the first call arranges for `at_exit`.
pub(crate) fn begun(at_exit: extern "C" fn()) -> &'static Process {
    static PROCESS: OnceLock<Process> = OnceLock::new();
    PROCESS.get_or_init(|| {
        let collected_in = std::env::var_os(FOLDER_VARIABLE).map(PathBuf::from);
        if collected_in.is_some() {
            atexit(at_exit);
            before_abort(move || at_exit());
        }
        Process { started: Instant::now(), collected_in }
    })
}

/// With `panic = "abort"` nothing is dropped, so a panic hook has to do the saving.
pub(crate) fn before_abort(save: impl Fn() + Send + Sync + 'static) {
    if cfg!(panic = "abort") && !std::thread::panicking() {
        let previous = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            previous(panic);
            save();
        }));
    }
}
