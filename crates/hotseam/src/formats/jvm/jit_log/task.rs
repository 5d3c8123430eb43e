//! One `<task>`: what the compiler decided at each call, and how the compile ended.

use super::names::{Declarations, Method};
use super::tag::{Tag, Value, attributes};
use super::work::{Branch, bytes_per_call};
use crate::model::Symbols;
use crate::model::jit::{CallDecision, Compilation, JitFacts, Outcome, Receivers};

/// A `<parse>`: the compiled method, or one inlined into it.
struct Scope {
    method: Option<Method>,
    bci: u16,
    branches: Vec<Branch>,
    /// This scope's decisions, as positions in the facts, with their call counts.
    sites: Vec<(usize, f64)>,
    /// Bytes that inlined callees run in one call of this method.
    inlined_bytes: f64,
}

struct Call<'a> {
    callee: Method,
    count: Option<f64>,
    receivers: [Value<'a>; 4],
    decision: Option<usize>,
}

#[derive(Default)]
pub struct Task<'a> {
    id: Option<u32>,
    osr: bool,
    pub declared: Declarations<'a>,
    scopes: Vec<Scope>,
    call: Option<Call<'a>>,
    result: Compilation,
    /// Only C2 logs profile counts.
    profiled: bool,
}

impl<'a> Task<'a> {
    pub fn begin(&mut self, id: Option<u32>, osr: bool) {
        self.declared.clear();
        *self = Self { id, osr, declared: std::mem::take(&mut self.declared), ..Self::default() };
    }

    /// `None` if the tag is one of ours and cannot be read.
    #[inline(always)]
    pub fn read(&mut self, tag: Tag<'a>, symbols: &mut Symbols, facts: &mut JitFacts) -> Option<()> {
        match tag.name {
            _ if self.id.is_none() => {}
            b"klass" | b"type" => self.declared.declare_class(tag)?,
            b"method" => self.declared.declare_method(tag, symbols, facts)?,
            b"parse" => self.enter(tag)?,
            b"/parse" => self.leave(facts),
            b"bc" => {
                self.call = None;
                let [_, bci] = attributes!(tag, "code", "bci")?;
                self.scopes.last_mut().into_iter().for_each(|scope| scope.bci = bci.integer().unwrap_or(0));
            }
            b"branch" => self.branch(tag)?,
            b"call" => self.call(tag)?,
            b"inline_success" | b"inline_fail" => {
                self.decide(tag.name == b"inline_success", attributes!(tag, "reason")?[0].0?, symbols, facts);
            }
            b"intrinsic" => self.decide(true, b"intrinsic", symbols, facts),
            // JDK 8 and older log no refusal for a virtual call.
            b"virtual_call" if self.call.as_ref().is_some_and(|call| call.decision.is_none()) => {
                self.decide(false, b"virtual call", symbols, facts);
            }
            b"failure" => {
                let [reason] = attributes!(tag, "reason")?;
                self.result.failure = Some(symbols.intern(&reason.text()?));
                self.scopes.clear();
            }
            b"task_done" => self.finish(tag, symbols, facts)?,
            _ => {}
        }
        Some(())
    }

    fn enter(&mut self, tag: Tag) -> Option<()> {
        let attributes = attributes!(tag, "method", "uses", "stamp");
        self.profiled |= attributes.is_some_and(|[_, uses, _]| uses.0.is_some());
        let method = attributes.and_then(|[id, ..]| self.declared.method(id));
        self.scopes.push(Scope {
            method,
            bci: 0,
            branches: Vec::new(),
            sites: Vec::new(),
            inlined_bytes: 0.0,
        });
        self.call = None;
        method.map(drop)
    }

