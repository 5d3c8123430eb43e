//! The events that tell what the JIT did.

use std::num::NonZeroU32;

use super::chunk::Record;
use super::reader::ChunkReader;
use crate::model::jit::{CallDecision, Compilation, MethodFacts, Outcome, Trap};
use crate::model::jvm_names;

pub fn compilation<'c>(ChunkReader { resolver, .. }: &mut ChunkReader<'c>, event: &Record<'c>) -> Option<()> {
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

pub fn compilation_failure<'c>(
    ChunkReader { resolver, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    // The outcome is left open: C2 retries after some failures.
    let failure =
        Compilation { failure: resolver.text_in(event, "failureMessage"), ..Compilation::default() };
    resolver.process.jit.add_compilation(event.natural("compileId")?, &failure);
    Some(())
}

pub fn inlining<'c>(
    ChunkReader { resolver, callees, messages, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    let callee = *callees.entry(event.raw("callee")?).or_insert_with(|| {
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
        reason: *messages.entry(event.raw("message")?).or_insert_with(|| resolver.text_in(event, "message")),
        frequency: None,
        receivers: None,
    };
    resolver.process.jit.calls.push(decision);
    Some(())
}

pub fn deoptimization<'c>(
    ChunkReader { resolver, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    let trap = Trap {
        time: event.start(),
        compile: event.natural("compileId")?,
        method: resolver.method_in(event, "method").map(|(function, _)| function),
        bci: event.natural("bci").map(|bci| bci as u16),
        line: event.natural("lineNumber").and_then(NonZeroU32::new),
        reason: resolver.text_in(event, "reason")?,
        action: resolver.text_in(event, "action")?,
    };
    resolver.process.jit.traps.push(trap);
    Some(())
}

pub fn code_cache_full<'c>(
    ChunkReader { resolver, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    resolver.process.jit.code_cache_full.push(event.start());
    Some(())
}

/// The only sign in a recording of a cache that filled up before the recording began.
pub fn code_cache_statistics<'c>(reader: &mut ChunkReader<'c>, event: &Record<'c>) -> Option<()> {
    if event.natural("fullCount")? > 0 { code_cache_full(reader, event) } else { Some(()) }
}

pub fn code_cache_configuration<'c>(
    ChunkReader { resolver, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    resolver.process.jit.code_cache_bytes = event.long("reservedSize").and_then(|size| size.try_into().ok());
    Some(())
}

pub fn method_timing<'c>(
    ChunkReader { resolver, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    // Each event has the count so far, so the largest is the total.
    let facts = MethodFacts {
        invocations_exact: event.long("invocations")?.try_into().ok(),
        ..MethodFacts::default()
    };
    let (method, _) = resolver.method_in(event, "method")?;
    resolver.process.jit.add_method(method, &facts);
    Some(())
}
