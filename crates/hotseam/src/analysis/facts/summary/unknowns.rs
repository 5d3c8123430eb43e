//! What an input could not tell, and how to record it.

use serde::Serialize;

use crate::analysis::facts::jit::ProcessProfile;
use crate::model::digest::ProcessDigest;
use crate::model::{EventKind, Frame, Run, Runtime, Sampler};

/// Something that the input could not tell, and how to record it.
#[derive(PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Unknown {
    pub what: String,
    pub how_to_record: String,
}

fn runs(profile: &ProcessProfile, package: &str) -> bool {
    profile.contexts.frames.iter().any(|frame| profile.name(frame.function).starts_with(package))
}

fn is_much_before_jfr(profile: &ProcessProfile) -> bool {
    let recorded = profile.process.recorded();
    profile.process.before_jfr.is_some_and(|early| recorded.within(early) > recorded.length() / 3.0)
}

/// Whether a JVM's input has the gap, what is unknown then, and how to record it.
type Gap = (fn(&ProcessProfile) -> bool, &'static str, &'static str);

const RUN: &str = "Record with `hotseam run -- java …`.";
const SYSTEMDS_OUTPUT: &str = "SystemDS's own statistics, and the tasks of its parfor loops.";
const SPARK_OUTPUT: &str = "Spark's stages and tasks.";

const GAPS: &[Gap] = &[
    (
        |profile| profile.process.account.is_some_and(|account| account.at_safepoints > 1.0 / 3.0),
        "The exact place of over a third of the time. It went to the JVM's own routines, such as array copies, and shows where the JVM can next pause the thread (a safepoint), which can be in the code that ran just after.",
        "Record with async-profiler or perf, which see inside those routines.",
    ),
    (
        is_much_before_jfr,
        "The exact place of over a third of the time, and how it was compiled. JFR takes up to a second to start. Before that, a thread is seen only where the JVM can pause it (a safepoint).",
        "Record a longer run, or pass --wait-for-jfr to `hotseam run`.",
    ),
    (
        |profile| !profile.facts.unjoined.is_empty(),
        "Which printed compiles belong to some overloaded methods: the text has sizes, and no descriptors.",
        "Pass --classpath, so that the sizes can be matched.",
    ),
    (
        |profile| runs(profile, "org.apache.sysds."),
        SYSTEMDS_OUTPUT,
        "Record with `hotseam run --engine systemds -- …`, or pass its console output too.",
    ),
    (
        |profile| runs(profile, "org.apache.spark."),
        SPARK_OUTPUT,
        "Pass its event log too. `hotseam run` records one, unless the job has settings for its own.",
    ),
    (
        |profile| profile.series.is_none() && profile.process.before_jfr.is_none(),
        "What anything cost: there are no execution samples.",
        "Pass the recording of the same process too, or record a longer run with `hotseam run -- java …`.",
    ),
    (
        |profile| profile.facts.foreign_log,
        "What the JIT log says: its compile ids name other methods than the recording's, so it was left out.",
        "Pass the log of the same process.",
    ),
    (
        |profile| !profile.facts.sees_every_compile() && !profile.facts.has_text,
        "Which compiler made the hot code, and how often: the recording leaves out some or all compiles.",
        "Record with `hotseam run -- java …`, or set jdk.Compilation#threshold=0ms.",
    ),
    (
        |profile| {
            // In a JVM's first moments, C2 may have had nothing to decide.
            let has_own_log = profile.facts.has_log && profile.process.before_jfr.is_some();
            !profile.facts.has_decisions
                && !has_own_log
                && profile.facts.verdicts.is_empty()
                && profile.flags.interpreter_only().is_none()
        },
        "What was inlined, and why not.",
        RUN,
    ),
    (
        |profile| !profile.facts.has_log,
        "Megamorphic calls, method sizes and call counts: there is no JIT log.",
        "`hotseam run` keeps one; by hand it is -XX:+UnlockDiagnosticVMOptions -XX:+LogCompilation. --classpath gives the sizes alone.",
    ),
    (
        |profile| {
            profile.process.jvm.flags.is_some()
                && profile.series.is_some()
                && profile.flags.switch("DebugNonSafepoints") != Some(true)
        },
        "Exactly where the time went within compiled code: samples of inlined methods may be charged to their callers.",
        "Start the JVM with -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints.",
    ),
];

/// The start of a function of an interpreter, whose own functions perf cannot see, and a recorder whose output hotseam reads.
const INTERPRETERS: [(&str, &str, &str); 4] = [
    (
        "_PyEval_Eval",
        "Python",
        "With Python 3.12 or later, run `python -X perf …`. Or record with `py-spy record --format speedscope -o profile.json -- python …`, and pass that file to `hotseam report`.",
    ),
    (
        "node::",
        "JavaScript",
        "Run `node --perf-basic-prof --interpreted-frames-native-stack …`. Or record with `node --cpu-prof …`, and pass the .cpuprofile file to `hotseam report`.",
    ),
    (
        "rb_vm_exec",
        "Ruby",
        "Record with `rbspy record --format speedscope -- ruby …`, and pass that file to `hotseam report`.",
    ),
    (
        "Perl_runops",
        "Perl",
        "Record with Devel::NYTProf, and pass the folded stacks of `nytprofcalls` to `hotseam report`.",
    ),
];

