//! The threads that the sampler follows: every platform thread, and a fair sample of the virtual ones.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crate::jvmti::{Jni, Jvmti, Method, Object, THREAD_END, THREAD_START, VIRTUAL_THREAD_START};

const MOST_VIRTUAL_THREADS: usize = 128;
const ALIVE: i32 = 1;

#[derive(Clone, Copy)]
pub struct Virtual {
    pub thread: Object,
    /// How many threads it stands for.
    pub weight: u64,
    lot: u64,
}

/// By Java's thread id. The references stay valid until the sampler's own thread calls [`tidy`].
pub struct Followed {
    pub platform: BTreeMap<i64, Object>,
    pub virtuals: BTreeMap<i64, Virtual>,
    dropped: Vec<Object>,
}

static FOLLOWED: Mutex<Followed> =
    Mutex::new(Followed { platform: BTreeMap::new(), virtuals: BTreeMap::new(), dropped: Vec::new() });
static GET_ID: OnceLock<(Object, Method)> = OnceLock::new();
static VIRTUAL_STARTS: AtomicU64 = AtomicU64::new(0);
/// One in so many new virtual threads is followed. A power of two.
static STRIDE: AtomicU64 = AtomicU64::new(1);

/// No platform thread can end while this is held. JDK 8 may crash if asked about one that is ending.
pub fn followed() -> MutexGuard<'static, Followed> {
    FOLLOWED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn follow(jvmti: Jvmti, jni: Jni) -> Option<()> {
    jvmti.add_capabilities()?;
    GET_ID.set(jni.thread_id_method()?).ok()?;
    jvmti.listen(&[(THREAD_START, started), (THREAD_END, ended), (VIRTUAL_THREAD_START, virtual_started)])?;
    jni.scoped(|| {
        jvmti.platform_threads().map(|all| all.into_iter().for_each(|one| started(jvmti, jni, one)))
    })
}

pub fn forget_all(jvmti: Jvmti, jni: Jni) {
    [THREAD_START, THREAD_END, VIRTUAL_THREAD_START].into_iter().for_each(|event| jvmti.switch(event, false));
    let Followed { platform, virtuals, dropped } = &mut *followed();
    dropped.extend(std::mem::take(platform).into_values());
    dropped.extend(std::mem::take(virtuals).into_values().map(|one| one.thread));
    dropped.drain(..).for_each(|thread| jni.release(thread));
}

/// Lets go of the threads that have ended.
pub fn tidy(jvmti: Jvmti, jni: Jni) {
    // Not under the lock: asking about a virtual thread may wait for others that are starting.
    let mut gone = followed().virtuals.clone();
    gone.retain(|_, one| jvmti.thread_state(one.thread).is_none_or(|state| state & ALIVE == 0));
    let dropped = {
        let Followed { virtuals, dropped, .. } = &mut *followed();
        dropped.extend(gone.keys().filter_map(|id| virtuals.remove(id)).map(|one| one.thread));
        if virtuals.len() < MOST_VIRTUAL_THREADS / 4 {
            STRIDE.store((STRIDE.load(Relaxed) / 2).max(1), Relaxed);
        }
        std::mem::take(dropped)
    };
    dropped.into_iter().for_each(|thread| jni.release(thread));
}

fn id_of(jni: Jni, thread: Object) -> Option<i64> {
    Some(jni.call_long(thread, *GET_ID.get()?)).filter(|&id| id > 0)
}

extern "C" fn started(_: Jvmti, jni: Jni, thread: Object) {
    let Some((id, kept)) = id_of(jni, thread).and_then(|id| Some((id, jni.keep(thread)?))) else { return };
    let Followed { platform, dropped, .. } = &mut *followed();
    dropped.extend(platform.insert(id, kept));
}

extern "C" fn ended(_: Jvmti, jni: Jni, thread: Object) {
    let Some(id) = id_of(jni, thread) else { return };
    let Followed { platform, dropped, .. } = &mut *followed();
    dropped.extend(platform.remove(&id));
}

extern "C" fn virtual_started(_: Jvmti, jni: Jni, thread: Object) {
    let (lot, weight) = (crate::scrambled(VIRTUAL_STARTS.fetch_add(1, Relaxed) + 1), STRIDE.load(Relaxed));
    let id = lot.is_multiple_of(weight).then(|| id_of(jni, thread)).flatten();
    let Some((id, thread)) = id.and_then(|id| Some((id, jni.keep(thread)?))) else { return };
    let Followed { virtuals, dropped, .. } = &mut *followed();
    virtuals.insert(id, Virtual { thread, weight, lot });
    if virtuals.len() > MOST_VIRTUAL_THREADS {
        let stride = STRIDE.load(Relaxed).saturating_mul(2);
        STRIDE.store(stride, Relaxed);
        dropped.extend(
            virtuals.extract_if(.., |_, one| !one.lot.is_multiple_of(stride)).map(|(_, one)| one.thread),
        );
        virtuals.values_mut().for_each(|one| one.weight = one.weight.max(stride));
    }
}
