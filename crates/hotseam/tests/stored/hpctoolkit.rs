//! HPCToolkit databases against hpcviewer's own data library.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::common::*;

fn databases() -> Vec<PathBuf> {
    let Some(folder) = corpus("hpctoolkit") else { return Vec::new() };
    files_in(&folder, "").into_iter().filter(|path| path.is_dir()).collect()
}

fn close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs().max(b.abs()) + 1e-300
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(0.0)
}

/// What hpcprof writes for the minimum of no values. hpcviewer lets that of a call site into a file's minimum.
fn is_no_minimum(value: f64) -> bool {
    value > 0.0 && value < 1e-300
}

/// A row's depth, what names it, and its values.
type Row = (usize, String, Vec<f64>);

/// Each row under the path that leads to it, since hpcviewer's order is not ours.
fn by_path(rows: Vec<Row>) -> BTreeMap<String, Vec<Vec<f64>>> {
    let (mut path, mut found) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for (depth, label, values) in rows {
        path.truncate(depth);
        path.push(if depth == 0 { String::new() } else { label });
        found.entry(path.join(" > ")).or_default().push(values);
    }
    found
}

/// hpcviewer gives line 1 to entries and instructions, which have none, and has fewer words for kinds.
fn label(kind: &str, name: &str, file: &str, line: u64, call_line: u64) -> String {
    let kind = if ["entry", "inlined", "instruction"].contains(&kind) { "procedure" } else { kind };
    let (file, known) = (file.rsplit('/').next().unwrap(), |line| if line > 1 { line } else { 0 });
    let file = if file == "<unknown file>" || kind == "module" { "" } else { file };
    format!("{kind} {name} @{file}:{} from {}", known(line), known(call_line))
}

fn differences(database: &Path, view: &str) -> Vec<String> {
    let table = String::from_utf8(unpacked(&database.join("views.tsv.xz"))).unwrap();
    let mut lines = table.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let metrics = json("top --list-metrics", &[database])["metrics"].take();
    let our_id = |heading: &&str| {
        let (id, name) = heading.split_once('|').unwrap();
        // Formulas have no id in the file, and two columns of one database have no side in their names.
        let found = list(&metrics).iter().find(|metric| metric["name"] == name);
        found.map_or(id.to_string(), |metric| metric["id"].to_string())
    };
    let headings: Vec<_> = lines.next().unwrap().drain(8..).filter(|heading| !heading.is_empty()).collect();
    let ids: Vec<String> = headings.iter().map(our_id).collect();
    // In merged rows of an XML database, hpcviewer adds up means and ratios that are finished already.
    let is_comparable = |id: &String| {
        let is_formula = list(&metrics)
            .iter()
            .any(|metric| metric["id"].as_u64() == id.parse().ok() && metric["formula"].is_string());
        !is_formula || view == "top-down" || database.join("meta.db").exists()
    };
    let comparable: Vec<bool> = ids.iter().map(is_comparable).collect();
    let their_row = |cells: Vec<&str>| {
        let label =
            label(cells[2], cells[4], cells[5], cells[6].parse().unwrap(), cells[7].parse().unwrap_or(0));
        (
            cells[1].parse().unwrap(),
            label,
            cells[8..][..ids.len()].iter().map(|cell| cell.parse().unwrap()).collect(),
        )
    };
    let expected = by_path(lines.filter(|cells| cells[0] == view).map(their_row).collect());

    let columns: String = ids.iter().map(|id| format!(" --columns {id}")).collect();
    let tree = json(
        &format!(
            "tree --view {view} --limit 0{columns}{}",
            if view == "bottom-up" { " --depth 2" } else { "" }
        ),
        &[database],
    );
    let positions: Vec<_> = ids
        .iter()
        .map(|id| {
            list(&tree["columns"]).iter().position(|column| column["id"].as_u64() == id.parse().ok()).unwrap()
        })
        .collect();
    let our_row = |row: &Value| {
        let (text, line) =
            (|key: &str| row[key].as_str().unwrap_or_default(), |key: &str| row[key].as_u64().unwrap_or(0));
        let values = positions.iter().map(|&position| number(&row["values"][position])).collect();
        (
            line("depth") as usize,
            label(text("kind"), text("name"), text("file"), line("line"), line("call_line")),
            values,
        )
    };
    let mut ours = by_path(list(&tree["rows"]).iter().map(our_row).collect());

    let mut differences = Vec::new();
    let short = |path: &str| path.rsplit(" > ").take(2).collect::<Vec<_>>().join(" < ");
    for (path, rows) in expected {
        let candidates = ours.entry(path.clone()).or_default();
        for values in rows {
            // hpcviewer takes in the hidden count of threads of call sites, which have no exclusive cost.
            let kind = path.rsplit(" > ").next().unwrap().split(' ').next().unwrap();
            let holds_calls = view == "flat" && ["call", "file", "module"].contains(&kind);
            let is_compared = |index: usize| {
                comparable[index] && !(holds_calls && headings[index].ends_with("num-src (E)"))
            };
            match candidates.iter().position(|ours| {
                (0..ids.len()).all(|index| {
                    !is_compared(index) || close(ours[index], values[index]) || is_no_minimum(values[index])
                })
            }) {
                Some(position) => drop(candidates.swap_remove(position)),
                None => differences.push(format!("{view}: hpcviewer has {} {values:?}", short(&path))),
            }
        }
    }
    // Where a line is empty in some contexts only, we list its costless instructions both under it and beside it.
    ours.iter_mut()
        .filter(|(path, _)| view == "flat" && path.contains("@0x"))
        .for_each(|(_, rows)| rows.retain(|values| values.iter().any(|&value| value != 0.0)));
    differences.extend(ours.iter().flat_map(|(path, rows)| {
        rows.iter().map(move |values| format!("{view}: we have {} {values:?}", short(path)))
    }));
    differences
}

