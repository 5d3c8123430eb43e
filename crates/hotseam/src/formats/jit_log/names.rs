//! The classes and methods that one task declares. Their ids are reused by the next task.

use super::tag::{Tag, Value, attributes, unescape};
use crate::model::jit::{JitFacts, MethodFacts};
use crate::model::{FunctionId, Map, Symbols, TextId, jvm_names};

#[derive(Clone, Copy)]
pub struct Method {
    pub function: FunctionId,
    pub bytes: u32,
    pub invocations: f64,
}

#[derive(Default)]
pub struct Declarations<'a> {
    /// Each name, and whether it is of a primitive type.
    classes: Map<u32, (&'a [u8], bool)>,
    methods: Map<u32, Method>,
    /// Kept from task to task.
    reasons: Map<&'a [u8], TextId>,
    name: Vec<u8>,
    descriptor: Vec<u8>,
}

impl<'a> Declarations<'a> {
    pub fn clear(&mut self) {
        self.classes.clear();
        self.methods.clear();
    }

    pub fn reason(&mut self, text: &'a [u8], symbols: &mut Symbols) -> TextId {
        *self.reasons.entry(text).or_insert_with(|| symbols.intern(&unescape(text)))
    }

    pub fn declare_class(&mut self, tag: Tag<'a>) -> Option<()> {
        let [id, name, ..] = attributes!(tag, "id", "name", "flags", "unloaded")?;
        self.classes.insert(id.integer()?, (name.0?, tag.name == b"type"));
        Some(())
    }

    pub fn declare_method(&mut self, tag: Tag, symbols: &mut Symbols, facts: &mut JitFacts) -> Option<()> {
        let [id, holder, name, result, arguments, _, bytes, .., invocations] = attributes!(
            tag,
            "id",
            "holder",
            "name",
            "return",
            "arguments",
            "flags",
            "bytes",
            "compile_id",
            "compiler",
            "level",
            "unloaded",
            "iicount"
        )?;
        self.descriptor.clear();
        self.descriptor.push(b'(');
        for argument in arguments.0.into_iter().flat_map(|ids| ids.split(|&byte| byte == b' ')) {
            self.push_type(Value(Some(argument)))?;
        }
        self.descriptor.push(b')');
        self.push_type(result)?;
        self.descriptor.iter_mut().for_each(|byte| *byte += u8::from(*byte == b'.') * (b'/' - b'.'));

        let class = self.classes.get(&holder.integer()?)?.0;
        let function = intern_method([class, name.0?, &self.descriptor], &mut self.name, symbols);
        // HotSpot writes 1 for a method that never ran.
        let invocations_seen = invocations.integer().filter(|&count: &u64| count > 1);
        facts.add_method(
            function,
            &MethodFacts { bytes: bytes.integer(), invocations_seen, ..MethodFacts::default() },
        );
        let method = Method {
            function,
            bytes: bytes.integer().unwrap_or(0),
            invocations: invocations_seen.unwrap_or(1) as f64,
        };
        self.methods.insert(id.integer()?, method);
        Some(())
    }

    fn push_type(&mut self, id: Value) -> Option<()> {
        let &(name, primitive) = self.classes.get(&id.integer()?)?;
        if primitive {
            self.descriptor.push(match name {
                b"boolean" => b'Z',
                b"long" => b'J',
                _ => name.first()?.to_ascii_uppercase(),
            });
            return Some(());
        }
        let is_array = name.starts_with(b"[");
        if !is_array {
            self.descriptor.push(b'L');
        }
        self.descriptor.extend_from_slice(name);
        if !is_array {
            self.descriptor.push(b';');
        }
        Some(())
    }

    pub fn method(&self, id: Value) -> Option<Method> {
        self.methods.get(&id.integer()?).copied()
    }

    pub fn class_name(&self, id: Value, symbols: &mut Symbols) -> Option<TextId> {
        let mut name = String::new();
        jvm_names::push_class(&mut name, &unescape(self.classes.get(&id.integer()?)?.0));
        Some(symbols.intern(&name))
    }

    /// A method written out as `java.lang.String hashCode ()I`.
    pub fn spelled_method(&mut self, value: Value, symbols: &mut Symbols) -> Option<FunctionId> {
        // Kotlin allows spaces in a method's name.
        let (class, rest) = value.0?.split_at(memchr::memchr(b' ', value.0?)?);
        let start = memchr::memrchr_iter(b'(', rest).find(|&at| at > 1 && rest[at - 1] == b' ')?;
        Some(intern_method([class, &rest[1..start - 1], &rest[start..]], &mut self.name, symbols))
    }
}

/// Most names need no change, and are then looked up as they stand.
fn intern_method(
    [class, name, descriptor]: [&[u8]; 3],
    joined: &mut Vec<u8>,
    symbols: &mut Symbols,
) -> FunctionId {
    joined.clear();
    joined.extend_from_slice(class);
    joined.push(b'.');
    joined.extend_from_slice(if name == b"&lt;init&gt;" { b"<init>" } else { name });
    if memchr::memchr3(b'&', b'\\', b'/', joined).or(memchr::memchr2(b'&', b'\\', descriptor)).is_none() {
        symbols.jvm_method_of_bytes(joined, descriptor)
    } else {
        symbols.jvm_method(&jvm_names::qualified(&unescape(class), &unescape(name)), &unescape(descriptor))
    }
}
