//! Who holds the lock that each thread waits for. Only what has changed since the last tick is written.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::super::jvm::{Java, Jni, Ref, ThreadBean, ThreadState};
use super::add_line;

/// Threads that queue for a lock mostly share its holder, so a crowd is asked in turns.
const MOST_ASKED: usize = 24;
/// Asking about monitors loads classes, which a few threads that meet as they start are not worth.
const TICKS_BEFORE_MONITORS: u32 = 5;

#[derive(Default)]
struct Waiter {
    is_blocked: bool,
    holder: Option<i64>,
    last_asked: u64,
}

#[derive(Default)]
pub struct Holders {
    waiters: BTreeMap<i64, Waiter>,
    /// Those that no longer wait, and whose holder was written.
    released: Vec<i64>,
    bean: OnceCell<Option<ThreadBean>>,
    ticks: u64,
    ticks_with_blocked: u32,
}

impl Holders {
    /// For each thread that has run since it was last seen.
    pub fn note(&mut self, id: i64, state: ThreadState) {
        self.released.extend(self.waiters.remove(&id).and_then(|before| before.holder).map(|_| id));
        if state.is_blocked() || state.is_parked() {
            self.waiters.insert(id, Waiter { is_blocked: state.is_blocked(), ..Waiter::default() });
        }
    }

    pub fn ask<'t>(
        &mut self,
        java: &Java,
        jni: &Jni,
        threads: impl Iterator<Item = (i64, Ref<'t>)>,
        text: &mut Vec<u8>,
    ) {
        self.released.drain(..).for_each(|id| add_line(text, format_args!("holder\t{id}\t0"), &[]));
        let alive = BTreeMap::from_iter(threads.filter(|(id, _)| self.waiters.contains_key(id)));
        self.waiters.retain(|id, _| alive.contains_key(id));
        self.ticks += 1;
        self.ticks_with_blocked += u32::from(self.waiters.values().any(|waiter| waiter.is_blocked));
        let asks_about_monitors = self.ticks_with_blocked >= TICKS_BEFORE_MONITORS;
        // One that is parked on anything but a lock has no holder, now or later.
        let may_have_one = |waiter: &Waiter| {
            if waiter.is_blocked {
                asks_about_monitors
            } else {
                waiter.holder.is_some() || waiter.last_asked == 0
            }
        };
        let mut due = Vec::from_iter(self.waiters.iter_mut().filter(|(_, waiter)| may_have_one(waiter)));
        due.sort_by_key(|(_, waiter)| waiter.last_asked);
        for (turn, (&id, waiter)) in due.into_iter().enumerate() {
            let holder = match waiter.is_blocked {
                _ if turn >= MOST_ASKED => None,
                true => self
                    .bean
                    .get_or_init(|| java.thread_bean(jni))
                    .as_ref()
                    .and_then(|bean| java.owner_of_monitor(jni, bean, id)),
                false => java.owner_of_blocker(jni, alive[&id]),
            };
            if turn < MOST_ASKED {
                waiter.last_asked = self.ticks;
            }
            if std::mem::replace(&mut waiter.holder, holder) != holder {
                add_line(text, format_args!("holder\t{id}\t{}", holder.unwrap_or(0)), &[]);
            }
        }
    }
}
