//! Texts, functions and frames, interned across a run.

use std::num::NonZeroU32;
use std::sync::OnceLock;

use super::texts::Texts;
use super::{Map, OrderedSet, Origin, Set, TextId, handle, jvm_names};

handle!(FunctionId);
handle!(FrameId);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Function {
    pub name: TextId,
    /// Only JVM methods have one. It is empty where the file leaves it out.
    pub descriptor: Option<TextId>,
    pub module: Option<TextId>,
    /// Stands for missing frames; it is not code.
    pub placeholder: bool,
    /// Of native code, where its debug information was read: its source file, and whose it is.
    pub file: Option<TextId>,
    pub origin: Option<Origin>,
}

impl Function {
    pub fn named(name: TextId) -> Self {
        Self { name, descriptor: None, module: None, placeholder: false, file: None, origin: None }
    }
}

/// How a frame ran, as far as its file says.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Execution {
    Unknown,
    Interpreted,
    /// By either compiler: HotSpot's own frames do not say which.
    Compiled,
    C1,
    C2,
    Inlined,
    Native,
    Kernel,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Frame {
    pub function: FunctionId,
    /// Tells apart classes of one name within a process; 0 for the JDK's own loaders.
    pub loader: u32,
    pub line: Option<NonZeroU32>,
    pub bci: Option<u16>,
    pub execution: Execution,
}

