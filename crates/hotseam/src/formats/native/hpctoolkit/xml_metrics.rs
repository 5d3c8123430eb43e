//! The metric table of `experiment.xml`, and the columns that it stands for.

use crate::formats::Problem;
use crate::model::formula::{self, Formula, Operand, Reference, Step};
use crate::model::{Column, Combine, Map, MetricType, Run, Scopes, Unit, Values};

/// A raw value is added to every scope above it. A larger file may stand for one value a byte.
const MAX_VALUES: u64 = 16_000_000;

#[derive(Default)]
pub struct XmlMetric {
    pub id: u32,
    pub name: String,
    /// `raw`, `final`, `derived-incr` or `derived`.
    pub kind: String,
    pub metric_type: Option<MetricType>,
    pub partner: Option<u32>,
    pub order: Option<u32>,
    pub show: u32,
    pub show_percent: bool,
    /// By their `t`: `combine`, `finalize` or `view`.
    pub formulas: Map<String, String>,
    pub info: Map<String, String>,
    /// By the scopes' positions in the file, which are their final ones.
    pub values: Vec<(u32, f64)>,
}

/// The measure's name, and its side if the name ends in one.
pub fn split_side(name: &str) -> (&str, Option<MetricType>) {
    match (name.strip_suffix(" (I)"), name.strip_suffix(" (E)")) {
        (Some(measure), _) => (measure, Some(MetricType::Inclusive)),
        (_, Some(measure)) => (measure, Some(MetricType::Exclusive)),
        _ => (name, None),
    }
}

impl XmlMetric {
    pub fn is_raw(&self) -> bool {
        self.kind == "raw" && !self.formulas.contains_key("view")
    }

    fn column(&self, metric_type: MetricType) -> Column {
        let combine = self.formulas.get("combine").map_or("", |text| text.trim_start());
        Column {
            unit: self.info.get("unit").map_or(Unit::Unknown, |name| Unit::named(name)),
            // A bare `$k` keeps either value. It is used for the number of threads, which is the same everywhere.
            combine: [("min", Combine::Min), ("max", Combine::Max), ("$", Combine::Max)]
                .into_iter()
                .find(|(name, _)| combine.starts_with(name))
                .map_or(Combine::Sum, |(_, how)| how),
            visible: matches!(
                (self.show, metric_type),
                (1, _) | (2, MetricType::Inclusive) | (3, MetricType::Exclusive)
            ),
            has_shares: self.show_percent,
            ..Column::new(self.id, split_side(&self.name).0, metric_type)
        }
    }

    fn period(&self) -> f64 {
        let counts_events = self.info.get("units").is_some_and(|units| units == "events");
        self.info
            .get("period")
            .and_then(|period| period.parse().ok())
            .filter(|_| !counts_events)
            .unwrap_or(1.0)
    }
}

pub fn add_columns(
    scopes: &mut Scopes,
    mut metrics: Vec<XmlMetric>,
    file_bytes: u64,
    run: &mut Run,
) -> Result<(), Problem> {
    let (mut columns, mut value_count) = (Vec::<Column>::new(), 0);
    // The position of each metric's first column; a raw metric has two.
    let mut starts = Vec::new();
    for metric in &mut metrics {
        starts.push(columns.len());
        let period = metric.period();
        let entries: Vec<_> = std::mem::take(&mut metric.values)
            .into_iter()
            .map(|(scope, value)| (scope, value * period))
            .collect();
        if metric.is_raw() {
            let sides = if entries.is_empty() {
                Default::default()
            } else {
                scopes.propagate(Values::collect(entries, Combine::Sum).to_dense(scopes.all().len()))
            };
            for (metric_type, values) in [MetricType::Inclusive, MetricType::Exclusive].into_iter().zip(sides)
            {
                let values = Values::from_dense(&values);
                value_count += values.entries().len() as u64;
                columns.push(Column { values, ..metric.column(metric_type) });
            }
            if value_count > MAX_VALUES.max(file_bytes) {
                return Err(Problem::Whole(format!(
                    "its raw metrics add up to over {} values, which is the limit for its size",
                    MAX_VALUES.max(file_bytes)
                )));
            }
        } else {
            let column = metric
                .column(metric.metric_type.or(split_side(&metric.name).1).unwrap_or(MetricType::Inclusive));
            columns.push(Column { values: Values::collect(entries, column.combine), ..column });
        }
    }
    let by_id: Map<u32, usize> = metrics.iter().map(|metric| metric.id).zip(starts.iter().copied()).collect();
    let by_order: Map<u32, usize> =
        metrics.iter().zip(&starts).filter_map(|(metric, &start)| Some((metric.order?, start))).collect();
    for (metric, &start) in metrics.iter().zip(&starts).filter(|(metric, _)| !metric.is_raw()) {
        let partner = metric.partner.and_then(|id| by_id.get(&id).copied());
        columns[start].partner =
            partner.filter(|&partner| columns[partner].metric_type != columns[start].metric_type);
        columns[start].weighted =
            metric.info.get("weighted").and_then(|id| by_id.get(&id.parse().ok()?).copied());
    }
    if metrics.iter().any(|metric| metric.is_raw() || metric.kind == "final") {
        // As hpcviewer numbers them.
        columns.iter_mut().zip(0..).for_each(|(column, id)| column.id = id);
    }
    scopes.columns = columns;
    scopes.pair_columns();

    for (metric, &start) in metrics.iter().zip(&starts).filter(|(metric, _)| !metric.is_raw()) {
        let Some(text) = metric.formulas.get("view").or(metric.formulas.get("finalize")) else { continue };
        let columns = &scopes.columns;
        let resolve = |Reference { sigil, name }: Reference| {
            let table = if sigil == '#' { &by_order } else { &by_id };
            let found = name
                .parse()
                .ok()
                .and_then(|number| table.get(&number).copied())
                .ok_or(format!("there is no metric {sigil}{name}"))?;
            // An order number, or a raw metric's id, stands for both sides.
            let stands_for_both =
                sigil == '#' || metrics[starts.partition_point(|&start| start <= found) - 1].is_raw();
            let other_side = columns[found]
                .partner
                .filter(|_| stands_for_both && columns[found].metric_type != columns[start].metric_type);
            Ok(match other_side.unwrap_or(found) {
                column if sigil == '@' => Operand::Root(column),
                column if column == start => Operand::Stored(column),
                column => Operand::Value(column),
            })
        };
        let formula = formula::parse(text, resolve).unwrap_or_else(|error| {
            run.warn(format!(
                "the formula of {} cannot be read, so its values are unknown: {} in {text:.200}",
                metric.name, error.cause
            ));
            Formula::default()
        });
        scopes.columns[start].formula =
            Some(formula).filter(|formula| formula.0 != [Step::Read(Operand::Stored(start))]);
    }
    Ok(())
}
