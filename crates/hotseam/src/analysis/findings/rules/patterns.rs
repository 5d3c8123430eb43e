//! Rules that are rows of data: time under certain frames, laid to the user's nearest method.

use std::cell::LazyCell;
use std::sync::LazyLock;

use super::super::claims::{LEAST_OVERHEAD, candidates};
use super::{Candidate, Input};
use crate::analysis::by_function::ByFunction;
use crate::analysis::facts::blame::{frames_of_new_exception, sums};
use crate::analysis::facts::hot_spots::{functions, is_plumbing};
use crate::analysis::nearest::Nearest;
use crate::model::{EventKind, FunctionId, Map, NodeId, Origin, PatternRule, Run, State, jvm_names};

pub static BUILT_IN: LazyLock<Vec<PatternRule>> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("patterns.yaml")).expect("the built-in rows are tested")
});

/// What a collection, a formatter or a logger calls back is part of its cost.
const CALLBACKS: [&str; 5] = ["equals", "hashCode", "compareTo", "toString", "fillInStackTrace"];
/// These stand between a program and the JDK's collections and strings.
const WRAPPERS: [&str; 6] = [
    "groovy.",
    "org.codehaus.groovy.",
    "com.google.common.",
    "org.apache.commons.",
    "clojure.lang.",
    "kotlinx.collections.",
];
/// Done once, whatever is below them.
const ONCE: [&str; 2] = [".<clinit>", "ClassLoader.loadClass"];

/// The user's rows, then the built-in ones.
pub fn find(input: &mut Input) -> Vec<Candidate> {
    let run = input.profile.run;
    let mut found = Vec::new();
    let seen = input.profile.process.events(EventKind::ThreadSeen);
    let at_safepoints = LazyCell::new(|| {
        let running = seen.iter().filter(|slice| slice.state == State::Running);
        sums(running.map(|slice| (slice.node, slice.value * slice.duration_ns as f64)))
    });
    for rows in Vec::from_iter(run.rules.iter().chain(&*BUILT_IN)).chunks(u64::BITS as usize) {
        // One walk of each stack serves all the rows, with a bit for each.
        let known = ByFunction::of(run);
        let rows_of = |function: FunctionId| {
            known.get(function, || {
                let (name, descriptor) = (run.symbols.name(function), run.symbols.descriptor(function));
                rows.iter()
                    .rev()
                    .fold(0, |bits, row| bits << 1 | u64::from(row.frames.match_method(name, descriptor)))
            })
        };
        let stacks = input.ledger.costs.iter().chain(&input.ledger.allocations).map(|cost| cost.0.0);
        let of_a_row = Nearest::new(run, |one| rows_of(one) != 0);
        let bits_of = |stack| {
            std::iter::successors(of_a_row.on(stack), |&node| of_a_row.on(run.tree.parent(node)))
                .fold(0, |bits, node| bits | rows_of(run.frame(node).function))
        };
        let mut in_stack = Map::from_iter(stacks.map(|stack| (stack, bits_of(stack))));
        in_stack.retain(|_, bits| *bits != 0);
        for (index, &row) in rows.iter().enumerate() {
            let frames = Frames { run, row, is_wanted: &|function| rows_of(function) >> index & 1 == 1 };
            let mut claims = input.ledger.find(|stack, state| {
                let counts =
                    if row.states.is_empty() { state.is_runnable() } else { row.states.contains(&state) };
                (counts && in_stack.get(&stack)? >> index & 1 == 1).then(|| frames.blame(stack))?
            });
            let least = row.least_share.unwrap_or(LEAST_OVERHEAD);
            // JFR can place an inlined loop in the frames that call it. A safepoint's stack is exact.
            claims.retain(|&method, claim| {
                let passed_on = |(&stack, &ns)| {
                    (frames.call(stack)? == Call { caller: method, is_passed_on: true }).then_some(ns)
                };
                claim.cost() < least * input.ledger.whole
                    || at_safepoints.iter().filter_map(passed_on).sum::<f64>() < claim.cost() / 2.0
            });
            let own = candidates(input, claims, least, &row.title).into_iter();
            found.extend(
                own.map(|own| Candidate { kind: row.kind.0.clone(), ..own.candidate.fix([], &row.advice) }),
            );
        }
    }
    found
}

/// A row's patterns, as the functions of one run.
pub struct Frames<'r> {
    pub run: &'r Run,
    pub row: &'r PatternRule,
    pub is_wanted: &'r dyn Fn(FunctionId) -> bool,
}

/// A stack's call of a row's frames.
#[derive(PartialEq)]
struct Call {
    caller: FunctionId,
    /// Whether they called the program in turn, whose work is its own.
    is_passed_on: bool,
}

impl Frames<'_> {
    pub fn blame(&self, stack: NodeId) -> Option<FunctionId> {
        self.call(stack).filter(|call| !call.is_passed_on).map(|call| call.caller)
    }

    fn call(&self, stack: NodeId) -> Option<Call> {
        let symbols = &self.run.symbols;
        let innermost = functions(self.run, stack).position(self.is_wanted)?;
        let frames = Vec::from_iter(
            functions(self.run, stack).map(|one| (one, symbols.name(one), symbols.origin(one))),
        );
        let (below, above) = frames.split_at(innermost);

        let is_library = above[0].2 == Origin::Library || !self.row.direct;
        let called = below.iter().rfind(|frame| {
            frame.2 == Origin::User || frame.2 == Origin::Library && !is_library && !is_wrapper(frame.1)
        });
        let is_passed_on = called.is_some_and(|frame| !CALLBACKS.contains(&jvm_names::split(frame.1).1))
            && above[0].2 != Origin::User;
        let mut callers = frames.iter().skip(innermost.max(frames_of_new_exception(self.run, stack))).filter(
            |&&(function, name, origin)| {
                origin.is_program() && !(self.is_wanted)(function) && !is_wrapper(name)
            },
        );
        let nearest = callers.clone().next()?;
        let caller = match callers.find(|frame| frame.2 == Origin::User) {
            _ if self.row.direct => nearest,
            users => users.unwrap_or(nearest),
        };
        let up_to_caller = frames.iter().take_while(|frame| frame.0 != caller.0).count();
        let is_once = |name: &str| ONCE.iter().any(|suffix| name.ends_with(suffix));
        let is_start_up =
            frames.iter().take(up_to_caller + 1).any(|frame| is_once(frame.1) && !(self.is_wanted)(frame.0));
        let is_excepted = frames
            .iter()
            .any(|frame| frame.1.ends_with(".<clinit>") || self.row.unless.match_method(frame.1, None));
        (!is_start_up && !is_excepted && (caller.2 == Origin::User || !self.row.users_only))
            .then_some(Call { caller: caller.0, is_passed_on })
    }
}

fn is_wrapper(name: &str) -> bool {
    is_plumbing(name) || WRAPPERS.iter().any(|package| name.starts_with(package))
}
