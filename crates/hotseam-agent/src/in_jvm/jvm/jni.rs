//! The JVM, a thread's JNI environment, and references to objects.

use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::ptr::{NonNull, null_mut};
use std::sync::OnceLock;

use super::sys;

const JNI_VERSION: i32 = sys::JNI_VERSION_1_8 as i32;

#[derive(Clone, Copy)]
pub struct Vm(*mut sys::JavaVM);

// SAFETY: any thread may use a `JavaVM`, and it lives as long as the process.
unsafe impl Send for Vm {}
// SAFETY: as above.
unsafe impl Sync for Vm {}

/// A process has only one.
static THE_VM: OnceLock<Vm> = OnceLock::new();

impl Vm {
    /// # Safety
    /// It points to a `JavaVM`.
    pub unsafe fn new(pointer: *mut c_void) -> Self {
        *THE_VM.get_or_init(|| Self(pointer.cast()))
    }

    /// A JNI or a JVMTI environment, as the version says.
    pub(super) fn environment<E>(self, version: i32) -> Option<*mut E> {
        let mut env = null_mut();
        // SAFETY: the JVM writes one pointer.
        (unsafe { call!(self.0, GetEnv, &mut env, version) } == 0).then_some(env.cast())
    }

    /// `None` on a thread that the JVM does not know.
    pub fn with_current_thread<T>(self, work: impl FnOnce(&Jni) -> T) -> Option<T> {
        Some(work(&Jni { env: self.environment(JNI_VERSION)?, vm: self }))
    }

    /// Makes this thread a daemon thread of the JVM for the length of `work`. `None` if the JVM knows it already.
    pub fn attached<T>(self, name: &CStr, group: &Global, work: impl FnOnce(&Jni) -> T) -> Option<T> {
        struct Detach(Vm);
        impl Drop for Detach {
            fn drop(&mut self) {
                // SAFETY: the thread's environment is no longer borrowed.
                unsafe { call!(self.0.0, DetachCurrentThread) };
            }
        }
        self.with_current_thread(|_| ()).is_none().then_some(())?;
        let name = name.as_ptr().cast_mut();
        let mut arguments = sys::JavaVMAttachArgs { version: JNI_VERSION, name, group: group.borrow().raw() };
        // SAFETY: the JVM only reads the arguments, and writes one pointer.
        let status = unsafe {
            call!(self.0, AttachCurrentThreadAsDaemon, &mut null_mut(), (&raw mut arguments).cast())
        };
        let _detach = (status == 0).then(|| Detach(self))?;
        self.with_current_thread(work)
    }
}

/// The environment of the current thread. It is only ever lent, and cannot pass to another thread.
pub struct Jni {
    pub(super) env: *mut sys::JNIEnv,
    vm: Vm,
}

impl Jni {
    /// # Safety
    /// `env` is this thread's, and the result does not outlive the call that it was passed to.
    pub(super) unsafe fn of(env: *mut sys::JNIEnv) -> Option<Self> {
        Some(Self { env, vm: *THE_VM.get()? })
    }

