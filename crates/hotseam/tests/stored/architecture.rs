//! Data flows one way through the layers.

use std::path::Path;

const LAYERS: [(&str, &[&str]); 5] = [
    ("model", &[]),
    ("record", &["model"]),
    ("formats", &["model"]),
    ("analysis", &["model"]),
    ("render", &["model", "analysis"]),
];

#[test]
fn each_layer_imports_only_those_below_it() {
    let all = ["model", "record", "formats", "analysis", "render", "cli"];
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
