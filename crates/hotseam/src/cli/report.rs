use std::path::PathBuf;

use super::inputs::Inputs;
use super::output::Output;
use super::page;
use crate::analysis::digest::Purpose;
use crate::analysis::report::report;
use crate::model::Needs;

/// Findings first, then hot methods with their JIT state
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hotseam report my-run\n  hotseam report recording.jfr hotspot.log --classpath app.jar --json"
)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,

    /// Also show findings under the 5% threshold
    #[arg(long)]
    all: bool,

    /// Also write the page: one HTML file that works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Put the source files of costly code from this folder into the page
    #[arg(long, value_name = "DIR", requires = "html")]
    source: Option<PathBuf>,

    #[command(flatten)]
    output: Output,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    args.html.iter().try_for_each(|path| args.inputs.refuse_to_replace(path))?;
    let (inputs, needs) = (&args.inputs, Needs { threads: args.html.is_some(), ..Needs::JOIN });
    let open_few = || if args.html.is_some() { inputs.open(needs) } else { inputs.open_for_sums() };
    let mut run = inputs.open_fleet(needs, Purpose::Fleet).unwrap_or_else(open_few)?;
    let report = report(&run, args.all, &args.inputs.hidden());
    args.output.print(&report, &run.warnings())?;
    args.html.iter().try_for_each(|path| page::write(&mut run, &report, args.source.as_deref(), path))
}
