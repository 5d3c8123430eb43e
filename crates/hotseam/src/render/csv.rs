//! A view as a table for spreadsheets.

use std::io::{self, Write};

use crate::analysis::answers::tree::Tree;

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe stands before it.
fn as_text(cell: &str) -> String {
    let is_active =
        cell.starts_with(['\t', '\r', '\n']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if is_active { format!("'{cell}") } else { cell.into() }
}

pub fn write(tree: &Tree, out: &mut dyn Write) -> io::Result<()> {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    let header = ["depth", "kind", "name", "descriptor", "file", "line", "call_line"].map(String::from);
    table
        .write_record(header.into_iter().chain(tree.columns.iter().map(|column| as_text(&column.name))))
        .map_err(into_io)?;
    for row in &tree.rows {
        let [name, descriptor, file] = [Some(&row.name), row.descriptor.as_ref(), row.file.as_ref()]
            .map(|cell| cell.map(|cell| as_text(cell)));
        let values: Vec<_> = row.values.iter().map(|value| value.0.is_finite().then_some(value)).collect();
        table
            .serialize((row.depth, row.kind, name, descriptor, file, row.line, row.call_line, values))
            .map_err(into_io)?;
    }
    table.flush()
}

/// Keeps the kind of the error, so that a closed pipe is still told from a full disk.
fn into_io(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
