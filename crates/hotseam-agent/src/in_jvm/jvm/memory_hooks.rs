//! Wraps the native methods behind direct buffers and `Unsafe.allocateMemory`. A wrapper always calls the JDK's own function.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::java::Java;
use super::jni::{Jni, Ref};
use super::jvmti::Jvmti;
use super::rebind::{Home, Native, rebind};
use super::{sys, without_panic};

pub trait MemoryHooks {
    fn allocated(jvmti: Jvmti, address: i64, bytes: i64) -> Option<()>;
    /// It comes first, since another thread may get the address at once.
    fn freeing(address: i64) -> Option<()>;
}

type Env = *mut sys::JNIEnv;

static JVMTI: OnceLock<Jvmti> = OnceLock::new();
static ALLOCATE: AtomicUsize = AtomicUsize::new(0);
static REALLOCATE: AtomicUsize = AtomicUsize::new(0);
static FREE: AtomicUsize = AtomicUsize::new(0);

/// A failure gives the address 0, and may have left an exception pending.
fn note<H: MemoryHooks>(address: i64, bytes: i64) -> i64 {
    without_panic(|| H::allocated(*JVMTI.get().filter(|_| address != 0)?, address, bytes));
    address
}

unsafe extern "C" fn allocate<H: MemoryHooks>(env: Env, this: sys::jobject, bytes: i64) -> i64 {
    type Original = unsafe extern "C" fn(Env, sys::jobject, i64) -> i64;
    // SAFETY: the address was stored before this was bound, and has the same parameters.
    note::<H>(
        unsafe { std::mem::transmute::<usize, Original>(ALLOCATE.load(Relaxed))(env, this, bytes) },
        bytes,
    )
}

unsafe extern "C" fn reallocate<H: MemoryHooks>(
    env: Env,
    this: sys::jobject,
    address: i64,
    bytes: i64,
) -> i64 {
    type Original = unsafe extern "C" fn(Env, sys::jobject, i64, i64) -> i64;
    without_panic(|| H::freeing(address));
    // SAFETY: as for `allocate`.
    note::<H>(
        unsafe {
            std::mem::transmute::<usize, Original>(REALLOCATE.load(Relaxed))(env, this, address, bytes)
        },
        bytes,
    )
}

unsafe extern "C" fn free<H: MemoryHooks>(env: Env, this: sys::jobject, address: i64) {
    type Original = unsafe extern "C" fn(Env, sys::jobject, i64);
    without_panic(|| H::freeing(address));
    // SAFETY: as for `allocate`.
    unsafe { std::mem::transmute::<usize, Original>(FREE.load(Relaxed))(env, this, address) }
}

/// Once in a JVM. `helper` is as [`super::rebind::from_boot_class`] needs it.
pub fn install<H: MemoryHooks>(jvmti: Jvmti, java: &'static Java, jni: &Jni, helper: Ref) -> Option<()> {
    JVMTI.set(jvmti).ok()?;
    let (class, names) = match jvmti.jdk() {
        ..9 => (c"sun.misc.Unsafe", [c"freeMemory", c"reallocateMemory", c"allocateMemory"]),
        _ => (c"jdk.internal.misc.Unsafe", [c"freeMemory0", c"reallocateMemory0", c"allocateMemory0"]),
    };
    let wrappers = [
        (c"(J)V", free::<H> as *const (), &FREE),
        (c"(JJ)J", reallocate::<H> as *const (), &REALLOCATE),
        (c"(J)J", allocate::<H> as *const (), &ALLOCATE),
    ];
    let native = |(name, (descriptor, wrapper, original))| Native {
        class,
        name,
        descriptor,
        home: Home::Registered,
        wrapper,
        original,
    };
    rebind(jvmti, java, jni, helper, names.into_iter().zip(wrappers).map(native).collect())
}
