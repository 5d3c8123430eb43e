//! The calls that samples passed through, and what the compiler decided at them.

use super::{CompiledCall, ProcessProfile};
use crate::model::jit::CallDecision;
use crate::model::{FunctionId, OrderedMap, jvm_names};

/// Samples in each callee, by the site that called it.
pub fn samples_by_site(profile: &ProcessProfile) -> OrderedMap<(CompiledCall, FunctionId), f64> {
    let mut samples = OrderedMap::with_capacity_and_hasher(profile.contexts.frames.len(), Default::default());
    for context in &profile.contexts.all {
        if let Some(site) =
            context.parent.and_then(|parent| profile.contexts.site_of(profile.contexts.at(parent)))
        {
            *samples.entry((site, context.frame.function)).or_default() += context.total;
        }
    }
    samples
}

/// The decision that covers `callee` at a site. At a virtual call the compiler names the declared method.
pub fn decision_for<'j>(
    profile: &'j ProcessProfile,
    site: CompiledCall,
    callee: FunctionId,
) -> Option<&'j CallDecision> {
    let own_name = |function| jvm_names::split(profile.name(function)).1;
    let mut decisions = profile.facts.decisions_at(site);
    (decisions.clone().find(|decision| decision.callee == callee)).or_else(|| {
        decisions.find(|decision| !decision.inlined && own_name(decision.callee) == own_name(callee))
    })
}
