//! One chunk's events and constant pools, read by field name.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;

use super::cursor::{Cursor, Damage, Decoded, JfrString};
use super::header::{HEADER_BYTES, Header, MAX_SPAN_NS, plausible};
use super::metadata::{Field, Metadata, Shape, Type};
use crate::model::{Map, Sampler, Time};

/// A larger chunk is read in parts, side by side.
pub const PART_BYTES: usize = 24 << 20;
const METADATA_EVENT: u64 = 0;
const CHECKPOINT_EVENT: u64 = 1;
/// Later fields of a record cannot be asked for.
const MAX_FIELDS: usize = 24;
/// A name is a key of a symbol that holds a key of a string.
const MAX_TEXT_HOPS: usize = 4;

/// Walks from event to event by their sizes.
pub struct Events<'a> {
    bytes: &'a [u8],
    position: usize,
    pub damage: Option<Damage>,
}

impl<'a> Events<'a> {
    fn starting_at(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position, damage: None }
    }

    #[inline(always)]
    fn read(&mut self) -> Decoded<(u64, Cursor<'a>)> {
        // Each size leads to the next, so without touching what lies ahead every step would wait for memory.
        std::hint::black_box([1024, 1088].map(|ahead| self.bytes.get(self.position + ahead).copied()));
        let mut cursor = Cursor::new(self.bytes, self.position);
        let (size, type_id) = (cursor.varint()?, cursor.varint()?);
        let end = self.position.saturating_add(size as usize);
        if end < cursor.position || end > self.bytes.len() {
            return Err(Damage { offset: self.position, cause: "an event's size does not fit its chunk" });
        }
        self.position = end;
        Ok((type_id, Cursor::new(&self.bytes[..end], cursor.position)))
    }
}

impl<'a> Iterator for Events<'a> {
    /// The type id, and a cursor that ends with the event.
    type Item = (u64, Cursor<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.position >= self.bytes.len() || self.damage.is_some() {
            return None;
        }
        self.read().map_err(|damage| self.damage = Some(damage)).ok()
    }
}

pub struct Chunk<'a> {
    pub bytes: &'a [u8],
    pub header: Header,
    pub metadata: Arc<Metadata>,
    /// By type.
    pools: Vec<Pool>,
    string_type: Option<usize>,
    /// Events of the wanted types: the type's position, and where the fields begin and end.
    events: Vec<(u32, u32, u32)>,
    /// Where the walk over the events stopped early.
    pub damage: Option<Damage>,
    pub damaged_checkpoints: u64,
}

impl<'a> Chunk<'a> {
    /// Finds the constants, and the events whose type name is `wanted`.
    pub fn index(
        bytes: &'a [u8],
        header: Header,
        with_constants: bool,
        wanted: impl Fn(&str) -> bool,
    ) -> Decoded<Self> {
        let metadata = Metadata::of_event(Self::metadata_event(bytes, &header)?)?;
        let is_wanted: Vec<bool> = metadata.types.iter().map(|declared| wanted(&declared.name)).collect();
        let (mut events, mut checkpoints) = (Vec::new(), Vec::new());
        let mut walk = Events::starting_at(bytes, HEADER_BYTES);
        // Events of one type come in runs, so one remembered answer spares most look-ups.
        let mut last = (METADATA_EVENT, None);
        while let Some((type_id, cursor)) = walk.next() {
            if type_id == CHECKPOINT_EVENT {
                checkpoints.extend(with_constants.then_some(cursor));
                continue;
            }
            if type_id != last.0 {
                last = (
                    type_id,
                    metadata.index_of(type_id).filter(|&index| is_wanted[index] && type_id != METADATA_EVENT),
                );
            }
            events.extend(last.1.map(|index| (index as u32, cursor.position as u32, walk.position as u32)));
        }

        // Small chunks keep every core busy by their number.
        let least_per_thread = if bytes.len() > PART_BYTES { 1 } else { usize::MAX };
        let listed: Vec<_> = checkpoints
            .into_par_iter()
            .with_min_len(least_per_thread)
            .map(|cursor| list_constants(&metadata, cursor))
            .collect();
        let damaged_checkpoints = listed.iter().filter(|constants| constants.is_err()).count() as u64;
        let mut by_type = vec![Vec::new(); metadata.types.len()];
        listed.into_iter().flatten().flatten().for_each(|(index, entries)| by_type[index].push(entries));
        let pools = by_type.into_par_iter().with_min_len(least_per_thread).map(pool_of).collect();
        let string_type = metadata.index_named("java.lang.String");
        Ok(Self {
            bytes,
            header,
            metadata,
            pools,
            string_type,
            events,
            damage: walk.damage,
            damaged_checkpoints,
        })
    }

