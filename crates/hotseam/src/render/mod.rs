//! Answers as text and JSON. Computes nothing.

pub mod json;
pub mod text;
