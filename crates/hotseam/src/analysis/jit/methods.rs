//! A [`JitReport`] for each method, over all processes, beside its cost.

use serde::Serialize;

use super::printed::Verdict;
use super::story::Story;
use super::{JitReport, Joined, Site, TierCounts, execution_metric};
use crate::analysis::top::{MetricInfo, top};
use crate::analysis::{Amount, pattern};
use crate::model::jit::{CallDecision, Outcome};
use crate::model::{Basis, Execution, FunctionId, Map, OrderedMap, Run, TextId, jvm_names};

#[derive(Serialize)]
pub struct Methods {
    pub metric: Option<MetricInfo>,
    pub total: Amount,
    pub methods: Vec<MethodRow>,
    pub methods_left_out: usize,
}

#[derive(Serialize)]
pub struct MethodRow {
    #[serde(skip)]
    pub function: FunctionId,
    #[serde(flatten)]
    pub report: JitReport,
    /// `None` if the input holds no samples.
    pub exclusive: Option<Amount>,
    pub inclusive: Option<Amount>,
    pub exclusive_share: Option<f64>,
    /// Its exclusive samples. Inlined code counts under the tier of the code around it.
    pub samples_by_tier: TierCounts,
    pub bytes: Option<u32>,
    #[serde(flatten)]
    pub story: Option<Story>,
}

/// Orders call sites: by samples, then C2 before C1, then the later compile.
type SiteRank = (f64, bool, u32);

/// What the processes say of one method, added up.
#[derive(Default)]
struct Tally {
    /// By compiler (C1, C2).
    installed: [u32; 2],
    failed: [u32; 2],
    highest_level: u8,
    invocations: Option<u64>,
    some_invocations_unseen: bool,
    some_compiles_unseen: bool,
    /// Some figures are from printed text.
    estimated: bool,
    /// Whether a C2 compile is known to have been installed.
    surely_c2: bool,
    verdict: Option<Verdict>,
    /// Whether a sampled frame of it is marked so.
    ran_inlined: bool,
    decision: Option<(SiteRank, bool, Option<TextId>)>,
    tiers: TierCounts,
    bytes: Option<u32>,
}

impl Tally {
    fn offer(&mut self, rank: SiteRank, decision: &CallDecision) {
        if self.decision.is_none_or(|(best, ..)| rank > best) {
            self.decision = Some((rank, decision.inlined, decision.reason));
        }
    }

    fn report(&self, run: &Run, function: FunctionId) -> JitReport {
        let mut report = JitReport::new(run.symbols.name(function));
        report.descriptor = run
            .symbols
            .descriptor(function)
            .filter(|descriptor| !jvm_names::is_size(descriptor))
            .map(String::from);
        let exact_unless = |unseen| if unseen { Basis::LowerBound } else { Basis::Measured };
        if self.invocations.is_some() {
            report.total_invocations = self.invocations;
            report.basis.total_invocations = exact_unless(self.some_invocations_unseen);
        }
        // Missing events are no proof of zero.
        if !self.some_compiles_unseen || self.estimated || self.installed != [0; 2] || self.failed != [0; 2] {
            let basis =
                if self.estimated { Basis::Estimated } else { exact_unless(self.some_compiles_unseen) };
            [report.c1_compilation_count, report.c2_compilation_count] = self.installed.map(Some);
            [report.c1_failure_count, report.c2_failure_count] = self.failed.map(Some);
            report.highest_tier_achieved = Some(self.highest_level);
            let of = &mut report.basis;
            [of.c1_compilation_count, of.c2_compilation_count, of.c1_failure_count, of.c2_failure_count] =
                [basis; 4];
            of.highest_tier_achieved = if self.surely_c2 { Basis::Measured } else { basis };
        }
        if let Some((_, inlined, reason)) = self.decision {
            (report.is_inlined, report.basis.is_inlined) = (Some(inlined), Basis::Measured);
            report.inlining_reason = reason.map(|reason| run.symbols.text(reason).into());
            report.basis.inlining_reason = reason.map_or(Basis::Unavailable, |_| Basis::Measured);
        } else if let Some(Verdict { inlined, reason, .. }) = self.verdict {
            (report.is_inlined, report.basis.is_inlined) = (Some(inlined), Basis::Estimated);
            report.inlining_reason =
                Some(run.symbols.text(reason).into()).filter(|reason: &String| !reason.is_empty());
            report.basis.inlining_reason =
                report.inlining_reason.as_ref().map_or(Basis::Unavailable, |_| Basis::Estimated);
        } else if self.ran_inlined {
            (report.is_inlined, report.basis.is_inlined) = (Some(true), Basis::Measured);
        }
        report
    }
}

