use super::inputs::Inputs;
use super::output::Output;
use crate::analysis::answers::digest::digests;
use crate::analysis::facts::codegen::codegen;
use crate::analysis::facts::jit;
use crate::model::Needs;

/// What generating code cost, and what each generated class cost when it ran
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hotseam codegen my-run\n  hotseam codegen recording.jfr statistics.txt")]
pub struct Args {
    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    inputs: Inputs,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    let run = args.inputs.open(Needs::JOIN)?;
    args.output.print(&codegen(&run, &digests(&run, &jit::join(&run))), &run.warnings())
}
