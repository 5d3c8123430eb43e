//! The cost of calls that C2 did not inline.
//!
//! A hot callee proves nothing: a call is costly only if the time is in making it, and that shows in the
//! caller's own samples around the call.

use crate::analysis::facts::jit::{CompiledCall, MethodCopy, ProcessProfile, reasons};
use crate::model::jit::{CallDecision, Receivers};
use crate::model::{FunctionId, Map, OrderedMap, Set, jvm_names};

/// Bytes of bytecode on each side of a call whose samples count as its cost: arguments, dispatch, and a tight loop.
const NEAR: u16 = 48;
/// A call outside the caller's busiest loop cannot explain the caller's samples.
const LEAST_FREQUENCY: f32 = 0.2;
/// Costly calls have over half of the pair's samples in the caller, and harmless ones under a hundredth.
const LEAST_CALLER_PART: f64 = 0.25;

/// A call in the source, added up over the compiles that hold it.
pub struct HotCall<'j> {
    pub caller: FunctionId,
    pub bci: u16,
    pub decision: &'j CallDecision,
    /// The caller's own samples that are nearer to this call than to another suspect.
    pub caller_samples: f64,
    /// Samples in the callees' own machine code, and in or below it.
    pub callee_samples: f64,
    pub callee_total: f64,
    /// The bytecode indexes at which callees were sampled.
    pub callee_bcis: Vec<u16>,
    pub callees: Vec<MethodCopy>,
}

impl HotCall<'_> {
    /// Whether making the call is a fair part of what the call costs.
    pub fn overhead_matters(&self) -> bool {
        self.caller_samples >= LEAST_CALLER_PART * (self.caller_samples + self.callee_total)
    }
}

/// Three equally common receivers leave the top two with 67%.
const MOST_COVERAGE: f64 = 0.85;

pub fn coverage(receivers: &Receivers) -> f64 {
    receivers.top.iter().map(|(_, calls)| calls).sum::<f64>() / receivers.calls
}

pub fn is_megamorphic(decision: &CallDecision) -> bool {
    decision.receivers.as_deref().is_some_and(|receivers| coverage(receivers) < MOST_COVERAGE)
}

fn is_refused_by_size(profile: &ProcessProfile, decision: &CallDecision) -> bool {
    let by_size =
        decision.reason.is_some_and(|reason| reasons::is_refusal_by_size(profile.run.symbols.text(reason)));
    by_size && decision.callee != decision.caller && !jvm_names::is_linkage(profile.name(decision.callee))
}

pub fn hot_calls<'j>(profile: &'j ProcessProfile) -> Vec<HotCall<'j>> {
    let suspects: OrderedMap<CompiledCall, &CallDecision> = (profile.facts.final_decisions())
        .filter(|(_, decision, _)| {
            !decision.inlined && decision.frequency.is_none_or(|frequency| frequency >= LEAST_FREQUENCY)
        })
        .filter_map(|(site, decision, code)| code.is_c2().then_some((site, decision)))
        .filter(|(_, decision)| is_megamorphic(decision) || is_refused_by_size(profile, decision))
        .collect();
    // JFR charges the time in the JVM's own routines, such as hashing, to a frame further up. A callee that
    // always goes on into large code may be hiding its work that way.
    let goes_on = |decision: &CallDecision| {
        !decision.inlined && decision.frequency >= Some(0.5) && is_refused_by_size(profile, decision)
    };
    let calling_large_code: Set<MethodCopy> = profile
        .facts
        .final_decisions()
        .filter(|(_, decision, _)| goes_on(decision))
        .map(|(site, ..)| site.host)
        .collect();
    let is_trusted = |call: &HotCall| {
        call.callees.is_empty() || call.callees.iter().any(|callee| !calling_large_code.contains(callee))
    };
    measure(profile, &suspects)
        .into_values()
        .filter(|call| call.caller_samples > 0.0)
        .filter(is_trusted)
        .collect()
}

/// Calls by caller, bytecode index and declared callee.
type HotCalls<'j> = OrderedMap<(FunctionId, u16, FunctionId), HotCall<'j>>;

fn measure<'j>(
    profile: &ProcessProfile,
    suspects: &OrderedMap<CompiledCall, &'j CallDecision>,
) -> HotCalls<'j> {
    let contexts = &profile.contexts;
    let mut suspect_bcis: Map<(MethodCopy, FunctionId), Vec<u16>> = Map::default();
    suspects.keys().for_each(|site| suspect_bcis.entry((site.host, site.caller)).or_default().push(site.bci));
    let mut calls = HotCalls::default();
    let mut charge = |site: CompiledCall, add: &dyn Fn(&mut HotCall)| {
        let Some(&decision) = suspects.get(&site) else { return };
        add(calls.entry((site.caller, site.bci, decision.callee)).or_insert_with(|| HotCall {
            caller: site.caller,
            bci: site.bci,
            decision,
            caller_samples: 0.0,
            callee_samples: 0.0,
            callee_total: 0.0,
            callee_bcis: Vec::new(),
            callees: Vec::new(),
        }));
    };
    let nearest_suspect = |here: CompiledCall| {
        let near =
            suspect_bcis.get(&(here.host, here.caller))?.iter().filter(|bci| bci.abs_diff(here.bci) <= NEAR);
        near.min_by_key(|bci| bci.abs_diff(here.bci)).map(|&bci| CompiledCall { bci, ..here })
    };
    let calling_site = |position: u32| contexts.site_of(contexts.at(contexts.at(position).parent?));

    for sample in contexts.samples.iter().filter(|sample| sample.tier.is_compiled()) {
        let context = contexts.at(sample.context);
        // A sample in a method's entry code has no bytecode index, and so no site.
        match contexts.site_of(context).and_then(nearest_suspect) {
            _ if context.in_recorder => {}
            Some(site) => charge(site, &|call| call.caller_samples += sample.count),
            // Each sample counts for one call at most.
            None => calling_site(context.host)
                .into_iter()
                .for_each(|site| charge(site, &|call| call.callee_samples += sample.count)),
        }
    }
    for (position, context) in
        contexts.all.iter().enumerate().filter(|(position, context)| context.host as usize == *position)
    {
        let Some(site) = calling_site(position as u32) else { continue };
        charge(site, &|call| {
            call.callee_total += context.total;
            call.callee_bcis.push(context.frame.bci.unwrap_or(0));
            if !call.callees.contains(&(&context.frame).into()) {
                call.callees.push((&context.frame).into());
            }
        });
    }
    calls
}
