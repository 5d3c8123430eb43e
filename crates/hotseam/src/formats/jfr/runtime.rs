//! The events that describe the JVM: its compilers, its collector and its load.

use std::num::NonZeroU32;

use super::chunk::Record;
use super::resolver::Resolver;
use crate::model::jit::{CallDecision, Compilation, MethodFacts, Outcome, Trap};
use crate::model::{FunctionId, GcPause, Map, TextId, jvm_names};

/// Reads one event; `None` if it lacks a field that gives it meaning.
pub type Handler = for<'c> fn(&mut RuntimeReader<'c>, &mut Resolver<'c>, &Record<'c>) -> Option<()>;

const HANDLERS: &[(&str, Handler)] = &[
    ("jdk.Compilation", compilation),
    ("jdk.CompilationFailure", compilation_failure),
    ("jdk.CompilerInlining", inlining),
    ("jdk.Deoptimization", deoptimization),
    ("jdk.CodeCacheFull", code_cache_full),
    ("jdk.CodeCacheStatistics", code_cache_statistics),
    ("jdk.CodeCacheConfiguration", code_cache_configuration),
    ("jdk.MethodTiming", method_timing),
    ("jdk.GarbageCollection", garbage_collection),
    ("jdk.GCHeapSummary", heap_summary),
    ("jdk.GCHeapConfiguration", heap_configuration),
    ("jdk.SystemGC", collection_request),
    ("jdk.CPULoad", cpu_load),
];

pub fn handler_for(name: &str) -> Option<Handler> {
    HANDLERS.iter().find(|(event, _)| *event == name).map(|&(_, handler)| handler)
}

/// Inlining events spell out their callee and message each time, so both are remembered by their bytes.
#[derive(Default)]
pub struct RuntimeReader<'c> {
    callees: Map<&'c [u8], Option<FunctionId>>,
    messages: Map<&'c [u8], Option<TextId>>,
}

fn intern(resolver: &mut Resolver, event: &Record, field: &str) -> Option<TextId> {
    event.text(field).map(|text| resolver.run.symbols.intern(&text))
}

fn compilation(_: &mut RuntimeReader, resolver: &mut Resolver, event: &Record) -> Option<()> {
    let method = resolver.method_in(event, "method");
    let succeeded = event.flag("succeded").or_else(|| event.flag("succeeded"))?;
    let compilation = Compilation {
        method: method.map(|(function, _)| function),
        loader: method.map(|(_, loader)| loader),
        level: event.natural("compileLevel").map(|level| level as u8),
        osr: event.flag("isOsr")?,
        outcome: if succeeded { Outcome::Installed } else { Outcome::Failed },
        started: Some(event.start()),
        finished: Some(event.start() + event.duration_ns("duration").unwrap_or(0)),
        code_size: event.natural("codeSize").filter(|&size| size > 0),
        ..Compilation::default()
    };
    resolver.process.jit.add_compilation(event.natural("compileId")?, &compilation);
    Some(())
}

fn compilation_failure(_: &mut RuntimeReader, resolver: &mut Resolver, event: &Record) -> Option<()> {
    // The outcome is left open: C2 retries after some failures.
    let failure =
        Compilation { failure: intern(resolver, event, "failureMessage"), ..Compilation::default() };
    resolver.process.jit.add_compilation(event.natural("compileId")?, &failure);
    Some(())
}

fn inlining<'c>(reader: &mut RuntimeReader<'c>, resolver: &mut Resolver, event: &Record<'c>) -> Option<()> {
    let callee = *reader.callees.entry(event.raw("callee")?).or_insert_with(|| {
        let callee = event.record("callee")?;
        let name = jvm_names::qualified(&callee.text("type")?, &callee.text("name")?);
        Some(resolver.run.symbols.jvm_method(&name, &callee.text("descriptor")?))
    });
    let decision = CallDecision {
        compile: event.natural("compileId")?,
        caller: resolver.method_in(event, "caller")?.0,
        bci: event.natural("bci").unwrap_or(0) as u16,
        callee: callee?,
        inlined: event.flag("succeeded")?,
        reason: *reader
            .messages
            .entry(event.raw("message")?)
            .or_insert_with(|| intern(resolver, event, "message")),
        frequency: None,
        receivers: None,
    };
    resolver.process.jit.calls.push(decision);
    Some(())
}

