//! Recordings of `examples/causes/minimal`: each slow variant gets its own cause first, and each near miss gets none.

use std::fs;
use std::path::Path;

use crate::common::{causes, fixture, json};

#[test]
fn each_kind_and_its_near_miss() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/causes/minimal/cases.tsv");
    for case in fs::read_to_string(cases).unwrap().lines().skip(1) {
        let [kind, class, method] = Vec::from_iter(case.split('\t')).try_into().unwrap();
        let found = |variant| {
            let files =
                ["jfr", "txt"].map(|suffix| fixture(&format!("causes/{class}-{variant}.{suffix}.xz")));
            causes(&json("report", &Vec::from_iter(files.into_iter().filter(|file| file.exists()))))
        };
        assert_eq!(found("slow").first(), Some(&format!("{kind} {method}")));
        assert_eq!(found("near"), [""; 0], "{class}");
    }
}
