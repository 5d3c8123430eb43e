//! Time for which the garbage collector stops the program.

use super::super::claims::{LEAST_NS, LEAST_OVERHEAD};
use super::{Candidate, Input};
use crate::analysis::Amount;
use crate::analysis::facts::blame::Blame;
use crate::analysis::facts::collections::{Cause, GcLoss};
use crate::analysis::facts::heap::{bytes_per_second, kept_bytes, without_first_of_each_thread};
use crate::analysis::facts::jit::ProcessProfile;
use crate::analysis::wording::{bytes, counted, duration, percent};
use crate::model::{EventKind, ShareOf, measures};

/// A JVM needs about a quarter of its memory beside the heap.
const LARGEST_HEAP: f64 = 0.75;

pub fn find(input: &mut Input) -> Option<Candidate> {
    let found = with_its_cause(input)?;
    // A heap that grows to its size takes a few collections in any program, which is much of a short run.
    Some(Candidate { is_minor: found.cost < LEAST_NS.min(LEAST_OVERHEAD * input.recorded.length()), ..found })
}

fn with_its_cause(input: &mut Input) -> Option<Candidate> {
    let (profile, elapsed_ns) = (input.profile, input.recorded.length());
    let GcLoss { lost_ns: lost, paused_ns: paused, stalled_ns, crowded_out_ns, cause } =
        input.gc_loss.filter(|_| !input.ledger.are_collections_explained())?;
    let text = format!(
        "{} stopped every thread for {} of {}.",
        counted(profile.process.events(EventKind::GcPause).len() as f64, "collection"),
        duration(paused),
        duration(elapsed_ns)
    );
    let title = if paused >= lost / 2.0 {
        "Garbage collection pauses the program"
    } else {
        "Garbage collection holds the program back"
    };
    let mut found = Candidate::part_of(ShareOf::ElapsedTime, lost, title);
    // ZGC's short log has stalls, and no pauses.
    if paused > 0.0 {
        found = found.fact("pause_seconds", paused / 1e9, text);
    }
    found.time_ns = input.ledger.ns_in_gc().map(|in_gc| in_gc + crowded_out_ns);
    for (ns, fact, what) in [
        (stalled_ns, "stall_seconds", "waited for the collector to free memory"),
        (crowded_out_ns, "crowded_out_seconds", "queued for cores that the collector had"),
    ] {
        if ns > 0.0 {
            found =
                found.fact(fact, ns / 1e9, format!("Outside pauses, threads {what} for {}.", duration(ns)));
        }
    }
    if profile.process.jvm.collector.as_deref() == Some("SerialOld")
        && profile.flags.switch("UseSerialGC").is_none()
    {
        found = found.fact("collector", "serial", "The JVM chose its one-thread collector, as it does when it has one core or under 2 GB of memory, for example in a small container.");
    }
    let Some((cause, share)) = cause else {
        let text = "Most of them came before JFR ran, so their cause is not known.";
        return Some(
            found
                .fact("cause", None::<f64>, text)
                .fix([], "Record a longer run, or pass --wait-for-jfr, to learn the cause."),
        );
    };
    let because = |found: Candidate, name: &str, what: &str| {
        found.fact("cause", name, format!("{what} caused {} of that.", percent(share)))
    };
    Some(match cause {
        Cause::Allocation | Cause::HeapFull => from_allocation(profile, found, cause == Cause::HeapFull),
        Cause::Humongous => with_clearing(input, with_allocation_site(profile, because(found, "humongous", "Arrays of half a G1 region or more"))).fix([], "Reuse the large arrays, or split them into smaller ones. A larger G1HeapRegionSize can make it slower, so measure that first."),
        Cause::Stalls => with_allocation_site(profile, because(found, "stalls", "Allocating faster than the collector frees")).fix(larger_heap(profile), "Allocate less, or give the collector room to work in with a larger heap, if the machine has the memory."),
        Cause::Concurrent => with_allocation_site(profile, because(found, "concurrent", "The collector's work beside the program")).fix(larger_heap(profile), "Allocate less, add cores, or make collections rarer with a larger heap, if the machine has the memory."),
        Cause::SystemGc => super::explicit_gc::explain(profile, because(found, "system-gc", "Calls of System.gc()")),
        Cause::Metaspace => because(found, "metaspace", "Class metadata that outgrew its space").fix(
            [],
            "Set -XX:MetaspaceSize above what the program's classes need. If they keep growing, look for code that keeps generating classes.",
        ),
        Cause::CodeCache => because(found, "code-cache", "A code cache that kept filling")
            .fix([], "Raise -XX:ReservedCodeCacheSize, or look for code that keeps generating classes."),
        Cause::Tool => because(found, "tool", "Heap dumps, histograms or other requests from a tool")
            .fix([], "The program is not the cause. Run the tool less often."),
    })
}

