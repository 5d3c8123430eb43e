//! The two native methods that hooked methods call.

use std::ffi::CString;
use std::sync::OnceLock;

use super::super::class_file::{ENTER, EXIT, HOOKS_CLASS, native_class};
use super::java::Java;
use super::jni::{Jni, Ref};
use super::jvmti::Jvmti;
use super::rebind::{from_boot_class, register};
use super::{sys, without_panic};

/// One call of a hook.
pub struct Hooked<'c> {
    pub jvmti: Jvmti,
    pub java: &'c Java,
    pub jni: &'c Jni,
    pub thread: i64,
    pub number: usize,
    /// At the entry `this` and the first parameters, and at the exit the result alone.
    pub objects: [Option<Ref<'c>>; 4],
}

pub trait MethodHooks {
    fn are_on() -> bool;
    fn enter(call: &Hooked) -> Option<()>;
    /// Also when the method throws.
    fn exit(call: &Hooked) -> Option<()>;
}

type Object = sys::jobject;

static JVM: OnceLock<(Jvmti, &Java)> = OnceLock::new();

/// # Safety
/// The arguments are those of a native method that runs on this thread, and `thread` is null or a `Thread`.
unsafe fn pass_on(
    env: *mut sys::JNIEnv,
    objects: [Object; 4],
    thread: Object,
    number: i32,
    to: fn(&Hooked) -> Option<()>,
) {
    // SAFETY: as the caller promises.
    without_panic(|| unsafe {
        let (&(jvmti, java), jni) = (JVM.get()?, &Jni::of(env)?);
        let (thread, objects) = (java.id_of(jni, Ref::new(thread)?), objects.map(|object| Ref::new(object)));
        to(&Hooked { jvmti, java, jni, thread, number: number as usize, objects })
    });
}

unsafe extern "C" fn enter<H: MethodHooks>(
    env: *mut sys::JNIEnv,
    _: sys::jclass,
    this: Object,
    first: Object,
    second: Object,
    third: Object,
    thread: Object,
    number: i32,
) {
    if H::are_on() {
        // SAFETY: the JVM passes what the descriptor says.
        unsafe { pass_on(env, [this, first, second, third], thread, number, H::enter) }
    }
}

unsafe extern "C" fn exit<H: MethodHooks>(
    env: *mut sys::JNIEnv,
    _: sys::jclass,
    result: Object,
    thread: Object,
    number: i32,
) {
    if H::are_on() {
        let null = std::ptr::null_mut();
        // SAFETY: the JVM passes what the descriptor says.
        unsafe { pass_on(env, [result, null, null, null], thread, number, H::exit) }
    }
}

/// Once in a JVM. `helper` is as [`from_boot_class`] needs it. No class may be hooked unless this has succeeded.
pub fn install<H: MethodHooks>(jvmti: Jvmti, java: &'static Java, jni: &Jni, helper: Ref) -> Option<()> {
    JVM.set((jvmti, java)).ok()?;
    let class =
        jni.define_boot_class(&CString::new(HOOKS_CLASS).ok()?, &native_class(HOOKS_CLASS, &[ENTER, EXIT]))?;
    let class = jni.keep(class.borrow())?;
    from_boot_class(jni, helper, move |jni| {
        [(ENTER, enter::<H> as *const ()), (EXIT, exit::<H> as *const ())].into_iter().try_for_each(
            |(method, function)| {
                let [name, descriptor] = method.map(|text| CString::new(text).unwrap_or_default());
                // SAFETY: each function fits its descriptor.
                unsafe { register(jni, class.borrow(), &name, &descriptor, function) }
            },
        )
    })
}
