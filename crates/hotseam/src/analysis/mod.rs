//! Answers, as pure functions of the model. Each of `views`, `account`, `facts`, `findings` and `answers` uses only those before it.

pub mod account;
mod amount;
pub mod answers;
mod by_function;
pub mod facts;
pub mod findings;
mod load;
mod nearest;
mod outermost;
mod parallel;
mod pattern;
mod periods;
#[cfg(test)]
mod run_builder;
pub mod statistics;
pub mod views;
pub mod wording;

pub use amount::Amount;

/// The question does not fit the input: it names a metric, thread or row that is not there.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unanswerable(pub String);
