//! Answers as text and JSON. Computes nothing.

pub mod csv;
pub mod flame;
pub mod graph;
pub mod html;
pub mod json;
pub mod markdown;
pub mod text;
