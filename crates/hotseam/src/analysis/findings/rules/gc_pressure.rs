//! Time for which the garbage collector stops the program.

use super::super::work::without_first_of_each_thread;
use super::{Candidate, Input};
use crate::analysis::Amount;
use crate::analysis::account::{GC_STALL, background_cpu};
use crate::analysis::facts::blame::{Blame, costliest};
use crate::analysis::facts::heap::{bytes_per_second, kept_bytes};
use crate::analysis::facts::jit::Joined;
use crate::analysis::findings::ShareOf;
use crate::analysis::wording::{bytes, counted, duration, percent};

use crate::model::{EventKind, MILLISECOND, Sample, State, measures};

/// Start-up alone pauses for less, which in a short run is still a large share.
const LEAST_PAUSES_NS: f64 = 100.0 * MILLISECOND as f64;
/// The old generation is two thirds of the heap by default, so collections run back to back well before it is full.
const MOSTLY_LIVE: f64 = 0.6;
/// A JVM needs about a quarter of its memory beside the heap.
const LARGEST_HEAP: f64 = 0.75;
/// Under this part of the time, queueing may as well be for the JIT's threads.
const LEAST_CONCURRENT: f64 = 0.15;
const LEAST_WITH_A_CAUSE: f64 = 1.0 / 3.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cause {
    Allocation,
    Humongous,
    Stalls,
    Concurrent,
    SystemGc,
    Metaspace,
    CodeCache,
    Tool,
}

