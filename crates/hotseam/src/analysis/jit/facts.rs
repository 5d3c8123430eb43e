//! A process's JIT facts from its recording and its log, merged and indexed.

use std::num::NonZeroU32;

use super::printed::{self, Verdict};
use super::{Contexts, Flags};
use crate::model::jit::{CallDecision, Compilation, CompileLog, JitFacts, Outcome};
use crate::model::{FunctionId, Map, OrderedMap, OrderedSet, Process, Run, Set, TextId, Time, jvm_names};

/// A method under one class loader. The JIT compiles each copy by itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MethodCopy {
    pub function: FunctionId,
    pub loader: u32,
}

/// A call in compiled code. `caller` is `host`, or is inlined into it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Site {
    pub host: MethodCopy,
    pub caller: FunctionId,
    pub bci: u16,
}

#[derive(Default)]
pub struct Facts {
    pub all: JitFacts,
    pub has_log: bool,
    /// Whether every compile of the process is known.
    pub complete: bool,
    /// The log's compile ids name other methods than the recording's, so it was left out.
    pub foreign_log: bool,
    /// Whether printed compiles stand in for a log.
    pub has_text: bool,
    /// Sampled overloads that the text names, and that its sizes do not tell apart.
    pub unjoined: Set<FunctionId>,
    pub verdicts: OrderedMap<FunctionId, Verdict>,
    /// Positions in `all.compilations`, in the order in which they finished.
    by_method: OrderedMap<MethodCopy, Vec<usize>>,
    /// What each host's last C2 compile, or else C1 compile, decided.
    sites: OrderedMap<Site, Decisions>,
    /// For each of `all.calls`, the next decision at its site.
    next_decision: Vec<Option<NonZeroU32>>,
}

/// The ends of a chain of positions in `all.calls`, and the place in time of their compile.
#[derive(Clone, Copy)]
struct Decisions {
    first: u32,
    last: u32,
    compile: u32,
}

/// The part of the merge that does not wait for the samples.
pub(super) struct Records<'r> {
    log: Option<&'r CompileLog>,
    recorded: JitFacts,
    logged: Option<JitFacts>,
}

impl<'r> Records<'r> {
    pub fn of(run: &Run, process: &'r Process) -> Self {
        let log =
            process.log.as_ref().filter(|log| is_of_same_process(run, &process.jit, &log.facts.compilations));
        let (recorded, logged) = match log {
            Some(log) => prefer_log(log, process),
            None => (process.jit.clone(), None),
        };
        Self { log, recorded, logged }
    }
}

impl Facts {
    pub(super) fn merge(
        run: &Run,
        process: &Process,
        Records { log, recorded, logged }: Records,
        flags: &Flags,
        contexts: &Contexts,
    ) -> Self {
        let text = Some(&process.jit.printed).filter(|text| log.is_none() && !text.is_empty());
        let has_text = text.is_some_and(|text| is_of_same_process(run, &process.jit, &text.compilations));
        let mut facts = Self {
            has_log: log.is_some(),
            complete: log.is_some_and(|log| log.closed),
            foreign_log: log.is_none() && process.log.is_some() || text.is_some() && !has_text,
            has_text,
            ..Self::default()
        };
        let aliases = aliases(run, process, contexts, has_text);
        let canonical = |function| aliases.get(&function).copied().unwrap_or(function);
        for part in [recorded].into_iter().chain(logged) {
            facts.all.absorb(part, canonical, |text| text);
        }
        if has_text {
            facts.unjoined = printed::unjoined(run, &facts.all, contexts);
            facts.verdicts = printed::add(run, &mut facts.all, process.identity.started.unwrap_or(0));
        }
        facts.index_compilations(flags);
        if !facts.has_log {
            facts.infer_drops(run);
        }
        facts.index_sites();
        facts
    }

    fn index_compilations(&mut self, flags: &Flags) {
        let compilations = &mut self.all.compilations;
        // Installed code with no time is from a code list, and older than the recording.
        let end = |code: &Compilation| {
            code.finished.unwrap_or(if code.is_installed() { Time::MIN } else { Time::MAX })
        };
        compilations.sort_by_cached_key(|&id, compilation| (end(compilation), id));
        let highest_level = flags.highest_level();
        for (position, compilation) in compilations.values_mut().enumerate() {
            let Some(function) = compilation.method else { continue };
            // The log names a level only when it is not the highest.
            compilation.level.get_or_insert(highest_level);
            let copy = MethodCopy { function, loader: compilation.loader.unwrap_or(0) };
            self.by_method.entry(copy).or_default().push(position);
        }
    }

