//! A JVMTI environment: its capabilities, the memory that it hands out, and what it says of threads.

use std::ffi::{CStr, c_char};
use std::ops::Deref;
use std::ptr::null_mut;

use super::jni::{Jni, Local, Ref, Vm};
use super::sys;

/// It is never disposed of, so that callbacks under way and later attaches can use it.
#[derive(Clone, Copy)]
pub struct Jvmti(pub(super) *mut sys::jvmtiEnv);

// SAFETY: any thread may use a JVMTI environment.
unsafe impl Send for Jvmti {}
// SAFETY: as above.
unsafe impl Sync for Jvmti {}

/// `None` for any error.
pub(super) fn succeeded(error: sys::jvmtiError) -> Option<()> {
    (error == sys::JVMTI_ERROR_NONE).then_some(())
}

/// An array that the JVM allocated. Dropping it frees it.
pub struct Allocated<T> {
    jvmti: Jvmti,
    items: *mut T,
    count: usize,
}

impl<T> Deref for Allocated<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the JVM returned that many items, and they are freed only on drop.
        if self.items.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(self.items, self.count) } }
    }
}

impl<T> Drop for Allocated<T> {
    fn drop(&mut self) {
        // SAFETY: it is owned here, and null is allowed.
        unsafe { call!(self.jvmti.0, Deallocate, self.items.cast()) };
    }
}

pub struct ThreadInfo<'j> {
    pub name: Vec<u8>,
    /// A thread that has ended has none.
    pub group: Option<Local<'j>>,
    pub is_daemon: bool,
}

#[derive(Clone, Copy, Default)]
pub struct ThreadState(pub(super) i32);

impl ThreadState {
    fn has(self, bit: u32) -> bool {
        self.0 as u32 & bit != 0
    }

    pub fn is_alive(self) -> bool {
        self.has(sys::JVMTI_THREAD_STATE_ALIVE)
    }

    pub fn is_blocked(self) -> bool {
        self.has(sys::JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
    }

    pub fn is_sleeping(self) -> bool {
        self.has(sys::JVMTI_THREAD_STATE_SLEEPING)
    }

    pub fn is_waiting(self) -> bool {
        self.has(sys::JVMTI_THREAD_STATE_WAITING)
    }

    pub fn is_parked(self) -> bool {
        self.has(sys::JVMTI_THREAD_STATE_PARKED)
    }

    pub fn is_in_native(self) -> bool {
        self.has(sys::JVMTI_THREAD_STATE_IN_NATIVE)
    }
}

impl Jvmti {
    /// Each call makes another environment.
    pub fn new(vm: Vm) -> Option<Self> {
        vm.environment(sys::JVMTI_VERSION_1_2 as i32).map(Self)
    }

    /// # Safety
    /// `items` is null or holds `count` items that this environment allocated, and nothing else frees them.
    pub(super) unsafe fn own<T>(self, items: *mut T, count: i32) -> Allocated<T> {
        Allocated { jvmti: self, items, count: count.max(0) as usize }
    }

    /// # Safety
    /// As for [`Self::own`], with a C string.
    pub(super) unsafe fn own_text(self, text: *mut c_char) -> Vec<u8> {
        // SAFETY: as the caller promises.
        unsafe {
            let length = if text.is_null() { 0 } else { CStr::from_ptr(text).count_bytes() };
            self.own(text.cast::<u8>(), length as i32).to_vec()
        }
    }

    /// # Safety
    /// As for [`Self::own`], with new local references.
    pub(super) unsafe fn own_objects(
        self,
        jni: &Jni,
        objects: *mut sys::jobject,
        count: i32,
    ) -> Vec<Local<'_>> {
        jni.expect_locals(count as usize);
        // SAFETY: as the caller promises.
        unsafe { self.own(objects, count).iter().filter_map(|&object| jni.own(object)).collect() }
    }

    /// From JDK 11 on it is the JDK's version, and 1 before.
    pub fn jdk(self) -> i32 {
        let mut version = 0;
        // SAFETY: the JVM writes one number.
        unsafe { call!(self.0, GetVersionNumber, &mut version) };
        version >> 16 & 0xfff
    }

    pub fn cores(self) -> Option<i32> {
        let mut cores = 0;
        // SAFETY: the JVM writes one number.
        succeeded(unsafe { call!(self.0, GetAvailableProcessors, &mut cores) }).map(|()| cores)
    }

    pub fn system_property(self, name: &CStr) -> Option<Vec<u8>> {
        let mut value = null_mut();
        // SAFETY: the JVM allocates a C string.
        unsafe {
            succeeded(call!(self.0, GetSystemProperty, name.as_ptr(), &mut value))
                .map(|()| self.own_text(value))
        }
    }

