//! The arguments that every reading command shares.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::filters::Filters;
use super::output;
use crate::analysis::digest::{Purpose, digest};
use crate::analysis::views::Hiding;
use crate::formats::{Fleet, Opener, hpctoolkit, is_profile};
use crate::model::{Needs, Run};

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
#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Reading {
    /// Class folders and jars, as for `java`, for method sizes and source files
    #[arg(long, visible_alias = "class-path", value_name = "PATH")]
    classpath: Vec<String>,

    #[command(flatten)]
    pub filters: Filters,
}

impl Inputs {
    pub fn open(&self, needs: Needs) -> anyhow::Result<Run> {
        let filter = self.reading.filters.filter();
        let needs = Needs {
            timeline: needs.timeline || filter.by_time(),
            threads: needs.threads || filter.by_thread(),
            flat: needs.flat && filter.keeps_all(),
            ..needs
        };
        let mut run = open(&self.paths, &if needs.runtime { self.class_path() } else { Vec::new() }, needs)?;
        filter.apply(&mut run).inspect_err(|_| output::warn_of(&run.warnings()))?;
        Ok(run)
    }

    /// For the commands that show only sums. Of large files, each process is digested as soon as it is read.
    pub fn open_for_sums(&self) -> anyhow::Result<Run> {
        // A time window counts from the start of the whole input, which no part knows.
        let is_unfiltered = self.reading.filters.filter().keeps_all();
        match is_unfiltered.then(|| Fleet::of_large_files(&self.paths)).flatten() {
            Some(fleet) => self.digest_each(fleet, Needs::JOIN, Purpose::Part),
            None => self.open(Needs::JOIN),
        }
    }

    /// With many files, each process is digested as soon as it is read. `None` for few.
    pub fn open_fleet(&self, needs: Needs, purpose: Purpose) -> Option<anyhow::Result<Run>> {
        Fleet::of_many_files(&self.paths).map(|fleet| self.digest_each(fleet, needs, |_| purpose))
    }

    fn digest_each(
        &self,
        fleet: Fleet,
        needs: Needs,
        purpose: impl Fn(usize) -> Purpose + Sync,
    ) -> anyhow::Result<Run> {
        let (filter, refusal) = (self.reading.filters.filter(), OnceLock::new());
        // A filter need not fit every process.
        let reduce = |mut run: Run, number| match filter.apply(&mut run) {
            Err(misfit) if !run.is_empty() => {
                refusal.get_or_init(|| misfit);
                let left_out = run.processes.len().max(1) as u64;
                let mut warnings = run.only_warnings();
                warnings.count_loss(
                    left_out,
                    "processes left out of all shares because the filter fits nothing in them",
                );
                warnings
            }
            _ => digest(run, purpose(number)),
        };
        let run = with_progress(None, |progress| {
            Opener { needs, class_path: &self.class_path(), progress }.open_fleet(fleet, reduce)
        })?;
        run.map_err(|error| refusal.into_inner().map_or(error.into(), Into::into))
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
        let is_target = |file: Metadata| (file.dev(), file.ino()) == (target.dev(), target.ino());
        let holds_target = |input: &PathBuf| {
            if input.as_os_str() == "-" {
                return target.is_file() && std::fs::metadata("/dev/stdin").is_ok_and(is_target);
            }
            let root = Path::new(".").join(hpctoolkit::database_of(input).unwrap_or(input));
            walkdir::WalkDir::new(root).follow_links(true).into_iter().flatten().any(|entry| {
                entry.path().metadata().is_ok_and(is_target)
                    && (entry.depth() == 0 || is_profile(entry.path()))
            })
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

pub fn open(paths: &[PathBuf], class_path: &[PathBuf], needs: Needs) -> anyhow::Result<Run> {
    let size = |path: &PathBuf| path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
    Ok(with_progress(paths.iter().map(size).sum(), |progress| {
        Opener { needs, class_path, progress }.open(paths)
    })??)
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
