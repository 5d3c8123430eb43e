//! How many threads did something at a time.

use crate::model::{MILLISECOND, Time};

const MARGIN: i64 = 50 * MILLISECOND;

pub struct Load {
    /// From each change on: the number of threads, and their nanoseconds before it.
    steps: Vec<(Time, f64, f64)>,
}

impl Load {
    /// Each range has the number of threads that it stands for.
    pub fn of(ranges: impl IntoIterator<Item = ((Time, Time), f64)>) -> Self {
        let changes =
            ranges.into_iter().flat_map(|((start, end), threads)| [(start, threads), (end, -threads)]);
        let mut changes = Vec::from_iter(changes);
        changes.sort_by_key(|change| change.0);
        let mut last = (changes.first().map_or(0, |change| change.0), 0.0, 0.0);
        let step = |(time, more): (Time, f64)| {
            last = (time, last.1 + more, last.2 + last.1 * time.abs_diff(last.0) as f64);
            last
        };
        Self { steps: changes.into_iter().map(step).collect() }
    }

    /// A window that is wide enough to even out the jitter of samples.
    pub fn around((start, end): (Time, Time)) -> (Time, Time) {
        (start.saturating_sub(MARGIN), end.saturating_add(MARGIN))
    }

    pub fn peak(&self) -> f64 {
        self.steps.chunk_by(|a, b| a.0 == b.0).filter_map(<[_]>::last).map(|step| step.1).fold(0.0, f64::max)
    }

    /// The nanoseconds of all threads together.
    pub fn within(&self, (start, end): (Time, Time)) -> f64 {
        self.before(end) - self.before(start)
    }

    fn before(&self, time: Time) -> f64 {
        let last = self.steps[..self.steps.partition_point(|step| step.0 <= time)].last();
        last.map_or(0.0, |&(since, threads, ns)| ns + threads * time.abs_diff(since) as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::Load;

    #[test]
    fn threads_side_by_side_add_up() {
        let load = Load::of([((20, 40), 3.0), ((10, 30), 1.0)]);
        assert_eq!([(0, 10), (15, 25), (0, 99)].map(|window| load.within(window)), [0.0, 25.0, 80.0]);
        assert_eq!(load.peak(), 4.0);
    }
}
