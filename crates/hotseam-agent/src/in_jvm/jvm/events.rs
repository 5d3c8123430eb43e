//! The JVMTI events that the agent listens to.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

use super::classes::Class;
use super::jni::Ref;
use super::jvmti::{Jvmti, succeeded};
use super::{lock, sys, without_panic};

#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum Event {
    VmInit = sys::JVMTI_EVENT_VM_INIT,
    VmDeath = sys::JVMTI_EVENT_VM_DEATH,
    ThreadEnd = sys::JVMTI_EVENT_THREAD_END,
    VirtualThreadStart = sys::JVMTI_EVENT_VIRTUAL_THREAD_START,
    PauseStart = sys::JVMTI_EVENT_GARBAGE_COLLECTION_START,
    PauseEnd = sys::JVMTI_EVENT_GARBAGE_COLLECTION_FINISH,
    ClassLoad = sys::JVMTI_EVENT_CLASS_LOAD,
    ClassPrepare = sys::JVMTI_EVENT_CLASS_PREPARE,
    /// It is switched by [`Jvmti::listen_to_class_files`].
    ClassFile = sys::JVMTI_EVENT_CLASS_FILE_LOAD_HOOK,
    HeapExhausted = sys::JVMTI_EVENT_RESOURCE_EXHAUSTED,
    Routine = sys::JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
}

/// One function for each [`Event`].
pub trait Handler {
    fn vm_init() -> Option<()>;
    fn vm_death() -> Option<()>;
    fn thread_end(thread: Ref) -> Option<()>;
    fn virtual_thread_start(thread: Ref) -> Option<()>;
    /// The JVM is stopped, and must not be called.
    fn pause_start() -> Option<()>;
    /// As above.
    fn pause_end() -> Option<()>;
    /// The signature is such as `Ljava/util/List;`.
    fn class_load(signature: &[u8]) -> Option<()>;
    /// The bytes to load in place of those of a class of the boot loader.
    fn boot_class_file(name: &[u8], bytes: &[u8]) -> Option<Vec<u8>>;
    /// The same for a class of any loader that is being retransformed.
    fn retransformed_class_file(name: &[u8], bytes: &[u8]) -> Option<Vec<u8>>;
    fn class_prepare(class: Class) -> Option<()>;
    fn heap_exhausted() -> Option<()>;
    fn routine(name: &[u8], address: usize, length: i32) -> Option<()>;
}

static COLLECTIONS: AtomicU64 = AtomicU64::new(0);
static COUNTS_COLLECTIONS: AtomicBool = AtomicBool::new(false);

/// Every cycle that can unload a class begins with a pause. `None` while pauses are not listened to.
pub(super) fn collections_begun() -> Option<u64> {
    COUNTS_COLLECTIONS.load(SeqCst).then(|| COLLECTIONS.load(SeqCst))
}

pub(super) fn note_redefinition() {
    COLLECTIONS.fetch_add(1, SeqCst);
}

/// [`Event::ClassFile`] is on for as long as one of these lives. Meanwhile the JVM loads classes more slowly.
pub struct ClassFiles(Jvmti);

static CLASS_FILE_LISTENERS: Mutex<usize> = Mutex::new(0);

impl Drop for ClassFiles {
    fn drop(&mut self) {
        let mut listeners = lock(&CLASS_FILE_LISTENERS);
        *listeners -= 1;
        self.0.switch(Event::ClassFile, *listeners > 0);
    }
}

impl Jvmti {
    pub fn listen_to_class_files(self) -> ClassFiles {
        let mut listeners = lock(&CLASS_FILE_LISTENERS);
        *listeners += 1;
        self.switch(Event::ClassFile, true);
        ClassFiles(self)
    }

    /// Each event still has to be switched on.
    pub fn handle_events_with<H: Handler>(self) -> Option<()> {
        let callbacks = sys::jvmtiEventCallbacks {
            VMInit: Some(vm_init::<H>),
            VMDeath: Some(vm_death::<H>),
            ThreadEnd: Some(thread_end::<H>),
            VirtualThreadStart: Some(virtual_thread_start::<H>),
            GarbageCollectionStart: Some(pause_start::<H>),
            GarbageCollectionFinish: Some(pause_end::<H>),
            ClassLoad: Some(class_load::<H>),
            ClassPrepare: Some(class_prepare::<H>),
            ResourceExhausted: Some(heap_exhausted::<H>),
            ClassFileLoadHook: Some(class_file::<H>),
            DynamicCodeGenerated: Some(routine::<H>),
            ..Default::default()
        };
        // SAFETY: the JVM copies as much of the table as it knows.
        succeeded(unsafe { call!(self.0, SetEventCallbacks, &callbacks, size_of_val(&callbacks) as i32) })
    }

