//! A [`JitReport`] for each method, over all processes, beside its cost.

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::Serialize;

pub use super::method_digests::digests_of;
use super::story::Story;
use super::{JitReport, ProcessProfile, TierCounts, execution_metric};
use crate::analysis::views::top::{MetricInfo, keep_first, top};
use crate::analysis::{Amount, pattern};
use crate::model::digest::MethodDigest;

use crate::model::{Basis, FunctionId, Map, Run, jvm_names};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Methods {
    pub metric: Option<MetricInfo>,
    pub total: Amount,
    pub methods: Vec<MethodRow>,
    pub methods_left_out: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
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
    #[cfg_attr(test, ts(skip))]
    pub story: Option<Story>,
}

fn report(run: &Run, function: FunctionId, method: &MethodDigest) -> JitReport {
    let mut report = JitReport::new(run.symbols.name(function));
    report.descriptor = run
        .symbols
        .descriptor(function)
        .filter(|descriptor| !jvm_names::is_size(descriptor))
        .map(String::from);
    let exact_unless = |unseen| if unseen { Basis::LowerBound } else { Basis::Measured };
    if method.invocations.is_some() {
        report.total_invocations = method.invocations;
        report.basis.total_invocations = exact_unless(method.some_invocations_unseen);
    }
    let counts = [method.c1_compiles, method.c2_compiles, method.c1_failures, method.c2_failures];
    // Missing events are no proof of zero.
    if !method.some_compiles_unseen || method.estimated || counts != [0; 4] {
        let basis =
            if method.estimated { Basis::Estimated } else { exact_unless(method.some_compiles_unseen) };
        [
            report.c1_compilation_count,
            report.c2_compilation_count,
            report.c1_failure_count,
            report.c2_failure_count,
        ] = counts.map(Some);
        report.highest_tier_achieved = Some(method.highest_tier);
        let of = &mut report.basis;
        [of.c1_compilation_count, of.c2_compilation_count, of.c1_failure_count, of.c2_failure_count] =
            [basis; 4];
        of.highest_tier_achieved = if method.surely_c2 { Basis::Measured } else { basis };
    }
    let (site, basis) =
        (&method.site, method.site.site_samples.map_or(Basis::Estimated, |_| Basis::Measured));
    (report.is_inlined, report.inlining_reason) = (site.is_inlined, site.inlining_reason.clone());
    report.basis.is_inlined = site.is_inlined.map_or(Basis::Unavailable, |_| basis);
    report.basis.inlining_reason = site.inlining_reason.as_ref().map_or(Basis::Unavailable, |_| basis);
    report
}

/// The JVM methods that are `wanted`, costliest first. `limit` 0 means all.
pub fn methods(
    run: &Run,
    processes: &[ProcessProfile],
    wanted: impl Fn(FunctionId) -> bool,
    limit: usize,
) -> Methods {
    let (of_processes, costs) = rayon::join(
        || processes.par_iter().map(digests_of).collect::<Vec<_>>(),
        || top(run, execution_metric(run), 0),
    );
    let mut of_processes = of_processes.into_iter();
    let mut tallies = of_processes.next().unwrap_or_default();
    let digested = run.digests.methods.iter().map(|(&(_, function), method)| (function, method.clone()));
    of_processes
        .flatten()
        .chain(digested)
        .for_each(|(function, method)| tallies.entry(function).or_default().add(method));
    tallies.retain(|&function, _| wanted(function));

    let rank_of: Map<FunctionId, usize> =
        costs.rows.iter().enumerate().map(|(rank, row)| (row.function, rank)).collect();
    // Methods with no samples follow, the most called first.
    let order = |(&function, tally): (&FunctionId, &MethodDigest)| {
        let rank = rank_of.get(&function).copied().unwrap_or(usize::MAX);
        (rank, Reverse(tally.invocations), run.symbols.name(function), run.symbols.descriptor(function))
    };
    let mut ranked: Vec<_> = tallies.iter().map(order).zip(0..).collect();
    let methods_left_out = keep_first(&mut ranked, limit, Ord::cmp);
    let rows =
        ranked.iter().filter_map(|&(_, position)| tallies.get_index(position)).map(|(&function, tally)| {
            let cost = rank_of.get(&function).map(|&rank| &costs.rows[rank]);
            let sampled = costs.metric.is_some();
            MethodRow {
                function,
                report: report(run, function, tally),
                exclusive: sampled.then(|| cost.map_or(Amount(0.0), |row| row.exclusive)),
                inclusive: sampled.then(|| cost.map_or(Amount(0.0), |row| row.inclusive)),
                exclusive_share: sampled.then(|| cost.and_then(|row| row.exclusive_share).unwrap_or(0.0)),
                samples_by_tier: tally.tiers.into(),
                bytes: tally.bytes,
                story: None,
            }
        });
    Methods { methods: rows.collect(), methods_left_out, metric: costs.metric, total: costs.total }
}

/// A method's JIT state, as the views show it beside each of its rows.
#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct JitState {
    pub highest_tier_achieved: Option<u8>,
    pub is_inlined: Option<bool>,
    /// Of the method's own samples, in all contexts.
    pub samples_by_tier: TierCounts,
}

pub fn states(run: &Run, processes: &[ProcessProfile]) -> Map<FunctionId, JitState> {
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