    fn leave(&mut self, facts: &mut JitFacts) {
        self.call = None;
        let Some(Scope { method: Some(method), mut branches, sites, inlined_bytes, .. }) = self.scopes.pop()
        else {
            return;
        };
        if !self.profiled {
            return;
        }
        let counts = branches
            .iter()
            .map(|branch| branch.taken + branch.not_taken)
            .chain(sites.iter().map(|site| site.1));
        let busiest = counts.fold(1.0, f64::max);
        for (position, count) in sites {
            facts.calls[position].frequency = Some((count / busiest) as f32);
        }
        let bytes = bytes_per_call(&mut branches, method.bytes, method.invocations) + inlined_bytes;
        match self.scopes.last_mut() {
            Some(Scope { method: Some(caller), sites, inlined_bytes, .. }) => {
                *inlined_bytes += bytes * sites.last().map_or(1.0, |(_, count)| count / caller.invocations);
            }
            // A later outermost scope is a late inlining, not the compiled method.
            None if !self.osr => drop(self.result.bytes_per_call.get_or_insert(bytes as f32)),
            _ => {}
        }
    }

    fn branch(&mut self, tag: Tag) -> Option<()> {
        let [target, taken, not_taken, ..] =
            attributes!(tag, "target_bci", "taken", "not_taken", "cnt", "prob")?;
        if let (Some(scope), Some(target), Some(taken), Some(not_taken)) =
            (self.scopes.last_mut(), target.integer(), taken.number(), not_taken.number())
        {
            scope.branches.push(Branch {
                bci: scope.bci.into(),
                target,
                taken: taken.max(0.0),
                not_taken: not_taken.max(0.0),
            });
        }
        Some(())
    }

    fn call(&mut self, tag: Tag<'a>) -> Option<()> {
        self.call = None;
        let [method, _, count, _, _, _, receivers @ ..] = attributes!(
            tag,
            "method",
            "instr",
            "count",
            "prof_factor",
            "virtual",
            "inline",
            "receiver",
            "receiver_count",
            "receiver2",
            "receiver2_count"
        )?;
        let count = count.number().filter(|&count| count >= 0.0);
        self.call = Some(Call { callee: self.declared.method(method)?, count, receivers, decision: None });
        Some(())
    }

    fn decide(&mut self, inlined: bool, reason: &'a [u8], symbols: &mut Symbols, facts: &mut JitFacts) {
        let (Some(compile), Some(call), Some(scope)) = (self.id, &mut self.call, self.scopes.last_mut())
        else {
            return;
        };
        let (Some(caller), reason) = (scope.method, Some(self.declared.reason(reason, symbols))) else {
            return;
        };
        if let Some(earlier) = call.decision.map(|position| &mut facts.calls[position]) {
            // A compiler can take a yes back.
            if earlier.inlined && !inlined {
                (earlier.inlined, earlier.reason) = (false, reason);
            }
            return;
        }
        let receiver =
            |pair: &[Value]| Some((self.declared.class_name(pair[0], symbols)?, pair[1].number()?));
        let top: Vec<_> = if inlined || call.receivers[0].0.is_none() {
            Vec::new()
        } else {
            call.receivers.chunks(2).filter_map(receiver).collect()
        };
        let receivers =
            call.count.filter(|_| !top.is_empty()).map(|calls| Box::new(Receivers { calls, top }));
        call.decision = Some(facts.calls.len());
        scope.sites.extend(call.count.map(|count| (facts.calls.len(), count)));
        let (caller, bci, callee) = (caller.function, scope.bci, call.callee.function);
        facts.calls.push(CallDecision {
            compile,
            caller,
            bci,
            callee,
            inlined,
            reason,
            frequency: None,
            receivers,
        });
    }

    fn finish(&mut self, tag: Tag, symbols: &Symbols, facts: &mut JitFacts) -> Option<()> {
        let id = self.id.take()?;
        let [success, size, .., stamp] =
            attributes!(tag, "success", "nmsize", "count", "backedge_count", "inlined_bytes", "stamp")?;
        let result = &mut self.result;
        result.outcome = match result.failure.map(|reason| symbols.text(reason)) {
            _ if success.is(b"1") => Outcome::Installed,
            Some("stale task") => Outcome::Stale,
            _ => Outcome::Failed,
        };
        result.finished = stamp.stamp();
        result.code_size = size.integer().filter(|&size| size > 0);
        facts.add_compilation(id, result);
        Some(())
    }
}
