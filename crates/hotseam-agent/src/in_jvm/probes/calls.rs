//! What runs at the start and the end of each call of a probed method.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::fingerprint::Fingerprint;
use super::repeats::Repeats;
use crate::in_jvm::class_file::THROWN;
use crate::in_jvm::jvm::method_hooks::{Hooked, ProbeHooks, Probed};
use crate::in_jvm::jvm::{Global, Jni, Jvmti, Weak, lock};
use crate::in_jvm::shards::Shards;
use crate::in_jvm::wakes;

pub const MOST_PROBES: usize = 32;
/// The hooks take about 0.3 µs a call. A probe stops once it has had so many calls, and one more in each interval.
const FIRST_CALLS: u64 = 20_000;
const CALL_INTERVAL: Duration = Duration::from_micros(30);
/// Calls are added up until they have taken this long, or one part in so many of the time so far.
const SHORTEST_BATCH: Duration = Duration::from_millis(4);
const TIME_TO_BATCH: u32 = 400;
const OBJECTS_IN_A_KEY: usize = 40;
const OBJECTS_IN_A_CHECK: usize = 96;

/// Calls that ended one after another.
#[derive(Clone, Copy, Default)]
pub struct Batch {
    pub end: u64,
    pub calls: u64,
    pub time: Duration,
    /// How many had their arguments compared, and how many of those repeated earlier ones.
    pub compared: u64,
    pub repeated: u64,
    /// How many of the others gave the result of an earlier one all the same.
    pub old_results: u64,
}

#[derive(Default)]
pub struct Totals {
    /// With the recursive ones.
    pub entries: u64,
    pub time: Duration,
    pub open: Batch,
    pub closed: Vec<Batch>,
    pub repeats: Repeats,
}

pub struct Probe {
    pub began: Instant,
    pub class: Weak,
    /// Tells the user's objects from those of libraries.
    users_class: Vec<u8>,
    /// Whether the hook is given all its arguments.
    pub is_comparable: bool,
    /// A constructor that throws is not seen to end, so an open call of it is no recursion.
    is_constructor: bool,
    pub is_on: AtomicBool,
    first_receiver: OnceLock<Option<Weak>>,
    pub totals: Mutex<Totals>,
}

impl Probe {
    pub fn new(class: Weak, users_class: Vec<u8>, is_comparable: bool, is_constructor: bool) -> Self {
        let (first_receiver, totals) = Default::default();
        Self {
            began: Instant::now(),
            class,
            users_class,
            is_comparable,
            is_constructor,
            is_on: true.into(),
            first_receiver,
            totals,
        }
    }

    fn fingerprint<'j>(
        &'j self,
        jvmti: Jvmti,
        jni: &'j Jni,
        most_objects: usize,
        depth_in_libraries: u32,
    ) -> Fingerprint<'j> {
        Fingerprint::new(jvmti, jni, most_objects).reading_libraries_to(depth_in_libraries, &self.users_class)
    }

    /// With its size.
    fn result(&self, call: &Hooked<1>, primitives: i64, most_objects: usize) -> (u64, usize) {
        let mut result = self.fingerprint(call.jvmti, call.jni, most_objects, 2);
        result.add_number(primitives as u64);
        result.add_object(call.objects[0]);
        (result.finish(), result.size)
    }

    /// An object that serves call after call may hold anything. Whether its state matters shows in the results.
    fn key(&self, call: &Probed, primitives: i64) -> u64 {
        let [this, arguments @ ..] = call.objects;
        let is_other = |&this: &_| {
            let first = self.first_receiver.get().or_else(|| {
                let _ = self.first_receiver.set(call.jni.remember(this));
                self.first_receiver.get()
            });
            !first.and_then(Option::as_ref).is_some_and(|first| call.jni.is_remembered_in(this, first))
        };
        let mut key = Fingerprint::new(call.jvmti, call.jni, OBJECTS_IN_A_KEY);
        key.add_number(primitives as u64);
        arguments.into_iter().for_each(|object| key.add_object(object));
        if let Some(this) = this.filter(is_other) {
            let mut receiver = self.fingerprint(call.jvmti, call.jni, OBJECTS_IN_A_KEY, 1);
            receiver.add_object(Some(this));
            key.add_number(receiver.finish());
        }
        key.finish()
    }

    /// Its receiver and its class's static fields. What a call does to its arguments, as by reading a stream, shows in the next one's key.
    fn state(&self, jvmti: Jvmti, jni: &Jni, receiver: Option<&Global>) -> u64 {
        let mut state = self.fingerprint(jvmti, jni, OBJECTS_IN_A_CHECK, 0);
        state.add_object(receiver.map(Global::borrow));
        jni.recall(&self.class).inspect(|class| state.add_statics(class.borrow()));
        state.finish()
    }
}

