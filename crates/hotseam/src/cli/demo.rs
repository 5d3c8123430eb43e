use std::path::PathBuf;

use super::output::Output;
use super::page;
use crate::session::Inputs;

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
    let session = Inputs::default().open_stream(DEMO, "demo")?;
    let report = session.report(false);
    args.output.print(&report, &session.warnings())?;
    page::write(session.into_page(&report), None, &args.html.map_or_else(page::temporary_path, Ok)?)
}
