use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{anyhow, ensure};
use regex_lite::Regex;

use super::filters::duration_ns;
use super::output::{self, Output};
use super::recorded;
use crate::analysis::answers::proof::{self, Cost, Idea, Proof, Trial};
use crate::analysis::wording::{counted, duration};
use crate::formats::figure;
use crate::model::Time;
use crate::record::{self, Options, trial};

/// Measure what each finding's flags gain: record once, then run with and without them in turn
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hotseam prove -- java -jar app.jar\n  hotseam prove --measure 'took (\\S+) ms' --flag -XX:+UseParallelGC -- ./bench.sh"
)]
pub struct Args {
    /// How many times to run the command with each set of flags, and without
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = clap::value_parser!(u16).range(2..))]
    runs: u16,
    /// Also try these JVM flags; each use is one trial
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, value_parser = flags)]
    flag: Vec<Flags>,
    /// Judge by the number that the command prints in this pattern's first group, and not by wall time
    #[arg(long, value_name = "REGEX", value_parser = Regex::new)]
    measure: Option<Regex>,
    /// That number is a rate or a score, and not a cost
    #[arg(long, requires = "measure")]
    higher_is_better: bool,
    /// Fail a run that takes longer [default: a minute more than 20 times the recorded run]
    #[arg(long, value_name = "TIME", value_parser = duration_ns)]
    timeout: Option<Time>,
    /// A new or empty folder for the recorded run [default: hotseam-runs/<date-time>]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    /// The command. It runs many times with no input, and should do the same work each time
    #[arg(value_name = "CMD", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

#[derive(Clone)]
struct Flags(Vec<String>);

fn flags(text: &str) -> Result<Flags, &'static str> {
    let flags = trial::flags_in(text);
    let are_flags = !flags.is_empty() && flags.iter().all(|flag| flag.starts_with('-'));
    are_flags.then_some(Flags(flags)).ok_or("expected JVM flags, such as -XX:+UseParallelGC")
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    output::tell(
        "plan",
        &format!("one recorded run; then {} runs with each set of flags, and as many without", args.runs),
    );
    let start = Instant::now();
    let mut recorded = record::record(&Options {
        command: args.command.clone(),
        out: args.out.clone(),
        unattended: true,
        ..Options::default()
    })?;
    let took = start.elapsed();
    let (run_folder, status) = (recorded.folder.display().to_string(), recorded.exit_status);
    ensure!(
        status == 0,
        "the command ended with status {status}, so there is nothing to compare; its run folder is {run_folder}"
    );
    ensure!(!recorded.manifest.processes.is_empty(), "{}", recorded.manifest.warnings.join("; "));
    let report = recorded::report_on(&mut recorded)?;

    let (mut ideas, untried) =
        proof::ideas(&report.findings, &Vec::from_iter(args.flag.iter().map(|flags| flags.0.clone())));
    let limit =
        args.timeout.map_or(took * 20 + Duration::from_secs(60), |limit| Duration::from_nanos(limit as u64));
    let (mut bench, mut trials) = (Bench { args: &args, limit, warnings: Vec::new() }, Vec::new());
    for idea in ideas.iter_mut().filter(|idea| idea.kind == "start-up") {
        bench.make_archive(&mut idea.jvm_flags, &recorded.folder)?;
    }
    if !ideas.is_empty() {
        let runs = usize::from(args.runs) * (ideas.len() + 1);
        let together = if ideas.len() > 1 {
            format!(", and {} more if several sets win", 2 * u32::from(args.runs))
        } else {
            String::new()
        };
        output::tell(
            "plan",
            &format!(
                "{}{together}; the recorded run took {}",
                counted(runs as f64, "run"),
                duration(took.as_nanos() as f64)
            ),
        );
        trials = bench.compare(ideas)?;
    }
    if let Some(idea) = proof::combined(&trials) {
        trials.extend(bench.compare(vec![idea])?);
    }
    let command_line =
        proof::best_flags(&trials).and_then(|flags| trial::line_to_paste(&args.command, flags));
    let measure = args.measure.as_ref().map_or("wall", Regex::as_str).into();
    args.output.print(&Proof { measure, trials, untried, command_line, run_folder }, &bench.warnings)
}

