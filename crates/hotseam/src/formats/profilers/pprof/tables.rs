//! A profile's fields, one at a time. Decoded whole, two bytes of a file could take fifty of memory.

use std::borrow::Cow;

use prost::Message;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};

use super::damaged;
use super::messages::{Function, Mapping, ValueType};
use crate::formats::Problem;
use crate::model::Map;

const MAX_KINDS: usize = 10_000;
/// Several times what the deepest stack takes.
const MAX_RECORD_BYTES: usize = 8 << 20;

const SAMPLE_TYPE: u32 = 1;
pub const SAMPLE: u32 = 2;
const MAPPING: u32 = 3;
pub const LOCATION: u32 = 4;
const FUNCTION: u32 = 5;
const STRING: u32 = 6;
const DROP_FRAMES: u32 = 7;
const KEEP_FRAMES: u32 = 8;
const DEFAULT_SAMPLE_TYPE: u32 = 14;

/// All but the locations and samples, which refer to these and may come before them.
#[derive(Default)]
pub struct Tables<'p> {
    bytes: &'p [u8],
    pub kinds: Vec<ValueType>,
    pub default_kind: u64,
    pub drop_frames: u64,
    pub keep_frames: u64,
    /// Each mapping's file.
    pub modules: Map<u64, u64>,
    pub main_module: Option<u64>,
    pub functions: Map<u64, Function>,
    /// Where each string's length stands. A file that is read whole is under 4 GiB.
    strings: Vec<u32>,
}

impl<'p> Tables<'p> {
    pub fn read(bytes: &'p [u8]) -> Result<Self, Problem> {
        let mut tables = Self { bytes, ..Self::default() };
        for_each_field(bytes, |tag, offset, mut value| {
            match tag {
                SAMPLE_TYPE if tables.kinds.len() == MAX_KINDS => {
                    return Err(Problem::Whole(format!(
                        "it has over {MAX_KINDS} kinds of value, which is the limit"
                    )));
                }
                SAMPLE_TYPE => tables.kinds.push(ValueType::decode_length_delimited(value).map_err(damaged)?),
                MAPPING => {
                    let mapping = Mapping::decode_length_delimited(value).map_err(damaged)?;
                    tables.main_module.get_or_insert(mapping.file);
                    tables.modules.insert(mapping.id, mapping.file);
                }
                FUNCTION => {
                    let function = Function::decode_length_delimited(value).map_err(damaged)?;
                    tables.functions.insert(function.id, function);
                }
                STRING => tables.strings.push(offset as u32),
                DROP_FRAMES => tables.drop_frames = decode_varint(&mut value).map_err(damaged)?,
                KEEP_FRAMES => tables.keep_frames = decode_varint(&mut value).map_err(damaged)?,
                DEFAULT_SAMPLE_TYPE => tables.default_kind = decode_varint(&mut value).map_err(damaged)?,
                _ => {}
            }
            Ok(())
        })?;
        Ok(tables)
    }

    pub fn text(&self, index: u64) -> Result<Cow<'p, str>, Problem> {
        let start =
            self.strings.get(index as usize).ok_or_else(|| damaged(format!("string {index} is missing")))?;
        let mut rest = &self.bytes[*start as usize..];
        let length = decode_varint(&mut rest).map_err(damaged)?;
        Ok(String::from_utf8_lossy(&rest[..length as usize]))
    }

    /// Decodes each record of one kind into the same buffers.
    pub fn for_each<Record: Message + Default>(
        &self,
        wanted: u32,
        mut visit: impl FnMut(&Record) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let mut record = Record::default();
        for_each_field(self.bytes, |tag, offset, value| {
            if tag != wanted {
                return Ok(());
            } else if value.len() > MAX_RECORD_BYTES {
                let cause = format!(
                    "a sample or location is over {} MiB, which is the limit",
                    MAX_RECORD_BYTES >> 20
                );
                return Err(Problem::at_byte(offset as u64, cause));
            }
            record.clear();
            record.merge_length_delimited(value).map_err(damaged)?;
            visit(&record)
        })
    }
}

/// `visit` gets each field's number, and the offset and bytes of what follows its key.
fn for_each_field(
    bytes: &[u8],
    mut visit: impl FnMut(u32, usize, &[u8]) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let mut rest = bytes;
    while !rest.is_empty() {
        let (tag, wire_type) = decode_key(&mut rest).map_err(damaged)?;
        let start = bytes.len() - rest.len();
        match (tag, wire_type) {
            (SAMPLE_TYPE..=STRING, WireType::LengthDelimited)
            | (DROP_FRAMES | KEEP_FRAMES | DEFAULT_SAMPLE_TYPE, WireType::Varint) => {}
            (SAMPLE_TYPE..=KEEP_FRAMES | DEFAULT_SAMPLE_TYPE, _) => {
                return Err(damaged(format!("the field at byte {start} has the wrong type")));
            }
            _ => {}
        }
        skip_field(wire_type, tag, &mut rest, DecodeContext::default()).map_err(damaged)?;
        visit(tag, start, &bytes[start..bytes.len() - rest.len()])?;
    }
    Ok(())
}
