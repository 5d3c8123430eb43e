//! What `prove` and `tune` share: one recorded run, and then rounds of timed ones.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use regex_lite::Regex;

use super::filters::duration_ns;
use super::output;
use crate::analysis::answers::proof::{Cost, Rounds};
use crate::formats::input::figure;
use crate::model::Time;
use crate::record::trials::runner::Runner;
use crate::record::{self, Options, Recorded};

const FLAGS_UNSEEN: &str =
    "no JVM said that it got the flags: the command hides its stderr, or clears _JAVA_OPTIONS";
/// The flag that uses an archive of classes, and the one that makes it.
const ARCHIVES: [(&str, &str); 2] =
    [("-XX:SharedArchiveFile=", "-XX:ArchiveClassesAtExit="), ("-XX:AOTCache=", "-XX:AOTCacheOutput=")];

#[derive(clap::Args)]
#[group(id = "bench")]
#[command(about = None, long_about = None)]
pub struct Args {
    /// Compare a number that the command prints, in place of its elapsed time. The regex's first group captures it, as in 'took (\S+) ms'
    #[arg(long, value_name = "REGEX", value_parser = Regex::new)]
    measure: Option<Regex>,
    /// A higher number is better, as for a throughput or a score
    #[arg(long, requires = "measure")]
    higher_is_better: bool,
    /// Fail a run that takes longer than this [default: 20 times as long as the recorded run, plus a minute]
    #[arg(long, value_name = "TIME", value_parser = duration_ns)]
    timeout: Option<Time>,
    /// A new or empty folder for the recorded run [default: hotseam-runs/<date-time>]
    #[arg(short, long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The command. It is run many times with no standard input, and must do the same work each time
    #[arg(value_name = "CMD", required = true, trailing_var_arg = true)]
    pub command: Vec<OsString>,
}

impl Args {
    pub fn measure(&self) -> String {
        self.measure.as_ref().map_or("wall", Regex::as_str).into()
    }
}

/// Also gives how long it took.
pub fn record(command: &[OsString], out: Option<PathBuf>) -> Result<(Recorded, Duration)> {
    let start = Instant::now();
    // This run only looks for causes, so it can afford to see a short program whole.
    let options = Options {
        command: command.to_vec(),
        out,
        unattended: true,
        wait_for_jfr: true,
        ..Options::default()
    };
    let recorded = super::recorded::without_secrets(record::record(&options)?);
    let (folder, status) = (recorded.folder.display(), recorded.exit_status);
    ensure!(
        status == 0,
        "the command ended with status {status}, so there is nothing to compare; its run folder is {folder}"
    );
    Ok((recorded, start.elapsed()))
}

/// A command, and the flags to add.
pub type Variant<'v> = (&'v [OsString], &'v [String]);

pub struct Race<'r> {
    /// The others are measured against the first.
    pub variants: Vec<Variant<'r>>,
    pub most_rounds: usize,
    /// Whether a variant with these rounds gets another.
    pub goes_on: &'r dyn Fn(&[[Cost; 2]]) -> bool,
    /// No run begins that would end after it, and one that takes far longer than the first variant's is stopped.
    pub deadline: Option<Instant>,
}

pub struct Bench<'a> {
    args: &'a Args,
    runner: Runner,
    limit: Duration,
    /// Of the latest run that others were measured against.
    pub usual: Duration,
    pub warnings: Vec<String>,
}

impl<'a> Bench<'a> {
    pub fn new(args: &'a Args, recorded: Duration) -> Result<Self> {
        let limit = args
            .timeout
            .map_or(recorded * 20 + Duration::from_secs(60), |limit| Duration::from_nanos(limit as u64));
        Ok(Self { args, runner: Runner::start()?, limit, usual: recorded, warnings: Vec::new() })
    }

    pub fn is_interrupted(&mut self) -> bool {
        self.runner.is_interrupted()
    }

