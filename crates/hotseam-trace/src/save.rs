//! Saving the process's trace: on request, by a guard, and at exit under `hotseam run`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::codegen::CodegenStatistics;
use crate::file::{FORMAT, TraceFile, VERSION};
use crate::process::before_abort;
use crate::{atomic_file, graph, nanoseconds, parfor, this_process};

pub(crate) extern "C" fn save_for_hotseam() {
    if let Some(folder) = &this_process().collected_in {
        save_or_complain(&folder.join(format!("pid-{}.trace.json", std::process::id())));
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
        elapsed_ns: nanoseconds(this_process().started.elapsed()),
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
    this_process();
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
