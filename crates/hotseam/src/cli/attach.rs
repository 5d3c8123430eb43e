/// Record a running JVM, then report
#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("attach is not built yet")
}
