//! Runs as a process starts, where this library is preloaded. It takes hotseam's options back from a JVM that they would harm.

use std::env;
use std::path::Path;

const VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];

// Only with glibc are the arguments known this early.
#[used]
#[cfg_attr(target_env = "gnu", unsafe(link_section = ".init_array"))]
static AT_START: extern "C" fn() = at_start;

extern "C" fn at_start() {
    // With this set, the library came by preloading, and no other thread runs yet.
    let is_preloaded = env::var("LD_PRELOAD").is_ok_and(|libraries| libraries.contains("hotseam-library"));
    let Some(marker) = env::var_os("HOTSEAM_RECORD_WHILE").filter(|_| is_preloaded) else { return };
    let words = Vec::from_iter(env::args_os().map(|word| word.to_string_lossy().into_owned()));
    let Some((program, arguments)) = words.split_first() else { return };
    if !["java", "javac"].iter().any(|name| Path::new(program).ends_with(name)) {
        return;
    }
    // SAFETY: as above. Without the variable, loading the sampler later does nothing here.
    unsafe { env::remove_var("HOTSEAM_RECORD_WHILE") };
    // Scripts take the version from the first line, where the JVM would announce the variables.
    if asks_for_version(arguments) || !Path::new(&marker).exists() {
        take_back(|_| true);
    } else if arguments.iter().any(|word| word.starts_with("-XX:AOTCache")) {
        take_back(|option| option.contains("FlightRecord"));
    }
}

fn asks_for_version(arguments: &[String]) -> bool {
    let mut options = arguments.iter().take_while(|word| word.starts_with('-'));
    options.any(|option| ["-version", "--version", "-fullversion", "--full-version"].contains(&&**option))
}

fn take_back(is_unwanted: fn(&str) -> bool) {
    for name in VARIABLES {
        let (Ok(value), Ok(ours)) = (env::var(name), env::var(format!("HOTSEAM_IN_{name}"))) else {
            continue;
        };
        let rest = without(value, ours.lines().filter(|option| is_unwanted(option)));
        // SAFETY: no other thread runs yet.
        unsafe { if rest.is_empty() { env::remove_var(name) } else { env::set_var(name, rest) } }
    }
}

/// A script may have added options of its own.
fn without<'o>(value: String, options: impl Iterator<Item = &'o str>) -> String {
    options
        .fold(format!(" {value} "), |rest, option| rest.replacen(&format!(" {option} "), " ", 1))
        .trim()
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_options_are_taken_and_each_once() {
        assert_eq!(without("-Da=1 -Da \"-Db c\" -Da".into(), ["-Da", "\"-Db c\""].into_iter()), "-Da=1 -Da");
    }

    #[test]
    fn a_programs_own_version_is_not_the_jvms() {
        let asks = |line: &str| asks_for_version(&Vec::from_iter(line.split(' ').map(String::from)));
        assert!(asks("-Xmx1g -version") && !asks("-jar app.jar --version") && !asks("-showversion Main"));
    }
}
