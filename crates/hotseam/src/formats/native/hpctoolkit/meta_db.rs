//! `meta.db`: the metrics and the context tree.

use super::binary::{Array, DbFile};
use crate::formats::Problem;
use crate::model::{
    CallSite, Combine, FunctionId, Map, OrderedSet, Scope, ScopeKind, Symbols, TextId, base_name,
};

const SMALLEST_CONTEXT: u64 = 32;
/// Stands in an identity where a lexical type would.
const BARE_CALL: u64 = 256;

/// One way of summing up a metric over the threads.
pub struct Statistic {
    pub id: u16,
    pub metric: String,
    /// The propagation scope: `execution`, `function`, `lex_aware` or `point`.
    pub scope: String,
    /// `$$` is the thread's value as it is.
    pub formula: String,
    pub combine: Combine,
    /// The id of the same metric and scope in a thread's profile.
    pub thread_id: Option<u16>,
}

impl Statistic {
    pub fn is_plain_sum(&self) -> bool {
        self.combine == Combine::Sum && self.formula.trim() == "$$"
    }
}

pub fn id_names(file: &DbFile) -> Result<Vec<String>, Problem> {
    let section = file.section(0x20)?;
    let names = Array { start: file.pointer(section, 0)?, count: file.uint(section, 8, 1)?, stride: 8 };
    file.records(names)?.map(|name| Ok(file.string(name, 0)?.unwrap_or_default().to_lowercase())).collect()
}

pub fn statistics(file: &DbFile) -> Result<Vec<Statistic>, Problem> {
    let section = file.section(0x30)?;
    let metrics = Array {
        start: file.pointer(section, 0)?,
        count: file.uint(section, 8, 4)?,
        stride: file.uint(section, 0xc, 1)?,
    };
    let mut statistics = Vec::new();
    for metric in file.records(metrics)? {
        let array = |start, count, stride| {
            file.records(Array {
                start: file.pointer(metric, start)?,
                count: file.uint(metric, count, 2)?,
                stride: file.uint(section, stride, 1)?,
            })
        };
        let thread_ids = array(8, 0x18, 0xd)?
            .map(|instance| Ok((file.pointer(instance, 0)?, file.uint(instance, 8, 2)? as u16)));
        let thread_ids: Map<u64, u16> = thread_ids.collect::<Result<_, Problem>>()?;
        for summary in array(0x10, 0x1a, 0xe)? {
            if statistics.len() > u16::MAX.into() {
                return Err(Problem::at_byte(summary, "there are more statistics than ids for them"));
            }
            let scope = file.pointer(summary, 0)?;
            let combine =
                [Combine::Sum, Combine::Min, Combine::Max].get(file.uint(summary, 0x10, 1)? as usize);
            statistics.push(Statistic {
                id: file.uint(summary, 0x12, 2)? as u16,
                metric: file.string(metric, 0)?.unwrap_or_default(),
                scope: file.string(scope, 0)?.unwrap_or_default(),
                formula: file.string(summary, 8)?.unwrap_or_default(),
                combine: *combine
                    .ok_or_else(|| Problem::at_byte(summary, "a statistic has an unknown way to combine"))?,
                thread_id: thread_ids.get(&scope).copied(),
            });
        }
    }
    Ok(statistics)
}

pub struct Contexts {
    /// Parents first. A function that the file has under a line stands beside that line.
    pub scopes: Vec<Scope>,
    pub ids: Vec<u32>,
    /// Each such function with its line, as positions in `scopes`.
    pub moved_calls: Vec<(u32, u32)>,
}

/// What a context's optional words point at.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Place {
    function: u64,
    file: u64,
    line: u32,
    module: u64,
    offset: u64,
}

struct TreeReader<'a> {
    file: &'a DbFile,
    symbols: &'a mut Symbols,
    contexts: Contexts,
    /// By lexical type, place, and the identity of what it stands in.
    identities: OrderedSet<(u64, Place, u32)>,
    paths: Map<u64, Option<TextId>>,
    /// By record, and whether it is inlined.
    functions: Map<(u64, bool), FunctionId>,
}

pub fn contexts(file: &DbFile, symbols: &mut Symbols) -> Result<Contexts, Problem> {
    let contexts = Contexts { scopes: vec![Scope::ROOT], ids: vec![0], moved_calls: Vec::new() };
    let mut reader = TreeReader {
        file,
        symbols,
        contexts,
        identities: OrderedSet::default(),
        paths: Map::default(),
        functions: Map::default(),
    };
    let section = file.section(0x40)?;
    let entries = Array {
        start: file.pointer(section, 0)?,
        count: file.uint(section, 8, 2)?,
        stride: file.uint(section, 0xa, 1)?,
    };
    let children = |record| {
        let start = file.pointer(record, 8)?;
        Ok::<_, Problem>(start..start.saturating_add(file.pointer(record, 0)?))
    };
    for entry in file.records(entries)? {
        let mut unread = vec![(reader.add_entry(entry)?, children(entry)?)];
        while let Some((parent, siblings)) = unread.pop() {
            if siblings.is_empty() {
                continue;
            } else if reader.contexts.ids.len() as u64 > file.size() / SMALLEST_CONTEXT {
                return Err(Problem::at_byte(siblings.start, "the context tree leads back into itself"));
            }
            let context = siblings.start;
            let size = SMALLEST_CONTEXT + 8 * file.uint(context, 0x17, 1)?;
            unread.extend([
                (parent, context + size..siblings.end),
                (reader.add_context(context, parent)?, children(context)?),
            ]);
        }
    }
    Ok(reader.contexts)
}

