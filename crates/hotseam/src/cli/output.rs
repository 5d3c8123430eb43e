//! Results go to stdout, and everything else to stderr.

use std::fs::{File, Permissions};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::fd::AsFd as Stream;
#[cfg(windows)]
use std::os::windows::io::AsHandle as Stream;
use std::path::Path;

use anyhow::Context;
use serde::Serialize;

use crate::render::json;
use crate::render::text::{Page, Text, printable};

const UNWRITTEN: &str = "the result cannot be written";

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
                .context(UNWRITTEN)
        };
        warn_of(warnings);
        written
    }
}

fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    unless_closed(buffered(io::stdout().lock(), write)).context(UNWRITTEN)
}

fn buffered(out: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    write(&mut out).and_then(|()| out.flush())
}

fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    match written {
        // The reader has what it wanted, as with `| head`.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// Writes to a file, or to standard output for `-`.
pub fn write_to(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    if path == Path::new("-") { to_stdout(write) } else { write_file(path, write) }
}

/// Lays an answer out for the stream that will show it.
pub fn layout(answer: &impl Text, stream: impl Stream) -> String {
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
    // A fleet can have some for each of hundreds of files.
    const MOST: usize = 30;
    warnings.iter().take(MOST).for_each(|warning| tell("warning", warning));
    if warnings.len() > MOST {
        tell("warning", &format!("{} more; --json shows all", warnings.len() - MOST));
    }
}

/// Writes a file that appears whole or not at all.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let written = match path.metadata().ok() {
        // Such as /dev/stdout: the shell has opened that file, perhaps to append.
        Some(_) if is_stdout(path) => return to_stdout(write),
        // A device or a pipe must be written to, not replaced.
        Some(existing) if !existing.is_file() => File::create(path).and_then(|file| buffered(file, write)),
        // A link stays, and leads to the new file.
        Some(existing) => {
            path.canonicalize().and_then(|target| replace(&target, Some(existing.permissions()), write))
        }
        None => replace(path, None, write),
    };
    unless_closed(written).with_context(|| format!("{} cannot be written", path.display()))
}

fn is_stdout(path: &Path) -> bool {
    is_same_file(path, Path::new("/dev/stdout"))
}

/// Neither is opened, since that waits for a pipe's other end.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path| file_id::get_file_id(path).ok();
    identity(one).is_some_and(|one| Some(one) == identity(other))
}

fn replace(
    path: &Path,
    kept: Option<Permissions>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let builder = &mut tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let file = builder.tempfile_in(folder)?;
    if let Some(permissions) = kept {
        // Some file systems have no permissions to set.
        let _ = file.as_file().set_permissions(permissions);
    }
    buffered(file.as_file(), write)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
