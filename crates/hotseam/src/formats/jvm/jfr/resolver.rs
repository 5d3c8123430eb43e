//! Turns a chunk's keys into the model's methods, stacks and threads, each once.

use std::num::NonZeroU32;

use super::chunk::{Chunk, Record};
use super::cursor::{Cursor, first_varint_bytes};
use super::frame_ends::FrameEnds;
use super::metadata::{Field, Shape};
use crate::model::{
    Execution, Frame, FrameId, FunctionId, Map, Needs, NodeId, Process, Run, TextId, Thread, jvm_names,
};

/// async-profiler gives native code this descriptor, and the library as its class.
const NATIVE_DESCRIPTOR: &str = "()L;";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StackState {
    Whole,
    Truncated,
    Missing,
}

/// The stack that was read last. The file has the leaf first, so stacks with the same callers end in the
/// same bytes, and those need not be decoded again.
struct PreviousStack<'c> {
    root: NodeId,
    bytes: &'c [u8],
    /// Outermost first: how far from the end each frame begins, and its node.
    frames: Vec<(usize, NodeId)>,
}

impl<'c> PreviousStack<'c> {
    /// Returns how many of its last bytes the new stack shares with this one.
    fn replace(&mut self, root: NodeId, bytes: &'c [u8]) -> usize {
        let words = self.bytes.as_rchunks::<8>().1.iter().rev().zip(bytes.as_rchunks::<8>().1.iter().rev());
        let shared = if root == self.root { words.take_while(|(a, b)| a == b).count() * 8 } else { 0 };
        (self.root, self.bytes) = (root, bytes);
        shared
    }
}

/// Which fields of a stack frame are its method key, line, bytecode index and frame type key.
struct FrameLayout<'c> {
    fields: Vec<(&'c Field, Option<usize>)>,
    method_type: usize,
    execution_type: usize,
    /// Whether a frame is four varints, the method first, as every known writer has it.
    is_usual: bool,
}

