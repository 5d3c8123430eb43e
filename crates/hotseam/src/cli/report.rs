use super::inputs::Inputs;
use super::output::Output;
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

    #[command(flatten)]
    output: Output,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    let run = args.inputs.open(Needs::JOIN)?;
    args.output.print(&report(&run, args.all, &args.inputs.hidden()), &run.warnings())
}
