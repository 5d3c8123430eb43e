//! The addresses of the JVM's own routines, such as its array copies, by which `run --native` names perf's samples.

use std::sync::Mutex;

use super::jvm::{Jvmti, lock};
use super::sampler::add_line;

static TEXT: Mutex<Vec<u8>> = Mutex::new(Vec::new());

pub fn add(name: &[u8], address: usize, length: i32) {
    add_line(&mut lock(&TEXT), format_args!("{address:x}\t{length:x}"), &[name]);
}

pub fn write(jvmti: Jvmti, path: &str) -> Option<()> {
    jvmti.list_routines()?;
    std::fs::write(path, std::mem::take(&mut *lock(&TEXT))).ok()
}
