//! A place in the source.

use serde::{Deserialize, Serialize};

use super::Basis;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Location {
    pub file: Option<String>,
    pub line: Option<u32>,
    /// A recording has no file names, so without the class file the name is guessed from the class.
    pub file_basis: Basis,
}
