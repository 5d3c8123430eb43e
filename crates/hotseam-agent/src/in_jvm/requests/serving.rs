//! Requests from their beginning to their end, and their way from thread to thread.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::rows::{Action, Row};
use super::texts::{self, Kind};
use super::threads::{self, Thread};
use super::{REQUEST_CAME, Record, paths, raise};
use crate::in_jvm::jvm::lock;
use crate::in_jvm::jvm::method_hooks::Hooked;
use crate::in_jvm::shards::Shards;
use crate::in_jvm::wakes::now;

/// A request that begins later than this in a task is not what the task was queued for.
pub const TASK_TO_REQUEST_NS: u64 = 100_000_000;
const MOST_PIPELINED: usize = 256;
const TASK_SLOTS: usize = 1 << 14;

pub struct Request {
    pub served: Served,
    name: Name,
    template: OnceLock<Vec<u8>>,
    thread: i64,
    begun: u64,
    queued_ns: u64,
    /// When its first thread went on to other work.
    left: AtomicU64,
    has_ended: AtomicBool,
}

/// What the sampler needs of a request.
#[derive(Clone, Copy, PartialEq)]
pub struct Served {
    pub serial: u64,
    /// The same for requests of one verb and path.
    pub route: u64,
}

#[derive(Hash)]
enum Name {
    Http { verb: Vec<u8>, path: Vec<u8> },
    Other(Vec<u8>),
}

/// A `request` line.
#[derive(Clone)]
pub struct Ended {
    pub serial: u64,
    pub name: u32,
    pub thread: i64,
    pub begun: u64,
    pub queued_ns: u64,
    pub left: u64,
    pub end: u64,
}

pub struct Frame {
    hook: usize,
    /// What the thread serves once the method has ended.
    afterwards: Option<Arc<Request>>,
    key: Option<i32>,
    began: Option<Arc<Request>>,
}

struct Task {
    identity: i32,
    since: u64,
    request: Option<Arc<Request>>,
}

/// By the identity of their key, the oldest first.
static OPEN: Shards<VecDeque<Arc<Request>>> = Shards::new();
/// Tasks that share a slot overwrite each other, which only leaves a thread's request unknown.
static TASKS: [Mutex<Option<Task>>; TASK_SLOTS] = [const { Mutex::new(None) }; TASK_SLOTS];

impl Request {
    pub fn is_open(&self) -> bool {
        !self.has_ended.load(Relaxed)
    }
}

fn name_of(call: &Hooked, row: &Row) -> Option<Name> {
    match (&row.name, &row.text, &row.verb, &row.path) {
        (Some(name), ..) => Some(Name::Other(name.as_bytes().into())),
        (_, Some(text), ..) => text.text(call).map(Name::Other),
        (_, _, Some(verb), Some(path)) => Some(Name::Http {
            verb: paths::verb(verb.text(call)?),
            path: paths::without_ids(&path.text(call)?),
        }),
        _ => None,
    }
}

fn begin(id: i64, name: Name, key: Option<i32>) -> Arc<Request> {
    static SERIAL: AtomicU64 = AtomicU64::new(1);
    raise(&REQUEST_CAME);
    let (begun, mut route) = (now(), DefaultHasher::new());
    name.hash(&mut route);
    let task = threads::with(id, |thread| thread.task.take());
    let task = task.filter(|&(_, taken)| begun.saturating_sub(taken) < TASK_TO_REQUEST_NS);
    let request = Arc::new(Request {
        served: Served { serial: SERIAL.fetch_add(1, Relaxed), route: route.finish() },
        name,
        template: OnceLock::new(),
        thread: id,
        begun,
        queued_ns: task.map_or(0, |(queued, taken)| taken.saturating_sub(queued)),
        left: AtomicU64::new(u64::MAX),
        has_ended: AtomicBool::new(false),
    });
    if let Some(key) = key {
        OPEN.with(key.into(), |open| {
            open.truncate(MOST_PIPELINED);
            open.push_back(Arc::clone(&request));
        });
    }
    request
}

fn finish(id: i64, request: &Request) {
    let end = now();
    request.has_ended.store(true, Relaxed);
    let name = match (&request.name, request.template.get()) {
        (Name::Http { verb, .. }, Some(template)) => {
            texts::number_of(Kind::Request, &[verb, &b" "[..], template].concat())
        }
        (Name::Http { verb, path }, None) => paths::number_of(Kind::Request, verb, path),
        (Name::Other(name), _) => texts::number_of(Kind::Request, name),
    };
    let Request { served: Served { serial, .. }, thread, begun, queued_ns, .. } = *request;
    threads::with(id, |ender| {
        let never_left = id == thread && ender.serves.as_ref().is_some_and(|own| own.served.serial == serial);
        let left = if never_left && request.left.load(Relaxed) != begun {
            end
        } else {
            request.left.load(Relaxed).min(end)
        };
        ender.record(Record::Request(Ended { serial, name, thread, begun, queued_ns, left, end }));
    });
}

