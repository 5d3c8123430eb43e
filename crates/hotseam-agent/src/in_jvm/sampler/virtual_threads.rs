//! A fair sample of the virtual threads. The JVM has no list of them, so each is chosen as it starts.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::super::jvm::{Global, Java, Jni, Jvmti, Ref, lock};
use super::scrambled;

const MOST_FOLLOWED: usize = 128;

#[derive(Clone)]
pub struct VirtualThread {
    pub thread: Arc<Global>,
    /// How many threads it stands for.
    pub weight: u64,
    /// It is followed while this is a multiple of the stride.
    random: u64,
}

/// By Java's thread id.
static FOLLOWED: Mutex<BTreeMap<i64, VirtualThread>> = Mutex::new(BTreeMap::new());
static STARTS: AtomicU64 = AtomicU64::new(0);
/// One in so many new virtual threads is followed. A power of two.
static STRIDE: AtomicU64 = AtomicU64::new(1);

pub fn started(java: &Java, jni: &Jni, thread: Ref) -> Option<()> {
    let (random, weight) = (scrambled(STARTS.fetch_add(1, Relaxed) + 1), STRIDE.load(Relaxed));
    random.is_multiple_of(weight).then_some(())?;
    let (id, thread) = (java.thread_id(jni, thread)?, Arc::new(jni.keep(thread)?));
    let mut followed = lock(&FOLLOWED);
    followed.insert(id, VirtualThread { thread, weight, random });
    if followed.len() > MOST_FOLLOWED {
        let stride = STRIDE.load(Relaxed).saturating_mul(2);
        STRIDE.store(stride, Relaxed);
        followed.retain(|_, one| one.random.is_multiple_of(stride));
        followed.values_mut().for_each(|one| one.weight = one.weight.max(stride));
    }
    Some(())
}

/// Those that are alive. It lets go of the others.
pub fn current(jvmti: Jvmti) -> BTreeMap<i64, VirtualThread> {
    // Not under the lock: asking about a virtual thread may wait for others that are starting.
    let mut alive = lock(&FOLLOWED).clone();
    let has_ended =
        |one: &VirtualThread| jvmti.thread_state(one.thread.borrow()).is_none_or(|state| !state.is_alive());
    let ended = Vec::from_iter(alive.extract_if(.., |_, one| has_ended(one)));
    let mut followed = lock(&FOLLOWED);
    ended.iter().for_each(|(id, _)| drop(followed.remove(id)));
    if followed.len() < MOST_FOLLOWED / 4 {
        STRIDE.store((STRIDE.load(Relaxed) / 2).max(1), Relaxed);
    }
    alive
}

pub fn forget_all() {
    lock(&FOLLOWED).clear();
    STRIDE.store(1, Relaxed);
}