impl Frame {
    pub fn of(function: FunctionId) -> Self {
        Self { function, loader: 0, line: None, bci: None, execution: Execution::Unknown }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Symbols {
    pub(super) texts: Texts,
    pub(super) functions: Vec<Function>,
    /// By text, the first function of that name. Most names have no other, which spares the hashing.
    first_named: Vec<Option<FunctionId>>,
    namesakes: Map<Function, FunctionId>,
    pub(super) frames: OrderedSet<Frame>,
    /// By function. Decided when first asked for, which most commands never do.
    origins: OnceLock<Vec<Origin>>,
    /// The packages or classes that the user named as theirs. All other code is then a library.
    users_code: Vec<String>,
    /// The packages that are known to have come from a library's jar.
    libraries: Set<String>,
}

impl Symbols {
    pub fn intern(&mut self, text: &str) -> TextId {
        self.texts.intern(text)
    }

    pub fn intern_function(&mut self, function: Function) -> FunctionId {
        let (name, new) = (function.name.index(), FunctionId::at(self.functions.len()));
        if name >= self.first_named.len() {
            self.first_named.resize(2 * name + 1, None);
        }
        let id = match *self.first_named[name].get_or_insert(new) {
            first if first == new || self.functions[first.index()] == function => first,
            _ => *self.namesakes.entry(function).or_insert(new),
        };
        if id == new {
            self.functions.push(function);
            self.origins.take();
        }
        id
    }

    pub fn reserve_methods(&mut self, count: usize) {
        self.texts.reserve(count + count / 2);
        self.functions.reserve(count);
    }

    pub fn intern_frame(&mut self, frame: Frame) -> FrameId {
        FrameId::at(self.frames.insert_full(frame).0)
    }

    pub fn jvm_method(&mut self, name: &str, descriptor: &str) -> FunctionId {
        let (name, descriptor) = (self.intern(name), Some(self.intern(descriptor)));
        self.intern_function(Function { descriptor, ..Function::named(name) })
    }

    pub fn jvm_method_of_bytes(&mut self, name: &[u8], descriptor: &[u8]) -> FunctionId {
        let (name, descriptor) = (self.texts.intern_bytes(name), Some(self.texts.intern_bytes(descriptor)));
        self.intern_function(Function { descriptor, ..Function::named(name) })
    }

    pub fn native_function(&mut self, name: &str, module: Option<&str>) -> FunctionId {
        let (name, module) = (self.intern(name), module.map(|module| self.intern(module)));
        self.intern_function(Function { module, ..Function::named(name) })
    }

    /// For the formats that have names alone, and so cannot mark a placeholder that hotseam wrote.
    pub fn named(&mut self, name: &str, module: Option<&str>) -> FunctionId {
        let is_placeholder = matches!(name, "<truncated>" | "<no stack>" | "<unknown method>");
        if is_placeholder { self.placeholder(name) } else { self.native_function(name, module) }
    }

    pub fn placeholder(&mut self, name: &str) -> FunctionId {
        let name = self.intern(name);
        self.intern_function(Function { placeholder: true, ..Function::named(name) })
    }

    /// Returns the function of each frame that there was.
    pub fn forget_frames(&mut self) -> Vec<FunctionId> {
        std::mem::take(&mut self.frames).into_iter().map(|frame| frame.function).collect()
    }

    pub fn text(&self, id: TextId) -> &str {
        self.texts.get(id)
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.index()]
    }

    pub fn frame(&self, id: FrameId) -> &Frame {
        &self.frames[id.index()]
    }

    pub fn name(&self, id: FunctionId) -> &str {
        self.text(self.function(id).name)
    }

    /// The path of its executable or library; empty if it is not known.
    pub fn module(&self, id: FunctionId) -> &str {
        self.function(id).module.map_or("", |module| self.text(module))
    }

    pub fn descriptor(&self, id: FunctionId) -> Option<&str> {
        self.function(id).descriptor.map(|descriptor| self.text(descriptor)).filter(|text| !text.is_empty())
    }

    /// Whether it can be joined to what a JIT or a class file says, which takes a descriptor.
    pub fn is_jvm_method(&self, id: FunctionId) -> bool {
        self.function(id).descriptor.is_some()
    }

    pub fn origin(&self, id: FunctionId) -> Origin {
        self.origins.get_or_init(|| self.decide_origins())[id.index()]
    }

    pub fn set_users_code(&mut self, prefixes: &[String]) {
        self.users_code = prefixes.to_vec();
        self.origins.take();
    }

    pub fn set_libraries(&mut self, packages: Set<String>) {
        self.libraries = packages;
        self.origins.take();
    }

    fn origin_of_method(&self, name: &str) -> Origin {
        let origin = match Origin::of_jvm_method(name) {
            Origin::User if self.libraries.contains(jvm_names::split(jvm_names::split(name).0).0) => {
                Origin::Library
            }
            by_name => by_name,
        };
        self.as_the_user_says(name, origin)
    }

    fn as_the_user_says(&self, name: &str, origin: Origin) -> Origin {
        let is_named = self.users_code.iter().any(|prefix| name.starts_with(prefix.trim_end_matches('*')));
        match origin {
            _ if is_named && !jvm_names::is_linkage(name) => Origin::User,
            Origin::User if !self.users_code.is_empty() => Origin::Library,
            origin => origin,
        }
    }

    fn decide_origins(&self) -> Vec<Origin> {
        let by_descriptor = |id| match self.function(id) {
            Function { placeholder: true, .. } => Origin::Unknown,
            Function { descriptor: Some(_), .. } => self.origin_of_method(self.name(id)),
            Function { origin: Some(origin), .. } => self.as_the_user_says(self.name(id), *origin),
            _ => Origin::Native,
        };
        let mut origins: Vec<_> = self.function_ids().map(by_descriptor).collect();
        for frame in &self.frames {
            let origin = &mut origins[frame.function.index()];
            match frame.execution {
                _ if *origin != Origin::Native => {}
                Execution::Kernel => *origin = Origin::Kernel,
                Execution::Interpreted | Execution::Compiled | Execution::C1 | Execution::C2 => {
                    *origin = self.origin_of_method(self.name(frame.function));
                }
                Execution::Inlined | Execution::Native | Execution::Unknown => {}
            }
        }
        origins
    }

    pub fn frame_count(&self) -> usize {
        self.frames.len()
    }

    pub fn function_ids(&self) -> impl ExactSizeIterator<Item = FunctionId> + use<> {
        (0..self.functions.len()).map(FunctionId::at)
    }
}
