//! The arguments of the commands that show the top-down tree, or a view made from it.

use anyhow::Context;

use super::inputs::Inputs;
use crate::analysis::Unanswerable;
use crate::analysis::views::{self, View, columns};
use crate::formats::has_thread_samples;
use crate::model::{MetricId, MetricType, Needs, Run, Scopes, measures};

/// Set on each option, since a heading for the group would also take the options after it.
const HEADING: &str = "Metrics";

#[derive(clap::Args)]
pub struct Metrics {
    /// The measure to show, by name or number [default: the input's main one]
    #[arg(help_heading = HEADING, long, short)]
    pub metric: Option<String>,

    /// More columns, by name, number or glob; '*' is all that have values
    #[arg(help_heading = HEADING, long, short, value_name = "PATTERN", value_delimiter = ',')]
    pub columns: Vec<String>,

    /// A column from a formula, such as 'CPI=$cycles/$instructions'; @name is the root's value
    #[arg(help_heading = HEADING, long, value_name = "NAME=FORMULA")]
    pub derive: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum ViewName {
    TopDown,
    BottomUp,
    Flat,
}

impl From<ViewName> for View {
    fn from(name: ViewName) -> Self {
        match name {
            ViewName::TopDown => Self::TopDown,
            ViewName::BottomUp => Self::BottomUp,
            ViewName::Flat => Self::Flat,
        }
    }
}

/// A run's top-down tree after hiding, with the columns that were asked for.
pub struct Table {
    pub scopes: Scopes,
    /// One side of the main measure; `None` if the input has no values.
    pub main: Option<usize>,
    /// From `--columns` and `--derive`.
    pub extra: Vec<usize>,
}

impl Metrics {
    /// Where the agent sampled, `wall` is the default: JFR's samples lack all waiting, and a JVM's first moments.
    pub fn open(&self, inputs: &Inputs, needs: Needs) -> anyhow::Result<Run> {
        if self.metric.is_some() || !inputs.paths.iter().any(|path| has_thread_samples(path)) {
            return inputs.open(self.needs(needs));
        }
        let mut run = inputs.open(needs.with_time_account())?;
        run.metrics
            .iter_mut()
            .for_each(|metric| metric.rank = if metric.name == measures::WALL { 0 } else { metric.rank + 1 });
        Ok(run)
    }

    /// The time account is made from every kind of event, so a view reads those only if it may show `wall`.
    fn needs(&self, otherwise: Needs) -> Needs {
        let named = self.metric.iter().chain(&self.columns).chain(&self.derive);
        let names = |measure| named.clone().any(|name| name.to_lowercase().contains(measure));
        if names(measures::WALL) {
            otherwise.with_time_account()
        } else if names(measures::ALLOC) {
            // Each sample's class, and its place in its thread.
            Needs { timeline: true, flat: false, ..otherwise }
        } else {
            let running_code_only =
                named.clone().all(|name| name == measures::CPU) && !otherwise.runtime && !otherwise.threads;
            Needs { running_code_only, ..otherwise }
        }
    }

    pub fn need_no_tree(&self, inputs: &Inputs) -> bool {
        inputs.reading.filters.hidden().next().is_none() && self.columns.is_empty() && self.derive.is_empty()
    }

    /// The metric, if its samples answer the question as they are. A tree of scopes takes longer to build than a file takes to read.
    pub fn of_plain_samples(&self, run: &Run, inputs: &Inputs) -> Option<MetricId> {
        let is_plain = run.stored.is_none() && self.need_no_tree(inputs);
        self.metric
            .as_ref()
            .map_or(run.metrics_by_rank().first().copied(), |name| run.metric_named(name))
            .filter(|_| is_plain)
    }

    pub fn table(&self, run: &mut Run, inputs: &Inputs, needs: Needs) -> anyhow::Result<Table> {
        let mut scopes = views::scopes_of(run, needs.threads);
        for (text, hiding) in inputs.reading.filters.hidden() {
            let chosen = views::matching_scopes(&scopes, &run.symbols, text);
            if !chosen.contains(&true) {
                run.warn(format!("nothing is named like \"{text}\", so nothing was hidden for it"));
            }
            scopes = views::hide(scopes, &mut run.symbols, &chosen, hiding);
        }
        if needs.threads && scopes.threads.is_empty() {
            run.warn("this input has no costs by thread, so their spread is unknown");
        }
        let mut derived = Vec::new();
        for definition in &self.derive {
            derived.extend(columns::derive(&mut scopes, definition)?);
        }
        let extra = [columns::chosen(&scopes, &self.columns)?, derived].concat();
        Ok(Table { main: columns::main(&scopes, self.metric.as_deref())?, extra, scopes })
    }
}

impl Table {
    /// Both sides of the main measure, the extra columns and `more`; each once.
    pub fn columns(&self, more: Option<usize>) -> Vec<usize> {
        let sides = self
            .main
            .into_iter()
            .flat_map(|main| MetricType::BOTH.map(|side| columns::side_of(&self.scopes, main, side)))
            .flatten();
        Vec::from_iter(sides.chain(self.extra.iter().copied()).chain(more).collect::<indexmap::IndexSet<_>>())
    }

    /// The main measure's inclusive and exclusive columns, for output in which parts must add up.
    pub fn additive_sides(&self) -> anyhow::Result<(usize, usize)> {
        let main = self.main.context("the input has no samples and no other values")?;
        let [inclusive, exclusive] = MetricType::BOTH.map(|side| {
            columns::side_of(&self.scopes, main, side)
                .filter(|&index| self.scopes.columns[index].is_additive())
        });
        let refusal = || {
            Unanswerable(format!(
                "{} does not add up over calls; choose a measured sum with --metric",
                self.scopes.columns[main].measure
            ))
        };
        Ok(inclusive.zip(exclusive).ok_or_else(refusal)?)
    }

    pub fn sort_column(&self, text: Option<&str>, view: View) -> anyhow::Result<Option<usize>> {
        let usual = if view == View::BottomUp { MetricType::Exclusive } else { MetricType::Inclusive };
        Ok(self.main.map(|main| columns::for_sorting(&self.scopes, text, main, usual)).transpose()?)
    }
}
