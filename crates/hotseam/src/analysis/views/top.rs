//! Procedures with their exclusive and inclusive cost.

use std::cmp::Ordering;

use serde::Serialize;

use super::absolute::absolute_total;
use super::allocations::{AllocatedClass, classes};
use crate::analysis::Amount;
use crate::analysis::periods::sample_weights;
use crate::analysis::views::columns::{ColumnInfo, describe, side_of};
use crate::analysis::views::procedures::Procedures;
use crate::analysis::views::{self, Evaluator, Spread, View, Views};
use crate::model::{CALLEES, FunctionId, MetricId, MetricType, Run, Scopes, Symbols, Unit};

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Top {
    /// `None` if the input holds no samples.
    pub metric: Option<MetricInfo>,
    pub total: Amount,
    pub rows: Vec<Row>,
    pub rows_left_out: usize,
    /// Those of each row's `values`.
    pub columns: Vec<ColumnInfo>,
    /// For allocation.
    pub classes: Vec<AllocatedClass>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct MetricInfo {
    pub name: String,
    pub unit: Unit,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[cfg_attr(test, ts(rename = "TopRow"))]
pub struct Row {
    #[serde(skip)]
    pub function: FunctionId,
    pub name: String,
    pub descriptor: Option<String>,
    pub exclusive: Amount,
    pub inclusive: Amount,
    pub exclusive_share: Option<f64>,
    pub inclusive_share: Option<f64>,
    pub file: Option<String>,
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spread: Option<Spread>,
}

/// A cost as counted, and weighted by period.
#[derive(Clone, Copy, Default)]
struct Cost {
    plain: f64,
    weighted: f64,
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.plain += other.plain;
        self.weighted += other.weighted;
    }
}

/// Sorts the first `limit` rows, or all for 0, and returns how many others it dropped. No two may be equal.
pub fn keep_first<T>(rows: &mut Vec<T>, limit: usize, order: impl Fn(&T, &T) -> Ordering) -> usize {
    let all = rows.len();
    if (1..all).contains(&limit) {
        rows.select_nth_unstable_by(limit, &order);
        rows.truncate(limit);
    }
    rows.sort_unstable_by(order);
    all - rows.len()
}

/// `limit` 0 means every row.
pub fn top(run: &Run, metric: Option<MetricId>, limit: usize) -> Top {
    let Some(metric) = metric else { return Top::default() };
    let samples = run.processes.iter().zip(sample_weights(run, metric)).flat_map(|(process, weight)| {
        let samples = process.series.get(&metric).into_iter().flat_map(|series| &series.samples);
        samples
            .map(move |sample| (sample.node, Cost { plain: sample.value, weighted: sample.value * weight }))
    });
    let (mut ranked, total) = Procedures::of(run).costs(samples);
    let whole = absolute_total(run, metric).unwrap_or(total.weighted);
    let has_cost = |&(id, own, all): &(FunctionId, Cost, Cost)| {
        (if run.symbols.function(id).placeholder { own } else { all }).plain != 0.0
            && run.symbols.name(id) != CALLEES
    };
    ranked.retain(has_cost);
    let label = |id| (run.symbols.name(id), run.symbols.descriptor(id));
    let rows_left_out = keep_first(&mut ranked, limit, |a, b| {
        (b.1.plain.abs().total_cmp(&a.1.plain.abs()).then(b.2.plain.abs().total_cmp(&a.2.plain.abs())))
            .then_with(|| label(a.0).cmp(&label(b.0)))
    });
    let rows = ranked.iter().map(|&(function, own, all)| Row {
        function,
        name: run.symbols.name(function).into(),
        descriptor: run.symbols.descriptor(function).map(String::from),
        exclusive: Amount(own.plain),
        inclusive: Amount(all.plain),
        exclusive_share: Some(own.weighted / whole),
        inclusive_share: Some(all.weighted / whole),
        file: None,
        line: None,
        values: Vec::new(),
        spread: None,
    });
    let info = MetricInfo { name: run.metric(metric).name.clone(), unit: run.metric(metric).unit };
    Top {
        classes: classes(run, metric),
        metric: Some(info),
        total: Amount(total.plain),
        rows: rows.collect(),
        rows_left_out,
        columns: Vec::new(),
    }
}

/// The same from a tree of scopes: the first level of its bottom-up view, with `extra` columns.
pub fn top_of_scopes(
    scopes: &Scopes,
    symbols: &Symbols,
    main: Option<usize>,
    extra: &[usize],
    spread: bool,
    limit: usize,
) -> Top {
    let Some(main) = main else { return Top::default() };
    let views = Views::new(scopes, symbols, View::BottomUp);
    let (root, [inclusive, exclusive]) =
        (views.root(), MetricType::BOTH.map(|side| side_of(scopes, main, side)));
    let evaluator =
        Evaluator::new(scopes, inclusive.into_iter().chain(exclusive).chain(extra.iter().copied()), &root);
    let value = |values: &[f64], side: Option<usize>| side.map_or(f64::NAN, |column| values[column]);
    let known =
        |values: &[f64], side| Some(value(values, side)).filter(|value| value.is_finite()).unwrap_or(0.0);

    let mut ranked: Vec<_> =
        views.children(&root).into_iter().map(|row| (evaluator.values(&row, None), row)).collect();
    ranked.retain(|(values, row)| {
        let is_placeholder =
            scopes.at(row.scope).function.is_some_and(|function| symbols.function(function).placeholder);
        known(values, exclusive) != 0.0 || known(values, inclusive) != 0.0 && !is_placeholder
    });
    ranked.sort_by(|(a, a_row), (b, b_row)| {
        let by = |side| known(b, side).abs().total_cmp(&known(a, side).abs());
        by(exclusive).then(by(inclusive)).then_with(|| views.name(a_row).cmp(&views.name(b_row)))
    });
    let shown = if limit == 0 { ranked.len() } else { limit.min(ranked.len()) };
    let rows = ranked[..shown].iter().filter_map(|(values, row)| {
        let scope = scopes.at(row.scope);
        Some(Row {
            function: scope.function?,
            name: views.name(row).into(),
            descriptor: symbols.descriptor(scope.function?).map(String::from),
            exclusive: Amount(value(values, exclusive)),
            inclusive: Amount(value(values, inclusive)),
            exclusive_share: exclusive.and_then(|column| evaluator.share(values, column)),
            inclusive_share: inclusive.and_then(|column| evaluator.share(values, column)),
            // A JVM method's class stands in for its file in the views, but is none.
            file: scope
                .file
                .filter(|_| scope.function.and_then(|function| symbols.descriptor(function)).is_none())
                .map(|file| symbols.text(file).into()),
            line: Some(scope.line).filter(|&line| line > 0),
            values: extra.iter().map(|&column| Amount(values[column])).collect(),
            spread: if spread {
                views::spread(scopes, &evaluator, &root, row, exclusive.unwrap_or(main))
            } else {
                None
            },
        })
    });
    Top {
        classes: Vec::new(),
        metric: Some(MetricInfo {
            name: scopes.columns[main].measure.clone(),
            unit: scopes.columns[main].unit,
        }),
        total: Amount(evaluator.total(inclusive.unwrap_or(main))),
        rows: rows.collect(),
        rows_left_out: ranked.len() - shown,
        columns: extra.iter().map(|&column| describe(scopes, &evaluator, column)).collect(),
    }
}
