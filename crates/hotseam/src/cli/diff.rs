use std::path::PathBuf;

use super::inputs::{Inputs, Reading};
use super::output::{self, Output};
use super::page;
use super::views::Metrics;
use crate::analysis::answers::diff::{Diff, Side, diff};
use crate::analysis::answers::digest::Keep;
use crate::analysis::answers::report::report;
use crate::formats::Groups;
use crate::model::{Needs, Run};
use crate::render;

/// What changed between two runs: costs, what the JIT did, and findings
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
        page::write_with_changes(&mut after, &report, &diff, path)?;
    }
    diff.keep_rows(args.limit);
    args.output.print(&diff, &warnings)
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
    let table = |run: &mut Run, inputs, metric| {
        // The table takes a stored tree out of its run, which is wanted whole afterwards.
        let stored = run.stored.clone();
        let table =
            Metrics { metric, columns: Vec::new(), derive: Vec::new() }.table(run, inputs, Needs::JOIN)?;
        run.stored = stored;
        anyhow::Ok((table.additive_sides()?, table.scopes))
    };
    let (old_columns, old_scopes) = table(&mut before, inputs[0], metric.clone())?;
    let measure = &old_scopes.columns[old_columns.0].measure;
    let shared = Some(measure.clone()).filter(|measure| has_measure(&after, measure));
    let (new_columns, new_scopes) = table(&mut after, inputs[1], shared.or(metric))?;
    let new_measure = &new_scopes.columns[new_columns.0].measure;
    if new_measure != measure {
        after.warn(format!("the two have different measures, so {measure} is compared with {new_measure}"));
    }
    let diff =
        diff(&[Side::new(&before, &old_scopes, old_columns), Side::new(&after, &new_scopes, new_columns)])?;
    Ok((diff, [before, after]))
}

fn has_measure(run: &Run, name: &str) -> bool {
    run.metric_named(name).is_some()
        || run.stored.iter().flat_map(|stored| &stored.columns).any(|column| column.measure == name)
}
