//! What a thread records, in the form that other threads read.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use super::counters::Counters;

/// A class and a method.
pub type Name = (Cow<'static, str>, Cow<'static, str>);

#[derive(Debug)]
pub struct Node {
    /// A position among the thread's nodes, where parents come first.
    pub parent: Option<usize>,
    pub name: Name,
    pub counters: Counters,
}

/// What other threads can see of this one.
#[derive(Debug)]
pub struct Published {
    pub thread: String,
    pub nodes: Mutex<Vec<Arc<Node>>>,
}
