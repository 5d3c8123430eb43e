//! Cut and changed files give a result or a clear error, quickly and in little memory.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::common::*;
use crate::limits::capped;

const TRIES: usize = 200;
const SMALL_FILE_BYTES: usize = 32 << 10;

/// Which cuts a format can tell from a shorter file.
#[derive(Clone, Copy)]
enum Tells {
    Every,
    WithinALine,
    /// Any number of whole fields is a protobuf message.
    WithinAField,
    None,
}

struct Case {
    scratch: Scratch,
    /// The file that is damaged, and what the command is given: that file or its database.
    file: PathBuf,
    input: PathBuf,
    whole: Vec<u8>,
    label: String,
}

struct Outcome {
    failed: bool,
    result: Vec<u8>,
    messages: String,
}

fn contents(path: &Path) -> Vec<u8> {
    let (bytes, mut plain) = (unpacked(path), Vec::new());
    flate2::read::MultiGzDecoder::new(&bytes[..]).read_to_end(&mut plain).map_or(bytes.clone(), |_| plain)
}

impl Case {
    fn of_bytes(path: &Path, whole: Vec<u8>) -> Self {
        let scratch = Scratch::new();
        let file = scratch.path("input");
        Self { scratch, input: file.clone(), file, whole, label: path.display().to_string() }
    }

    fn of_file(path: &Path) -> Self {
        Self::of_bytes(path, contents(path))
    }

    fn in_database(folder: &Path, name: &str) -> Self {
        let case = Self::of_file(&folder.join(name));
        for path in files_below(folder) {
            case.scratch.write(member_name(folder, &path), std::fs::read(&path).unwrap());
        }
        Self { file: case.scratch.path(name), input: case.scratch.path(""), ..case }
    }

    fn run(&self, words: &str, bytes: &[u8], damage: &str) -> Outcome {
        std::fs::write(&self.file, bytes).unwrap();
        let output = capped().args(words.split(' ')).arg(&self.input).output().unwrap();
        let (failed, messages) =
            (!output.status.success(), String::from_utf8_lossy(&output.stderr).into_owned());
        let names_input =
            |line: &str| line.starts_with("error: ") && line.contains(self.input.to_str().unwrap());
        assert!(
            !failed || output.status.code() == Some(1) && messages.lines().any(names_input),
            "`{words}` on {}, {damage}: {}\n{messages}",
            self.label,
            output.status
        );
        Outcome { failed, result: output.stdout, messages }
    }

    fn cut(&self, tells: Tells) {
        // Only a question about threads reads all the files of a database.
        let words = if self.file == self.input { "report" } else { "tree --spread" };
        let (sound, size) = (self.run(words, &self.whole, "whole"), self.whole.len());
        for length in (0..TRIES.min(size)).map(|step| step * size / TRIES.min(size)) {
            let (kept, lost) = self.whole.split_at(length);
            let cut = self.run(words, kept, &format!("cut at {length}"));
            let can_tell = match tells {
                // A recording is any number of whole chunks.
                Tells::Every => !lost.starts_with(b"FLR\0"),
                Tells::WithinALine => !kept.ends_with(b"\n") && !lost.starts_with(b"\n"),
                Tells::WithinAField => <() as prost::Message>::decode(kept).is_err(),
                Tells::None => false,
            };
            let warns = cut.messages.lines().any(|line| !sound.messages.contains(line));
            assert!(
                !can_tell || cut.failed || warns || cut.result == sound.result,
                "{} was cut at {length} and passed without a warning",
                self.label
            );
        }
    }

    fn change(&self) {
        let mut state = 0x9e37_79b9_7f4a_7c15_u64;
        let mut random = |below: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % below
        };
        let commands = ["report", "tree --spread", "top --json", "tree --view flat"];
        for words in commands.into_iter().cycle().take(TRIES) {
            let (mut bytes, mut changes) = (self.whole.clone(), Vec::new());
            // One change in a large file seldom lands where it matters.
            for _ in 0..=random(1 + bytes.len() / 4096).min(20) {
                let at = random(bytes.len());
                bytes[at] = [random(256) as u8, bytes[at] ^ 1 << random(8), 0xff, b'9'][random(4)];
                changes.push((at, bytes[at]));
            }
            self.run(words, &bytes, &format!("with the bytes {changes:?}"));
        }
    }

    fn check(&self, tells: Tells) {
        self.cut(tells);
        self.change();
    }
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

fn member_name<'p>(folder: &Path, path: &'p Path) -> &'p str {
    path.strip_prefix(folder).unwrap().to_str().unwrap()
}

/// The fuzzers' seeds have the formats that `tests/data` lacks.
fn seed(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz/seeds").join(path)
}

macro_rules! one_of_each_format {
    ($($name:ident: $case:expr, $tells:ident;)*) => {$(
        #[test]
        fn $name() {
            let case = $case;
            assert!(!case.run("report", &case.whole, "whole").failed);
            case.check(Tells::$tells);
        }
    )*};
}

