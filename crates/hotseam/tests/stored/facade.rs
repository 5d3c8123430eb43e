//! What an outside crate can do.

use std::collections::HashSet;

use hotseam::{Basis, JitReport, MetricType};

use crate::common::fixture;

#[test]
fn reports_can_be_read_built_compared_hashed_and_printed() {
    let profile = hotseam::open(&[fixture("jvm/jdk8-huge.jfr.xz"), fixture("jvm/jdk8-huge.log.xz")]).unwrap();
    let hottest = profile.jit_reports().remove(0);
    assert_eq!(
        hottest.to_string(),
        "HugeMethod.huge(I)I: invocations at least 67821, highest tier 0, C1 compiles 0, C2 compiles 0, not inlined (hot method too big)"
    );
    assert_eq!(hottest.basis.total_invocations, Basis::LowerBound);

    let mut built = JitReport::new("HugeMethod.huge");
    built.highest_tier_achieved = Some(0);
    assert_eq!(HashSet::from([hottest.clone(), built.clone(), hottest, built]).len(), 2);
}

#[test]
fn metric_types_print_in_capitals() {
    assert_eq!(format!("{} {}", MetricType::Exclusive, MetricType::Inclusive), "EXCLUSIVE INCLUSIVE");
}
