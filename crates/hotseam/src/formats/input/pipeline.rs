//! Reads segments of a stream in order, parses them on every core, and merges the results in order.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::buffer::Buffer;

/// How many results may wait, for each core, behind a segment that is slow to parse.
const WAITING_PER_CORE: usize = 4;

/// What the readings of one input share. Files are read side by side, and so are the segments of each.
#[derive(Default)]
pub struct Pipeline {
    /// A new buffer must be zeroed.
    spare: Mutex<Vec<Buffer>>,
    helpers: AtomicUsize,
}

struct InOrder<T, F> {
    next: usize,
    waiting: BTreeMap<usize, T>,
    merge: F,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A thread that panics must not leave the others waiting for its segment.
struct OnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0()
        }
    }
}

impl Pipeline {
    /// `read` fills a buffer with the next segment and describes it, until it returns `None`.
    ///
    /// Each thread reuses one buffer, so memory follows the size of a segment and not of the stream.
    pub fn for_each_segment<Segment, Parsed: Send>(
        &self,
        read: impl FnMut(&mut Buffer) -> Option<Segment> + Send,
        parse: impl Fn(&mut Buffer, Segment) -> Parsed + Sync,
        merge: impl FnMut(Parsed) + Send,
    ) {
        self.on_threads(usize::MAX, read, parse, merge);
    }

    /// The same for a list of jobs.
    pub fn for_each<Job, Done: Send>(
        &self,
        jobs: impl IntoIterator<Item = Job, IntoIter: ExactSizeIterator + Send>,
        work: impl Fn(Job) -> Done + Sync,
        merge: impl FnMut(Done) + Send,
    ) {
        let mut jobs = jobs.into_iter();
        self.on_threads(jobs.len(), |_| jobs.next(), |_, job| work(job), merge);
    }

    fn on_threads<Segment, Parsed: Send>(
        &self,
        most_threads: usize,
        read: impl FnMut(&mut Buffer) -> Option<Segment> + Send,
        parse: impl Fn(&mut Buffer, Segment) -> Parsed + Sync,
        merge: impl FnMut(Parsed) + Send,
    ) {
        let (cores, reader, merged) =
            (rayon::current_num_threads(), Mutex::new((read, Some(0usize))), Condvar::new());
        let merger = Mutex::new(InOrder { next: 0, waiting: BTreeMap::new(), merge });
        let next_segment = |buffer: &mut Buffer| {
            let (read, position) = &mut *lock(&reader);
            let index = position.take()?;
            buffer.truncate(0);
            let segment = read(buffer)?;
            *position = Some(index + 1);
            Some((index, segment))
        };
        let work = || {
            let _release = OnPanic(|| {
                lock(&merger).next = usize::MAX;
                merged.notify_all();
            });
            let mut buffer = lock(&self.spare).pop().unwrap_or_default();
            while let Some((index, segment)) = next_segment(&mut buffer) {
                let parsed = parse(&mut buffer, segment);
                let is_far_ahead =
                    |order: &mut InOrder<_, _>| index.saturating_sub(order.next) > WAITING_PER_CORE * cores;
                let order = &mut *merged
                    .wait_while(lock(&merger), is_far_ahead)
                    .unwrap_or_else(PoisonError::into_inner);
                order.waiting.insert(index, parsed);
                while let Some(parsed) = order.waiting.remove(&order.next) {
                    (order.merge)(parsed);
                    order.next += 1;
                }
                merged.notify_all();
            }
            let mut spare = lock(&self.spare);
            if buffer.has_room() && spare.len() < 2 * cores {
                spare.push(buffer);
            }
        };
        // Twice the cores keep all busy when one file ends early.
        let one_more = |helpers| (helpers < 2 * cores - 1).then_some(helpers + 1);
        std::thread::scope(|scope| {
            for _ in 1..cores.min(most_threads) {
                if self.helpers.fetch_update(Relaxed, Relaxed, one_more).is_ok() {
                    scope.spawn(|| {
                        work();
                        self.helpers.fetch_sub(1, Relaxed);
                    });
                }
            }
            work();
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_results_wait_behind_a_slow_segment() {
        let (begun, mut merged, cores) = (AtomicUsize::new(0), Vec::new(), rayon::current_num_threads());
        let work = |job| {
            begun.fetch_add(1, Relaxed);
            if job == 0 {
                std::thread::sleep(std::time::Duration::from_millis(50));
            }
            (job, begun.load(Relaxed))
        };
        Pipeline::default().for_each(0..10_000, work, |done| merged.push(done));
        assert!(merged[0].1 <= (WAITING_PER_CORE + 1) * cores + 1, "{} had begun", merged[0].1);
        assert!(merged.into_iter().map(|(job, _)| job).eq(0..10_000));
    }
}