/// Samples in each callee, by the site that called it.
pub fn samples_by_site(joined: &Joined) -> OrderedMap<(Site, FunctionId), f64> {
    let mut samples = OrderedMap::default();
    for context in &joined.contexts.all {
        if let Some(site) =
            context.parent.and_then(|parent| joined.contexts.site_of(joined.contexts.at(parent)))
        {
            *samples.entry((site, context.frame.function)).or_default() += context.total;
        }
    }
    samples
}

/// The decision that covers `callee` at a site. At a virtual call the compiler names the declared method.
pub fn decision_for<'j>(joined: &'j Joined, site: Site, callee: FunctionId) -> Option<&'j CallDecision> {
    let own_name = |function| jvm_names::split(joined.name(function)).1;
    let mut decisions = joined.facts.decisions_at(site);
    (decisions.clone().find(|decision| decision.callee == callee)).or_else(|| {
        decisions.find(|decision| !decision.inlined && own_name(decision.callee) == own_name(callee))
    })
}

fn add_process(joined: &Joined, tallies: &mut OrderedMap<FunctionId, Tally>) {
    let facts = &joined.facts;
    let mut present: OrderedMap<FunctionId, ()> =
        joined.contexts.all.iter().map(|context| (context.frame.function, ())).collect();
    present.extend(
        facts
            .all
            .methods
            .iter()
            .filter(|(_, known)| known.invocations_exact.is_some())
            .map(|(&function, _)| (function, ())),
    );
    for compilation in facts.all.compilations.values() {
        let Some(function) = compilation.method else { continue };
        present.insert(function, ());
        let (tally, compiler) = (tallies.entry(function).or_default(), usize::from(compilation.is_c2()));
        match compilation.outcome {
            Outcome::Installed => {
                tally.installed[compiler] += 1;
                tally.surely_c2 |= compilation.is_c2() && !compilation.announced;
                tally.highest_level = tally.highest_level.max(compilation.level.unwrap_or(0));
            }
            Outcome::Failed => tally.failed[compiler] += 1,
            Outcome::Pending | Outcome::Stale => {}
        }
    }
    for (&callee, &verdict) in &facts.verdicts {
        present.insert(callee, ());
        tallies.entry(callee).or_default().verdict = Some(verdict);
    }
    let rank = |samples, decision: &CallDecision| {
        (samples, facts.compilation_of(decision).is_c2(), decision.compile)
    };
    for (_, decision) in facts.final_decisions() {
        present.insert(decision.callee, ());
        tallies.entry(decision.callee).or_default().offer(rank(0.0, decision), decision);
    }
    for ((site, callee), samples) in samples_by_site(joined) {
        if let Some(decision) = decision_for(joined, site, callee) {
            tallies.entry(callee).or_default().offer(rank(samples * joined.weight, decision), decision);
        }
    }
    for context in joined.contexts.all.iter().filter(|context| context.frame.execution == Execution::Inlined)
    {
        tallies.entry(context.frame.function).or_default().ran_inlined = true;
    }
    for sample in &joined.contexts.samples {
        tallies
            .entry(joined.contexts.at(sample.context).frame.function)
            .or_default()
            .tiers
            .add(sample.tier, sample.count);
    }
    for function in present.into_keys() {
        let tally = tallies.entry(function).or_default();
        let known = facts.all.methods.get(&function).copied().unwrap_or_default();
        if let Some(count) = known.invocations_exact.or(known.invocations_seen) {
            tally.invocations = Some(tally.invocations.unwrap_or(0).saturating_add(count));
        }
        tally.some_invocations_unseen |= known.invocations_exact.is_none();
        tally.some_compiles_unseen |= !facts.complete;
        tally.estimated |= facts.has_text && !facts.unjoined.contains(&function);
        tally.bytes = tally.bytes.or(joined.bytes_of(function).map(|(bytes, _)| bytes));
    }
}