/// The JVM fills a new array with zeros at the line that makes it, which can cost far more than the pauses.
fn with_clearing(input: &Input, found: Candidate) -> Candidate {
    let (run, ledger) = (input.profile.run, &input.ledger);
    let is_at_the_site = |stack| {
        let top = run.tree.stack(stack).next().map(|top| run.frame(top));
        top.is_some_and(|top| {
            Some(top.function) == found.method
                && top.line.is_some()
                && top.line.map(u32::from) == found.location.line
        })
    };
    let at_the_site = ledger
        .costs
        .iter()
        .filter(|&&((stack, state, _), _)| ledger.is_timed && state.is_runnable() && is_at_the_site(stack));
    let ns: f64 = at_the_site.map(|cost| cost.1).sum();
    if ns <= 0.0 {
        return found;
    }
    let (cost, time_ns) =
        (found.cost + ns * input.recorded.length() / ledger.whole, found.time_ns.map(|paused| paused + ns));
    Candidate { cost, time_ns, ..found }.fact(
        "clearing_seconds",
        ns / 1e9,
        format!("Making and clearing the arrays at that line took another {}.", duration(ns)),
    )
}

/// Twice the size, unless the memory is too small for that.
fn larger_heap(profile: &ProcessProfile) -> Option<String> {
    let jvm = &profile.process.jvm;
    let fits =
        |&max: &u64| jvm.memory_bytes.is_none_or(|memory| 2.0 * max as f64 <= LARGEST_HEAP * memory as f64);
    jvm.max_heap_bytes.filter(fits).map(|max| format!("-Xmx{}m", max.div_ceil(1 << 19)))
}

fn from_allocation(profile: &ProcessProfile, found: Candidate, is_full: bool) -> Candidate {
    let process = profile.process;
    let kept = kept_bytes(process).zip(process.jvm.max_heap_bytes);
    let mut found = match is_full {
        true => found.fact("cause", "heap-full", "Most of the heap holds objects that are still in use, so each collection frees little.").fix(
            larger_heap(profile),
            "Keep less data alive, or give the JVM a larger heap if the machine has the memory. If that fills too, look for a leak.",
        ),
        false => found.fact("cause", "allocation", "Most of that was to make room for new objects.").fix(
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
    if is_full && process.jvm.flags.is_some() && !profile.flags.sets_heap_size() {
        found = found.fact("heap_size_from", "default", "No flag sets the heap's size, so the JVM chose a fraction of the machine's memory, or of the container's limit.");
    }
    if let Some(rate) = bytes_per_second(process) {
        let text = format!("The program allocated about {} a second.", bytes(rate));
        found = found.fact("allocated_bytes_per_second", Amount(rate.round()), text);
    }
    with_allocation_site(profile, found)
}

fn with_allocation_site(profile: &ProcessProfile, mut found: Candidate) -> Candidate {
    let Some(samples) = profile.run.timed_samples(profile.process, measures::ALLOC) else {
        let text = "Where it allocates was not recorded. `hotseam run` does that from JDK 17; \
            before that, record with JFR's `profile` settings, which have the TLAB events.";
        return found.fact("site_share", None::<f64>, text);
    };
    let Some(site) = Blame::top(profile.run, without_first_of_each_thread(samples).copied()) else {
        return found;
    };
    let (name, among) = (
        site.name(profile.run),
        if profile.process.narrowing.by_thread_or_code { " that the filters kept" } else { "" },
    );
    found.title = format!("{}, and {name} allocates most", found.title);
    let text = format!("{name} allocated {} of the sampled bytes{among}.", percent(site.share));
    found = found.blaming(profile, &site).fact("site_share", site.share, text);
    match site.class(profile.run) {
        Some(class) => found.fact("class", &*class, format!("The class that it allocated most is {class}.")),
        None => found,
    }
}