pub static PROBES: [OnceLock<Probe>; MOST_PROBES] = [const { OnceLock::new() }; MOST_PROBES];

struct Check {
    key: u64,
    receiver: Option<Global>,
    state: u64,
}

/// A thread's outermost call of one method.
struct Call {
    number: usize,
    start: Instant,
    recursions: u32,
    is_repeat: Option<bool>,
    check: Option<Check>,
}

/// By Java's id of the thread, which a virtual thread keeps on any carrier.
static OPEN: Shards<Vec<Call>> = Shards::new();

/// The fingerprints of an inner call are not the time of the calls around it.
fn leave_out(outer: &mut [Call], spent: Duration) {
    outer.iter_mut().for_each(|call| call.start += spent);
}

pub struct Probes;

impl ProbeHooks for Probes {
    fn is_on(number: usize) -> bool {
        PROBES
            .get(number % usize::from(THROWN))
            .and_then(OnceLock::get)
            .is_some_and(|probe| probe.is_on.load(Relaxed))
    }

    fn enter(call: &Probed, primitives: i64) -> Option<()> {
        let (number, probe, now) = (call.number, PROBES[call.number].get()?, Instant::now());
        let mut totals = lock(&probe.totals);
        totals.entries += 1;
        if CALL_INTERVAL * totals.entries.saturating_sub(FIRST_CALLS) as u32 > now - probe.began {
            probe.is_on.store(false, Relaxed);
        }
        let compares = probe.is_comparable && totals.repeats.can_afford(now - probe.began);
        drop(totals);
        let recurses = |open: &mut Vec<Call>| {
            open.retain(|one| one.number != number || !probe.is_constructor);
            open.iter_mut().find(|one| one.number == number).map(|outer| outer.recursions += 1)
        };
        if OPEN.with(call.thread, recurses).is_some() {
            return Some(());
        }
        let mut begun = Call { number, start: now, recursions: 0, is_repeat: None, check: None };
        if compares {
            let key = probe.key(call, primitives);
            let (is_repeat, checks) = lock(&probe.totals).repeats.add(key, now);
            begun.check = checks.then(|| {
                let receiver = call.objects[0].and_then(|this| call.jni.keep(this));
                Check { key, state: probe.state(call.jvmti, call.jni, receiver.as_ref()), receiver }
            });
            (begun.is_repeat, begun.start) = (Some(is_repeat), Instant::now());
            lock(&probe.totals).repeats.spent += begun.start - now;
        }
        OPEN.with(call.thread, |open| {
            leave_out(open, begun.start - now);
            open.push(begun);
        });
        Some(())
    }

    fn exit(call: &Hooked<1>, primitives: i64) -> Option<()> {
        let (number, now) = (call.number % usize::from(THROWN), Instant::now());
        let (probe, mut shard) = (PROBES[number].get()?, OPEN.of(call.thread));
        let open = shard.get_mut(&call.thread)?;
        let depth = open.iter().position(|one| one.number == number)?;
        if let Some(recursions) = open[depth].recursions.checked_sub(1) {
            open[depth].recursions = recursions;
            return Some(());
        }
        // The calls above it were not seen to end.
        let mut ended = open.split_off(depth);
        open.is_empty().then(|| shard.remove(&call.thread));
        drop(shard);
        let Call { start, is_repeat, check, .. } = ended.swap_remove(0);
        let has_returned = call.number == number;
        let checked = check.filter(|_| has_returned).map(|check| {
            let changed_nothing = probe.state(call.jvmti, call.jni, check.receiver.as_ref()) == check.state;
            (check.key, probe.result(call, primitives, OBJECTS_IN_A_CHECK), changed_nothing)
        });
        let of_new_arguments = (has_returned && is_repeat == Some(false))
            .then(|| probe.result(call, primitives, OBJECTS_IN_A_KEY));
        if is_repeat.is_some() && depth > 0 {
            OPEN.with(call.thread, |open| leave_out(open, now.elapsed()));
        }
        let totals = &mut *lock(&probe.totals);
        checked.inspect(|&(key, result, changed_nothing)| {
            totals.repeats.add_check(key, result, changed_nothing)
        });
        let has_old_result = of_new_arguments.is_some_and(|result| totals.repeats.is_old_result(result));
        if is_repeat.is_some() {
            totals.repeats.spent += now.elapsed();
        }
        let batch = &mut totals.open;
        (batch.calls, batch.time, totals.time) =
            (batch.calls + 1, batch.time + (now - start), totals.time + (now - start));
        batch.end = wakes::now();
        batch.compared += u64::from(is_repeat.is_some());
        batch.repeated += u64::from(is_repeat == Some(true));
        batch.old_results += u64::from(has_old_result);
        if batch.time >= SHORTEST_BATCH.max(totals.time / TIME_TO_BATCH) {
            totals.closed.push(std::mem::take(batch));
        }
        Some(())
    }
}
