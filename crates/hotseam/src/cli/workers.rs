use super::inputs::Inputs;
use super::output::Output;
use crate::model::Needs;

/// Parallel loops, Spark stages and thread pools: who worked and who waited
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hotseam workers my-run\n  hotseam workers recording.jfr console.log --json"
)]
pub struct Args {
    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    inputs: Inputs,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    let session = args.inputs.open(Needs::JOIN)?;
    args.output.print(&session.workers(), &session.warnings())
}
