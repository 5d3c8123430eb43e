//! A line of a stack: `address [symbol[+offset]] [(module)]`.

use crate::formats::input::demangle::demangle;
use crate::model::{Execution, Frame, FrameId, Symbols, base_name, jvm_names};

/// perf prints an address right-aligned in this many columns, after a tab or a space.
pub const ADDRESS_COLUMNS: usize = 16;

/// The address, and the text after it.
pub fn address(line: &str) -> Option<(&str, &str)> {
    let (address, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
    (!address.is_empty() && address.bytes().all(|digit| digit.is_ascii_hexdigit())).then_some((address, rest))
}

/// `before` is the text up to the line. With no module to go by, this tells a frame from `12 files copied`.
pub fn is_aligned(before: &str, line: &str) -> bool {
    let indent = before.bytes().rev().take_while(|byte| b" \t".contains(byte)).count();
    address(line).is_some_and(|(address, _)| indent > 0 && indent + address.len() > ADDRESS_COLUMNS)
}

/// A module's name may hold spaces and brackets, and so may the symbol: the module is the last balanced pair.
fn split_module(rest: &str) -> Option<(&str, &str)> {
    let mut depth = 0;
    let open = rest.strip_suffix(')')?.bytes().rposition(|byte| {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        depth < 0
    })?;
    let symbol = &rest[..open];
    (symbol.is_empty() || symbol.ends_with([' ', '\t']))
        .then(|| (symbol.trim_ascii(), &rest[open + 1..rest.len() - 1]))
}

pub fn has_module(line: &str) -> bool {
    address(line).and_then(|(_, rest)| split_module(rest)).is_some()
}

/// Sentences and -XX:+PrintCompilation have lines of this shape too, but they do not end in a file.
pub fn looks_like_frame(line: &str) -> bool {
    address(line).and_then(|(_, rest)| split_module(rest)).is_some_and(|(_, module)| {
        module.starts_with(['/', '[']) || matches!(module, "inlined" | "unknown") || module.contains(".so")
    })
}

/// What `-F +srcline` and `-F +srccode` print below a frame: `a.c:3`, `libc.so.6[2724a]` or `|3  x++;`.
pub fn is_source_note(line: &str) -> bool {
    let place = line.trim_end_matches(" (inlined)");
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_hexdigit());
    place.rsplit_once(':').is_some_and(|(_, number)| is_number(number))
        || place
            .strip_suffix(']')
            .and_then(|place| place.rsplit_once('['))
            .is_some_and(|(_, at)| is_number(at))
        || line.strip_prefix('|').is_some_and(|code| code.starts_with(|c: char| c.is_ascii_digit()))
}

/// `Ljava/util/List;::size` is how perf's Java agents write `java.util.List.size`.
fn java_name(symbol: &str) -> Option<String> {
    let (class, method) = symbol.split_once(";::").or_else(|| symbol.split_once(";."))?;
    Some(jvm_names::qualified(class.strip_prefix('L')?, method.split('(').next()?))
}

/// The leaf first: a JIT's map may name a chain of inlined methods.
pub fn parse(line: &str, symbols: &mut Symbols, detail: bool) -> Option<Vec<FrameId>> {
    let rest = address(line)?.1;
    let (symbol, module) = split_module(rest).unwrap_or((rest.trim_ascii(), "[unknown]"));
    let symbol = symbol
        .rsplit_once("+0x")
        .filter(|(_, offset)| offset.bytes().all(|digit| digit.is_ascii_hexdigit()))
        .map_or(symbol, |(symbol, _)| symbol);
    let file = base_name(module);
    let is_jit = file.starts_with("perf-") && file.ends_with(".map") || file.starts_with("jitted-");
    let execution = match module {
        "inlined" => Execution::Inlined,
        _ if is_jit => Execution::Compiled,
        _ if file.starts_with("[kernel") || file.starts_with("vmlinux") || file.contains(".ko") => {
            Execution::Kernel
        }
        _ => Execution::Native,
    };
    let module = Some(module).filter(|_| !is_jit && !matches!(module, "inlined" | "[unknown]"));
    let chain: Vec<_> =
        if is_jit && symbol.starts_with('L') { symbol.split("->").collect() } else { vec![symbol] };
    let frame = |(position, symbol): (usize, &str)| {
        let name = match symbol {
            "" | "[unknown]" => {
                format!("[{}]", if is_jit { "unknown" } else { file.trim_matches(['[', ']']) })
            }
            _ => java_name(symbol).unwrap_or_else(|| demangle(symbol).into()),
        };
        let mut frame = Frame::of(symbols.named(&name, module));
        if detail {
            frame.execution = if position > 0 { Execution::Inlined } else { execution };
        }
        symbols.intern_frame(frame)
    };
    Some(chain.into_iter().enumerate().rev().map(frame).collect())
}
