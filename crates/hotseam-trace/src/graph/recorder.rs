//! One thread's part of a plan. Only a new context takes a lock.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use super::Shared;
use super::clock::Clock;
use super::counters::Counters;
use super::published::{Name, Node, Published};
use super::snapshot::TreeBuilder;
use crate::lock;

/// Up to this many children are searched in order; any more are hashed.
const FEW_CHILDREN: usize = 12;

#[derive(Clone, Copy)]
struct OpenCall {
    node: usize,
    /// 0 for a call that its caller times.
    ticket: u64,
}

/// Lets a guard close its own call, and no other.
#[derive(Debug, Clone, Copy)]
pub struct Ticket {
    depth: usize,
    number: u64,
}

pub struct Recorder {
    /// Holding it keeps the plan's address from being reused, so the address can stand for the plan.
    plan: Weak<Shared>,
    clock: Clock,
    published: Arc<Published>,
    nodes: Vec<Arc<Node>>,
    /// The outermost calls, and then each node's children.
    children: Vec<Vec<usize>>,
    further_children: HashMap<(Option<usize>, u64), Vec<usize>>,
    open: Vec<OpenCall>,
    tickets_issued: u64,
}

thread_local! {
    static RECORDERS: RefCell<Vec<Recorder>> = const { RefCell::new(Vec::new()) };
}

/// Runs `act` on this thread's recorder for `plan`; `None` once the thread is shutting down.
#[inline]
pub fn with_recorder<T>(plan: &Arc<Shared>, act: impl FnOnce(&mut Recorder) -> T) -> Option<T> {
    let outcome = RECORDERS.try_with(|recorders| {
        // An allocator that is traced would come back here.
        let mut recorders = recorders.try_borrow_mut().ok()?;
        let known =
            recorders.iter().position(|recorder| std::ptr::eq(recorder.plan.as_ptr(), Arc::as_ptr(plan)));
        let index = known.unwrap_or_else(|| add_recorder(&mut recorders, plan));
        Some(act(&mut recorders[index]))
    });
    outcome.ok().flatten()
}

#[cold]
fn add_recorder(recorders: &mut Vec<Recorder>, plan: &Arc<Shared>) -> usize {
    recorders.retain(|recorder| recorder.plan.strong_count() > 0);
    let thread = std::thread::current().name().map(String::from);
    let thread = thread
        .or_else(|| rayon::current_thread_index().map(|index| format!("rayon-{index}")))
        .unwrap_or("unnamed".into());
    let published = Arc::new(Published { thread, nodes: Mutex::default() });
    lock(&plan.threads).live.push(published.clone());
    recorders.push(Recorder {
        plan: Arc::downgrade(plan),
        clock: plan.clock().clone(),
        published,
        nodes: Vec::new(),
        children: vec![Vec::new()],
        further_children: HashMap::new(),
        open: Vec::new(),
        tickets_issued: 0,
    });
    recorders.len() - 1
}

#[inline]
fn same(a: &str, b: &str) -> bool {
    std::ptr::eq(a, b) || a == b
}

impl Recorder {
    #[inline]
    fn is_named(&self, node: usize, class: &str, method: &str) -> bool {
        let name = &self.nodes[node].name;
        same(&name.1, method) && same(&name.0, class)
    }

    #[inline]
    fn child(&mut self, class: &str, method: &str, keep: impl FnOnce() -> Name) -> usize {
        let parent = self.open.last().map(|call| call.node);
        let few = &self.children[parent.map_or(0, |parent| parent + 1)];
        let known = few.iter().copied().find(|&child| self.is_named(child, class, method));
        known.unwrap_or_else(|| self.further_child(parent, class, method, keep))
    }

    #[cold]
    fn further_child(
        &mut self,
        parent: Option<usize>,
        class: &str,
        method: &str,
        keep: impl FnOnce() -> Name,
    ) -> usize {
        let key = (parent, std::hash::BuildHasher::hash_one(self.further_children.hasher(), (class, method)));
        if let Some(&known) = self
            .further_children
            .get(&key)
            .into_iter()
            .flatten()
            .find(|&&child| self.is_named(child, class, method))
        {
            return known;
        }
        let (index, node) =
            (self.nodes.len(), Arc::new(Node { parent, name: keep(), counters: Counters::default() }));
        lock(&self.published.nodes).push(node.clone());
        self.nodes.push(node);
        self.children.push(Vec::new());
        match &mut self.children[parent.map_or(0, |parent| parent + 1)] {
            few if few.len() < FEW_CHILDREN => few.push(index),
            _ => self.further_children.entry(key).or_default().push(index),
        }
        index
    }

    /// Opens a call that the plan's clock times. A future that is polled again is no new call.
    #[inline]
    pub fn enter(&mut self, class: &'static str, method: &'static str, is_new_call: bool) -> Ticket {
        let node = self.child(class, method, || (class.into(), method.into()));
        self.tickets_issued += 1;
        let ticket = Ticket { depth: self.open.len(), number: self.tickets_issued };
        self.open.push(OpenCall { node, ticket: ticket.number });
        let counters = &self.nodes[node].counters;
        if is_new_call {
            counters.count_call();
        }
        counters.start(self.clock.now());
        ticket
    }

    /// Closes the ticket's call, and any that were left open inside it.
    #[inline]
    pub fn leave(&mut self, ticket: Ticket) {
        let now = self.clock.now();
        if self.open.get(ticket.depth).is_some_and(|call| call.ticket == ticket.number) {
            while self.open.len() > ticket.depth {
                let Some(call) = self.open.pop() else { break };
                let counters = &self.nodes[call.node].counters;
                if call.ticket == 0 { counters.stop_after(0) } else { counters.stop(now) }
            }
        }
    }

    pub fn push(&mut self, class: &str, method: &str) {
        let node = self.child(class, method, || (class.to_owned().into(), method.to_owned().into()));
        self.open.push(OpenCall { node, ticket: 0 });
        self.nodes[node].counters.count_call();
        self.nodes[node].counters.start_untimed();
    }

    /// On a mismatch, returns the innermost open call, if any.
    pub fn pop(&mut self, class: &str, method: &str, nanoseconds: u64) -> Result<(), Option<Name>> {
        let call = *self.open.last().ok_or(None)?;
        if call.ticket != 0 || !self.is_named(call.node, class, method) {
            return Err(Some(self.nodes[call.node].name.clone()));
        }
        self.open.pop();
        self.nodes[call.node].counters.stop_after(nanoseconds);
        Ok(())
    }
}

/// A thread that ends is added to the others of its name, so that memory does not grow with their number.
impl Drop for Recorder {
    fn drop(&mut self) {
        let Some(plan) = self.plan.upgrade() else { return };
        let mut threads = lock(&plan.threads);
        threads.live.retain(|live| !Arc::ptr_eq(live, &self.published));
        let ended: &mut TreeBuilder = threads.ended.entry(self.published.thread.clone()).or_default();
        ended.add_thread(&self.published, &self.clock);
    }
}
