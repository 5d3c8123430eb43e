//! Runs a command unrecorded, and times it.
