//! Answers, as pure functions of the model.

mod amount;
pub mod findings;
pub mod jit;
mod outermost;
pub mod report;
mod statistics;
pub mod summary;
pub mod top;
pub mod wording;

pub use amount::Amount;
