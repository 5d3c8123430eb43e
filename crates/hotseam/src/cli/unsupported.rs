//! Stands in for the commands that record, which need Unix's signals and process groups.

/// Not on this system: recording needs Linux or macOS
#[derive(clap::Args)]
pub struct Args {
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    _ignored: Vec<std::ffi::OsString>,
}

pub fn execute<Outcome>(_: Args) -> anyhow::Result<Outcome> {
    anyhow::bail!(
        "recording needs Linux or macOS. Here, start java with -XX:StartFlightRecording=settings=profile,filename=app.jfr, and then run `hotseam report app.jfr`"
    )
}
