//! The arguments that every reading command shares.

use std::path::{Path, PathBuf};

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::filters::Filters;
use super::output;
use crate::analysis::account;
use crate::analysis::answers::digest::{Keep, reduce};
use crate::analysis::facts::jit::execution_metric;
use crate::analysis::views::Hiding;
use crate::analysis::views::filter::outline;
use crate::analysis::views::{allocations, kept_part, same_run};
use crate::formats::{Groups, Opener, format_names, hpctoolkit, is_profile, start_of_recordings};
use crate::model::{Metric, Needs, PatternRule, Run, Sampler, Time, measures};
use crate::render::text::printable;

/// A read that ends sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(300);

#[derive(clap::Args)]
pub struct Inputs {
    /// Run folders, recordings, JIT logs, engine output, traces or other profiles; `-` is standard input
    #[arg(required = true, value_name = "INPUT")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

/// How inputs are read, whichever they are.
#[derive(Clone, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Reading {
    /// Class folders and jars, as for `java`, for method sizes and source files
    #[arg(long, visible_alias = "class-path", value_name = "PATH")]
    classpath: Vec<String>,

    /// The packages or classes that are your own code, such as com.shop [default: all but known libraries]
    #[arg(long, value_name = "PREFIX", value_delimiter = ',')]
    mine: Vec<String>,

    /// A YAML file of your own rules, in the form of the built-in ones
    #[arg(long, value_name = "FILE", value_parser = read_rules)]
    rules: Option<Rules>,

    /// The format of the files, where their content does not tell
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = format_names())]
    input_format: Option<String>,

    #[command(flatten)]
    pub filters: Filters,
}

#[derive(Clone)]
struct Rules(Vec<PatternRule>);

fn read_rules(path: &str) -> anyhow::Result<Rules> {
    let text = std::fs::read_to_string(path)?;
    let rules = serde_saphyr::from_str(&text)
        .map_err(|error| anyhow::anyhow!("{}", printable(&error.without_snippet().to_string())))?;
    Ok(Rules(rules))
}

impl Inputs {
    pub fn rules(&self) -> Vec<PatternRule> {
        self.reading.rules.clone().map_or(Vec::new(), |rules| rules.0)
    }

    pub fn open(&self, needs: Needs) -> anyhow::Result<Run> {
        let filter = self.reading.filters.filter();
        let needs = Needs {
            timeline: needs.timeline || filter.by_time(),
            threads: needs.threads || filter.by_thread(),
            flat: needs.flat && filter.keeps_all(),
            format: self.format(),
            ..needs
        };
        let needs = if filter.states.is_empty() { needs } else { needs.with_time_account() };
        let class_path = if needs.runtime { self.class_path() } else { Vec::new() };
        let read = |needs| open(&self.paths, &class_path, &self.reading.mine, needs);
        let may_skip = needs.running_code_only
            && filter.by_time_alone()
            && self.paths.iter().all(|path| path.is_file() || path.is_dir());
        let in_window = may_skip.then(|| start_of_recordings(&self.paths)).flatten().and_then(|start| {
            let [from, to] = [filter.from.unwrap_or(0), filter.to.unwrap_or(Time::MAX)]
                .map(|time| start.saturating_add(time));
            let run = read(Needs { window: Some((from, to)), ..needs }).ok()?;
            // Otherwise the window counts from another start, or another metric is the main one.
            (run.span()?.0 == start && run.metric(*run.metrics_by_rank().first()?).name == measures::CPU)
                .then_some(run)
        });
        let mut run = in_window.map_or_else(|| read(needs), Ok)?;
        run.rules = self.rules();
        filter.resolve(&run).inspect_err(|_| output::warn_of(&run.warnings()))?.apply(&mut run);
        Ok(run)
    }

