use std::ffi::OsString;
use std::path::PathBuf;

use crate::record::trials::stopwatch;

/// Started by `prove` and `tune`, to time one run
#[derive(clap::Args)]
pub struct Args {
    result: PathBuf,
    #[arg(last = true)]
    command: Vec<OsString>,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    stopwatch::serve(&args.result, &args.command)
}
