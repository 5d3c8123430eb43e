use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::filters::duration_ns;
use super::output::{self, Output};
use super::recorded;
use super::sampling::{self, SamplingArgs};
use crate::record::attach::{self, Options, RunningJvm};
use crate::render::json;
use crate::render::text::printable;

/// Record a running JVM, then report
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hotseam attach\n  hotseam attach 4711 --duration 1m --classpath app.jar"
)]
pub struct Args {
    /// The JVM's process id. Without it, the running JVMs are listed
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pid: Option<u32>,

    /// How long to record, such as 10s or 2m. Ctrl-C ends it early
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = positive_duration, requires = "pid")]
    duration: Duration,

    /// A new or empty folder for the run [default: hotseam-runs/<date-time>]
    #[arg(short, long, value_name = "DIR", requires = "pid")]
    out: Option<PathBuf>,

    /// The program's class path, as for `java`. hotseam reads the sizes of methods from it
    #[arg(long, visible_alias = "class-path", value_name = "PATH", requires = "pid")]
    classpath: Vec<String>,

    /// Wait this long before recording, for example 20s to skip warm-up
    #[arg(long, value_name = "TIME", value_parser = sampling::delay, requires = "pid")]
    delay: Option<Duration>,

    #[command(flatten)]
    sampling: SamplingArgs,

    #[command(flatten)]
    output: Output,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    let Args { pid, duration, out, classpath, delay, sampling, output } = args;
    let Some(pid) = pid else { return list(&output) };
    let announce =
        || output::tell("recording", &format!("process {pid} for {duration:?}; Ctrl-C ends it early"));
    std::thread::sleep(delay.unwrap_or_default());
    let options = Options { pid, duration, sampling: sampling.after(None), out, class_path: classpath };
    let mut recorded = recorded::without_secrets(attach::record(&options, announce)?);
    let reported =
        recorded::report_on(&mut recorded, |session, report| output.print(report, &session.warnings()));
    output::tell("run folder", &recorded.folder.display().to_string());
    reported.map(drop)
}

fn list(output: &Output) -> anyhow::Result<()> {
    #[derive(Serialize)]
    struct Answer {
        jvms: Vec<RunningJvm>,
    }

    let (jvms, warnings) = attach::running_jvms()?;
    output::write_to("-".as_ref(), |out| {
        if output.json {
            return json::write(out, &Answer { jvms }, &warnings);
        }
        if jvms.is_empty() {
            return writeln!(out, "No running JVM was found.");
        }
        writeln!(out, "{:>7}  program", "pid")?;
        jvms.iter().try_for_each(|jvm| {
            writeln!(out, "{:>7}  {}", jvm.pid, printable(jvm.program.as_deref().unwrap_or("?")))
        })
    })?;
    output::warn_of(&warnings);
    Ok(())
}

fn positive_duration(text: &str) -> Result<Duration, String> {
    match duration_ns(text)? {
        0 => Err("expected a time above zero".into()),
        nanoseconds => Ok(Duration::from_nanos(nanoseconds.unsigned_abs())),
    }
}
