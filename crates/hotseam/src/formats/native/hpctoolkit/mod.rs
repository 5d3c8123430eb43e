//! HPCToolkit databases: a folder with `experiment.xml` (2.0 to 2.2) or with `meta.db` (version 4).

mod binary;
mod experiment;
mod meta_db;
mod metric_db;
mod profile_db;
mod taxonomy;
mod trace_db;
mod v4;
pub mod write;
mod xml_metrics;

use std::path::{Path, PathBuf};

use crate::formats::input::disk::Disk;
use crate::formats::{Error, Problem, Source};
use crate::model::{Column, Needs, Run, Scopes, Unit};

const EXPERIMENT: &str = "experiment.xml";
const META: &str = "meta.db";
const MAIN_FILES: [&str; 5] = [EXPERIMENT, META, "profile.db", "cct.db", "trace.db"];

/// The files of one database. Each may be packed.
struct Database<'a> {
    folder: &'a Path,
    disk: &'a Disk<'a>,
}

fn member(folder: &Path, name: &str) -> Option<PathBuf> {
    ["", ".xz", ".gz", ".zst", ".lz4"]
        .iter()
        .map(|suffix| folder.join(format!("{name}{suffix}")))
        .find(|path| path.is_file())
}

impl Database<'_> {
    /// Reads a member; a problem is given its path.
    fn read<T>(&self, name: &str, read: impl FnOnce(&Path) -> Result<T, Problem>) -> Result<T, Error> {
        match member(self.folder, name) {
            Some(path) => read(&path).map_err(|problem| problem.in_file(path.display())),
            None => Err(Problem::Whole("this file of the HPCToolkit database is missing".into())
                .in_file(self.folder.join(name).display())),
        }
    }
}

pub fn is_database(folder: &Path) -> bool {
    MAIN_FILES.iter().any(|name| member(folder, name).is_some())
}

/// The database that a file stands for, if it is one of the main files.
pub fn database_of(file: &Path) -> Option<&Path> {
    let folder = file.parent()?;
    MAIN_FILES.iter().any(|name| member(folder, name).is_some_and(|path| path == file)).then_some(folder)
}

pub fn read_database(folder: &Path, disk: &Disk) -> Result<Run, Error> {
    let database =
        Database { folder: if folder.as_os_str().is_empty() { Path::new(".") } else { folder }, disk };
    let mut run = Run::default();
    let scopes = if member(folder, EXPERIMENT).is_some() {
        let mut experiment =
            database.read(EXPERIMENT, |path| experiment::read(disk.source(path)?.into_text()?, &mut run))?;
        if disk.needs.threads || disk.needs.runtime {
            metric_db::add_threads(&database, &mut experiment)
                .unwrap_or_else(|error| run.warn(format!("{error}; values by thread are left out")));
        }
        experiment.scopes
    } else {
        v4::read(&database, &mut run)?
    };
    Ok(with_scopes(run, scopes))
}

pub fn recognises_xml(head: &[u8]) -> bool {
    ["HPCToolkitExperiment", "<CSPROFILE", "<HPCVIEWER"]
        .iter()
        .any(|name| memchr::memmem::find(head, name.as_bytes()).is_some())
}

/// An `experiment.xml` under another name, or from a pipe.
pub fn read_xml(source: Source, _: Needs) -> Result<Run, Problem> {
    let mut run = Run::default();
    let scopes = experiment::read(source, &mut run)?.scopes;
    Ok(with_scopes(run, scopes))
}

pub fn recognises_v4(head: &[u8]) -> bool {
    head.starts_with(binary::MAGIC)
}

pub fn refuse_lone_v4_file(_: Source, _: Needs) -> Result<Run, Problem> {
    Err(Problem::Whole("this is one file of an HPCToolkit database; name the unpacked folder that holds meta.db and profile.db".into()))
}

fn with_scopes(mut run: Run, mut scopes: Scopes) -> Run {
    scopes.pair_columns();
    scopes.copy_totals_to_exclusive();
    let units = [
        ("(sec)", Unit::Seconds),
        ("(s)", Unit::Seconds),
        ("(usec)", Unit::Microseconds),
        ("(us)", Unit::Microseconds),
        ("(B)", Unit::Bytes),
    ];
    // A count of threads or a sum of squares has the metric's name too, but not its unit.
    for column in scopes.columns.iter_mut().filter(|column| column.has_shares && column.unit == Unit::Unknown)
    {
        column.unit = units
            .iter()
            .find(|(mark, _)| column.measure.contains(mark))
            .map_or(Unit::Unknown, |&(_, unit)| unit);
    }
    if scopes.columns.iter().all(|column| column.values.entries().is_empty()) {
        run.warn("the database has no metric values, only its structure");
    }
    let in_threads = |column: &Column| {
        column.by_thread.iter().map(|values| values.get(0)).sum::<f64>() / column.values.get(0)
    };
    let with_threads = scopes.columns.iter().filter(|column| !column.by_thread.is_empty());
    if let Some(part) = with_threads.map(in_threads).find(|&part| part < 0.999) {
        run.warn(format!(
            "some threads' files are missing: the {} that are there hold {:.1}% of the cost",
            scopes.threads.len(),
            part * 100.0
        ));
    }
    run.stored = Some(scopes);
    run
}
