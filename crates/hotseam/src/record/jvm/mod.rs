//! What a JVM is told in order to record, and what can be read of one, however it was started.

pub mod class_path;
pub mod command_line;
pub mod jdk;
pub mod jfr_settings;
pub mod late_start;
pub mod leftovers;
pub mod libraries;
pub mod option_text;
pub mod plan;
pub mod variables;