    /// A recording does not say when code is dropped. A trap that discards it does, and so does its replacement.
    fn infer_drops(&mut self, run: &Run) {
        let discards = |action| {
            matches!(run.symbols.text(action), "reinterpret" | "make_not_entrant" | "make_not_compilable")
        };
        for trap in self.all.traps.iter().filter(|trap| discards(trap.action)) {
            if let Some(hit) = self.all.compilations.get_mut(&trap.compile) {
                hit.dropped = Some(hit.dropped.map_or(trap.time, |earlier| earlier.min(trap.time)));
            }
        }
        for positions in self.by_method.values() {
            let (mut next_entry, mut next_lower_tier) = (None, None);
            for &position in positions.iter().rev() {
                let compilation = &mut self.all.compilations[position];
                if !compilation.is_installed() {
                    continue;
                }
                // OSR code lives beside the normal code, but not beside a return to C1.
                let replaced = if compilation.osr {
                    next_lower_tier.filter(|_| compilation.is_c2())
                } else {
                    next_entry
                };
                compilation.dropped = [compilation.dropped, replaced].into_iter().flatten().min();
                if !compilation.osr {
                    next_entry = compilation.finished;
                    next_lower_tier =
                        if compilation.is_c2() { next_lower_tier } else { compilation.finished };
                }
            }
        }
    }

    fn index_sites(&mut self) {
        // For each compile that counts: its host, and its place in time.
        let mut final_compiles: Map<u32, (MethodCopy, usize)> = Map::default();
        for (&host, positions) in &self.by_method {
            let last = |c2: bool, osr: bool| {
                let fits = |compilation: &Compilation| {
                    compilation.is_installed() && (compilation.is_c2(), compilation.osr) == (c2, osr)
                };
                positions.iter().copied().rfind(|&position| fits(&self.all.compilations[position]))
            };
            let by_c2 = [last(true, false), last(true, true)];
            let chosen = if by_c2 == [None, None] { [last(false, false), last(false, true)] } else { by_c2 };
            for position in chosen.into_iter().flatten() {
                final_compiles
                    .extend(self.all.compilations.get_index(position).map(|(&id, _)| (id, (host, position))));
            }
        }
        let with_host = |calls: &'_ [CallDecision]| final_compiles.get(&calls[0].compile).copied();
        self.sites.reserve(
            by_compile(&self.all.calls).filter(|calls| with_host(calls).is_some()).map(<[_]>::len).sum(),
        );
        self.next_decision = vec![None; self.all.calls.len()];
        let mut start = 0;
        for calls in by_compile(&self.all.calls) {
            let positions = start..;
            start += calls.len() as u32;
            let Some((host, order)) = with_host(calls) else { continue };
            for (call, position) in calls.iter().zip(positions) {
                let alone = Decisions { first: position, last: position, compile: order as u32 };
                let known =
                    self.sites.entry(Site { host, caller: call.caller, bci: call.bci }).or_insert(alone);
                if alone.compile > known.compile {
                    *known = alone;
                } else if alone.compile == known.compile && position > known.last {
                    self.next_decision[known.last as usize] = NonZeroU32::new(position);
                    known.last = position;
                }
            }
        }
    }

    /// A copy's compiles with their ids, in the order in which they finished. Those of an unknown loader stand in for any.
    pub fn compiles_of(
        &self,
        copy: MethodCopy,
    ) -> impl DoubleEndedIterator<Item = (u32, &Compilation)> + Clone {
        let positions = self.by_method.get(&copy).or_else(|| {
            let unnamed = self.by_method.get(&MethodCopy { loader: 0, ..copy })?;
            unnamed
                .iter()
                .all(|&position| self.all.compilations[position].loader.is_none())
                .then_some(unnamed)
        });
        let entries =
            positions.into_iter().flatten().filter_map(|&position| self.all.compilations.get_index(position));
        entries.map(|(&id, compilation)| (id, compilation))
    }

    pub fn installed(&self, copy: MethodCopy) -> impl DoubleEndedIterator<Item = &Compilation> + Clone {
        self.compiles_of(copy)
            .map(|(_, compilation)| compilation)
            .filter(|compilation| compilation.is_installed())
    }

    pub fn failed(&self, copy: MethodCopy) -> impl DoubleEndedIterator<Item = &Compilation> {
        self.compiles_of(copy)
            .map(|(_, compilation)| compilation)
            .filter(|compilation| compilation.outcome == Outcome::Failed)
    }

    /// Whether the lack of a later compile means that there was none.
    pub fn sees_every_compile(&self) -> bool {
        self.has_log || self.all.every_compile_recorded == Some(true)
    }