    /// Makes the archive of classes that a flag names, in the run folder, and points the flag at it.
    pub fn make_archive(&mut self, flags: &mut Vec<String>, folder: &Path) -> Result<()> {
        for (uses, makes) in ARCHIVES {
            let Some(position) = flags.iter().position(|flag| flag.starts_with(uses)) else { continue };
            let archive = std::path::absolute(folder)?.join(&flags.remove(position)[uses.len()..]);
            output::tell("plan", "one run to make the archive of classes");
            let timed = self.runner.run(
                &self.args.command,
                &[format!("{makes}{}", archive.display())],
                self.limit,
            )?;
            if timed.is_some() && archive.is_file() {
                flags.insert(position, format!("{uses}{}", archive.display()));
            } else if timed.is_some() {
                self.warnings.push("the JVM made no archive of classes, so none was tried".into());
            }
        }
        Ok(())
    }

    /// The rounds of each variant but the first. `printed` gets each run's variant and output.
    pub fn race(&mut self, race: &Race, mut printed: impl FnMut(usize, &str)) -> Result<Vec<Rounds>> {
        let mut all: Vec<Rounds> = vec![Ok(Vec::new()); race.variants.len() - 1];
        for round in 0..race.most_rounds {
            let is_in = |variant: &usize| {
                *variant == 0 || all[variant - 1].as_ref().is_ok_and(|so_far| (race.goes_on)(so_far))
            };
            let mut order = Vec::from_iter((0..race.variants.len()).filter(is_in));
            if order.len() == 1 || !self.has_time(2, race.deadline) {
                break;
            }
            output::tell("round", &format!("{} of at most {}", round + 1, race.most_rounds));
            // Each variant gets each place in the order, in case a run suffers from the one before it.
            let first = round % order.len();
            order.rotate_left(first);
            let (mut without, mut costs) = (None, Vec::new());
            for variant in order {
                let is_impatient = race.deadline.is_some() && variant > 0;
                let limit = if is_impatient {
                    self.limit.min(self.usual * 3 + Duration::from_secs(2))
                } else {
                    self.limit
                };
                if !self.has_time(1, race.deadline) {
                    break;
                }
                let Some(cost) =
                    self.run(race.variants[variant], limit, |output| printed(variant, output))?
                else {
                    break;
                };
                match (variant, cost) {
                    (0, Ok(cost)) => {
                        (without, self.usual) = (Some(cost), Duration::from_secs_f64(cost.wall_seconds))
                    }
                    (0, Err(failure)) => bail!("the command to compare with failed: {failure}"),
                    (_, Ok(cost)) => costs.push((variant, cost)),
                    (_, Err(failure)) => all[variant - 1] = Err(failure),
                }
            }
            for (variant, with) in costs {
                all[variant - 1]
                    .iter_mut()
                    .for_each(|rounds| rounds.extend(without.map(|without| [without, with])));
            }
        }
        Ok(all)
    }

    pub fn has_time(&mut self, runs: u32, deadline: Option<Instant>) -> bool {
        !self.is_interrupted()
            && deadline.is_none_or(|deadline| Instant::now() + self.usual * runs <= deadline)
    }

    fn run(
        &mut self,
        (command, flags): Variant,
        limit: Duration,
        printed: impl FnOnce(&str),
    ) -> Result<Option<Result<Cost, String>>> {
        let Some(timed) = self.runner.run(command, flags, limit)? else { return Ok(None) };
        if let Some(failure) = timed.failure {
            return Ok(Some(Err(failure)));
        }
        if !flags.is_empty()
            && !timed.shows_that_flags_arrived()
            && self.warnings.iter().all(|said| said != FLAGS_UNSEEN)
        {
            self.warnings.push(FLAGS_UNSEEN.into());
        }
        printed(&timed.output);
        let as_cost = |figure: f64| (figure, if self.args.higher_is_better { 1.0 / figure } else { figure });
        let figure =
            self.args.measure.as_ref().map(|pattern| figure::find(pattern, &timed.output).map(as_cost));
        let cost = |figure| Cost {
            wall_seconds: timed.usage.wall.as_secs_f64(),
            cpu_seconds: timed.usage.cpu.as_secs_f64(),
            peak_bytes: timed.usage.peak_bytes,
            figure,
        };
        Ok(Some(figure.transpose().map(cost)))
    }
}