#[test]
fn every_view_has_hpcviewers_rows_and_values() {
    let mut unexplained = String::new();
    for database in databases() {
        let name = database.file_name().unwrap().to_str().unwrap();
        for view in ["top-down", "bottom-up", "flat"] {
            let found = differences(&database, view);
            // docs/views.md explains these. Each is a count of rows on either side, and a text that all of them have.
            let (count, mark) = match (name, view) {
                ("v4-inline" | "v4-vectorAdd", "top-down" | "flat") => (1, "has line "),
                ("v4-acc_f3", "top-down" | "flat") => (2, " line [acc_f3.out]: 0"),
                ("xml-mbdevpl-1", "flat") => (27, " call "),
                ("xml-mbdevpl-2", "flat") => (4, "flash4"),
                _ => (0, ""),
            };
            if found.len() != count || !found.iter().all(|difference| difference.contains(mark)) {
                unexplained += &format!(
                    "{name} {view} ({}):\n  {}\n",
                    found.len(),
                    found[..found.len().min(6)].join("\n  ")
                );
            }
        }
    }
    assert!(unexplained.is_empty(), "{unexplained}");
}

#[test]
fn totals_and_top_procedures_are_hpcviewers() {
    for database in databases() {
        let expected: Value = serde_json::from_slice(&unpacked(&database.join("expected.json"))).unwrap();
        let (top, file) = (json("top --limit 0", &[&database]), database.display());
        let Some(primary) = expected["primary_metric"]["inclusive"].as_str() else {
            assert!(
                top["metric"].is_null() && top["warnings"][0].as_str().unwrap().contains("no metric values"),
                "{file}"
            );
            continue;
        };
        assert_eq!(format!("{} (I)", top["metric"]["name"].as_str().unwrap()), primary, "{file}");
        assert!(
            close(number(&top["total"]), number(&expected["root_inclusive"][primary]))
                && list(&top["warnings"]).is_empty(),
            "{file}"
        );
        let metrics = json("top --list-metrics", &[&database])["metrics"].take();
        for (name, total) in expected["root_inclusive"].as_object().unwrap() {
            let is_it =
                |metric: &&Value| metric["name"] == **name || metric["name"] == format!("{name}: Sum (I)");
            assert!(
                close(number(&list(&metrics).iter().find(is_it).unwrap()["total"]), number(total)),
                "{file}: {name}"
            );
        }
        let with_cost = list(&expected["top10_procedures_by_exclusive"])
            .iter()
            .filter(|row| number(&row["inclusive"]) > 0.0);
        for (rank, wanted) in with_cost.enumerate() {
            let same = |row: &Value, key: &str| close(number(&row[key]), number(&wanted[key]));
            assert!(
                same(&top["rows"][rank], "exclusive"),
                "{file}: rank {rank} is {}, not {wanted}",
                top["rows"][rank]
            );
            assert!(
                list(&top["rows"]).iter().any(|row| row["name"] == wanted["name"]
                    && same(row, "exclusive")
                    && same(row, "inclusive")),
                "{file}: {wanted}"
            );
        }
    }
}

