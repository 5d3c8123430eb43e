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
    resolver.process.add_event(
        EventKind::GcCycle,
        Sample { duration_ns: event.duration_ns("duration").unwrap_or(0), ..pause },
    );
    if event.text("name").is_some_and(|name| {
        name == "Z"
            || ["Old", "Full", "MarkSweep", "Major", "Shenandoah"].iter().any(|part| name.contains(part))
    }) {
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

pub fn collector<'c>(ChunkReader { resolver, .. }: &mut ChunkReader<'c>, event: &Record<'c>) -> Option<()> {
    resolver.process.jvm.collector = event.text("oldCollector").map(String::from);
    Some(())
}

pub fn physical_memory<'c>(
    ChunkReader { resolver, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    resolver.process.jvm.memory_bytes =
        event.long("totalSize").filter(|&size| size > 0).map(|size| size as u64);
    Some(())
}

pub fn allocation_stall<'c>(
    ChunkReader { resolver, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    let (thread, duration_ns) = (resolver.thread_in(event, "eventThread"), event.duration_ns("duration")?);
    resolver
        .process
        .add_event(EventKind::GcStall, Sample { thread, duration_ns, ..Sample::at(event.start(), 1.0) });
    Some(())
}

pub fn old_object<'c>(ChunkReader { resolver, .. }: &mut ChunkReader<'c>, event: &Record<'c>) -> Option<()> {
    // Some JDKs leave the object out of their pool, which is no damage.
    let Some(object) = event.record("object") else { return Some(()) };
    let (time, label) = (event.time("allocationTime")?, resolver.label_in(&object, "type"));
    let sample = Sample { time, label, ..Sample::of(resolver.stack_in(event).0, 1.0) };
    resolver.process.add_event(EventKind::OldObject, sample);
    if let Some(holder) = holder(object) {
        let label = Some(resolver.run.symbols.intern(&holder));
        resolver.process.add_event(EventKind::OldObjectHolder, Sample { label, ..sample });
    }
    Some(())
}

/// On the path to the root, the nearest field outside the JDK that holds a collection or an array of objects.
fn holder(mut object: Record) -> Option<String> {
    const LONGEST_PATH: usize = 256;
    let class_of = |object: &Record| Some(object.record("type")?.text("name")?.replace('/', "."));
    let starts = |class: &str, prefixes: &[&str]| prefixes.iter().any(|prefix| class.starts_with(prefix));
    for _ in 0..LONGEST_PATH {
        let reference = object.record("referrer")?;
        let owner = reference.record("object")?;
        // A static field's owner is the `Class`, which is described by its name.
        let described =
            owner.text("description").and_then(|text| Some(text.strip_prefix("Class Name: ")?.to_owned()));
        let class = described
            .or_else(|| class_of(&owner))
            .filter(|class| !starts(class, &["java.", "jdk.", "sun.", "["]));
        let field = reference.record("field").and_then(|field| field.text("name"));
        if let Some((class, field)) = class
            .zip(field)
            .filter(|_| class_of(&object).is_some_and(|held| starts(&held, &["java.util.", "[L"])))
        {
            return Some(format!("{class}.{field}"));
        }
        object = owner;
    }
    None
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
