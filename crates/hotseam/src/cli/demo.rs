use super::output::Output;
use crate::analysis::report::report;
use crate::formats::Opener;
use crate::model::Needs;

/// A real recording and JIT log of `examples/java`; `scripts/make-demo` remakes them.
const DEMO: &[u8] = include_bytes!("../../demo/demo.zip");

/// Report on a recording that comes with hotseam; needs no JDK
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: Output,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    let run = Opener::new(Needs::JOIN).stream(DEMO, "demo")?;
    args.output.print(&report(&run, false, &[]), &run.warnings())
}
