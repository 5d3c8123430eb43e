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

/// A compiler counts the objects that one task meets, which are a few thousand at most.
const MAX_ID: usize = 1 << 18;

#[derive(Clone, Copy)]
enum Declared<'a> {
    Class(&'a [u8]),
    /// Its letter in a descriptor.
    Primitive(u8),
    Method(Method),
}

#[derive(Default)]
pub struct Declarations<'a> {
    /// By id, each with the number of its task.
    objects: Vec<(u32, Option<Declared<'a>>)>,
    task: u32,
    /// Kept from task to task.
    reasons: Map<&'a [u8], TextId>,
    name: Vec<u8>,
    descriptor: Vec<u8>,
}

impl<'a> Declarations<'a> {
    pub fn clear(&mut self) {
        self.task += 1;
    }

    #[inline(always)]
    fn declare(&mut self, id: Value, object: Declared<'a>) -> Option<()> {
        let id = id.integer::<usize>().filter(|&id| id < MAX_ID)?;
        if id >= self.objects.len() {
            self.objects.resize(id + 1, (0, None));
        }
        self.objects[id] = (self.task, Some(object));
        Some(())
    }

    #[inline(always)]
    fn object(&self, id: Value) -> Option<Declared<'a>> {
        self.objects.get(id.integer::<usize>()?).filter(|(task, _)| *task == self.task)?.1
    }

    fn class(&self, id: Value) -> Option<&'a [u8]> {
        if let Declared::Class(name) = self.object(id)? { Some(name) } else { None }
    }

    pub fn reason(&mut self, text: &'a [u8], symbols: &mut Symbols) -> TextId {
        *self.reasons.entry(text).or_insert_with(|| symbols.intern(&unescape(text)))
    }

    pub fn declare_class(&mut self, tag: Tag<'a>) -> Option<()> {
        let [id, name, ..] = attributes!(tag, "id", "name", "flags", "unloaded")?;
        let object = match name.0? {
            name if tag.name != b"type" => Declared::Class(name),
            b"boolean" => Declared::Primitive(b'Z'),
            b"long" => Declared::Primitive(b'J'),
            name => Declared::Primitive(name.first()?.to_ascii_uppercase()),
        };
        self.declare(id, object)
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
        self.descriptor.iter_mut().for_each(|byte| *byte = if *byte == b'.' { b'/' } else { *byte });

        let class = self.class(holder)?;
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
        self.declare(id, Declared::Method(method))
    }

    #[inline(always)]
    fn push_type(&mut self, id: Value) -> Option<()> {
        match self.object(id)? {
            Declared::Primitive(letter) => self.descriptor.push(letter),
            Declared::Class(array @ [b'[', ..]) => self.descriptor.extend_from_slice(array),
            Declared::Class(name) => {
                self.descriptor.push(b'L');
                self.descriptor.extend_from_slice(name);
                self.descriptor.push(b';');
            }
            Declared::Method(_) => return None,
        }
        Some(())
    }

    #[inline(always)]
    pub fn method(&self, id: Value) -> Option<Method> {
        if let Declared::Method(method) = self.object(id)? { Some(method) } else { None }
    }

    pub fn class_name(&self, id: Value, symbols: &mut Symbols) -> Option<TextId> {
        let mut name = String::new();
        jvm_names::push_class(&mut name, &unescape(self.class(id)?));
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
