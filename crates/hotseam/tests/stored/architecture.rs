//! Data flows one way through the layers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex_lite::Regex;

const LAYERS: [(&str, &[&str]); 6] = [
    ("model", &[]),
    ("record", &["model"]),
    ("formats", &["model"]),
    ("analysis", &["model"]),
    ("session", &["model", "formats", "analysis"]),
    ("render", &["model", "analysis"]),
];

#[test]
fn each_layer_imports_only_those_below_it() {
    let all = ["model", "record", "formats", "analysis", "session", "render", "cli"];
    for (layer, allowed) in LAYERS {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer);
        for entry in walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap) {
            if entry.path().extension().is_none_or(|extension| extension != "rs") {
                continue;
            }
            let (source, file) = (std::fs::read_to_string(entry.path()).unwrap(), entry.path().display());
            assert!(!source.contains("crate::{"), "{file} hides its imports in a group");
            for other in all.into_iter().filter(|other| *other != layer && !allowed.contains(other)) {
                assert!(!source.contains(&format!("crate::{other}")), "{file} imports {other}");
            }
            let is_pure = ["model", "analysis"].contains(&layer);
            assert!(
                !is_pure || !source.contains("std::fs") && !source.contains("std::io"),
                "{file} does I/O"
            );
        }
    }
}

#[test]
fn the_session_is_the_only_way_to_a_run() {
    for module in ["cli", "lib.rs"] {
        for (_, code) in code_of(&crates().join("hotseam/src").join(module)) {
            assert!(
                !code.contains("Opener") && !names_after("crate::model", &code).contains(&"Run".into()),
                "{code}"
            );
        }
    }
}

fn crates() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().into()
}

/// The code of a module's file or folder, without comments and tests, and each file's depth below it.
fn code_of(module: &Path) -> Vec<(usize, String)> {
    let files = walkdir::WalkDir::new(module).into_iter().map(Result::unwrap);
    let code = |file: walkdir::DirEntry| {
        let text = std::fs::read_to_string(file.path()).unwrap();
        let lines = text
            .split("#[cfg(test)]\nmod ")
            .next()
            .unwrap()
            .lines()
            .filter(|line| !line.trim().starts_with("//"));
        (
            file.depth() - usize::from(file.path().ends_with("mod.rs") && file.depth() > 0),
            Vec::from_iter(lines).join(" "),
        )
    };
    files.filter(|file| file.path().extension().is_some_and(|end| end == "rs")).map(code).collect()
}

/// The names that follow `prefix`, alone or in a group.
fn names_after(prefix: &str, code: &str) -> Vec<String> {
    let path = Regex::new(&format!(r"(?:^|[^:\w]){prefix}::(?:\{{([^;]*)\}};|(\w+))")).unwrap();
    let lists = path.captures_iter(code).map(|found| found.get(1).or(found.get(2)).unwrap().as_str());
    lists
        .flat_map(|list| list.split(','))
        .map(|name| name.trim().split([':', ' ']).next().unwrap().into())
        .collect()
}

/// Which of a folder's modules each of them imports, also by a name that the folder's own file passes on.
fn imports_in(folder: &Path, path_in_crate: &str) -> BTreeMap<String, BTreeSet<String>> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let named = entries.map(|path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), path));
    let (own, modules): (BTreeMap<_, _>, BTreeMap<_, _>) =
        named.partition(|(name, _)| ["mod", "lib", "main"].contains(&&**name));
    let own = String::from_iter(own.values().flat_map(|path| code_of(path)).map(|(_, code)| code));
    let mut home: BTreeMap<String, &String> = modules.keys().map(|name| (name.clone(), name)).collect();
    for module in modules.keys() {
        for name in names_after(&format!("use (?:self::)?{module}"), &own) {
            home.entry(name).or_insert(module);
        }
    }
    let imports = |(name, path): (&String, &PathBuf)| {
        let names = code_of(path).into_iter().flat_map(|(depth, code)| {
            [names_after(&vec!["super"; depth + 1].join("::"), &code), names_after(path_in_crate, &code)]
                .concat()
        });
        (
            name.clone(),
            names.filter_map(|used| home.get(&used).copied()).filter(|used| *used != name).cloned().collect(),
        )
    };
    modules.iter().map(imports).collect()
}

#[test]
fn each_step_of_analysis_imports_only_those_before_it() {
    let order = ["views", "account", "facts", "findings", "answers"];
    // A file beside the steps is a helper, which comes before them all.
    let step = |module: &str| {
        let is_step = crates().join("hotseam/src/analysis").join(module).is_dir();
        is_step.then(|| order.iter().position(|known| *known == module).expect("every step is in the order"))
    };
    let imports = imports_in(&crates().join("hotseam/src/analysis"), "crate::analysis");
    assert!(imports["answers"].contains("findings") && imports["findings"].contains("facts"));
    for (module, used) in imports {
        let own = step(&module);
        assert!(
            used.iter().all(|used| step(used).is_none() || step(used) < own),
            "{module} imports {used:?}"
        );
    }
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut circles = Vec::new();
    for root in ["hotseam/src", "hotseam-trace/src"].map(|root| crates().join(root)) {
        for folder in
            walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap).filter(|entry| entry.path().is_dir())
        {
            let path_in_crate = Path::new("crate").join(folder.path().strip_prefix(&root).unwrap());
            let mut left = imports_in(
                folder.path(),
                &path_in_crate.to_str().unwrap().trim_end_matches('/').replace('/', "::"),
            );
            while let Some(end) = left
                .keys()
                .find(|name| left[*name].is_empty() || left.values().all(|used| !used.contains(*name)))
                .cloned()
            {
                left.remove(&end);
                left.values_mut().for_each(|used| _ = used.remove(&end));
            }
            circles.extend((!left.is_empty()).then(|| format!("{}: {left:?}", folder.path().display())));
        }
    }
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}
