//! Gives an address its functions, inlined ones too, with their lines and owners. It reads the binaries' debug information.

use std::path::Path;

use addr2line::Loader;
use object::{Object, ObjectSymbol, ReadCache, SymbolKind};

use super::perf_map;
use super::unwind::{JIT, KERNEL};
use crate::formats::input::demangle::demangle;
use crate::model::manifest::routines_file;
use crate::model::{Map, Origin, Time, base_name};

/// Sources that are compiled into a program, and are not its own.
const OTHERS_SOURCES: [&str; 6] =
    ["/rustc/", "/rust/deps/", "/.cargo/", "/.rustup/", "/usr/include/", "/usr/lib/"];
/// Stands for the frames that a JIT made, which have no unwind tables.
const JIT_CODE: &str = "[compiled code]";

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Function {
    pub name: String,
    pub module: String,
    pub file: String,
    pub origin: Origin,
}

pub struct Named {
    pub function: Function,
    /// 0 if unknown.
    pub line: u32,
    pub is_inlined: bool,
}

/// Each one's start, end and name, in order.
#[derive(Default)]
struct SymbolTable(Vec<(u64, u64, String)>);

impl SymbolTable {
    /// Of several names for one address, the plainest stays.
    fn of(symbols: impl Iterator<Item = (u64, u64, String)>) -> Self {
        let mut symbols = Vec::from_iter(symbols);
        symbols.sort_by_key(|(start, _, name)| {
            (*start, name.len() - name.trim_start_matches('_').len(), name.len())
        });
        symbols.dedup_by_key(|symbol| symbol.0);
        Self(symbols)
    }

    fn at(&self, address: u64) -> Option<&str> {
        let (_, end, name) = self.0[..self.0.partition_point(|symbol| symbol.0 <= address)].last()?;
        (address < *end).then_some(name)
    }

    /// Lines of a start and a length in hex, and a name.
    fn of_ranges(text: &str) -> Self {
        let parse = |line: &str| {
            let mut fields = line.splitn(3, [' ', '\t']);
            let start = hex(fields.next()?)?;
            Some((start, start.checked_add(hex(fields.next()?)?)?, fields.next()?.into()))
        };
        Self::of(text.lines().filter_map(parse))
    }

    fn of_kernel() -> Self {
        let parse = |line: &str| {
            let mut fields = line.split([' ', '\t']);
            Some((hex(fields.next()?).filter(|&start| start != 0)?, u64::MAX, fields.nth(1)?.into()))
        };
        Self::of(std::fs::read_to_string("/proc/kallsyms").unwrap_or_default().lines().filter_map(parse))
    }
}

#[derive(Default)]
struct Binary {
    symbols: SymbolTable,
    debug: Option<Loader>,
}

impl Binary {
    fn open(path: &str, wants_lines: bool) -> Option<Self> {
        let data = ReadCache::new(std::fs::File::open(path).ok()?);
        let file = object::File::parse(&data).ok()?;
        let id = String::from_iter(
            file.build_id().ok().flatten().unwrap_or_default().iter().map(|byte| format!("{byte:02x}")),
        );
        let apart = id
            .split_at_checked(2)
            .map(|(folder, name)| format!("/usr/lib/debug/.build-id/{folder}/{name}.debug"));
        if let Some(apart) = apart
            .filter(|apart| apart != path && !file.has_debug_symbols())
            .and_then(|apart| Self::open(&apart, wants_lines))
        {
            return Some(apart);
        }
        let code = file
            .symbols()
            .chain(file.dynamic_symbols())
            .filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.address() != 0);
        let symbols = code.filter_map(|symbol| {
            Some((
                symbol.address(),
                symbol.address() + symbol.size(),
                symbol.name().ok()?.split('@').next()?.into(),
            ))
        });
        // Unpacking a system library's lines takes long, and they are not the user's to change.
        let has_lines = file.has_debug_symbols() && (wants_lines || !path.starts_with("/usr/lib"));
        Some(Self {
            symbols: SymbolTable::of(symbols),
            debug: has_lines.then(|| Loader::new(path).ok()).flatten(),
        })
    }

    /// The name, file and line of each function at an address, the innermost first.
    fn functions(&self, address: u64) -> Option<Vec<(String, String, u32)>> {
        let (mut frames, mut found) = (self.debug.as_ref()?.find_frames(address).ok()?, Vec::new());
        while let Ok(Some(frame)) = frames.next() {
            let name = frame.function.and_then(|function| Some(function.raw_name().ok()?.into_owned()));
            let (file, line) = frame.location.map(|place| (place.file, place.line)).unwrap_or_default();
            found.push((name.unwrap_or_default(), file.unwrap_or_default().into(), line.unwrap_or(0)));
        }
        Some(found)
    }
}

