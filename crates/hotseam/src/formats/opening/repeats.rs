//! Finds what was given twice: a link, a copy, a packed copy, or an export beside its recording.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hasher};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::files::{File, Place, files_of};
use crate::formats::input::pipeline::Pipeline;
use crate::formats::jvm::jfr;
use crate::formats::profilers::{folded, pprof, speedscope};
use crate::formats::stores::tables;
use crate::formats::{Source, read_source};
use crate::model::{Map, Needs, OrderedMap, Run, Unit, measures};

/// Of one input: by a file's name, the name of the one that stands for it.
pub type Repeats = Map<String, String>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Recording,
    /// Of a format to which hotseam exports.
    Export,
    Other,
}

fn hash_of(value: impl std::hash::Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// For each input. Of equal files the first is kept.
pub fn find(inputs: &[impl AsRef<Path>], pipeline: &Pipeline) -> Vec<Repeats> {
    let mut repeats = vec![Repeats::default(); inputs.len()];
    let files = files_of(inputs);
    if matches!(&files[..], [only] if !only.is_archive()) {
        return repeats;
    }
    let ask = |is_wanted: &(dyn Fn(&Place) -> bool + Sync), question: fn(Content) -> Option<(Kind, u64)>| {
        let mut answers = OrderedMap::default();
        let of_file = |file: &File| {
            file.ask(
                is_wanted,
                |source| question(Content::File(source)),
                |folder| question(Content::Folder(folder)),
            )
        };
        pipeline.for_each(&files, of_file, |found| answers.extend(found));
        answers
    };
    let starts = ask(&|_| true, start_of);
    let mut counts: Map<_, usize> = Map::default();
    starts.values().for_each(|&start| *counts.entry(start).or_default() += 1);
    let mut firsts = Map::default();
    for ((input, name), whole) in
        ask(&|place| starts.get(place).is_some_and(|start| counts[start] > 1), whole_of)
    {
        repeats[input].extend(firsts.get(&whole).cloned().map(|first| (name.clone(), first)));
        firsts.entry(whole).or_insert(name);
    }

    let is_kept = |place: &Place, kind| {
        starts.get(place).is_some_and(|start| start.0 == kind) && !repeats[place.0].contains_key(&place.1)
    };
    if starts.values().any(|start| start.0 == Kind::Recording) {
        let exports = ask(&|place| is_kept(place, Kind::Export), samples_of);
        let recordings = ask(&|place| !exports.is_empty() && is_kept(place, Kind::Recording), samples_of);
        let all = recordings.values().fold(0, |sum: u64, one| sum.wrapping_add(one.1));
        for ((input, name), (_, samples)) in exports {
            let source =
                recordings.iter().find(|(_, one)| one.1 == samples).map(|(place, _)| place.1.clone());
            repeats[input].extend(
                source.or((all == samples).then(|| "the recordings".into())).map(|source| (name, source)),
            );
        }
    }
    repeats
}

enum Content<'a> {
    File(Source<'a>),
    /// A database, or Parquet tables.
    Folder(&'a Path),
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

/// Quick, and the same for equal contents.
fn start_of(content: Content) -> Option<(Kind, u64)> {
    Some(match content {
        Content::File(source) => match source.head() {
            [] => return None,
            head if jfr::recognises(head) => (Kind::Recording, hash_of(head)),
            head if pprof::recognises(head) || folded::recognises(head) || speedscope::recognises(head) => {
                (Kind::Export, hash_of(head))
            }
            head => (Kind::Other, hash_of(head)),
        },
        Content::Folder(folder) => (
            if tables::recognises(folder) { Kind::Export } else { Kind::Other },
            files_in(folder).flat_map(|file| file.metadata()).map(|file| file.len()).sum(),
        ),
    })
}

fn whole_of(content: Content) -> Option<(Kind, u64)> {
    let (mut hasher, mut buffer) = (DefaultHasher::new(), vec![0; 1 << 16]);
    let mut add = |stream: &mut dyn Read| loop {
        match stream.read(&mut buffer).ok()? {
            0 => return Some(()),
            count => hasher.write(&buffer[..count]),
        }
    };
    match content {
        Content::File(mut source) => add(&mut source),
        Content::Folder(folder) => {
            files_in(folder).try_for_each(|file| add(&mut std::fs::File::open(file).ok()?))
        }
    }?;
    Some((Kind::Other, hasher.finish()))
}

/// Stands for each method's own samples of running code, and adds up over recordings.
fn samples_of(content: Content) -> Option<(Kind, u64)> {
    let run: Run = match content {
        Content::File(source) => read_source(source, Needs::default()).ok()?,
        Content::Folder(folder) => tables::read(folder).ok()?,
    };
    let metric = run.metric_named(measures::CPU).or(run.metrics_by_rank().first().copied());
    let metric = metric.filter(|&metric| run.metric(metric).unit == Unit::Samples)?;
    let samples = run
        .processes
        .iter()
        .filter_map(|process| process.series.get(&metric))
        .flat_map(|series| &series.samples);
    let weighted =
        samples.map(|sample| hash_of(run.names(sample.node).next()).wrapping_mul(sample.value as u64));
    Some((Kind::Other, weighted.fold(0, u64::wrapping_add))).filter(|sum| sum.1 != 0)
}
