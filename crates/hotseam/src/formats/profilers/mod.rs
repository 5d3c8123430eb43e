//! Other profilers' formats, of which hotseam also writes some.

pub mod chrome;
pub mod cpuprofile;
pub mod folded;
pub mod pprof;
pub mod speedscope;