    /// `None` for an event that this JVM does not have.
    pub fn switch(self, event: Event, on: bool) -> Option<()> {
        let mode = if on { sys::JVMTI_ENABLE } else { sys::JVMTI_DISABLE };
        if event == Event::PauseStart {
            COUNTS_COLLECTIONS.store(false, SeqCst);
            // Any may pass unseen from here on.
            COLLECTIONS.fetch_add(1, SeqCst);
        }
        // SAFETY: null means all threads.
        succeeded(unsafe { call!(self.0, SetEventNotificationMode, mode, event as u32, null_mut()) })?;
        COUNTS_COLLECTIONS.fetch_or(on && event == Event::PauseStart, SeqCst);
        Some(())
    }

    /// Sends [`Event::Routine`] for each routine that the JVM has generated so far.
    pub fn list_routines(self) -> Option<()> {
        self.switch(Event::Routine, true)?;
        // SAFETY: it takes no pointer.
        let listed = succeeded(unsafe { call!(self.0, GenerateEvents, Event::Routine as u32) });
        self.switch(Event::Routine, false).and(listed)
    }
}

type Env = *mut sys::jvmtiEnv;
type JniEnv = *mut sys::JNIEnv;

unsafe extern "C" fn vm_init<H: Handler>(_: Env, _: JniEnv, _: sys::jthread) {
    without_panic(H::vm_init);
}

unsafe extern "C" fn vm_death<H: Handler>(_: Env, _: JniEnv) {
    without_panic(H::vm_death);
}

unsafe extern "C" fn thread_end<H: Handler>(_: Env, _: JniEnv, thread: sys::jthread) {
    // SAFETY: the reference lives through this call.
    without_panic(|| H::thread_end(unsafe { Ref::new(thread) }?));
}

unsafe extern "C" fn virtual_thread_start<H: Handler>(_: Env, _: JniEnv, thread: sys::jthread) {
    // SAFETY: the reference lives through this call.
    without_panic(|| H::virtual_thread_start(unsafe { Ref::new(thread) }?));
}

unsafe extern "C" fn pause_start<H: Handler>(_: Env) {
    COLLECTIONS.fetch_add(1, SeqCst);
    without_panic(H::pause_start);
}

unsafe extern "C" fn pause_end<H: Handler>(_: Env) {
    without_panic(H::pause_end);
}

unsafe extern "C" fn heap_exhausted<H: Handler>(
    _: Env,
    _: JniEnv,
    flags: i32,
    _: *const c_void,
    _: *const c_char,
) {
    /// `JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP`. The event is also sent for class metadata and for threads.
    const JAVA_HEAP: i32 = 2;
    without_panic(|| (flags & JAVA_HEAP != 0).then(H::heap_exhausted)?);
}

unsafe extern "C" fn class_load<H: Handler>(env: Env, _: JniEnv, _: sys::jthread, class: sys::jclass) {
    // SAFETY: the reference lives through this call.
    without_panic(|| H::class_load(&Jvmti(env).signature(unsafe { Ref::new(class) }?)?));
}

unsafe extern "C" fn class_prepare<H: Handler>(_: Env, _: JniEnv, _: sys::jthread, class: sys::jclass) {
    // SAFETY: the reference lives through this call.
    without_panic(|| H::class_prepare(Class(unsafe { Ref::new(class) }?)));
}

unsafe extern "C" fn class_file<H: Handler>(
    env: Env,
    _: JniEnv,
    redefined: sys::jclass,
    loader: sys::jobject,
    name: *const c_char,
    _: sys::jobject,
    length: i32,
    bytes: *const u8,
    new_length: *mut i32,
    new_bytes: *mut *mut u8,
) {
    let rewrite = match (redefined.is_null(), loader.is_null()) {
        _ if name.is_null() => return,
        (false, _) => H::retransformed_class_file,
        (true, true) => H::boot_class_file,
        (true, false) => return,
    };
    // SAFETY: the name and the bytes live through this call, and the JVM frees the new bytes.
    without_panic(|| unsafe {
        let old = std::slice::from_raw_parts(bytes, usize::try_from(length).ok()?);
        let (new, mut copy) = (rewrite(CStr::from_ptr(name).to_bytes(), old)?, null_mut());
        succeeded(call!(env, Allocate, new.len() as _, &mut copy))?;
        copy.copy_from_nonoverlapping(new.as_ptr(), new.len());
        (*new_length, *new_bytes) = (new.len() as i32, copy);
        Some(())
    });
}

unsafe extern "C" fn routine<H: Handler>(_: Env, name: *const c_char, address: *const c_void, length: i32) {
    // SAFETY: the name lives through this call.
    let name = (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) });
    without_panic(|| H::routine(name?.to_bytes(), address as usize, length));
}
