//! Every way of asking gives the same findings, and the parts of a run add up to it.

use std::io::Read;
use std::path::{Path, PathBuf};

use base64::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rayon::prelude::*;
use serde_json::Value;

use crate::common::*;

/// Each is the files or the folder of one run.
fn all_runs() -> Vec<Vec<PathBuf>> {
    let folders =
        ["jvm", "engines/jfr", "engines/logs", "engines/stats", "hpctoolkit", "public/jfr"].map(corpus);
    let mut runs = std::collections::BTreeMap::<_, Vec<_>>::new();
    for folder in folders.into_iter().flatten().chain(["jvm", "causes", "concurrency", "guide"].map(fixture))
    {
        for path in files_in(&folder, "") {
            let name = path.file_name().unwrap().to_str().unwrap();
            if ![".expected.", ".stdout.", ".md", ".tsv", ".jfc", "damaged"]
                .iter()
                .any(|part| name.contains(part))
            {
                let stem = [".jfr", ".log", ".txt", ".codelist"]
                    .iter()
                    .fold(name, |name, end| name.split(end).next().unwrap());
                runs.entry(folder.join(stem)).or_default().push(path.clone());
            }
        }
    }
    runs.into_values().collect()
}

fn data_of(page: &Path) -> Value {
    let html = std::fs::read_to_string(page).unwrap();
    let packed = BASE64_STANDARD
        .decode(html.split(r#"id="data">"#).nth(1).unwrap().split('<').next().unwrap())
        .unwrap();
    let mut text = String::new();
    flate2::read::GzDecoder::new(&packed[..]).read_to_string(&mut text).unwrap();
    serde_json::from_str(&text).unwrap()
}

/// Gives how many findings the run has.
fn assert_agreement(files: &[PathBuf]) -> usize {
    let Ok(profile) = hotseam::open(files) else {
        failure(1, "report", files);
        return 0;
    };
    let (scratch, mut of_library) = (Scratch::new(), Vec::new());
    let page = scratch.path("page.html");
    let shown = json(&format!("report --html {}", page.display()), files)["findings"].take();
    profile.write_report(&mut of_library).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&of_library).unwrap()["findings"], shown, "{files:?}");
    assert_eq!(data_of(&page)["report"]["findings"], shown, "{files:?}");

    let more = files[1..]
        .iter()
        .flat_map(|file| ["--with-before".into(), file.clone(), "--with-after".into(), file.clone()]);
    let diff =
        call("diff --json", &Vec::from_iter([files[0].clone(), files[0].clone()].into_iter().chain(more)));
    // An engine's output alone has no stacks to compare.
    if !String::from_utf8_lossy(&diff.stderr).contains("no samples and no other values") {
        assert_eq!(
            serde_json::from_slice::<Value>(&diff.stdout).unwrap()["findings_kept"],
            shown,
            "{files:?}"
        );
    }

    let check: Value = serde_json::from_slice(&call("check --json", files).stdout).unwrap();
    let failed = Vec::from_iter(list(&check["rules"]).iter().filter(|rule| rule["status"] == "failed"));
    assert_eq!(failed.len(), list(&shown).len(), "{files:?}");
    let mut share_above = 1.0;
    for (rule, finding) in failed.into_iter().zip(list(&shown)) {
        let (kind, share) = (finding["kind"].as_str().unwrap(), finding["share"].as_f64().unwrap());
        let said = rule["text"].as_str().unwrap().strip_prefix(&format!("{kind} touches ")).unwrap();
        let percent: f64 = said.split('%').next().unwrap().parse().unwrap();
        assert!(
            rule["method"] == finding["method"] && (percent - 100.0 * share).abs() < 0.11,
            "{files:?}: {rule}"
        );
        assert!(
            share <= share_above
                && (share > 0.05 || ["memory-leak", "deadlock", "busy-wait"].contains(&kind)),
            "{files:?}: {finding}"
        );
        share_above = share;
    }
    list(&shown).len()
}

#[test]
fn report_diff_check_the_page_and_the_library_give_the_same_findings() {
    assert!(all_runs().par_iter().map(|files| assert_agreement(files)).sum::<usize>() > 20);
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_windows_of_any_partition_add_up_to_the_whole(
        (file, metric) in prop::sample::select(&[
            ("causes/Permits-slow.txt.xz", "wall"),
            ("causes/Fetches-slow.txt.xz", "wall"),
            ("jvm/jdk17-lock.jfr.xz", "wall"),
            ("jvm/jdk17-lock.jfr.xz", "lock"),
            ("jvm/jdk17-garbage.jfr.xz", "cpu"),
        ][..]),
        cuts in prop::collection::btree_set(1..1000u32, 1..4),
    ) {
        let rows = |window: &str| json(&format!("top -n 0 --metric {metric}{window}"), &[fixture(file)])["rows"].take();
        let edges = Vec::from_iter([0].into_iter().chain(cuts).chain([3_600_000]));
        let parts = Vec::from_iter(edges.windows(2).map(|pair| rows(&format!(" --from {}ms --to {}ms", pair[0], pair[1]))));
        for row in list(&rows("")) {
            let same = parts.iter().flat_map(list).filter(|part| part["name"] == row["name"] && part["descriptor"] == row["descriptor"]);
            let (sum, whole) = (same.map(|part| part["inclusive"].as_f64().unwrap()).sum::<f64>(), row["inclusive"].as_f64().unwrap());
            prop_assert!((sum - whole).abs() <= 1e-6 * whole, "{row}: {sum}");
        }
    }
}
