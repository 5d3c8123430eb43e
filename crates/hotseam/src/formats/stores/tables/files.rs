//! Rows to Parquet and back, by way of JSON values.

use std::cell::Cell;
use std::fs::File;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::{Arc, Once};

use anyhow::{Result, anyhow};
use parquet::basic::Compression;
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::record::Field;
use parquet::schema::parser::parse_message_type;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Kind, Table};

const ROWS_IN_A_GROUP: usize = 16 << 10;

fn columns(table: &Table) -> impl Iterator<Item = (Kind, &'static str)> {
    table.columns.iter().flat_map(|&(kind, names)| names.split(' ').map(move |name| (kind, name)))
}

fn schema(table: &Table) -> String {
    let field = |(kind, name)| match kind {
        Kind::Text => format!("optional binary {name} (STRING);"),
        Kind::Texts => format!(
            "required group {name} (LIST) {{ repeated group list {{ required binary element (STRING); }} }}"
        ),
        Kind::Integer => format!("optional int64 {name};"),
        Kind::Number => format!("optional double {name};"),
        Kind::Flag => format!("optional boolean {name};"),
    };
    format!("message {} {{ {} }}", table.name, String::from_iter(columns(table).map(field)))
}

pub fn write(folder: &Path, table: &Table, rows: impl Iterator<Item = impl Serialize>) -> Result<()> {
    write_values(folder, table, &mut rows.map(serde_json::to_value))
}

fn write_values(
    folder: &Path,
    table: &Table,
    rows: &mut dyn Iterator<Item = serde_json::Result<Value>>,
) -> Result<()> {
    std::fs::create_dir(folder.join(table.name))?;
    let file = File::create(folder.join(table.name).join("part-0.parquet"))?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer =
        SerializedFileWriter::new(file, Arc::new(parse_message_type(&schema(table))?), Arc::new(properties))?;
    while let group @ [_, ..] =
        &mut (&mut *rows).take(ROWS_IN_A_GROUP).collect::<serde_json::Result<Vec<_>>>()?[..]
    {
        let mut group_writer = writer.next_row_group()?;
        for (kind, name) in columns(table) {
            let mut column = group_writer.next_column()?.ok_or_else(|| anyhow!("no column for {name}"))?;
            write_column(&mut column, kind, group.iter_mut().map(|row| row[name].take()))?;
            column.close()?;
        }
        group_writer.close()?;
    }
    Ok(writer.close().map(drop)?)
}

fn write_column(
    column: &mut SerializedColumnWriter,
    kind: Kind,
    cells: impl Iterator<Item = Value>,
) -> Result<()> {
    fn optional<T: DataType>(
        column: &mut SerializedColumnWriter,
        cells: impl Iterator<Item = Option<T::T>>,
    ) -> Result<()> {
        let mut present = Vec::new();
        let values: Vec<_> = cells.inspect(|cell| present.push(cell.is_some().into())).flatten().collect();
        Ok(column.typed::<T>().write_batch(&values, Some(&present), None).map(drop)?)
    }
    let text =
        |cell| if let Value::String(text) = cell { Some(ByteArray::from(text.into_bytes())) } else { None };
    match kind {
        Kind::Text => optional::<ByteArrayType>(column, cells.map(text)),
        Kind::Integer => optional::<Int64Type>(column, cells.map(|cell| cell.as_i64())),
        Kind::Number => optional::<DoubleType>(column, cells.map(|cell| cell.as_f64())),
        Kind::Flag => optional::<BoolType>(column, cells.map(|cell| cell.as_bool())),
        Kind::Texts => {
            let (mut values, mut present, mut continues) = (Vec::new(), Vec::new(), Vec::new());
            for cell in cells {
                let list = if let Value::Array(list) = cell { list } else { Vec::new() };
                present.extend(std::iter::repeat_n(i16::from(!list.is_empty()), list.len().max(1)));
                continues.extend((0..list.len().max(1)).map(|position| i16::from(position > 0)));
                values.extend(list.into_iter().filter_map(text));
            }
            Ok(column
                .typed::<ByteArrayType>()
                .write_batch(&values, Some(&present), Some(&continues))
                .map(drop)?)
        }
    }
}

fn value(field: &Field) -> Value {
    match field {
        Field::Bool(flag) => (*flag).into(),
        Field::Int(number) => (*number).into(),
        Field::Long(number) => (*number).into(),
        Field::Double(number) => (*number).into(),
        Field::Str(text) => text.as_str().into(),
        Field::ListInternal(list) => list.elements().iter().map(value).collect(),
        _ => Value::Null,
    }
}

pub fn read<Row: DeserializeOwned>(file: &Path, add: &mut dyn FnMut(Row) -> Result<()>) -> Result<()> {
    read_values(file, &mut |row| add(serde_json::from_value(row)?))
}

fn read_values(file: &Path, add: &mut dyn FnMut(Value) -> Result<()>) -> Result<()> {
    let file = File::open(file)?;
    let reader = decode(|| SerializedFileReader::new(file))?;
    let (mut rows, mut number) = (decode(|| reader.get_row_iter(None))?, 0);
    while let Some(row) = decode(|| rows.next().transpose())? {
        number += 1;
        let row = row.get_column_iter().map(|(name, field)| (name.clone(), value(field))).collect();
        add(Value::Object(row)).map_err(|error| anyhow!("row {number}: {error}"))?;
    }
    Ok(())
}

/// The library asserts on some damaged files. That is the file's fault, so no panic is printed for it.
fn decode<T>(step: impl FnOnce() -> parquet::errors::Result<T>) -> Result<T> {
    thread_local!(static IS_DECODING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |failure| {
            if !IS_DECODING.get() {
                print(failure);
            }
        }));
    });
    IS_DECODING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(step));
    IS_DECODING.set(false);
    Ok(outcome.map_err(|_| anyhow!("the file is damaged"))??)
}
