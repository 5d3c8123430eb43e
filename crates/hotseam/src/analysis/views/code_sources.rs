//! Tells libraries from the user's code by the jars that their classes came from.

use crate::model::{Map, Origin, Process, Run, Set, base_name, jvm_names};

const FOLDER: &str = "/";

fn package_of(class: &str) -> &str {
    jvm_names::split(class).0
}

/// Such as `com.shop`, which all modules of one team share.
fn owner_of(class: &str) -> &str {
    let package = package_of(class);
    package.match_indices('.').nth(1).map_or(package, |(end, _)| &package[..end])
}

/// The packages of the jars that hold nothing of the user's. None where a launcher of some library started the program,
/// since any jar may then be the user's.
fn libraries_of(process: &Process) -> Option<impl Iterator<Item = &str>> {
    let (sources, program) = (&process.jvm.code_sources, process.jvm.command.as_deref()?.split(' ').next()?);
    let main_jar = sources.get(program).map_or(base_name(program), String::as_str);
    let is_unlisted = |class: &str| Origin::of_jvm_method(&format!("{class}.method")) == Origin::User;
    (!sources.contains_key(program) || is_unlisted(program)).then_some(())?;
    let own = sources.iter().filter(|&(class, jar)| (jar == main_jar || jar == FOLDER) && is_unlisted(class));
    let owners = Set::from_iter(own.map(|(class, _)| owner_of(class)));
    // Its main class must be among them, or the folder may only hold generated code or tests.
    sources.iter().any(|(class, jar)| jar == main_jar && is_unlisted(class)).then_some(())?;
    let mut is_users = Map::<&str, bool>::default();
    for (class, jar) in sources {
        *is_users.entry(jar).or_default() |=
            jar == main_jar || jar == FOLDER || owners.contains(owner_of(class));
    }
    Some(sources.iter().filter(move |(_, jar)| !is_users[jar.as_str()]).map(|(class, _)| package_of(class)))
}

/// The sampler saw only some classes, so each stands for its package.
pub fn mark_libraries(run: &mut Run) {
    let packages = run.processes.iter().filter_map(libraries_of).flatten().map(String::from).collect();
    run.symbols.set_libraries(packages);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn libraries(program: &str) -> Vec<String> {
        let mut process = Process::default();
        process.jvm.command = Some(format!("{program} an-argument"));
        let sources = [
            ("com.shop.Main", "shop.jar"),
            ("com.shop.billing.Invoice", "billing.jar"),
            ("net.unheard.Parser", "unheard-1.2.jar"),
            ("org.apache.catalina.startup.Bootstrap", "bootstrap.jar"),
        ];
        process.jvm.code_sources.extend(sources.map(|(class, jar)| (class.into(), jar.into())));
        let mut packages = Vec::from_iter(libraries_of(&process).into_iter().flatten().map(String::from));
        packages.sort();
        packages
    }

    #[test]
    fn a_jar_with_none_of_the_main_classs_owner_is_a_library() {
        for program in ["com.shop.Main", "lib/shop.jar"] {
            assert_eq!(libraries(program), ["net.unheard", "org.apache.catalina.startup"]);
        }
        assert!(
            libraries("org.apache.catalina.startup.Bootstrap").is_empty()
                && libraries("bootstrap.jar").is_empty()
        );
    }
}
