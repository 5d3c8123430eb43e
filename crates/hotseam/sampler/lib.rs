//! A JVMTI agent that notes, some fifty times a second, what each thread of a JVM is doing.
//!
//! It uses the standard library alone, so that `build.rs` can build it with one call of rustc. Whatever goes
//! wrong, it stops sampling and leaves the JVM alone. docs/formats.md describes the file that it writes.

mod callee;
mod jvmti;
mod pace;
mod stacks;
mod tasks;
mod threads;
mod ticks;

use std::ffi::{CStr, c_char, c_void};
use std::fs::{File, OpenOptions};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::thread;
use std::time::{Duration, Instant};

use jvmti::{Jvmti, Vm};

/// A recording stays readable below this size.
const LARGEST_FILE: u64 = 1 << 30;

/// Written as `interval,delay,duration,file`, the times in microseconds.
struct Options {
    interval: Duration,
    delay: Duration,
    duration: Duration,
    file: File,
}

impl Options {
    fn parse(text: &str) -> Option<Self> {
        let mut parts = text.splitn(4, ',');
        let mut time = || parts.next()?.parse().ok().map(Duration::from_micros);
        let (interval, delay, duration) = (time()?, time()?, time()?);
        let file = OpenOptions::new().append(true).open(parts.next()?).ok()?;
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
    let mut text = format!("hotseam-threads\t1\t{}\t{}\n", std::process::id(), jvmti.cores()?).into_bytes();
    while start.elapsed() < delay {
        thread::sleep(interval);
        threads::tidy(jvmti, jni);
    }
    while start.elapsed() < duration {
        let cost = ticks.tick(&mut text)?;
        tasks.read_if_due(&mut text);
        file.write_all(&text).ok()?;
        text.clear();
        file.metadata().ok().filter(|file| file.nlink() > 0 && file.len() < LARGEST_FILE)?;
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
