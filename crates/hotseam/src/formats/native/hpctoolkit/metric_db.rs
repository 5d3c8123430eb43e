//! Values by thread beside `experiment.xml`: one big-endian `.metric-db` file a thread, or all packed into one.

use super::experiment::{Experiment, ThreadMetric};
use super::xml_metrics::split_side;
use super::{Database, member};
use crate::formats::{Error, Problem};
use crate::model::{Column, Values};

const PACKED: &str = "experiment-1.mdb";
const MAGIC: &[u8] = b"HPCPROF-metricdb";
const HEADER_BYTES: usize = 32;

/// Rank and thread, and the values of each metric.
type Thread = ((u32, u32), Vec<Values>);

pub fn add_threads(database: &Database, experiment: &mut Experiment) -> Result<(), Error> {
    let mut threads = Vec::new();
    if member(database.folder, PACKED).is_some() {
        threads = database
            .read(PACKED, |path| read_packed(&database.disk.source(path)?.read_whole()?, experiment))?;
    } else {
        for name in database.folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name())
        {
            let Some((name, id)) = name.to_str().and_then(|name| Some((name, rank_and_thread(name)?))) else {
                continue;
            };
            threads.push((
                id,
                database
                    .read(name, |path| read_thread(&database.disk.source(path)?.read_whole()?, experiment))?,
            ));
        }
    }
    threads.sort_by_key(|(id, _)| *id);
    experiment.scopes.threads =
        threads.iter().map(|((rank, thread), _)| format!("rank {rank} thread {thread}")).collect();
    for (index, metric) in experiment.thread_metrics.iter().enumerate() {
        let (measure, side) = split_side(&metric.name);
        let is_its_sum = |column: &&mut Column| {
            Some(column.metric_type) == side
                && column.formula.is_none()
                && matches!(column.measure.strip_prefix(measure), Some("" | ":Sum"))
        };
        if let Some(column) = experiment.scopes.columns.iter_mut().find(is_its_sum) {
            column.by_thread =
                threads.iter_mut().map(|(_, values)| std::mem::take(&mut values[index])).collect();
        }
    }
    Ok(())
}

/// From `prog-RANK-THREAD-host-pid-gen.metric-db`, counted from the end since `prog` may have dashes.
fn rank_and_thread(name: &str) -> Option<(u32, u32)> {
    let mut fields = name.rsplit_once(".metric-db")?.0.rsplit('-').skip(3);
    let thread = fields.next()?.parse().ok()?;
    Some((fields.next()?.parse().ok()?, thread))
}

fn bytes_at<const N: usize>(bytes: &[u8], offset: usize) -> Result<[u8; N], Problem> {
    let field = bytes.get(offset..).and_then(<[u8]>::first_chunk).copied();
    field.ok_or_else(|| Problem::at_byte(offset as u64, "the file is cut short"))
}

/// Threads, metrics and scopes could all name the same bytes, but a sound file has eight for each value.
fn check_room(bytes: &[u8], threads: usize, experiment: &Experiment) -> Result<(), Problem> {
    let values = (experiment.thread_metrics.len() * experiment.node_ids.len()).saturating_mul(threads);
    if values <= bytes.len() {
        return Ok(());
    }
    Err(Problem::Whole(format!(
        "it is too small for {values} values, so it is cut short or does not match experiment.xml"
    )))
}

fn read_packed(bytes: &[u8], experiment: &Experiment) -> Result<Vec<Thread>, Problem> {
    let word = |offset| bytes_at(bytes, offset).map(u32::from_be_bytes);
    if !bytes.ends_with(&[0xff, 0xff, 0xff, 0xff, 0xde, 0xad, 0xf0, 0x0d]) {
        return Err(Problem::at_byte(bytes.len() as u64, "the file is cut short"));
    }
    let read_entry = |entry: usize| {
        let start = u64::from_be_bytes(bytes_at(bytes, entry + 8)?) as usize;
        Ok((
            (word(entry)?, word(entry + 4)?),
            read_thread(bytes.get(start..).unwrap_or_default(), experiment)?,
        ))
    };
    check_room(bytes, word(4)? as usize, experiment)?;
    (0..word(4)? as usize).map(|index| read_entry(8 + 16 * index)).collect()
}

fn read_thread(bytes: &[u8], experiment: &Experiment) -> Result<Vec<Values>, Problem> {
    if !bytes.starts_with(MAGIC) {
        return Err(Problem::Whole("this is not a metric-db file".into()));
    }
    let [nodes, metrics] =
        [u32::from_be_bytes(bytes_at(bytes, 24)?), u32::from_be_bytes(bytes_at(bytes, 28)?)];
    let value_at = |node: u32, column: u32| {
        if !(1..=nodes).contains(&node) || column >= metrics {
            return Err(Problem::Whole(format!(
                "it has {nodes} nodes and {metrics} metrics, so it does not match experiment.xml"
            )));
        }
        let cell = (node as usize - 1) * metrics as usize + column as usize;
        let value = f64::from_be_bytes(bytes_at(bytes, cell.saturating_mul(8).saturating_add(HEADER_BYTES))?);
        Ok(if value.is_finite() { value } else { 0.0 })
    };
    check_room(bytes, 1, experiment)?;
    let read_column = |metric: &ThreadMetric| {
        let values: Result<Vec<_>, _> =
            experiment.node_ids.iter().map(|&node| value_at(node, metric.column)).collect();
        values.map(|values| Values::from_dense(&values))
    };
    experiment.thread_metrics.iter().map(read_column).collect()
}
