//! Two sessions side by side.

use anyhow::{Context, Result};

use super::{Metrics, Session, Table};
use crate::analysis::answers::diff::{Diff, Measured, Side, diff};
use crate::analysis::views::columns;
use crate::formats::was_recorded;
use crate::model::{Run, measures};

/// Gives the sessions back.
pub fn compare([before, after]: [Session; 2], metric: Option<&str>) -> Result<(Diff, [Session; 2])> {
    let table = |session: Session| {
        // The table takes a stored tree out of its run, which is wanted whole afterwards.
        let stored = session.run.stored.clone();
        let mut table = session.into_table(&Metrics::default(), false)?;
        table.session.run.stored = stored;
        anyhow::Ok(table)
    };
    let has_path = [&before, &after].map(|session| has_measure(&session.run, measures::CRITICAL));
    let metric = metric.or((has_path[0] != has_path[1]).then_some(measures::WALL));
    let mut tables = [table(before)?, table(after)?];
    let measured = choose_measure(&mut tables, metric)?;
    if let [Some(old), Some(new)] =
        tables.each_ref().map(|table| Some(table.scopes.columns[table.main?].measure.clone()))
        && old != new
    {
        tables[1]
            .session
            .run
            .warn(format!("the two have different measures, so {old} is compared with {new}"));
    }
    let side = |index: usize| {
        let Table { session, scopes, .. } = &tables[index];
        Side::new(&session.run, &session.hidden_rows(), scopes, measured[index])
    };
    let diff = diff(&[side(0), side(1)])?;
    Ok((diff, tables.map(|table| table.session)))
}

/// The first run that has the wanted measure names it. The other's own choice stands in only if it has the same unit.
fn choose_measure(tables: &mut [Table; 2], wanted: Option<&str>) -> Result<[Measured; 2]> {
    let choices = match tables.each_ref().map(|table| columns::main(&table.scopes, wanted)) {
        [Err(error), Err(_)] => return Err(error.into()),
        choices => choices.map(|choice| choice.ok().flatten()),
    };
    let named = (0..2).find_map(|side| Some((side, &tables[side].scopes.columns[choices[side]?])));
    let (leader, column) = named.context("the input has no samples and no other values")?;
    let (measure, unit) = (column.measure.clone(), column.unit);
    let mut measured = |side: usize| {
        let table = &mut tables[side];
        let is_recorded = was_recorded(&table.session.run, &measure);
        table.main = if side == leader {
            choices[side]
        } else if has_measure(&table.session.run, &measure) {
            columns::main(&table.scopes, Some(&measure))?
        } else {
            choices[side].filter(|&own| !is_recorded && table.scopes.columns[own].unit == unit)
        };
        anyhow::Ok(match table.main {
            Some(_) => table
                .additive_sides()
                .map(|(inclusive, exclusive)| Measured::Columns(inclusive, exclusive))?,
            None if is_recorded => Measured::Zero,
            None => Measured::Unknown,
        })
    };
    Ok([measured(0)?, measured(1)?])
}

fn has_measure(run: &Run, name: &str) -> bool {
    run.metric_named(name).is_some()
        || run.stored.iter().flat_map(|stored| &stored.columns).any(|column| column.measure == name)
}
