//! The exact call graph.

mod clock;
mod counters;
mod drawing;
#[cfg(feature = "tracing")]
mod layer;
mod published;
mod recorder;
mod snapshot;

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, Weak};
use std::time::Duration;
use std::{fmt, io};

pub use clock::ManualClock;
pub use drawing::{DotEdge, DotNode, DotStyle};
#[cfg(feature = "tracing")]
pub use layer::PlanLayer;
pub use snapshot::{CallTree, Context};

use self::clock::Clock;
use self::published::Published;
use self::recorder::{Ticket, with_recorder};
use self::snapshot::TreeBuilder;
use crate::file::ThreadCalls;
use crate::{atomic_file, lock, nanoseconds};

/// Lets the attribute skip even the look-up of its plan.
#[doc(hidden)]
pub const GUARDS_ARE_ON: bool = !cfg!(feature = "off");

/// An exact call graph: calls, inclusive and exclusive time for each calling context.
///
/// Each thread has its own stack of open calls. Memory follows the number of contexts, not of calls.
/// A clone is another handle on the same plan.
///
/// ```
/// use std::time::Duration;
///
/// let plan = hotseam_trace::GraphPlan::new();
/// plan.push_call("Query", "run");
/// plan.push_call("Table", "scan");
/// plan.add_to_plan("Table", "scan", Duration::from_millis(30))?;
/// plan.add_to_plan("Query", "run", Duration::from_millis(50))?;
/// assert_eq!(plan.snapshot().at(&["run"]).unwrap().exclusive, Duration::from_millis(20));
/// # Ok::<(), hotseam_trace::UnmatchedExit>(())
/// ```
#[derive(Debug, Clone)]
pub struct GraphPlan(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    /// Made on first use, so that a program with the guards off never calibrates.
    clock: OnceLock<Clock>,
    threads: Mutex<Threads>,
}

#[derive(Debug, Default)]
struct Threads {
    live: Vec<Arc<Published>>,
    ended: BTreeMap<String, TreeBuilder>,
}

impl Shared {
    fn clock(&self) -> &Clock {
        self.clock.get_or_init(Clock::counter)
    }

    /// Adds each thread's calls to the tree of its name.
    fn add_threads_to(&self, trees: &mut BTreeMap<String, TreeBuilder>) {
        let threads = lock(&self.threads);
        for (name, ended) in &threads.ended {
            trees.entry(name.clone()).or_default().add(ended.contexts.iter().cloned());
        }
        for live in &threads.live {
            trees.entry(live.thread.clone()).or_default().add_thread(live, self.clock());
        }
    }
}

static PLANS: Mutex<Vec<Weak<Shared>>> = Mutex::new(Vec::new());
/// Under `hotseam run`: the calls of plans that were dropped before the exit.
static DROPPED: Mutex<BTreeMap<String, TreeBuilder>> = Mutex::new(BTreeMap::new());

impl Drop for Shared {
    fn drop(&mut self) {
        if crate::this_process().collected_in.is_some() {
            self.add_threads_to(&mut lock(&DROPPED));
        }
    }
}

pub(crate) fn threads_of_every_plan() -> Vec<ThreadCalls> {
    let plans: Vec<_> = lock(&PLANS).iter().filter_map(Weak::upgrade).collect();
    let mut trees = lock(&DROPPED).clone();
    plans.iter().for_each(|plan| plan.add_threads_to(&mut trees));
    trees.into_iter().map(|(name, tree)| ThreadCalls { name, contexts: tree.contexts }).collect()
}

impl Default for GraphPlan {
    fn default() -> Self {
        Self::new()
    }
}

impl GraphPlan {
    /// An empty plan.
    pub fn new() -> Self {
        Self::register(OnceLock::new())
    }

    /// A plan whose guards read `clock`.
    pub fn with_clock(clock: &ManualClock) -> Self {
        Self::register(Clock::Manual(clock.clone()).into())
    }

    fn register(clock: OnceLock<Clock>) -> Self {
        crate::this_process();
        let shared = Arc::new(Shared { clock, threads: Mutex::default() });
        let mut plans = lock(&PLANS);
        if plans.len() == plans.capacity() {
            plans.retain(|plan| plan.strong_count() > 0);
        }
        plans.push(Arc::downgrade(&shared));
        Self(shared)
    }

