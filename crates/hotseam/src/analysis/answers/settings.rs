//! The few JVM settings that a run's time account makes worth a try.

use super::proof::Idea;
use super::report::Report;
use crate::analysis::facts::jit::flags::{Flags, class_archive};
use crate::analysis::facts::time::TimeAccount;
use crate::analysis::findings::START_UP;
use crate::model::{Jvm, Run, State, jvm_flags};

/// Of the working time, in pauses and in the collector's threads.
const NOTABLE_GC: f64 = 0.03;
/// Of the elapsed time, in the compilers' threads.
const NOTABLE_JIT: f64 = 0.2;
/// Loading classes takes a few seconds at most.
const SHORT_RUN_S: f64 = 20.0;
/// Of the memory.
const LARGEST_HEAP: f64 = 0.5;

/// Each flag, and how JFR names its old generation. The other collectors give up speed for short pauses.
const FAST_COLLECTORS: [(&str, &str); 2] = [("UseParallelGC", "ParallelOld"), ("UseSerialGC", "SerialOld")];
const COLLECTORS: [&str; 6] =
    ["UseParallelGC", "UseSerialGC", "UseG1GC", "UseZGC", "UseShenandoahGC", "UseConcMarkSweepGC"];

/// Each holds one setting, so that the search can tell which of them helps.
pub fn ideas(run: &Run, report: &Report) -> Vec<Idea> {
    let jvms = Vec::from_iter(run.processes.iter().filter(|process| process.is_jvm()));
    let longest = jvms.iter().max_by_key(|process| process.recorded().length() as u64);
    let mut ideas = Vec::new();
    if let Some((process, time)) = longest.zip(report.time.as_ref()) {
        let (jvm, elapsed) = (&process.jvm, time.elapsed_s.unwrap_or(0.0));
        let warms_up = time.background_cpu_s.jit.is_some_and(|jit| jit >= NOTABLE_JIT * elapsed)
            || report.findings.iter().any(|finding| finding.kind == START_UP);
        let collects = gc_share(time) >= NOTABLE_GC;
        if warms_up && Flags::of(jvm).highest_level() > 1 {
            ideas.push(Idea::of("tiers", vec!["-XX:TieredStopAtLevel=1".into()]));
        }
        // Several JVMs would write over each other's archive.
        ideas.extend(archive(jvm).filter(|_| warms_up && elapsed < SHORT_RUN_S && jvms.len() == 1));
        ideas.extend(collectors(jvm).filter(|_| collects || warms_up));
        ideas.extend(heaps(jvm).into_iter().filter(|_| collects));
    }
    for finding in report.findings.iter().filter(|finding| finding.kind != START_UP) {
        let flags = &finding.fix.jvm_flags;
        if !flags.is_empty() && ideas.iter().all(|idea| idea.jvm_flags != *flags) {
            ideas
                .insert(0, Idea { method: finding.method.clone(), ..Idea::of(&finding.kind, flags.clone()) });
        }
    }
    ideas
}

/// Whether two ideas set the same thing.
pub fn are_rivals(one: &Idea, other: &Idea) -> bool {
    one.kind == "collector" && other.kind == "collector"
        || one.jvm_flags.iter().any(|flag| jvm_flags::is_overruled(flag, &other.jvm_flags))
}

fn gc_share(time: &TimeAccount) -> f64 {
    let paused: f64 =
        time.states.iter().filter(|part| part.state == State::Gc).map(|part| part.seconds).sum();
    paused.max(time.background_cpu_s.gc.unwrap_or(0.0)) / time.working_s
}

fn archive(jvm: &Jvm) -> Option<Idea> {
    Some(Idea::of("class-archive", vec![class_archive(jvm)?.0.into()]))
}

fn collectors(jvm: &Jvm) -> impl Iterator<Item = Idea> {
    let flags = Flags::of(jvm);
    // A JVM that is given two collectors does not start.
    let chosen = COLLECTORS.iter().filter(|flag| flags.switch(flag) == Some(true));
    let undone = Vec::from_iter(chosen.map(|flag| format!("-XX:-{flag}")));
    let others = FAST_COLLECTORS.iter().filter(|(_, name)| jvm.collector.as_deref() != Some(name));
    others
        .map(move |(flag, _)| Idea::of("collector", [undone.clone(), vec![format!("-XX:+{flag}")]].concat()))
}

fn heaps(jvm: &Jvm) -> Vec<Idea> {
    let Some((max, memory)) = jvm.max_heap_bytes.zip(jvm.memory_bytes) else { return Vec::new() };
    let sizes = [1, 2, 4].map(|times| (times, (max * times) >> 20));
    let fitting = sizes.into_iter().filter(|&(_, mib)| (mib << 20) as f64 <= LARGEST_HEAP * memory as f64);
    let mut ideas = Vec::new();
    for (times, mib) in fitting {
        ideas.extend((times > 1).then(|| Idea::of("heap", vec![format!("-Xmx{mib}m")])));
        // A large young generation from the start: fewer collections, and fewer objects that live to be copied.
        let young = (mib / 2).min(1024 * times);
        ideas.extend(
            (times != 2)
                .then(|| Idea::of("young-generation", vec![format!("-Xmx{mib}m"), format!("-Xmn{young}m")])),
        );
    }
    ideas
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(ideas: impl IntoIterator<Item = Idea>) -> Vec<String> {
        ideas.into_iter().map(|idea| idea.jvm_flags.join(" ")).collect()
    }

    #[test]
    fn a_heap_takes_at_most_half_of_the_memory() {
        let jvm = Jvm { max_heap_bytes: Some(100 << 20), memory_bytes: Some(500 << 20), ..Jvm::default() };
        assert_eq!(flags(heaps(&jvm)), ["-Xmx100m -Xmn50m", "-Xmx200m"]);
    }

    #[test]
    fn the_users_collector_is_switched_off_for_another() {
        let jvm = Jvm {
            flags: Some("-XX:+UseSerialGC".into()),
            collector: Some("SerialOld".into()),
            ..Jvm::default()
        };
        assert_eq!(flags(collectors(&jvm)), ["-XX:-UseSerialGC -XX:+UseParallelGC"]);
    }
}
