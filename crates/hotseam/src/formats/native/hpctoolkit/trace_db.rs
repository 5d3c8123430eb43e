//! `trace.db`: where each thread was, over time.

use super::binary::{Array, DbFile, little_endian};
use crate::formats::Problem;
use crate::model::{Map, Run, Time, Trace};

const SAMPLE_BYTES: usize = 12;

/// `name_of` names the thread of a profile's number. Of a file that is cut, it gives the samples that are whole.
pub fn read(
    file: DbFile,
    positions: &Map<u32, u32>,
    name_of: impl Fn(usize) -> Result<String, Problem>,
    run: &mut Run,
) -> Result<Vec<Trace>, Problem> {
    let file = file.with_tag(b"trce")?;
    let section = file.section(0x10)?;
    let (start, stride, count) =
        (file.pointer(section, 0)?, file.uint(section, 0xc, 1)?, file.uint(section, 8, 4)?);
    let whole = count.min(file.size().saturating_sub(start) / stride.max(1));
    let (mut traces, mut is_cut) = (Vec::new(), whole < count || !file.ends_with(b"trace.db"));
    for record in file.records(Array { start, count: whole, stride })? {
        let [first, end] = [file.pointer(record, 8)?, file.pointer(record, 0x10)?];
        is_cut |= end > file.size();
        let [first, end] = [first, end].map(|offset| offset.min(file.size()));
        let sample = |bytes: &[u8; SAMPLE_BYTES]| {
            // A context that `meta.db` lacks is laid to the root.
            let scope = Some(little_endian(&bytes[8..]) as u32)
                .filter(|&id| id != 0)
                .map(|id| positions.get(&id).copied().unwrap_or(0));
            (little_endian(&bytes[..8]).min(1 << 62) as Time, scope)
        };
        let mut samples =
            Vec::from_iter(file.bytes(first, end.saturating_sub(first))?.as_chunks().0.iter().map(sample));
        samples.sort_by_key(|&(time, _)| time);
        traces.push(Trace { thread: name_of(file.uint(record, 0, 4)? as usize)?, samples });
    }
    if is_cut {
        run.warn(format!("trace.db is cut short at byte {}; the samples before that were read", file.size()));
    }
    Ok(traces)
}
