//! Numbers each stack, and writes each method and each node of the tree of stacks once.

use std::collections::HashMap;

use crate::jvmti::{Frame, Jni, Jvmti, Line, Method};
use crate::{add_line, callee};

pub const DEPTH: usize = 512;
/// Bounds the memory. Past it the tables start afresh, and what is seen again is written again.
const MOST_NODES: usize = 1 << 18;

pub struct Stacks {
    jvmti: Jvmti,
    jni: Jni,
    methods: HashMap<Method, (u32, Vec<Line>)>,
    callees: HashMap<Frame, Option<u32>>,
    /// By parent, method and line.
    nodes: HashMap<(u32, u32, i32), u32>,
    methods_written: u32,
    nodes_written: u32,
}

impl Stacks {
    pub fn new(jvmti: Jvmti, jni: Jni) -> Self {
        let (methods, callees, nodes) = Default::default();
        Self { jvmti, jni, methods, callees, nodes, methods_written: 0, nodes_written: 0 }
    }

    /// Node 0 is the root, and method 0 stands for frames that are missing.
    pub fn node_of(&mut self, frames: &[Frame], runs_java: bool, text: &mut Vec<u8>) -> u32 {
        if self.nodes.len() > MOST_NODES {
            (self.methods, self.callees, self.nodes) = Default::default();
        }
        let mut node = if frames.len() == DEPTH { self.child(0, 0, 0, text) } else { 0 };
        for frame in frames.iter().rev() {
            let (method, line) = self.place(*frame, text).unwrap_or_default();
            node = self.child(node, method, line, text);
        }
        let callee = frames.first().filter(|_| runs_java).and_then(|&top| self.callee(top, text));
        callee.map_or(node, |method| self.child(node, method, 0, text))
    }

    fn child(&mut self, parent: u32, method: u32, line: i32, text: &mut Vec<u8>) -> u32 {
        *self.nodes.entry((parent, method, line)).or_insert_with(|| {
            add_line(text, format_args!("node\t{parent}\t{method}\t{line}"), &[]);
            self.nodes_written += 1;
            self.nodes_written
        })
    }

    fn write_method(&mut self, names: &[&[u8]], text: &mut Vec<u8>) -> u32 {
        add_line(text, format_args!("method"), names);
        self.methods_written += 1;
        self.methods_written
    }

    fn place(&mut self, Frame { method, location }: Frame, text: &mut Vec<u8>) -> Option<(u32, i32)> {
        if !self.methods.contains_key(&method) {
            let jvmti = self.jvmti;
            let (signature, file, jar, [name, descriptor], lines) = self.jni.scoped(|| {
                let class = jvmti.class_of(method)?;
                Some((
                    jvmti.signature(class)?,
                    jvmti.source_file(class).unwrap_or_default(),
                    self.jni.code_source(class).unwrap_or_default(),
                    jvmti.name_and_descriptor(method)?,
                    jvmti.lines(method).unwrap_or_default(),
                ))
            })?;
            let class = signature.strip_prefix(b"L")?.strip_suffix(b";")?;
            let size = jvmti.bytecodes(method).map_or(String::new(), |code| code.len().to_string());
            let number = self.write_method(&[class, &name, &descriptor, &file, &jar, size.as_bytes()], text);
            self.methods.insert(method, (number, lines));
        }
        let (number, lines) = self.methods.get(&method)?;
        let line = lines.iter().filter(|line| line.start <= location).max_by_key(|line| line.start);
        Some((*number, line.map_or(0, |line| line.number)))
    }

    fn callee(&mut self, top: Frame, text: &mut Vec<u8>) -> Option<u32> {
        if let Some(&known) = self.callees.get(&top) {
            return known;
        }
        let (jvmti, jni) = (self.jvmti, self.jni);
        let number = jni.scoped(|| {
            let class = jvmti.class_of(top.method)?;
            let constant =
                callee::called_constant(&jvmti.bytecodes(top.method)?, top.location.try_into().ok()?)?;
            Some(self.write_method(&callee::method_named(&jvmti.constant_pool(class)?, constant)?, text))
        });
        self.callees.insert(top, number);
        number
    }
}
