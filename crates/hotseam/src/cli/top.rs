use super::inputs::Inputs;
use super::output::Output;
use super::views::Metrics;
use crate::analysis::views::columns;
use crate::analysis::views::top::{top, top_of_scopes};
use crate::model::Needs;

/// The costliest methods: by themselves (exclusive), and with what they call (inclusive)
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hotseam top recording.jfr --metric alloc\n  hotseam top hpctoolkit-database --list-metrics\n  hotseam top hpctoolkit-database --columns 'GKER*' --spread"
)]
pub struct Args {
    /// How many rows to show; 0 shows all
    #[arg(long, short = 'n', default_value_t = 25, value_name = "N")]
    limit: usize,

    /// List the input's metrics with their numbers and totals
    #[arg(long)]
    list_metrics: bool,

    /// Show how each procedure's exclusive cost is spread over threads and ranks, with the outlier
    #[arg(long)]
    spread: bool,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    inputs: Inputs,

    #[command(flatten)]
    metrics: Metrics,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    let Args { limit, spread, output, inputs, metrics, .. } = &args;
    let edits_tree = inputs.reading.filters.hidden().next().is_some();
    let needs = Needs {
        threads: *spread,
        frame_detail: edits_tree,
        flat: !spread && metrics.need_no_tree(inputs),
        ..Needs::default()
    };
    let mut run = metrics.open(inputs, if args.list_metrics { needs.with_time_account() } else { needs })?;

    if let Some(metric) = metrics.of_plain_samples(&run, inputs).filter(|_| !spread && !args.list_metrics) {
        return output.print(&top(&run, Some(metric), *limit), &run.warnings());
    }
    let table = metrics.table(&mut run, inputs, needs)?;
    if args.list_metrics {
        return output.print(&columns::list(&table.scopes, &run.symbols), &run.warnings());
    }
    output.print(
        &top_of_scopes(&table.scopes, &run.symbols, table.main, &table.extra, *spread, *limit),
        &run.warnings(),
    )
}
