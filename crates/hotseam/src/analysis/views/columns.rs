//! Choosing columns by name, number or pattern, and deriving new ones.

use serde::Serialize;

use super::{Evaluator, View, Views};
use crate::analysis::{Amount, Unanswerable, pattern};
use crate::model::formula::{self, Operand, Reference};
use crate::model::{Column, Combine, MetricType, Scopes, Symbols, Unit};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ColumnInfo {
    pub id: u32,
    pub name: String,
    pub unit: Unit,
    #[serde(rename = "type")]
    pub metric_type: MetricType,
    pub partner: Option<u32>,
    pub combine: Combine,
    pub formula: Option<String>,
    pub visible: bool,
    pub total: Amount,
}

#[derive(Serialize)]
pub struct MetricList {
    pub metrics: Vec<ColumnInfo>,
}

pub fn describe(scopes: &Scopes, evaluator: &Evaluator, index: usize) -> ColumnInfo {
    let (column, id) = (&scopes.columns[index], |other: usize| scopes.columns[other].id);
    ColumnInfo {
        id: column.id,
        name: column.name(),
        unit: column.unit,
        metric_type: column.metric_type,
        partner: column.partner.map(id),
        combine: column.combine,
        formula: column.formula.as_ref().map(|formula| formula.to_text(id)),
        visible: column.visible,
        total: Amount(evaluator.total(index)),
    }
}

pub fn list(scopes: &Scopes, symbols: &Symbols) -> MetricList {
    let evaluator =
        Evaluator::new(scopes, 0..scopes.columns.len(), &Views::new(scopes, symbols, View::TopDown).root());
    MetricList {
        metrics: (0..scopes.columns.len()).map(|index| describe(scopes, &evaluator, index)).collect(),
    }
}

/// The columns that `text` means: one by its number or whole name, or both sides of each measure that fits.
pub fn matching(scopes: &Scopes, text: &str) -> Vec<usize> {
    let columns = &scopes.columns;
    let is_exactly =
        |column: &Column| text.trim().parse() == Ok(column.id) || column.name().eq_ignore_ascii_case(text);
    if let Some(one) = columns.iter().position(is_exactly) {
        return vec![one];
    }
    // "cycles" means "cycles: Sum", not its mean or deviation.
    let is_its_sum = |column: &Column| {
        column
            .measure
            .strip_suffix("Sum")
            .is_some_and(|rest| rest.trim_end().trim_end_matches(':').eq_ignore_ascii_case(text))
    };
    let by_sum = columns.iter().map(is_its_sum).collect();
    let by_measure = pattern::select(text, &columns.iter().map(|column| &column.measure).collect::<Vec<_>>());
    let by_name = pattern::select(text, &columns.iter().map(Column::name).collect::<Vec<_>>());
    let chosen: Vec<bool> = [by_sum, by_measure, by_name]
        .into_iter()
        .find(|chosen: &Vec<bool>| chosen.contains(&true))
        .unwrap_or_default();
    chosen.iter().enumerate().filter(|&(_, &is)| is).map(|(index, _)| index).collect()
}

fn no_such_metric(scopes: &Scopes, text: &str) -> String {
    const SHOWN: usize = 8;
    let measures: indexmap::IndexSet<_> = scopes
        .columns
        .iter()
        .filter(|column| has_values(scopes, column))
        .map(|column| &*column.measure)
        .collect();
    let more = if measures.len() > SHOWN { ", and more that `top --list-metrics` shows" } else { "" };
    let known = if measures.is_empty() {
        "none".into()
    } else {
        Vec::from_iter(measures.into_iter().take(SHOWN)).join(", ")
    };
    format!("the input has no metric \"{text}\"; it has {known}{more}")
}

fn has_values(scopes: &Scopes, column: &Column) -> bool {
    let operands = column
        .formula
        .iter()
        .flat_map(|formula| formula.operands())
        .map(|operand| &scopes.columns[operand.column()]);
    operands.chain([column]).any(|column| !column.values.entries().is_empty())
}

/// The column of one measure. Of several that fit, the first visible one with values wins.
fn one(scopes: &Scopes, text: &str) -> Result<usize, String> {
    let rank =
        |&index: &usize| (!has_values(scopes, &scopes.columns[index]), !scopes.columns[index].visible, index);
    matching(scopes, text).into_iter().min_by_key(rank).ok_or_else(|| no_such_metric(scopes, text))
}

