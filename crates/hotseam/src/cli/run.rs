use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use super::sampling::{self, SamplingArgs};
use super::{native, output, recorded};
use crate::record::{self, Budget, CannotStart, Engine, Options};

/// Record every JVM that a command starts, or with --native any program, then report
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hotseam run -- java -jar app.jar\n  hotseam run -o my-run --no-jit-log -- ./start.sh\n  hotseam run --native -- mpirun -n 4 ./solver"
)]
pub struct Args {
    /// A new or empty folder for the run [default: hotseam-runs/<date-time>]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Also sample every process with Linux's perf. Use it for C, C++, Fortran, Rust and MPI, or to see the native code that a JVM runs
    #[arg(long)]
    native: bool,

    /// The most disk space that the recording may use, such as 50M. A long run keeps only its latest part
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = size)]
    max_size: Budget,

    /// Record without the JVM's log of what it compiles. That costs less, but hotseam then cannot tell why the JIT left some calls slow
    #[arg(long)]
    no_jit_log: bool,

    /// Do not instrument the hottest methods. Their calls are then not counted, and repeated or growing work is not found
    #[arg(long)]
    no_probes: bool,

    /// Make each JVM wait before `main` until JFR has started. That adds up to a second, and suits a very short program
    #[arg(long, conflicts_with_all = ["delay", "no_sampler"])]
    wait_for_jfr: bool,

    /// Leave out each JVM's first seconds, such as 20s of warm-up
    #[arg(long, value_name = "TIME", value_parser = sampling::delay)]
    delay: Option<Duration>,

    #[command(flatten)]
    sampling: SamplingArgs,

    /// Count the calls of these methods exactly, as in 'pkg.Class::method;pkg.Other'. It needs JDK 25, and slows those methods
    #[arg(long, value_name = "FILTER", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    count_calls: Option<String>,

    /// Record each call of these methods with its stack, so that `graph` can show call counts. The filter is as for --count-calls. It needs JDK 25
    #[arg(long, value_name = "FILTER", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    trace: Option<String>,

    /// Also switch on the engine's statistics and logs, and keep a copy of its output
    #[arg(long, value_enum)]
    engine: Option<EngineName>,

    /// The command: java, or any script or tool that starts the program
    #[arg(value_name = "CMD", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

const SHARED_BY_RANKS: &str = "hotseam-ranks";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum EngineName {
    Systemds,
    Spark,
}

fn size(text: &str) -> Result<Budget, String> {
    let bytes = text.trim().parse::<bytesize::ByteSize>().ok().filter(|size| size.0 >= Budget::LEAST.0);
    bytes.map(|size| Budget(size.0)).ok_or("expected a size of 4M or more, such as 50M or 2G".into())
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let Args {
        out,
        native,
        max_size,
        no_jit_log,
        no_probes,
        wait_for_jfr,
        delay,
        sampling,
        count_calls,
        trace,
        engine,
        command,
    } = args;
    let engine = engine.map(|name| if name == EngineName::Spark { Engine::Spark } else { Engine::SystemDs });
    // A launcher starts one hotseam for each rank, and all share the folder.
    let (rank, shared) =
        (record::own_rank().filter(|_| native), out.clone().unwrap_or(SHARED_BY_RANKS.into()));
    let out = rank.map(|rank| shared.join(format!("rank-{rank}"))).or(out);
    let options = Options {
        command,
        out,
        native,
        no_jit_log,
        no_probes,
        wait_for_jfr,
        max_size,
        sampling: sampling.after(delay),
        count_calls,
        trace,
        engine,
        ..Options::default()
    };
    let perf = native.then(|| native::Sampling::start(&options)).transpose()?;
    let mut recorded = match record::record(&options) {
        Ok(recorded) => recorded::without_secrets(recorded),
        Err(error) => {
            let failure: CannotStart = error.downcast()?;
            output::tell("error", &failure.to_string());
            return Ok(ExitCode::from(failure.exit_status()));
        }
    };
    perf.into_iter().for_each(|perf| perf.add_to(&mut recorded));
    if let Some(rank) = rank {
        if rank == 0 {
            output::warn_of(&recorded.manifest.warnings);
            output::tell(
                "run folder",
                &format!(
                    "{0}; when every rank has ended, read it with `hotseam report {0}`",
                    shared.display()
                ),
            );
        }
        return Ok(ExitCode::from(recorded.exit_status));
    }
    // The status stays the program's, whatever becomes of the report.
    if recorded.manifest.processes.is_empty() {
        output::warn_of(&recorded.manifest.warnings);
    } else if let Err(error) = recorded::report_on(&mut recorded, recorded::show) {
        output::tell("error", &format!("{error:#}"));
        output::warn_of(&recorded.manifest.warnings);
    }
    if recorded.folder.exists() {
        output::tell("run folder", &recorded.folder.display().to_string());
    }
    Ok(ExitCode::from(recorded.exit_status))
}
