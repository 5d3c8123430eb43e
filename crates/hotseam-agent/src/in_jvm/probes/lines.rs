//! Writes the lines about probes.

use super::Placed;
use super::calls::Batch;
use crate::in_jvm::jvm::lock;
use crate::in_jvm::sampler::add_line;

/// What this part of the file says of a probe.
#[derive(Default)]
pub struct Written {
    is_named: bool,
    checked: u32,
}

pub fn retransformed(start: u64, end: u64, text: &mut Vec<u8>) {
    add_line(text, format_args!("retransformed\t{start}\t{}", end.saturating_sub(start)), &[]);
}

pub fn restored(placed: &mut Placed, number: usize, time: u64, text: &mut Vec<u8>) {
    news(placed, number, true, text);
    add_line(text, format_args!("restored\t{number}\t{time}"), &[]);
    placed.hooked = None;
}

pub fn news(placed: &mut Placed, number: usize, is_last: bool, text: &mut Vec<u8>) {
    let Placed { method, probe, hooked: Some((since, shift)), written } = placed else { return };
    if !std::mem::replace(&mut written.is_named, true) {
        let returns = Vec::from_iter(shift.returns.iter().map(usize::to_string)).join(",");
        add_line(
            text,
            format_args!("probe\t{number}\t{since}\t{}\t{}\t{returns}", shift.entry_bytes, shift.exit_bytes),
            &[&method.class_name, &method.member[0], &method.member[1]],
        );
    }
    let totals = &mut *lock(&probe.totals);
    let last = (is_last && totals.open.calls > 0).then(|| std::mem::take(&mut totals.open));
    for Batch { end, calls, time, compared, repeated, old_results } in totals.closed.drain(..).chain(last) {
        let ns = time.as_nanos();
        add_line(
            text,
            format_args!("probed\t{number}\t{end}\t{calls}\t{ns}\t{compared}\t{repeated}\t{old_results}"),
            &[],
        );
    }
    let repeats = &totals.repeats;
    if std::mem::replace(&mut written.checked, repeats.checked) != repeats.checked {
        let (distinct, tell) = (repeats.distinct(), u8::from(repeats.results_tell()));
        add_line(
            text,
            format_args!("results\t{number}\t{distinct}\t{}\t{}\t{tell}", repeats.checked, repeats.agreed),
            &[],
        );
    }
}