pub fn side_of(scopes: &Scopes, column: usize, side: MetricType) -> Option<usize> {
    [Some(column), scopes.columns[column].partner]
        .into_iter()
        .flatten()
        .find(|&index| scopes.columns[index].metric_type == side)
}

/// A column of the measure that `text` names, or of the main one: the first visible one with values.
pub fn main(scopes: &Scopes, text: Option<&str>) -> Result<Option<usize>, Unanswerable> {
    if let Some(text) = text {
        return one(scopes, text).map(Some).map_err(Unanswerable);
    }

    let candidates = (0..scopes.columns.len()).filter(|&index| has_values(scopes, &scopes.columns[index]));
    Ok(candidates.min_by_key(|&index| (!scopes.columns[index].visible, index)))
}

/// The column to sort by. A measure's name means its `usual` side; `inclusive` and `exclusive` mean the main measure's.
pub fn for_sorting(
    scopes: &Scopes,
    text: Option<&str>,
    main: usize,
    usual: MetricType,
) -> Result<usize, Unanswerable> {
    let named_side = MetricType::BOTH
        .into_iter()
        .find(|side| text.is_some_and(|text| side.to_string().eq_ignore_ascii_case(text)));
    let column = match text.filter(|_| named_side.is_none()) {
        Some(text) if matching(scopes, text).len() == 1 => return one(scopes, text).map_err(Unanswerable),
        Some(text) => one(scopes, text).map_err(Unanswerable)?,
        None => main,
    };
    Ok(side_of(scopes, column, named_side.unwrap_or(usual)).unwrap_or(column))
}

/// The columns that the patterns mean. A pattern that fits many passes over those with no values.
pub fn chosen(scopes: &Scopes, patterns: &[String]) -> Result<Vec<usize>, Unanswerable> {
    let mut chosen = Vec::new();
    for text in patterns {
        let fitting = Some(matching(scopes, text))
            .filter(|all| !all.is_empty())
            .ok_or_else(|| Unanswerable(no_such_metric(scopes, text)))?;
        let any_has_values = fitting.iter().any(|&index| has_values(scopes, &scopes.columns[index]));
        chosen.extend(
            fitting
                .into_iter()
                .filter(|&index| !any_has_values || has_values(scopes, &scopes.columns[index])),
        );
    }
    Ok(chosen)
}

/// A formula that cannot be read, with the place to point at.
#[derive(Debug, thiserror::Error)]
#[error("--derive: {cause}, at character {}", self.definition[..self.offset].chars().count() + 1)]
pub struct BadFormula {
    pub definition: String,
    pub offset: usize,
    cause: String,
}

/// Adds the columns of `NAME=FORMULA`: both sides if it names a measure, one if it names only single columns.
pub fn derive(scopes: &mut Scopes, definition: &str) -> Result<Vec<usize>, BadFormula> {
    let fault = |offset, cause| BadFormula { definition: definition.into(), offset, cause };
    let named =
        definition.split_once('=').filter(|(name, _)| !name.trim().is_empty() && !name.contains(['$', '@']));
    let (name, text) = named.ok_or_else(|| fault(0, "expected NAME=FORMULA".into()))?;
    if scopes.columns.iter().any(|column| column.measure == name.trim()) {
        return Err(fault(0, format!("there is a metric {} already", name.trim())));
    }
    let mut columns = Vec::new();
    for side in MetricType::BOTH {
        let (mut two_sided, mut first_side) = (false, None);
        let resolve = |Reference { sigil, name }: Reference| {
            let (column, is_measure) = (one(scopes, name)?, matching(scopes, name).len() > 1);
            two_sided |= is_measure;
            first_side.get_or_insert(scopes.columns[column].metric_type);
            let column = side_of(scopes, column, side).filter(|_| is_measure).unwrap_or(column);
            Ok(if sigil == '@' { Operand::Root(column) } else { Operand::Value(column) })
        };
        let formula = formula::parse(text, resolve)
            .map_err(|error| fault(name.len() + 1 + error.offset, error.cause))?;
        let id = scopes
            .columns
            .iter()
            .chain(&columns)
            .map(|column| column.id.saturating_add(1))
            .max()
            .unwrap_or(0);
        let side = first_side.filter(|_| !two_sided).unwrap_or(side);
        columns.push(Column {
            formula: Some(formula),
            has_shares: false,
            ..Column::new(id, name.trim(), side)
        });
        if !two_sided {
            break;
        }
    }
    let first = scopes.columns.len();
    scopes.columns.extend(columns);
    scopes.pair_columns();
    Ok((first..scopes.columns.len()).collect())
}