    /// With `groups`, only a few processes are whole at a time. That saves memory, and changes no answer.
    pub fn open_in_groups(&self, groups: Option<Groups>, needs: Needs, keep: Keep) -> anyhow::Result<Run> {
        let Some(groups) = groups.filter(|_| self.format().is_none()) else { return self.open(needs) };
        let read = |each: &(dyn Fn(Run) -> Run + Sync)| {
            anyhow::Ok(with_progress(None, |progress| {
                Opener::with(needs, &self.class_path(), progress).open_groups(&groups, |mut run: Run| {
                    run.symbols.set_users_code(&self.reading.mine);
                    kept_part::narrow(&mut run);
                    allocations::drop_earlier_bytes(&mut run);
                    run.rules = self.rules();
                    account::add(&mut run);
                    each(run)
                })
            })??)
        };
        // A window counts from the start of the whole input, and a pattern is held against all its names.
        let filter = self.reading.filters.filter();
        let selection = filter.resolve(&if filter.keeps_all() { Run::default() } else { read(&outline)? })?;
        let judged_by = |metric: Option<&Metric>| {
            read(&|mut run| {
                selection.apply(&mut run);
                metric.into_iter().for_each(|metric| _ = run.intern_metric(metric.clone()));
                reduce(run, keep)
            })
        };
        // One measure of running code holds for all processes, and is known only once all were read.
        let run = judged_by(None)?;
        let metric = execution_metric(&run).map(|metric| run.metric(metric).clone());
        let mut used = run.digests.processes.iter().filter_map(|process| process.execution_metric.as_ref());
        if used.all(|name| metric.as_ref().is_some_and(|metric| metric.name == *name)) {
            return Ok(run);
        }
        drop(run);
        judged_by(metric.as_ref())
    }

    fn format(&self) -> Option<&'static str> {
        let named = self.reading.input_format.as_ref()?;
        format_names().into_iter().find(|name| name.eq_ignore_ascii_case(named))
    }

    fn class_path(&self) -> Vec<PathBuf> {
        self.reading.classpath.iter().flat_map(std::env::split_paths).flat_map(expand_wildcard).collect()
    }

    /// The patterns of the rows to leave out, for the commands that move no cost.
    pub fn hidden(&self) -> Vec<&str> {
        self.reading
            .filters
            .hidden()
            .filter(|&(_, hiding)| hiding != Hiding::Descendants)
            .map(|(text, _)| text)
            .collect()
    }

    pub fn refuse_to_replace(&self, output: &Path) -> anyhow::Result<()> {
        let Ok(target) = output.metadata() else { return Ok(()) };
        let is_target = |file: &Path| output::is_same_file(file, output);
        let holds_target = |input: &PathBuf| {
            if input.as_os_str() == "-" {
                return target.is_file() && is_target(Path::new("/dev/stdin"));
            }
            let root = Path::new(".").join(hpctoolkit::database_of(input).unwrap_or(input));
            walkdir::WalkDir::new(root)
                .follow_links(true)
                .into_iter()
                .flatten()
                .any(|entry| is_target(entry.path()) && (entry.depth() == 0 || is_profile(entry.path())))
        };
        anyhow::ensure!(
            !self.paths.iter().any(holds_target),
            "{} is an input; choose another place to write",
            output.display()
        );
        Ok(())
    }
}

/// `lib/*` stands for the jars in `lib`.
fn expand_wildcard(entry: PathBuf) -> Vec<PathBuf> {
    let folder = entry.parent().filter(|_| entry.ends_with("*")).map(|folder| Path::new(".").join(folder));
    let Some(listing) = folder.and_then(|folder| folder.read_dir().ok()) else { return vec![entry] };
    let is_jar =
        |path: &PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar"));
    let mut jars: Vec<_> = listing.flatten().map(|file| file.path()).filter(is_jar).collect();
    jars.sort();
    jars
}

pub fn open(
    paths: &[PathBuf],
    class_path: &[PathBuf],
    users_code: &[String],
    needs: Needs,
) -> anyhow::Result<Run> {
    let size = |path: &PathBuf| path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
    let mut run = with_progress(paths.iter().map(size).sum(), |progress| {
        Opener::with(needs, class_path, progress).open(paths)
    })??;
    run.symbols.set_users_code(users_code);
    if needs.runtime {
        same_run::warn_of_another(&mut run);
    }
    kept_part::narrow(&mut run);
    allocations::drop_earlier_bytes(&mut run);
    if needs.runtime
        || run.processes.iter().any(|process| process.series_from(Sampler::ThreadDumps).is_some())
    {
        account::add(&mut run);
    }
    Ok(run)
}

fn with_progress<T>(total: Option<u64>, read: impl FnOnce(&(dyn Fn(u64) + Sync)) -> T) -> anyhow::Result<T> {
    let template = if total.is_some() {
        "reading {bar:30} {bytes} of {total_bytes}"
    } else {
        "reading {spinner} {bytes}"
    };
    let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
        .with_style(ProgressStyle::with_template(template)?);
    let (started, shown) = (Instant::now(), std::sync::Once::new());
    let progress = |bytes| {
        if started.elapsed() > PATIENCE {
            shown.call_once(|| bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
        bar.inc(bytes);
    };
    let outcome = read(&progress);
    bar.finish_and_clear();
    Ok(outcome)
}
