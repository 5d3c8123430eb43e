//! What a process's recording and its log say of the JIT, made ready to merge. Only the aliases wait for the samples.

use super::{Contexts, printed};
use crate::model::jit::{CallDecision, Compilation, CompileLog, JitFacts};
use crate::model::{
    FunctionId, Map, OrderedMap, OrderedSet, Process, Run, SECOND, Set, TextId, Time, jvm_names,
};

pub struct Records<'r> {
    pub log: Option<&'r CompileLog>,
    /// The end of a log that stops well before its recording.
    pub cut_at: Option<Time>,
    /// The recording's facts, then the log's. Their decisions are in `calls`.
    pub parts: Vec<JitFacts>,
    /// Decisions, one compile's at a time.
    pub calls: Vec<&'r [CallDecision]>,
    /// The methods that are spelled as the samples have them, and the rest.
    recorded_methods: OrderedSet<FunctionId>,
    other_methods: OrderedSet<FunctionId>,
}

impl<'r> Records<'r> {
    pub fn of(run: &Run, process: &'r Process) -> Self {
        let log =
            process.log.as_ref().filter(|log| is_of_same_process(run, &process.jit, &log.facts.compilations));
        let mut recorded = process.jit.without_calls();
        let cut_at = log.and_then(|log| cut_at(log, process));
        let logged = log.map(|log| prefer_log(&mut recorded, log, cut_at, process));
        let parts = [recorded].into_iter().chain(logged).collect();

        let by_compile = |facts: &'r JitFacts| facts.calls.chunk_by(|a, b| a.compile == b.compile);
        let logged = log.into_iter().flat_map(|log| by_compile(&log.facts));
        let in_log: Set<u32> = logged.clone().map(|calls| calls[0].compile).collect();
        let unlogged = by_compile(&process.jit).filter(|calls| !in_log.contains(&calls[0].compile));

        let compiled = |timed: bool| {
            let compilations = process.jit.compilations.values();
            compilations.filter(move |code| code.finished.is_some() == timed).filter_map(|code| code.method)
        };
        let callers = process.jit.calls.chunk_by(|a, b| a.caller == b.caller).map(|calls| calls[0].caller);
        let declared = process.log.iter().flat_map(|log| log.facts.methods.keys().copied());
        let callees = process.jit.calls.iter().map(|call| call.callee);
        Self {
            log,
            cut_at,
            parts,
            calls: unlogged.chain(logged).collect(),
            recorded_methods: distinct(compiled(true).chain(callers)),
            other_methods: distinct(declared.chain(compiled(false)).chain(callees)),
        }
    }

    /// Maps other sources' spellings of hidden classes, and printed methods, to those in the samples.
    pub fn aliases(
        &self,
        run: &Run,
        process: &Process,
        contexts: &Contexts,
        with_text: bool,
    ) -> Map<FunctionId, FunctionId> {
        let key = |function| -> Option<(_, Option<TextId>)> {
            let name = run.symbols.name(function);
            memchr::memchr3(b'/', b'+', b'$', name.as_bytes())
                .map(|_| (jvm_names::join_key(name), run.symbols.function(function).descriptor))
        };
        let sampled = contexts.frames.iter().map(|frame| frame.function);
        let own = distinct(sampled.chain(self.recorded_methods.iter().copied()));
        let mut by_key = Map::default();
        for (key, function) in own.iter().filter_map(|&function| Some((key(function)?, function))) {
            by_key.entry(key).or_insert(function);
        }
        let alias = |&function| Some((function, *by_key.entry(key(function)?).or_insert(function)));
        let others = self.other_methods.iter().filter(|function| !own.contains(*function));
        let mut aliases: Map<_, _> =
            others.filter_map(alias).filter(|(alias, meant)| alias != meant).collect();
        if with_text {
            aliases.extend(printed::aliases(run, &process.jit, own.into_iter()));
        }
        aliases
    }
}

/// Unlike `collect`, it keeps no room for the repeats.
fn distinct(functions: impl Iterator<Item = FunctionId>) -> OrderedSet<FunctionId> {
    let mut set = OrderedSet::default();
    functions.for_each(|function| _ = set.insert(function));
    set
}

fn cut_at(log: &CompileLog, process: &Process) -> Option<Time> {
    let origin = log.origin.filter(|_| !log.closed)?;
    let last = log.facts.compilations.values().filter_map(|compilation| compilation.finished).max()?;
    let end = origin + log.facts.traps.iter().map(|trap| trap.time).fold(last, Time::max);
    (end + SECOND < process.span()?.1).then_some(end)
}

/// Puts the log on the recording's clock, and takes out of the recording what the log tells better.
fn prefer_log(
    recorded: &mut JitFacts,
    log: &CompileLog,
    cut_at: Option<Time>,
    process: &Process,
) -> JitFacts {
    let mut logged = log.facts.without_calls();
    let origin = log.origin.or(process.identity.started).unwrap_or(0);
    let compile_times = logged
        .compilations
        .values_mut()
        .flat_map(|c| [&mut c.started, &mut c.finished, &mut c.dropped])
        .flatten();
    let other_times = (logged.traps.iter_mut().map(|trap| &mut trap.time))
        .chain(logged.broken_dependencies.iter_mut().map(|(time, _)| time))
        .chain(&mut logged.code_cache_full);
    compile_times.chain(other_times).for_each(|time| *time += origin);

    let lines: Map<_, _> = recorded
        .traps
        .extract_if(.., |trap| cut_at.is_none_or(|end| trap.time <= end))
        .map(|trap| ((trap.compile, trap.bci), trap.line))
        .collect();
    logged
        .traps
        .iter_mut()
        .for_each(|trap| trap.line = lines.get(&(trap.compile, trap.bci)).copied().flatten());
    // The two measure code differently, and the log counts instructions alone.
    for (id, compilation) in &mut recorded.compilations {
        compilation.code_size =
            logged.compilations.get(id).and_then(|logged| logged.code_size).or(compilation.code_size);
    }
    logged
}

pub fn is_of_same_process(run: &Run, recorded: &JitFacts, logged: &OrderedMap<u32, Compilation>) -> bool {
    let own_name = |function| jvm_names::split(run.symbols.name(function)).1;
    let agreements = recorded.compilations.iter().filter_map(|(id, compilation)| {
        Some(own_name(compilation.method?) == own_name(logged.get(id)?.method?))
    });
    agreements.map(|agrees| if agrees { 1 } else { -1 }).sum::<i64>() >= 0
}