pub struct Names<'f> {
    folder: &'f Path,
    binaries: Map<String, Binary>,
    kernel: Option<SymbolTable>,
    /// Of the present process's code that has no file: a JVM's routines, or a script's functions.
    routines: SymbolTable,
    script: Option<SymbolTable>,
}

fn hex(text: &str) -> Option<u64> {
    u64::from_str_radix(text.trim_start_matches("0x"), 16).ok()
}

impl<'f> Names<'f> {
    pub fn new(folder: &'f Path) -> Self {
        Self {
            folder,
            binaries: Map::default(),
            kernel: None,
            routines: SymbolTable::default(),
            script: None,
        }
    }

    /// The addresses that follow are of this process.
    pub fn enter(&mut self, pid: u32, started: Time, is_jvm: bool) {
        let routines = std::fs::read_to_string(self.folder.join(routines_file(pid))).unwrap_or_default();
        self.routines = SymbolTable::of_ranges(&routines);
        let map = if is_jvm { None } else { perf_map::read(pid, started) };
        self.script = map.map(|text| SymbolTable::of_ranges(&text));
    }

    /// The innermost first.
    pub fn at(&mut self, module: &str, address: u64) -> Vec<Named> {
        let plain = |name: &str, module: &str, origin| {
            vec![Named {
                function: Function { name: name.into(), module: module.into(), file: String::new(), origin },
                line: 0,
                is_inlined: false,
            }]
        };
        if module == JIT {
            if let Some(symbol) = self.script.as_ref().and_then(|script| script.at(address)) {
                let (name, file, line, origin) = perf_map::function(symbol);
                let function = Function { name: name.into(), module: file.into(), file: file.into(), origin };
                return vec![Named { function, line, is_inlined: false }];
            }
            return plain(self.routines.at(address).unwrap_or(JIT_CODE), "", Origin::Runtime);
        } else if module == KERNEL {
            let symbols = self.kernel.get_or_insert_with(SymbolTable::of_kernel);
            return plain(symbols.at(address).unwrap_or(KERNEL), module, Origin::Kernel);
        } else if !module.starts_with('/') {
            return plain(module, module, Origin::Native);
        }
        // An interpreter is no more the user's than a library is.
        let is_executable = !base_name(module).contains(".so") && self.script.is_none();
        let binary = self
            .binaries
            .entry(module.into())
            .or_insert_with(|| Binary::open(module, is_executable).unwrap_or_default());
        let mut found = binary.functions(address).unwrap_or_default();
        // The outermost has its symbol's name, as other tools show it.
        let (_, file, line) = found.pop().unwrap_or_default();
        found.retain(|(name, ..)| !name.is_empty());
        let outermost = found.len();
        found.push((
            binary.symbols.at(address).map_or_else(|| format!("[{}]", base_name(module)), String::from),
            file,
            line,
        ));
        let named = |(position, (name, file, line)): (usize, (String, String, u32))| {
            let is_others = OTHERS_SOURCES.iter().any(|part| file.contains(part))
                || binary.debug.is_some() && file.is_empty()
                || name == "_start";
            let origin = if !is_executable {
                Origin::Native
            } else if is_others {
                Origin::Library
            } else {
                Origin::User
            };
            Named {
                function: Function { name: readable(&name), module: module.into(), file, origin },
                line,
                is_inlined: position < outermost,
            }
        };
        found.into_iter().enumerate().map(named).collect()
    }
}

/// gfortran writes a module's procedure as `__solver_MOD_smooth`.
fn readable(symbol: &str) -> String {
    match symbol.strip_prefix("__").and_then(|rest| rest.split_once("_MOD_")) {
        Some((module, procedure)) => format!("{module}::{procedure}"),
        None => demangle(symbol).into(),
    }
}
