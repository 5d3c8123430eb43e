use std::path::{Path, PathBuf};

use anyhow::Context;

use super::inputs::{Inputs, Reading};
use super::output::{self, Output};
use super::page;
use super::views::{Metrics, Table};
use crate::analysis::answers::diff::{Diff, Measured, Side, diff};
use crate::analysis::answers::digest::Keep;
use crate::analysis::answers::page::Changes;
use crate::analysis::answers::report::report;
use crate::analysis::views::columns;
use crate::formats::{Groups, was_recorded};
use crate::model::{Needs, Run};
use crate::render;

/// What changed between two runs: their time, where it moved, and findings
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hotseam diff old-run new-run --html changes.html\n  hotseam diff old.jfr new.jfr --with-before old.log --with-after new.log --flame diff.svg"
)]
pub struct Args {
    /// A file or a folder
    before: PathBuf,
    /// A file or a folder
    after: PathBuf,
    /// Another file of the first run, such as its JIT log
    #[arg(long, value_name = "INPUT")]
    with_before: Vec<PathBuf>,
    /// Another file of the second run
    #[arg(long, value_name = "INPUT")]
    with_after: Vec<PathBuf>,
    /// The measure to compare, by name or number [default: the first run's main one]
    #[arg(long, short)]
    metric: Option<String>,
    /// How many procedures to show; 0 shows all
    #[arg(long, short = 'n', default_value_t = 15, value_name = "N")]
    limit: usize,
    /// Also write a differential flame graph as SVG
    #[arg(long, value_name = "FILE")]
    flame: Option<PathBuf>,
    /// Also write the page of the second run, with the changes
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    reading: Reading,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    let inputs = [(args.before, args.with_before), (args.after, args.with_after)]
        .map(|(first, more)| Inputs { paths: [vec![first], more].concat(), reading: args.reading.clone() });
    for path in args.flame.iter().chain(&args.html) {
        inputs.iter().try_for_each(|side| side.refuse_to_replace(path))?;
    }
    let needs = Needs { threads: args.html.is_some(), ..Needs::JOIN };
    let (mut diff, [before, mut after]) = compare(inputs.each_ref(), args.metric, needs)?;
    if let Some(path) = &args.flame {
        output::write_to(path, |out| render::flame::write(&diff.flame(), out))?;
    }
    let warnings = [before.warnings(), after.warnings()].concat();
    if let Some(path) = &args.html {
        let report = report(&after, false, &inputs[1].hidden());
        let names = inputs.each_ref().map(|side| side.paths[0].display().to_string());
        page::write_with_changes(&mut after, &report, Changes::new(&diff, names), path)?;
    }
    diff.keep_rows(args.limit);
    args.output.print(&diff, &warnings)
}

/// With the warnings of both.
pub fn of_folders(folders: [&Path; 2]) -> anyhow::Result<(Diff, Vec<String>)> {
    let inputs = folders.map(|folder| Inputs { paths: vec![folder.into()], reading: Reading::default() });
    let (diff, runs) = compare(inputs.each_ref(), None, Needs::JOIN)?;
    Ok((diff, runs.iter().flat_map(Run::warnings).collect()))
}

pub fn compare(
    inputs: [&Inputs; 2],
    metric: Option<String>,
    needs: Needs,
) -> anyhow::Result<(Diff, [Run; 2])> {
    // The page and hidden code need each frame's line and thread.
    let open = |inputs: &Inputs| {
        let may_reduce = !needs.threads && inputs.reading.filters.hidden().next().is_none();
        inputs.open_in_groups(
            may_reduce.then(|| Groups::of_large_files(&inputs.paths)).flatten(),
            needs,
            Keep::Stacks,
        )
    };
    let (mut before, mut after) = (open(inputs[0])?, open(inputs[1])?);
    let table = |run: &mut Run, inputs| {
        // The table takes a stored tree out of its run, which is wanted whole afterwards.
        let stored = run.stored.clone();
        let table =
            Metrics { metric: None, columns: Vec::new(), derive: Vec::new() }.table(run, inputs, Needs::JOIN);
        run.stored = stored;
        table
    };
    let mut tables = [table(&mut before, inputs[0])?, table(&mut after, inputs[1])?];
    let [old, new] = choose_measure(&mut tables, [&before, &after], metric.as_deref())?;
    if let [Some(old), Some(new)] =
        tables.each_ref().map(|table| Some(&table.scopes.columns[table.main?].measure))
        && old != new
    {
        after.warn(format!("the two have different measures, so {old} is compared with {new}"));
    }
    let diff =
        diff(&[Side::new(&before, &tables[0].scopes, old), Side::new(&after, &tables[1].scopes, new)])?;
    Ok((diff, [before, after]))
}

/// The first run that has the wanted measure names it. The other's own choice stands in only if it has the same unit.
fn choose_measure(
    tables: &mut [Table; 2],
    runs: [&Run; 2],
    wanted: Option<&str>,
) -> anyhow::Result<[Measured; 2]> {
    let choices = match tables.each_ref().map(|table| columns::main(&table.scopes, wanted)) {
        [Err(error), Err(_)] => return Err(error.into()),
        choices => choices.map(|choice| choice.ok().flatten()),
    };
    let named = (0..2).find_map(|side| Some((side, &tables[side].scopes.columns[choices[side]?])));
    let (leader, column) = named.context("the input has no samples and no other values")?;
    let (measure, unit) = (column.measure.clone(), column.unit);
    let mut measured = |side: usize| {
        let (table, is_recorded) = (&mut tables[side], was_recorded(runs[side], &measure));
        table.main = if side == leader {
            choices[side]
        } else if has_measure(runs[side], &measure) {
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
