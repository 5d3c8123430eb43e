use std::path::PathBuf;

use crate::record::{Budget, watchdog};

/// Started by `run`, to keep its recording within bounds
#[derive(clap::Args)]
pub struct Args {
    folder: PathBuf,
    bytes: u64,
    command_pid: u32,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    watchdog::serve(args.folder, Budget(args.bytes), args.command_pid, super::recorded::mask_or_warn)
}
