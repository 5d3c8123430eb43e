use std::path::PathBuf;

use super::output::Output;
use super::page;
use crate::analysis::account;
use crate::analysis::answers::report::report;
use crate::formats::Opener;
use crate::model::Needs;

/// A real recording, JIT log and thread samples of `examples/java/Demo.java`; `scripts/make-demo` remakes them.
const DEMO: &[u8] = include_bytes!("../../demo/demo.zip");

/// Report on a recording that comes with hotseam; needs no JDK
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hotseam demo\n  hotseam demo --html demo.html")]
pub struct Args {
    /// Where to write the page [default: a new file in the temporary folder]
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    #[command(flatten)]
    output: Output,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    let mut run = Opener::new(Needs::JOIN).stream(DEMO, "demo")?;
    account::add(&mut run);
    let report = report(&run, false, &[]);
    args.output.print(&report, &run.warnings())?;
    page::write(&mut run, &report, None, &args.html.map_or_else(page::temporary_path, Ok)?)
}
