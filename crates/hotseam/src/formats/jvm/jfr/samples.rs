//! Gathers a chunk's samples, each kind as a metric of its own.

use super::chunk::Record;
use super::cost::{Cost, MIXED_EXECUTION, metric};
use super::flat::flatten;
use super::resolver::{Resolver, StackState};
use crate::model::measures::{CPU, CPU_TIME, LOCK, WALL};
use crate::model::{Interval, Map, Sample, State, Unit};

#[derive(Default)]
pub struct SampleReader {
    timeline: bool,
    /// By metric. There are few, and most events are of the first.
    samples: Vec<(&'static str, Unit, Vec<Sample>)>,
    /// `jdk.ExecutionSample`s that name a thread state: async-profiler's wall samples, or any of HotSpot's.
    stateful: Vec<Sample>,
    /// The key of the last sample's state, and the state that it named.
    last_state: Option<(u64, Option<State>)>,
    /// Whether sleeping threads were sampled as well.
    pub wall_clock: bool,
    /// What async-profiler sampled in place of CPU time, such as `cache-misses` or a method's calls.
    pub counted_event: Option<String>,
    /// Whether `jdk.ExecutionSample` has both CPU and wall-clock samples.
    is_mixed: bool,
    pub periods: Map<&'static str, i64>,
    truncated: u64,
    without_stack: u64,
}

impl SampleReader {
    pub fn new(timeline: bool) -> Self {
        Self { timeline, ..Self::default() }
    }

    pub fn add<'c>(&mut self, resolver: &mut Resolver<'c>, cost: &Cost, event: &Record<'c>) {
        let Some(value) = cost.value_of(event) else { return };
        let (node, stack) = resolver.stack_in(event);
        self.note_stack(cost.metric, stack, 1);
        let mut sample = Sample::of(node, value as f64);
        if self.timeline {
            let field = if event.field("sampledThread").is_some() { "sampledThread" } else { "eventThread" };
            (sample.thread, sample.time) = (resolver.thread_in(event, field), event.start());
            sample.duration_ns = event.duration_ns("duration").unwrap_or(0);
            sample.label = cost.label.iter().find_map(|field| resolver.label_in(event, field));
            if cost.metric == LOCK {
                super::wakers::add_waker(resolver, event, "previousOwner");
            }
            if cost.is_idle {
                let idle = Interval {
                    start: sample.time,
                    end: sample.end(),
                    state: State::Idle,
                    context: Some(node),
                };
                resolver.process.threads[sample.thread as usize].timeline.intervals.push(idle);
            }
        }
        let state = matches!(cost.metric, CPU | WALL).then(|| self.state_of(event)).flatten();
        sample.state = state.unwrap_or(sample.state);
        if cost.metric == CPU && state.is_some() {
            self.wall_clock |= state == Some(State::Idle);
            self.stateful.push(sample);
        } else {
            self.samples_of(cost.metric, cost.unit).push(sample);
        }
    }

    fn samples_of(&mut self, metric: &'static str, unit: Unit) -> &mut Vec<Sample> {
        let position = self.samples.iter().position(|(name, ..)| *name == metric).unwrap_or_else(|| {
            self.samples.push((metric, unit, Vec::new()));
            self.samples.len() - 1
        });
        &mut self.samples[position].2
    }

    fn state_of(&mut self, event: &Record) -> Option<State> {
        let key = event.key("state").map(|(_, key)| key);
        if let Some((_, known)) = self.last_state.filter(|&(last, _)| key == Some(last)) {
            return known;
        }
        let name = event.text("state").filter(|name| name != "STATE_DEFAULT");
        let state = name.map(|name| if name == "STATE_SLEEPING" { State::Idle } else { State::Running });
        self.last_state = key.map(|key| (key, state));
        state
    }

    fn note_stack(&mut self, metric: &str, stack: StackState, samples: u64) {
        match stack {
            StackState::Whole => {}
            _ if !matches!(metric, CPU | CPU_TIME | WALL) => {}
            StackState::Truncated => self.truncated += samples,
            StackState::Missing => self.without_stack += samples,
        }
    }

    /// What one part of a chunk says of the kinds of samples holds for all of them.
    pub fn agree(parts: &mut [Self]) {
        let wall_clock = parts.iter().any(|part| part.wall_clock);
        let periods: Map<_, _> = parts.iter().flat_map(|part| part.periods.clone()).collect();
        let has_stateless = parts.iter().flat_map(|part| &part.samples).any(|(metric, ..)| *metric == CPU);
        let also_samples_cpu = has_stateless || periods.contains_key(CPU) && periods.contains_key(WALL);
        let is_mixed = wall_clock && also_samples_cpu && parts.iter().any(|part| !part.stateful.is_empty());
        let counted_event = parts.iter().find_map(|part| part.counted_event.clone());
        for part in parts {
            part.counted_event.clone_from(&counted_event);
            (part.wall_clock, part.periods, part.is_mixed) = (wall_clock, periods.clone(), is_mixed);
        }
    }

    pub fn finish(mut self, resolver: &mut Resolver) {
        let mut stateful = std::mem::take(&mut self.stateful);
        if self.is_mixed {
            let all = [&self.samples_of(CPU, Unit::Samples)[..], &stateful].concat();
            *self.samples_of(MIXED_EXECUTION, Unit::Samples) = all;
            resolver.run.warn("its jdk.ExecutionSample events mix CPU and wall-clock samples; choose one with --metric cpu or --metric wall");
        }
        let stateless = self.samples_of(if self.wall_clock { WALL } else { CPU }, Unit::Samples);
        if stateless.is_empty() {
            *stateless = stateful
        } else {
            stateless.append(&mut stateful)
        }

        let mut all = std::mem::take(&mut self.samples);
        all.retain(|(.., samples)| !samples.is_empty());
        all.sort_by_cached_key(|&(name, unit, _)| (metric(name, unit).rank, name));
        let source = resolver.chunk.sampler();
        for (name, unit, mut samples) in all {
            if resolver.flat {
                samples = flatten(resolver, samples, |stack, count| self.note_stack(name, stack, count));
            }
            let (mut metric, mut period_ns) = (metric(name, unit), self.periods.get(name).copied());
            if let Some(event) = self.counted_event.as_ref().filter(|_| name == CPU) {
                (metric.name, period_ns) = (event.clone(), None);
            }
            let series = resolver.process.series_mut(resolver.run.intern_metric(metric), source);
            (series.samples, series.timed) = (samples, self.timeline);
            series.period_ns = period_ns;
            if !self.timeline {
                series.compact();
            }
        }
        let truncated = "samples whose stack was cut at the depth limit, so outer methods lack inclusive cost \
            in JFR's metrics (raise it with -XX:FlightRecorderOptions=stackdepth=2048)";
        resolver.run.count_loss(self.truncated, truncated);
        resolver
            .run
            .count_loss(self.without_stack, "samples whose stack is not in the file, shown as <no stack>");
    }
}
