//! Every JFR event that hotseam knows. `record/jvm/hotseam.jfc` switches on those that are marked `recorded`.

use self::Reading::{Recording, Runtime, Sampled, Skipped};
use super::chunk::Record;
use super::cost::{Cost, Value, cost};
use super::reader::ChunkReader;
use super::{compiler, runtime, settings, threads};
use crate::model::Unit::{Bytes, Nanoseconds, Samples};
use crate::model::{Needs, measures};

/// Reads one event; `None` if it lacks a field that gives it meaning.
type Handler = for<'c> fn(&mut ChunkReader<'c>, &Record<'c>) -> Option<()>;

#[derive(Clone, Copy)]
pub enum Reading {
    /// As a sample of a metric.
    Sampled(Cost),
    /// As a fact about the JVM, for the commands that need those.
    Runtime(Handler),
    /// As a fact about the recording, which every command needs.
    Recording(Handler),
    /// It is recorded for other tools that open the file.
    Skipped,
}

#[derive(Clone, Copy)]
pub struct Row {
    pub event: &'static str,
    pub reading: Reading,
    #[cfg_attr(not(test), expect(dead_code, reason = "the settings file is tested against it"))]
    recorded: bool,
}

/// Of several rows for one event, the first whose condition holds reads it.
pub const EVENTS: &[Row] = &[
    recorded("jdk.ExecutionSample", Sampled(cost(measures::CPU, Samples, Value::One))),
    foreign(
        "jdk.CPUTimeSample",
        Sampled(cost(measures::CPU_TIME, Nanoseconds, Value::Timespan("samplingPeriod"))),
    ),
    foreign(
        "datadog.ExecutionSample",
        Sampled(cost(measures::DATADOG_CPU, Samples, Value::CountOrOne("weight"))),
    ),
    foreign("profiler.WallClockSample", Sampled(cost(measures::WALL, Samples, Value::CountOrOne("samples")))),
    foreign("datadog.MethodSample", Sampled(cost("datadog-wall", Samples, Value::CountOrOne("weight")))),
    recorded("jdk.NativeMethodSample", Sampled(cost(measures::NATIVE, Samples, Value::One))),
    recorded(ALLOCATION_SAMPLE, Sampled(ALLOC.with_value(Value::Count(&["weight"])))),
    foreign("jdk.ObjectAllocationInNewTLAB", Sampled(ALLOC.unless_chunk_has(ALLOCATION_SAMPLE))),
    foreign("jdk.ObjectAllocationOutsideTLAB", Sampled(ALLOC.unless_chunk_has(ALLOCATION_SAMPLE))),
    recorded("jdk.JavaMonitorEnter", Sampled(wait(measures::LOCK).labelled(&["monitorClass"]))),
    recorded(
        "jdk.ThreadPark",
        Sampled(wait(measures::LOCK).labelled(&["parkedClass"]).when(threads::parks_on_a_lock)),
    ),
    foreign("profiler.NativeLock", Sampled(wait(measures::LOCK))),
    foreign("profiler.Malloc", Sampled(cost("malloc", Bytes, Value::Count(&["size"])))),
    foreign("profiler.LiveObject", Sampled(cost("live", Bytes, Value::Count(&["allocationSize"])))),
    recorded("jdk.ThreadPark", Sampled(wait(measures::PARK).idle())),
    recorded("jdk.SocketRead", Sampled(wait(measures::SOCKET_READ).labelled(&["host", "address"]))),
    recorded("jdk.SocketWrite", Sampled(wait(measures::SOCKET_WRITE).labelled(&["host", "address"]))),
    recorded("jdk.FileRead", Sampled(wait(measures::FILE_READ).labelled(&["path"]))),
    recorded("jdk.FileWrite", Sampled(wait(measures::FILE_WRITE).labelled(&["path"]))),
    recorded("jdk.FileForce", Sampled(wait(measures::FILE_SYNC).labelled(&["path"]))),
    recorded("jdk.VirtualThreadPinned", Sampled(wait(measures::PINNED).labelled(&["pinnedReason"]))),
    recorded("jdk.Compilation", Runtime(compiler::compilation)),
    recorded("jdk.CompilationFailure", Runtime(compiler::compilation_failure)),
    recorded("jdk.CompilerInlining", Runtime(compiler::inlining)),
    recorded("jdk.Deoptimization", Runtime(compiler::deoptimization)),
    recorded("jdk.CodeCacheFull", Runtime(compiler::code_cache_full)),
    recorded("jdk.CodeCacheStatistics", Runtime(compiler::code_cache_statistics)),
    recorded("jdk.CodeCacheConfiguration", Runtime(compiler::code_cache_configuration)),
    recorded("jdk.MethodTiming", Runtime(compiler::method_timing)),
    recorded("jdk.GarbageCollection", Runtime(runtime::garbage_collection)),
    recorded("jdk.GCHeapSummary", Runtime(runtime::heap_summary)),
    recorded("jdk.GCHeapConfiguration", Runtime(runtime::heap_configuration)),
    recorded("jdk.GCConfiguration", Runtime(runtime::collector)),
    recorded("jdk.PhysicalMemory", Runtime(runtime::physical_memory)),
    recorded("jdk.ZAllocationStall", Runtime(runtime::allocation_stall)),
    recorded("jdk.OldObjectSample", Runtime(runtime::old_object)),
    recorded("jdk.SystemGC", Runtime(runtime::collection_request)),
    recorded("jdk.CPULoad", Runtime(runtime::cpu_load)),
    recorded("jdk.ThreadStart", Runtime(threads::thread_start)),
    recorded("jdk.ThreadEnd", Runtime(threads::thread_end)),
    recorded("jdk.JavaMonitorWait", Runtime(threads::monitor_wait)),
    recorded("jdk.ThreadSleep", Runtime(threads::sleep)),
    recorded("jdk.MethodTrace", Runtime(threads::method_trace)),
    recorded("jdk.ClassDefine", Runtime(threads::class_define)),
    recorded("jdk.JVMInformation", Recording(settings::jvm_information)),
    recorded("jdk.ActiveSetting", Recording(settings::active_setting)),
    foreign("jdk.CPUTimeSamplesLost", Recording(settings::cpu_time_samples_lost)),
    recorded("jdk.DataLoss", Recording(settings::data_loss)),
    recorded("jdk.ActiveRecording", Recording(settings::active_recording)),
    recorded("jdk.CompilerConfiguration", Skipped),
    recorded("jdk.CPUInformation", Skipped),
    recorded("jdk.JITRestart", Skipped),
    recorded("jdk.Shutdown", Skipped),
];

