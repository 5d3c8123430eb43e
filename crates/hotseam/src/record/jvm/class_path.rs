//! Turns a class path and a module path into the folders and jars that they name.

use std::fs::File;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use crate::record::folder::entries;

/// Absolute and in search order. Entries that do not exist are left out, as the JVM leaves them.
pub fn resolve(classes: Option<&str>, modules: Option<&str>, working_folder: &Path) -> Vec<PathBuf> {
    let mut found = IndexSet::new();
    for entry in classes.into_iter().flat_map(|list| list.split(':')) {
        let path = working_folder.join(entry);
        match path.parent() {
            Some(folder) if path.ends_with("*") => add(entries(folder, is_jar), &mut found),
            _ => add(vec![path], &mut found),
        }
    }
    for entry in modules.into_iter().flat_map(|list| list.split(':')) {
        let path = working_folder.join(entry);
        if path.is_file() || is_module_folder(&path) {
            add(vec![path], &mut found);
        } else {
            add(entries(&path, |name| is_jar(name) || is_module_folder(&path.join(name))), &mut found);
        }
    }
    found.into_iter().collect()
}

/// Adds each path, and straight after a jar whatever its manifest names.
fn add(mut pending: Vec<PathBuf>, found: &mut IndexSet<PathBuf>) {
    pending.reverse();
    while let Some(path) = pending.pop() {
        // The manifest of a run is JSON, which cannot hold other names.
        let Some(path) = path.canonicalize().ok().filter(|path| path.to_str().is_some()) else { continue };
        if found.insert(path.clone()) && path.is_file() {
            pending.extend(named_by_manifest(&path).unwrap_or_default().into_iter().rev());
        }
    }
}

fn named_by_manifest(jar: &Path) -> Option<Vec<PathBuf>> {
    let mut archive = zip::ZipArchive::new(File::open(jar).ok()?).ok()?;
    let text = std::io::read_to_string(archive.by_name("META-INF/MANIFEST.MF").ok()?).ok()?;
    let unfolded = text.replace("\r\n", "\n").replace("\n ", "");
    let urls = unfolded.lines().find_map(|line| line.strip_prefix("Class-Path:"))?;
    let folder = jar.parent()?;
    let path_of = |url: &str| folder.join(url.strip_prefix("file:").unwrap_or(url).replace("%20", " "));
    Some(urls.split_whitespace().map(path_of).collect())
}

fn is_jar(name: &str) -> bool {
    name.ends_with(".jar") || name.ends_with(".JAR")
}

fn is_module_folder(path: &Path) -> bool {
    path.join("module-info.class").is_file()
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_jars_manifest_is_followed_without_looping() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for (name, names) in [("app.jar", "my%20\r\n lib.jar gone.jar"), ("my lib.jar", "app.jar")] {
            let mut jar = zip::ZipWriter::new(File::create(root.join(name)).unwrap());
            jar.start_file("META-INF/MANIFEST.MF", zip::write::SimpleFileOptions::default()).unwrap();
            write!(jar, "Manifest-Version: 1.0\r\nClass-Path: {names}\r\n").unwrap();
            jar.finish().unwrap();
        }
        assert_eq!(resolve(Some("app.jar"), None, &root), [root.join("app.jar"), root.join("my lib.jar")]);
    }
}