struct Bench<'a> {
    args: &'a Args,
    limit: Duration,
    warnings: Vec<String>,
}

impl Bench<'_> {
    /// Makes the archive of classes that a flag names, in the run folder, and points the flag at it.
    fn make_archive(&mut self, flags: &mut Vec<String>, folder: &Path) -> anyhow::Result<()> {
        const MADE_BY: [(&str, &str); 2] = [
            ("-XX:SharedArchiveFile=", "-XX:ArchiveClassesAtExit="),
            ("-XX:AOTCache=", "-XX:AOTCacheOutput="),
        ];
        for (uses, makes) in MADE_BY {
            let Some(position) = flags.iter().position(|flag| flag.starts_with(uses)) else { continue };
            let archive = std::path::absolute(folder)?.join(&flags.remove(position)[uses.len()..]);
            output::tell("plan", "one run to make the archive of classes");
            trial::run(&self.args.command, &[format!("{makes}{}", archive.display())], self.limit)?;
            if archive.is_file() {
                flags.insert(position, format!("{uses}{}", archive.display()));
            } else {
                self.warnings.push("the JVM made no archive of classes, so none was tried".into());
            }
        }
        Ok(())
    }

    fn compare(&mut self, ideas: Vec<Idea>) -> anyhow::Result<Vec<Trial>> {
        // The first is the command as it stands.
        let variants: Vec<&[String]> =
            [&[][..]].into_iter().chain(ideas.iter().map(|idea| &idea.jvm_flags[..])).collect();
        let mut costs: Vec<Result<Vec<Cost>, String>> = vec![Ok(Vec::new()); variants.len()];
        for round in 0..usize::from(self.args.runs) {
            if costs[1..].iter().all(Result::is_err) {
                break;
            }
            output::tell("round", &format!("{} of {}", round + 1, self.args.runs));
            // Each variant gets each place in the order, in case a run suffers from the one before it.
            for variant in (round..round + variants.len()).map(|turn| turn % variants.len()) {
                let Ok(so_far) = &mut costs[variant] else { continue };
                match self.run(variants[variant])? {
                    Ok(cost) => so_far.push(cost),
                    Err(failure) if variant == 0 => {
                        return Err(anyhow!("the command failed without any added flag: {failure}"));
                    }
                    Err(failure) => costs[variant] = Err(failure),
                }
            }
        }
        let without = costs.remove(0).unwrap_or_default();
        let paired =
            |with: Vec<Cost>| without.iter().zip(with).map(|(&without, with)| [without, with]).collect();
        Ok(ideas.into_iter().zip(costs).map(|(idea, with)| Trial::judge(idea, with.map(paired))).collect())
    }

    fn run(&mut self, flags: &[String]) -> anyhow::Result<Result<Cost, String>> {
        let timed = trial::run(&self.args.command, flags, self.limit)?;
        if !flags.is_empty() && !timed.shows_that_flags_arrived() && self.warnings.is_empty() {
            self.warnings.push(
                "no JVM said that it got the flags: the command hides its stderr, or clears _JAVA_OPTIONS"
                    .into(),
            );
        }
        let as_cost = |figure: f64| if self.args.higher_is_better { 1.0 / figure } else { figure };
        let figure = || {
            self.args
                .measure
                .as_ref()
                .map(|pattern| figure::find(pattern, &timed.output).map(as_cost))
                .transpose()
        };
        let cost = |figure| Cost {
            wall_seconds: timed.wall.as_secs_f64(),
            cpu_seconds: timed.cpu.as_secs_f64(),
            figure,
        };
        Ok(timed.failure.clone().map_or_else(|| figure().map(cost), Err))
    }
}
