//! The memory of direct buffers and of `Unsafe` grows steadily, to the end of the recording.

use super::super::finding::FATAL;
use super::{Candidate, Input};
use crate::analysis::Amount;
use crate::analysis::facts::blame::Blame;
use crate::analysis::wording::{bytes, duration, percent};
use crate::model::{EventKind, SECOND, Sample, ShareOf, Time};

const PARTS: i64 = 5;
const LEAST_GROWTH: f64 = (128 << 20) as f64;
/// A pool that fills does so within moments.
const LEAST_TIME: Time = 3 * SECOND;
/// No part may grow by less than this part of the mean.
const STEADY: f64 = 0.2;

const ADVICE: &str = "Release each buffer once it is used up, or use one again. With Netty, call release on a message that you do not pass on, \
    and -Dio.netty.leakDetection.level=paranoid finds the handler that does not. A larger heap does not help. \
    If the program is meant to keep all this, see that the machine can hold it.";

/// The least that was held in each part of the time. A reading holds until the next.
fn floors(readings: &[Sample], (start, end): (Time, Time)) -> Vec<f64> {
    let floor = |part: i64| {
        let [from, to] = [part, part + 1].map(|edge| start + (end - start) / PARTS * edge);
        let [first, last] = [from, to].map(|time| readings.partition_point(|reading| reading.time <= time));
        let held = if first == 0 { 0.0 } else { readings[first - 1].value };
        readings[first..last].iter().map(|reading| reading.value).fold(held, f64::min)
    };
    (0..PARTS).map(floor).chain(readings.last().map(|last| last.value)).collect()
}

pub fn find(input: &mut Input) -> Option<Candidate> {
    let (profile, readings) = (input.profile, input.profile.process.events(EventKind::DirectMemory));
    let (start, (_, end)) = (readings.first()?.time, input.recorded.iter().last()?);
    let floors = (end - start >= LEAST_TIME).then(|| floors(readings, (start, end)))?;
    let growth = floors.last()? - floors[0];
    let is_steady = floors.windows(2).all(|pair| pair[1] - pair[0] > STEADY * growth / PARTS as f64);
    (is_steady && growth >= LEAST_GROWTH).then_some(())?;

    let (trend, rate) = (
        Vec::from_iter(floors.iter().map(|&held| bytes(held))).join(", "),
        growth / (end - start) as f64 * 1e9,
    );
    let mut found = Candidate {
        is_urgent: true,
        ..Candidate::part_of(ShareOf::ElapsedTime, 0.0, "Direct memory, outside the heap, keeps growing")
    }
    .fact(
        "part",
        "direct-buffers",
        format!("Direct buffers held at least {trend}, over {}.", duration((end - start) as f64)),
    )
    .fact(
        "growth_bytes_per_second",
        Amount(rate.round()),
        format!("That is {} more each second.", bytes(rate)),
    );
    if let Some(site) =
        Blame::top(profile.run, profile.process.events(EventKind::DirectGrowth).iter().copied())
    {
        found.title = format!("Direct memory that {} allocates keeps growing", site.name(profile.run));
        found = found.blaming(profile, &site).fact(
            "site_share",
            site.share,
            format!("It allocated {} of the growth.", percent(site.share)),
        );
    }
    Some(
        found
            .fact(
                FATAL,
                true,
                "No limit on the heap bounds it, so in the end an allocation fails or the process is killed.",
            )
            .fix([], ADVICE),
    )
}
