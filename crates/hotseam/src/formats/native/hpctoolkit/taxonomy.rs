//! Which columns a version 4 database has. `metrics/default.yaml` names and orders them, and adds formulas.

use serde_json::Value;

use super::meta_db::Statistic;
use crate::model::formula::{Formula, Function, Operand, Step};
use crate::model::{Column, Combine, Map, MetricType, OrderedSet};

pub struct Taxonomy<'s> {
    statistics: &'s [Statistic],
    /// By metric, scope, formula and way to combine.
    positions: Map<[&'s str; 4], usize>,
    /// Each with the position of the statistic that it holds, unless it is a formula.
    pub columns: Vec<(Column, Option<usize>)>,
    /// The statistics that formulas read. Until `finish`, an operand is a position in here.
    operands: OrderedSet<usize>,
}

fn combine_name(combine: Combine) -> &'static str {
    match combine {
        Combine::Sum => "Sum",
        Combine::Min => "Min",
        Combine::Max => "Max",
    }
}

impl<'s> Taxonomy<'s> {
    fn empty(statistics: &'s [Statistic]) -> Self {
        let keys =
            statistics.iter().map(|one| [&*one.metric, &one.scope, &one.formula, combine_name(one.combine)]);
        // Reversed, so that the first of equals is kept.
        let positions = keys.zip(0..statistics.len()).rev().collect();
        Self { statistics, positions, columns: Vec::new(), operands: OrderedSet::default() }
    }

    /// Each statistic's inclusive and exclusive side, for a database without the YAML file.
    pub fn plain(statistics: &'s [Statistic]) -> Self {
        let mut taxonomy = Self::empty(statistics);
        for (index, inclusive) in
            statistics.iter().enumerate().filter(|(_, statistic)| statistic.scope == "execution")
        {
            let visible = inclusive.formula.trim() == "$$";
            for side in [Some(index), taxonomy.exclusive_side(inclusive)].into_iter().flatten() {
                taxonomy.columns.push((Column { visible, ..taxonomy.column_for(side) }, Some(side)));
            }
        }
        taxonomy
    }

    pub fn from_yaml(statistics: &'s [Statistic], yaml: &str) -> Result<Self, String> {
        let document: Value = serde_saphyr::from_str(yaml)
            .map_err(|error| format!("the YAML is damaged or past a limit: {}", error.without_snippet()))?;
        let mut taxonomy = Self::empty(statistics);
        let roots = document["roots"].as_array().ok_or("it has no list of roots")?;
        let mut unread: Vec<&Value> = roots.iter().rev().collect();
        while let Some(metric) = unread.pop() {
            for (variant, details) in metric["variants"].as_object().into_iter().flatten() {
                taxonomy.add_variant(metric, variant, details)?;
            }
            unread.extend(metric["children"].as_array().into_iter().flatten().rev());
        }
        // Files with headings start with their GPU tree even for a run that mainly measured the CPU.
        if roots.iter().any(|root| root["children"].is_array()) {
            taxonomy
                .columns
                .sort_by_key(|(_, held)| held.is_none_or(|held| statistics[held].metric.starts_with('G')));
        }
        taxonomy.finish();
        Ok(taxonomy)
    }

    fn find(&self, metric: &str, scope: &str, formula: &str, combine: &str) -> Option<usize> {
        let names = [Combine::Sum, Combine::Min, Combine::Max].map(combine_name);
        let combine = names.into_iter().find(|name| name.eq_ignore_ascii_case(combine))?;
        self.positions.get(&[metric, scope, formula, combine]).copied()
    }

    pub fn exclusive_side(&self, of: &Statistic) -> Option<usize> {
        ["lex_aware", "function"]
            .into_iter()
            .find_map(|scope| self.find(&of.metric, scope, &of.formula, combine_name(of.combine)))
    }

    fn column_for(&self, index: usize) -> Column {
        let statistic = &self.statistics[index];
        let of_what = if statistic.formula.trim() == "$$" {
            String::new()
        } else {
            format!(" of {}", statistic.formula)
        };
        let measure = format!("{}: {}{of_what}", statistic.metric, combine_name(statistic.combine));
        let side = if statistic.scope == "execution" { MetricType::Inclusive } else { MetricType::Exclusive };
        Column {
            combine: statistic.combine,
            has_shares: statistic.is_plain_sum(),
            ..Column::new(statistic.id.into(), measure, side)
        }
    }

