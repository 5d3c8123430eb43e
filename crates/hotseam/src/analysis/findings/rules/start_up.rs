//! A short run that goes mostly on getting its classes ready and interpreting them.

use super::{Candidate, Input};
use crate::analysis::facts::blame::sums;
use crate::analysis::facts::hot_spots::functions;
use crate::analysis::facts::jit::flags::class_archive;
use crate::analysis::facts::jit::{ProcessProfile, Tier};
use crate::analysis::nearest::Nearest;
use crate::analysis::wording::duration;
use crate::model::ShareOf;
use crate::model::{Execution, FunctionId, MILLISECOND, NodeId, Origin, Run, State, jvm_names};

const LEAST_SHARE: f64 = 0.4;
/// Without that much in classes, the interpreter's time has another cause.
const LEAST_IN_CLASSES: f64 = 0.2;
/// Any program with a library or two takes about this long to start, and no cure removes that.
const USUAL_NS: f64 = 300.0 * MILLISECOND as f64;
const LEAST_LOADING_FOR_AN_ARCHIVE: f64 = 0.15;
/// With more of the samples in C2's code, stopping at C1 may cost more than it saves.
const MOST_IN_C2: f64 = 0.15;
const MOST_NAMED: usize = 3;

const LOADS: [&str; 6] = [
    "java.lang.ClassLoader.loadClass",
    "java.lang.ClassLoader.defineClass",
    "java.lang.Class.forName0",
    "java.net.URLClassLoader.findClass",
    "java.lang.invoke.MethodHandleNatives.link",
    "java.util.jar.JarFile.<init>",
];

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Loading,
    Initialising(FunctionId),
}

fn phase_of(run: &Run, function: FunctionId) -> Option<Phase> {
    match run.symbols.name(function) {
        name if name.ends_with(".<clinit>") => Some(Phase::Initialising(function)),
        name => LOADS.iter().any(|load| name.starts_with(load)).then_some(Phase::Loading),
    }
}

pub fn find(input: &mut Input) -> Option<Candidate> {
    let (profile, run, ledger) = (input.profile, input.profile.run, &input.ledger);
    // No request waits for a service's start.
    if !ledger.is_timed
        || profile.process.requests.are_the_path
        || profile.process.was_running_before()
        || profile.flags.interpreter_only().is_some()
    {
        return None;
    }
    // The innermost frame decides.
    let in_a_phase = Nearest::new(run, |function| phase_of(run, function).is_some());
    let phase = |stack| phase_of(run, run.frame(in_a_phase.on(stack)?).function);
    let costs = ledger.costs.iter().filter(|cost| !matches!(cost.0.1, State::Gc | State::Unknown));
    let costs = Vec::from_iter(costs.map(|&((stack, state, _), ns)| (stack, state, phase(stack), ns)));
    let sum = |keep: &dyn Fn(NodeId, State, Option<Phase>) -> bool| {
        costs.iter().filter(|cost| keep(cost.0, cost.1, cost.2)).fold(0.0, |sum, cost| sum + cost.3)
    };
    let loading = sum(&|_, _, phase| phase == Some(Phase::Loading));
    let initialising = sum(&|_, _, phase| matches!(phase, Some(Phase::Initialising(_))));
    // Only JFR's stacks say how a frame ran, so their ratio stands for all.
    let ran = |keep: &dyn Fn(Execution) -> bool| {
        sum(&|stack, state, phase| {
            phase.is_none()
                && state.is_runnable()
                && run.tree.stack(stack).next().is_some_and(|top| keep(run.frame(top).execution))
        })
    };
    let interpreting = ran(&|_| true) * ran(&|how| how == Execution::Interpreted)
        / ran(&|how| how != Execution::Unknown).max(1.0);
    let all = loading + initialising + interpreting;
    if all - USUAL_NS < LEAST_SHARE * ledger.whole || loading + initialising < LEAST_IN_CLASSES * ledger.whole
    {
        return None;
    }

    let mut found = Candidate::part_of(
        ShareOf::WorkingTime,
        all,
        "Much of the run goes into loading and starting up classes",
    )
    .fact(
        "loading_seconds",
        loading / 1e9,
        format!("Finding, loading, verifying and linking classes took {}.", duration(loading)),
    )
    .fact(
        "initialising_seconds",
        initialising / 1e9,
        format!("Static initialisers took {}.", duration(initialising)),
    )
    .fact(
        "interpreting_seconds",
        interpreting / 1e9,
        format!("Other code ran in the interpreter for about {}.", duration(interpreting)),
    );
    let jar_of = |function| {
        profile
            .process
            .jvm
            .code_sources
            .get(jvm_names::split(run.symbols.name(function)).0)
            .filter(|jar| jar.len() > 1)
    };
    let in_classes = costs.iter().filter(|cost| cost.2.is_some());
    let by_jar = in_classes.filter_map(|cost| {
        let outermost = run.names(cost.0).enumerate().filter(|(_, name)| is_class_loader(name)).last();
        let asking =
            functions(run, cost.0).skip(outermost.map_or(0, |(depth, _)| depth + 1)).find_map(jar_of);
        Some((&**asking?, cost.3))
    });
    found = with_largest(found, "jars", "By the jar whose code needed the classes", by_jar, all);
    let initialisers = costs.iter().filter_map(|cost| match cost.2? {
        Phase::Initialising(function) => Some((function, cost.3)),
        Phase::Loading => None,
    });
    let by_class =
        initialisers.clone().map(|(function, ns)| (jvm_names::split(run.symbols.name(function)).0, ns));
    found = with_largest(found, "initialisers", "The slowest initialisers", by_class, all);
    let of_users = initialisers.filter(|&(function, _)| run.symbols.origin(function) == Origin::User);
    if let Some((function, _)) = sums(of_users).into_iter().find(|&(_, ns)| ns > all / 2.0) {
        let found = Candidate { method: Some(function), title: "takes much of the run".into(), ..found }
            .at_method(profile);
        return Some(
            found
                .fix([], "Compute less in it: work out each part when it is first needed, or at build time."),
        );
    }
    let (flags, advice) = cure(profile, loading >= LEAST_LOADING_FOR_AN_ARCHIVE * ledger.whole);
    Some(found.fix(flags, advice))
}

