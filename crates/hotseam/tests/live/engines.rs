//! Real SystemDS and Spark, on loopback, and plain thread pools.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::common::*;
use crate::jdks::{self, Jdk};
use crate::runs::{Case, Run};

/// An engine's folder and JDK 17, on which all of them run.
fn installed(engine: &str) -> Option<(PathBuf, &'static Jdk)> {
    let Some(folder) = std::env::var_os("HOTSEAM_TEST_ENGINES") else {
        assert!(std::env::var_os("CI").is_none(), "CI needs the engines; scripts/test installs them");
        let _ = writeln!(std::io::stderr(), "notice: skipping {engine}; scripts/test installs it");
        return None;
    };
    Some((Path::new(&folder).join(engine), jdks::only(&[17]).pop()?))
}

fn example(name: &str) -> String {
    format!("{}/../../examples/engines/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn systemds(version: &str, script: &str, more: &[&str]) -> Option<Run> {
    let (folder, jdk) = installed(&format!("systemds-{version}"))?;
    let class_path = format!("{0}/systemds/SystemDS.jar:{0}/systemds/lib/*", folder.display());
    let java = [
        &jdk.tool("java"),
        "-Xmx2g",
        "--add-modules=jdk.incubator.vector",
        "-cp",
        &class_path,
        "org.apache.sysds.api.DMLScript",
    ];
    let case =
        Case::new(&format!("systemds-{version}-{script}")).args(&["--engine", "systemds", "--"]).args(&java);
    Some(case.args(&["-exec", "singlenode", "-f", &example(&format!("{script}.dml"))]).args(more).run())
}

fn spark(name: &str, master: &str, jobs: &[&str]) -> Option<Run> {
    let (folder, jdk) = installed("pyspark-4.3.0")?;
    let (home, mut case) = (folder.join("pyspark"), Case::new(&format!("spark-{name}")));
    let on_loopback = [("SPARK_LOCAL_IP", "127.0.0.1"), ("SPARK_LOCAL_HOSTNAME", "localhost")];
    case.command
        .envs(on_loopback)
        .env("JAVA_HOME", Path::new(&jdk.tool("java")).ancestors().nth(2).unwrap())
        .env("SPARK_HOME", &home)
        .env("SPARK_WORKER_DIR", case.scratch.join("work"));
    let submit = [home.join("bin/spark-submit").display().to_string(), example("spark_jobs.py")];
    let run = case
        .args(&[
            "--engine",
            "spark",
            "--",
            &submit[0],
            "--master",
            master,
            "--conf",
            "spark.ui.enabled=false",
            &submit[1],
        ])
        .args(jobs)
        .run();
    // PySpark may print a warning first.
    assert!(run.status == Some(0) && run.stdout.lines().any(|line| line.starts_with(jobs[0])));
    Some(run)
}

fn finding(run: &Run, kind: &str) -> Option<Value> {
    list(&run.json("report.json")["findings"]).iter().find(|finding| finding["kind"] == kind).cloned()
}

#[test]
fn systemds_counters_equal_its_own_and_the_costliest_operator_is_named() {
    for version in ["3.4.0", "3.2.0"].into_iter().take(if jdks::is_full_sweep() { 2 } else { 1 }) {
        let Some(run) = systemds(
            version,
            "codegen",
            &["-config", &example("codegen.xml"), "-nvargs", "rows=20000", "iters=60"],
        ) else {
            return;
        };
        let printed: String = run
            .stdout
            .lines()
            .filter(|line| line.starts_with("Codegen"))
            .map(|line| format!("{line}\n"))
            .collect();
        assert!(
            printed.lines().count() == 5 && text("codegen", &[&run.folder]).starts_with(&printed),
            "{version}"
        );
        let first_hitter = run
            .stdout
            .split("Heavy hitter instructions:")
            .nth(1)
            .unwrap()
            .split_whitespace()
            .find(|word| word.starts_with("spoof"))
            .unwrap();
        assert_eq!(
            json("codegen", &[&run.folder])["classes"][0]["heavy_hitter"]["instruction"],
            first_hitter,
            "{version}"
        );
    }
}

#[test]
fn a_skewed_parfor_is_found_and_its_even_twin_is_not() {
    for version in ["3.4.0", "3.2.0"].into_iter().take(if jdks::is_full_sweep() { 2 } else { 1 }) {
        let Some(skewed) = systemds(version, "parfor_skewed", &["-nvargs", "size=400"]) else { return };
        assert!(
            finding(&skewed, "worker-skew")
                .is_some_and(|skew| skew["evidence"].to_string().contains("i = 13 to 24")),
            "{version}"
        );
        let loops = json("workers", &[&skewed.folder])["loops"].take();
        assert_eq!(
            list(&find(&loops, "kind", "parfor")["sources"]).contains(&"monitor".into()),
            version == "3.2.0"
        );
        assert!(!skewed.stderr.contains("TRACE"), "the parfor log belongs in the run folder");
        assert_eq!(
            finding(&systemds(version, "parfor_balanced", &["-nvargs", "size=400"]).unwrap(), "worker-skew"),
            None,
            "{version}"
        );
    }
}

#[test]
fn a_skewed_spark_stage_is_found() {
    let Some(skewed) = spark("skew", "local[2]", &["even:200000", "skew:4000000"]) else { return };
    assert!(
        finding(&skewed, "worker-skew")
            .is_some_and(|skew| skew["title"].as_str().unwrap().contains("(skew:4000000)"))
    );
}

#[test]
#[ignore = "part of the full sweep"]
fn an_even_spark_stage_is_not() {
    let Some(even) = spark("even", "local[2]", &["even:200000", "even:4000000"]) else { return };
    // The time in SHA-512's intrinsic is charged to a virtual call above it, which is not at fault.
    assert_eq!([finding(&even, "worker-skew"), finding(&even, "megamorphic-call")], [None, None]);
}

#[test]
#[ignore = "part of the full sweep"]
fn sparks_huge_method_is_found_also_in_executors_of_their_own() {
    for (name, master, processes) in
        [("huge-cluster", "local-cluster[2,1,1024]", 1..=2), ("huge", "local[2]", 1..=1)]
    {
        let Some(run) = spark(name, master, &["huge:1000000"]) else { return };
        let huge = &run.json("report.json")["findings"][0];
        assert!(
            huge["kind"] == "huge-method"
                && huge["method"].as_str().unwrap().ends_with("hashAgg_doAggregateWithoutKey_0$"),
            "{huge}"
        );
        assert!(
            processes.contains(&huge["processes"].as_u64().unwrap())
                && huge["fix"]["engine_settings"][0] == "spark.sql.codegen.hugeMethodLimit=8000"
        );
        // The launcher and the driver, and in the cluster two executors.
        assert_eq!(run.files("recording").len(), 2 * *processes.end() as usize);
    }
}

#[test]
fn a_straggler_in_a_pool_is_found_and_a_pool_with_little_to_do_is_not() {
    for jdk in jdks::only(&[25]) {
        let cases = [
            ("SkewedPool planted 4 executor", true),
            ("SkewedPool planted 4 forkjoin", true),
            ("SkewedPool fixed 4", false),
            ("QuietPool fixed 4", false),
        ];
        for (line, is_skewed) in cases {
            assert_eq!(
                finding(&Case::on(jdk, &line.replace(' ', "-")).java(jdk, line).run(), "worker-skew")
                    .is_some(),
                is_skewed,
                "{line}"
            );
        }
    }
}
