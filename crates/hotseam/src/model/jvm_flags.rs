//! Which of two JVM flags makes the other pointless.

/// Other spellings of a setting.
const ALIASES: [(&str, &str); 8] = [
    ("-Xmx", "MaxHeapSize"),
    ("-Xms", "InitialHeapSize"),
    ("-Xmn", "NewSize"),
    ("-Xss", "ThreadStackSize"),
    ("-Xshare:", "share"),
    ("-Xint", "mode"),
    ("-Xmixed", "mode"),
    ("-Xcomp", "mode"),
];
/// Each use of these adds to the others.
const ADDED_UP: [&str; 5] =
    ["CompileCommand", "CompileOnly", "OnError", "OnOutOfMemoryError", "StartFlightRecording"];

fn setting(flag: &str) -> &str {
    let name = if let Some(rest) = flag.strip_prefix("-XX:") {
        rest.trim_start_matches(['+', '-']).split(['=', ':']).next().filter(|name| !ADDED_UP.contains(name))
    } else if flag.starts_with("-D") {
        flag.split('=').next()
    } else {
        ALIASES.iter().find(|(start, _)| flag.starts_with(start)).map(|(_, name)| *name)
    };
    name.unwrap_or(flag)
}

pub fn is_overruled(flag: &str, by: &[String]) -> bool {
    by.iter().any(|later| setting(later) == setting(flag))
}

/// As the JVM takes them: of two that disagree, only the later is left.
pub fn joined(earlier: &[String], later: &[String]) -> Vec<String> {
    earlier.iter().filter(|flag| !is_overruled(flag, later)).chain(later).cloned().collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_later_flag_stays() {
        let words = |text: &str| Vec::from_iter(text.split(' ').map(String::from));
        for (earlier, later, left) in [
            (
                "-XX:TieredStopAtLevel=1 -Xint -Xss1m",
                "-XX:TieredStopAtLevel=4 -Xmixed",
                "-Xss1m -XX:TieredStopAtLevel=4 -Xmixed",
            ),
            (
                "-XX:MaxHeapSize=1g -XX:+UseG1GC -Da=1 -Dab=1",
                "-Xmx2g -XX:-UseG1GC -Da=2",
                "-Dab=1 -Xmx2g -XX:-UseG1GC -Da=2",
            ),
            (
                "-XX:CompileCommand=quiet -XX:CompileCommand=inline,A::f",
                "-XX:CompileCommand=quiet",
                "-XX:CompileCommand=inline,A::f -XX:CompileCommand=quiet",
            ),
        ] {
            assert_eq!(super::joined(&words(earlier), &words(later)), words(left));
        }
    }
}
