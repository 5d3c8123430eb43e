//! What the JVM did while a loop ran.

use hotseam_trace::parfor::{Stat, Value};

use super::milliseconds;
use crate::analysis::facts::jit::ProcessProfile;
use crate::model::engine::ParallelLoop;
use crate::model::{Basis, EventKind, Time};

pub fn add_jvm_activity(one: &mut ParallelLoop, profile: &ProcessProfile) {
    let Some((from, to)) = one.span() else { return };
    let compiles = profile.facts.all.compilations.values().filter_map(|code| code.started.zip(code.finished));
    let compiling =
        compiles.map(|(start, end)| (end.min(to) - start.max(from)).max(0)).fold(0, Time::saturating_add);
    if profile.facts.sees_every_compile() || compiling > 0 {
        let basis = if profile.facts.sees_every_compile() { Basis::Measured } else { Basis::LowerBound };
        one.stats.set(Stat::PARFOR_JITCOMPILE, milliseconds(compiling), basis);
    }
    // With no collection in the whole recording, the event may have been off.
    if !profile.process.events(EventKind::GcPause).is_empty() {
        let pauses = profile
            .process
            .events(EventKind::GcPause)
            .iter()
            .filter(|pause| (from..to).contains(&pause.time));
        one.stats.set(Stat::PARFOR_JVMGC_COUNT, Value::Count(pauses.clone().count() as u64), Basis::Measured);
        one.stats.set(
            Stat::PARFOR_JVMGC_TIME,
            milliseconds(pauses.map(|pause| pause.duration_ns).fold(0, Time::saturating_add)),
            Basis::Measured,
        );
    }
}