impl Cause {
    fn of(joined: &Joined, pause: &Sample) -> Self {
        match pause.label.map_or("", |cause| joined.run.symbols.text(cause)) {
            "System.gc()" => Self::SystemGc,
            "G1 Humongous Allocation" => Self::Humongous,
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
    let paused = all.min(elapsed_ns);
    let beside = [(Cause::Stalls, stalled_ns(input)), (Cause::Concurrent, crowded_out_ns(input, paused))];
    let [stalled, crowded_out] =
        beside.map(|(cause, ns)| (cause, ns * elapsed_ns / input.work.whole.max(1.0)));
    let all = all + stalled.1 + crowded_out.1;
    let lost = Some(all.min(elapsed_ns)).filter(|&lost| lost >= LEAST_PAUSES_NS)?;
    let text = format!(
        "{} stopped every thread for {} of {}.",
        counted(pauses.len() as f64, "collection"),
        duration(paused),
        duration(elapsed_ns)
    );
    let title = if paused >= lost / 2.0 {
        "Garbage collection pauses the program"
    } else {
        "Garbage collection holds the program back"
    };
    let mut found =
        Candidate::part_of(ShareOf::ElapsedTime, lost, title).fact("pause_seconds", paused / 1e9, text);
    found.time_ns = input.work.ns_in_gc().map(|in_gc| in_gc + beside[1].1);
    for ((_, ns), fact, what) in [
        (beside[0], "stall_seconds", "waited for the collector to free memory"),
        (beside[1], "crowded_out_seconds", "queued for cores that the collector had"),
    ] {
        if ns > 0.0 {
            found =
                found.fact(fact, ns / 1e9, format!("Outside pauses, threads {what} for {}.", duration(ns)));
        }
    }
    if joined.process.jvm.collector.as_deref() == Some("SerialOld")
        && joined.flags.switch("UseSerialGC").is_none()
    {
        found = found.fact("collector", "serial", "The JVM chose its one-thread collector, as it does with one core or under 2 GB, such as in a small container.");
    }
    // The agent sees a pause, but only JFR says what caused it.
    let jfr_began = joined.process.before_jfr.map_or(i64::MIN, |(_, end)| end);
    let pauses = Vec::from_iter(pauses.iter().filter(|pause| pause.time >= jfr_began));
    let all = pauses.iter().map(|pause| pause.duration_ns as f64).sum::<f64>() + stalled.1 + crowded_out.1;
    if all < LEAST_WITH_A_CAUSE * lost {
        input.work.leave_collections_out();
        let text = "Most of them came before JFR ran, so their cause is not known.";
        return Some(
            found
                .fact("cause", None::<f64>, text)
                .fix([], "Record a longer run, or pass --wait-for-jfr, to learn the cause."),
        );
    }
    // Large arrays also leave gaps, which force the full collections that are the longest.
    let is_humongous =
        pauses.iter().filter(|pause| Cause::of(joined, pause) == Cause::Humongous).count() > pauses.len() / 2;
    let by_cause = pauses.iter().map(|pause| match Cause::of(joined, pause) {
        Cause::Allocation if is_humongous => (Cause::Humongous, pause.duration_ns as f64),
        cause => (cause, pause.duration_ns as f64),
    });
    let (cause, caused) = costliest(by_cause.chain([stalled, crowded_out]))?;
    let because = |found: Candidate, name: &str, what: &str| {
        found.fact("cause", name, format!("{what} caused {} of that.", percent(caused / all)))
    };
    let found = match cause {
        Cause::Allocation => from_allocation(joined, found),
        Cause::Humongous => with_allocation_site(joined, because(found, "humongous", "Arrays of half a G1 region or more")).fix([], "Use the large arrays again, or split them into smaller ones. A larger G1HeapRegionSize can make it slower, so measure that first."),
        Cause::Stalls => with_allocation_site(joined, because(found, "stalls", "Allocating faster than the collector frees")).fix(larger_heap(joined), "Allocate less, or give the collector room to work in with a larger heap, if the machine has the memory."),
        Cause::Concurrent => with_allocation_site(joined, because(found, "concurrent", "The collector's work beside the program")).fix(larger_heap(joined), "Allocate less, add cores, or make collections rarer with a larger heap, if the machine has the memory."),
        Cause::SystemGc => super::explicit_gc::explain(joined, because(found, "system-gc", "Calls of System.gc()")),
        Cause::Metaspace => because(found, "metaspace", "Class metadata that outgrew its space").fix(
            [],
            "Set -XX:MetaspaceSize above what the program's classes need. If they keep growing, look for code that keeps generating classes.",
        ),
        Cause::CodeCache => because(found, "code-cache", "A code cache that kept filling")
            .fix([], "Raise -XX:ReservedCodeCacheSize, or look for code that keeps generating classes."),
        Cause::Tool => because(found, "tool", "Heap dumps, histograms or other requests from a tool")
            .fix([], "The program is not the cause. Run the tool less often."),
    };
    if found.cause() != Some("allocation") {
        input.work.leave_collections_out();
    }
    Some(found)
}

fn stalled_ns(input: &Input) -> f64 {
    let stalls = input.work.costs.iter().filter(|cost| {
        cost.0.1 == State::Gc && input.joined.run.names(cost.0.0).any(|name| name == GC_STALL)
    });
    stalls.fold(0.0, |sum, cost| sum + cost.1)
}

/// The time that threads queued for a core, as far as the collector's work outside its pauses explains it.
fn crowded_out_ns(input: &Input, paused_ns: f64) -> f64 {
    let process = input.joined.process;
    let concurrent =
        background_cpu(process).gc.unwrap_or(0.0) * 1e9 - paused_ns * f64::from(process.cores.unwrap_or(0));
    let queued =
        input.work.costs.iter().filter(|cost| cost.0.1 == State::CpuQueue).map(|cost| cost.1).sum::<f64>();
    Some(queued.min(concurrent)).filter(|&ns| ns > LEAST_CONCURRENT * input.work.whole).unwrap_or(0.0)
}

/// Twice the size, unless the memory is too small for that.
fn larger_heap(joined: &Joined) -> Option<String> {
    let jvm = &joined.process.jvm;
    let fits =
        |&max: &u64| jvm.memory_bytes.is_none_or(|memory| 2.0 * max as f64 <= LARGEST_HEAP * memory as f64);
    jvm.max_heap_bytes.filter(fits).map(|max| format!("-Xmx{}m", max.div_ceil(1 << 19)))
}

fn from_allocation(joined: &Joined, found: Candidate) -> Candidate {
    let process = joined.process;
    let kept = kept_bytes(process).zip(process.jvm.max_heap_bytes);
    let full = kept.filter(|&(kept, max)| kept as f64 >= MOSTLY_LIVE * max as f64);
    let mut found = match full {
        Some(_) => found.fact("cause", "heap-full", "The heap is mostly live, so a collection frees little.").fix(
            larger_heap(joined),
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
    if full.is_some() && process.jvm.flags.is_some() && !joined.flags.sets_heap_size() {
        found = found.fact("heap_size_from", "default", "No flag sets the heap's size, so the JVM took a part of the memory that it saw: in a container, of its limit.");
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
    let Some(site) = Blame::top(joined.run, without_first_of_each_thread(samples).copied()) else {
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
