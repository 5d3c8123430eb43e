//! A thread waits for a peer's answers, one call after another.

use super::super::claims::{Found, LEAST_WAITING, candidates};
use super::super::ledger::Claim;
use super::{Candidate, Input};
use crate::analysis::facts::blame::{Blame, blamed_method};
use crate::analysis::facts::calls::{Calls, ONE_AT_A_TIME, usual_ns};
use crate::analysis::wording::{counted, duration};
use crate::model::{FunctionId, Link, MILLISECOND, Sample, State, TimeBasis, measures};

const LONG_NS: i64 = 10 * MILLISECOND;
/// A longer call is the peer's own time, which overlapped calls hide already. Shorter ones cost by their number.
const BEYOND_THE_TRIP_NS: f64 = 2.0 * MILLISECOND as f64;
/// Fewer slow answers are calls that are batched already.
const LEAST_CALLS: f64 = 5.0;
/// Linux puts an acknowledgement off for 40 ms.
const DELAYED_ACK_NS: std::ops::Range<i64> = 36 * MILLISECOND..50 * MILLISECOND;

const MANY_SHORT: &str = "Most of it was many short round trips, each too brief to be recorded.";
const NOT_RECORDED: &str =
    "Whether those were many short waits or a few long ones was not recorded. `hotseam run` tells.";
const FOR_SLOW_ANSWERS: &str = "The other server is slow to answer, so profile it. In this program, call it less often, cache its answers, or have several requests in flight at once.";
const FOR_MANY_TRIPS: &str =
    "Ask for many things in one request, or send the requests without waiting for each answer.";
const FOR_NAGLE: &str = "Send each message in one write, through a BufferedOutputStream, or call setTcpNoDelay(true) on the socket that sends it in parts.";

#[derive(Clone, Copy, PartialEq)]
enum Trips {
    /// With their number and their sum.
    FewSlow(f64, f64),
    Nagle(f64, f64),
    ManyShort,
    Unknown,
}

/// `None` for slow calls that are batched or overlapped already.
fn trips(input: &Input, method: FunctionId, cost: f64) -> Option<Trips> {
    let (run, process) = (input.profile.run, input.profile.process);
    let (calls, reads) = (
        Calls::of(run, process, method),
        run.timed_samples(process, measures::SOCKET_READ).unwrap_or_default(),
    );
    // Of a virtual thread only the few waits that keep its carrier are recorded.
    let is_virtual = calls.are_on_virtual_threads();
    let waits = if is_virtual { Vec::new() } else { calls.waits() };
    let of_jfr = reads
        .iter()
        .filter(|read| waits.is_empty() && blamed_method(run, read.node) == Some(method))
        .map(|read| read.duration_ns);
    let long = Vec::from_iter(
        waits.iter().map(|wait| wait.end - wait.start).filter(|&ns| ns >= LONG_NS).chain(of_jfr),
    );
    let (count, long_ns) = (long.len() as f64, long.iter().map(|&ns| ns as f64).sum::<f64>());
    // An answer that is held back is the second part of one, or follows a request in two parts. A slow peer's follows one write.
    let held_back = waits.iter().filter(|wait| {
        DELAYED_ACK_NS.contains(&(wait.end - wait.start)) && wait.sent.is_some_and(|[_, writes]| writes != 1)
            // If its sender is known, that had written it long before.
            && wait.waker.is_none_or(|(_, written)| wait.end - written > DELAYED_ACK_NS.start / 2 || wait.sent != Some([0, 0]))
    });
    let is_ours = process.account.is_some_and(|account| account.basis == TimeBasis::ThreadSamples)
        && process.jvm.version.is_some();
    let may_be_slow = is_virtual || usual_ns(&waits) >= Some(BEYOND_THE_TRIP_NS);
    let overlap = calls.side_by_side() >= ONE_AT_A_TIME && calls.in_turn_in_a_task().is_none();
    let only_listens = !waits.is_empty()
        && waits.iter().filter(|wait| wait.sent == Some([0, 0])).count() * 10 > waits.len() * 9;
    match long_ns > if waits.is_empty() { cost } else { calls.waiting_ns() } / 2.0 {
        true if count < LEAST_CALLS => None,
        true if held_back.count() as f64 > 0.8 * count
            && waits.iter().all(|wait| wait.sent.is_some_and(|[wakes, _]| wakes == 0)) =>
        {
            Some(Trips::Nagle(count, long_ns))
        }
        true => (!overlap && !only_listens).then_some(Trips::FewSlow(count, long_ns)),
        false if overlap && may_be_slow => None,
        false => Some(if is_ours || !reads.is_empty() || !waits.is_empty() {
            Trips::ManyShort
        } else {
            Trips::Unknown
        }),
    }
}

/// A server in the same process that waits for the second part of a request is not the one to change.
fn at_the_sender(input: &Input, found: Candidate, claim: &Claim) -> Candidate {
    let run = input.profile.run;
    let only_receives = |method| {
        let waits = Calls::of(run, input.profile.process, method).waits();
        waits.iter().filter(|wait| wait.sent == Some([0, 0])).count() * 2 > waits.len()
    };
    let clients = claim.behind.iter().filter_map(|&((stack, ..), ns)| {
        Some(Sample::of(run.links(stack).next().filter(|(link, _)| *link == Link::Peer)?.1, ns))
    });
    match Blame::top(run, clients).filter(|_| found.method.is_some_and(only_receives)) {
        Some(sender) => {
            let title = "sends each request in two parts, and the second is held back".into();
            Candidate { title, evidence: Vec::new(), ..found }.blaming(input.profile, &sender)
        }
        None => found,
    }
}

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let (run, is_in_a_statement) = (input.profile.run, input.is_in_a_statement());
    // A wait for a library's thread, with many calls out at once, is no call of its own.
    let is_own_call = |stack| run.names(stack).next().and_then(Link::named).is_none();
    let mut claims = input.ledger.find_waits(State::Socket, |stack, state| {
        (state == State::Socket && is_own_call(stack) && !is_in_a_statement(stack)).then_some(stack)
    });
    claims.truncate(super::MOST_LOOKED_AT);
    claims.retain(|&method, claim| trips(input, method, claim.cost()).is_some());
    let found = candidates(input, claims, LEAST_WAITING, "waits for answers over the network");
    let describe = |Found { candidate, claim }| {
        let slow = |count: f64, ns: f64| {
            format!(
                "Most of it was {} of {} on average.",
                counted(count, "slow answer"),
                duration(ns / count)
            )
        };
        Some(match trips(input, candidate.method?, claim.cost())? {
            Trips::FewSlow(count, ns) => {
                candidate.fact("round_trips", "few-slow", slow(count, ns)).fix([], FOR_SLOW_ANSWERS)
            }
            Trips::Nagle(count, ns) => {
                let text = "A message in two parts that steadily takes 40 ms is the mark of Nagle's algorithm: the second part waits for an acknowledgement that the receiver delays.";
                at_the_sender(input, candidate, &claim)
                    .fact("round_trips", "few-slow", slow(count, ns))
                    .fact("cause", "nagle", text)
                    .fix([], FOR_NAGLE)
            }
            Trips::ManyShort => {
                candidate.fact("round_trips", "many-short", MANY_SHORT).fix([], FOR_MANY_TRIPS)
            }
            Trips::Unknown => candidate
                .fact("round_trips", None::<&str>, NOT_RECORDED)
                .fix([], "Call the other server less often, ask for more in each call, or profile it."),
        })
    };
    found.into_iter().filter_map(describe).collect()
}
