//! How long to wait for the next tick, and whether it may take stacks, so that sampling takes little from the program.

use std::time::{Duration, Instant};

/// The pause is at least this many times what a tick usually costs.
const PAUSE_TO_COST: u32 = 70;
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// What a stop lasts beyond this is no usual cost, but a debt. No stack is taken until the program has made up for it.
const USUAL_STOP: Duration = Duration::from_millis(2);
const TIME_TO_DEBT: u32 = 50;
/// A busy machine delays a safepoint now and then, which is no reason to go without stacks.
const CREDIT: Duration = Duration::from_millis(60);

#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// The sampler's own work, weighted by how much the program needed the core.
    pub work: Duration,
    /// For how long threads stood still while others made their way to a safepoint.
    pub stop: Duration,
    /// How long a safepoint would have held up other threads. `None` if no stack was taken.
    pub safepoint: Option<Duration>,
    /// The best guess of what the program lost to the recorder since the tick before.
    pub lost: Duration,
}

pub struct Pace {
    interval: Duration,
    recent_costs: Recent,
    recent_safepoints: Recent,
    debt_is_paid: Instant,
}

impl Pace {
    pub fn new(interval: Duration) -> Self {
        let (recent_costs, recent_safepoints) = Default::default();
        Self { interval, recent_costs, recent_safepoints, debt_is_paid: Instant::now() }
    }

    /// It varies, or it might keep step with the program.
    pub fn pause_after(&mut self, cost: Cost) -> Duration {
        self.debt_is_paid =
            self.debt_is_paid.max(Instant::now()) + cost.stop.saturating_sub(USUAL_STOP) * TIME_TO_DEBT;
        cost.safepoint.inspect(|&wait| self.recent_safepoints.add(wait));
        self.recent_costs.add(cost.work + cost.stop.min(USUAL_STOP));
        // One costly tick is the first sight of a stack.
        let mut costs = self.recent_costs.times;
        costs.sort();
        let usual = costs.iter().rev().skip(1).sum::<Duration>() / (costs.len() as u32 - 1);
        let chance = (super::scrambled(self.recent_costs.count as u64) % 1000) as f64 / 1000.0;
        (usual * PAUSE_TO_COST).min(LONGEST_PAUSE).max(self.interval).mul_f64(0.5 + chance)
    }

    pub fn can_afford_stacks(&self) -> bool {
        self.debt_is_paid <= Instant::now() + CREDIT * TIME_TO_DEBT
    }

    /// The mean of the latest ones.
    pub fn cost_of_a_safepoint(&self) -> Duration {
        let Recent { times, count } = &self.recent_safepoints;
        times.iter().sum::<Duration>() / (*count).clamp(1, times.len()) as u32
    }
}

#[derive(Default)]
struct Recent {
    times: [Duration; 8],
    count: usize,
}

impl Recent {
    fn add(&mut self, time: Duration) {
        self.times[self.count % self.times.len()] = time;
        self.count += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lasting_cost_slows_the_sampling() {
        let mean_pause_ms = |cost_us: fn(u64) -> u64| {
            let mut pace = Pace::new(Duration::from_millis(20));
            let cost = |tick| Cost { work: Duration::from_micros(cost_us(tick)), ..Cost::default() };
            (0..1000).map(|tick| pace.pause_after(cost(tick))).sum::<Duration>().as_secs()
        };
        assert!((19..=21).contains(&mean_pause_ms(|tick| if tick % 10 == 0 { 50_000 } else { 100 })));
        assert!((133..=147).contains(&mean_pause_ms(|_| 2000)));
    }

    #[test]
    fn one_long_stop_ends_the_taking_of_stacks() {
        let can_afford_after = |stop| {
            let mut pace = Pace::new(Duration::from_millis(20));
            pace.pause_after(Cost { stop, ..Cost::default() });
            pace.can_afford_stacks()
        };
        assert!(can_afford_after(Duration::from_millis(30)) && !can_afford_after(Duration::from_secs(60)));
    }
}
