//! Answers as text and JSON. Computes nothing.

pub mod csv;
pub mod json;
pub mod text;
