//! The critical path as the metric `critical`: its steps with the account's finer stacks and states, chained to their waiters.

use super::chains::Grafts;
use super::path::Step;
use super::{during, total_ns, weighted_ns};
use crate::model::{Map, NodeId, OrderedMap, Process, Run, SECOND, Sample, State, TimeRanges};

/// Other processes that compute for this part of the critical time are more than peers, and the path would miss their work.
pub const MOST_WORK_OFF_THE_PATH: f64 = 0.25;
/// Requests that take less of what other threads compute are a side show, such as the health checks of a batch job.
pub const LEAST_OF_THE_WORK: f64 = 0.2;

/// `working` is the process's finished slices.
pub fn slices(run: &mut Run, steps: &[Step], working: &[Sample]) -> Vec<Sample> {
    let (mut grafts, mut by_thread) = (Grafts::default(), Map::<u32, Vec<&Sample>>::default());
    working.iter().for_each(|slice| by_thread.entry(slice.thread).or_default().push(slice));
    let mut groups = OrderedMap::<_, Vec<Sample>>::default();
    for Step { links, slice } in steps {
        groups
            .entry((
                grafts.base(run, NodeId::ROOT, links),
                slice.thread,
                slice.state,
                slice.node == NodeId::ROOT,
            ))
            .or_default()
            .push(*slice);
    }
    by_thread.values_mut().for_each(|slices| slices.sort_by_key(|slice| slice.time));
    let mut critical = Vec::new();
    for ((base, thread, state, is_bare), steps) in groups {
        let own = by_thread.get(&thread).filter(|_| !is_bare).map_or(&[][..], Vec::as_slice);
        let parts = finer(state, &steps, own).unwrap_or(steps);
        critical
            .extend(parts.into_iter().map(|part| Sample { node: grafts.onto(run, base, part.node), ..part }));
    }
    critical
}

/// The thread's own slices within the steps, scaled to fill them. `None` if it has none of that state.
pub fn finer(state: State, steps: &[Sample], own: &[&Sample]) -> Option<Vec<Sample>> {
    // A slice of the account is no longer than this, unless it lasts for minutes.
    let earliest = |step: &Sample| own.partition_point(|slice| slice.time < step.time - super::LONGEST_SLICE);
    let fits = |other: State| {
        other == state
            || other == State::Gc
            || state.needs_a_core() && matches!(other, State::CpuQueue | State::Unknown)
    };
    let mut parts = Vec::new();
    for step in steps {
        let near = own[earliest(step).saturating_sub(2)..].iter().take_while(|slice| slice.time < step.end());
        let within = near.filter(|slice| fits(slice.state) && slice.end() > step.time);
        parts.extend(
            within.map(|slice| during(**slice, (slice.time.max(step.time), slice.end().min(step.end())))),
        );
    }
    let (whole, paused) = (total_ns(steps), total_ns(parts.iter().filter(|part| part.state == State::Gc)));
    let rest = Some(total_ns(&parts) - paused).filter(|&rest| rest > 0.0)?;
    for part in &mut parts {
        part.value *= if part.state == State::Gc {
            (whole / paused).min(1.0)
        } else {
            (whole - paused).max(0.0) / rest
        };
    }
    Some(parts.into_iter().filter(|part| weighted_ns(part) > 0.0).collect())
}

/// Leaves one path through the whole run, or none. A wait for a child goes on in the child, and any other process beside the path is a peer.
pub fn join(processes: &mut [Process], paths: &mut [Option<Vec<Sample>>]) {
    if keep_only_services(processes, paths) {
        return;
    }
    let life = |index: usize| processes[index].span().unwrap_or_default();
    let mut order = Vec::from_iter((0..paths.len()).filter(|&index| paths[index].is_some()));
    order.sort_by_key(|&index| life(index).0 - life(index).1);
    let mut taken = TimeRanges::default();
    for index in order {
        let (start, end) = life(index);
        if taken.within((start, end)) > (end - start) as f64 / 2.0 {
            paths[index] = None;
            continue;
        }
        let is_child = |&other: &usize| {
            other != index && paths[other].is_some() && start <= life(other).0 && life(other).1 <= end
        };
        let children = TimeRanges::of((0..paths.len()).filter(is_child).map(life));
        let Some(path) = &mut paths[index] else { continue };
        for slice in path.iter_mut().filter(|slice| {
            matches!(slice.state, State::Unknown | State::File | State::Thread | State::Sleep)
        }) {
            slice.value *= 1.0 - children.within(slice.range()) / slice.duration_ns as f64;
        }
        taken = TimeRanges::of(
            taken.iter().chain(path.iter().filter(|slice| slice.value > 0.5).map(Sample::range)),
        );
    }
    let off_the_path = processes.iter().zip(&*paths).filter(|(_, path)| path.is_none());
    let computing: f64 = off_the_path.map(|(process, _)| computing_ns(process)).sum();
    if computing > MOST_WORK_OFF_THE_PATH * total_ns(paths.iter().flatten().flatten()) {
        paths.fill(None);
    }
}

fn computing_ns(process: &Process) -> f64 {
    process.working_time().iter().filter(|slice| slice.state.needs_a_core()).map(|slice| slice.value).sum()
}

/// Says whether the run is of services. Any other process is then a client or a peer.
fn keep_only_services(processes: &mut [Process], paths: &mut [Option<Vec<Sample>>]) -> bool {
    let (services, others): (Vec<_>, Vec<_>) =
        processes.iter_mut().zip(paths).partition(|(process, _)| process.requests.are_the_path);
    let in_requests = total_ns(services.iter().flat_map(|(_, path)| path.iter().flatten()));
    let others_ns: f64 = others.iter().map(|(process, _)| computing_ns(process)).sum();
    // A job that starts its own server and then waits for the network is that server's client.
    let is_a_jobs = |service: &Process| {
        others.iter().any(|(job, path)| {
            let outlives = job
                .span()
                .zip(service.span())
                .is_some_and(|(job, own)| job.0 <= own.0 && own.1 <= job.1 + SECOND);
            let path = || path.iter().flatten();
            outlives
                && total_ns(path().filter(|slice| slice.state == State::Socket))
                    > LEAST_OF_THE_WORK * total_ns(path())
        })
    };
    let is_of_services = !services.iter().all(|(service, _)| is_a_jobs(service))
        && in_requests >= LEAST_OF_THE_WORK * others_ns;
    for (process, path) in if is_of_services { others } else { services } {
        (process.requests.are_the_path, *path) = (false, None);
    }
    is_of_services
}
