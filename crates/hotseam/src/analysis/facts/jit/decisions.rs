//! What the compiles that count decided at each call site.

use std::num::NonZeroU32;

use super::{CompiledCall, MethodCopy};
use crate::model::jit::CallDecision;
use crate::model::{FunctionId, Map, OrderedMap};

/// The ends of a chain of decisions, and the place in time of their compile.
#[derive(Clone, Copy)]
struct Chain {
    first: u32,
    last: u32,
    place: u32,
}

#[derive(Default)]
pub struct Decisions {
    chains: OrderedMap<CompiledCall, Chain>,
    /// Each with the position of the next one at its site.
    decisions: Vec<(CallDecision, Option<NonZeroU32>)>,
}

impl Decisions {
    /// `hosts` has each compile that counts, with its place in time. Of two at one site, the later is kept.
    pub fn of(
        by_compile: &[&[CallDecision]],
        hosts: &Map<u32, (MethodCopy, u32)>,
        canonical: impl Fn(FunctionId) -> FunctionId,
    ) -> Self {
        let counting =
            by_compile.iter().filter_map(|&calls| Some((calls, *hosts.get(&calls.first()?.compile)?)));
        let count = counting.clone().map(|(calls, _)| calls.len()).sum();
        let mut chains = OrderedMap::with_capacity_and_hasher(count, Default::default());
        let mut decisions: Vec<(CallDecision, _)> = Vec::with_capacity(count);
        for (calls, (host, place)) in counting {
            for call in calls {
                let (caller, callee, position) =
                    (canonical(call.caller), canonical(call.callee), decisions.len() as u32);
                decisions.push((CallDecision { caller, callee, ..call.clone() }, None));
                let alone = Chain { first: position, last: position, place };
                let chain = chains.entry(CompiledCall { host, caller, bci: call.bci }).or_insert(alone);
                if place > chain.place {
                    *chain = alone;
                } else if place == chain.place && position > chain.last {
                    decisions[chain.last as usize].1 = NonZeroU32::new(position);
                    chain.last = position;
                }
            }
        }
        Self { chains, decisions }
    }

    fn chain_from(&self, first: Option<u32>) -> impl Iterator<Item = &CallDecision> + Clone {
        std::iter::successors(first, |&position| self.decisions[position as usize].1.map(NonZeroU32::get))
            .map(|position| &self.decisions[position as usize].0)
    }

    pub fn at(&self, site: CompiledCall) -> impl Iterator<Item = &CallDecision> + Clone {
        self.chain_from(self.chains.get(&site).map(|chain| chain.first))
    }

    /// Each with its site and its compile's place in time.
    pub fn all(&self) -> impl Iterator<Item = (CompiledCall, &CallDecision, usize)> {
        self.chains.iter().flat_map(move |(&site, chain)| {
            self.chain_from(Some(chain.first)).map(move |decision| (site, decision, chain.place as usize))
        })
    }
}
