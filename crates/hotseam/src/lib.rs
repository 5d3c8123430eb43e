//! Says where a program's time went and why the runtime made it slow.

mod cli;
mod model;
mod record;

#[doc(hidden)]
pub use cli::main;
