//! Rust and C++ symbols as their authors wrote them.

use std::borrow::Cow;
use std::fmt;

/// A short symbol can stand for an endless name. Past this, the symbol is kept.
const MAX_NAME_BYTES: usize = 64 << 10;

struct Limited(String);

impl fmt::Write for Limited {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_NAME_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

pub fn demangle(symbol: &str) -> Cow<'_, str> {
    let is_mangled = ["_Z", "__Z", "_R", "__R"].iter().any(|prefix| symbol.starts_with(prefix));
    // Rust first, since its older symbols are C++ symbols too.
    let name = if is_mangled { rust(symbol).or_else(|| cpp(symbol)) } else { half_done_rust(symbol) };
    name.map_or(symbol.into(), Cow::Owned)
}

fn rust(symbol: &str) -> Option<String> {
    Some(format!("{:#}", rustc_demangle::try_demangle(symbol).ok()?))
        .filter(|name| name.len() <= MAX_NAME_BYTES)
}

fn cpp(symbol: &str) -> Option<String> {
    let (symbol, linkage) = symbol.split_at(symbol.find('@').unwrap_or(symbol.len()));
    let mut name = Limited(String::new());
    cpp_demangle::Symbol::new(symbol).ok()?.structured_demangle(&mut name, &Default::default()).ok()?;
    Some(name.0 + linkage)
}

/// perf treats an older Rust symbol as C++, which leaves its escapes and its hash.
fn half_done_rust(name: &str) -> Option<String> {
    let (_, hash) = name.rsplit_once("::h")?;
    (hash.len() == 16 && hash.bytes().all(|digit| digit.is_ascii_hexdigit())).then_some(())?;
    rust(&format!("_ZN{}E", String::from_iter(name.split("::").map(|part| format!("{}{part}", part.len())))))
}

#[cfg(test)]
mod tests {
    #[test]
    fn rust_and_cpp_symbols_are_spelled_out() {
        let cases = [
            ("_ZN3app4main17h0123456789abcdefE", "app::main"),
            ("_RNvCs1234_3app4main", "app::main"),
            ("app::_$LT$impl$u20$a..B$GT$::run::h0123456789abcdef", "app::<impl a::B>::run"),
            ("_ZN5space3fooEibc@plt", "space::foo(int, bool, char)@plt"),
            ("_Zebra", "_Zebra"),
            ("main", "main"),
        ];
        cases.into_iter().for_each(|(symbol, name)| assert_eq!(super::demangle(symbol), name));
    }
}