    /// The plan in which [`#[trace]`](macro@crate::trace) records.
    #[inline]
    pub fn global() -> &'static Self {
        static GLOBAL: LazyLock<GraphPlan> = LazyLock::new(GraphPlan::new);
        &GLOBAL
    }

    /// Notes that this thread enters a method. [`Self::add_to_plan`] ends the call.
    pub fn push_call(&self, class: &str, method: &str) {
        with_recorder(&self.0, |recorder| recorder.push(class, method));
    }

    /// Ends this thread's innermost call. `elapsed` includes its subcalls.
    ///
    /// # Errors
    /// If that call is not a `push_call` of the same names. The plan is then unchanged.
    pub fn add_to_plan(&self, class: &str, method: &str, elapsed: Duration) -> Result<(), UnmatchedExit> {
        let outcome = with_recorder(&self.0, |recorder| recorder.pop(class, method, nanoseconds(elapsed)));
        outcome.unwrap_or(Ok(())).map_err(|open| UnmatchedExit {
            exit: format!("{class}::{method}"),
            innermost: open.map(|(class, method)| format!("{class}::{method}")),
        })
    }

    /// Times a call until the guard is dropped, also by a panic. Do not hold it across `.await`; see [`Self::traced`].
    #[inline]
    pub fn scope(&self, class: &'static str, method: &'static str) -> Scope<'_> {
        self.enter(class, method, true)
    }

    #[inline]
    fn enter(&self, class: &'static str, method: &'static str, is_new_call: bool) -> Scope<'_> {
        let ticket = if GUARDS_ARE_ON {
            with_recorder(&self.0, |recorder| recorder.enter(class, method, is_new_call))
        } else {
            None
        };
        Scope { plan: self, ticket, same_thread: PhantomData }
    }

    /// Runs a future as one call, whose time is that of its polls.
    pub async fn traced<T>(
        &self,
        class: &'static str,
        method: &'static str,
        future: impl Future<Output = T>,
    ) -> T {
        let (mut future, mut is_new_call) = (std::pin::pin!(future), true);
        std::future::poll_fn(|context| {
            let _scope = self.enter(class, method, std::mem::take(&mut is_new_call));
            future.as_mut().poll(context)
        })
        .await
    }

    /// The calls so far. Any thread may ask at any time.
    pub fn snapshot(&self) -> CallTree {
        let (mut threads, mut merged) = (BTreeMap::new(), TreeBuilder::default());
        self.0.add_threads_to(&mut threads);
        threads.into_values().for_each(|thread| merged.add(thread.contexts));
        merged.finish()
    }

    /// The call graph so far, in Graphviz's language.
    pub fn dot(&self, style: &DotStyle) -> String {
        style.write(&self.snapshot())
    }

    /// Writes the call graph so far for Graphviz. The file appears whole or not at all.
    pub fn to_dot(&self, path: impl AsRef<Path>) -> io::Result<()> {
        self.to_dot_with(path, &DotStyle::new())
    }

    /// [`Self::to_dot`] with your own node ids and lines.
    pub fn to_dot_with(&self, path: impl AsRef<Path>, style: &DotStyle) -> io::Result<()> {
        atomic_file::write(path.as_ref(), |file| file.write_all(self.dot(style).as_bytes()))
    }
}

/// An open call. Dropping it ends the call, and any that were left open inside it.
#[derive(Debug)]
#[must_use = "the call ends when the guard is dropped"]
pub struct Scope<'a> {
    plan: &'a GraphPlan,
    ticket: Option<Ticket>,
    same_thread: PhantomData<*const ()>,
}

impl Drop for Scope<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(ticket) = self.ticket.filter(|_| GUARDS_ARE_ON) {
            with_recorder(&self.plan.0, |recorder| recorder.leave(ticket));
        }
    }
}

/// An exit that matches no entry.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnmatchedExit {
    exit: String,
    innermost: Option<String>,
}

impl fmt::Display for UnmatchedExit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.innermost {
            None => write!(f, "{} ends, but this thread has no open call", self.exit),
            Some(open) if *open == self.exit => write!(f, "{open} was opened by a guard, which also ends it"),
            Some(open) => write!(f, "{} ends, but this thread's innermost open call is {open}", self.exit),
        }
    }
}

impl std::error::Error for UnmatchedExit {}
