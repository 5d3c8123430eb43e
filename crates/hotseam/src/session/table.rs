//! The top-down tree with the columns that were asked for, and the views that are made from it.

use anyhow::{Context, Result};

use super::Session;
use crate::analysis::Unanswerable;
use crate::analysis::answers::flame::{self, Flame};
use crate::analysis::answers::graph::{self, Graph, Pruning};
use crate::analysis::answers::tree::{self, Request, Tree};
use crate::analysis::facts::jit::{self, methods};
use crate::analysis::views::columns::{self, MetricList};
use crate::analysis::views::top::{self, Top};
use crate::analysis::views::{self, Placement, View, Views};
use crate::model::{MetricId, MetricType, Needs, Scopes, measures};

#[derive(Default)]
pub struct Metrics {
    /// `None` for the input's default.
    pub main: Option<String>,
    pub columns: Vec<String>,
    pub formulas: Vec<String>,
}

impl Metrics {
    /// The time account is made from every kind of event, so a view reads those only if it may show `wall`.
    pub fn needs(&self, otherwise: Needs) -> Needs {
        let named = self.main.iter().chain(&self.columns).chain(&self.formulas);
        let names = |measure| named.clone().any(|name| name.to_lowercase().contains(measure));
        let otherwise = Needs { default_metric: self.main.is_none(), ..otherwise };
        if names(measures::WALL) || names(measures::CRITICAL) {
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

    pub fn need_no_tree(&self) -> bool {
        self.columns.is_empty() && self.formulas.is_empty()
    }
}

pub struct Table {
    pub session: Session,
    pub(super) scopes: Scopes,
    /// Hiding and stored values move scopes away from the samples, and then there is none.
    placement: Option<Placement>,
    /// One side of the main measure; `None` if the input has no values.
    pub(super) main: Option<usize>,
    pub(super) extra: Vec<usize>,
}

impl Session {
    /// The metric, if its samples answer the question as they are. A tree of scopes takes longer to build than a file takes to read.
    pub(super) fn plain_metric(&self, metrics: &Metrics) -> Option<MetricId> {
        let metric = metrics
            .main
            .as_ref()
            .map_or(self.run.metrics_by_rank().first().copied(), |name| self.run.metric_named(name));
        metric.filter(|_| self.run.stored.is_none() && self.hidden.is_empty() && metrics.need_no_tree())
    }

    /// Also gives the warnings.
    pub fn into_top(self, metrics: &Metrics, spread: bool, limit: usize) -> Result<(Top, Vec<String>)> {
        if let Some(metric) = self.plain_metric(metrics).filter(|_| !spread) {
            return Ok((top::top(&self.run, Some(metric), limit), self.warnings()));
        }
        self.into_table(metrics, spread).map(|table| (table.top(spread, limit), table.session.warnings()))
    }

    pub fn into_table(mut self, metrics: &Metrics, by_thread: bool) -> Result<Table> {
        let run = &mut self.run;
        let (mut scopes, placement) = views::scopes_of(run, by_thread);
        for (text, hiding) in &self.hidden {
            let chosen = views::matching_scopes(&scopes, &run.symbols, text);
            if !chosen.contains(&true) {
                run.warn(format!("nothing is named like \"{text}\", so nothing was hidden for it"));
            }
            scopes = views::hide(scopes, &mut run.symbols, &chosen, *hiding);
        }
        if by_thread && scopes.threads.is_empty() {
            run.warn("this input has no costs by thread, so their spread is unknown");
        }
        let mut derived = Vec::new();
        for definition in &metrics.formulas {
            derived.extend(columns::derive(&mut scopes, definition)?);
        }
        let extra = [columns::chosen(&scopes, &metrics.columns)?, derived].concat();
        let placement = placement.filter(|_| self.hidden.is_empty());
        Ok(Table {
            main: columns::main(&scopes, metrics.main.as_deref())?,
            extra,
            scopes,
            placement,
            session: self,
        })
    }
}

impl Table {
    pub fn top(&self, spread: bool, limit: usize) -> Top {
        top::top_of_scopes(&self.scopes, &self.session.run.symbols, self.main, &self.extra, spread, limit)
    }

    pub fn metric_list(&self) -> MetricList {
        columns::list(&self.scopes, &self.session.run.symbols)
    }

    /// `request` gets its columns here.
    pub fn tree(&self, view: View, sort: Option<&str>, request: Request) -> Result<Tree> {
        let (run, sort) = (&self.session.run, self.sort_column(sort, view)?);
        let request = Request { columns: self.columns(sort), sort, ..request };
        let mut tree = tree::tree(&Views::new(&self.scopes, &run.symbols, view), &request)?;
        tree.add_jit_states(&methods::states(run, &jit::join(run)));
        Ok(tree)
    }

    pub fn flame(&self) -> Result<Flame> {
        let run = &self.session.run;
        let ran_as = flame::ran_as(&self.scopes, self.placement.as_ref(), &jit::join(run));
        Ok(flame::flame(&self.scopes, &run.symbols, self.additive_sides()?.0, &ran_as))
    }

    pub fn graph(&self, pruning: &Pruning) -> Result<Graph> {
        let run = &self.session.run;
        Ok(graph::graph(
            &self.scopes,
            &run.symbols,
            self.additive_sides()?,
            &methods::states(run, &jit::join(run)),
            pruning,
        ))
    }

    /// Both sides of the main measure, the extra columns and `more`; each once.
    pub(super) fn columns(&self, more: Option<usize>) -> Vec<usize> {
        let sides = self
            .main
            .into_iter()
            .flat_map(|main| MetricType::BOTH.map(|side| columns::side_of(&self.scopes, main, side)))
            .flatten();
        Vec::from_iter(sides.chain(self.extra.iter().copied()).chain(more).collect::<indexmap::IndexSet<_>>())
    }

    /// The main measure's inclusive and exclusive columns, for output in which parts must add up.
    pub(super) fn additive_sides(&self) -> Result<(usize, usize)> {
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

    pub(super) fn sort_column(&self, text: Option<&str>, view: View) -> Result<Option<usize>> {
        let usual = if view == View::BottomUp { MetricType::Exclusive } else { MetricType::Inclusive };
        Ok(self.main.map(|main| columns::for_sorting(&self.scopes, text, main, usual)).transpose()?)
    }
}
