//! Instruments for Rust programs, cheap enough to leave on. The `hotseam` command reads what they save.
//!
//! - [`GraphPlan`] and [`#[trace]`](macro@trace): an exact call graph.
//! - [`codegen`]: counters for an engine that generates code.
//! - [`parfor`]: a parallel loop that measures and tunes itself.
//!
//! ```
//! use hotseam_trace::parfor::Loop;
//!
//! #[hotseam_trace::trace]
//! fn collatz_steps(mut n: u64) -> u32 {
//!     let mut steps = 0;
//!     while n > 1 {
//!         n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
//!         steps += 1;
//!     }
//!     steps
//! }
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("app.trace.json");
//! let _trace = hotseam_trace::save_on_drop(path);
//! assert_eq!(Loop::new("collatz").reduce(1..100u64, || 0, collatz_steps, u32::max), 118);
//! ```
//!
//! # Features
//!
//! - `off` compiles the attribute and the guards away. Explicit calls, counters and loops stay.
//! - `tracing` adds a layer that records `tracing` spans.

mod atomic_file;
pub mod codegen;
#[doc(hidden)]
pub mod dot;
#[doc(hidden)]
pub mod file;
mod graph;
pub mod parfor;
mod process;
mod save;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[cfg(feature = "tracing")]
pub use graph::PlanLayer;
pub use graph::{
    CallTree, Context, DotEdge, DotNode, DotStyle, GUARDS_ARE_ON, GraphPlan, ManualClock, Scope,
    UnmatchedExit,
};
/// Traces a function, or every method of an `impl` block.
///
/// A call ends when the function returns or panics. An `async fn` counts the time in which it is polled, not
/// the time in which it waits. The class is the module's path, followed in an `impl` block by the type.
///
/// | Option | Effect |
/// |---|---|
/// | `plan = EXPR` | Records in that [`GraphPlan`], not the global one |
/// | `class = "Name"` | Sets the class |
/// | `skip` | Leaves out one method of a traced block |
///
/// ```
/// struct Parser;
///
/// #[hotseam_trace::trace]
/// impl Parser {
///     fn parse(&self, text: &str) -> usize {
///         text.split(' ').count()
///     }
/// }
/// assert_eq!(Parser.parse("a b"), 2);
/// ```
pub use hotseam_macros::trace;
pub use save::{SaveGuard, save, save_on_drop};

/// A panic in the user's code must not cost the measurements.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn nanoseconds(duration: std::time::Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(u64::MAX)
}

/// Every instrument calls this before its first measurement.
fn this_process() -> &'static process::Process {
    process::begun(save::save_for_hotseam)
}
