//! The calls that samples passed through, and what the compiler decided at them.

use super::{CompiledCall, Joined};
use crate::model::jit::CallDecision;
use crate::model::{FunctionId, OrderedMap, jvm_names};

/// Samples in each callee, by the site that called it.
pub fn samples_by_site(joined: &Joined) -> OrderedMap<(CompiledCall, FunctionId), f64> {
    let mut samples = OrderedMap::with_capacity_and_hasher(joined.contexts.frames.len(), Default::default());
    for context in &joined.contexts.all {
        if let Some(site) =
            context.parent.and_then(|parent| joined.contexts.site_of(joined.contexts.at(parent)))
        {
            *samples.entry((site, context.frame.function)).or_default() += context.total;
        }
    }
    samples
}

/// The decision that covers `callee` at a site. At a virtual call the compiler names the declared method.
pub fn decision_for<'j>(
    joined: &'j Joined,
    site: CompiledCall,
    callee: FunctionId,
) -> Option<&'j CallDecision> {
    let own_name = |function| jvm_names::split(joined.name(function)).1;
    let mut decisions = joined.facts.decisions_at(site);
    (decisions.clone().find(|decision| decision.callee == callee)).or_else(|| {
        decisions.find(|decision| !decision.inlined && own_name(decision.callee) == own_name(callee))
    })
}
