//! `prove`, `diff` and `check` on real JVMs.
