//! How much memory the program holds outside the heap through direct buffers and `Unsafe`, and which code makes that grow.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};

use super::jvm::memory_hooks::MemoryHooks;
use super::jvm::{Jvmti, Stack, lock};
use super::sampler::DEPTH;
use super::shards::{MOST_IN_A_SHARD, Shards};

/// Smaller blocks are not counted, so the total is a lower bound.
const LEAST_BYTES: i64 = 1024;
/// A stack is taken each time that the total has passed its peak by this much, or by a hundredth.
const LEAST_GROWTH: i64 = 1 << 20;
const MOST_KEPT: usize = 256;

static IS_ON: AtomicBool = AtomicBool::new(false);
static TOTAL: AtomicI64 = AtomicI64::new(0);
static PEAK: AtomicI64 = AtomicI64::new(0);
/// The size of each, by its address.
static BLOCKS: Shards<i64> = Shards::new();
static GROWTH: Mutex<Vec<(i64, Stack)>> = Mutex::new(Vec::new());

pub fn switch(on: bool) {
    IS_ON.store(on, Relaxed);
    BLOCKS.retain(|_| false);
    [&TOTAL, &PEAK].iter().for_each(|bytes| bytes.store(0, Relaxed));
    take_growth();
}

/// Of the blocks that were allocated during the recording.
pub fn total() -> i64 {
    TOTAL.load(Relaxed)
}

/// Each stack with the bytes that it stands for.
pub fn take_growth() -> Vec<(i64, Stack)> {
    std::mem::take(&mut *lock(&GROWTH))
}

pub struct DirectMemory;

/// Addresses are aligned, so their lowest bits alone would use few of the shards.
fn key_of(address: i64) -> i64 {
    address ^ (address >> 10 ^ address >> 16 ^ address >> 22) & 63
}

impl MemoryHooks for DirectMemory {
    fn allocated(jvmti: Jvmti, address: i64, bytes: i64) -> Option<()> {
        (bytes >= LEAST_BYTES && IS_ON.load(Relaxed)).then_some(())?;
        let key = key_of(address);
        // To forget a block would make it look like a leak.
        Some(BLOCKS.of(key)).filter(|blocks| blocks.len() < MOST_IN_A_SHARD)?.insert(key, bytes);
        let (total, peak) = (TOTAL.fetch_add(bytes, Relaxed) + bytes, PEAK.load(Relaxed));
        (total - peak >= LEAST_GROWTH.max(peak / 100)).then_some(())?;
        PEAK.compare_exchange(peak, total, Relaxed, Relaxed).ok()?;
        let stack = jvmti.callers_stack(DEPTH)?;
        Some(lock(&GROWTH)).filter(|growth| growth.len() < MOST_KEPT)?.push((total - peak, stack));
        Some(())
    }

    fn freeing(address: i64) -> Option<()> {
        let key = (total() > 0).then(|| key_of(address))?;
        TOTAL.fetch_sub(BLOCKS.of(key).remove(&key)?, Relaxed);
        Some(())
    }
}
