//! `profile.db`: sparse values by context, for the summary and for each thread.

use super::binary::{Array, DbFile, little_endian};
use crate::formats::Problem;
use crate::model::Map;

const VALUE_BYTES: usize = 10;
const INDEX_BYTES: usize = 12;

/// For each metric id, the values by position in the context tree.
pub type Profile = Map<u16, Vec<(u32, f64)>>;

/// In the order of the profiles' numbers.
pub fn all_records(file: &DbFile) -> Result<impl Iterator<Item = u64> + use<>, Problem> {
    let section = file.section(0x10)?;
    file.records(Array {
        start: file.pointer(section, 0)?,
        count: file.uint(section, 8, 4)?,
        stride: file.uint(section, 0xc, 1)?,
    })
}

/// The records of the summary and of the threads.
pub fn records(file: &DbFile) -> Result<(u64, Vec<u64>), Problem> {
    let (section, mut records) = (file.section(0x10)?, all_records(file)?);
    let summary = records.next().ok_or_else(|| Problem::at_byte(section, "there is no summary profile"))?;
    Ok((
        summary,
        records.filter(|&record| file.uint(record, 0x28, 4).is_ok_and(|flags| flags & 1 == 0)).collect(),
    ))
}

/// Contexts that `positions` lacks are instructions whose cost is in their parents already.
pub fn values(file: &DbFile, record: u64, positions: &Map<u32, u32>) -> Result<Profile, Problem> {
    let values =
        file.bytes(file.pointer(record, 8)?, file.uint(record, 0, 8)?.saturating_mul(VALUE_BYTES as u64))?;
    let index = file.bytes(file.pointer(record, 0x18)?, file.uint(record, 0x10, 4)? * INDEX_BYTES as u64)?;
    let (values, index) = (values.as_chunks::<VALUE_BYTES>().0, index.as_chunks::<INDEX_BYTES>().0);
    let starts = index.iter().map(|entry| little_endian(&entry[4..]) as usize);
    let mut profile = Profile::default();
    for ((entry, start), end) in index.iter().zip(starts.clone()).zip(starts.skip(1).chain([values.len()])) {
        let run = values
            .get(start..end)
            .ok_or_else(|| Problem::at_byte(record, "a profile's index is out of order"))?;
        let Some(&position) = positions.get(&(little_endian(&entry[..4]) as u32)) else { continue };
        for value in run {
            // Some writers leave the smallest subnormal number where they mean 0.
            let number = Some(f64::from_bits(little_endian(&value[2..]))).filter(|number| number.is_normal());
            profile
                .entry(little_endian(&value[..2]) as u16)
                .or_default()
                .extend(number.map(|number| (position, number)));
        }
    }
    Ok(profile)
}

/// Such as `rank 3 thread 0`. The node is left out where a rank says more.
pub fn thread_name(file: &DbFile, record: u64, id_names: &[String]) -> Result<String, Problem> {
    let tuple = file.pointer(record, 0x20)?;
    let mut parts = Vec::new();
    for item in
        file.records(Array { start: tuple.saturating_add(8), count: file.uint(tuple, 0, 2)?, stride: 16 })?
    {
        parts.push((
            id_names.get(file.uint(item, 0, 1)? as usize).map_or("id", String::as_str),
            file.uint(item, 4, 4)?,
        ));
    }
    let has_rank = parts.iter().any(|&(kind, _)| kind == "rank");
    parts.retain(|&(kind, _)| kind != "node" || !has_rank);
    file.spend(parts.iter().map(|(kind, _)| kind.len() as u64).sum())?;
    Ok(parts.iter().map(|(kind, id)| format!("{kind} {id}")).collect::<Vec<_>>().join(" "))
}
