use std::process::ExitCode;

/// Record every JVM that a command starts, then report
#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_args: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("recording is not built yet")
}