fn deoptimization(_: &mut RuntimeReader, resolver: &mut Resolver, event: &Record) -> Option<()> {
    let trap = Trap {
        time: event.start(),
        compile: event.natural("compileId")?,
        method: resolver.method_in(event, "method").map(|(function, _)| function),
        bci: event.natural("bci").map(|bci| bci as u16),
        line: event.natural("lineNumber").and_then(NonZeroU32::new),
        reason: intern(resolver, event, "reason")?,
        action: intern(resolver, event, "action")?,
    };
    resolver.process.jit.traps.push(trap);
    Some(())
}

fn code_cache_full(_: &mut RuntimeReader, resolver: &mut Resolver, event: &Record) -> Option<()> {
    resolver.process.jit.code_cache_full.push(event.start());
    Some(())
}

/// The only sign in a recording of a cache that filled up before the recording began.
fn code_cache_statistics(reader: &mut RuntimeReader, resolver: &mut Resolver, event: &Record) -> Option<()> {
    if event.natural("fullCount")? > 0 { code_cache_full(reader, resolver, event) } else { Some(()) }
}

fn code_cache_configuration(_: &mut RuntimeReader, resolver: &mut Resolver, event: &Record) -> Option<()> {
    resolver.process.jit.code_cache_bytes = event.long("reservedSize").and_then(|size| size.try_into().ok());
    Some(())
}

fn method_timing(_: &mut RuntimeReader, resolver: &mut Resolver, event: &Record) -> Option<()> {
    // Each event has the count so far, so the largest is the total.
    let facts = MethodFacts {
        invocations_exact: event.long("invocations")?.try_into().ok(),
        ..MethodFacts::default()
    };
    let (method, _) = resolver.method_in(event, "method")?;
    resolver.process.jit.add_method(method, &facts);
    Some(())
}

fn garbage_collection(_: &mut RuntimeReader, resolver: &mut Resolver, event: &Record) -> Option<()> {
    let collects_old = |name: &str| ["Old", "Full", "MarkSweep"].iter().any(|part| name.contains(part));
    let pause = GcPause {
        start: event.start(),
        duration_ns: event.duration_ns("sumOfPauses")?,
        cause: intern(resolver, event, "cause"),
        of_old_generation: event.text("name").is_some_and(|name| collects_old(&name)),
    };
    resolver.process.gc_pauses.push(pause);
    Some(())
}

fn heap_summary(_: &mut RuntimeReader, resolver: &mut Resolver, event: &Record) -> Option<()> {
    let (heap, used) = (&mut resolver.process.heap, event.long("heapUsed")?.try_into().ok()?);
    match event.text("when").as_deref() {
        Some("Before GC") => heap.used_before.push((event.start(), used)),
        Some("After GC") => heap.used_after.push((event.start(), used)),
        _ => {}
    }
    Some(())
}

fn heap_configuration(_: &mut RuntimeReader, resolver: &mut Resolver, event: &Record) -> Option<()> {
    resolver.process.heap.max_bytes = event.long("maxSize").filter(|&size| size > 0).map(|size| size as u64);
    Some(())
}

fn collection_request<'c>(
    _: &mut RuntimeReader,
    resolver: &mut Resolver<'c>,
    event: &Record<'c>,
) -> Option<()> {
    let (stack, _) = resolver.stack_in(event);
    resolver.process.heap.collection_requests.push((event.start(), stack));
    Some(())
}

fn cpu_load(_: &mut RuntimeReader, resolver: &mut Resolver, event: &Record) -> Option<()> {
    let share = |field| {
        let value = f32::from_be_bytes(event.raw(field)?.try_into().ok()?);
        (0.0..=1.0).contains(&value).then_some(f64::from(value))
    };
    // A JVM that cannot read the load writes values out of range, which is no damage.
    if let (Some(user), Some(system), Some(machine)) =
        (share("jvmUser"), share("jvmSystem"), share("machineTotal"))
    {
        resolver.process.add_cpu_load(event.start(), user + system, machine);
    }
    Some(())
}
