//! Estimates how many bytes of a method's bytecode one call runs, from the branch counts that C2 logs.
//!
//! ```text
//!  0 ──────── 6: branch to 16, never taken ──── 16 ─────────── 459
//!    × calls          × not taken (= calls)        × taken (0)          16 bytes a call
//! ```
//! The log leaves out `goto` and `return`, so code after a join counts only for the jumps that reach it.

#[derive(Clone, Copy)]
pub struct Branch {
    pub bci: u32,
    pub target: u32,
    pub taken: f64,
    pub not_taken: f64,
}

pub fn bytes_per_call(branches: &mut Vec<Branch>, method_bytes: u32, calls: f64) -> f64 {
    // C2 parses a loop's test twice.
    branches.sort_by_key(|branch| branch.bci);
    branches.dedup_by_key(|branch| branch.bci);
    let mut jumps: Vec<_> = branches.iter().map(|branch| (branch.target, branch.taken)).collect();
    jumps.sort_by_key(|&(target, _)| target);
    let mut cuts: Vec<u32> =
        branches.iter().flat_map(|branch| [branch.bci, branch.target]).chain([0, method_bytes]).collect();
    cuts.sort_unstable();
    cuts.dedup();

    let branch_at =
        |bci| branches.binary_search_by_key(&bci, |branch| branch.bci).ok().map(|index| branches[index]);
    let jumps_to = |bci| {
        let from_here = &jumps[jumps.partition_point(|&(target, _)| target < bci)..];
        from_here.iter().take_while(|&&(target, _)| target == bci).map(|(_, taken)| taken).sum()
    };
    let bytes_run = cuts.windows(2).map(|segment| {
        let (start, end) = (segment[0], segment[1]);
        let runs = match (branch_at(start), branch_at(end)) {
            (_, Some(next)) => next.taken + next.not_taken,
            (Some(previous), None) => previous.not_taken,
            (None, None) if start == 0 => calls,
            (None, None) => jumps_to(start),
        };
        runs * f64::from(end - start)
    });
    bytes_run.sum::<f64>() / calls
}

#[cfg(test)]
mod tests {
    use super::*;

    fn estimate(branches: &[(u32, u32, f64, f64)], bytes: u32) -> f64 {
        let branches =
            branches.iter().map(|&(bci, target, taken, not_taken)| Branch { bci, target, taken, not_taken });
        bytes_per_call(&mut branches.collect(), bytes, 100.0)
    }

    #[test]
    fn cold_code_does_not_count() {
        assert_eq!(estimate(&[(6, 16, 0.0, 100.0)], 459), 16.0);
    }

    #[test]
    fn straight_code_counts_whole() {
        assert_eq!(estimate(&[], 1475), 1475.0);
    }

    #[test]
    fn a_loop_counts_for_each_iteration() {
        // The test runs 51 times a call over 5 bytes, the body 50 times over 20, and the tail once over 5.
        assert_eq!(estimate(&[(5, 25, 100.0, 5000.0), (5, 25, 100.0, 5000.0)], 30), 255.0 + 1000.0 + 5.0);
    }
}
