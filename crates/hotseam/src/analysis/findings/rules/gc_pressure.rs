//! Time for which the garbage collector stops the program.

use super::{Candidate, Input};
use crate::analysis::Amount;
use crate::analysis::facts::blame::{Blame, costliest};
use crate::analysis::facts::jit::Joined;
use crate::analysis::findings::ShareOf;
use crate::analysis::wording::{bytes, counted, duration, percent};

use crate::model::{EventKind, MILLISECOND, Map, Process, Sample, Time, TimeRanges, measures};

/// Start-up alone pauses for less, which in a short run is still a large share.
const LEAST_PAUSES_NS: f64 = 100.0 * MILLISECOND as f64;
/// The old generation is two thirds of the heap by default, so collections run back to back well before it is full.
const MOSTLY_LIVE: f64 = 0.6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cause {
    Allocation,
    SystemGc,
    Metaspace,
    CodeCache,
    Tool,
}

impl Cause {
    fn of(joined: &Joined, pause: &Sample) -> Self {
        match pause.label.map_or("", |cause| joined.run.symbols.text(cause)) {
            "System.gc()" => Self::SystemGc,
            "Heap Inspection Initiated GC"
            | "Heap Dump Initiated GC"
            | "Diagnostic Command"
            | "JvmtiEnv ForceGarbageCollection" => Self::Tool,
            cause if cause.starts_with("Metadata GC") => Self::Metaspace,
            cause if cause.starts_with("CodeCache GC") => Self::CodeCache,
            _ => Self::Allocation,
        }
    }
}

pub fn find(input: &mut Input) -> Option<Candidate> {
    let (joined, elapsed_ns) = (input.joined, input.recorded.length());
    input.ledger.explain_for_all_threads(&joined.process.gc_pauses());
    let pauses = joined.process.events(EventKind::GcPause);
    let all: f64 = pauses.iter().map(|pause| pause.duration_ns as f64).sum();
    let paused = Some(all.min(elapsed_ns)).filter(|&paused| paused >= LEAST_PAUSES_NS)?;
    let text = format!(
        "{} stopped every thread for {} of {}.",
        counted(pauses.len() as f64, "collection"),
        duration(paused),
        duration(elapsed_ns)
    );
    let found = Candidate::part_of(ShareOf::ElapsedTime, paused, "Garbage collection pauses the program")
        .fact("pause_seconds", paused / 1e9, text);
    let (cause, caused) =
        costliest(pauses.iter().map(|pause| (Cause::of(joined, pause), pause.duration_ns as f64)))?;
    let because = |found: Candidate, name: &str, what: &str| {
        found.fact("cause", name, format!("{what} caused {} of that.", percent(caused / all)))
    };
    let found = match cause {
        Cause::Allocation => from_allocation(joined, found),
        Cause::SystemGc => with_caller(joined, because(found, "system-gc", "Calls of System.gc()")).fix(
            ["-XX:+DisableExplicitGC".into()],
            "Remove the calls. The flag ignores them instead, but direct buffers are then freed later.",
        ),
        Cause::Metaspace => because(found, "metaspace", "Class metadata that outgrew its space").fix(
            [],
            "Set -XX:MetaspaceSize above what the program's classes need. If they keep growing, look for code that keeps generating classes.",
        ),
        Cause::CodeCache => because(found, "code-cache", "A code cache that kept filling")
            .fix([], "Raise -XX:ReservedCodeCacheSize, or look for code that keeps generating classes."),
        Cause::Tool => because(found, "tool", "Heap dumps, histograms or other requests from a tool")
            .fix([], "The program is not the cause. Run the tool less often."), };
    if !found.evidence.iter().any(|entry| entry.fact == "cause" && entry.value == "allocation") {
        input.work.leave_collections_out();
    }
    Some(found)
}

fn with_caller(joined: &Joined, mut found: Candidate) -> Candidate {
    let requests = joined.process.events(EventKind::GcRequest);
    let Some(site) = Blame::top(joined.run, requests.iter().copied()) else {
        let text = "The caller is not known. `hotseam run` records it from JDK 17, as jdk.SystemGC.";
        return if requests.is_empty() { found.fact("site_share", None::<f64>, text) } else { found };
    };
    found.title = format!("{} asks for collections that pause the program", site.name(joined.run));
    found.blaming(joined, &site).fact(
        "site_share",
        site.share,
        format!("It made {} of the calls.", percent(site.share)),
    )
}

