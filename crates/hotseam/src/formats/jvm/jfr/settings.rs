//! The events that describe the recording itself: whose it is, and what it kept.

use super::chunk::Record;
use super::reader::ChunkReader;
use crate::model::{Identity, measures};

/// async-profiler's events that stand for CPU time, or that are not written as `jdk.ExecutionSample`.
const EVENTS_OF_NO_OWN_NAME: [&str; 11] = [
    "",
    "cpu",
    "cpu-clock",
    "task-clock",
    "itimer",
    "ctimer",
    "cycles",
    "cpu-cycles",
    "alloc",
    "lock",
    "nativemem",
];

pub fn jvm_information<'c>(
    ChunkReader { resolver, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    let process = &mut resolver.process;
    process.identity =
        Identity { pid: event.natural("pid").filter(|&pid| pid > 0), started: event.time("jvmStartTime") };
    process.jvm.version = event.text("jvmVersion").map(|banner| runtime_version(&banner).into());
    process.jvm.flags = Some(event.text("jvmArguments").unwrap_or_default().into());
    process.jvm.command = event.text("javaArguments").map(String::from);
    Some(())
}

/// From `OpenJDK 64-Bit Server VM (25.472-b08) for linux-amd64 JRE (1.8.0_472-b08), built on …`.
pub fn runtime_version(banner: &str) -> &str {
    let before_build = banner.split("), built on").next().unwrap_or(banner);
    before_build.rsplit('(').next().unwrap_or(banner).trim_end_matches(')')
}

pub fn active_recording<'c>(
    ChunkReader { resolver, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    if event.text("name").is_some_and(|name| name == "hotseam") {
        resolver.process.recording_began = event.time("recordingStart").filter(|&time| time > 0);
    }
    Some(())
}

pub fn active_setting<'c>(
    ChunkReader { resolver, samples, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    let metadata = &resolver.chunk.metadata;
    let subject = event
        .long("id")
        .and_then(|id| metadata.index_of(id as u64))
        .map_or("", |index| &metadata.types[index].name);
    let (Some(name), Some(value)) = (event.text("name"), event.text("value")) else { return Some(()) };
    if name == "enabled" && value == "true" {
        resolver.process.enabled_events.insert(subject.into());
    }
    let every_compile = &mut resolver.process.jit.every_compile_recorded;
    let mut set_period =
        |measure| samples.periods.extend(timespan_ns(&value).filter(|&ns| ns > 0).map(|ns| (measure, ns)));
    match (subject, &*name) {
        ("jdk.Compilation", "threshold") => {
            *every_compile = Some(*every_compile != Some(false) && timespan_ns(&value) == Some(0))
        }
        ("jdk.Compilation", "enabled") if value != "true" => *every_compile = Some(false),
        ("jdk.ExecutionSample", "period" | "interval") => set_period(measures::CPU),
        ("jdk.ExecutionSample", "wall") => set_period(measures::WALL),
        ("jdk.NativeMethodSample", "period") => set_period(measures::NATIVE),
        (_, "event") if value == "wall" => samples.wall_clock = true,
        ("jdk.ActiveRecording" | "jdk.ExecutionSample" | "", "event")
            if !EVENTS_OF_NO_OWN_NAME.contains(&&*value) =>
        {
            samples.counted_event = Some(value.to_string())
        }
        _ => {}
    }
    Some(())
}

/// `20 ms`, or a bare number of nanoseconds as async-profiler writes it.
fn timespan_ns(text: &str) -> Option<i64> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit_ns = match unit.trim() {
        "" | "ns" => 1,
        "us" => 1_000,
        "ms" => 1_000_000,
        "s" => 1_000_000_000,
        _ => return None,
    };
    number.parse::<i64>().ok()?.checked_mul(unit_ns)
}

pub fn cpu_time_samples_lost<'c>(
    ChunkReader { resolver, .. }: &mut ChunkReader<'c>,
    event: &Record<'c>,
) -> Option<()> {
    resolver.run.count_loss(
        event.natural("lostSamples")?.into(),
        "CPU-time samples that the JVM lost because its queue was full",
    );
    Some(())
}

pub fn data_loss<'c>(ChunkReader { resolver, .. }: &mut ChunkReader<'c>, event: &Record<'c>) -> Option<()> {
    let bytes = event.natural("amount")?;
    resolver
        .run
        .count_loss(bytes.into(), "bytes of events that the JVM dropped because its buffers were full");
    Some(())
}
