//! The names that an interpreter gives its own functions in `/tmp/perf-PID.map`, if it was asked to.

use std::time::{Duration, UNIX_EPOCH};

use crate::model::{Origin, Time};

/// Parts of the paths of scripts that are not the user's.
const OTHERS_SCRIPTS: [&str; 5] = ["/lib/python3", "-packages/", "<frozen ", "/node_modules/", "node:"];
const PYTHON: &str = "py::";
/// What Node puts before a function, in its several versions.
const JAVASCRIPT: [&str; 5] = ["JS:", "LazyCompile:", "Function:", "Script:", "Eval:"];

/// Its text, unless an earlier process with the same id left it.
pub fn read(pid: u32, started: Time) -> Option<String> {
    let path = format!("/tmp/perf-{pid}.map");
    let file = std::fs::metadata(&path).ok().filter(|file| file.is_file())?;
    (file.modified().ok()? >= UNIX_EPOCH + Duration::from_nanos(started.try_into().ok()?)).then_some(())?;
    std::fs::read_to_string(path).ok()
}

/// A function's name, its file, the line at which it begins or 0, and its owner.
/// Python writes `py::name:file`, and Node `JS:*name file:line:column`.
pub fn function(symbol: &str) -> (&str, &str, u32, Origin) {
    let of_python = || symbol.strip_prefix(PYTHON)?.split_once(':').map(|(name, file)| (name, file, 0));
    let of_node = || {
        let rest = JAVASCRIPT.iter().find_map(|start| symbol.strip_prefix(start))?;
        let (rest, _column) = rest.trim_start_matches(['*', '~', '^', '+']).rsplit_once(':')?;
        let (rest, line) = rest.rsplit_once(':')?;
        let place = [" /", " file:", " node:"].iter().find_map(|start| rest.find(start)).or(rest.find(' '))?;
        Some((&rest[..place], &rest[place + 1..], line.parse().ok()?))
    };
    let (name, file, line) = of_python().or_else(of_node).unwrap_or((symbol, "", 0));
    let origin = match file {
        "" => Origin::Runtime,
        _ if OTHERS_SCRIPTS.iter().any(|part| file.contains(part)) => Origin::Library,
        _ => Origin::User,
    };
    (if name.is_empty() { "(anonymous)" } else { name }, file.trim_start_matches("file://"), line, origin)
}

#[cfg(test)]
mod tests {
    use super::Origin::{Library, Runtime, User};

    #[test]
    fn a_symbol_has_the_function_its_file_and_its_owner() {
        for (symbol, expected) in [
            ("py::Shop.total:/srv/my shop.py", ("Shop.total", "/srv/my shop.py", 0, User)),
            ("py::loads:/usr/lib/python3.12/json.py", ("loads", "/usr/lib/python3.12/json.py", 0, Library)),
            ("JS:*get total /srv/my shop.js:12:7", ("get total", "/srv/my shop.js", 12, User)),
            ("JS:~ file:///srv/a.mjs:1:1", ("(anonymous)", "/srv/a.mjs", 1, User)),
            ("LazyCompile:^read node:fs:40:3", ("read", "node:fs", 40, Library)),
            ("Builtin:ArrayIncludes", ("Builtin:ArrayIncludes", "", 0, Runtime)),
        ] {
            assert_eq!(super::function(symbol), expected);
        }
    }
}
