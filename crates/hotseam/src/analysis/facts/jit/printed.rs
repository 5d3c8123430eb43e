//! Joins what a JVM printed of its compiles, which has sizes in place of descriptors, to its recording.

use super::{Contexts, reasons};
use crate::model::jit::{JitFacts, PrintedFacts};
use crate::model::{FunctionId, Map, OrderedMap, Run, Set, TextId, Time, jvm_names};

/// A printed decision about a callee, from a call site that is not known.
#[derive(Clone, Copy)]
pub struct Verdict {
    pub by_c2: bool,
    pub inlined: bool,
    pub reason: TextId,
}

/// The real method of each printed one: by compile id, or else where the name and the size leave no doubt.
pub fn aliases(
    run: &Run,
    recorded: &JitFacts,
    known: impl Iterator<Item = FunctionId>,
) -> Map<FunctionId, FunctionId> {
    let by_id = recorded
        .printed
        .compilations
        .iter()
        .filter_map(|(id, printed)| Some((printed.method?, recorded.compilations.get(id)?.method?)));
    let mut aliases: Map<_, _> = by_id.collect();
    let is_printed =
        |function: &FunctionId| run.symbols.descriptor(*function).is_some_and(jvm_names::is_size);
    let mut by_name: OrderedMap<_, [Vec<FunctionId>; 2]> = OrderedMap::default();
    for function in recorded.methods.keys().copied().filter(is_printed) {
        by_name.entry(jvm_names::join_key(run.symbols.name(function))).or_default()[0].push(function);
    }
    for function in known.filter(|function| !by_name.is_empty() && !is_printed(function)).collect::<Vec<_>>()
    {
        by_name
            .get_mut(&jvm_names::join_key(run.symbols.name(function)))
            .into_iter()
            .for_each(|[_, real]| real.push(function));
    }
    for [printed, real] in by_name.values() {
        for &function in printed {
            let (size, size_of) =
                (recorded.methods[&function].bytes, |real| run.code.get(real).map(|code| code.bytes));
            let fits = |candidate| {
                size_of(candidate).map_or(printed.len() == 1 && real.len() == 1, |bytes| Some(bytes) == size)
            };
            if let [&only] = real.iter().filter(|candidate| fits(*candidate)).collect::<Vec<_>>()[..] {
                aliases.entry(function).or_insert(only);
            }
        }
    }
    aliases
}

/// The sampled methods that share their name with a printed one that got no alias.
pub fn unjoined(run: &Run, translated: &JitFacts, contexts: &Contexts) -> Set<FunctionId> {
    let key = |function| jvm_names::join_key(run.symbols.name(function));
    let left_over = translated
        .methods
        .keys()
        .filter(|&&function| run.symbols.descriptor(function).is_some_and(jvm_names::is_size));
    let names: Set<_> = left_over.map(|&function| key(function)).collect();
    let sampled: Set<_> = contexts.frames.iter().map(|frame| frame.function).collect();
    sampled
        .into_iter()
        .filter(|function| !translated.methods.contains_key(function) && names.contains(&key(*function)))
        .collect()
}

/// Adds the compiles that the recording lacks, and returns each callee's last verdict by C2, or else by C1.
pub fn add(run: &Run, facts: &mut JitFacts, origin: Time) -> OrderedMap<FunctionId, Verdict> {
    let PrintedFacts { compilations, verdicts } = std::mem::take(&mut facts.printed);
    for (id, mut printed) in compilations {
        [&mut printed.started, &mut printed.finished, &mut printed.dropped]
            .into_iter()
            .flatten()
            .for_each(|time| *time += origin);
        facts
            .compilations
            .entry(id)
            .and_modify(|recorded| recorded.dropped = printed.dropped)
            .or_insert(printed);
    }
    let mut last: OrderedMap<FunctionId, Verdict> = OrderedMap::default();
    for (callee, reason) in verdicts {
        let Some((by_c2, inlined)) = reasons::printed_verdict(run.symbols.text(reason)) else { continue };
        if last.get(&callee).is_none_or(|earlier| by_c2 || !earlier.by_c2) {
            last.insert(callee, Verdict { by_c2, inlined, reason });
        }
    }
    last
}
