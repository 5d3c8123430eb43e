//! A set of ranges of time.

use super::Time;

/// In order, and apart from each other.
#[derive(Debug, Clone, Default)]
pub struct TimeRanges(Vec<(Time, Time)>);

impl TimeRanges {
    pub fn of(ranges: impl IntoIterator<Item = (Time, Time)>) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|(start, end)| start < end).collect();
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self(ranges)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Time, Time)> {
        self.0.iter().copied()
    }

    pub fn parts_within(&self, window: (Time, Time)) -> impl Iterator<Item = (Time, Time)> {
        let (from, to) = window;
        self.0[self.0.partition_point(|&(_, end)| end <= from)..]
            .iter()
            .take_while(move |&&(start, _)| start < to)
            .map(move |&(start, end)| (start.max(from), end.min(to)))
            .filter(|(start, end)| start < end)
    }

    /// The time that is in both. It takes as long as the shorter list.
    pub fn common<'t>(&'t self, other: &'t Self) -> impl Iterator<Item = (Time, Time)> {
        let (few, many) = if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        few.iter().flat_map(|range| many.parts_within(range))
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
    use super::TimeRanges;

    #[test]
    fn time_that_is_covered_twice_counts_once() {
        let ranges = TimeRanges::of([(50, 60), (0, 30), (10, 20), (25, 40)]);
        assert_eq!((ranges.length(), ranges.within((35, 55))), (50.0, 10.0));
    }
}
