//! The events that describe the JVM's collector and its load.

use super::chunk::Record;
use super::reader::ChunkReader;
use crate::model::{EventKind, Sample};

pub fn garbage_collection<'c>(
    ChunkReader { resolver, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    let pause = Sample {
        duration_ns: event.duration_ns("sumOfPauses")?,
        label: resolver.text_in(event, "cause"),
        ..Sample::at(event.start(), 1.0)
    };
    resolver.process.add_event(EventKind::GcPause, pause);
    if event
        .text("name")
        .is_some_and(|name| ["Old", "Full", "MarkSweep"].iter().any(|part| name.contains(part)))
    {
        resolver.process.add_event(EventKind::OldGcPause, pause);
    }
    Some(())
}

pub fn heap_summary<'c>(
    ChunkReader { resolver, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    let used = Sample::at(event.start(), event.long("heapUsed").filter(|&used| used >= 0)? as f64);
    match event.text("when").as_deref() {
        Some("Before GC") => resolver.process.add_event(EventKind::HeapBeforeGc, used),
        Some("After GC") => resolver.process.add_event(EventKind::HeapAfterGc, used),
        _ => {}
    }
    Some(())
}

pub fn heap_configuration<'c>(
    ChunkReader { resolver, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    resolver.process.jvm.max_heap_bytes =
        event.long("maxSize").filter(|&size| size > 0).map(|size| size as u64);
    Some(())
}

pub fn collection_request<'c>(
    ChunkReader { resolver, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    let request = Sample { time: event.start(), ..Sample::of(resolver.stack_in(event).0, 1.0) };
    resolver.process.add_event(EventKind::GcRequest, request);
    Some(())
}

pub fn cpu_load<'c>(ChunkReader { resolver, .. }: &mut ChunkReader<'c>, event: &Record<'c>) -> Option<()> {
    let share = |field| {
        let value = f32::from_be_bytes(event.raw(field)?.try_into().ok()?);
        (0.0..=1.0).contains(&value).then_some(f64::from(value))
    };
    // A JVM that cannot read the load writes values out of range, which is no damage.
    if let (Some(user), Some(system), Some(machine)) =
        (share("jvmUser"), share("jvmSystem"), share("machineTotal"))
    {
        resolver.process.add_event(EventKind::OwnCpuLoad, Sample::at(event.start(), user + system));
        resolver.process.add_event(EventKind::MachineCpuLoad, Sample::at(event.start(), machine));
    }
    Some(())
}
