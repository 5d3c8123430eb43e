//! A line of a stack: `address symbol[+offset] (module)`.

use super::super::demangle::demangle;
use crate::model::{Execution, Frame, FrameId, Symbols, base_name, jvm_names};

/// A module's name may hold spaces and brackets, and so may the symbol: the module is the last balanced pair.
fn split(line: &str) -> Option<(&str, &str)> {
    let (address, rest) = line.split_once([' ', '\t'])?;
    address.bytes().all(|digit| digit.is_ascii_hexdigit()).then_some(())?;
    let mut depth = 0;
    let open = rest.strip_suffix(')')?.bytes().rposition(|byte| {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        depth < 0
    })?;
    let symbol = &rest[..open];
    (symbol.is_empty() || symbol.ends_with([' ', '\t']))
        .then(|| (symbol.trim_ascii(), &rest[open + 1..rest.len() - 1]))
}

pub fn looks_like_frame(line: &str) -> bool {
    // -XX:+PrintCompilation has lines of this shape too.
    split(line)
        .is_some_and(|(_, module)| !module.ends_with(" bytes") && !matches!(module, "native" | "static"))
}

/// `Ljava/util/List;::size` is how perf's Java agents write `java.util.List.size`.
fn java_name(symbol: &str) -> Option<String> {
    let (class, method) = symbol.split_once(";::").or_else(|| symbol.split_once(";."))?;
    Some(jvm_names::qualified(class.strip_prefix('L')?, method.split('(').next()?))
}

/// The leaf first: a JIT's map may name a chain of inlined methods.
pub fn parse(line: &str, symbols: &mut Symbols, detail: bool) -> Option<Vec<FrameId>> {
    let (symbol, module) = split(line)?;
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
