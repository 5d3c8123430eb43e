//! What the hooks keep for each thread. It goes by Java's id, since a virtual thread moves between carriers.

use std::sync::Arc;

use super::Record;
use super::calls::{Calls, Open};
use super::serving::{Frame, Request, Served};
use crate::in_jvm::shards::Shards;

/// Bounds the memory while no sampler takes them.
const MOST_RECORDS: usize = 1 << 16;

#[derive(Default)]
pub struct Thread {
    pub serves: Option<Arc<Request>>,
    /// One for each hooked method on its stack that changes which request it serves.
    pub frames: Vec<Frame>,
    /// When its current task was queued, and when it was taken.
    pub task: Option<(u64, u64)>,
    /// One for each hooked call out on its stack. A pool's wrapper calls the driver's method.
    pub calls: Vec<Open>,
    /// Its latest child process, and until when that has been timed.
    pub child: Option<(u32, u64)>,
    records: Vec<Record>,
}

static THREADS: Shards<Thread> = Shards::new();

pub fn with<T>(id: i64, work: impl FnOnce(&mut Thread) -> T) -> T {
    THREADS.with(id, work)
}

impl Thread {
    pub fn open_request(&self) -> Option<&Arc<Request>> {
        self.serves.as_ref().filter(|request| request.is_open())
    }

    pub fn record(&mut self, record: Record) {
        if self.records.len() < MOST_RECORDS {
            self.records.push(record);
        }
    }

    /// Adds them to the same request's latest calls with that text, if it can.
    pub fn count(&mut self, more: Calls) {
        const LOOKED_AT: usize = 16;
        for record in self.records.iter_mut().rev().take(LOOKED_AT) {
            if let Record::Calls(calls) = record
                && (calls.text, calls.request) == (more.text, more.request)
            {
                (calls.count, calls.ns) = (calls.count + more.count, calls.ns + more.ns);
                return;
            }
        }
        self.record(Record::Calls(more));
    }
}

pub fn open_request_of(id: i64) -> Option<Arc<Request>> {
    THREADS.of(id).get(&id)?.open_request().cloned()
}

pub fn served_by(id: i64) -> Option<Served> {
    open_request_of(id).map(|request| request.served)
}

/// Also forgets the threads that have nothing under way.
pub fn take_records() -> Vec<Record> {
    const CHILD_IS_FORGOTTEN_NS: u64 = 600_000_000_000;
    let (mut records, now) = (Vec::new(), crate::in_jvm::wakes::now());
    THREADS.retain(|thread| {
        records.append(&mut thread.records);
        thread.child.take_if(|&mut (_, since)| now.saturating_sub(since) > CHILD_IS_FORGOTTEN_NS);
        thread.task.take_if(|&mut (_, taken)| now.saturating_sub(taken) > super::serving::TASK_TO_REQUEST_NS);
        let is_in_a_hook = !thread.frames.is_empty() || !thread.calls.is_empty();
        is_in_a_hook || thread.open_request().is_some() || thread.child.is_some() || thread.task.is_some()
    });
    records
}

pub fn forget_all() {
    THREADS.retain(|_| false);
}
