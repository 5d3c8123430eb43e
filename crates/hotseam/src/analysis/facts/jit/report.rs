use std::fmt;

use serde::Serialize;

use crate::model::Basis;

/// What the JIT did with one method. A field is `None` when the input cannot tell.
///
/// ```
/// let mut report = hotseam::JitReport::new("app.Parser.next");
/// report.highest_tier_achieved = Some(4);
/// assert!(report.to_string().starts_with("app.Parser.next: invocations unknown, highest tier 4"));
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct JitReport {
    /// `pkg.Class.method`.
    pub target_method: String,
    /// Such as `(I)J`.
    pub descriptor: Option<String>,
    /// Exact from `jdk.MethodTiming`; from a JIT log, a lower bound.
    pub total_invocations: Option<u64>,
    /// Of successful compiles, OSR included: 0 is the interpreter, 1 to 3 are C1, and 4 is C2.
    pub highest_tier_achieved: Option<u8>,
    /// Successful C1 compiles, OSR included.
    pub c1_compilation_count: Option<u32>,
    /// Successful C2 compiles, OSR included.
    pub c2_compilation_count: Option<u32>,
    /// At the method's costliest call site, in the caller's last successful C2 compile, or else C1.
    pub is_inlined: Option<bool>,
    /// HotSpot's words for that decision.
    pub inlining_reason: Option<String>,
    /// Failed C1 compiles.
    pub c1_failure_count: Option<u32>,
    /// Failed C2 compiles.
    pub c2_failure_count: Option<u32>,
    /// How far each field can be trusted.
    pub basis: JitBasis,
}

/// The basis of each field of a [`JitReport`], under the field's name.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct JitBasis {
    pub target_method: Basis,
    pub total_invocations: Basis,
    pub highest_tier_achieved: Basis,
    pub c1_compilation_count: Basis,
    pub c2_compilation_count: Basis,
    pub is_inlined: Basis,
    pub inlining_reason: Basis,
    pub c1_failure_count: Basis,
    pub c2_failure_count: Basis,
}

impl JitReport {
    /// A report that knows only the method's name. Set the other fields directly.
    pub fn new(target_method: impl Into<String>) -> Self {
        let basis = JitBasis { target_method: Basis::Measured, ..JitBasis::default() };
        Self { target_method: target_method.into(), basis, ..Self::default() }
    }
}

impl fmt::Display for JitReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}: ", self.target_method, self.descriptor.as_deref().unwrap_or_default())?;
        let figures = [
            ("invocations", self.total_invocations, self.basis.total_invocations),
            ("highest tier", self.highest_tier_achieved.map(u64::from), self.basis.highest_tier_achieved),
            ("C1 compiles", self.c1_compilation_count.map(u64::from), self.basis.c1_compilation_count),
            ("C2 compiles", self.c2_compilation_count.map(u64::from), self.basis.c2_compilation_count),
        ];
        for (label, value, basis) in figures {
            match (value, basis) {
                (None, _) => write!(f, "{label} unknown, ")?,
                (Some(value), Basis::LowerBound) => write!(f, "{label} at least {value}, ")?,
                (Some(value), Basis::Estimated) => write!(f, "{label} about {value}, ")?,
                (Some(value), _) => write!(f, "{label} {value}, ")?,
            }
        }
        f.write_str(match self.is_inlined {
            Some(true) => "inlined",
            Some(false) => "not inlined",
            None => "inlining unknown",
        })?;
        self.inlining_reason.iter().try_for_each(|reason| write!(f, " ({reason})"))
    }
}
