use super::inputs::Inputs;
use super::output::Output;
use crate::analysis::answers::digest::digests;
use crate::analysis::facts::jit;
use crate::analysis::facts::workers::workers;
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
    let run = args.inputs.open(Needs::JOIN)?;
    args.output.print(&workers(&run, &digests(&run, &jit::join(&run))), &run.warnings())
}
