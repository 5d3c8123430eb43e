//! Reads pieces of a stream in order, parses them on every core, and merges the results in order.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::buffer::Buffer;

struct InOrder<T, F> {
    next: usize,
    waiting: BTreeMap<usize, T>,
    merge: F,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How many pipelines run, and the buffers of those that have ended meanwhile. A new one must be zeroed.
static SPARE: Mutex<(usize, Vec<Buffer>)> = Mutex::new((0, Vec::new()));

/// `read` fills a buffer with the next piece and describes it, until it returns `None`.
///
/// Each thread reuses one buffer, so memory follows the size of a piece and not of the stream.
pub fn for_each_piece<Piece, Parsed: Send>(
    read: impl FnMut(&mut Buffer) -> Option<Piece> + Send,
    parse: impl Fn(&mut Buffer, Piece) -> Parsed + Sync,
    merge: impl FnMut(Parsed) + Send,
) {
    on_threads(usize::MAX, read, parse, merge);
}

fn on_threads<Piece, Parsed: Send>(
    most_threads: usize,
    read: impl FnMut(&mut Buffer) -> Option<Piece> + Send,
    parse: impl Fn(&mut Buffer, Piece) -> Parsed + Sync,
    merge: impl FnMut(Parsed) + Send,
) {
    let reader = Mutex::new((read, Some(0)));
    let merger = Mutex::new(InOrder { next: 0, waiting: BTreeMap::new(), merge });
    let next_piece = |buffer: &mut Buffer| {
        let (read, position) = &mut *lock(&reader);
        let index = position.take()?;
        buffer.truncate(0);
        let piece = read(buffer)?;
        *position = Some(index + 1);
        Some((index, piece))
    };
    let work = || {
        let mut buffer = lock(&SPARE).1.pop().unwrap_or_default();
        while let Some((index, piece)) = next_piece(&mut buffer) {
            let parsed = parse(&mut buffer, piece);
            let order = &mut *lock(&merger);
            order.waiting.insert(index, parsed);
            while let Some(parsed) = order.waiting.remove(&order.next) {
                (order.merge)(parsed);
                order.next += 1;
            }
        }
        lock(&SPARE).1.extend(Some(buffer).filter(Buffer::has_room));
    };
    // Files are read side by side, and so are the pieces of each. Twice the cores keep all busy when one file ends early.
    static HELPERS: AtomicUsize = AtomicUsize::new(0);
    let cores = rayon::current_num_threads();
    lock(&SPARE).0 += 1;
    std::thread::scope(|scope| {
        for _ in 1..cores.min(most_threads) {
            if HELPERS
                .fetch_update(Relaxed, Relaxed, |helpers| (helpers < 2 * cores - 1).then_some(helpers + 1))
                .is_ok()
            {
                scope.spawn(|| {
                    work();
                    HELPERS.fetch_sub(1, Relaxed);
                });
            }
        }
        work();
    });
    let (running, spare) = &mut *lock(&SPARE);
    *running -= 1;
    spare.truncate(if *running == 0 { 0 } else { 2 * cores });
}

/// The same for a list of jobs.
pub fn for_each<Job, Done: Send>(
    jobs: impl IntoIterator<Item = Job, IntoIter: ExactSizeIterator + Send>,
    work: impl Fn(Job) -> Done + Sync,
    merge: impl FnMut(Done) + Send,
) {
    let mut jobs = jobs.into_iter();
    on_threads(jobs.len(), |_| jobs.next(), |_, job| work(job), merge);
}