fn is_class_loader(name: &str) -> bool {
    let method = jvm_names::split(name).1;
    method.starts_with("loadClass") || method == "findClass"
}

fn with_largest<'n>(
    found: Candidate,
    fact: &'static str,
    lead: &str,
    costs: impl Iterator<Item = (&'n str, f64)>,
    all: f64,
) -> Candidate {
    let mut largest = Vec::from_iter(sums(costs).into_iter().filter(|&(_, ns)| ns >= 0.02 * all));
    largest.sort_by(|a, b| b.1.total_cmp(&a.1));
    largest.truncate(MOST_NAMED);
    let text =
        Vec::from_iter(largest.iter().map(|&(name, ns)| format!("{name} {}", duration(ns)))).join(", ");
    let value = Vec::from_iter(
        largest.iter().map(|&(name, ns)| serde_json::json!({ "name": name, "seconds": ns / 1e9 })),
    );
    if largest.is_empty() { found } else { found.fact(fact, value, format!("{lead}: {text}.")) }
}

fn cure(profile: &ProcessProfile, loads_much: bool) -> (Vec<String>, String) {
    let (jvm, mut flags) = (&profile.process.jvm, Vec::new());
    let mut advice = String::from(
        "Start it less often, as with a daemon or one run for many inputs, or load fewer classes.",
    );
    if let Some((uses, makes)) = class_archive(jvm).filter(|_| loads_much) {
        advice +=
            &format!(" A class data archive makes classes load faster: make it in one run with {makes}.");
        flags.push(uses.into());
    }
    let samples = &profile.contexts.samples;
    let in_c2 = samples
        .iter()
        .filter(|one| matches!(profile.tier_at(one.context, one.time), Tier::C2 | Tier::Compiled))
        .count();
    if profile.flags.highest_level() > 1 && (in_c2 as f64) < MOST_IN_C2 * samples.len() as f64 {
        advice += " The quick compiler (C1) alone suits a run this short, but slows a long one.";
        flags.push("-XX:TieredStopAtLevel=1".into());
    }
    (flags, advice)
}
