//! How long to wait for the next tick, so that sampling takes little from the program.

use std::time::Duration;

/// The pause is at least this many times what a tick costs.
const PAUSE_TO_COST: u32 = 70;
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub struct Pace {
    interval: Duration,
    recent_costs: [Duration; 8],
    ticks: usize,
}

impl Pace {
    pub fn new(interval: Duration) -> Self {
        Self { interval, recent_costs: Default::default(), ticks: 0 }
    }

    /// It varies, or it might keep step with the program.
    pub fn pause_after(&mut self, cost: Duration) -> Duration {
        self.recent_costs[self.ticks % self.recent_costs.len()] = cost;
        self.ticks += 1;
        // One costly tick is the first sight of a stack, or a collection that it ran into.
        let mut costs = self.recent_costs;
        costs.sort();
        let usual = costs.iter().rev().skip(1).sum::<Duration>() / (costs.len() as u32 - 1);
        let chance = (super::scrambled(self.ticks as u64) % 1000) as f64 / 1000.0;
        (usual * PAUSE_TO_COST).min(LONGEST_PAUSE).max(self.interval).mul_f64(0.5 + chance)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lasting_cost_slows_the_sampling() {
        let mean_pause_ms = |cost_us: fn(u64) -> u64| {
            let mut pace = Pace::new(Duration::from_millis(20));
            let pauses = (0..1000).map(|tick| pace.pause_after(Duration::from_micros(cost_us(tick))));
            pauses.sum::<Duration>().as_secs()
        };
        assert!((19..=21).contains(&mean_pause_ms(|tick| if tick % 10 == 0 { 50_000 } else { 100 })));
        assert!((133..=147).contains(&mean_pause_ms(|_| 2000)));
    }
}
