//! One look at all threads. Only what has changed since the last look is written.

use std::collections::HashMap;
use std::time::{Duration, Instant, SystemTime};

use crate::jvmti::{Frame, Jni, Jvmti, Object};
use crate::stacks::{DEPTH, Stacks};
use crate::{add_line, threads};

/// From this JDK on, one thread's stack is taken without stopping the others.
const FIRST_JDK_WITH_HANDSHAKES: i32 = 17;
/// What a safepoint takes from a single busy thread, for each stack.
const COST_OF_A_STACK: Duration = Duration::from_micros(50);

#[derive(Default)]
struct Known {
    cpu_ns: Option<i64>,
    /// Its state, node and weight.
    written: Option<(&'static str, u32, u64)>,
    last_tick: u64,
}

pub struct Ticks {
    jvmti: Jvmti,
    jni: Jni,
    stacks: Stacks,
    known: HashMap<i64, Known>,
    count: u64,
    previous: Instant,
    /// The most threads that are worth asking one by one.
    most_handshakes: usize,
    cores: usize,
}

impl Ticks {
    pub fn new(jvmti: Jvmti, jni: Jni) -> Self {
        let cores = jvmti.cores().unwrap_or(1) as usize;
        let most_handshakes = if jvmti.jdk() >= FIRST_JDK_WITH_HANDSHAKES { 2 * cores + 4 } else { 0 };
        let stacks = Stacks::new(jvmti, jni);
        Self {
            jvmti,
            jni,
            stacks,
            known: HashMap::new(),
            count: 0,
            previous: Instant::now(),
            most_handshakes,
            cores,
        }
    }

    /// Returns what it cost the program; `None` once the JVM is ending.
    pub fn tick(&mut self, text: &mut Vec<u8>) -> Option<Duration> {
        let (jvmti, cpu_before) = (self.jvmti, self.jvmti.own_cpu_ns()?);
        self.count += 1;
        threads::tidy(jvmti, self.jni);
        let (moved, busy_cores) = self.threads_that_ran();
        let (stacks, stopped) = self.take_stacks(&Vec::from_iter(moved.iter().map(|&(_, thread)| thread)));
        // While one busy thread makes its way to a safepoint, nothing is lost.
        let stopped =
            if busy_cores > 1.2 { stopped } else { stopped.min(COST_OF_A_STACK * moved.len() as u32) };
        for ((id, thread), (state, frames)) in moved.into_iter().zip(stacks) {
            self.note(id, thread, (state, &frames), None, text);
        }
        let virtuals = threads::followed().virtuals.clone();
        for (id, one) in virtuals {
            if let Some((state, frames)) = jvmti.thread_state(one.thread).zip(jvmti.stack(one.thread, DEPTH))
            {
                self.note(id, one.thread, (state, &frames), Some(one.weight), text);
            }
        }
        for (id, known) in self.known.extract_if(|_, known| known.last_tick != self.count) {
            if known.written.is_some() {
                add_line(text, format_args!("gone\t{id}"), &[]);
            }
        }
        let cpu = Duration::from_nanos((jvmti.own_cpu_ns()? - cpu_before).try_into().ok()?);
        add_line(text, format_args!("tick\t{}", SystemTime::UNIX_EPOCH.elapsed().ok()?.as_nanos()), &[]);
        // With a core to spare, little of the sampler's own work is the program's loss. With none, all is, and more.
        let is_saturated = busy_cores > 0.85 * self.cores as f64;
        Some(if is_saturated { cpu * 4 } else { cpu / 2 } + stopped)
    }

    /// The others still have their last stack. Also says how many cores were busy.
    fn threads_that_ran(&mut self) -> (Vec<(i64, Object)>, f64) {
        let (mut moved, mut busy_ns) = (Vec::new(), 0);
        for (&id, &thread) in &threads::followed().platform {
            let Some(cpu_ns) = self.jvmti.cpu_ns(thread) else { continue };
            let known = self.known.entry(id).or_default();
            known.last_tick = self.count;
            let before = known.cpu_ns.replace(cpu_ns);
            if before != Some(cpu_ns) {
                moved.push((id, thread));
                busy_ns += cpu_ns - before.unwrap_or(cpu_ns);
            }
        }
        let elapsed = std::mem::replace(&mut self.previous, Instant::now()).elapsed();
        (moved, busy_ns as f64 / elapsed.as_nanos() as f64)
    }

    /// With the time for which all threads were stopped.
    fn take_stacks(&self, threads: &[Object]) -> (Vec<(i32, Vec<Frame>)>, Duration) {
        if threads.len() <= self.most_handshakes {
            let one_stack = |&thread| self.jvmti.stacks(&[thread], DEPTH).pop().unwrap_or_default();
            return (threads.iter().map(one_stack).collect(), Duration::ZERO);
        }
        let start = Instant::now();
        (self.jvmti.stacks(threads, DEPTH), start.elapsed())
    }

    /// Only a virtual thread has a weight.
    fn note(
        &mut self,
        id: i64,
        thread: Object,
        (bits, frames): (i32, &[Frame]),
        weight: Option<u64>,
        text: &mut Vec<u8>,
    ) {
        let state = state_name(bits, frames);
        let seen = (state, self.stacks.node_of(frames, state == "java", text), weight.unwrap_or(1));
        let known = self.known.entry(id).or_default();
        known.last_tick = self.count;
        if known.written.is_none() {
            // The JVM's own threads have no Java frames.
            if frames.is_empty() {
                return;
            }
            let name = self.jni.scoped(|| self.jvmti.thread_name(thread)).unwrap_or_default();
            let kind = if weight.is_some() { "virtual" } else { "platform" };
            add_line(text, format_args!("thread\t{id}\t{kind}"), &[&name]);
        }
        if known.written.replace(seen) != Some(seen) {
            add_line(text, format_args!("seen\t{id}\t{state}\t{}\t{}", seen.1, seen.2), &[]);
        }
    }
}

fn state_name(bits: i32, frames: &[Frame]) -> &'static str {
    const SLEEPING: i32 = 0x40;
    const WAITING: i32 = 0x80;
    const BLOCKED_ON_MONITOR_ENTER: i32 = 0x400;
    const IN_NATIVE: i32 = 0x40_0000;
    match frames.first() {
        _ if bits & BLOCKED_ON_MONITOR_ENTER != 0 => "blocked",
        _ if bits & SLEEPING != 0 => "sleeping",
        _ if bits & WAITING != 0 => "waiting",
        None => "waiting",
        Some(top) if bits & IN_NATIVE != 0 && top.location < 0 => "native",
        Some(_) => "java",
    }
}