fn push_frame(
    thread: &mut Thread,
    hook: usize,
    serves: Option<Arc<Request>>,
    key: Option<i32>,
    is_new: bool,
) {
    let (afterwards, began) = (thread.serves.clone(), serves.clone().filter(|_| is_new));
    thread.frames.push(Frame { hook, afterwards, key, began });
    thread.serves = serves.or(thread.serves.take());
}

pub fn enter_request(call: &Hooked, row: &Row) -> Option<()> {
    let key = row.key.as_ref().and_then(|key| key.identity(call));
    let open = match key {
        Some(key) => OPEN.of(key.into()).get(&key.into()).and_then(|open| open.back().cloned()),
        None => threads::open_request_of(call.thread),
    };
    let is_new = open.is_none();
    let serves = open.or_else(|| Some(begin(call.thread, name_of(call, row)?, key)));
    threads::with(call.thread, |thread| push_frame(thread, call.number, serves, key, is_new));
    Some(())
}

pub fn exit(call: &Hooked) -> Option<()> {
    let Frame { began, key, .. } = threads::with(call.thread, |thread| {
        // The method may have begun before the recording did.
        let mut frame = thread.frames.pop_if(|frame| frame.hook == call.number)?;
        // The server goes on to write the answer.
        if frame.key.is_none() || thread.open_request().is_none() {
            thread.serves = frame.afterwards.take();
        }
        Some(frame)
    })?;
    match key {
        Some(_) => began?.left.store(now(), Relaxed),
        None => finish(call.thread, &*began?),
    }
    Some(())
}

pub fn decoded(call: &Hooked, row: &Row) -> Option<()> {
    let key = threads::with(call.thread, |thread| thread.frames.last()?.key)?;
    let request = begin(call.thread, name_of(call, row)?, Some(key));
    // An event loop serves other requests in between.
    request.left.store(request.begun, Relaxed);
    threads::with(call.thread, |thread| thread.serves = Some(request));
    Some(())
}

pub fn set_route(call: &Hooked, row: &Row) -> Option<()> {
    let request = threads::open_request_of(call.thread)?;
    request.template.set(row.text.as_ref()?.text(call)?).ok()
}

pub fn end(call: &Hooked, row: &Row) -> Option<()> {
    let key = row.key.as_ref()?.identity(call)?.into();
    let is_open = OPEN.of(key).contains_key(&key);
    (is_open && row.condition.as_ref().is_none_or(|condition| condition.holds(call))).then_some(())?;
    let mut shard = OPEN.of(key);
    let open = shard.get_mut(&key)?;
    let request = open.pop_front();
    if open.is_empty() {
        shard.remove(&key);
    }
    drop(shard);
    finish(call.thread, &*request?);
    Some(())
}

pub fn leave(call: &Hooked) -> Option<()> {
    threads::with(call.thread, |thread| (thread.serves, thread.task) = (None, None));
    Some(())
}

pub fn started(parent: i64, child: i64) -> Option<()> {
    let request = REQUEST_CAME.load(Relaxed).then(|| threads::open_request_of(parent))??;
    threads::with(child, |thread| thread.serves = Some(request));
    Some(())
}

fn slot_of(identity: i32) -> &'static Mutex<Option<Task>> {
    &TASKS[identity as usize % TASK_SLOTS]
}

pub fn hand_over(call: &Hooked, row: &Row) -> Option<()> {
    let request = threads::open_request_of(call.thread);
    (request.is_some() || row.action == Action::Queues).then_some(())?;
    let identity = row.key.as_ref()?.identity(call)?;
    *lock(slot_of(identity)) = Some(Task { identity, since: now(), request });
    Some(())
}

/// Gives the task's request, or else notes its time in the queue for the request that it may begin.
fn take_task(call: &Hooked, row: &Row) -> Option<Arc<Request>> {
    let identity = row.key.as_ref()?.identity(call)?;
    let Task { since, request, .. } = lock(slot_of(identity)).take_if(|task| task.identity == identity)?;
    if request.is_none() {
        threads::with(call.thread, |thread| thread.task = Some((since, now())));
    }
    request
}

pub fn enter_task(call: &Hooked, row: &Row) -> Option<()> {
    let request = take_task(call, row);
    threads::with(call.thread, |thread| push_frame(thread, call.number, request, None, false));
    Some(())
}

pub fn took_task(call: &Hooked, row: &Row) -> Option<()> {
    let request = take_task(call, row)?;
    threads::with(call.thread, |thread| thread.serves = Some(request));
    Some(())
}

pub fn forget_all() {
    OPEN.retain(|_| false);
    TASKS.iter().for_each(|slot| *lock(slot) = None);
}
