//! Verdicts that stand on measured times.

use serde_json::json;

use crate::common::call;
use crate::prove::{prove, result};
use crate::runs::Case;
use crate::{jdks, programs};

#[test]
#[ignore = "holds by rate"]
fn two_runs_of_a_healthy_program_do_not_differ() {
    for jdk in jdks::usually(&[25]) {
        let [before, after] =
            ["before", "after"].map(|name| Case::on(jdk, name).java(jdk, "Healthy planted 4").run().folder);
        let diff = crate::common::json("diff", &[&before, &after]);
        assert_eq!(
            (&diff["significant_changes"], &diff["findings_gained"]),
            (&json!(0), &json!([])),
            "{diff:#}"
        );
        let checked =
            call("check --compiled Healthy.mix --inlined Healthy.mix --baseline", &[&before, &after]);
        assert!(checked.status.success(), "{}", String::from_utf8_lossy(&checked.stdout));
    }
}

#[test]
#[ignore = "holds by rate"]
fn a_repaired_build_is_faster_and_the_method_is_named() {
    for jdk in jdks::usually(&[17]) {
        let slow = format!("{} -cp '{}' Gzip slow", jdk.tool("java"), programs::classes());
        let proof = result(&prove(jdk, "against", &["--runs", "3", "--against", &slow], "Gzip fixed"));
        let spot = &proof["against"]["diff"]["time"]["hot_spots"][0];
        assert_eq!(
            json!([proof["trials"][0]["verdict"], spot["method"], spot["state"]]),
            json!(["faster", "Gzip.pack", "native"])
        );
        // The two levels pack to different sizes.
        assert!(proof["warnings"].to_string().contains("output differs"));
        let [before, after] =
            [&proof["against"]["run_folder"], &proof["run_folder"]].map(|folder| folder.as_str().unwrap());
        assert_eq!(call("check --max-slowdown 20% --baseline", &[after, before]).status.code(), Some(3));
    }
}
