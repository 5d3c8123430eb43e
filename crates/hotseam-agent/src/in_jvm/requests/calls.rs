//! Calls out: statements, HTTP requests and child processes. All are counted and timed, and a sample of them gives its stack.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::rows::{Action, Row};
use super::serving::Served;
use super::texts::{self, Kind};
use super::{Record, paths, sql, threads};
use crate::in_jvm::jvm::Stack;
use crate::in_jvm::jvm::method_hooks::Hooked;
use crate::in_jvm::sampler::{DEPTH, scrambled};
use crate::in_jvm::shards::Shards;
use crate::in_jvm::wakes::now;

/// So many calls of a text in a route all give their stack, and then fewer and fewer.
const FIRST_STACKS: u32 = 8;
const MOST_CALLS_A_STACK: u32 = 4096;
const COUNTERS: usize = 4096;

const NOT_SEEN: &[u8] = b"<a statement whose text was not seen>";

/// A `calls` line.
#[derive(Clone, Copy)]
pub struct Calls {
    pub text: u32,
    /// Its serial number, or 0.
    pub request: u64,
    pub count: u64,
    pub ns: u64,
}

/// A `site` line.
#[derive(Clone)]
pub struct Site {
    pub text: u32,
    pub request: u64,
    /// How many calls it stands for.
    pub weight: u32,
    pub commits: bool,
    pub stack: Stack,
}

pub enum Open {
    /// Within another, which has its time.
    Inner,
    Preparing(Option<u32>),
    Call(Begun),
}

#[derive(Clone, Copy, Default)]
pub struct Begun {
    text: u32,
    request: u64,
    time: u64,
}

static SEEN: [AtomicU32; COUNTERS] = [const { AtomicU32::new(0) }; COUNTERS];
/// By the identity of their key.
static SENT: Shards<Begun> = Shards::new();

/// So that each part of the file has the stack of each frequent call.
pub fn sample_sites_afresh() {
    SEEN.iter().for_each(|count| count.store(0, Relaxed));
}

/// `None` for a pool's empty statement, by which it tests a connection.
fn text_of(call: &Hooked, row: &Row) -> Option<u32> {
    let prepared = || row.key.as_ref()?.with_object(call, |statement| call.jvmti.tag(statement));
    Some(match row.action {
        Action::Commit => texts::number_of(Kind::Commit, b"COMMIT"),
        Action::Http | Action::Sends => {
            let (verb, address) = (row.verb.as_ref()?.text(call)?, row.path.as_ref()?.text(call)?);
            paths::number_of(Kind::Http, &paths::verb(verb), &paths::address_without_ids(&address))
        }
        Action::Process => {
            let program = row.text.as_ref()?.text(call)?;
            texts::number_of(Kind::Process, &paths::program_name(&program))
        }
        Action::Batch => {
            let text = prepared().and_then(texts::text_of).map(|(_, text)| text);
            texts::number_of(Kind::Batch, text.as_deref().unwrap_or(NOT_SEEN))
        }
        _ => match &row.text {
            Some(text) => texts::number_of(Kind::Sql, &sql::without_literals(&text.text(call)?)),
            None => prepared().unwrap_or_else(|| texts::number_of(Kind::Sql, NOT_SEEN)),
        },
    })
    .filter(|&text| text != texts::EMPTY)
}

fn begin(call: &Hooked, row: &Row, served: Option<Served>) -> Option<Begun> {
    let (text, request) = (text_of(call, row)?, served.map_or(0, |served| served.serial));
    let key = scrambled(u64::from(text) ^ served.map_or(0, |served| served.route));
    let earlier = SEEN[key as usize % COUNTERS].fetch_add(1, Relaxed);
    let weight = (earlier / FIRST_STACKS + 1).min(MOST_CALLS_A_STACK);
    if scrambled(key.wrapping_add(earlier.into())).is_multiple_of(weight.into()) {
        let commits = row.condition.as_ref().is_some_and(|condition| condition.holds(call));
        if let Some(stack) = call.jvmti.callers_stack(DEPTH) {
            let site = Record::Site(Site { text, request, weight, commits, stack });
            threads::with(call.thread, |thread| thread.record(site));
        }
    }
    Some(Begun { text, request, time: now() })
}

impl Begun {
    fn until(self, end: u64) -> Calls {
        Calls { text: self.text, request: self.request, count: 1, ns: end.saturating_sub(self.time) }
    }
}

pub fn enter(call: &Hooked, row: &Row) -> Option<()> {
    let served = threads::with(call.thread, |thread| {
        let is_inner = thread.calls.iter().any(|open| !matches!(open, Open::Preparing(_)));
        thread.calls.push(Open::Inner);
        (!is_inner).then(|| thread.open_request().map(|request| request.served))
    })?;
    let begun = begin(call, row, served)?;
    threads::with(call.thread, |thread| thread.calls.last_mut().map(|open| *open = Open::Call(begun)))
}

pub fn enter_preparing(call: &Hooked, row: &Row) -> Option<()> {
    let text = row.text.as_ref().and_then(|text| text.text(call));
    let text = text.map(|text| texts::number_of(Kind::Sql, &sql::without_literals(&text)));
    threads::with(call.thread, |thread| thread.calls.push(Open::Preparing(text)));
    Some(())
}

pub fn exit(call: &Hooked, row: &Row) -> Option<()> {
    let prepared = threads::with(call.thread, |thread| match thread.calls.pop()? {
        Open::Inner => None,
        Open::Preparing(text) => text,
        Open::Call(begun) => {
            let end = now();
            thread.count(begun.until(end));
            if row.action == Action::Process {
                thread.child = Some((begun.text, end));
            }
            None
        }
    });
    call.jvmti.set_tag(call.objects[0]?, prepared?)
}

pub fn awaited(call: &Hooked) -> Option<()> {
    threads::with(call.thread, |thread| {
        let ((text, time), end) = (thread.child?, now());
        let request = thread.open_request().map_or(0, |request| request.served.serial);
        thread.count(Calls { count: 0, ..Begun { text, request, time }.until(end) });
        // `waitFor` with a timeout can be called again and again.
        thread.child = Some((text, end));
        Some(())
    })
}

pub fn send(call: &Hooked, row: &Row) -> Option<()> {
    let (key, begun) =
        (row.key.as_ref()?.identity(call)?, begin(call, row, threads::served_by(call.thread))?);
    SENT.with(key.into(), |entry| *entry = begun);
    Some(())
}

pub fn receive(call: &Hooked, row: &Row) -> Option<()> {
    let key = row.key.as_ref()?.identity(call)?.into();
    let begun = SENT.of(key).remove(&key)?;
    threads::with(call.thread, |thread| thread.count(begun.until(now())));
    Some(())
}
