//! Times `hotseam-trace` beside its peers. The candidates take turns, and each gets its median.

mod loops;
mod spans;

use std::time::Duration;

/// Each candidate runs once a round and returns the time of the part that counts.
fn medians<const N: usize>(rounds: usize, mut candidates: [&mut dyn FnMut() -> Duration; N]) -> [f64; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..rounds {
        candidates.iter_mut().zip(&mut times).for_each(|(run, times)| times.push(run()));
    }
    times.map(|mut times| times.select_nth_unstable(rounds / 2).1.as_secs_f64())
}

fn timed(work: impl FnOnce()) -> Duration {
    let began = std::time::Instant::now();
    work();
    began.elapsed()
}

fn main() {
    spans::compare();
    loops::compare();
}
