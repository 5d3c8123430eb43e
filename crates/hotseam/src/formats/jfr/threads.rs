//! The events from which parallel loops and generated code are told: threads, traced calls and class definitions.

use super::chunk::Record;
use super::resolver::Resolver;
use crate::model::{Frame, Metric, Sample, TracedCall, Unit, measures};

pub type Handler = for<'c> fn(&mut Resolver<'c>, &Record<'c>) -> Option<()>;

const HANDLERS: &[(&str, Handler)] = &[
    ("jdk.ThreadStart", thread_start),
    ("jdk.ThreadEnd", thread_end),
    ("jdk.JavaMonitorWait", idle),
    ("jdk.ThreadSleep", idle),
    ("jdk.MethodTrace", method_trace),
    ("jdk.ClassDefine", class_define),
];

pub fn handler_for(name: &str) -> Option<Handler> {
    HANDLERS.iter().find(|(event, _)| *event == name).map(|&(_, handler)| handler)
}

fn thread_start<'c>(resolver: &mut Resolver<'c>, event: &Record<'c>) -> Option<()> {
    let (thread, (started_in, _)) = (resolver.thread_in(event, "thread"), resolver.stack_in(event));
    let parent = event.record("parentThread").map(|_| resolver.thread_in(event, "parentThread"));
    let thread = &mut resolver.process.threads[thread as usize];
    (thread.started, thread.parent, thread.started_in) = (Some(event.start()), parent, Some(started_in));
    Some(())
}

fn thread_end(resolver: &mut Resolver, event: &Record) -> Option<()> {
    let thread = resolver.thread_in(event, "thread");
    resolver.process.threads[thread as usize].ended = Some(event.start());
    Some(())
}

pub fn idle(resolver: &mut Resolver, event: &Record) -> Option<()> {
    let (start, thread) = (event.start(), resolver.thread_in(event, "eventThread"));
    resolver.process.threads[thread as usize].idle.push((start, start + event.duration_ns("duration")?));
    Some(())
}

fn method_trace<'c>(resolver: &mut Resolver<'c>, event: &Record<'c>) -> Option<()> {
    let call = TracedCall {
        function: resolver.method_in(event, "method")?.0,
        thread: resolver.thread_in(event, "eventThread"),
        start: event.start(),
        duration_ns: event.duration_ns("duration")?,
    };
    resolver.process.traced_calls.push(call);
    // The event's stack is the caller's.
    let (caller, _) = resolver.stack_in(event);
    let node = resolver.run.tree.child(caller, resolver.run.symbols.intern_frame(Frame::of(call.function)));
    let metric = resolver.run.intern_metric(Metric {
        name: measures::CALLS.into(),
        unit: Unit::Calls,
        rank: u32::MAX,
    });
    let series = resolver.process.series.entry(metric).or_default();
    series.timed = true;
    series.samples.push(Sample { node, thread: call.thread, time: call.start, value: 1.0 });
    Some(())
}

fn class_define(resolver: &mut Resolver, event: &Record) -> Option<()> {
    event.record("definedClass").into_iter().for_each(|class| _ = resolver.note_loader(&class));
    Some(())
}
