//! Threads that test one class against several interfaces fight over its one-entry cache of supertypes.

use super::super::claims::{LEAST_OVERHEAD, candidates};
use super::{Candidate, Input};
use crate::analysis::facts::blame::sums;
use crate::model::{FunctionId, Jvm, NodeId, Run, Set};

/// The cache is rewritten only if two interfaces take turns, so each must have this part of the time.
const LEAST_OF_AN_INTERFACE: f64 = 0.015;

const ADVICE: &str = "Test for the common concrete class first, so that the interfaces are seldom tested. Or move to a current update of JDK 21, or to 23 or later.";

/// JDK 23 replaced it by a table that is never written (JDK-8180450), and so did the updates of 21 from 2025 on.
fn has_the_cache(jvm: &Jvm) -> bool {
    let update = || jvm.version.as_deref()?.split(['.', '+', '-']).nth(2)?.parse::<u32>().ok();
    jvm.feature_version().is_some_and(|version| version < 23 && (version != 21 || update() < Some(6)))
}

fn tested(run: &Run, stack: NodeId) -> Option<(FunctionId, &str)> {
    let frame = run.frame(run.tree.stack(stack).next()?);
    let tests = &run.code.get(&frame.function)?.interface_tests;
    tests.iter().find(|(bci, _)| Some(*bci) == frame.bci).map(|(_, interface)| (frame.function, &**interface))
}

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let (run, process) = (input.profile.run, input.profile.process);
    let testing =
        input.ledger.costs.iter().filter_map(|((stack, ..), cost)| Some((tested(run, *stack)?.1, *cost)));
    let mut interfaces = sums(testing);
    interfaces.retain(|_, cost| *cost >= LEAST_OF_AN_INTERFACE * input.ledger.whole);
    if interfaces.len() < 2 || !has_the_cache(&process.jvm) {
        return Vec::new();
    }
    let threads = Set::from_iter(
        process
            .working_time()
            .iter()
            .filter(|slice| tested(run, slice.node).is_some())
            .map(|slice| slice.thread),
    );
    let claims = input.ledger.find(|stack, state| {
        Some(tested(run, stack).filter(|_| state.is_runnable() && threads.len() > 1)?.0)
    });
    let names = Vec::from_iter(interfaces.into_keys());
    let text = format!(
        "{} threads test objects against {}. Where one class meets both, each test rewrites a field that they share.",
        threads.len(),
        names.join(" and ")
    );
    let found =
        candidates(input, claims, 2.0 * LEAST_OVERHEAD, "spends its time testing objects against interfaces");
    found
        .into_iter()
        .map(|found| found.candidate.fact("interfaces", names.clone(), &*text).fix([], ADVICE))
        .collect()
}