pub struct Resolver<'c> {
    pub chunk: &'c Chunk<'c>,
    pub run: Run,
    pub process: Process,
    frame_detail: bool,
    pub flat: bool,
    /// In a flat reading, what a sample's node stands for: the type and the place of a stack that is not read yet.
    pub pending: Vec<Option<(usize, Cursor<'c>)>>,
    /// async-profiler marks C1 frames, so its other compiled frames are C2.
    tells_tiers: bool,
    layout: Option<FrameLayout<'c>>,
    methods: Map<u64, (FunctionId, u32)>,
    /// Each name with a dot after it, and its loader.
    classes: Map<u64, Option<(String, u32)>>,
    executions: Map<u64, Execution>,
    /// By their bytes, which spares decoding them.
    short_frames: Map<u128, FrameId>,
    stacks: Map<u64, (NodeId, StackState)>,
    threads: Map<Option<u64>, u32>,
    /// By the type and the bytes of their field.
    labels: Map<(usize, &'c [u8]), Option<TextId>>,
    previous: PreviousStack<'c>,
    scratch: Vec<(usize, FrameId)>,
    name: String,
}

impl<'c> Resolver<'c> {
    pub fn new(chunk: &'c Chunk<'c>, needs: Needs) -> Self {
        let layout = FrameLayout::of(chunk);
        let is_c1 = |layout: &FrameLayout, key| {
            chunk.constant_text(layout.execution_type, key).as_deref() == Some("C1 compiled")
        };
        Self {
            chunk,
            run: Run::default(),
            process: Process::default(),
            frame_detail: needs.frame_detail,
            flat: needs.flat,
            pending: Vec::new(),
            tells_tiers: layout.as_ref().is_some_and(|layout| (0..16).any(|key| is_c1(layout, key))),
            layout,
            methods: Map::default(),
            classes: Map::default(),
            executions: Map::default(),
            short_frames: Map::default(),
            stacks: Map::default(),
            threads: Map::default(),
            labels: Map::default(),
            previous: PreviousStack { root: NodeId::ROOT, bytes: &[], frames: Vec::new() },
            scratch: Vec::new(),
            name: String::new(),
        }
    }

    /// The method in an event's field, with its class loader.
    pub fn method_in(&mut self, event: &Record, field: &str) -> Option<(FunctionId, u32)> {
        let (type_index, key) = event.key(field)?;
        Some(self.method(type_index, key))
            .filter(|(function, _)| !self.run.symbols.function(*function).placeholder)
    }

    /// The methods of frames. They are read in the order of the file, which spares most waits for memory.
    pub fn methods(&mut self, keys: &[u64]) -> Vec<FunctionId> {
        let type_index = self.layout.as_ref().map_or(usize::MAX, |layout| layout.method_type);
        let place = |&key| self.chunk.constant(type_index, key).map(|cursor| cursor.position as u32);
        let mut order: Vec<_> = keys.iter().map(place).zip(0u32..).collect();
        order.sort_unstable();
        self.methods.reserve(keys.len());
        self.run.symbols.reserve_methods(keys.len());
        let mut functions = vec![FunctionId::at(0); keys.len()];
        for (_, index) in order {
            functions[index as usize] = self.method(type_index, keys[index as usize]).0;
        }
        functions
    }

    fn method(&mut self, type_index: usize, key: u64) -> (FunctionId, u32) {
        if let Some(&known) = self.methods.get(&key) {
            return known;
        }
        let method = self.chunk.constant_record(type_index, key).and_then(|method| self.read_method(&method));
        let method = method.unwrap_or_else(|| (self.run.symbols.placeholder("<unknown method>"), 0));
        self.methods.insert(key, method);
        method
    }

    fn read_method(&mut self, method: &Record) -> Option<(FunctionId, u32)> {
        let name = method.text("name")?;
        let descriptor =
            method.text("descriptor").filter(|text| text.starts_with('(') && text != NATIVE_DESCRIPTOR);
        let class_name =
            |class: &Record| class.text("name").filter(|name| !name.is_empty()).map(String::from);
        let key = method.key("type").map(|(_, key)| key);
        if descriptor.is_some() && key.is_none_or(|key| !self.classes.contains_key(&key)) {
            let class = method.record("type").and_then(|class| {
                let loader = if self.frame_detail { self.note_loader(&class).unwrap_or(0) } else { 0 };
                Some((jvm_names::qualified(&class_name(&class)?, ""), loader))
            });
            self.classes.insert(key.unwrap_or(u64::MAX), class);
        }
        Some(match descriptor.zip(self.classes.get(&key.unwrap_or(u64::MAX)).and_then(Option::as_ref)) {
            Some((descriptor, (class_and_dot, loader))) => {
                self.name.clear();
                self.name.extend([class_and_dot, &*name]);
                (self.run.symbols.jvm_method(&self.name, &descriptor), *loader)
            }
            None => (
                self.run
                    .symbols
                    .native_function(&name, method.record("type").as_ref().and_then(class_name).as_deref()),
                0,
            ),
        })
    }

    /// The key of a class's loader, which HotSpot keeps for the life of the process, unless it is one of the JDK's.
    /// A generated class is noted on the way.
    pub fn note_loader(&mut self, class: &Record) -> Option<u32> {
        let loader_class = class.record("classLoader")?.record("type")?.text("name")?;
        if ["jdk/internal/loader/ClassLoaders$", "sun/misc/Launcher$"]
            .iter()
            .any(|prefix| loader_class.starts_with(prefix))
        {
            return None;
        }
        let (key, name) = (class.key("classLoader")?.1, class.text("name")?);
        let loader = (key ^ key >> 32) as u32;
        // SystemDS can also compile with javac, and then uses an ordinary loader.
        if name.starts_with("codegen/TMP")
            || loader_class.starts_with("org/codehaus/") && loader_class.ends_with("ByteArrayClassLoader")
        {
            self.process.jvm.generated_classes.insert((name.replace('/', "."), loader));
        }
        Some(loader)
    }

    /// A flat reading learns the state later.
    pub fn stack_in(&mut self, event: &Record<'c>) -> (NodeId, StackState) {
        let key = event.key("stackTrace");
        if let Some(&known) = key.and_then(|(_, key)| self.stacks.get(&key)) {
            return known;
        }
        let stack = if self.flat {
            self.pending.push(event.value("stackTrace"));
            (NodeId::at(self.pending.len() - 1), StackState::Whole)
        } else {
            let stack = event.record("stackTrace").and_then(|trace| self.read_stack(&trace));
            stack.unwrap_or_else(|| (self.run.placeholder_node("<no stack>"), StackState::Missing))
        };
        self.stacks.extend(key.map(|(_, key)| (key, stack)));
        stack
    }

    fn read_stack(&mut self, trace: &Record<'c>) -> Option<(NodeId, StackState)> {
        let (field, mut cursor, count, state) = frames_of(trace)?;
        let root =
            if state == StackState::Whole { NodeId::ROOT } else { self.run.placeholder_node("<truncated>") };
        let shared_bytes = self.previous.replace(root, cursor.rest());
        let mut ends = self.frame_ends(field, &cursor);
        self.scratch.clear();
        for callers in (0..count).rev() {
            let remaining = cursor.rest().len();
            if remaining <= shared_bytes
                && self.previous.frames.get(callers).is_some_and(|&(from_end, _)| from_end == remaining)
            {
                break;
            }
            let Some(frame) = self.read_frame(field, ends.next(), &mut cursor) else {
                self.previous.frames.clear();
                return None;
            };
            self.scratch.push((remaining, frame));
        }
        let frames = &mut self.previous.frames;
        frames.truncate(count - self.scratch.len());
        let mut node = frames.last().map_or(root, |&(_, node)| node);
        for &(from_end, frame) in self.scratch.iter().rev() {
            node = self.run.tree.child(node, frame);
            frames.push((from_end, node));
        }
        Some((node, state))
    }

    /// Finds none unless the frames are usual ones.
    pub fn frame_ends(&self, field: &Field, cursor: &Cursor) -> FrameEnds<'c> {
        let is_usual = !field.pooled && self.layout.as_ref().is_some_and(|layout| layout.is_usual);
        FrameEnds::new(self.chunk.bytes, cursor.position, if is_usual { cursor.end() } else { 0 })
    }

    /// As much of a short frame's bytes as tells it from other frames.
    #[inline(always)]
    fn bytes_of_frame(&self, start: usize, end: usize) -> Option<u128> {
        if !self.frame_detail {
            return first_varint_bytes(self.chunk.bytes, start).map(u128::from);
        }
        let bytes = u128::from_le_bytes(*self.chunk.bytes.get(start..)?.first_chunk()?);
        Some(bytes & u128::MAX >> (8 * size_of::<u128>().checked_sub(end - start)?))
    }

    #[inline(always)]
    fn read_frame(&mut self, field: &Field, end: Option<usize>, cursor: &mut Cursor) -> Option<FrameId> {
        let bytes = end.and_then(|end| self.bytes_of_frame(cursor.position, end));
        if let Some((&known, end)) = bytes.and_then(|bytes| self.short_frames.get(&bytes)).zip(end) {
            cursor.position = end;
            return Some(known);
        }
        let frame = self.decode_frame(field, cursor)?;
        self.short_frames.extend(bytes.map(|bytes| (bytes, frame)));
        Some(frame)
    }

    /// A frame's method key, line, bytecode index and frame type key.
    pub fn raw_frame(&self, field: &Field, cursor: &mut Cursor) -> Option<[u64; 4]> {
        let layout = self.layout.as_ref()?;
        match field.pooled {
            false => layout.read(cursor),
            true => layout.read(&mut self.chunk.constant(field.type_index, cursor.varint().ok()?)?),
        }
    }

    #[inline(never)]
    fn decode_frame(&mut self, field: &Field, cursor: &mut Cursor) -> Option<FrameId> {
        let [method, line, bci, execution] = self.raw_frame(field, cursor)?;
        let FrameLayout { method_type, execution_type, .. } = *self.layout.as_ref()?;
        let (function, loader) = self.method(method_type, method);
        let mut frame = Frame::of(function);
        if self.frame_detail {
            frame.loader = loader;
            frame.line = u32::try_from(line as i32).ok().and_then(NonZeroU32::new);
            frame.bci = u16::try_from(bci as i32).ok();
            frame.execution = *self.executions.entry(execution).or_insert_with(|| {
                match self.chunk.constant_text(execution_type, execution).as_deref() {
                    Some("Interpreted") => Execution::Interpreted,
                    Some("JIT compiled") if self.tells_tiers => Execution::C2,
                    Some("JIT compiled") => Execution::Compiled,
                    Some("C1 compiled") => Execution::C1,
                    Some("Inlined") => Execution::Inlined,
                    Some("Native" | "C++") => Execution::Native,
                    Some("Kernel") => Execution::Kernel,
                    _ => Execution::Unknown,
                }
            });
        }
        Some(self.run.symbols.intern_frame(frame))
    }

    pub fn text_in(&mut self, event: &Record, field: &str) -> Option<TextId> {
        event.text(field).map(|text| self.run.symbols.intern(&text))
    }

    /// The name of the class in an event's field, or its text unless that is empty.
    pub fn label_in(&mut self, event: &Record<'c>, field: &str) -> Option<TextId> {
        let type_index = event.field(field)?.0.type_index;
        *self.labels.entry((type_index, event.raw(field)?)).or_insert_with(|| {
            let mut label = String::new();
            match &*self.chunk.metadata.types.get(type_index)?.name {
                "java.lang.Class" => jvm_names::push_class(&mut label, &event.record(field)?.text("name")?),
                _ => label.push_str(&event.text(field)?),
            }
            (!label.is_empty()).then(|| self.run.symbols.intern(&label))
        })
    }

    /// The position in the process's threads of the one in an event's field.
    pub fn thread_in(&mut self, event: &Record, field: &str) -> u32 {
        let key = event.key(field).map(|(_, key)| key);
        *self.threads.entry(key).or_insert_with(|| {
            let thread = event.record(field);
            let id = |name| thread.as_ref().and_then(|thread| thread.long(name)).unwrap_or(0) as u64;
            let text = |name| thread.as_ref().and_then(|thread| thread.text(name));
            let mut name = text("javaName").or_else(|| text("osName")).unwrap_or("<unknown thread>".into());
            if id("virtual") != 0 {
                name = Thread::virtual_name(&name, id("javaThreadId")).into();
            }
            let entry = self.process.threads.entry((id("osThreadId"), id("javaThreadId")));
            let index = entry.index() as u32;
            entry.or_insert(Thread::named(name));
            index
        })
    }
}

