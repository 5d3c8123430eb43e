//! Every flag that a rule can suggest goes through `prove`: none fails or is slower, and each gains on some JDK.

use super::findings::FILL_THE_CACHE;
use super::libraries::groovy_one_liner;
use crate::common::{find, list};
use crate::jdks::{self, ALL};
use crate::prove::{prove, result};
use crate::runs::Case;

const PER_BATCH: &[&str] = &["--runs", "3", "--measure", r"wallNsPerBatch=(\d+)"];
const WHOLE_RUN: &[&str] = &["--runs", "3"];
const RECENT: &[u32] = &[17, 21, 25];

fn print_trial(version: u32, trial: &serde_json::Value) {
    println!("proved on JDK {version}: {} {} {}", trial["jvm_flags"], trial["verdict"], trial["speedup"]);
}

fn gains(flag: &str, versions: &[u32], options: &[&str], line: &str) {
    let mut verdicts = Vec::new();
    for jdk in jdks::only(versions) {
        let proof = result(&prove(jdk, "flag", options, line));
        for trial in list(&proof["trials"]) {
            print_trial(jdk.version, trial);
            assert!(
                trial["verdict"] != "failed" && trial["verdict"] != "slower",
                "JDK {}: {trial:#}",
                jdk.version
            );
            verdicts.extend(trial["jvm_flags"].to_string().contains(flag).then(|| trial["verdict"].clone()));
        }
    }
    assert!(verdicts.contains(&"faster".into()), "{flag}: {verdicts:?}");
}

macro_rules! sweep {
    ($($name:ident: $flag:expr, $versions:expr, $options:expr, $line:expr;)*) => {$(
        #[test]
#[ignore = "holds by rate"]
        fn $name() {
            gains($flag, $versions, $options, &$line.to_string());
        }
    )*};
}

sweep! {
    huge_methods: "-XX:-DontCompileHugeMethods", ALL, PER_BATCH, "HugeMethod planted 1.5";
    mixed_mode: "-Xmixed", ALL, PER_BATCH, "-Xint Healthy planted 1";
    compilers: "-XX:+UseCompiler", ALL, PER_BATCH, "-XX:-UseCompiler Healthy planted 1";
    top_tier: "-XX:TieredStopAtLevel=4", ALL, PER_BATCH, "-XX:TieredStopAtLevel=1 Checksum planted 2.4";
    default_mode: "-XX:CompilationMode=default", RECENT, PER_BATCH, "-XX:CompilationMode=quick-only Checksum planted 2.4";
    code_cache: "-XX:ReservedCodeCacheSize", ALL, PER_BATCH, format!("{FILL_THE_CACHE} -XX:ReservedCodeCacheSize=4m CodeCacheFull planted 2");
    forced_inlining: "-XX:CompileCommand=inline", ALL, PER_BATCH, "TooBigToInline planted 2";
    deeper_inlining: "-XX:MaxInlineLevel", ALL, WHOLE_RUN, "DeepInline";
    heap_for_live_data: "-Xmx", ALL, PER_BATCH, "-XX:+UseParallelGC -Xmx72m Garbage planted 2";
    heap_for_a_concurrent_collector: "-Xmx", RECENT, WHOLE_RUN, "-XX:+UseZGC -Xmx96m Stalls";
    explicit_collections: "-XX:+DisableExplicitGC", ALL, PER_BATCH, "Garbage explicit 1.5";
    class_archive: "-XX:SharedArchiveFile", &[17, 21], WHOLE_RUN, groovy_one_liner();
    aot_cache: "-XX:AOTCache", &[25], WHOLE_RUN, groovy_one_liner();
    c1_alone: "-XX:TieredStopAtLevel=1", &[11], WHOLE_RUN, groovy_one_liner();
}

#[test]
#[ignore = "holds by rate"]
fn the_start_up_of_maven() {
    for jdk in jdks::only(&[17]) {
        let mut case = Case::of("prove", "maven").args(&[
            "--json",
            "--runs",
            "3",
            "--",
            "mvn",
            "--offline",
            "--quiet",
            "validate",
        ]);
        let pom = "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>b</artifactId><version>1</version></project>";
        std::fs::write(case.scratch.join("pom.xml"), pom).unwrap();
        case.command.env("JAVA_HOME", &jdk.home);
        let proof: serde_json::Value = serde_json::from_str(&case.run().stdout).unwrap();
        let trial = find(&proof["trials"], "kind", "start-up");
        print_trial(jdk.version, trial);
        assert_eq!(trial["verdict"], "faster");
    }
}
