//! The arguments that every reading command shares.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::formats::Opener;
use crate::model::{Needs, Run};

/// A read that ends sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(300);

#[derive(clap::Args)]
pub struct Inputs {
    /// Recordings, JIT logs, run folders or other folders; `-` is standard input
    #[arg(required = true, value_name = "INPUT")]
    pub paths: Vec<PathBuf>,

    /// Class folders and jars, as for `java`, for method sizes and source files
    #[arg(long, visible_alias = "class-path", value_name = "PATH")]
    classpath: Vec<String>,
}

impl Inputs {
    pub fn open(&self, needs: Needs) -> anyhow::Result<Run> {
        let class_path: Vec<_> =
            self.classpath.iter().flat_map(std::env::split_paths).flat_map(expand_wildcard).collect();
        open(&self.paths, if needs.runtime { &class_path } else { &[] }, needs)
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
    let total = paths.iter().map(size).sum::<Option<u64>>();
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
    let run = Opener { needs, class_path, progress: &progress }.open(paths);
    bar.finish_and_clear();
    Ok(run?)
}
