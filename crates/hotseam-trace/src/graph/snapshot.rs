//! The calls so far, merged by calling context.

use std::collections::HashMap;
use std::time::Duration;

use super::clock::Clock;
use super::published::Published;
use crate::file::StoredContext;
use crate::lock;

/// A method, as reached through one chain of callers.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Context {
    /// The caller's position in [`CallTree::contexts`].
    pub parent: Option<usize>,
    /// The class, type or module.
    pub class: String,
    /// The method or function.
    pub method: String,
    /// Calls that began, open ones included.
    pub calls: u64,
    /// Calls that have not ended.
    pub open_calls: u64,
    /// With its callees, and never less than theirs. An open guard counts up to now; an open `push_call` has only its callees' time.
    pub inclusive: Duration,
    /// Without its callees.
    pub exclusive: Duration,
}

/// A snapshot of a plan, with all threads merged.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CallTree(Vec<Context>);

impl CallTree {
    /// Parents come before their children.
    pub fn contexts(&self) -> &[Context] {
        &self.0
    }

    /// The context at the end of a chain of method names, outermost first.
    pub fn at(&self, methods: &[&str]) -> Option<&Context> {
        let child = |parent, method: &&str| {
            self.0.iter().position(|context| context.parent == parent && context.method == *method).map(Some)
        };
        methods.iter().try_fold(None, child).flatten().map(|position| &self.0[position])
    }
}

#[derive(Debug, Clone, Default)]
pub struct TreeBuilder {
    positions: HashMap<(Option<usize>, String, String), usize>,
    pub contexts: Vec<StoredContext>,
}

impl TreeBuilder {
    pub fn add_thread(&mut self, thread: &Published, clock: &Clock) {
        let nodes = lock(&thread.nodes).clone();
        let mut in_callees = vec![0u64; nodes.len()];
        let mut contexts = Vec::with_capacity(nodes.len());
        // Callees first, so that a caller that is still running has had at least their time.
        for (index, node) in nodes.iter().enumerate().rev() {
            let reading = node.counters.read(clock);
            let inclusive_ns = reading.nanoseconds.max(in_callees[index]);
            if let Some(parent) = node.parent {
                in_callees[parent] = in_callees[parent].saturating_add(inclusive_ns);
            }
            let (class, method) = (node.name.0.to_string(), node.name.1.to_string());
            let (calls, open_calls, exclusive_ns) =
                (reading.calls, reading.is_open.into(), inclusive_ns - in_callees[index]);
            contexts.push(StoredContext {
                parent: node.parent,
                class,
                method,
                calls,
                open_calls,
                inclusive_ns,
                exclusive_ns,
            });
        }
        self.add(contexts.into_iter().rev());
    }

    pub fn add(&mut self, contexts: impl IntoIterator<Item = StoredContext>) {
        let mut moved_to = Vec::new();
        for context in contexts {
            let parent = context.parent.map(|parent| moved_to[parent]);
            let position = *self
                .positions
                .entry((parent, context.class.clone(), context.method.clone()))
                .or_insert(self.contexts.len());
            moved_to.push(position);
            match self.contexts.get_mut(position) {
                None => self.contexts.push(StoredContext { parent, ..context }),
                Some(sum) => {
                    sum.calls += context.calls;
                    sum.open_calls += context.open_calls;
                    sum.inclusive_ns = sum.inclusive_ns.saturating_add(context.inclusive_ns);
                    sum.exclusive_ns = sum.exclusive_ns.saturating_add(context.exclusive_ns);
                }
            }
        }
    }

    pub fn finish(self) -> CallTree {
        let publish =
            |StoredContext { parent, class, method, calls, open_calls, inclusive_ns, exclusive_ns }| {
                Context {
                    parent,
                    class,
                    method,
                    calls,
                    open_calls,
                    inclusive: Duration::from_nanos(inclusive_ns),
                    exclusive: Duration::from_nanos(exclusive_ns),
                }
            };
        CallTree(self.contexts.into_iter().map(publish).collect())
    }
}
