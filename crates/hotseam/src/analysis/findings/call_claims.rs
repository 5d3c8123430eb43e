//! From measured calls out, to the time at the user's lines that make them.

use super::claims::{Found, candidates};
use super::input::Input;
use crate::analysis::facts::calls_out::{CallsOut, Line, line_of};
use crate::analysis::facts::hot_spots::functions;
use crate::analysis::facts::location::location_of;
use crate::analysis::wording::{counted, duration, place};
use crate::model::requests::CallKind;
use crate::model::{Candidate, FunctionId, Link, NodeId, Origin, Run, Set, State};

/// Each takes a pass over the ledger.
pub const MOST_TEXTS: usize = 30;
/// Of the time at their lines, or else something beside the calls is the cause.
const LEAST_MEASURED: f64 = 0.3;
pub const LEAST_IN_CALLS: f64 = 0.2;
/// Fewer calls in one request are no loop.
const LEAST_IN_A_REQUEST: f64 = 5.0;

/// Whether they come many times in one request, or at least so often from one loop.
pub fn are_repeated(calls: &CallsOut, least_in_a_job: f64) -> bool {
    calls
        .per_request()
        .map_or(calls.looper.is_some() && calls.count >= least_in_a_job, |each| each >= LEAST_IN_A_REQUEST)
}

pub struct CallClaim<'c> {
    /// The first gives the evidence.
    pub calls: &'c [&'c CallsOut<'c>],
    /// The frame to change.
    pub blamed: NodeId,
    /// Whether a frame is one that leads to the calls.
    pub leads_there: &'c dyn Fn(Line) -> bool,
    pub in_state: fn(State) -> bool,
    /// The states in which the time of those who queue for its lock or its pool is its fault too.
    pub holds_up_in: fn(State) -> bool,
    pub least: f64,
    pub title: &'c str,
}

/// Whether the stack is within other people's code that the calls' own callers have called.
fn is_below(run: &Run, stack: NodeId, callers: &Set<FunctionId>, leads_there: &dyn Fn(Line) -> bool) -> bool {
    let is_users = |&node: &NodeId| run.symbols.origin(run.frame(node).function) == Origin::User;
    // Whoever holds a lock or a pooled connection has that time.
    let waiters = run
        .links(stack)
        .take_while(|(link, _)| !matches!(link, Link::Lock | Link::Pool))
        .map(|(_, waiting)| waiting);
    [stack].into_iter().chain(waiters).any(|own| {
        let nearest = run.own_nodes(own).find(is_users);
        nearest.is_some_and(|node| node != own && callers.contains(&run.frame(node).function))
            && run.own_nodes(own).any(|node| leads_there(line_of(run, node)))
    })
}

impl CallClaim<'_> {
    pub fn candidate(&self, input: &mut Input) -> Option<Candidate> {
        let (run, first) = (input.profile.run, self.calls.first()?);
        let sites = self.calls.iter().flat_map(|calls| &calls.sites);
        let callers = Set::from_iter(sites.flat_map(|site| functions(run, site.stack)));
        let is_own = |stack| run.links(stack).all(|(link, _)| !matches!(link, Link::Lock | Link::Pool));
        let is_theirs = |stack, state| match run.request_of(stack) {
            _ if !is_own(stack) => (self.holds_up_in)(state),
            Some(name) => first.request.is_some_and(|own| run.symbols.text(own) == name),
            None => true,
        };
        let claims = input.ledger.find_waits(State::Socket, |stack, state| {
            let fits = !matches!(state, State::Pool | State::Gc) && (self.in_state)(state);
            (fits && is_below(run, stack, &callers, self.leads_there) && is_theirs(stack, state))
                .then_some(self.blamed)
        });
        let (_, claim) = claims.first()?;
        let own_ns: f64 = if claim.behind.is_empty() { &claim.costs } else { &claim.behind }
            .iter()
            .filter(|cost| is_own(cost.0.0))
            .map(|cost| cost.1)
            .sum();
        (self.calls.iter().map(|calls| calls.ns).sum::<f64>() >= LEAST_MEASURED * own_ns).then_some(())?;
        let Found { candidate, .. } = candidates(input, claims, self.least, self.title).pop()?;
        Some(described(run, candidate, first, self.blamed))
    }
}

/// Puts the calls' text and number before the other evidence.
pub fn described(run: &Run, mut found: Candidate, calls: &CallsOut, blamed: NodeId) -> Candidate {
    let (function, line) = line_of(run, blamed);
    (found.method, found.location) = (Some(function), location_of(run, function, line.map(u32::from)));
    let mut others = std::mem::take(&mut found.evidence);
    others.retain(|entry| entry.fact != "through");
    let listed = calls.listed(run);
    let each = calls
        .per_request()
        .zip(calls.request)
        .map(|(each, name)| format!(", {} in each {}", (each * 10.0).round() / 10.0, run.symbols.text(name)));
    let text = format!(
        "{}{}, of {} on average: {} in all.",
        counted(calls.count, "call"),
        each.unwrap_or_default(),
        duration(calls.ns / calls.count),
        duration(calls.ns)
    );
    let lead = match calls.callee.kind {
        CallKind::Http => "The request is",
        CallKind::Process => "The program is",
        _ => "The statement is",
    };
    found = found.fact("text", &*listed.text, format!("{lead}: {}", listed.text)).fact(
        "calls",
        calls.count,
        text,
    );
    if let Some(method) = listed
        .method
        .filter(|_| calls.builder.is_some_and(|builder| line_of(run, builder) != (function, line)))
    {
        found = found.fact(
            "called_in",
            &*method,
            format!("The call is made in {method}{}.", place(&listed.location)),
        );
    }
    found.evidence.extend(others);
    found
}
