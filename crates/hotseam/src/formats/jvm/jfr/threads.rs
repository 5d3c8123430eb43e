//! The events from which parallel loops and generated code are told: threads, traced calls and class definitions.

use super::chunk::Record;
use super::cost::metric;
use super::reader::ChunkReader;
use super::wakers::add_waker;
use crate::model::{EventKind, Frame, Interval, Sample, State, Unit, measures};

pub fn thread_start<'c>(
    ChunkReader { resolver, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    let (thread, (started_in, _)) = (resolver.thread_in(event, "thread"), resolver.stack_in(event));
    let parent = event.record("parentThread").map(|_| resolver.thread_in(event, "parentThread"));
    let thread = &mut resolver.process.threads[thread as usize];
    (thread.started, thread.parent, thread.started_in) = (Some(event.start()), parent, Some(started_in));
    Some(())
}

pub fn thread_end<'c>(ChunkReader { resolver, .. }: &mut ChunkReader<'c>, event: &Record<'c>) -> Option<()> {
    let thread = resolver.thread_in(event, "thread");
    resolver.process.threads[thread as usize].ended = Some(event.start());
    Some(())
}

pub fn monitor_wait<'c>(reader: &mut ChunkReader<'c>, event: &Record<'c>) -> Option<()> {
    add_waker(&mut reader.resolver, event, "notifier");
    wait(reader, event, State::Idle)
}

pub fn sleep<'c>(reader: &mut ChunkReader<'c>, event: &Record<'c>) -> Option<()> {
    wait(reader, event, State::Sleep)
}

fn wait<'c>(
    ChunkReader { resolver, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
    state: State,
) -> Option<()> {
    let (thread, duration_ns) = (resolver.thread_in(event, "eventThread"), event.duration_ns("duration")?);
    let (node, _) = resolver.stack_in(event);
    let wait = Sample { thread, time: event.start(), duration_ns, state, ..Sample::of(node, 1.0) };
    let idle = Interval { start: wait.time, end: wait.end(), state: State::Idle, context: None };
    resolver.process.threads[thread as usize].timeline.intervals.push(idle);
    resolver.process.add_event(EventKind::Wait, wait);
    Some(())
}

pub fn method_trace<'c>(
    ChunkReader { resolver, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    let (function, _) = resolver.method_in(event, "method")?;
    let (thread, duration_ns) = (resolver.thread_in(event, "eventThread"), event.duration_ns("duration")?);
    // The event's stack is the caller's.
    let (caller, _) = resolver.stack_in(event);
    let node = resolver.run.tree.child(caller, resolver.run.symbols.intern_frame(Frame::of(function)));
    let call = Sample { thread, time: event.start(), duration_ns, ..Sample::of(node, 1.0) };
    resolver.process.add_event(EventKind::TracedCall, call);

    let calls = resolver.run.intern_metric(metric(measures::CALLS, Unit::Calls));
    let series = resolver.process.series_mut(calls, resolver.chunk.sampler());
    series.timed = true;
    series.samples.push(call);
    Some(())
}

pub fn class_define<'c>(
    ChunkReader { resolver, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    event.record("definedClass").into_iter().for_each(|class| _ = resolver.note_loader(&class));
    Some(())
}

/// A thread parks on a lock's synchroniser to get the lock, and on anything else to wait for work.
pub fn parks_on_a_lock(event: &Record) -> bool {
    let class = event.record("parkedClass").and_then(|class| class.text("name"));
    class.is_some_and(|name| name.starts_with("java/util/concurrent/locks/") && !name.contains("Condition"))
}
