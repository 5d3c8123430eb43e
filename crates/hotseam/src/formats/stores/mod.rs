//! What hotseam itself stores. Every later release must read these.

pub mod method_sizes;
pub mod native_samples;
pub mod tables;
pub mod thread_samples;
pub mod trace;
