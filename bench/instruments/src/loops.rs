//! The parallel loop beside plain rayon, and its optimiser beside STATIC.

use std::hint::black_box;

use hotseam_trace::parfor::{Loop, Partitioner};
use rayon::prelude::*;

use crate::{medians, timed};

const ROUNDS: usize = 101;

#[inline(never)]
fn work(steps: u64) -> u64 {
    (0..black_box(steps))
        .fold(1, |state, step| (state ^ (state >> 17)).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ step)
}

pub fn compare() {
    let [million_steps] = medians(21, [&mut || timed(|| _ = black_box(work(1_000_000)))]);
    let steps = (10e-6 / million_steps * 1e6) as u64;

    let even = Loop::new("even");
    let mut ours = || timed(|| drop(black_box(even.map(0..2000, |_| work(steps)))));
    let mut rayon =
        || timed(|| drop(black_box((0..2000).into_par_iter().map(|_| work(steps)).collect::<Vec<_>>())));
    report("2,000 even iterations of 10 µs", "rayon", medians(ROUNDS, [&mut ours, &mut rayon]));

    let skewed = |plan: &Loop| {
        timed(|| drop(black_box(plan.map(0..400u64, |index| work(steps * (400 - index).pow(2) / 10_000)))))
    };
    let mut names = 0..;
    let mut second_run = || {
        let plan = Loop::new(format!("skewed {:?}", names.next()));
        skewed(&plan);
        skewed(&plan)
    };
    let fixed = Loop::new("static").partitioner(Partitioner::Static).workers(rayon::current_num_threads());
    report(
        "A skewed loop, on the optimiser's second run",
        "STATIC",
        medians(ROUNDS, [&mut second_run, &mut || skewed(&fixed)]),
    );
}

fn report(title: &str, peer: &str, [ours, theirs]: [f64; 2]) {
    println!("\n{title} (median of {ROUNDS} rounds)");
    println!(
        "  parfor {:.2} ms, {peer} {:.2} ms   ours / theirs {:.3}",
        ours * 1e3,
        theirs * 1e3,
        ours / theirs
    );
}
