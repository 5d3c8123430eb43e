//! A view as a list of rows: the costliest that fit, a hot path, or all.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use serde::Serialize;

use crate::analysis::facts::jit::methods::JitState;
use crate::analysis::views::columns::{ColumnInfo, describe, side_of};
use crate::analysis::views::{Evaluator, Row, RowKind, Spread, View, Views, spread};
use crate::analysis::{Amount, Unanswerable, pattern};
use crate::model::{FunctionId, Map, MetricType};

const MAX_ROWS: usize = 20_000_000;
/// A hot path goes on while a child has this much of its parent, as in hpcviewer.
const HOT: f64 = 0.5;

#[derive(Clone, Default)]
pub struct Request {
    pub columns: Vec<usize>,
    /// `None` if the input has no values.
    pub sort: Option<usize>,
    /// 0 means no limit.
    pub limit: usize,
    pub depth: Option<usize>,
    pub min_share: f64,
    pub hot_path: bool,
    pub zoom: Option<String>,
    pub flatten: usize,
    pub spread: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Tree {
    pub view: View,
    pub columns: Vec<ColumnInfo>,
    pub sorted_by: Option<String>,
    /// In pre-order.
    pub rows: Vec<TreeRow>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TreeRow {
    pub depth: usize,
    pub kind: RowKind,
    pub name: String,
    pub descriptor: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub call_line: Option<u32>,
    /// In the order of the columns.
    pub values: Vec<Amount>,
    pub shares: Vec<Option<f64>>,
    pub children_left_out: usize,
    /// Nearly all its cost is in one callee, so a screenful may fold it away.
    #[serde(skip)]
    pub passes_through: bool,
    #[serde(skip)]
    pub function: Option<FunctionId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jit: Option<JitState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spread: Option<Spread>,
}

impl Tree {
    pub fn add_jit_states(&mut self, states: &Map<FunctionId, JitState>) {
        self.rows
            .iter_mut()
            .for_each(|row| row.jit = row.function.and_then(|function| states.get(&function).cloned()));
    }
}

/// A row that may be shown. `order` is its place among its siblings.
struct Candidate {
    priority: f64,
    parent: usize,
    order: usize,
    row: Row,
    values: Vec<f64>,
}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        self.priority
            .total_cmp(&other.priority)
            .then((other.parent, other.order).cmp(&(self.parent, self.order)))
    }
}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other) == Ordering::Equal
    }
}

impl Eq for Candidate {}

struct Builder<'a> {
    views: &'a Views<'a>,
    request: &'a Request,
    evaluator: Evaluator<'a>,
    /// Decides which rows matter. Top-down it is inclusive, since a cheap row can have costly children.
    weight: Option<usize>,
}

fn value_in(values: &[f64], column: Option<usize>) -> f64 {
    column.map(|column| values[column]).filter(|value| !value.is_nan()).unwrap_or(0.0)
}

pub fn tree(views: &Views, request: &Request) -> Result<Tree, Unanswerable> {
    let inclusive = request.sort.and_then(|sort| side_of(views.scopes, sort, MetricType::Inclusive));
    let weight = inclusive.filter(|_| views.view != View::BottomUp).or(request.sort);
    let wanted = request.columns.iter().copied().chain(request.sort).chain(weight);
    let builder =
        Builder { views, request, evaluator: Evaluator::new(views.scopes, wanted, &views.root()), weight };
    let top = request.zoom.as_ref().map_or_else(|| Ok(views.root()), |text| builder.find(text))?;
    // Every caller of a procedure with no cost of its own has 0, which would leave their order to their names.
    if views.view == View::BottomUp
        && request.zoom.is_some()
        && request.sort != inclusive
        && inclusive.is_some()
        && value_in(&builder.evaluator.values(&top, None), request.sort) == 0.0
    {
        return tree(views, &Request { sort: inclusive, ..request.clone() });
    }
    Ok(Tree {
        view: views.view,
        columns: request
            .columns
            .iter()
            .map(|&column| describe(views.scopes, &builder.evaluator, column))
            .collect(),
        sorted_by: request.sort.map(|sort| views.scopes.columns[sort].name()),
        rows: builder.rows(top)?,
    })
}

