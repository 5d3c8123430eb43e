//! Answers, as pure functions of the model.

mod amount;
pub mod check;
pub mod codegen;
pub mod diff;
pub mod digest;
pub mod filter;
pub mod findings;
pub mod flame;
pub mod graph;
pub mod jit;
mod outermost;
pub mod page;
mod pattern;
mod procedures;
pub mod proof;
pub mod report;
mod statistics;
pub mod summary;
pub mod top;
pub mod views;
pub mod wording;
pub mod workers;

pub use amount::Amount;

/// The question does not fit the input: it names a metric, thread or row that is not there.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unanswerable(pub String);
