//! The cost of entering and leaving one span, five deep, with recording on.

use std::hint::black_box;

use fastrace::local::{LocalCollector, LocalSpan};
use hotseam_trace::GraphPlan;

use crate::{medians, timed};

/// fastrace drops spans past 10,240 in one collector.
const SPANS: usize = 10_000;
const DEPTH: usize = 5;
const ROUNDS: usize = 501;

macro_rules! batch {
    ($enter:stmt) => {{
        #[inline(never)]
        fn nest(depth: usize) {
            $enter
            if depth > 1 {
                nest(black_box(depth - 1));
            }
        }
        timed(|| (0..SPANS / DEPTH).for_each(|_| nest(black_box(DEPTH))))
    }};
}

pub fn compare() {
    let clock = quanta::Clock::new();
    puffin::set_scopes_on(true);
    let mut clock_reads = || timed(|| (0..SPANS).for_each(|_| _ = black_box((clock.raw(), clock.raw()))));
    let mut ours = || batch!(let _span = GraphPlan::global().scope("bench", "nest"));
    let mut puffin = || {
        puffin::GlobalProfiler::lock().new_frame();
        puffin::profile_scope!("batch");
        batch!(let _span = puffin::profile_scope_custom!("nest"))
    };
    let mut fastrace = || {
        let collector = LocalCollector::start();
        let time = batch!(let _span = LocalSpan::enter_with_local_parent("nest"));
        black_box(collector.collect());
        time
    };
    let times = medians(ROUNDS, [&mut ours, &mut clock_reads, &mut puffin, &mut fastrace]);
    let recorded: u64 = GraphPlan::global().snapshot().contexts().iter().map(|context| context.calls).sum();
    assert_eq!(recorded as usize, SPANS * ROUNDS);

    println!("\nOne span (median of {ROUNDS} batches)");
    for (name, time) in ["hotseam-trace", "two raw clock reads", "puffin", "fastrace"].into_iter().zip(times)
    {
        println!("  {name:<24}{:>7.1} ns   ours / theirs {:.2}", time * 1e9 / SPANS as f64, times[0] / time);
    }
}
