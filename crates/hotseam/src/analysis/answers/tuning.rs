//! The search of `tune`: each step adds the one setting that gains most, and drops those that gain nothing.

use serde::Serialize;

use super::proof::{Cost, Idea, Rounds, Trial, speedups};
use super::settings::are_rivals;
use crate::analysis::statistics::geometric_mean;
use crate::model::jvm_flags;

/// What a setting must have gained after each round of a step, to stay in.
const LEAST_SPEEDUPS: [f64; 4] = [0.85, 0.97, 1.02, 1.03];
pub const ROUNDS_IN_A_STEP: usize = LEAST_SPEEDUPS.len();

#[derive(Serialize)]
pub struct Tuning {
    /// `wall`, or the pattern of the figure.
    pub measure: String,
    pub tried: Vec<Tried>,
    /// What the search ended with.
    pub jvm_flags: Vec<String>,
    /// Those flags against none, in rounds that had no part in choosing them.
    pub confirmation: Option<Trial>,
    /// Only if they were confirmed, or the search was interrupted.
    pub command_line: Option<String>,
    pub interrupted: bool,
    /// Whether the budget ended before the search or its confirmation did.
    pub out_of_time: bool,
    pub run_folder: String,
}

#[derive(Serialize)]
pub struct Tried {
    #[serde(flatten)]
    pub idea: Idea,
    /// From 1. Each step has the flags that earlier ones chose on both sides.
    pub step: usize,
    pub rounds: usize,
    /// The chosen one's is too high, since it was picked as the best of several.
    pub speedup: Option<f64>,
    pub chosen: bool,
    pub failure: Option<String>,
}

pub fn stays_in(rounds: &[[Cost; 2]]) -> bool {
    rounds.len().checked_sub(1).is_none_or(|last| geometric_mean(&speedups(rounds)) >= LEAST_SPEEDUPS[last])
}

#[derive(Default)]
pub struct Search {
    pub flags: Vec<String>,
    pub left: Vec<Idea>,
    pub tried: Vec<Tried>,
}

impl Search {
    /// The flags of the next step: first those chosen so far, and then with each idea that is left.
    pub fn contenders(&self) -> Vec<Vec<String>> {
        let added = self.left.iter().map(|idea| jvm_flags::joined(&self.flags, &idea.jvm_flags));
        [self.flags.clone()].into_iter().chain(added).collect()
    }

    /// Takes the rounds of each idea that was left.
    pub fn finish_step(&mut self, outcomes: Vec<Rounds>) {
        let step = self.tried.last().map_or(1, |last| last.step + 1);
        let tried = |(idea, rounds): (Idea, Rounds)| {
            let ratios = speedups(rounds.as_deref().unwrap_or_default());
            let speedup = Some(geometric_mean(&ratios)).filter(|mean| mean.is_finite());
            Tried { idea, step, rounds: ratios.len(), speedup, chosen: false, failure: rounds.err() }
        };
        let mut all = Vec::from_iter(self.left.drain(..).zip(outcomes).map(tried));
        all.sort_by(|a, b| b.speedup.unwrap_or(0.0).total_cmp(&a.speedup.unwrap_or(0.0)));
        let gaining = all.partition_point(|one| one.speedup >= LEAST_SPEEDUPS.last().copied());
        if let [best, others @ ..] = &mut all[..gaining] {
            (best.chosen, self.flags) = (true, jvm_flags::joined(&self.flags, &best.idea.jvm_flags));
            self.left = others
                .iter()
                .map(|one| one.idea.clone())
                .filter(|idea| !are_rivals(idea, &best.idea))
                .collect();
        }
        self.tried.extend(all);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gains_add_up_and_rivals_and_losers_go() {
        // What each flag makes of a run's time.
        let factors = [("-Xmx2g", 0.8), ("-Xmx4g", 0.5), ("-Xint", 9.0), ("-Da", 1.0), ("-Db", 0.9)];
        let cost = |flags: &Vec<String>| {
            let chosen = factors.iter().filter(|(flag, _)| flags.iter().any(|one| one == flag));
            Cost {
                wall_seconds: chosen.map(|(_, factor)| factor).product(),
                cpu_seconds: 1.0,
                peak_bytes: 0,
                figure: None,
            }
        };
        let mut search = Search {
            left: factors.map(|(flag, _)| Idea::of("user", vec![flag.into()])).into(),
            ..Search::default()
        };
        while !search.left.is_empty() {
            let costs = Vec::from_iter(search.contenders().iter().map(cost));
            search.finish_step(costs[1..].iter().map(|&with| Ok(vec![[costs[0], with]])).collect());
        }
        assert_eq!((search.flags.join(" "), search.tried.len()), ("-Xmx4g -Db".into(), 6));
        assert!(stays_in(&[]) && !stays_in(&[[cost(&Vec::new()), cost(&vec!["-Xint".into()])]]));
    }
}
