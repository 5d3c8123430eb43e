//! A set of stretches of time.

use super::clipped;
use crate::model::{Process, Time};

/// In order, and apart from each other.
pub struct Stretches(Vec<(Time, Time)>);

impl Stretches {
    pub fn of(stretches: impl IntoIterator<Item = (Time, Time)>) -> Self {
        let mut stretches: Vec<_> = stretches.into_iter().filter(|(start, end)| start < end).collect();
        stretches.sort_unstable();
        stretches.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self(stretches)
    }

    /// The short pauses of a concurrent collection are taken to be at its start.
    pub fn of_gc_pauses(process: &Process) -> Self {
        Self::of(process.gc_pauses.iter().map(|pause| (pause.start, pause.start + pause.duration_ns)))
    }

    pub fn parts_within(&self, window: (Time, Time)) -> impl Iterator<Item = (Time, Time)> {
        clipped(&self.0, window).filter(|(start, end)| start < end)
    }

    /// Nanoseconds.
    pub fn within(&self, window: (Time, Time)) -> f64 {
        self.parts_within(window).fold(0.0, |sum, (start, end)| sum + (end - start) as f64)
    }

    pub fn length(&self) -> f64 {
        self.within((Time::MIN, Time::MAX))
    }
}

#[cfg(test)]
mod tests {
    use super::Stretches;

    #[test]
    fn time_that_is_covered_twice_counts_once() {
        let stretches = Stretches::of([(50, 60), (0, 30), (10, 20), (25, 40)]);
        assert_eq!((stretches.length(), stretches.within((35, 55))), (50.0, 10.0));
    }
}
