//! A JVMTI agent that notes, some fifty times a second, what each thread of a JVM is doing.
//!
//! It uses the standard library alone, so that `build.rs` can build it with one call of rustc. Whatever goes
//! wrong, it stops sampling and leaves the JVM alone. docs/formats.md describes the file that it writes.

mod callee;
mod jvmti;
mod launcher;
mod output;
mod pace;
mod routines;
mod stacks;
mod tasks;
mod threads;
mod ticks;

use std::ffi::{CStr, c_char, c_void};
use std::io::Write;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use jvmti::{Jvmti, Vm};
use output::Output;

/// Written as `interval,delay,duration,part,file`: times in microseconds, and the bytes of a part or 0.
struct Options {
    interval: Duration,
    delay: Duration,
    duration: Duration,
    file: Output,
}

impl Options {
    fn parse(text: &str) -> Option<Self> {
        let mut parts = text.splitn(5, ',');
        let mut time = || parts.next()?.parse().ok().map(Duration::from_micros);
        let (interval, delay, duration) = (time()?, time()?, time()?);
        let part_bytes = parts.next()?.parse().ok().filter(|&bytes| bytes > 0);
        let file = Output::open(parts.next()?, part_bytes)?;
        Some(Self { interval, delay, duration, file })
    }
}

/// The JVM calls this when it loads the library. 0 means that sampling has begun.
///
/// # Safety
/// `vm` is the JVM's `JavaVM`, and `options` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn Agent_OnAttach(vm: *mut c_void, options: *const c_char, _: *mut c_void) -> i32 {
    let start = || {
        // SAFETY: as the caller promises.
        let (vm, text) = unsafe { (Vm::new(vm), CStr::from_ptr(options.as_ref()?)) };
        let (options, jvmti) = (Options::parse(text.to_str().ok()?)?, vm.jvmti()?);
        let group = jvmti.system_thread_group(vm.jni()?)?;
        let sample_until_done = move || {
            if let Some(jni) = vm.attach_daemon(c"hotseam sampler", group) {
                routines::write_if_wanted(|| vm.jvmti());
                // Before the delay, since a virtual thread can be found only as it starts.
                threads::follow(jvmti, jni).and_then(|()| sample(jvmti, jni, options));
                threads::forget_all(jvmti, jni);
                vm.detach();
            }
        };
        thread::Builder::new().name("hotseam sampler".into()).spawn(sample_until_done).ok()
    };
    i32::from(start().is_none())
}

/// Ends when the time is up, the file is removed or full, or the JVM ends.
fn sample(jvmti: Jvmti, jni: jvmti::Jni, options: Options) -> Option<()> {
    let Options { interval, delay, duration, mut file } = options;
    let (mut ticks, mut tasks) = (ticks::Ticks::new(jvmti, jni), tasks::Tasks::default());
    let (mut pace, start) = (pace::Pace::new(interval), Instant::now());
    while start.elapsed() < delay {
        thread::sleep(interval);
        threads::tidy(jvmti, jni);
    }
    let began = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_nanos();
    let header = format!("hotseam-threads\t1\t{}\t{}\t{began}\n", std::process::id(), jvmti.cores()?);
    let mut text = Vec::from(&*header);
    while start.elapsed() < duration {
        let cost = ticks.tick(&mut text)?;
        tasks.read_if_due(&mut text);
        let is_new_part = file.write(&text)?;
        text.clear();
        if is_new_part {
            // Each part can be read alone, and begins where the last one ended.
            (ticks, tasks) = (ticks::Ticks::new(jvmti, jni), tasks::Tasks::default());
            text.extend(header.bytes());
            continue;
        }
        thread::sleep(pace.pause_after(cost));
    }
    Some(())
}

/// Adds one line of fields. A name may hold any character, so those that separate become spaces.
fn add_line(text: &mut Vec<u8>, numbers: std::fmt::Arguments, names: &[&[u8]]) {
    let _ = text.write_fmt(numbers);
    for name in names {
        text.push(b'\t');
        text.extend(name.iter().map(|&byte| if byte.is_ascii_control() { b' ' } else { byte }));
    }
    text.push(b'\n');
}

/// SplitMix64: consecutive numbers give unrelated ones.
fn scrambled(number: u64) -> u64 {
    let mix = |bits: u64, shift: u32, factor: u64| (bits ^ bits >> shift).wrapping_mul(factor);
    let bits = mix(number.wrapping_mul(0x9e37_79b9_7f4a_7c15), 30, 0xbf58_476d_1ce4_e5b9);
    mix(mix(bits, 27, 0x94d0_49bb_1331_11eb), 31, 1)
}
