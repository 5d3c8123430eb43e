//! The requests that a process served, and its calls to databases, servers and other programs.

use super::{NodeId, Sample, TextId, Time};

/// These stand in a request's stack for the time in which no thread had it.
pub const QUEUED: &str = "<queued for a thread>";
pub const NO_THREAD: &str = "<waits for a callback>";

/// Each part names a request by its position in `all`.
#[derive(Debug, Clone, Default)]
pub struct Requests {
    pub all: Vec<Request>,
    pub served: Vec<Served>,
    pub calls: Vec<CallSum>,
    pub sites: Vec<CallStack>,
    /// The time account adds these.
    pub observations: Vec<Observation>,
    /// Whether the process's critical path is that of its requests.
    pub are_the_path: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Request {
    pub name: TextId,
    /// The one on which it began.
    pub thread: Option<u32>,
    /// From here until it has `begun`, it is in the server's queue.
    pub start: Time,
    pub begun: Time,
    /// When its first thread went on to other work.
    pub left: Time,
    pub end: Time,
    /// Whether a filter dropped it.
    pub left_out: bool,
}

/// A time for which the sampler saw a thread work for a request.
#[derive(Debug, Clone, Copy)]
pub struct Served {
    pub request: u32,
    pub thread: u32,
    pub range: (Time, Time),
}

/// Where a request's critical path was at one tick. The stack begins with the request's name.
#[derive(Debug, Clone, Copy)]
pub struct Observation {
    pub request: u32,
    pub is_queued: bool,
    pub slice: Sample,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CallKind {
    Statement,
    Batch,
    Commit,
    Http,
    Process,
}

/// What is called, without its literals and ids.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Callee {
    pub kind: CallKind,
    pub text: TextId,
}

#[derive(Debug, Clone, Copy)]
pub struct CallSum {
    pub callee: Callee,
    pub request: Option<u32>,
    /// The last tick before they ended.
    pub time: Time,
    pub count: f64,
    pub ns: f64,
}

/// One of a sample of the calls.
#[derive(Debug, Clone)]
pub struct CallStack {
    pub callee: Callee,
    pub request: Option<u32>,
    /// How many calls it stands for.
    pub weight: f64,
    pub stack: NodeId,
    /// The nodes of that stack that stand within a loop of their method.
    pub loops: Vec<NodeId>,
    /// Whether its connection commits each statement by itself.
    pub commits: bool,
}

impl Request {
    pub fn ns(&self) -> i64 {
        self.end - self.start
    }

    /// The outermost frame of a request's stacks.
    pub fn frame_name(name: &str) -> String {
        format!("<request {name}>")
    }

    pub fn named_by(frame: &str) -> Option<&str> {
        frame.strip_prefix("<request ")?.strip_suffix('>')
    }
}

impl CallKind {
    pub fn is_sql(self) -> bool {
        matches!(self, Self::Statement | Self::Batch | Self::Commit)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Statement | Self::Batch | Self::Commit => "sql",
            Self::Http => "http",
            Self::Process => "process",
        }
    }
}

impl Requests {
    /// With their positions.
    pub fn kept(&self) -> impl Iterator<Item = (u32, &Request)> {
        (0..).zip(&self.all).filter(|(_, request)| !request.left_out)
    }

    /// Drops the others, with their calls.
    pub fn keep(
        &mut self,
        is_wanted: impl Fn(&Request) -> bool,
        is_wanted_outside: impl Fn(&CallSum) -> bool,
    ) {
        self.all.iter_mut().for_each(|request| request.left_out |= !is_wanted(request));
        self.calls.retain(|calls| {
            calls.request.map_or_else(|| is_wanted_outside(calls), |one| !self.all[one as usize].left_out)
        });
    }

    pub(super) fn absorb(&mut self, other: Self, threads: &[u32], nodes: &[NodeId], texts: &[TextId]) {
        let (first, thread, node) =
            (self.all.len() as u32, |one: u32| threads[one as usize], |one: NodeId| nodes[one.index()]);
        let callee = |one: Callee| Callee { text: texts[one.text.index()], ..one };
        let request = |one: Option<u32>| one.map(|one| first + one);
        self.all.extend(other.all.iter().map(|&one| Request {
            name: texts[one.name.index()],
            thread: one.thread.map(thread),
            ..one
        }));
        self.served.extend(other.served.iter().map(|&one| Served {
            request: first + one.request,
            thread: thread(one.thread),
            ..one
        }));
        self.calls.extend(other.calls.iter().map(|&one| CallSum {
            callee: callee(one.callee),
            request: request(one.request),
            ..one
        }));
        self.sites.extend(other.sites.into_iter().map(|one| CallStack {
            callee: callee(one.callee),
            request: request(one.request),
            stack: node(one.stack),
            loops: one.loops.into_iter().map(node).collect(),
            ..one
        }));
    }
}
