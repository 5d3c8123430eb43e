//! Saving the process's trace: on request, by a guard, and at exit under `hotseam run`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Instant;

use crate::codegen::CodegenStatistics;
use crate::file::{FOLDER_VARIABLE, FORMAT, TraceFile, VERSION};
use crate::{atomic_file, graph, nanoseconds, parfor};

pub(crate) struct Process {
    pub started: Instant,
    /// Where `hotseam run` wants the trace.
    pub collected_in: Option<PathBuf>,
}

unsafe extern "C" {
    safe fn atexit(callback: extern "C" fn()) -> std::ffi::c_int;
}

/// Every instrument calls this before its first measurement.
pub(crate) fn process() -> &'static Process {
    static PROCESS: OnceLock<Process> = OnceLock::new();
    PROCESS.get_or_init(|| {
        let collected_in = std::env::var_os(FOLDER_VARIABLE).map(PathBuf::from);
        if collected_in.is_some() {
            atexit(save_for_hotseam);
            before_abort(|| save_for_hotseam());
        }
        Process { started: Instant::now(), collected_in }
    })
}

extern "C" fn save_for_hotseam() {
    if let Some(folder) = &process().collected_in {
        save_or_complain(&folder.join(format!("pid-{}.trace.json", std::process::id())));
    }
}

/// With `panic = "abort"` nothing is dropped, so a panic hook has to do the saving.
fn before_abort(save: impl Fn() + Send + Sync + 'static) {
    if cfg!(panic = "abort") && !std::thread::panicking() {
        let previous = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            previous(panic);
            save();
        }));
    }
}

/// Writes one file with the calls of every [`GraphPlan`](crate::GraphPlan) that is alive, the process-wide
/// codegen counters, and the parallel loops. It appears whole or not at all.
pub fn save(path: impl AsRef<Path>) -> io::Result<()> {
    let (loops, loop_runs_dropped) = parfor::all_runs();
    let trace = TraceFile {
        format: FORMAT.into(),
        format_version: VERSION,
        pid: std::process::id(),
        program: std::env::current_exe()
            .ok()
            .and_then(|path| Some(path.file_name()?.to_string_lossy().into())),
        threads: graph::threads_of_every_plan(),
        codegen: CodegenStatistics::global_if_used().map(CodegenStatistics::snapshot),
        loops,
        loop_runs_dropped,
        elapsed_ns: nanoseconds(process().started.elapsed()),
    };
    atomic_file::write(path.as_ref(), |file| Ok(serde_json::to_writer(file, &trace)?))
}

fn save_or_complain(path: &Path) {
    if let Err(error) = save(path) {
        let _ = writeln!(io::stderr(), "hotseam-trace: {error}");
    }
}

/// Returns a guard for `main` to hold. It calls [`save`] when `main` returns or panics.
///
/// [`std::process::exit`] runs no destructors: drop the guard, or call [`save`], before it.
/// Under `hotseam run` neither is needed, since the trace is also saved at exit.
pub fn save_on_drop(path: impl Into<PathBuf>) -> SaveGuard {
    process();
    let path = path.into();
    // The program may change its working folder before it ends.
    let path = std::path::absolute(&path).unwrap_or(path);
    let for_hook = path.clone();
    before_abort(move || save_or_complain(&for_hook));
    SaveGuard(path)
}

/// See [`save_on_drop`]. A failure to save is reported on stderr.
#[derive(Debug)]
#[must_use = "the trace is saved when the guard is dropped"]
pub struct SaveGuard(PathBuf);

impl Drop for SaveGuard {
    fn drop(&mut self) {
        save_or_complain(&self.0);
    }
}
