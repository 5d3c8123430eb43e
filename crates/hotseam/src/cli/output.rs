//! Results go to stdout, and everything else to stderr.

use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::Path;

use anyhow::Context;
use serde::Serialize;

use crate::render::json;
use crate::render::text::{Page, Text, printable};

#[derive(clap::Args)]
pub struct Output {
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

impl Output {
    pub fn print(&self, answer: &(impl Text + Serialize), warnings: &[String]) -> anyhow::Result<()> {
        let written = if self.json {
            to_stdout(|out| json::write(out, answer, warnings))
        } else {
            unless_closed(anstream::stdout().write_all(layout(answer, io::stdout()).as_bytes()))
        };
        warn_of(warnings);
        written
    }
}

fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
    unless_closed(write(&mut out).and_then(|()| out.flush()))
}

fn unless_closed(written: io::Result<()>) -> anyhow::Result<()> {
    match written {
        // The reader has what it wanted, as with `| head`.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("the result cannot be written"),
    }
}

/// Writes to a file, or to standard output for `-`.
pub fn write_to(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    if path == Path::new("-") { to_stdout(write) } else { write_file(path, write) }
}

/// Lays an answer out for the stream that will show it.
pub fn layout(answer: &impl Text, stream: impl AsFd) -> String {
    let from_environment = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let mut page = Page::new(
        from_environment.or_else(|| terminal_size::terminal_size_of(stream).map(|(width, _)| width.0.into())),
    );
    answer.write(&mut page);
    page.finish()
}

pub fn tell(label: &str, text: &str) {
    // With stderr gone there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{label}: {}", printable(text));
}

/// Shows `text` with a mark under the byte at `offset`.
pub fn point_at(text: &str, offset: usize) {
    let column = unicode_width::UnicodeWidthStr::width(&*printable(&text[..offset]));
    let _ = writeln!(io::stderr(), "  {}\n  {}^", printable(text), " ".repeat(column));
}

pub fn warn_of(warnings: &[String]) {
    warnings.iter().for_each(|warning| tell("warning", warning));
}

/// Writes a file that appears whole or not at all.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let attempt = || {
        // A device or a pipe must be written to, not replaced.
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            let mut out = io::BufWriter::new(std::fs::File::create(path)?);
            return write(&mut out).and_then(|()| out.flush());
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let permissions = std::os::unix::fs::PermissionsExt::from_mode(0o666);
        let mut file =
            io::BufWriter::new(tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?);
        write(&mut file)?;
        file.into_inner()?.persist(path).map(drop).map_err(|failure| failure.error)
    };
    attempt().with_context(|| format!("{} cannot be written", path.display()))
}
