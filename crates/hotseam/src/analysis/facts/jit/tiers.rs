//! Which tier a frame ran in. HotSpot's frames only say "compiled", so C1 and C2 are told apart by time.

use serde::Serialize;

use super::{Facts, Flags, MethodCopy};
use crate::analysis::Amount;
use crate::model::digest::TierSamples;
use crate::model::jit::{C2_LEVEL, Compilation};
use crate::model::{Execution, Frame, MILLISECOND, Time};

/// The log's times are rounded to a millisecond.
const CLOCK_SLACK: Time = 2 * MILLISECOND;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    Interpreted,
    C1,
    C2,
    /// By a compiler that the input does not name.
    Compiled,
    Native,
    Unknown,
}

impl Tier {
    pub const ALL: [Self; 6] =
        [Self::Interpreted, Self::C1, Self::C2, Self::Compiled, Self::Native, Self::Unknown];

    /// `host` is the frame that has the machine code.
    pub(super) fn of(host: &Frame, time: Time, facts: &Facts, flags: &Flags) -> Self {
        match host.execution {
            Execution::Interpreted => Self::Interpreted,
            Execution::C1 => Self::C1,
            Execution::C2 => Self::C2,
            Execution::Native | Execution::Kernel => Self::Native,
            Execution::Unknown => Self::Unknown,
            Execution::Compiled | Execution::Inlined => match running_code(facts, host.into(), time) {
                Some(code) if code.is_c2() => Self::C2,
                Some(_) if facts.sees_every_compile() => Self::C1,
                _ if flags.highest_level() < C2_LEVEL => Self::C1,
                _ => Self::Compiled,
            },
        }
    }

    pub fn is_compiled(self) -> bool {
        matches!(self, Self::C1 | Self::C2 | Self::Compiled)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Interpreted => "interpreted",
            Self::C1 => "C1",
            Self::C2 => "C2",
            Self::Compiled => "compiled",
            Self::Native => "native",
            Self::Unknown => "unknown",
        }
    }
}

/// The best code that is live at `time` or, since a frame outlives its code's retirement, the newest.
fn running_code(facts: &Facts, copy: MethodCopy, time: Time) -> Option<&Compilation> {
    let so_far = facts
        .installed(copy)
        .filter(|code| code.finished.is_none_or(|finished| finished <= time + CLOCK_SLACK));
    let live = so_far.clone().filter(|code| code.dropped.is_none_or(|dropped| dropped > time));
    live.max_by_key(|code| code.level).or_else(|| so_far.clone().next_back())
}

impl From<&Frame> for MethodCopy {
    fn from(frame: &Frame) -> Self {
        Self { function: frame.function, loader: frame.loader }
    }
}

/// Samples by tier.
#[derive(Debug, Clone, Copy, Default)]
#[cfg_attr(test, derive(ts_rs::TS), ts(as = "std::collections::HashMap<Tier, f64>"))]
pub struct TierCounts([f64; Tier::ALL.len()]);

impl TierCounts {
    pub fn add(&mut self, tier: Tier, samples: f64) {
        self.0[tier as usize] += samples;
    }

    pub fn get(&self, tier: Tier) -> f64 {
        self.0[tier as usize]
    }

    pub fn total(&self) -> f64 {
        self.0.iter().sum()
    }

    /// The tiers that have samples with their shares, largest first.
    pub fn shares(&self) -> Vec<(Tier, f64)> {
        let seen = Tier::ALL.into_iter().filter(|&tier| self.get(tier) > 0.0);
        let mut shares: Vec<_> = seen.map(|tier| (tier, self.get(tier) / self.total())).collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares
    }
}

impl From<TierSamples> for TierCounts {
    fn from(samples: TierSamples) -> Self {
        Self(samples.all())
    }
}

impl From<TierCounts> for TierSamples {
    fn from(counts: TierCounts) -> Self {
        counts.0.into()
    }
}

impl Serialize for TierCounts {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Tier::ALL.map(|tier| (tier, Amount(self.get(tier)))))
    }
}
