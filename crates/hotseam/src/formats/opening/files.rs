//! The files in and below the inputs, for a look at them before they are read.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::listing::keep_those_read;
use crate::formats::input::file_part::{FilePart, WHOLE_FILE};
use crate::formats::input::source::check_growth;
use crate::formats::jvm::jfr;
use crate::formats::native::hpctoolkit;
use crate::formats::stores::tables;
use crate::formats::{Error, Problem, Source};
use crate::model::Time;
use crate::model::manifest::MANIFEST_FILE;

/// An input's position, and the name of a file in it.
pub type Place = (usize, String);

/// A plain file, or a folder that is one profile.
pub struct File {
    input: usize,
    path: PathBuf,
}

pub fn is_run_folder(folder: &Path) -> bool {
    // Other programs write a manifest.json too.
    std::fs::read_to_string(folder.join(MANIFEST_FILE)).is_ok_and(|text| text.contains("\"format_version\""))
}

pub fn is_one_input(folder: &Path) -> bool {
    is_run_folder(folder) || hpctoolkit::is_database(folder) || tables::recognises(folder)
}

/// The files in and below a folder, and the folders there that are one input.
pub fn members(folder: &Path) -> Vec<Result<PathBuf, Error>> {
    let mut walk =
        walkdir::WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    let mut members = Vec::new();
    while let Some(entry) = walk.next() {
        match entry {
            Err(error) => members.push(Err(Problem::Whole(error.to_string()).in_file(folder.display()))),
            // Hadoop's checksums, and the empty marker of a rolling event log.
            Ok(entry)
                if entry.path().extension().is_some_and(|end| end == "crc")
                    || entry.file_name().as_encoded_bytes().starts_with(b"appstatus_") => {}
            Ok(entry) if entry.file_type().is_file() => members.push(Ok(entry.into_path())),
            Ok(entry) if is_one_input(entry.path()) => {
                walk.skip_current_dir();
                members.push(Ok(entry.into_path()));
            }
            Ok(_) => {}
        }
    }
    members
}

pub fn files_of(inputs: &[impl AsRef<Path>]) -> Vec<File> {
    fn add(path: PathBuf, input: usize, files: &mut Vec<File>) {
        let is_run = is_run_folder(&path);
        if is_run || path.is_dir() && !is_one_input(&path) {
            let mut members = Vec::from_iter(members(&path).into_iter().flatten());
            if is_run {
                keep_those_read(&path, &mut members);
            }
            members.into_iter().for_each(|member| add(member, input, files));
        } else if path.is_dir() || path.is_file() {
            files.push(File { input, path });
        }
    }
    let mut files = Vec::new();
    for (input, path) in
        inputs.iter().map(AsRef::as_ref).enumerate().filter(|(_, path)| path.as_os_str() != "-")
    {
        add(
            hpctoolkit::database_of(path).filter(|_| path.is_file()).unwrap_or(path).into(),
            input,
            &mut files,
        );
    }
    files
}

impl File {
    pub fn is_archive(&self) -> bool {
        let mut start = [0; 4];
        std::fs::File::open(&self.path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && &start == b"PK\x03\x04"
    }

    /// The answers about the file, or about each member of a zip.
    pub fn ask<T>(
        &self,
        is_wanted: &dyn Fn(&Place) -> bool,
        of_file: impl Fn(Source) -> Option<T>,
        of_folder: impl Fn(&Path) -> Option<T>,
    ) -> Vec<(Place, T)> {
        let place = (self.input, self.path.display().to_string());
        if !self.is_archive() {
            let of_plain_file = || {
                let file = std::fs::File::open(&self.path).ok()?;
                of_file(Source::of_file(FilePart { file: &file, range: WHOLE_FILE, progress: &|_| {} }).ok()?)
            };
            let answer = is_wanted(&place)
                .then(|| if self.path.is_dir() { of_folder(&self.path) } else { of_plain_file() });
            return Vec::from_iter(answer.flatten().map(|answer| (place, answer)));
        }
        let archive = std::fs::File::open(&self.path).ok().and_then(|file| {
            let packed = file.metadata().ok()?.len();
            let mut archive = zip::ZipArchive::new(std::io::BufReader::new(file)).ok()?;
            member_names(&mut archive, packed).ok().map(|names| (archive, names))
        });
        let Some((mut archive, names)) = archive else { return Vec::new() };
        let of_member = |name: String| {
            let place =
                Some((self.input, format!("{}: {name}", place.1))).filter(|place| is_wanted(place))?;
            Some((place, of_file(member_of(&mut archive, &name).ok()?)?))
        };
        names.into_iter().filter_map(of_member).collect()
    }
}

/// `packed` is the archive's size.
pub fn member_names<R: Read + std::io::Seek>(
    archive: &mut zip::ZipArchive<R>,
    packed: u64,
) -> Result<Vec<String>, Problem> {
    // Members can share their bytes, and each can be too small to be refused by itself.
    let sizes = (0..archive.len()).flat_map(|index| archive.by_index_raw(index).map(|member| member.size()));
    check_growth(packed, sizes.fold(0, u64::saturating_add))?;
    Ok(archive
        .file_names()
        .flatten()
        .map(|name| name.to_string())
        .filter(|name| !name.ends_with('/'))
        .collect())
}

pub fn member_of<'a, R: Read + std::io::Seek + Send>(
    archive: &'a mut zip::ZipArchive<R>,
    name: &str,
) -> Result<Source<'a>, Problem> {
    let member = archive.by_name(name).map_err(std::io::Error::from)?;
    let size = member.size();
    check_growth(member.compressed_size(), size)?;
    Source::unpack(member.take(size))
}

/// When the earliest recording among the inputs began, by the first chunk of each.
pub fn start_of_recordings(inputs: &[impl AsRef<Path>]) -> Option<Time> {
    let starts = files_of(inputs).into_iter().flat_map(|file| file.ask(&|_| true, jfr::start_of, |_| None));
    starts.map(|(_, start)| start).min()
}
