//! The events that carry a cost, each kind as a metric of its own.

use super::chunk::Record;
use super::flat::flatten;
use super::resolver::{Resolver, StackState};
use super::threads;
use crate::model::{Map, Metric, NodeId, OrderedMap, Sample, TextId, Unit, jvm_names, measures};

/// In the order in which one becomes the default metric.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Measure {
    /// Every `jdk.ExecutionSample`, where older async-profilers wrote both CPU and wall samples as that event.
    Execution,
    Cpu,
    CpuTime,
    DatadogCpu,
    Wall,
    DatadogWall,
    Native,
    Alloc,
    Lock,
    Malloc,
    Live,
    Park,
}

impl Measure {
    pub fn of_event(name: &str) -> Option<Self> {
        Some(match name {
            "jdk.ExecutionSample" => Self::Cpu,
            "jdk.CPUTimeSample" => Self::CpuTime,
            "jdk.NativeMethodSample" => Self::Native,
            "profiler.WallClockSample" => Self::Wall,
            "datadog.ExecutionSample" => Self::DatadogCpu,
            "datadog.MethodSample" => Self::DatadogWall,
            "jdk.ObjectAllocationSample"
            | "jdk.ObjectAllocationInNewTLAB"
            | "jdk.ObjectAllocationOutsideTLAB" => Self::Alloc,
            "jdk.JavaMonitorEnter" | "profiler.NativeLock" => Self::Lock,
            "jdk.ThreadPark" => Self::Park,
            "profiler.Malloc" => Self::Malloc,
            "profiler.LiveObject" => Self::Live,
            _ => return None,
        })
    }

    fn metric(self) -> Metric {
        let (name, unit) = match self {
            Self::Execution => ("execution", Unit::Samples),
            Self::Cpu => (measures::CPU, Unit::Samples),
            Self::CpuTime => (measures::CPU_TIME, Unit::Nanoseconds),
            Self::DatadogCpu => (measures::DATADOG_CPU, Unit::Samples),
            Self::Wall => (measures::WALL, Unit::Samples),
            Self::DatadogWall => ("datadog-wall", Unit::Samples),
            Self::Native => (measures::NATIVE, Unit::Samples),
            Self::Alloc => (measures::ALLOC, Unit::Bytes),
            Self::Lock => (measures::LOCK, Unit::Nanoseconds),
            Self::Malloc => ("malloc", Unit::Bytes),
            Self::Live => ("live", Unit::Bytes),
            Self::Park => (measures::PARK, Unit::Nanoseconds),
        };
        Metric { name: name.into(), unit, rank: self as u32 }
    }
}

#[derive(Default)]
pub struct SampleReader {
    timeline: bool,
    /// The TLAB events measure the same allocations as `jdk.ObjectAllocationSample`, so only one kind counts.
    has_allocation_samples: bool,
    samples: [Vec<Sample>; Measure::Park as usize + 1],
    /// `jdk.ExecutionSample`s that name a thread state: async-profiler's wall samples, or any of HotSpot's.
    stateful: Vec<Sample>,
    /// The key of the last sample's state, and whether it named one.
    last_state: Option<(u64, bool)>,
    /// Whether sleeping threads were sampled as well.
    pub wall_clock: bool,
    /// Whether `jdk.ExecutionSample` has both CPU and wall-clock samples.
    is_mixed: bool,
    pub periods: Map<Measure, i64>,
    class_names: Map<u64, Option<TextId>>,
    cost_by_class: OrderedMap<(Measure, NodeId, TextId), f64>,
    truncated: u64,
    without_stack: u64,
}

impl SampleReader {
    pub fn new(resolver: &Resolver, timeline: bool) -> Self {
        Self {
            timeline,
            has_allocation_samples: resolver.chunk.has_event("jdk.ObjectAllocationSample"),
            ..Self::default()
        }
    }

