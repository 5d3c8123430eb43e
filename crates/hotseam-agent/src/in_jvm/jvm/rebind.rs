//! Puts functions of ours in place of some native methods of the JDK, through JNI's `RegisterNatives`.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::java::Java;
use super::jni::{Jni, Ref};
use super::jvmti::{Jvmti, succeeded};
use super::{sys, without_panic};

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

const RTLD_LAZY: c_int = 1;
const RTLD_NOLOAD: c_int = 4;

/// Where the JDK has its own function for a native method.
#[derive(Clone, Copy)]
pub(super) enum Home {
    /// Under JNI's usual name, in this library of the JDK.
    Library(&'static str),
    /// Under this name, in the JVM.
    Jvm(&'static CStr),
    /// The class's `registerNatives` has it.
    Registered,
}

pub(super) struct Native {
    pub class: &'static CStr,
    pub name: &'static CStr,
    pub descriptor: &'static CStr,
    pub home: Home,
    /// It takes and returns what the descriptor says, and calls `original`.
    pub wrapper: *const (),
    pub original: &'static AtomicUsize,
}

type Work = Box<dyn FnOnce(&Jni) -> Option<()>>;

thread_local! {
    static WORK: RefCell<Option<Work>> = const { RefCell::new(None) };
    static OUTCOME: Cell<Option<()>> = const { Cell::new(None) };
    /// While this is some, the thread's calls of `RegisterNatives` are only noted.
    static OFFERED: RefCell<Option<Vec<(CString, usize)>>> = const { RefCell::new(None) };
}

static REGISTER_NATIVES: AtomicUsize = AtomicUsize::new(0);
type RegisterNatives =
    unsafe extern "C" fn(*mut sys::JNIEnv, sys::jclass, *const sys::JNINativeMethod, i32) -> i32;

/// A method that this JDK lacks is left out. The others stay wrapped for good, since each rebinding costs compiled code.
pub(super) fn rebind(
    jvmti: Jvmti,
    java: &'static Java,
    jni: &Jni,
    helper: Ref,
    natives: Vec<Native>,
) -> Option<()> {
    from_boot_class(jni, helper, move |jni| {
        natives.iter().for_each(|native| _ = wrap(jvmti, java, jni, native));
        Some(())
    })
}

/// `helper` is a class of the boot loader with the static methods `call`, and `bind`, which is native and is called by it.
/// HotSpot prints a warning if the methods of its own modules are bound from anywhere else.
pub(super) fn from_boot_class(
    jni: &Jni,
    helper: Ref,
    work: impl FnOnce(&Jni) -> Option<()> + 'static,
) -> Option<()> {
    unsafe extern "C" fn bind(env: *mut sys::JNIEnv, _: sys::jclass) {
        // SAFETY: the JVM passes this thread's environment.
        OUTCOME.set(without_panic(|| WORK.take()?(&unsafe { Jni::of(env) }?)));
    }
    // SAFETY: `bind` takes and returns nothing.
    unsafe { register(jni, helper, c"bind", c"()V", bind as *const ()) }?;
    WORK.set(Some(Box::new(work)));
    call_static(jni, helper, c"call").and(OUTCOME.take())
}

fn wrap(jvmti: Jvmti, java: &Java, jni: &Jni, native: &Native) -> Option<()> {
    let class = || java.boot_class(jni, native.class);
    let original = match native.home {
        Home::Jvm(name) => function_in(c"libjvm.so", RTLD_NOLOAD, name)?,
        Home::Library(library) => {
            let folders = String::from_utf8(jvmti.system_property(c"sun.boot.library.path")?).ok()?;
            let path = CString::new(format!("{}/lib{library}.so", folders.split(':').next()?)).ok()?;
            let name = format!(
                "Java_{}_{}",
                native.class.to_str().ok()?.replace('.', "_"),
                native.name.to_str().ok()?
            );
            function_in(&path, 0, &CString::new(name).ok()?)?
        }
        Home::Registered => registered_by(jvmti, jni, class()?.borrow(), native.name)?,
    };
    // A wrapper that serves several rows has one original. Only the first row that this JDK has may set it.
    native
        .original
        .compare_exchange(0, original, SeqCst, SeqCst)
        .or_else(|known| if known == original { Ok(0) } else { Err(()) })
        .ok()?;
    // SAFETY: the wrapper fits the descriptor, which the JVM checks against the method.
    unsafe { register(jni, class()?.borrow(), native.name, native.descriptor, native.wrapper) }
}

fn function_in(library: &CStr, flags: c_int, name: &CStr) -> Option<usize> {
    // SAFETY: both take C strings, and the library is never closed.
    unsafe {
        let library =
            Some(dlopen(library.as_ptr(), RTLD_LAZY | flags)).filter(|library| !library.is_null())?;
        Some(dlsym(library, name.as_ptr()) as usize).filter(|&address| address != 0)
    }
}

/// Runs the class's `registerNatives` again, to see which function it offers for the method.
fn registered_by(jvmti: Jvmti, jni: &Jni, class: Ref, name: &CStr) -> Option<usize> {
    unsafe extern "C" fn note(
        env: *mut sys::JNIEnv,
        class: sys::jclass,
        methods: *const sys::JNINativeMethod,
        count: i32,
    ) -> i32 {
        // SAFETY: the caller passes that many methods, and the table's own function was kept before this took its place.
        OFFERED.with_borrow_mut(|offered| unsafe {
            let Some(offered) = offered else {
                return std::mem::transmute::<usize, RegisterNatives>(REGISTER_NATIVES.load(SeqCst))(
                    env, class, methods, count,
                );
            };
            let methods = std::slice::from_raw_parts(methods, count as usize);
            offered.extend(methods.iter().map(|one| (CStr::from_ptr(one.name).into(), one.fnPtr as usize)));
            0
        })
    }
    let mut table = null_mut();
    // SAFETY: the JVM allocates a copy of its table, of which only one entry is touched, and that is put back.
    unsafe {
        succeeded(call!(jvmti.0, GetJNIFunctionTable, &mut table))?;
        let _frees_it = jvmti.own(table, 0);
        let original = (*table).RegisterNatives.replace(note)?;
        REGISTER_NATIVES.store(original as usize, SeqCst);
        succeeded(call!(jvmti.0, SetJNIFunctionTable, table))?;
        OFFERED.set(Some(Vec::new()));
        call_static(jni, class, c"registerNatives");
        (*table).RegisterNatives = Some(original);
        call!(jvmti.0, SetJNIFunctionTable, table);
    }
    OFFERED.take()?.into_iter().find(|(offered, _)| **offered == *name).map(|(_, address)| address)
}

/// # Safety
/// The function takes and returns what the descriptor says.
pub(super) unsafe fn register(
    jni: &Jni,
    class: Ref,
    name: &CStr,
    descriptor: &CStr,
    function: *const (),
) -> Option<()> {
    let method = sys::JNINativeMethod {
        name: name.as_ptr().cast_mut(),
        signature: descriptor.as_ptr().cast_mut(),
        fnPtr: function.cast_mut().cast(),
    };
    // SAFETY: as the caller promises.
    (jni.unless_thrown(unsafe { call!(jni.env, RegisterNatives, class.raw(), &method, 1) })? == 0)
        .then_some(())
}

fn call_static(jni: &Jni, class: Ref, name: &CStr) -> Option<()> {
    // SAFETY: it is a class, and the method takes and returns nothing.
    unsafe {
        let method = jni.unless_thrown(call!(
            jni.env,
            GetStaticMethodID,
            class.raw(),
            name.as_ptr(),
            c"()V".as_ptr()
        ))?;
        call!(jni.env, CallStaticVoidMethodA, class.raw(), method, null());
    }
    jni.unless_thrown(())
}