    /// The one that the header names or, in a cut or open chunk, the last whole one.
    fn metadata_event(bytes: &'a [u8], header: &Header) -> Decoded<Cursor<'a>> {
        let is_metadata = |(type_id, _): &(u64, Cursor)| *type_id == METADATA_EVENT;
        let offset = header.metadata_offset as usize;
        let named = Events::starting_at(bytes, offset)
            .next()
            .filter(|event| offset >= HEADER_BYTES && is_metadata(event));
        let event = named.or_else(|| Events::starting_at(bytes, HEADER_BYTES).filter(is_metadata).last());
        event
            .map(|(_, cursor)| cursor)
            .ok_or(Damage { offset: 0, cause: "a chunk has no metadata, so none of its events can be read" })
    }

    /// One of several equal parts of the wanted events, in file order; `None` for an event that does not fit its type.
    pub fn events(&self, part: usize, parts: usize) -> impl Iterator<Item = (usize, Option<Record<'_>>)> {
        self.events[self.events.len() * part / parts..self.events.len() * (part + 1) / parts].iter().map(
            |&(type_index, start, end)| {
                let cursor = Cursor::new(&self.bytes[..end as usize], start as usize);
                (type_index as usize, self.record(type_index as usize, cursor))
            },
        )
    }

    pub fn has_event(&self, name: &str) -> bool {
        self.metadata
            .index_named(name)
            .is_some_and(|index| self.events.iter().any(|event| event.0 as usize == index))
    }

    /// async-profiler declares events of its own in every chunk.
    pub fn sampler(&self) -> Sampler {
        let is_async_profiler =
            self.metadata.types.iter().any(|declared| declared.name.starts_with("profiler."));
        if is_async_profiler { Sampler::AsyncProfiler } else { Sampler::Jfr }
    }

    /// A cursor over the value of a key, and nothing more.
    pub fn constant(&self, type_index: usize, key: u64) -> Option<Cursor<'a>> {
        self.pools
            .get(type_index)?
            .get(&key)
            .map(|&(start, end)| Cursor::new(&self.bytes[..end as usize], start as usize))
    }

    pub fn constant_record(&self, type_index: usize, key: u64) -> Option<Record<'_>> {
        self.record(type_index, self.constant(type_index, key)?)
    }

    pub fn constant_text(&self, type_index: usize, key: u64) -> Option<Cow<'a, str>> {
        self.text_at(type_index, self.constant(type_index, key)?)
    }

    pub fn record(&self, type_index: usize, mut cursor: Cursor<'a>) -> Option<Record<'_>> {
        let declared = self.metadata.types.get(type_index).filter(|declared| declared.plan.is_some())?;
        let mut offsets = [0; MAX_FIELDS];
        offsets[0] = cursor.position as u32;
        // The last field is not stepped over: it may be a whole stack, and reading it is checked anyway.
        let all_but_last = declared.fields.split_last().map_or(&[][..], |(_, others)| others);
        for (field, offset) in all_but_last.iter().zip(&mut offsets[1..]) {
            field.plan.skip(&mut cursor).ok()?;
            *offset = cursor.position as u32;
        }
        Some(Record { chunk: self, cursor, declared, offsets })
    }

    /// A string, or the string that a symbol or an enumeration wraps in its first field.
    fn text_at(&self, mut type_index: usize, mut cursor: Cursor<'a>) -> Option<Cow<'a, str>> {
        for _ in 0..MAX_TEXT_HOPS {
            let declared = self.metadata.types.get(type_index)?;
            if declared.shape == Shape::String {
                match cursor.string().ok()? {
                    JfrString::Null => return None,
                    JfrString::Text(text) => return Some(text),
                    JfrString::Pooled(key) => cursor = self.constant(self.string_type?, key)?,
                }
            } else {
                let field = declared.fields.first().filter(|field| !field.array)?;
                type_index = field.type_index;
                if field.pooled {
                    cursor = self.constant(type_index, cursor.varint().ok()?)?;
                }
            }
        }
        None
    }
}

/// Where the value of each key begins and ends.
type Pool = Map<u64, (u32, u32)>;
type Entries = Vec<(u64, (u32, u32))>;

fn pool_of(listed: Vec<Entries>) -> Pool {
    let mut pool = Pool::with_capacity_and_hasher(listed.iter().map(Vec::len).sum(), Default::default());
    // As in the JDK, the first definition of a key wins.
    pool.extend(listed.into_iter().flatten().rev());
    pool
}

/// Pools have no length, so each value is stepped over by its type's plan.
fn list_constants(metadata: &Metadata, mut cursor: Cursor) -> Decoded<Vec<(usize, Entries)>> {
    cursor.skip_varints(3)?;
    cursor.byte()?;
    let mut pools = Vec::new();
    for _ in 0..cursor.count()? {
        let type_index = metadata.index_of(cursor.varint()?);
        let count = cursor.count()?;
        if count == 0 {
            continue;
        }
        let known = type_index.and_then(|index| Some((index, metadata.types[index].plan.as_ref()?)));
        let (type_index, plan) = known.ok_or(cursor.damage("a pool has an unknown type"))?;
        let mut entries = Vec::with_capacity(count.min(1 << 16));
        for _ in 0..count {
            let (key, start) = (cursor.varint()?, cursor.position as u32);
            plan.skip(&mut cursor)?;
            entries.push((key, (start, cursor.position as u32)));
        }
        pools.push((type_index, entries));
    }
    match cursor.byte() {
        Ok(_) => Err(cursor.damage("a checkpoint has bytes left over")),
        Err(_) => Ok(pools),
    }
}

/// An event or a constant. A field that is missing or null reads as `None`.
pub struct Record<'c> {
    chunk: &'c Chunk<'c>,
    /// Ends where the event or the constant does.
    cursor: Cursor<'c>,
    declared: &'c Type,
    offsets: [u32; MAX_FIELDS],
}