/// The JVM methods that are `wanted`, costliest first. `limit` 0 means all.
pub fn methods(
    run: &Run,
    processes: &[Joined],
    wanted: impl Fn(FunctionId) -> bool,
    limit: usize,
) -> Methods {
    let mut tallies = OrderedMap::default();
    processes.iter().for_each(|joined| add_process(joined, &mut tallies));
    tallies.retain(|&function, _| run.symbols.descriptor(function).is_some() && wanted(function));

    let costs = top(run, execution_metric(run), 0);
    let rank_of: Map<FunctionId, usize> =
        costs.rows.iter().enumerate().map(|(rank, row)| (row.function, rank)).collect();
    // Methods with no samples follow, the most called first.
    tallies.sort_by_cached_key(|&function, tally| {
        let rank = rank_of.get(&function).copied().unwrap_or(usize::MAX);
        (
            rank,
            std::cmp::Reverse(tally.invocations),
            run.symbols.name(function),
            run.symbols.descriptor(function),
        )
    });
    let shown = if limit == 0 { tallies.len() } else { limit.min(tallies.len()) };
    let rows = tallies.iter().take(shown).map(|(&function, tally)| {
        let cost = rank_of.get(&function).map(|&rank| &costs.rows[rank]);
        let sampled = costs.metric.is_some();
        MethodRow {
            function,
            report: tally.report(run, function),
            exclusive: sampled.then(|| cost.map_or(Amount(0.0), |row| row.exclusive)),
            inclusive: sampled.then(|| cost.map_or(Amount(0.0), |row| row.inclusive)),
            exclusive_share: sampled.then(|| cost.and_then(|row| row.exclusive_share).unwrap_or(0.0)),
            samples_by_tier: tally.tiers,
            bytes: tally.bytes,
            story: None,
        }
    });
    Methods {
        methods: rows.collect(),
        methods_left_out: tallies.len() - shown,
        metric: costs.metric,
        total: costs.total,
    }
}

/// A method's JIT state, as the views show it beside each of its rows.
#[derive(Clone, Serialize)]
pub struct JitState {
    pub highest_tier_achieved: Option<u8>,
    pub is_inlined: Option<bool>,
    /// Of the method's own samples, in all contexts.
    pub samples_by_tier: TierCounts,
}

pub fn states(run: &Run, processes: &[Joined]) -> Map<FunctionId, JitState> {
    let state = |row: MethodRow| {
        let JitReport { highest_tier_achieved, is_inlined, .. } = row.report;
        (row.function, JitState { highest_tier_achieved, is_inlined, samples_by_tier: row.samples_by_tier })
    };
    methods(run, processes, |_| true, 0).methods.into_iter().map(state).collect()
}

/// By function. Hiding moves no cost here: a caller that took over its callee's samples would be misjudged.
pub fn not_hidden(run: &Run, patterns: &[&str]) -> Vec<bool> {
    let names: Vec<&str> = run.symbols.function_ids().map(|function| run.symbols.name(function)).collect();
    let hidden: Vec<_> = patterns.iter().map(|text| pattern::select(text, &names)).collect();
    (0..names.len()).map(|index| hidden.iter().all(|chosen| !chosen[index])).collect()
}

/// Tells whether a method is one that `text` names: by its whole name if some method has it, else by any part.
pub fn named_by<'r>(run: &'r Run, text: &str) -> impl Fn(FunctionId) -> bool + use<'r> {
    let normal = |text: &str| text.to_lowercase().replace("::", ".").replace(['/', '#'], ".");
    let text = normal(text.trim());
    let is_whole = move |function, text: &str| {
        let name = normal(run.symbols.name(function));
        name.strip_suffix(text)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('.') && text.contains('.'))
    };
    let any_whole = run.symbols.function_ids().any(|function| is_whole(function, &text));
    move |function| {
        let full = || {
            format!("{}{}", run.symbols.name(function), run.symbols.descriptor(function).unwrap_or_default())
        };
        if any_whole { is_whole(function, &text) } else { normal(&full()).contains(&text) }
    }
}