    /// # Safety
    /// `raw` is null or a local reference of this thread that nothing else frees.
    pub(super) unsafe fn own(&self, raw: sys::jobject) -> Option<Local<'_>> {
        Some(Local { raw: NonNull::new(raw)?, jni: self })
    }

    /// Clears any exception. `None` if there was one.
    pub(super) fn unless_thrown<T>(&self, result: T) -> Option<T> {
        // SAFETY: both may be called while an exception is pending.
        unsafe {
            if call!(self.env, ExceptionCheck) == 0 {
                return Some(result);
            }
            call!(self.env, ExceptionClear);
        }
        None
    }

    /// `-Xcheck:jni` complains of more local references than were announced.
    pub fn expect_locals(&self, count: usize) {
        // SAFETY: it takes no pointer.
        self.unless_thrown(unsafe { call!(self.env, EnsureLocalCapacity, count as i32 + 32) });
    }

    pub fn keep(&self, object: Ref) -> Option<Global> {
        // SAFETY: a `Ref` is a live reference.
        let raw = unsafe { call!(self.env, NewGlobalRef, object.raw()) };
        Some(Global { raw: NonNull::new(raw)?, vm: self.vm })
    }

    /// It does not keep the object alive.
    pub fn remember(&self, object: Ref) -> Option<Weak> {
        // SAFETY: a `Ref` is a live reference.
        let raw = self.unless_thrown(unsafe { call!(self.env, NewWeakGlobalRef, object.raw()) })?;
        Some(Weak { raw: NonNull::new(raw)?, vm: self.vm })
    }

    /// `None` once the object is gone.
    pub fn recall(&self, weak: &Weak) -> Option<Local<'_>> {
        // SAFETY: a weak reference may be passed, and the result is a new one.
        unsafe { self.own(call!(self.env, NewLocalRef, weak.raw.as_ptr())) }
    }

    pub fn is_remembered_in(&self, object: Ref, weak: &Weak) -> bool {
        // SAFETY: both are live references, and a weak one may be compared.
        unsafe { call!(self.env, IsSameObject, object.raw(), weak.raw.as_ptr()) != 0 }
    }

    pub fn is_same(&self, one: Ref, other: Ref) -> bool {
        // SAFETY: a `Ref` is a live reference.
        unsafe { call!(self.env, IsSameObject, one.raw(), other.raw()) != 0 }
    }

    pub(super) fn is_instance(&self, object: Ref, class: Ref) -> bool {
        // SAFETY: a `Ref` is a live reference, and callers in this module pass a class.
        unsafe { call!(self.env, IsInstanceOf, object.raw(), class.raw()) != 0 }
    }

    pub(super) fn class_of(&self, object: Ref) -> Option<Local<'_>> {
        // SAFETY: a `Ref` is a live reference, and the result is a new one.
        unsafe { self.own(call!(self.env, GetObjectClass, object.raw())) }
    }

    pub(super) fn string(&self, text: &CStr) -> Option<Local<'_>> {
        // SAFETY: the JVM copies the text, and the result is a new reference.
        unsafe { self.own(self.unless_thrown(call!(self.env, NewStringUTF, text.as_ptr()))?) }
    }

    /// # Safety
    /// The object is a `String`.
    pub(super) unsafe fn text_of(&self, string: Ref) -> Option<Vec<u8>> {
        // SAFETY: the JVM returns null or a C string, which lives until it is released.
        unsafe {
            let text = self.unless_thrown(call!(self.env, GetStringUTFChars, string.raw(), null_mut()))?;
            let copy = (!text.is_null()).then(|| CStr::from_ptr(text).to_bytes().to_vec())?;
            call!(self.env, ReleaseStringUTFChars, string.raw(), text);
            Some(copy)
        }
    }

    pub fn define_boot_class(&self, name: &CStr, bytes: &[u8]) -> Option<Local<'_>> {
        let (start, length) = (bytes.as_ptr().cast(), bytes.len() as i32);
        // SAFETY: the JVM copies the name and the bytes, and the result is a new reference.
        unsafe {
            let class =
                self.unless_thrown(call!(self.env, DefineClass, name.as_ptr(), null_mut(), start, length));
            class.and_then(|class| self.own(class))
        }
    }
}

/// A reference that is live for `'r`, on this thread.
#[derive(Clone, Copy)]
pub struct Ref<'r>(NonNull<sys::_jobject>, PhantomData<&'r ()>);

impl Ref<'_> {
    /// # Safety
    /// `raw` is null, or stays live for the lifetime that the caller chooses.
    pub(super) unsafe fn new(raw: sys::jobject) -> Option<Self> {
        Some(Self(NonNull::new(raw)?, PhantomData))
    }

    pub(super) fn raw(self) -> sys::jobject {
        self.0.as_ptr()
    }
}

pub struct Local<'j> {
    raw: NonNull<sys::_jobject>,
    jni: &'j Jni,
}

impl Local<'_> {
    pub fn borrow(&self) -> Ref<'_> {
        Ref(self.raw, PhantomData)
    }
}

impl Drop for Local<'_> {
    fn drop(&mut self) {
        // SAFETY: it is owned here, and its environment is still lent.
        unsafe { call!(self.jni.env, DeleteLocalRef, self.raw.as_ptr()) };
    }
}

pub struct Global {
    raw: NonNull<sys::_jobject>,
    vm: Vm,
}

// SAFETY: any thread may use a global reference.
unsafe impl Send for Global {}
// SAFETY: as above.
unsafe impl Sync for Global {}

impl Global {
    pub fn borrow(&self) -> Ref<'_> {
        Ref(self.raw, PhantomData)
    }
}

impl Drop for Global {
    /// A thread that the JVM does not know cannot free it.
    fn drop(&mut self) {
        // SAFETY: it is owned here.
        self.vm.with_current_thread(|jni| unsafe { call!(jni.env, DeleteGlobalRef, self.raw.as_ptr()) });
    }
}

pub struct Weak {
    raw: NonNull<sys::_jobject>,
    vm: Vm,
}

// SAFETY: any thread may use a weak global reference.
unsafe impl Send for Weak {}
// SAFETY: as above.
unsafe impl Sync for Weak {}

impl Drop for Weak {
    fn drop(&mut self) {
        // SAFETY: it is owned here.
        self.vm.with_current_thread(|jni| unsafe { call!(jni.env, DeleteWeakGlobalRef, self.raw.as_ptr()) });
    }
}
