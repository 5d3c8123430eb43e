//! The tiers in which code runs.

use serde::Serialize;

use crate::analysis::Amount;
use crate::model::digest::TierSamples;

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