fn interpreter_gap(profile: &ProcessProfile) -> Option<(String, String)> {
    let symbols = &profile.run.symbols;
    // A script's function has its source file for a module.
    let is_scripts = |frame: &Frame| {
        let function = symbols.function(frame.function);
        function.file.is_some() && function.file == function.module
    };
    let (_, language, how) = INTERPRETERS
        .iter()
        .find(|(start, ..)| profile.process.runtime == Runtime::Native && runs(profile, start))?;
    let mut stacks = profile.process.working_time().iter().map(|slice| slice.node);
    stacks
        .all(|stack| !profile.run.tree.stack(stack).any(|node| is_scripts(profile.run.frame(node))))
        .then_some(())?;
    Some((
        format!("Which {language} functions took the time. perf sees only the interpreter's own code."),
        how.to_string(),
    ))
}

fn is_dumped(profile: &ProcessProfile) -> bool {
    profile.process.series_from(Sampler::ThreadDumps).is_some()
}

/// For thread dumps and GC logs, which have nothing on the JIT.
const GAPS_OF_LOGS: &[Gap] = &[
    (
        |profile| is_dumped(profile) && profile.process.account.is_none(),
        "How long anything took: that needs several dated dumps, at most ten minutes apart.",
        "Take about 30 dumps, a second apart.",
    ),
    (
        is_dumped,
        "Requests, garbage collection and the JIT, and whatever happened between two dumps.",
        "`hotseam attach PID` records all of that.",
    ),
    (
        |profile| profile.process.is_from_gc_log,
        "What the threads did, and which code allocates: a GC log has no stacks.",
        "`hotseam attach PID` records both.",
    ),
    (
        |profile| profile.process.is_from_gc_log && profile.process.jvm.max_heap_bytes.is_none(),
        "Whether memory leaks: the log does not say how large the heap may grow.",
        "Log with -Xlog:gc*, and pass the first file of a rotated log too.",
    ),
    (
        |profile| {
            let has = |kind| !profile.process.events(kind).is_empty();
            profile.process.is_from_gc_log && has(EventKind::GcCycle) && !has(EventKind::GcPause)
        },
        "How long the collector paused the program: ZGC leaves that out of its short log.",
        "Log with -Xlog:gc*.",
    ),
    (
        |profile| {
            profile.process.is_from_gc_log && profile.process.events(EventKind::SlowSafepoint).is_empty()
        },
        "How long threads took to stop for each pause.",
        "Log with -Xlog:gc*,safepoint, or on JDK 8 with -XX:+PrintGCApplicationStoppedTime.",
    ),
];

/// What is unknown of a process, and how to record each.
pub(super) fn gaps_of(profile: &ProcessProfile) -> (Vec<String>, Vec<String>) {
    let gaps = if profile.process.is_from_gc_log || is_dumped(profile) { GAPS_OF_LOGS } else { GAPS };
    let found = gaps.iter().filter(|(applies, ..)| profile.process.is_jvm() && applies(profile));
    found
        .map(|&(_, what, how_to_record)| (what.into(), how_to_record.into()))
        .chain(interpreter_gap(profile))
        .unzip()
}

/// An engine's output fills its gap for every process of the run.
pub fn gaps_left(run: &Run, process: &ProcessDigest) -> impl Iterator<Item = Unknown> {
    let gaps = process.unknowns.iter().zip(&process.how_to_record);
    gaps.filter(|(what, _)| {
        run.engine.is_empty() || ![SYSTEMDS_OUTPUT, SPARK_OUTPUT].contains(&what.as_str())
    })
    .map(|(what, how)| Unknown { what: what.clone(), how_to_record: how.clone() })
}

pub fn unknowns(run: &Run, processes: &[ProcessDigest]) -> Vec<Unknown> {
    // A launcher that was never sampled has no cost to explain.
    let was_sampled = |process: &ProcessDigest| process.samples > 0.0 || process.execution_metric.is_some();
    let (any_sampled, mut unknowns) = (processes.iter().any(was_sampled), Vec::new());
    for gap in processes
        .iter()
        .filter(|process| was_sampled(process) == any_sampled)
        .flat_map(|process| gaps_left(run, process))
    {
        if !unknowns.contains(&gap) {
            unknowns.push(gap);
        }
    }
    unknowns.sort_by_key(|gap| GAPS.iter().position(|(_, what, _)| *what == gap.what).unwrap_or(GAPS.len()));
    unknowns
}
