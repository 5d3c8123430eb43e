use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::record::{self, CannotStart, Options};

/// Record every JVM that a command starts, then report
#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder for the run [default: hotseam-runs/<date-time>]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Record without HotSpot's compilation log: lighter, but blind to receiver types and broken dependencies
    #[arg(long)]
    no_jit_log: bool,

    /// Count calls exactly, as in 'pkg.Class::method;pkg.Other'. Needs JDK 25, and slows those methods
    #[arg(long, value_name = "FILTER", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    count_calls: Option<String>,

    /// The command: java, or any script or tool that starts JVMs
    #[arg(value_name = "CMD", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let Args { out, no_jit_log, count_calls, command } = args;
    let recorded =
        match record::record(&Options { command, out, no_jit_log, count_calls, ..Options::default() }) {
            Ok(recorded) => recorded,
            Err(error) => {
                let failure: CannotStart = error.downcast()?;
                eprintln!("error: {failure}");
                return Ok(ExitCode::from(failure.exit_status()));
            }
        };
    for warning in &recorded.manifest.warnings {
        eprintln!("warning: {warning}");
    }
    eprintln!("The run is in {}", recorded.folder.display());
    Ok(ExitCode::from(recorded.exit_status))
}