fn from_allocation(joined: &Joined, found: Candidate) -> Candidate {
    let process = joined.process;
    let kept = kept_bytes(process).zip(process.jvm.max_heap_bytes);
    let full = kept.filter(|&(kept, max)| kept as f64 >= MOSTLY_LIVE * max as f64);
    let mut found = match full {
        Some((_, max)) => found.fact("cause", "heap-full", "The heap is mostly live, so a collection frees little.").fix(
            [format!("-Xmx{}m", max.div_ceil(1 << 19))],
            "Keep less data alive, or give the JVM a larger heap if the machine has the memory. If that fills too, look for a leak.",
        ),
        None => found.fact("cause", "allocation", "Most of that was to make room for new objects.").fix(
            [],
            "Allocate less: reuse objects and buffers, size collections in advance, and avoid boxing. Objects that outlive a collection cost most.",
        ),
    };
    if let Some((kept, max)) = kept {
        let text = format!(
            "The most thorough of the later collections left {} in use, in a heap of at most {}.",
            bytes(kept as f64),
            bytes(max as f64)
        );
        found = found.fact("live_share", kept as f64 / max as f64, text);
    }
    if let Some(rate) = bytes_per_second(process) {
        let text = format!("The program allocated about {} a second.", bytes(rate));
        found = found.fact("allocated_bytes_per_second", Amount(rate.round()), text);
    }
    with_allocation_site(joined, found)
}

fn with_allocation_site(joined: &Joined, mut found: Candidate) -> Candidate {
    let Some(samples) = joined.run.timed_samples(joined.process, measures::ALLOC) else {
        let text = "Where it allocates was not recorded. `hotseam run` does that from JDK 17; \
            before that, record with JFR's `profile` settings, which have the TLAB events.";
        return found.fact("site_share", None::<f64>, text);
    };
    // A thread's first sample weighs all that it allocated before the recording began.
    let mut first: Map<u32, Time> = Map::default();
    for sample in samples {
        first.entry(sample.thread).and_modify(|time| *time = sample.time.min(*time)).or_insert(sample.time);
    }
    let later = samples.iter().filter(|sample| first.get(&sample.thread) != Some(&sample.time));
    let Some(site) = Blame::top(joined.run, later.copied()) else {
        return found;
    };
    let (name, among) = (
        site.name(joined.run),
        if joined.process.narrowing.by_thread_or_code { " that the filters kept" } else { "" },
    );
    found.title = format!("{}, and {name} allocates most", found.title);
    let text = format!("{name} allocated {} of the sampled bytes{among}.", percent(site.share));
    found = found.blaming(joined, &site).fact("site_share", site.share, text);
    match site.class(joined.run) {
        Some(class) => found.fact("class", &*class, format!("The class that it allocated most is {class}.")),
        None => found,
    }
}

/// The least that the later half of the collections left in use. Unless one of them collected the old
/// generation, that may be mostly garbage, and so says nothing.
fn kept_bytes(process: &Process) -> Option<u64> {
    let mut starts: Vec<_> = process.events(EventKind::GcPause).iter().map(|pause| pause.time).collect();
    starts.sort_unstable();
    let halfway = *starts.get(starts.len() / 2)?;
    process.events(EventKind::OldGcPause).iter().find(|pause| pause.time >= halfway)?;
    process
        .events(EventKind::HeapAfterGc)
        .iter()
        .filter(|used| used.time >= halfway)
        .map(|used| used.value as u64)
        .min()
}

/// From the heap's growth between collections, which every JDK records.
fn bytes_per_second(process: &Process) -> Option<f64> {
    let mut readings =
        [process.events(EventKind::HeapBeforeGc), process.events(EventKind::HeapAfterGc)].concat();
    readings.sort_by_key(|used| used.time);
    let growth: f64 = readings.windows(2).map(|pair| (pair[1].value - pair[0].value).max(0.0)).sum();
    let recorded =
        TimeRanges::of(process.spans.iter().copied()).within((readings.first()?.time, readings.last()?.time));
    (growth > 0.0 && recorded > 0.0).then(|| growth / recorded * 1e9)
}
