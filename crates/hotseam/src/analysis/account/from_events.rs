//! Slices from a recording in which only running threads are sampled, and only long waits are events.

use super::{account, during};
use crate::analysis::statistics::median;
use crate::model::measures::{
    CPU, CPU_TIME, DATADOG_CPU, FILE_READ, FILE_SYNC, FILE_WRITE, LOCK, NATIVE, PARK, SOCKET_READ,
    SOCKET_WRITE,
};
use crate::model::{
    Account, EventKind, MILLISECOND, Map, NodeId, Process, Run, SECOND, Sample, Sampler, Series, Set, State,
    TimeBasis, TimeRanges,
};

/// In each period JFR samples up to this many threads in Java code, and one in native code.
pub const JAVA_THREADS_A_PERIOD: f64 = 5.0;
/// Its sampler sleeps for a period after its work, and wakes late.
const LATENESS: f64 = 1.5;
const USUAL_NATIVE_PERIOD: i64 = 20 * MILLISECOND;

const WAITS: [(&str, State); 7] = [
    (LOCK, State::Lock),
    (PARK, State::Idle),
    (SOCKET_READ, State::Native),
    (SOCKET_WRITE, State::Native),
    (FILE_READ, State::Native),
    (FILE_WRITE, State::Native),
    (FILE_SYNC, State::Native),
];

pub fn slices(run: &Run, process: &Process) -> Option<(Account, Vec<Sample>)> {
    let series = |measure| process.series.get(&run.metric_named(measure)?).filter(|series| series.timed);
    let is_jvms = |series: &&Series| matches!(series.source, Sampler::Jfr | Sampler::AsyncProfiler);
    let java = [CPU, DATADOG_CPU, CPU_TIME]
        .into_iter()
        .find_map(|measure| Some((measure, series(measure).filter(is_jvms)?)));
    let native = series(NATIVE).filter(|_| java.is_none_or(|(measure, _)| measure == CPU));
    let period = match java {
        Some((CPU_TIME, java)) => median(java.samples.iter().map(|one| one.value as i64))?,
        Some((_, java)) => java.period_ns.or_else(|| period_seen(&java.samples))?,
        None => native.and_then(|native| native.period_ns).or(series(LOCK).map(|_| USUAL_NATIVE_PERIOD))?,
    };

    let mut waits = process.events(EventKind::Wait).to_vec();
    for (measure, state) in WAITS {
        waits.extend(series(measure).iter().flat_map(|series| &series.samples).map(|&one| Sample {
            state,
            value: 1.0,
            ..one
        }));
    }
    let mut covered = Vec::new();
    let sees_waits = native.is_some() || series(PARK).is_some();
    match java {
        Some((CPU_TIME, java)) => covered.extend(java.samples.iter().map(|&one| (one, one.value))),
        Some((_, java)) if java.source == Sampler::Jfr => {
            covered.extend(java_coverage(&java.samples, period))
        }
        Some((_, java)) => covered.extend(java.samples.iter().map(|&one| (one, one.value * period as f64))),
        None => {}
    }
    covered.extend(native.into_iter().flat_map(native_coverage));
    let basis = if sees_waits { TimeBasis::JfrEvents } else { TimeBasis::CpuSamples };
    Some((account(basis, period), lay_out(waits, covered, sees_waits)))
}

fn period_seen(samples: &[Sample]) -> Option<i64> {
    let mut last = Map::default();
    let steps = samples.iter().filter_map(|one| Some(one.time - last.insert(one.thread, one.time)?));
    median(steps.filter(|&step| step > 0))
}

/// Each sample with the longest time that it may stand for, which grows where the sampler had to take turns.
fn java_coverage(samples: &[Sample], period: i64) -> impl Iterator<Item = (Sample, f64)> {
    let mut in_period: Map<i64, f64> = Map::default();
    samples.iter().for_each(|one| *in_period.entry(one.time / period).or_default() += 1.0);
    let threads = threads_by_second(samples);
    samples.iter().map(move |&one| {
        let took_turns = in_period[&(one.time / period)] >= JAVA_THREADS_A_PERIOD;
        let turns = if took_turns { threads[&(one.time / SECOND)] / JAVA_THREADS_A_PERIOD } else { 1.0 };
        (Sample { state: State::Running, ..one }, period as f64 * turns.max(1.0) * LATENESS)
    })
}

fn native_coverage(series: &Series) -> impl Iterator<Item = (Sample, f64)> {
    let (threads, period) =
        (threads_by_second(&series.samples), series.period_ns.unwrap_or(USUAL_NATIVE_PERIOD));
    let longest = move |one: &Sample| period as f64 * threads[&(one.time / SECOND)] * LATENESS;
    series.samples.iter().map(move |one| (Sample { state: State::Native, ..*one }, longest(one)))
}

fn threads_by_second(samples: &[Sample]) -> Map<i64, f64> {
    let mut threads: Map<i64, f64> = Map::default();
    let seen = Set::from_iter(samples.iter().map(|one| (one.time / SECOND, one.thread)));
    seen.into_iter().for_each(|(second, _)| *threads.entry(second).or_default() += 1.0);
    threads
}

/// Puts each thread's waits and samples end to end. A sample covers time before it, but not into what came before.
fn lay_out(waits: Vec<Sample>, covered: Vec<(Sample, f64)>, sees_waits: bool) -> Vec<Sample> {
    let mut all = covered;
    all.extend(waits.into_iter().map(|wait| (wait, 0.0)));
    all.sort_by_key(|(one, _)| (one.thread, one.time));
    let mut slices: Vec<Sample> = Vec::with_capacity(all.len());
    for (one, longest) in all {
        let before = slices.last().filter(|before| before.thread == one.thread).copied();
        let earliest = before.map_or(i64::MIN, |before| before.end());
        let start = one.time.saturating_sub(longest.min(1e15) as i64).max(earliest);
        if start >= one.end() {
            continue;
        }
        // Its state is settled once those of its neighbours are.
        if sees_waits && before.is_some() && earliest < start {
            let gap = Sample { node: NodeId::ROOT, state: State::Unknown, label: None, value: 1.0, ..one };
            slices.push(during(gap, (earliest, start)));
        }
        slices.push(during(Sample { value: 1.0, ..one }, (start, one.end())));
    }
    slices
}

/// Keeps a gap only beside work, and names it. With no word of waiting, the time in which no thread ran is unknown.
pub fn add_unseen_time(run: &mut Run, process: &Process, account: Account, slices: &mut Vec<Sample>) {
    let node = run.placeholder_node("<not seen>");
    let is_gap = |slice: &Sample| slice.state == State::Unknown && slice.node == NodeId::ROOT;
    for index in 1..slices.len().saturating_sub(1) {
        if is_gap(&slices[index]) {
            let is_between_work =
                [index - 1, index + 1].iter().all(|&beside| slices[beside].state != State::Idle);
            slices[index].state = if is_between_work { State::Unknown } else { State::Idle };
            slices[index].node = node;
        }
    }
    if let (TimeBasis::CpuSamples, Some(&first)) = (account.basis, slices.first()) {
        let seen = TimeRanges::of(slices.iter().map(Sample::range));
        let unseen = Sample { node, state: State::Unknown, label: None, value: 1.0, ..first };
        let ranges = Vec::from_iter(seen.iter());
        let between = ranges.windows(2).map(|pair| (pair[0].1, pair[1].0));
        let recorded = TimeRanges::of(process.spans.iter().copied());
        slices.extend(between.flat_map(|gap| recorded.parts_within(gap)).map(|gap| during(unseen, gap)));
    }
}