impl Builder<'_> {
    /// The costliest row of that name.
    fn find(&self, text: &str) -> Result<Row, Unanswerable> {
        let (mut rows, mut expanded) = (self.views.children(&self.views.root()), 0);
        while expanded < rows.len() && self.views.view != View::BottomUp {
            rows.extend(self.views.children(&rows[expanded]));
            expanded += 1;
        }
        rows.retain(|row| self.views.view != View::Flat || row.kind != RowKind::Call);
        let chosen = pattern::select(text, &rows.iter().map(|row| self.views.name(row)).collect::<Vec<_>>());
        let costed = rows
            .into_iter()
            .zip(chosen)
            .filter(|(_, is)| *is)
            .map(|(row, _)| (value_in(&self.evaluator.values(&row, None), self.weight), row));
        costed
            .min_by(|a, b| b.0.total_cmp(&a.0))
            .map(|(_, row)| row)
            .ok_or_else(|| Unanswerable(format!("--zoom: no row is named like \"{text}\"")))
    }

    /// Each step puts the top rows' children in their place. Calls and procedures with nothing in them go.
    fn flattened(&self, mut rows: Vec<Row>) -> Vec<Row> {
        for _ in 0..self.request.flatten {
            let mut opened = false;
            let open = |row: Row| match self.views.children(&row) {
                none if none.is_empty() => Vec::from_iter((row.kind != RowKind::Procedure).then_some(row)),
                children => {
                    opened = true;
                    children
                }
            };
            rows = rows.into_iter().flat_map(open).filter(|row| row.kind != RowKind::Call).collect();
            if !opened {
                break;
            }
        }
        rows
    }

    fn sorted_children(&self, row: &Row, is_top: bool) -> Vec<(Row, Vec<f64>)> {
        let children =
            if is_top { self.flattened(self.views.children(row)) } else { self.views.children(row) };
        let mut children: Vec<_> = children
            .into_iter()
            .map(|child| (self.evaluator.values(&child, None), child))
            .map(|(values, child)| (child, values))
            .collect();
        children.sort_by(|(a, a_values), (b, b_values)| {
            let by = |column| value_in(b_values, column).total_cmp(&value_in(a_values, column));
            by(self.request.sort)
                .then(by(self.weight))
                .then_with(|| (self.views.name(a), a.call_line).cmp(&(self.views.name(b), b.call_line)))
        });
        children
    }

    /// Takes rows, costliest first, until the limit is reached.
    fn rows(&self, top: Row) -> Result<Vec<TreeRow>, Unanswerable> {
        let request = self.request;
        let least = request.min_share * self.weight.map_or(0.0, |weight| self.evaluator.total(weight).abs());
        let mut waiting = BinaryHeap::from([Candidate {
            priority: 0.0,
            parent: 0,
            order: 0,
            values: self.evaluator.values(&top, None),
            row: top,
        }]);
        let (mut rows, mut links): (Vec<TreeRow>, Vec<(usize, usize)>) = Default::default();
        let mut room = if request.limit == 0 || request.hot_path { usize::MAX } else { request.limit };
        while let Some(Candidate { parent, order, row, values, .. }) = waiting.pop().filter(|_| room > 0) {
            let (position, depth) = (rows.len(), rows.get(parent).map_or(0, |parent| parent.depth + 1));
            if position == MAX_ROWS {
                return Err(Unanswerable(
                    "this view has over 20 million rows; cut it with --depth or --min-share".into(),
                ));
            }
            let mut children = self.sorted_children(&row, position == 0);
            let mut shown = self.describe(&row, &values, depth, children.len());
            let (own, first) = (
                value_in(&values, self.weight),
                children.first().map_or(0.0, |(_, first)| value_in(first, self.weight)),
            );
            let goes_on = children.first().is_some_and(|(first, _)| first.kind != RowKind::Line);
            shown.passes_through = self.views.view == View::TopDown
                && request.limit > 0
                && depth > 0
                && goes_on
                && own > 0.0
                && first >= 0.99 * own;
            // A chain of such rows folds into a line or two.
            room -= usize::from(!(shown.passes_through && rows[parent].passes_through && order == 0));
            if request.hot_path {
                let is_hot = |(_, first): &(Row, Vec<f64>)| {
                    depth == 0 || value_in(first, request.sort) >= HOT * value_in(&values, request.sort)
                };
                children.truncate(usize::from(children.first().is_some_and(is_hot)));
            }
            // A chain of callers keeps its callee's whole cost, and would crowd out the next callee.
            let discount =
                if self.views.view == View::BottomUp { 0.5f64.powi(depth.min(1000) as i32) } else { 1.0 };
            for (order, (row, values)) in
                children.into_iter().enumerate().filter(|_| request.depth.is_none_or(|most| depth < most))
            {
                let cost = value_in(&values, self.weight).abs();
                waiting.extend((cost >= least || least.is_nan()).then_some(Candidate {
                    priority: cost * discount,
                    parent: position,
                    order,
                    row,
                    values,
                }));
            }
            rows.get_mut(parent).into_iter().for_each(|parent| parent.children_left_out -= 1);
            rows.push(shown);
            links.push((parent, order));
        }
        Ok(in_pre_order(rows, &links))
    }

    fn describe(&self, row: &Row, values: &[f64], depth: usize, children: usize) -> TreeRow {
        let (views, scope) = (self.views, self.views.scopes.at(row.scope));
        let is_code = !matches!(row.kind, RowKind::Module | RowKind::File);
        let function = scope.function.filter(|_| is_code);
        TreeRow {
            depth,
            kind: row.kind,
            name: views.name(row).into(),
            descriptor: function.and_then(|function| views.symbols.descriptor(function)).map(String::from),
            file: scope
                .file
                .filter(|_| row.kind != RowKind::Module)
                .map(|file| views.symbols.text(file).into()),
            line: Some(scope.line).filter(|&line| line > 0 && is_code),
            call_line: Some(row.call_line).filter(|&line| line > 0),
            values: self.request.columns.iter().map(|&column| Amount(values[column])).collect(),
            shares: self.request.columns.iter().map(|&column| self.evaluator.share(values, column)).collect(),
            children_left_out: children,
            passes_through: false,
            function,
            jit: None,
            spread: self
                .request
                .sort
                .filter(|_| self.request.spread)
                .and_then(|sort| spread(views.scopes, &self.evaluator, &views.root(), row, sort)),
        }
    }
}

/// `links` has each row's parent and its place among its siblings. Row 0 is the top.
fn in_pre_order(rows: Vec<TreeRow>, links: &[(usize, usize)]) -> Vec<TreeRow> {
    let mut by_parent: Vec<usize> = (1..rows.len()).collect();
    by_parent.sort_unstable_by_key(|&row| links[row]);
    let mut rows: Vec<_> = rows.into_iter().map(Some).collect();
    let (mut ordered, mut pending) = (Vec::with_capacity(rows.len()), vec![0]);
    while let Some(row) = pending.pop() {
        ordered.extend(rows[row].take());
        let children = by_parent.partition_point(|&child| links[child].0 < row)
            ..by_parent.partition_point(|&child| links[child].0 <= row);
        pending.extend(by_parent[children].iter().rev());
    }
    ordered
}
