//! Source files for the page, found below a folder by the ends of their paths.

use std::path::{Path, PathBuf};

use crate::formats::{Error, Problem, Source};
use crate::model::{Map, OrderedMap, base_name};

const MAX_FILE_BYTES: u64 = 512 << 10;
const MAX_FILES: usize = 100;

/// The text of each `wanted` path, from the file whose path ends most like it. A tie between files finds none.
pub fn find<'w>(
    folder: &Path,
    wanted: impl Iterator<Item = &'w str>,
) -> Result<OrderedMap<String, String>, Error> {
    folder.read_dir().map_err(|error| Problem::from(error).in_file(folder.display()))?;
    let mut by_name: Map<String, Vec<PathBuf>> = Map::default();
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    for entry in entries
        .filter(|entry| entry.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_FILE_BYTES))
    {
        by_name.entry(entry.file_name().to_string_lossy().into()).or_default().push(entry.into_path());
    }
    let read = |path: &str| {
        let likeness = |file: &PathBuf| {
            file.iter().rev().zip(Path::new(path).iter().rev()).take_while(|(a, b)| a == b).count()
        };
        let candidates = by_name.get(base_name(path))?;
        let best = candidates.iter().map(likeness).max()?;
        let [file] = Vec::from_iter(candidates.iter().filter(|file| likeness(file) == best))[..] else {
            return None;
        };
        let bytes = Source::unpack(std::fs::File::open(file).ok()?)
            .and_then(Source::into_text)
            .and_then(Source::read_whole)
            .ok()?;
        Some((path.to_string(), String::from_utf8_lossy(&bytes).into_owned()))
    };
    Ok(wanted.filter_map(read).take(MAX_FILES).collect())
}