    fn chain_from(&self, first: Option<u32>) -> impl Iterator<Item = &CallDecision> + Clone {
        std::iter::successors(first, |&position| self.next_decision[position as usize].map(NonZeroU32::get))
            .map(|position| &self.all.calls[position as usize])
    }

    pub fn decisions_at(&self, site: Site) -> impl Iterator<Item = &CallDecision> + Clone {
        self.chain_from(self.sites.get(&site).map(|decisions| decisions.first))
    }

    /// Each with its site and its compile.
    pub fn final_decisions(&self) -> impl Iterator<Item = (Site, &CallDecision, &Compilation)> {
        self.sites.iter().flat_map(move |(&site, decisions)| {
            let compilation = &self.all.compilations[decisions.compile as usize];
            self.chain_from(Some(decisions.first)).map(move |decision| (site, decision, compilation))
        })
    }

    pub fn compilation_of(&self, decision: &CallDecision) -> &Compilation {
        &self.all.compilations[&decision.compile]
    }
}

/// Puts the log on the recording's clock, and takes out of the recording what the log tells better.
fn prefer_log(log: &CompileLog, process: &Process) -> (JitFacts, Option<JitFacts>) {
    let with_calls: Set<u32> = by_compile(&log.facts.calls).map(|calls| calls[0].compile).collect();
    let unlogged = by_compile(&process.jit.calls).filter(|calls| !with_calls.contains(&calls[0].compile));
    let mut recorded = process.jit.with_calls(unlogged.flatten().cloned().collect());
    let mut logged = log.facts.clone();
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

    let lines: Map<_, _> =
        recorded.traps.drain(..).map(|trap| ((trap.compile, trap.bci), trap.line)).collect();
    logged
        .traps
        .iter_mut()
        .for_each(|trap| trap.line = lines.get(&(trap.compile, trap.bci)).copied().flatten());
    // The two measure code differently, and the log counts instructions alone.
    for (id, compilation) in &mut recorded.compilations {
        compilation.code_size =
            logged.compilations.get(id).and_then(|logged| logged.code_size).or(compilation.code_size);
    }
    (recorded, Some(logged))
}

/// One compile's decisions mostly stand together.
fn by_compile(calls: &[CallDecision]) -> impl Iterator<Item = &[CallDecision]> {
    calls.chunk_by(|a, b| a.compile == b.compile)
}

fn is_of_same_process(run: &Run, recorded: &JitFacts, logged: &OrderedMap<u32, Compilation>) -> bool {
    let own_name = |function| jvm_names::split(run.symbols.name(function)).1;
    let agreements = recorded.compilations.iter().filter_map(|(id, compilation)| {
        Some(own_name(compilation.method?) == own_name(logged.get(id)?.method?))
    });
    agreements.map(|agrees| if agrees { 1 } else { -1 }).sum::<i64>() >= 0
}

/// Maps other sources' spellings of hidden classes, and printed methods, to those in the samples.
fn aliases(
    run: &Run,
    process: &Process,
    contexts: &Contexts,
    with_text: bool,
) -> Map<FunctionId, FunctionId> {
    let key = |function| -> Option<(_, Option<TextId>)> {
        let name = run.symbols.name(function);
        name.contains(['/', '+', '$'])
            .then(|| (jvm_names::join_key(name), run.symbols.function(function).descriptor))
    };
    let compiled = |timed: bool| {
        process
            .jit
            .compilations
            .values()
            .filter(move |code| code.finished.is_some() == timed)
            .filter_map(|code| code.method)
    };
    let (recorded, listed) = (compiled(true), compiled(false));
    let own: OrderedSet<_> = (contexts.frames.iter().map(|frame| frame.function))
        .chain(recorded)
        .chain(process.jit.calls.iter().map(|call| call.caller))
        .collect();
    let mut by_key = Map::default();
    for (key, function) in own.iter().filter_map(|&function| Some((key(function)?, function))) {
        by_key.entry(key).or_insert(function);
    }
    let logged = process.log.iter().flat_map(|log| log.facts.methods.keys().copied());
    let others: OrderedSet<_> =
        logged.chain(listed).chain(process.jit.calls.iter().map(|call| call.callee)).collect();
    let alias = |&function| Some((function, *by_key.entry(key(function)?).or_insert(function)));
    let mut aliases: Map<_, _> =
        others.iter().filter(|function| !own.contains(*function)).filter_map(alias).collect();
    if with_text {
        aliases.extend(printed::aliases(run, &process.jit, own.into_iter()));
    }
    aliases
}
