//! What each command shows.

pub mod check;
pub mod diff;
pub mod digest;
pub mod flame;
pub mod graph;
pub mod outputs;
pub mod page;
pub mod proof;
pub mod report;
pub mod requests;
pub mod settings;
pub mod slowdown;
pub mod tree;
pub mod tuning;