/// The TLAB events measure the same allocations, so only one kind counts.
const ALLOCATION_SAMPLE: &str = "jdk.ObjectAllocationSample";
const ALLOC: Cost =
    cost(measures::ALLOC, Bytes, Value::Count(&["tlabSize", "allocationSize"])).labelled(&["objectClass"]);

const fn recorded(event: &'static str, reading: Reading) -> Row {
    Row { event, reading, recorded: true }
}

/// It is read in others' recordings.
const fn foreign(event: &'static str, reading: Reading) -> Row {
    Row { event, reading, recorded: false }
}

const fn wait(metric: &'static str) -> Cost {
    cost(metric, Nanoseconds, Value::Timespan("duration"))
}

impl Row {
    pub fn applies_to(&self, event: &Record) -> bool {
        !matches!(self.reading, Sampled(Cost { condition: Some(holds), .. }) if !holds(event))
    }

    pub fn is_needed(&self, needs: Needs) -> bool {
        match self.reading {
            Reading::Sampled(_) => !needs.identity_only,
            Reading::Runtime(_) => needs.runtime,
            Reading::Recording(_) => true,
            Reading::Skipped => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// Each event that the settings switch on, always or on request, with its settings.
    fn switched_on() -> impl Iterator<Item = (&'static str, &'static str)> {
        let events = include_str!("../../../record/jvm/hotseam.jfc").split("<event name=\"").skip(1);
        events
            .filter_map(|text| text.split_once('"'))
            .filter(|(_, settings)| !settings.contains("\"enabled\">false"))
    }

    #[test]
    fn the_table_and_the_settings_file_agree() {
        let marked = EVENTS.iter().filter(|row| row.recorded).map(|row| row.event);
        assert_eq!(BTreeSet::from_iter(marked), BTreeSet::from_iter(switched_on().map(|(event, _)| event)));
    }

    #[test]
    fn every_recorded_cost_has_its_stack() {
        for (event, settings) in switched_on()
            .filter(|(event, _)| !event.ends_with("ExecutionSample") && *event != "jdk.NativeMethodSample")
        {
            let is_cost =
                EVENTS.iter().any(|row| row.event == event && matches!(row.reading, Reading::Sampled(_)));
            assert!(!is_cost || settings.contains("\"stackTrace\">true"), "{event}");
        }
    }
}
