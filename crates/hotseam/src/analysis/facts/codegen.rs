//! Generated code: what making it cost, and what each class cost when it ran.

use hotseam_trace::codegen::CodegenSnapshot;
use indexmap::IndexMap;
use serde::Serialize;

use crate::analysis::Amount;
use crate::analysis::facts::jit::{ProcessProfile, Tier, TierCounts};
use crate::model::digest::{GeneratedCode, ProcessDigest};
use crate::model::engine::HeavyHitter;
use crate::model::{Basis, FunctionId, Map, OrderedMap, Run, jvm_names};

/// Stacks through these are making code, not running it.
const GENERATORS: [&str; 4] = [
    "org.codehaus.janino.",
    "org.apache.sysds.hops.codegen.",
    "org.apache.sysds.runtime.codegen.CodegenUtils.compile",
    "org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator",
];

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Codegen {
    #[serde(skip)]
    pub counters: Option<CodegenSnapshot>,
    pub statistics: IndexMap<String, Option<u64>>,
    pub basis: IndexMap<String, Basis>,
    /// `None` for 0 of 0.
    pub op_cache_hit_rate: Option<f64>,
    pub plan_cache_hit_rate: Option<f64>,
    /// The engine's figures: making the code, and running the generated operators among its heavy hitters.
    pub compile_seconds: Option<f64>,
    pub operator_seconds: Option<f64>,
    /// The same by samples.
    pub samples: Amount,
    pub generator_samples: Option<Amount>,
    pub generated_code_samples: Option<Amount>,
    /// Costliest first.
    pub classes: Vec<GeneratedClass>,
    pub heavy_hitters: Vec<HeavyHitter>,
    #[cfg_attr(test, ts(type = "Record<string, number[]>"))]
    pub printed_statistics: OrderedMap<String, Vec<Amount>>,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GeneratedClass {
    pub name: String,
    /// How many classes of this name were seen, each under its own loader.
    pub copies: usize,
    pub inclusive: Option<Amount>,
    pub inclusive_share: Option<f64>,
    pub hottest_method: Option<String>,
    #[serde(skip)]
    pub function: Option<FunctionId>,
    /// Its inclusive samples, by the tier of its innermost frame.
    pub samples_by_tier: TierCounts,
    /// Whether it was sampled, compiled or a heavy hitter. `None` if the input would not show that.
    pub ran_hot: Option<bool>,
    pub heavy_hitter: Option<HeavyHitter>,
    pub script_line: Option<u32>,
}

/// `spoofCellTMP44` is class `codegen.TMP44`.
fn class_of(hitter: &HeavyHitter) -> Option<String> {
    hitter
        .instruction
        .find("TMP")
        .filter(|_| hitter.instruction.contains("spoof"))
        .map(|at| format!("codegen.{}", &hitter.instruction[at..]))
}

pub fn generated_code(profile: &ProcessProfile) -> GeneratedCode {
    let (mut tally, contexts) = (GeneratedCode::default(), &profile.contexts);
    for (name, _) in &profile.process.jvm.generated_classes {
        tally.classes.entry(name.clone()).or_default().copies += 1;
    }
    let class_name = |function| jvm_names::split(profile.name(function)).0;
    let mut kinds: Map<FunctionId, (Option<usize>, bool)> = Map::default();
    let mut kind_of = |tally: &GeneratedCode, function| {
        *kinds.entry(function).or_insert_with(|| {
            (
                tally.classes.get_index_of(class_name(function)),
                GENERATORS.iter().any(|start| profile.name(function).starts_with(start)),
            )
        })
    };
    for function in profile.facts.all.compilations.values().filter_map(|code| code.method) {
        if let (Some(class), _) = kind_of(&tally, function) {
            tally.classes[class].was_compiled = true;
        }
    }
    if contexts.frames.iter().all(|frame| kind_of(&tally, frame.function) == (None, false)) {
        return tally;
    }
    // For each context: the innermost generated frame at or above it, and whether a generator is above.
    let mut above: Vec<(Option<u32>, bool)> = Vec::with_capacity(contexts.all.len());
    let mut class_at = Vec::with_capacity(contexts.all.len());
    for (position, context) in (0..).zip(&contexts.all) {
        let ((class, is_generator), inherited) = (
            kind_of(&tally, context.frame.function),
            context.parent.map_or((None, false), |parent| above[parent as usize]),
        );
        above.push((class.map(|_| position).or(inherited.0), is_generator || inherited.1));
        class_at.push(class);
    }

    let (mut seen, mut methods) = (Vec::new(), OrderedMap::default());
    for sample in &contexts.samples {
        let (innermost, is_generating) = above[sample.context as usize];
        tally.generator_samples += if is_generating { sample.count } else { 0.0 };
        tally.samples += if innermost.is_some() && !is_generating { sample.count } else { 0.0 };
        seen.clear();
        for position in
            std::iter::successors(innermost, |&position| above[contexts.at(position).parent? as usize].0)
        {
            let Some(class) = class_at[position as usize].filter(|class| !seen.contains(class)) else {
                continue;
            };
            seen.push(class);
            tally.classes[class].samples[profile.tier_at(position, sample.time) as usize] += sample.count;
            *methods.entry(contexts.at(position).frame.function).or_default() += sample.count;
        }
    }
    GeneratedCode { methods: methods.into_iter().collect(), ..tally }
}

#[derive(Default)]
struct Tally {
    classes: OrderedMap<String, GeneratedClass>,
    methods: Map<FunctionId, f64>,
    generating: f64,
    generated: f64,
}

impl Tally {
    fn class(&mut self, name: &str) -> &mut GeneratedClass {
        self.classes
            .entry(name.into())
            .or_insert_with(|| GeneratedClass { name: name.into(), ..GeneratedClass::default() })
    }

    fn add(&mut self, code: &GeneratedCode) {
        for (name, used) in &code.classes {
            let class = self.class(name);
            class.copies += used.copies;
            class.ran_hot = class.ran_hot.or(used.was_compiled.then_some(true));
            Tier::ALL
                .into_iter()
                .zip(used.samples)
                .for_each(|(tier, count)| class.samples_by_tier.add(tier, count));
        }
        code.methods.iter().for_each(|&(method, count)| *self.methods.entry(method).or_default() += count);
        self.generating += code.generator_samples;
        self.generated += code.samples;
    }
}

pub fn codegen(run: &Run, processes: &[ProcessDigest]) -> Codegen {
    let (engine, mut tally) = (&run.engine, Tally::default());
    processes.iter().for_each(|process| tally.add(&process.generated));
    // The tables do not say which samples were in generated code.
    let profile = processes.iter().filter(|process| process.execution_metric.is_some());
    let samples = profile.fold(0.0, |sum, process| sum + process.samples);
    let sampled = |count: f64| (samples > 0.0).then_some(Amount(count));
    for (hitter, class) in engine.heavy_hitters.iter().filter_map(|hitter| Some((hitter, class_of(hitter)?)))
    {
        // Several runs of a script give their classes the same names.
        let sum = tally.class(&class).heavy_hitter.get_or_insert(HeavyHitter {
            seconds: 0.0,
            count: 0,
            ..hitter.clone()
        });
        (sum.seconds, sum.count) = (sum.seconds + hitter.seconds, sum.count.saturating_add(hitter.count));
    }
    engine
        .script_lines
        .iter()
        .for_each(|(class, &line)| tally.class(&format!("codegen.{class}")).script_line = Some(line));
    let mut methods: Vec<_> = std::mem::take(&mut tally.methods).into_iter().collect();
    methods.sort_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)));
    for (function, _) in methods {
        let (class, method) = jvm_names::split(run.symbols.name(function));
        (tally.class(class).hottest_method, tally.class(class).function) =
            (Some(method.into()), Some(function));
    }
    let mut classes: Vec<_> = tally.classes.into_values().collect();
    for class in &mut classes {
        let inclusive = class.samples_by_tier.total();
        (class.inclusive, class.inclusive_share) =
            (sampled(inclusive), sampled(inclusive).map(|_| inclusive / samples));
        let is_hot = inclusive > 0.0 || class.heavy_hitter.is_some() || class.ran_hot.is_some();
        (class.ran_hot, class.copies) = ((is_hot || samples > 0.0).then_some(is_hot), class.copies.max(1));
    }
    let cost = |class: &GeneratedClass| {
        (class.samples_by_tier.total(), class.heavy_hitter.as_ref().map(|hitter| hitter.seconds))
    };
    classes.sort_by(|a, b| {
        cost(b).partial_cmp(&cost(a)).unwrap_or(std::cmp::Ordering::Equal).then_with(|| a.name.cmp(&b.name))
    });

    let counters = engine.codegen.map(|(counters, _)| counters);
    let (statistics, basis) = statistics(run);
    let rate = |hits: u64, total: u64| (total > 0).then(|| hits as f64 / total as f64);
    Codegen {
        counters,
        op_cache_hit_rate: counters.and_then(|c| rate(c.op_cache_hits, c.op_cache_total)),
        plan_cache_hit_rate: counters.and_then(|c| rate(c.plan_cache_hits, c.plan_cache_total)),
        compile_seconds: statistics["compile_time_ns"]
            .or(statistics["class_compile_time_ns"])
            .map(|time| time as f64 / 1e9),
        operator_seconds: classes
            .iter()
            .filter_map(|class| Some(class.heavy_hitter.as_ref()?.seconds))
            .reduce(|a, b| a + b),
        statistics,
        basis,
        samples: Amount(samples),
        generator_samples: sampled(tally.generating),
        generated_code_samples: sampled(tally.generated),
        classes,
        heavy_hitters: engine.heavy_hitters.clone(),
        printed_statistics: engine
            .printed
            .iter()
            .map(|(label, values)| (label.clone(), values.iter().copied().map(Amount).collect()))
            .collect(),
    }
}

/// The 13 counters. Spark logs only the compiling of its classes.
fn statistics(run: &Run) -> (IndexMap<String, Option<u64>>, IndexMap<String, Basis>) {
    let (counters, basis) = run.engine.codegen.unwrap_or_default();
    let names = serde_json::to_value(counters)
        .and_then(serde_json::from_value::<IndexMap<String, u64>>)
        .unwrap_or_default();
    let mut figures: IndexMap<_, _> =
        names.into_iter().map(|(name, value)| (name, (run.engine.codegen.map(|_| value), basis))).collect();
    let compiles = &run.engine.spark_compiles_ms;
    if run.engine.codegen.is_none() && !compiles.is_empty() {
        // An executor in its own JVM logs elsewhere.
        figures["class_compile"] = (Some(compiles.len() as u64), Basis::LowerBound);
        figures["class_compile_time_ns"] =
            (Some((compiles.iter().sum::<f64>() * 1e6).round() as u64), Basis::LowerBound);
    }
    figures.into_iter().map(|(name, (value, basis))| ((name.clone(), value), (name, basis))).unzip()
}

impl Codegen {
    pub fn is_empty(&self) -> bool {
        self.classes.is_empty() && self.compile_seconds.is_none()
    }
}
