use std::fmt;

use serde::{Deserialize, Serialize};

/// How far a figure can be trusted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Basis {
    /// Counted from a complete record.
    Measured,
    /// Taken as another tool printed it.
    Imported,
    /// The true value is this or more.
    LowerBound,
    /// Inferred from indirect evidence.
    Estimated,
    /// The input cannot tell.
    #[default]
    Unavailable,
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Measured => "measured",
            Self::Imported => "imported",
            Self::LowerBound => "lower-bound",
            Self::Estimated => "estimated",
            Self::Unavailable => "unavailable",
        })
    }
}