#[test]
fn threads_add_up_to_the_summary() {
    let Some(folder) = corpus("hpctoolkit") else { return };
    for (name, tolerance) in [
        ("xml-cpi", 1e-5),
        ("xml-allgather", 1e-5),
        ("xml-inline", 1e-5),
        ("v4-inline", 1e-9),
        ("v4-issue-233", 1e-9),
    ] {
        let tree = json("tree --spread --limit 25", &[folder.join(name)]);
        for row in list(&tree["rows"]) {
            let sum: f64 =
                list(&row["spread"]["threads"]).iter().map(|thread| number(&thread["value"])).sum();
            assert!(
                (sum - number(&row["values"][0])).abs() <= tolerance * number(&tree["rows"][0]["values"][0]),
                "{name}: {}",
                row["name"]
            );
        }
    }
    let partial = json("tree --spread --depth 0", &[folder.join("xml-gauss")]);
    assert!(partial["warnings"][0].as_str().unwrap().contains("some threads' files are missing"));
    // The summary's own maximum, to its six digits.
    assert_eq!((number(&partial["rows"][0]["spread"]["max"]) / 100.0).round(), 272_730.0);
    assert_eq!(partial["rows"][0]["spread"]["outlier"]["thread"], "rank 0 thread 0");
    let mean = json("top --rank 0 --metric Mean", &[folder.join("xml-gauss")]);
    assert!(mean["total"].is_null(), "a mean over all threads must not pass for one thread's");
    let database = [folder.join("xml-allgather")];

    let total = |filter: &str| number(&json(&format!("top {filter}"), &database)["total"]);
    assert_eq!(total("--rank 0-3"), (0..4).map(|rank| total(&format!("--rank {rank}"))).sum::<f64>());
}

#[test]
fn a_missing_cut_or_mismatched_file_is_named() {
    let Some(folder) = corpus("hpctoolkit") else { return };
    let copy = |name: &str| {
        let scratch = Scratch::new();
        for entry in walkdir::WalkDir::new(folder.join(name))
            .into_iter()
            .map(Result::unwrap)
            .filter(|entry| entry.file_type().is_file())
        {
            scratch.write(
                entry.path().strip_prefix(folder.join(name)).unwrap().to_str().unwrap(),
                std::fs::read(entry.path()).unwrap(),
            );
        }
        scratch
    };
    let half = |name: &str| Some(unpacked(&folder.join(name))).map(|bytes| bytes[..bytes.len() / 2].to_vec());
    let cases = [
        ("v4-cpi", "meta.db", None, "meta.db: this file of the HPCToolkit database is missing"),
        ("v4-cpi", "profile.db", None, "profile.db: this file"),
        ("v4-cpi", "meta.db", half("v4-cpi/meta.db"), "meta.db: at byte"),
        ("v4-cpi", "profile.db", half("v4-cpi/profile.db"), "cut short"),
        (
            "v4-cpi",
            "profile.db",
            Some(unpacked(&folder.join("v4-cpi/cct.db"))),
            "profile.db: at byte 0: this is not",
        ),
        (
            "v4-cpi",
            "profile.db",
            Some(unpacked(&folder.join("v4-ping-pong/profile.db"))),
            "profile.db: its values do not match meta.db",
        ),
        ("xml-cpi", "experiment.xml", half("xml-cpi/experiment.xml"), "cut short"),
    ];
    for (database, file, content, expected) in cases {
        let scratch = copy(database);
        content.map_or_else(
            || std::fs::remove_file(scratch.path(file)).unwrap(),
            |bytes| drop(scratch.write(file, bytes)),
        );
        let message = failure(1, "top", &[scratch.path("")]);
        assert!(message.contains(expected) && message.contains(file), "{message}");
    }

    let (whole, bare) = (json("top", &[folder.join("v4-cpi")]), copy("v4-cpi"));
    ["cct.db", "metrics/default.yaml"].iter().for_each(|file| std::fs::remove_file(bare.path(file)).unwrap());
    let top = json("top", &[bare.path("")]);
    assert!(top["rows"] == whole["rows"] && top["warnings"][0].as_str().unwrap().contains("default.yaml"));

    let cut = copy("xml-inline");
    cut.write("experiment-1.mdb", half("xml-inline/experiment-1.mdb").unwrap());
    let top = json("top --spread", &[cut.path("")]);
    assert!(
        top["total"].is_number()
            && top["rows"][0]["spread"].is_null()
            && top["warnings"][0].as_str().unwrap().contains("experiment-1.mdb")
    );
}