    fn add_capabilities(self, choose: impl FnOnce(&mut sys::jvmtiCapabilities)) -> Option<()> {
        let mut wanted = sys::jvmtiCapabilities::default();
        choose(&mut wanted);
        // SAFETY: the JVM only reads it.
        succeeded(unsafe { call!(self.0, AddCapabilities, &wanted) })
    }

    pub fn add_capabilities_to_sample(self) -> Option<()> {
        if self.jdk() >= 21 {
            self.add_capabilities(|wanted| wanted.set_can_support_virtual_threads(1));
        }
        self.add_capabilities(|wanted| {
            wanted.set_can_get_bytecodes(1);
            wanted.set_can_get_constant_pool(1);
            wanted.set_can_get_line_numbers(1);
            wanted.set_can_get_source_file_name(1);
            wanted.set_can_get_current_thread_cpu_time(1);
            wanted.set_can_get_thread_cpu_time(1);
            wanted.set_can_generate_garbage_collection_events(1);
            wanted.set_can_generate_resource_exhaustion_heap_events(1);
        })
    }

    pub fn add_capability_to_retransform(self) -> Option<()> {
        self.add_capabilities(|wanted| wanted.set_can_retransform_classes(1))
    }

    pub fn add_capabilities_to_hook(self) -> Option<()> {
        self.add_capability_to_retransform()?;
        self.add_capabilities(|wanted| wanted.set_can_tag_objects(1))
    }

    /// Such as `Ljava/util/List;`.
    pub(super) fn signature(self, class: Ref) -> Option<Vec<u8>> {
        let mut text = null_mut();
        // SAFETY: the JVM checks that it is a class, and allocates a C string.
        unsafe {
            succeeded(call!(self.0, GetClassSignature, class.raw(), &mut text, null_mut()))
                .map(|()| self.own_text(text))
        }
    }

    pub fn system_thread_group(self, jni: &Jni) -> Option<Local<'_>> {
        let (mut count, mut groups) = (0, null_mut());
        // SAFETY: the JVM allocates an array of new references.
        unsafe {
            succeeded(call!(self.0, GetTopThreadGroups, &mut count, &mut groups))?;
            self.own_objects(jni, groups, count).into_iter().next()
        }
    }

    /// On a carrier, that is the virtual thread that it runs.
    pub fn current_thread(self, jni: &Jni) -> Option<Local<'_>> {
        let mut thread = null_mut();
        // SAFETY: the JVM returns a new reference.
        unsafe { succeeded(call!(self.0, GetCurrentThread, &mut thread)).and_then(|()| jni.own(thread)) }
    }

    /// It says yes where it cannot tell.
    pub(super) fn is_on_virtual_thread(self, jni: &Jni) -> bool {
        // SAFETY: the table has this entry from JDK 21 on.
        let is_virtual =
            |thread: Local| unsafe { call!(jni.env, IsVirtualThread, thread.borrow().raw()) != 0 };
        self.jdk() >= 21 && self.current_thread(jni).is_none_or(is_virtual)
    }

    pub fn platform_threads(self, jni: &Jni) -> Option<Vec<Local<'_>>> {
        let (mut count, mut threads) = (0, null_mut());
        // SAFETY: the JVM allocates an array of new references.
        unsafe {
            succeeded(call!(self.0, GetAllThreads, &mut count, &mut threads))?;
            Some(self.own_objects(jni, threads, count))
        }
    }

    pub fn thread_info<'j>(self, jni: &'j Jni, thread: Ref) -> Option<ThreadInfo<'j>> {
        let mut info = sys::jvmtiThreadInfo::default();
        // SAFETY: the JVM checks that it is a thread, and returns a C string and two new references.
        unsafe {
            succeeded(call!(self.0, GetThreadInfo, thread.raw(), &mut info))?;
            drop(jni.own(info.context_class_loader));
            Some(ThreadInfo {
                name: self.own_text(info.name),
                group: jni.own(info.thread_group),
                is_daemon: info.is_daemon != 0,
            })
        }
    }

    pub fn thread_state(self, thread: Ref) -> Option<ThreadState> {
        let mut state = 0;
        // SAFETY: the JVM checks that it is a thread, and writes one number.
        succeeded(unsafe { call!(self.0, GetThreadState, thread.raw(), &mut state) })
            .map(|()| ThreadState(state))
    }

    pub fn cpu_ns(self, thread: Ref) -> Option<i64> {
        let mut time = 0;
        // SAFETY: the JVM checks that it is a thread, and writes one number.
        succeeded(unsafe { call!(self.0, GetThreadCpuTime, thread.raw(), &mut time) }).map(|()| time)
    }

    pub fn own_cpu_ns(self) -> Option<i64> {
        let mut time = 0;
        // SAFETY: the JVM writes one number.
        succeeded(unsafe { call!(self.0, GetCurrentThreadCpuTime, &mut time) }).map(|()| time)
    }
}