/// Fields are asked for by literals, which are compared fastest where the call stands.
impl<'c> Record<'c> {
    #[inline(always)]
    fn position(&self, name: &str) -> Option<usize> {
        let (fields, mut position) = (&self.declared.fields[..self.declared.fields.len().min(MAX_FIELDS)], 0);
        while fields.get(position)?.name.as_bytes() != name.as_bytes() {
            position += 1;
        }
        Some(position)
    }

    #[inline(always)]
    pub fn field(&self, name: &str) -> Option<(&'c Field, Cursor<'c>)> {
        let position = self.position(name)?;
        Some((&self.declared.fields[position], self.cursor.at(self.offsets[position] as usize)))
    }

    /// The pool and the key that a field refers to.
    #[inline(always)]
    pub fn key(&self, name: &str) -> Option<(usize, u64)> {
        let (field, mut cursor) = self.field(name).filter(|(field, _)| field.pooled && !field.array)?;
        Some((field.type_index, cursor.varint().ok()?))
    }

    #[inline(always)]
    fn scalar(&self, name: &str) -> Option<(Shape, Cursor<'c>)> {
        let (field, cursor) = self.field(name).filter(|(field, _)| !field.pooled && !field.array)?;
        Some((self.chunk.metadata.types.get(field.type_index)?.shape, cursor))
    }

    #[inline(always)]
    pub fn long(&self, name: &str) -> Option<i64> {
        match self.scalar(name)? {
            (Shape::Byte, mut cursor) => cursor.byte().ok().map(i64::from),
            (Shape::Varint, mut cursor) => cursor.varint().ok().map(|value| value as i64),
            _ => None,
        }
    }

    /// A 32-bit field, unless it is negative.
    #[inline(always)]
    pub fn natural(&self, name: &str) -> Option<u32> {
        u32::try_from(self.long(name)? as i32).ok()
    }

    #[inline(always)]
    pub fn flag(&self, name: &str) -> Option<bool> {
        self.long(name).map(|value| value != 0)
    }

    pub fn duration_ns(&self, name: &str) -> Option<i64> {
        let value = self.long(name).filter(|&value| value >= 0)?;
        Some(match self.field(name)?.0.unit_ns {
            Some(unit) => value.saturating_mul(unit).min(MAX_SPAN_NS),
            None => self.chunk.header.ticks_to_ns(value),
        })
    }

    pub fn time(&self, name: &str) -> Option<Time> {
        let value = self.long(name)?;
        Some(match self.field(name)?.0.unit_ns {
            Some(unit) => plausible(value.saturating_mul(unit)),
            None => self.chunk.header.time_at(value),
        })
    }

    pub fn start(&self) -> Time {
        self.time("startTime").unwrap_or(self.chunk.header.start)
    }

    /// The type and the place of a field's value, through its pool if it has one.
    #[inline(always)]
    pub fn value(&self, name: &str) -> Option<(usize, Cursor<'c>)> {
        let (field, mut cursor) = self.field(name).filter(|(field, _)| !field.array)?;
        if field.pooled {
            cursor = self.chunk.constant(field.type_index, cursor.varint().ok()?)?;
        }
        Some((field.type_index, cursor))
    }

    pub fn text(&self, name: &str) -> Option<Cow<'c, str>> {
        let (type_index, cursor) = self.value(name)?;
        self.chunk.text_at(type_index, cursor)
    }

    pub fn record(&self, name: &str) -> Option<Record<'c>> {
        let (type_index, cursor) = self.value(name)?;
        self.chunk.record(type_index, cursor)
    }

    /// A field's bytes. Within a chunk, equal bytes are equal values.
    #[inline(always)]
    pub fn raw(&self, name: &str) -> Option<&'c [u8]> {
        let position = self.position(name)?;
        let start = self.offsets[position] as usize;
        let end = match self.offsets.get(position + 1).filter(|_| position + 1 < self.declared.fields.len()) {
            Some(&next) => next as usize,
            None => {
                let mut cursor = self.cursor.at(start);
                self.declared.fields[position].plan.skip(&mut cursor).ok()?;
                cursor.position
            }
        };
        self.chunk.bytes.get(start..end)
    }
}
