//! Rules that are rows of data: time under certain frames, laid to the user's nearest method.

use std::sync::LazyLock;

use serde::Deserialize;

use super::{Candidate, Input};
use crate::analysis::Amount;
use crate::analysis::pattern::Globs;
use crate::analysis::wording::counted;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PatternRule {
    pub kind: String,
    /// One of these must lie below the user's nearest method.
    frames: Globs,
    /// None of these may be on the stack.
    #[serde(default)]
    unless: Globs,
    title: String,
    advice: String,
}

pub static BUILT_IN: LazyLock<Vec<PatternRule>> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("patterns.yaml")).expect("the built-in rows are tested")
});

impl PatternRule {
    pub fn find(&self, input: &mut Input) -> Vec<Candidate> {
        let (joined, blamed) = (input.joined, input.claim_cost_under(&self.frames, &self.unless));
        let candidates = blamed.iter().map(|blame| {
            let callee = joined
                .run
                .names(blame.stack)
                .filter(|name| self.frames.matches(name))
                .last()
                .unwrap_or_default();
            Candidate::new(blame.function, blame.cost, &self.title)
                .blaming(joined, blame)
                .fact(
                    "samples",
                    Amount(blame.cost),
                    format!("It had {} in {callee}.", counted(blame.cost, "sample")),
                )
                .fix([], &self.advice)
        });
        candidates.collect()
    }
}
