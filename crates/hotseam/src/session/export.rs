//! A session in the shapes that other programs read.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use indexmap::IndexSet;

use super::{Metrics, Session, Table};
use crate::analysis::answers::digest::reduce_for_tables;
use crate::analysis::views::columns;
use crate::formats::input::stacks::{Overloads, Stacks};
use crate::formats::native::hpctoolkit;
use crate::formats::stores::{method_sizes, tables};
use crate::model::{Column, Symbols};

impl Session {
    /// `folder` is empty. Gives the warnings.
    pub fn write_tables(self, folder: &Path) -> Result<Vec<String>> {
        let run = reduce_for_tables(self.run);
        tables::write(&run, folder).map(|()| run.warnings())
    }

    /// `None` if no class file was read.
    pub fn method_sizes(&self) -> Option<impl FnOnce(&mut dyn Write) -> io::Result<()>> {
        (!self.run.code.is_empty()).then_some(|out: &mut dyn Write| method_sizes::write(&self.run, out))
    }

    /// Those of the main metric, and of others up to `most`. Also gives the warnings.
    pub fn into_stacks(
        self,
        metrics: &Metrics,
        overloads: Overloads,
        most: usize,
    ) -> Result<(Stacks, Symbols, Vec<String>)> {
        let (stacks, session) = match self.plain_metric(metrics) {
            Some(main) => {
                let metrics: IndexSet<_> =
                    [main].into_iter().chain(self.run.metrics_by_rank()).take(most).collect();
                (Stacks::of_samples(&self.run, &Vec::from_iter(metrics), overloads), self)
            }
            None => {
                let table = self.into_table(metrics, false)?;
                let is_own_cost = |column: &Column| {
                    column.visible
                        && column.is_additive()
                        && !column.is_inclusive()
                        && column.values.get(0) != 0.0
                };
                let others = (0..table.scopes.columns.len())
                    .filter(|&index| is_own_cost(&table.scopes.columns[index]));
                let columns: IndexSet<_> =
                    [table.additive_sides()?.1].into_iter().chain(others).take(most).collect();
                (
                    Stacks::of_scopes(
                        &table.scopes,
                        &table.session.run.symbols,
                        &Vec::from_iter(columns),
                        overloads,
                    ),
                    table.session,
                )
            }
        };
        let warnings = session.warnings();
        Ok((stacks, session.run.symbols, warnings))
    }
}

impl Table {
    pub fn with_every_column(mut self) -> Result<Self> {
        if self.main.is_some() {
            self.extra = columns::chosen(&self.scopes, &["*".into()])?;
            self.extra.retain(|&index| self.scopes.columns[index].visible);
        }
        Ok(self)
    }

    pub fn write_experiment(&self, out: &mut dyn Write) -> io::Result<()> {
        hpctoolkit::write::write(&self.scopes, &self.session.run.symbols, out)
    }
}