one_of_each_format! {
    jfr: Case::of_file(&fixture("jvm/jdk17-names.jfr.xz")), Every;
    jit_log: Case::of_file(&fixture("jvm/jdk8-mega.log.xz")), Every;
    code_list: Case::of_file(&seed("code_list/codelist.txt")), WithinALine;
    printed_compiles: Case::of_file(&seed("console/compiles.txt")), None;
    systemds_output: Case::of_file(&fixture("engines/3.2.0-skewed.log")), None;
    spark_events: Case::of_file(&seed("spark_events/stage.json")), WithinALine;
    thread_dumps: Case::of_file(&fixture("dumps/jdk25-deadlock.txt.xz")), None;
    thread_dump_file: Case::of_file(&fixture("dumps/jdk25-virtual-file.txt.xz")), None;
    thread_dump_json: Case::of_file(&fixture("dumps/jdk25-virtual-file.json.xz")), Every;
    gc_log: Case::of_file(&fixture("gc/allocation.log.xz")), None;
    gc_log_of_jdk_8: Case::of_file(&fixture("gc/jdk8-concmarksweep.log.xz")), None;
    trace: Case::of_file(&seed("trace/expression_engine.json")), Every;
    folded: Case::of_file(&fixture("other/stacks.folded")), None;
    perf: Case::of_file(&fixture("other/mixer.perf.txt")), None;
    chrome: Case::of_file(&fixture("other/trace-events.json")), Every;
    pprof: Case::of_file(&fixture("other/go.pb.gz")), Every;
    experiment_xml: Case::of_file(&fixture("hpctoolkit/recursion/experiment.xml")), Every;
    metric_db: Case::in_database(&seed("experiment_xml/packed"), "experiment-1.mdb"), Every;
    meta_db: Case::in_database(&seed("hpctoolkit_v4/small"), "meta.db"), Every;
    profile_db: Case::in_database(&seed("hpctoolkit_v4/small"), "profile.db"), Every;
    gzipped_text: gzipped_case(&fixture("other/mixer.perf.txt")), Every;
}

/// Packing lets any format tell.
fn gzipped_case(path: &Path) -> Case {
    let mut packed = Vec::new();
    flate2::read::GzEncoder::new(&contents(path)[..], Default::default()).read_to_end(&mut packed).unwrap();
    Case::of_bytes(path, packed)
}

/// How to damage a file, unless it is not a profile.
fn case_for(path: &Path) -> Option<(Case, Tells)> {
    let (full, folder) = (path.to_str()?.trim_end_matches(".xz").trim_end_matches(".gz"), path.parent()?);
    let ends = |ends: &[&str]| ends.iter().any(|end| full.ends_with(end));
    let is_in = |names: &[&str]| names.iter().any(|name| folder.ends_with(name));
    Some(
        if full.contains(".expected.")
            || ends(&["expected.json", ".tsv", ".md", ".jfc", "cct.db", "trace.db"])
        {
            return None;
        } else if ends(&["default.yaml"]) {
            let database = folder.parent()?;
            (Case::in_database(database, member_name(database, path)), Tells::None)
        } else if ends(&[".db", ".mdb", "-000000-000-host-1-0.metric-db"]) {
            (Case::in_database(folder, member_name(folder, path)), Tells::Every)
        } else if ends(&[".metric-db", "-tasks.json", "task_sizes.json"]) {
            return None;
        } else if is_in(&["spark_events"]) {
            (Case::of_file(path), Tells::None)
        } else if ends(&[".pb"]) || is_in(&["pprof"]) {
            (Case::of_file(path), Tells::WithinAField)
        } else if ends(&[".jfr", ".xml", ".json"]) || is_in(&["jvm"]) && ends(&[".log"]) {
            (Case::of_file(path), Tells::Every)
        } else {
            (Case::of_file(path), Tells::None)
        },
    )
}

#[test]
fn every_fixture_and_the_small_files_of_the_corpus() {
    use rayon::prelude::*;
    if std::env::var_os("HOTSEAM_TEST_FULL").is_none() {
        return;
    }
    let is_small = |path: &PathBuf| {
        path.metadata().unwrap().len() <= SMALL_FILE_BYTES as u64 && contents(path).len() <= SMALL_FILE_BYTES
    };
    let small = corpus("").into_iter().flat_map(|folder| files_below(&folder)).filter(is_small);
    let files = [files_below(&fixture("")), files_below(&seed("")), small.collect()].concat();
    // Every file is tried, so that one long run shows every fault.
    let fails = |path: &&PathBuf| {
        std::panic::catch_unwind(|| case_for(path).map(|(case, tells)| case.check(tells))).is_err()
    };
    assert_eq!(files.par_iter().filter(fails).collect::<Vec<_>>(), [] as [&PathBuf; 0]);
}
