//! Programs that spend their time inside Debian's Java libraries lead to the user's own method.

use std::path::Path;
use std::sync::LazyLock;

use serde_json::Value;

use crate::common::{assert_first_hot_spot, causes};
use crate::runs::Case;
use crate::{jdks, programs};

const JARS: [&str; 11] = [
    "jetty9-server",
    "jetty9-util",
    "jetty9-http",
    "jetty9-io",
    "servlet-api",
    "HikariCP",
    "slf4j-api",
    "slf4j-nop",
    "h2",
    "Saxon-HE",
    "lucene-core-8*",
];

static CLASS_PATH: LazyLock<Option<String>> = LazyLock::new(|| {
    let jars = JARS.map(|name| glob::glob(&format!("/usr/share/java/{name}.jar")).unwrap().flatten().next());
    let Some(jars) =
        jars.into_iter().chain([Path::new(GROOVY).canonicalize().ok()]).collect::<Option<Vec<_>>>()
    else {
        assert!(
            std::env::var_os("CI").is_none(),
            "CI needs the libraries that scripts/system-tools installs"
        );
        eprintln!("notice: skipped, since the libraries that scripts/system-tools installs are missing");
        return None;
    };
    let libraries = std::env::join_paths(jars).unwrap();
    Some(programs::compile(jdks::only(&[17]).first()?, "libraries", libraries.to_str().unwrap()))
});
pub const GROOVY: &str = "/usr/share/groovy/lib";

pub fn groovy_one_liner() -> String {
    format!("-cp {GROOVY}/* groovy.ui.GroovyMain -e println(groovy.json.JsonOutput.toJson([6*7]))")
}

fn check_with(class_path: &str, line: &str, check: impl Fn(&Value)) {
    for jdk in jdks::only(&[17]) {
        let name = line.split(' ').next().unwrap();
        check(&Case::on(jdk, name).java_from(jdk, class_path, line).run().report());
    }
}

fn check(line: &str, check: impl Fn(&Value)) {
    CLASS_PATH.iter().for_each(|class_path| check_with(class_path, line, &check));
}

#[test]
#[ignore = "holds by rate"]
fn a_connection_pool_that_is_too_small() {
    check("Shop slow", |report| {
        assert_first_hot_spot(report, "Shop.total", "sleep");
        assert_eq!(causes(report), ["pool-wait Shop.connect"]);
        assert!(report["findings"][0]["evidence"].to_string().contains("Shop.total"));
    });
    check("Shop light", |report| assert_eq!(causes(report), [""; 0]));
}

#[test]
#[ignore = "holds by rate"]
fn a_commit_for_each_document() {
    check("Indexer slow", |report| assert_first_hot_spot(report, "Indexer.save", "file"));
    check("Indexer batches", |report| assert_eq!(causes(report), [""; 0]));
}

#[test]
#[ignore = "holds by rate"]
fn a_query_with_no_index() {
    check("Customers slow", |report| assert_first_hot_spot(report, "Customers.byEmail", "running"));
}

#[test]
#[ignore = "holds by rate"]
fn a_template_that_searches_the_document() {
    check("Invoices slow", |report| assert_first_hot_spot(report, "Invoices.nameCustomers", "running"));
}

#[test]
#[ignore = "holds by rate"]
fn a_script_that_searches_a_list() {
    let script = programs::example("libraries/Visitors.groovy");
    if CLASS_PATH.is_some() {
        check_with(
            &format!("{GROOVY}/*"),
            &format!("groovy.ui.GroovyMain {} slow", script.display()),
            |report| {
                assert_first_hot_spot(report, "Visitors.countNew", "running");
                assert_eq!(causes(report), ["linear-search Visitors.countNew"]);
            },
        );
    }
}