    pub fn add<'c>(&mut self, resolver: &mut Resolver<'c>, mut measure: Measure, event: &Record<'c>) {
        let Some(value) = self.value_of(measure, event) else { return };
        if measure == Measure::Park && parks_on_a_lock(event) {
            measure = Measure::Lock;
        }
        let (node, stack) = resolver.stack_in(event);
        self.note_stack(measure, stack, 1);
        let mut sample = Sample { node, thread: 0, time: 0, value: value as f64 };
        if self.timeline {
            let field = if event.field("sampledThread").is_some() { "sampledThread" } else { "eventThread" };
            (sample.thread, sample.time) = (resolver.thread_in(event, field), event.start());
            if let Some(class) = self.class_in(resolver, measure, event) {
                *self.cost_by_class.entry((measure, node, class)).or_default() += sample.value;
            }
            if measure == Measure::Park {
                threads::idle(resolver, event);
            }
        }
        if measure == Measure::Cpu && self.names_a_state(event) {
            self.stateful.push(sample);
        } else {
            self.samples[measure as usize].push(sample);
        }
    }

    fn names_a_state(&mut self, event: &Record) -> bool {
        let key = event.key("state").map(|(_, key)| key);
        if let Some((_, known)) = self.last_state.filter(|&(last, _)| key == Some(last)) {
            return known;
        }
        let state = event.text("state").filter(|state| state != "STATE_DEFAULT");
        self.wall_clock |= state.as_deref() == Some("STATE_SLEEPING");
        self.last_state = key.map(|key| (key, state.is_some()));
        state.is_some()
    }

    fn note_stack(&mut self, measure: Measure, stack: StackState, samples: u64) {
        match stack {
            _ if !matches!(measure, Measure::Cpu | Measure::CpuTime | Measure::Wall) => {}
            StackState::Truncated => self.truncated += samples,
            StackState::Missing => self.without_stack += samples,
            StackState::Whole => {}
        }
    }

    /// The class that was allocated or locked.
    fn class_in(&mut self, resolver: &mut Resolver, measure: Measure, event: &Record) -> Option<TextId> {
        let fields: &[&str] = match measure {
            Measure::Alloc => &["objectClass"],
            Measure::Lock => &["monitorClass", "parkedClass"],
            _ => return None,
        };
        let (field, (_, key)) = fields.iter().find_map(|field| Some((field, event.key(field)?)))?;
        *self.class_names.entry(key).or_insert_with(|| {
            let mut name = String::new();
            jvm_names::push_class(&mut name, &event.record(field)?.text("name")?);
            Some(resolver.run.symbols.intern(&name))
        })
    }

    fn value_of(&self, measure: Measure, event: &Record) -> Option<i64> {
        let positive = |name| event.long(name).filter(|&value| value > 0);
        match measure {
            Measure::Execution | Measure::Cpu | Measure::Native => Some(1),
            Measure::Wall => positive("samples").or(Some(1)),
            Measure::DatadogCpu | Measure::DatadogWall => positive("weight").or(Some(1)),
            Measure::CpuTime => event.duration_ns("samplingPeriod"),
            Measure::Alloc if self.has_allocation_samples => positive("weight"),
            Measure::Alloc => positive("tlabSize").or_else(|| positive("allocationSize")),
            Measure::Lock | Measure::Park => event.duration_ns("duration"),
            Measure::Malloc => positive("size"),
            Measure::Live => positive("allocationSize"),
        }
    }

    /// What one part of a chunk says of the kinds of samples holds for all of them.
    pub fn agree(parts: &mut [Self]) {
        let wall_clock = parts.iter().any(|part| part.wall_clock);
        let periods: Map<_, _> = parts.iter().flat_map(|part| part.periods.clone()).collect();
        let has_stateless = parts.iter().any(|part| !part.samples[Measure::Cpu as usize].is_empty());
        let also_samples_cpu =
            has_stateless || periods.contains_key(&Measure::Cpu) && periods.contains_key(&Measure::Wall);
        let is_mixed = wall_clock && also_samples_cpu && parts.iter().any(|part| !part.stateful.is_empty());
        for part in parts {
            (part.wall_clock, part.periods, part.is_mixed) = (wall_clock, periods.clone(), is_mixed);
        }
    }

    pub fn finish(mut self, resolver: &mut Resolver) {
        use Measure::*;
        let stateful_measure = if self.wall_clock { Wall } else { Cpu };
        if self.is_mixed {
            self.samples[Execution as usize] = [&self.samples[Cpu as usize][..], &self.stateful].concat();
            resolver.run.warn("its jdk.ExecutionSample events mix CPU and wall-clock samples; choose one with --metric cpu or --metric wall");
        }
        self.samples[stateful_measure as usize].append(&mut self.stateful);
        let measures =
            [Execution, Cpu, CpuTime, DatadogCpu, Wall, DatadogWall, Native, Alloc, Lock, Malloc, Live, Park];
        for measure in measures {
            let mut samples = std::mem::take(&mut self.samples[measure as usize]);
            if samples.is_empty() {
                continue;
            }
            if resolver.flat {
                samples = flatten(resolver, samples, |stack, count| self.note_stack(measure, stack, count));
            }
            let series =
                resolver.process.series.entry(resolver.run.intern_metric(measure.metric())).or_default();
            (series.samples, series.timed) = (samples, self.timeline);
            series.period_ns = self.periods.get(&measure).copied();
            if !self.timeline {
                series.compact();
            }
        }
        for ((measure, stack, class), cost) in self.cost_by_class {
            let metric = resolver.run.intern_metric(measure.metric());
            resolver.process.cost_by_class.insert((metric, stack, class), cost);
        }
        let truncated = "samples whose stack was cut at the depth limit, so outer methods lack inclusive cost \
            (raise it with -XX:FlightRecorderOptions=stackdepth=512)";
        resolver.run.count_loss(self.truncated, truncated);
        resolver
            .run
            .count_loss(self.without_stack, "samples whose stack is not in the file, shown as <no stack>");
    }
}

/// A thread parks on a lock's synchroniser to get the lock, and on anything else to wait for work.
fn parks_on_a_lock(event: &Record) -> bool {
    let class = event.record("parkedClass").and_then(|class| class.text("name"));
    class.is_some_and(|name| name.starts_with("java/util/concurrent/locks/") && !name.contains("Condition"))
}
