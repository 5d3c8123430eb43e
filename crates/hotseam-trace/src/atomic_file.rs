use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Writes a file that appears whole or not at all.
pub fn write(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let attempt = || {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Made with `File::create_new`, so that it gets the usual permissions and not a temporary file's.
        let mut file =
            BufWriter::new(tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?);
        write(&mut file)?;
        file.into_inner()?.persist(path).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|error| {
        io::Error::new(error.kind(), format!("{} cannot be written: {error}", path.display()))
    })
}
