//! A map that many threads use at once, and that cannot grow without end.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use super::jvm::lock;

const SHARDS: usize = 64;
pub const MOST_IN_A_SHARD: usize = 2048;

/// Each has a cache line of its own.
#[repr(align(64))]
struct Shard<V>(Mutex<BTreeMap<i64, V>>);

/// Nobody may run Java code while they hold a shard, since that code may be hooked too.
pub struct Shards<V>([Shard<V>; SHARDS]);

impl<V> Shards<V> {
    pub const fn new() -> Self {
        Self([const { Shard(Mutex::new(BTreeMap::new())) }; SHARDS])
    }

    pub fn of(&self, key: i64) -> MutexGuard<'_, BTreeMap<i64, V>> {
        lock(&self.0[key as usize % SHARDS].0)
    }

    /// A full shard forgets the entry with the lowest key.
    pub fn with<T>(&self, key: i64, work: impl FnOnce(&mut V) -> T) -> T
    where
        V: Default,
    {
        let mut shard = self.of(key);
        if shard.len() >= MOST_IN_A_SHARD && !shard.contains_key(&key) {
            shard.pop_first();
        }
        work(shard.entry(key).or_default())
    }

    pub fn retain(&self, mut keep: impl FnMut(&mut V) -> bool) {
        self.0.iter().for_each(|shard| lock(&shard.0).retain(|_, value| keep(value)));
    }
}
