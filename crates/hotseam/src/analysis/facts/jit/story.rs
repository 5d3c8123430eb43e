//! One method's compiles and deoptimisations in time, and its call sites.

use serde::Serialize;

use super::sampled_calls::{decision_for, samples_by_site};
use super::{CompiledCall, ProcessProfile, reasons};
use crate::analysis::Amount;
use crate::model::jit::{CallDecision, Compilation, OSR_ID_MARK, Outcome, Trap};
use crate::model::{FunctionId, MILLISECOND, Map, OrderedMap, TextId, Time};

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Story {
    pub history: Vec<Event>,
    /// Where it is called, as each caller's final code has it.
    pub called_from: Vec<CallSite>,
    pub calls: Vec<CallSite>,
    pub items_left_out: usize,
}

impl Story {
    /// Keeps the first events and the costliest sites, and counts the rest.
    pub fn cut_to(mut self, most: usize) -> Self {
        self.items_left_out = [self.history.len(), self.called_from.len(), self.calls.len()]
            .iter()
            .map(|count| count.saturating_sub(most))
            .sum();
        self.history.truncate(most);
        self.called_from.truncate(most);
        self.calls.truncate(most);
        self
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum EventKind {
    Compiled,
    CompileFailed,
    CompileUnfinished,
    Trap,
    /// Replaced by code of a higher tier.
    Replaced,
    Discarded,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[cfg_attr(test, ts(rename = "JitEvent"))]
pub struct Event {
    pub pid: Option<u32>,
    /// Since the JVM started.
    pub seconds: Option<f64>,
    #[serde(skip)]
    pub time: Option<Time>,
    pub kind: EventKind,
    pub compile_id: u32,
    pub tier: Option<u8>,
    pub osr: bool,
    pub line: Option<u32>,
    /// HotSpot's words, and plain ones.
    pub reason: Option<String>,
    pub explanation: Option<&'static str>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CallSite {
    pub caller: String,
    pub callee: String,
    pub caller_descriptor: Option<String>,
    pub callee_descriptor: Option<String>,
    /// The compiled method, which is the caller or has the caller inlined.
    pub compiled_in: String,
    pub bci: u16,
    pub line: Option<u32>,
    pub tier: Option<u8>,
    pub inlined: bool,
    pub reason: Option<String>,
    pub explanation: Option<&'static str>,
    /// In the callee and below, called from here.
    pub samples: Amount,
}

/// Finds why a process's code was thrown away.
pub struct DropCauses<'j> {
    last_traps: Map<u32, &'j Trap>,
    /// In order of time.
    dependencies: Vec<(Time, TextId)>,
}

impl<'j> DropCauses<'j> {
    pub fn of(profile: &'j ProcessProfile) -> Self {
        let facts = &profile.facts.all;
        let before_drop = |trap: &&Trap| {
            let dropped = facts.compilations.get(&trap.compile).and_then(|code| code.dropped);
            dropped.is_some_and(|dropped| dropped.abs_diff(trap.time) <= Self::PROMPTLY as u64)
        };
        let mut dependencies = facts.broken_dependencies.clone();
        dependencies.sort_by_key(|&(time, _)| time);
        Self {
            last_traps: facts.traps.iter().filter(before_drop).map(|trap| (trap.compile, trap)).collect(),
            dependencies,
        }
    }

    /// The JVM drops code at once after its cause, but a busy machine can delay the record.
    const PROMPTLY: Time = 20 * MILLISECOND;

    /// The reason, with the trap if one gave it.
    pub fn cause(&self, id: u32, code: &Compilation) -> Option<(TextId, Option<&'j Trap>)> {
        if let Some(&trap) = self.last_traps.get(&id) {
            return Some((trap.reason, Some(trap)));
        }
        let dropped = code.dropped?;
        let earlier = &self.dependencies[..self.dependencies.partition_point(|&(time, _)| time <= dropped)];
        let dependency =
            earlier.last().filter(|(time, _)| dropped - time <= Self::PROMPTLY).map(|&(_, kind)| kind);
        dependency.or(code.drop_reason).map(|reason| (reason, None))
    }
}

pub fn trap_line(profile: &ProcessProfile, trap: &Trap) -> Option<u32> {
    trap.line.map(u32::from).or_else(|| profile.line_at(trap.method?, trap.bci?))
}

/// The stories of several methods, told in one pass over each process.
pub fn stories(
    processes: &[ProcessProfile],
    functions: impl Iterator<Item = FunctionId>,
) -> OrderedMap<FunctionId, Story> {
    let mut stories: OrderedMap<_, _> = functions.map(|function| (function, Story::default())).collect();
    for profile in processes {
        add_history(profile, &mut stories);
        add_call_sites(profile, &mut stories);
    }
    for story in stories.values_mut() {
        let when = |event: &Event| event.seconds.unwrap_or(f64::INFINITY);
        story.history.sort_by(|a, b| a.pid.cmp(&b.pid).then(when(a).total_cmp(&when(b))));
        for sites in [&mut story.called_from, &mut story.calls] {
            sites.sort_by(|a, b| {
                b.samples.0.total_cmp(&a.samples.0).then(b.tier.cmp(&a.tier)).then(a.bci.cmp(&b.bci))
            });
        }
    }
    stories
}

fn add_history(profile: &ProcessProfile, stories: &mut OrderedMap<FunctionId, Story>) {
    let (facts, causes) = (&profile.facts, DropCauses::of(profile));
    let event = |kind, compile_id, time: Option<Time>, reason: Option<TextId>| {
        let (code, reason) =
            (facts.all.compilations.get(&compile_id), reason.map(|reason| profile.run.symbols.text(reason)));
        Event {
            pid: profile.process.identity.pid,
            seconds: time.map(|time| ((time - profile.origin()) / 1000) as f64 / 1e6),
            time,
            kind,
            compile_id: compile_id & !OSR_ID_MARK,
            tier: code.and_then(|code| code.level),
            osr: code.is_some_and(|code| code.osr),
            line: None,
            reason: reason.map(String::from),
            explanation: reason.and_then(reasons::deoptimization).map(|(explanation, _)| explanation),
        }
    };
    for trap in &facts.all.traps {
        let hit = facts.all.compilations.get(&trap.compile).and_then(|code| code.method);
        for method in [trap.method, hit.filter(|_| hit != trap.method)].into_iter().flatten() {
            let Some(story) = stories.get_mut(&method) else { continue };
            let line = trap_line(profile, trap).filter(|_| Some(method) == trap.method);
            story.history.push(Event {
                line,
                ..event(EventKind::Trap, trap.compile, Some(trap.time), Some(trap.reason))
            });
        }
    }
    for (&id, code) in &facts.all.compilations {
        let Some((function, story)) =
            code.method.and_then(|method| Some((method, stories.get_mut(&method)?)))
        else {
            continue;
        };
        story.history.extend(match code.outcome {
            Outcome::Installed => Some(event(EventKind::Compiled, id, code.finished, None)),
            Outcome::Failed => Some(event(EventKind::CompileFailed, id, code.finished, code.failure)),
            Outcome::Pending => Some(event(EventKind::CompileUnfinished, id, code.started, None)),
            Outcome::Stale => None,
        });
        // Without the log, the time of a drop is only inferred.
        let Some(dropped) = code.dropped.filter(|_| facts.has_log) else { continue };
        let copy = super::MethodCopy { function, loader: code.loader.unwrap_or(0) };
        let just_then = |other: &Compilation| {
            other.finished.is_some_and(|time| time.abs_diff(dropped) <= DropCauses::PROMPTLY as u64)
        };
        let promoted =
            !code.is_c2() && facts.installed(copy).any(|other| other.level > code.level && just_then(other));
        story.history.push(match promoted {
            true => event(EventKind::Replaced, id, Some(dropped), None),
            false => event(
                EventKind::Discarded,
                id,
                Some(dropped),
                causes.cause(id, code).map(|(reason, _)| reason),
            ),
        });
    }
}

fn add_call_sites(profile: &ProcessProfile, stories: &mut OrderedMap<FunctionId, Story>) {
    let mut sites: OrderedMap<(CompiledCall, FunctionId), (&CallDecision, f64)> = OrderedMap::default();
    let concerns =
        |site: CompiledCall, callee| stories.contains_key(&site.caller) || stories.contains_key(&callee);
    for (site, decision, _) in
        profile.facts.final_decisions().filter(|(site, decision, _)| concerns(*site, decision.callee))
    {
        sites.entry((site, decision.callee)).or_insert((decision, 0.0));
    }
    for ((site, callee), samples) in
        samples_by_site(profile).into_iter().filter(|&((site, callee), _)| concerns(site, callee))
    {
        sites.extend(
            decision_for(profile, site, callee).map(|decision| ((site, callee), (decision, samples))),
        );
    }
    for ((site, callee), (decision, samples)) in sites {
        let reason = decision.reason.map(|reason| profile.run.symbols.text(reason));
        let describe = || CallSite {
            caller: profile.name(site.caller).into(),
            callee: profile.name(callee).into(),
            caller_descriptor: profile.run.symbols.descriptor(site.caller).map(String::from),
            callee_descriptor: profile.run.symbols.descriptor(callee).map(String::from),
            compiled_in: profile.name(site.host.function).into(),
            bci: site.bci,
            line: profile.line_at(site.caller, site.bci),
            tier: profile.facts.compilation_of(decision).level,
            inlined: decision.inlined,
            reason: reason.map(String::from),
            explanation: reason.and_then(reasons::inlining),
            samples: Amount(samples),
        };
        stories.get_mut(&callee).into_iter().for_each(|story| story.called_from.push(describe()));
        stories.get_mut(&site.caller).into_iter().for_each(|story| story.calls.push(describe()));
    }
}
