//! Runs the binary, and finds test files.

use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

pub fn hotseam() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hotseam"));
    command.env_remove("COLUMNS").env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command
}

/// `words` are split at spaces, and the inputs follow them.
pub fn call(words: &str, inputs: &[impl AsRef<OsStr>]) -> Output {
    hotseam().args(words.split(' ')).args(inputs).output().unwrap()
}

pub fn text(words: &str, inputs: &[impl AsRef<OsStr>]) -> String {
    let output = call(words, inputs);
    assert!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn json(words: &str, inputs: &[impl AsRef<OsStr>]) -> Value {
    serde_json::from_str(&text(&format!("{words} --json"), inputs)).unwrap()
}

/// The message of a call that must fail with `status`.
pub fn failure(status: i32, words: &str, inputs: &[impl AsRef<OsStr>]) -> String {
    let output = call(words, inputs);
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(status), "{words}: {message}");
    message
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}"))
}

/// The first element whose `key` is `wanted`.
pub fn find<'v>(elements: &'v Value, key: &str, wanted: &str) -> &'v Value {
    list(elements)
        .iter()
        .find(|element| element[key] == wanted)
        .unwrap_or_else(|| panic!("no {key} is {wanted}"))
}

/// A file that the project keeps.
pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(path)
}

/// A path in the large corpus beside the checkout. Without the corpus a test skips, but never in CI.
pub fn corpus(path: &str) -> Option<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    if !root.is_dir() {
        assert!(std::env::var_os("CI").is_none(), "CI needs the corpus at {}", root.display());
        // Written directly, since the test harness hides eprintln!.
        std::io::Write::write_all(
            &mut std::io::stderr(),
            format!("skipped: no corpus for {path}\n").as_bytes(),
        )
        .unwrap();
        return None;
    }
    Some(root.join(path))
}

pub fn files_in(folder: &Path, suffix: &str) -> Vec<PathBuf> {
    let listing = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = listing.filter(|path| path.to_str().unwrap().ends_with(suffix)).collect();
    assert!(!files.is_empty(), "no {suffix} in {}", folder.display());
    files.sort();
    files
}

/// A file's bytes, unpacked if its name ends in `.xz` or `.gz`.
pub fn unpacked(path: &Path) -> Vec<u8> {
    let packed = std::fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let mut bytes = Vec::new();
    match path.extension().and_then(OsStr::to_str) {
        Some("xz") => lzma_rust2::XzReader::new(&packed[..], true).read_to_end(&mut bytes).unwrap(),
        Some("gz") => flate2::read::MultiGzDecoder::new(&packed[..]).read_to_end(&mut bytes).unwrap(),
        _ => return packed,
    };
    bytes
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }
}

/// The kind and the method of each of a report's findings.
pub fn causes(report: &Value) -> Vec<String> {
    let cause = |finding: &Value| {
        format!("{} {}", finding["kind"].as_str().unwrap(), finding["method"].as_str().unwrap_or("-"))
    };
    list(&report["findings"]).iter().map(cause).collect()
}

#[track_caller]
pub fn assert_first_hot_spot(report: &Value, method: &str, state: &str) {
    let first = &report["hot_spots"][0];
    assert_eq!([&first["method"], &first["state"]], [method, state], "{:#}", report["hot_spots"]);
}

/// The value of one piece of a finding's evidence.
pub fn fact<'f>(finding: &'f Value, name: &str) -> &'f Value {
    &find(&finding["evidence"], "fact", name)["value"]
}

pub fn zip_of(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
