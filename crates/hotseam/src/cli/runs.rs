//! Tells apart the runs that inputs hold, since a gate compares one run's time and not their sum.

use std::path::{Path, PathBuf};

use super::inputs::Inputs;
use crate::analysis::answers::diff::time::Timing;
use crate::analysis::answers::digest::Keep;
use crate::formats::{Groups, is_run_folder, members};
use crate::model::{Needs, OrderedSet};

/// A folder of run folders stands for them.
fn runs_in(path: &Path) -> Vec<PathBuf> {
    let below = if path.is_dir() && !is_run_folder(path) { members(path) } else { Vec::new() };
    let runs = Vec::from_iter(below.into_iter().flatten().filter(|member| is_run_folder(member)));
    if runs.is_empty() { vec![path.into()] } else { runs }
}

fn timing(inputs: &Inputs, paths: &[PathBuf]) -> Option<Timing> {
    let inputs = Inputs { paths: paths.into(), reading: inputs.reading.clone() };
    inputs.open_in_groups(Groups::of_large_files(paths), Needs::JOIN, Keep::Procedures).ok()?.timing()
}

/// Each run folder is a run, and so are other files that were recorded at the same time.
pub fn timings(inputs: &Inputs, of_the_whole: &Timing) -> Vec<Timing> {
    let can_be_reread = inputs.for_session().can_be_read_again();
    let all = inputs.paths.iter().filter(|_| can_be_reread).flat_map(|path| runs_in(path));
    let paths = OrderedSet::from_iter(all.flat_map(|path| path.canonicalize()));
    let mut runs: Vec<(Vec<PathBuf>, Timing)> = Vec::new();
    for path in paths.iter().filter(|_| paths.len() > 1) {
        let Some(own) = timing(inputs, std::slice::from_ref(path)) else { continue };
        let overlaps = |(files, other): &&mut (Vec<PathBuf>, Timing)| {
            !is_run_folder(path)
                && !is_run_folder(&files[0])
                && own.recorded.iter().any(|range| other.recorded.within(range) > 0.0)
        };
        match runs.iter_mut().find(overlaps) {
            Some((files, joint)) => {
                files.push(path.clone());
                *joint = timing(inputs, files).unwrap_or(own);
            }
            None => runs.push((vec![path.clone()], own)),
        }
    }
    if runs.len() > 1 {
        runs.into_iter().map(|(_, timing)| timing).collect()
    } else {
        vec![of_the_whole.clone()]
    }
}