/// The field that holds a stack's frames, their bytes and their number.
pub fn frames_of<'c>(trace: &Record<'c>) -> Option<(&'c Field, Cursor<'c>, usize, StackState)> {
    let (field, mut cursor) = trace.field("frames").filter(|(field, _)| field.array)?;
    let count = cursor.count().ok().filter(|&count| count > 0)?;
    let state = if trace.flag("truncated") == Some(true) { StackState::Truncated } else { StackState::Whole };
    Some((field, cursor, count, state))
}

impl<'c> FrameLayout<'c> {
    fn of(chunk: &'c Chunk) -> Option<Self> {
        let types = &chunk.metadata.types;
        let trace = &types[chunk.metadata.index_named("jdk.types.StackTrace")?];
        let frame = types.get(trace.fields.iter().find(|field| field.name == "frames")?.type_index)?;
        let type_of =
            |name| frame.fields.iter().find(|field| field.name == name).map(|field| field.type_index);
        let names = ["method", "lineNumber", "bytecodeIndex", "type"];
        let slot = |field: &Field| {
            let is_varint =
                field.pooled || types.get(field.type_index).is_some_and(|t| t.shape == Shape::Varint);
            names.iter().position(|&name| field.name == name && is_varint && !field.array)
        };
        Some(Self {
            fields: frame.fields.iter().map(|field| (field, slot(field))).collect(),
            is_usual: frame.fields.len() == names.len()
                && frame.fields.iter().all(|field| slot(field).is_some())
                && slot(&frame.fields[0]) == Some(0),
            method_type: type_of("method")?,
            execution_type: type_of("type").unwrap_or(usize::MAX),
        })
    }

    #[inline]
    fn read(&self, cursor: &mut Cursor) -> Option<[u64; 4]> {
        let mut raw = [0, u64::MAX, u64::MAX, u64::MAX];
        for &(field, slot) in &self.fields {
            match slot {
                Some(slot) => raw[slot] = cursor.varint().ok()?,
                None => field.plan.skip(cursor).ok()?,
            }
        }
        Some(raw)
    }
}
