//! Procedures with their exclusive and inclusive cost.

use serde::Serialize;

use super::Amount;
use super::outermost::outermost;
use crate::model::{FunctionId, MetricId, NodeId, OrderedMap, Process, Run, Unit};

#[derive(Serialize)]
pub struct Top {
    /// `None` if the input holds no samples.
    pub metric: Option<MetricInfo>,
    pub total: Amount,
    pub rows: Vec<Row>,
    pub rows_left_out: usize,
}

#[derive(Serialize)]
pub struct MetricInfo {
    pub name: String,
    pub unit: Unit,
}

#[derive(Serialize)]
pub struct Row {
    #[serde(skip)]
    pub function: FunctionId,
    pub name: String,
    pub descriptor: Option<String>,
    pub exclusive: Amount,
    pub inclusive: Amount,
    pub exclusive_share: f64,
    pub inclusive_share: f64,
}

/// What one sample of each process counts for in a share: its period, if periods are known and differ.
pub fn sample_weights(run: &Run, metric: MetricId) -> Vec<f64> {
    let period = |process: &Process| process.series.get(&metric).map(|series| series.period_ns);
    let periods: Option<Vec<i64>> = run.processes.iter().filter_map(period).collect();
    let shortest = periods
        .and_then(|periods| periods.into_iter().min())
        .filter(|_| run.metric(metric).unit == Unit::Samples);
    let weight = |process| {
        period(process).flatten().zip(shortest).map_or(1.0, |(own, shortest)| own as f64 / shortest as f64)
    };
    run.processes.iter().map(weight).collect()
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

/// `limit` 0 means every row.
pub fn top(run: &Run, metric: Option<MetricId>, limit: usize) -> Top {
    let Some(metric) = metric else {
        return Top { metric: None, total: Amount(0.0), rows: Vec::new(), rows_left_out: 0 };
    };
    let mut costs = vec![Cost::default(); run.tree.size()];
    for (process, weight) in run.processes.iter().zip(sample_weights(run, metric)) {
        for sample in process.series.get(&metric).iter().flat_map(|series| &series.samples) {
            costs[sample.node.index()] += Cost { plain: sample.value, weighted: sample.value * weight };
        }
    }

    let mut procedures = OrderedMap::default();
    let row_of_function: Vec<usize> = (run.symbols.function_ids())
        .map(|id| {
            let function = run.symbols.function(id);
            let entry = procedures.entry((function.name, function.descriptor));
            let row = entry.index();
            entry.or_insert((id, Cost::default(), Cost::default()));
            row
        })
        .collect();
    let mut row_of = vec![0; run.tree.size()];
    for node in run.tree.nodes() {
        let row = row_of_function[run.frame(node).function.index()];
        row_of[node.index()] = row as u32;
        procedures[row].1 += costs[node.index()];
    }
    let parent = |node| run.tree.parent(NodeId::at(node)).index();
    let is_outermost =
        outermost(run.tree.size(), parent, |node| Some(row_of[node] as usize), procedures.len());
    for node in (1..run.tree.size()).rev() {
        let cost = costs[node];
        costs[parent(node)] += cost;
        if is_outermost[node] {
            procedures[row_of[node] as usize].2 += cost;
        }
    }

    let total = costs[NodeId::ROOT.index()];
    let has_cost = |&(id, own, all): &(FunctionId, Cost, Cost)| {
        (if run.symbols.function(id).placeholder { own } else { all }).plain != 0.0
    };
    let mut ranked: Vec<_> = procedures.into_values().filter(has_cost).collect();
    let label = |id| (run.symbols.name(id), run.symbols.descriptor(id));
    ranked.sort_by(|a, b| {
        (b.1.plain.total_cmp(&a.1.plain).then(b.2.plain.total_cmp(&a.2.plain)))
            .then_with(|| label(a.0).cmp(&label(b.0)))
    });
    let shown = if limit == 0 { ranked.len() } else { limit.min(ranked.len()) };
    let rows = ranked[..shown].iter().map(|&(function, own, all)| Row {
        function,
        name: run.symbols.name(function).into(),
        descriptor: run.symbols.descriptor(function).map(String::from),
        exclusive: Amount(own.plain),
        inclusive: Amount(all.plain),
        exclusive_share: own.weighted / total.weighted,
        inclusive_share: all.weighted / total.weighted,
    });
    let info = MetricInfo { name: run.metric(metric).name.clone(), unit: run.metric(metric).unit };
    Top {
        metric: Some(info),
        total: Amount(total.plain),
        rows: rows.collect(),
        rows_left_out: ranked.len() - shown,
    }
}
