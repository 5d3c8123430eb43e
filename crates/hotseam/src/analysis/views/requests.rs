//! Narrows a process to what some of its requests did.

use crate::model::{Map, OrderedSet, Process, Run, Sample, Sampler, Set, State, Time, TimeRanges};

pub fn names(run: &Run) -> Vec<&str> {
    let all = run.processes.iter().flat_map(|process| &process.requests.all).map(|request| request.name);
    OrderedSet::from_iter(all).into_iter().map(|name| run.symbols.text(name)).collect()
}

pub fn keep(run: &mut Run, names: &Set<String>) {
    let mut processes = std::mem::take(&mut run.processes);
    processes.iter_mut().for_each(|process| keep_in(run, process, names));
    run.processes = processes;
}

fn by_thread(ranges: impl Iterator<Item = (u32, (Time, Time))>) -> impl Fn(&Sample, Time) -> bool {
    let mut lists = Map::<u32, Vec<_>>::default();
    ranges.for_each(|(thread, range)| lists.entry(thread).or_default().push(range));
    let lists = Map::from_iter(lists.into_iter().map(|(thread, ranges)| (thread, TimeRanges::of(ranges))));
    move |sample, time| lists.get(&sample.thread).is_some_and(|ranges| ranges.within((time, time + 1)) > 0.0)
}

fn keep_in(run: &Run, process: &mut Process, names: &Set<String>) {
    let requests = &mut process.requests;
    requests.keep(|request| names.contains(run.symbols.text(request.name)), |_| false);
    let served = || requests.served.iter().filter(|one| !requests.all[one.request as usize].left_out);
    let was_seen = by_thread(served().map(|one| (one.thread, one.range)));
    // JFR's samples have exact times, and so has a request's first thread.
    let helpers = served().filter(|one| {
        let request = &requests.all[one.request as usize];
        request.thread != Some(one.thread) || request.left == request.begun
    });
    let firsts = requests.kept().filter_map(|(_, one)| Some((one.thread?, (one.begun, one.left))));
    let was_serving = by_thread(firsts.chain(helpers.map(|one| (one.thread, one.range))));
    process.series.retain(|_, series| series.source != Sampler::Path || requests.are_the_path);
    for series in process.series.values_mut() {
        series.samples.retain(|sample| match series.source {
            Sampler::Path => run.request_of(sample.node).is_some_and(|name| names.contains(name)),
            Sampler::Account if !matches!(sample.state, State::Running | State::CpuQueue) => {
                was_seen(sample, sample.time + sample.duration_ns / 2)
            }
            _ => series.timed && was_serving(sample, sample.time),
        });
    }
    process.narrowing.by_thread_or_code = true;
}
