//! Every thread waits without a timeout, and none is left that could wake another.

use super::{Candidate, Input};
use crate::analysis::facts::blame::blamed_frame;
use crate::analysis::wording::duration;
use crate::model::{EventKind, Exit, Origin, SECOND, Sample, ShareOf, State, Time};

const LEAST_NS: Time = 2 * SECOND;
/// The threads that a signal starts, and the recorder's own last work, come after this.
const BEFORE_THE_END: Time = SECOND / 2;
/// The calls that have no timeout, by name and descriptor.
const FOR_GOOD: [(&str, &str); 4] = [
    ("java.util.concurrent.locks.LockSupport.park", ""),
    ("java.lang.VirtualThread.park", ""),
    ("java.lang.Object.wait", "()"),
    ("java.lang.Thread.join", "()"),
];

const ADVICE: &str = "Find who should have ended these waits. Often that is a task which failed before it completed its future \
    or counted its latch down, or a notify that came before the wait.";

pub fn find(input: &mut Input) -> Option<Candidate> {
    let (profile, run, process) = (input.profile, input.profile.run, input.profile.process);
    let is_stopped = matches!(process.exit, None | Some(Exit::Signal));
    let end = input.recorded.iter().last().filter(|_| is_stopped)?.1;
    let moment = end - BEFORE_THE_END;
    let is_the_jvms = |slice: &&Sample| {
        let name = &process.threads[slice.thread as usize].name;
        name.starts_with("JFR ")
            || run.names(slice.node).next().is_none()
            || run
                .names(slice.node)
                .any(|name| name.starts_with("java.lang.ref.") || name.contains("VirtualThreadListToUnblock"))
    };
    let seen = process
        .events(EventKind::ThreadSeen)
        .iter()
        .filter(|slice| (slice.time..slice.end()).contains(&moment));
    let seen = Vec::from_iter(seen.filter(|slice| !is_the_jvms(slice)));
    let since = seen.iter().map(|slice| slice.time).max().filter(|since| end - since >= LEAST_NS)?;
    let has_no_timeout = |node| {
        let function = run.frame(node).function;
        let descriptor = run.symbols.descriptor(function).unwrap_or_default();
        FOR_GOOD
            .iter()
            .any(|&(name, start)| run.symbols.name(function) == name && descriptor.starts_with(start))
    };
    let waits_for_good = |slice: &&Sample| {
        slice.state == State::Lock
            || slice.state == State::Idle && run.tree.stack(slice.node).take(6).any(has_no_timeout)
    };
    seen.iter().all(waits_for_good).then_some(())?;
    let users = seen.iter().filter_map(|slice| Some((slice.thread, blamed_frame(run, slice.node)?)));
    let users = Vec::from_iter(users.filter(|(_, frame)| run.symbols.origin(frame.function) == Origin::User));
    let (_, last) = users.last()?;
    let lost = input.recorded.within((since, end));
    let text = format!(
        "No thread moved in the last {}, and none waits for time or for input: the program hangs.",
        duration(lost)
    );
    let found = Candidate::part_of(
        ShareOf::ElapsedTime,
        lost,
        "Every thread waits, and none is left to wake another",
    );
    let found = Candidate { method: Some(last.function), is_urgent: true, ..found }
        .at(profile, last.function, last.line.map(u32::from))
        .fact("hangs", true, text);
    Some(super::deadlock::with_members(found, profile, users).fix([], ADVICE))
}