/// The count, first time and last time of each thread's samples, as far as `bytes` holds them whole.
fn decoded_traces(bytes: &[u8]) -> serde_json::Value {
    let word = |at: usize| u64::from_le_bytes(bytes[at..at + 8].try_into().unwrap()) as usize;
    let section = word(0x18);
    let trace = |index: usize| {
        let record = word(section) + index * usize::from(bytes[section + 12]);
        let times = Vec::from_iter(
            (word(record + 8)..word(record + 16)).step_by(12).filter(|at| at + 12 <= bytes.len()).map(word),
        );
        serde_json::json!([times.len(), times.iter().min(), times.iter().max()])
    };
    (0..word(section + 8) & 0xffff_ffff).map(trace).collect()
}

#[test]
fn every_trace_is_read_to_the_sample_and_a_cut_one_as_far_as_it_is_whole() {
    let Some(folder) = corpus("hpctoolkit") else { return };
    let read = |database: &std::path::Path| {
        let report = json("report", &[database]);
        let traces = report["traces"].as_array().into_iter().flatten();
        (
            traces
                .map(|one| serde_json::json!([one["samples"], one["first_ns"], one["last_ns"]]))
                .collect::<serde_json::Value>(),
            report["warnings"].to_string(),
        )
    };
    let files = Vec::from_iter(glob::glob(&format!("{}/*/trace.db*", folder.display())).unwrap().flatten());
    assert_eq!(files.len(), 17);
    for file in &files {
        assert_eq!(read(file.parent().unwrap()).0, decoded_traces(&unpacked(file)), "{}", file.display());
    }

    let (scratch, whole) = (Scratch::new(), folder.join("v4-loops-cputime-t"));
    let cut = &unpacked(&whole.join("trace.db"))[..5001];
    scratch.write("trace.db", cut);
    ["meta.db", "profile.db"].iter().for_each(|name| _ = scratch.write(name, unpacked(&whole.join(name))));
    let (traces, warnings) = read(&scratch.path(""));
    assert!(traces == decoded_traces(cut) && warnings.contains("cut short at byte 5001"), "{warnings}");
}

#[test]
fn the_windows_of_a_trace_add_up() {
    let Some(database) = corpus("hpctoolkit/v4-small") else { return };
    let total = |window: &str| json(&format!("top {window}"), &[&database])["total"].as_f64().unwrap();
    // Its one thread is not running at its first sample, and runs from its second to its last.
    const BEFORE_THE_SECOND_NS: f64 = 100_844_000.0;
    let trace = &decoded_traces(&unpacked(&database.join("trace.db")))[0];
    assert_eq!(total("--to 500ms"), 5e8 - BEFORE_THE_SECOND_NS);
    assert_eq!(5e8 + total("--from 500ms"), (trace[2].as_i64().unwrap() - trace[1].as_i64().unwrap()) as f64);
}