    fn add_variant(&mut self, metric: &Value, variant: &str, details: &Value) -> Result<(), String> {
        let name = metric["name"].as_str().unwrap_or_default();
        let measure = if variant.is_empty() { name.into() } else { format!("{name}: {variant}") };
        let renders = |style: &str| {
            details["render"] == style
                || details["render"].as_array().is_some_and(|all| all.contains(&style.into()))
        };
        for (key, side) in [("inclusive", MetricType::Inclusive), ("exclusive", MetricType::Exclusive)] {
            // Early files have the expression directly under the side, and a heading has no sides.
            let both = &details["formula"][key];
            let Some(expression) =
                [&both["custom"], &both["standard"], both].into_iter().find(|value| !value.is_null())
            else {
                continue;
            };
            let statistic = self.statistic_in(expression).transpose()?;
            let mut column =
                statistic.map_or_else(|| Column::new(0, "", side), |index| self.column_for(index));
            if statistic.is_none() {
                self.add_steps(expression, &mut column.formula.insert(Formula::default()).0)?;
            }
            let visible = metric["visible by default"] != false && !renders("hidden");
            self.columns.push((
                Column {
                    measure: measure.clone(),
                    metric_type: side,
                    visible,
                    has_shares: renders("percent"),
                    ..column
                },
                statistic,
            ));
        }
        Ok(())
    }

    /// `None` if the expression is not an input.
    fn statistic_in(&self, input: &Value) -> Option<Result<usize, String>> {
        let text = |key: &str| input[key].as_str().map_or_else(|| input[key].to_string(), String::from);
        let (metric, scope) = (input.get("metric").map(|_| text("metric"))?, text("scope"));
        let found = self.find(&metric, &scope, &text("formula"), &text("combine"));
        Some(found.ok_or_else(|| {
            format!("it does not match meta.db, which has no metric {metric} with scope {scope}")
        }))
    }

    /// The YAML parser bounds the nesting.
    fn add_steps(&mut self, expression: &Value, steps: &mut Vec<Step>) -> Result<(), String> {
        let step = if let Some(statistic) = self.statistic_in(expression) {
            Step::Read(Operand::Value(self.operands.insert_full(statistic?).0))
        } else if let Some(number) = expression.as_f64() {
            Step::Number(number)
        } else {
            let call = expression.as_object().and_then(|call| call.iter().next());
            let (name, arguments) = call
                .and_then(|(name, arguments)| Some((name, arguments.as_array()?)))
                .ok_or("a formula has an unknown form")?;
            arguments.iter().try_for_each(|argument| self.add_steps(argument, steps))?;
            Step::Apply(Function::taking(name, arguments.len())?, arguments.len())
        };
        steps.push(step);
        Ok(())
    }

    /// Gives each operand a column, hidden if the file shows none, and each formula an id.
    fn finish(&mut self) {
        let mut positions = Vec::new();
        for &statistic in &self.operands {
            let known = self.columns.iter().position(|&(_, held)| held == Some(statistic));
            positions.push(known.unwrap_or(self.columns.len()));
            if known.is_none() {
                // The root takes its exclusive value from the inclusive side, so that is needed too.
                let Statistic { metric, formula, combine, .. } = &self.statistics[statistic];
                let inclusive = self.find(metric, "execution", formula, combine_name(*combine));
                for side in [Some(statistic), inclusive].into_iter().flatten() {
                    if !self.columns.iter().any(|&(_, held)| held == Some(side)) {
                        self.columns.push((Column { visible: false, ..self.column_for(side) }, Some(side)));
                    }
                }
            }
        }
        let first_free =
            self.statistics.iter().map(|statistic| u32::from(statistic.id) + 1).max().unwrap_or(0);
        let formulas = self.columns.iter_mut().filter(|(_, statistic)| statistic.is_none());
        for ((column, _), id) in formulas.zip(first_free..) {
            column.id = id;
            column.formula.iter_mut().for_each(|formula| formula.renumber(|operand| positions[operand]));
        }
    }
}