impl TreeReader<'_> {
    fn push(&mut self, record: u64, scope: Scope) -> Result<u32, Problem> {
        self.contexts.ids.push(self.file.uint(record, 0x10, 4)? as u32);
        self.contexts.scopes.push(scope);
        Ok(self.contexts.scopes.len() as u32 - 1)
    }

    fn identity(&mut self, lexical_type: u64, place: Place, within: u32) -> u32 {
        self.identities.insert_full((lexical_type, place, within)).0 as u32 + 1
    }

    fn add_entry(&mut self, entry: u64) -> Result<u32, Problem> {
        let kind = self.file.uint(entry, 0x14, 2)?;
        let name = ["<partial unwind>", "<program root>", "<thread root>"]
            .get(kind as usize)
            .map(|&name| name.into());
        let name: String = name.or(self.file.string(entry, 0x18)?).unwrap_or_default();
        let function = Some(self.symbols.native_function(&name, None));
        let identity = self.identity(u64::MAX - kind, Place::default(), 0);
        self.push(entry, Scope { function, identity, ..Scope::under(0, ScopeKind::Entry) })
    }

    /// The path of a module or file record.
    fn path(&mut self, record: u64) -> Result<Option<TextId>, Problem> {
        if let Some(&known) = self.paths.get(&record) {
            return Ok(known);
        }
        let path = if record == 0 {
            None
        } else {
            self.file.string(record, 8)?.map(|path| self.symbols.intern(&path))
        };
        self.paths.insert(record, path);
        Ok(path)
    }

    fn function(&mut self, record: u64, is_inlined: bool) -> Result<FunctionId, Problem> {
        if let Some(&known) = self.functions.get(&(record, is_inlined)) {
            return Ok(known);
        }
        let name = if record == 0 { None } else { self.file.string(record, 0)? };
        let name =
            format!("{}{}", if is_inlined { "[I] " } else { "" }, name.as_deref().unwrap_or("<unknown>"));
        let function = self.symbols.native_function(&name, None);
        self.functions.insert((record, is_inlined), function);
        Ok(function)
    }

    fn place(&self, context: u64) -> Result<Place, Problem> {
        let flags = self.file.uint(context, 0x14, 1)?;
        let mut fields = (SMALLEST_CONTEXT..).step_by(8);
        let mut word = |bit: u8| {
            if flags >> bit & 1 == 1 { self.file.pointer(context, fields.next().unwrap_or(0)) } else { Ok(0) }
        };
        Ok(Place {
            function: word(0)?,
            file: word(1)?,
            line: word(1)? as u32,
            module: word(2)?,
            offset: word(2)?,
        })
    }

    fn add_context(&mut self, context: u64, parent: u32) -> Result<u32, Problem> {
        let (file, place, above) = (self.file, self.place(context)?, self.contexts.scopes[parent as usize]);
        let (is_inlined, lexical_type) = (file.uint(context, 0x15, 1)? == 2, file.uint(context, 0x16, 1)?);
        let mut scope = Scope::under(parent, ScopeKind::Line);
        (scope.module, scope.file, scope.line) =
            (self.path(place.module)?.or(above.module), self.path(place.file)?, place.line);
        scope.identity = self.identity(lexical_type, place, above.identity);
        // With no line between two frames, only the path that leads there tells their call sites apart.
        let from_frame = above.call.filter(|_| above.kind == ScopeKind::Procedure);
        let site = from_frame.map(|call| {
            self.identity(
                BARE_CALL,
                Place { offset: call.identity.into(), ..Place::default() },
                above.identity,
            )
        });
        let call = Some(CallSite {
            identity: site.unwrap_or(above.identity),
            line: if above.kind.is_frame() { 0 } else { above.line },
        });
        match lexical_type {
            0 => {
                if place.function != 0 {
                    scope.module = self.path(file.pointer(place.function, 8)?)?;
                    (scope.file, scope.line) = (
                        self.path(file.pointer(place.function, 0x18)?)?,
                        file.uint(place.function, 0x20, 4)? as u32,
                    );
                }
                scope.function = Some(self.function(place.function, is_inlined)?);
                (scope.kind, scope.call) = (ScopeKind::Procedure, call);
                scope.identity =
                    if is_inlined { scope.identity } else { self.identity(lexical_type, place, 0) };
                if above.kind == ScopeKind::Line {
                    scope.parent = above.parent;
                    self.contexts.moved_calls.push((self.contexts.scopes.len() as u32, parent));
                }
            }
            1 => scope.kind = ScopeKind::Loop,
            2 => {}
            _ => {
                let module =
                    scope.module.map_or("<unknown module>", |module| base_name(self.symbols.text(module)));
                let name = format!("{module}@{:#x}", place.offset);
                file.spend(name.len() as u64)?;
                scope.function = Some(self.symbols.native_function(&name, None));
                (scope.kind, scope.call) =
                    (ScopeKind::Instruction, Some(CallSite { identity: above.identity, line: 0 }));
                scope.identity =
                    self.identity(lexical_type, Place { offset: context, ..Place::default() }, 0);
            }
        }
        self.push(context, scope)
    }
}
