//! Names what a wait was for, where an event of the same thread and time says so.

use crate::model::measures::{FILE_READ, FILE_SYNC, FILE_WRITE, LOCK, SOCKET_READ, SOCKET_WRITE};
use crate::model::{Process, Run, Sample, State};

const SOURCES: [(State, &[&str]); 3] = [
    (State::File, &[FILE_READ, FILE_WRITE, FILE_SYNC]),
    (State::Socket, &[SOCKET_READ, SOCKET_WRITE]),
    (State::Lock, &[LOCK]),
];

pub fn add(run: &Run, process: &Process, slices: &mut [Sample]) {
    for (state, measures) in SOURCES {
        let mut events =
            Vec::from_iter(measures.iter().filter_map(|name| run.timed_samples(process, name)).flatten());
        events.sort_by_key(|event| (event.thread, event.end()));
        for slice in slices.iter_mut().filter(|slice| slice.state == state && slice.label.is_none()) {
            let next = events.get(
                events.partition_point(|event| (event.thread, event.end()) <= (slice.thread, slice.time)),
            );
            slice.label = next
                .filter(|event| event.thread == slice.thread && event.time < slice.end())
                .and_then(|event| event.label);
        }
    }
}
