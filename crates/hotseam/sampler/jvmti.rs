//! The few functions of JNI and JVMTI that the sampler calls, by their places in the specified tables.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};

const JNI_VERSION: i32 = 0x1_0008;
const JVMTI_VERSION: i32 = 0x3001_0200;
/// Bytecodes, source files, line numbers, the CPU time of this and of other threads, and constant pools.
const CAPABILITIES: u64 = 1 << 3 | 1 << 11 | 1 << 12 | 1 << 22 | 1 << 23 | 1 << 35;
const VIRTUAL_THREADS: u64 = 1 << 44;
const FIRST_EVENT: usize = 50;
pub const THREAD_START: usize = 52;
pub const THREAD_END: usize = 53;
const CODE_GENERATED: usize = 70;
pub const VIRTUAL_THREAD_START: usize = 87;

macro_rules! handles {
    ($($name:ident),*) => {$(
        #[repr(transparent)]
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
        pub struct $name(usize);
    )*};
}
handles!(Vm, Jni, Jvmti, Object, Method);

/// Calls the function at a place in the table of a `JavaVM`, `JNIEnv` or `jvmtiEnv`.
macro_rules! call {
    ($env:expr, $place:expr, $result:ty $(, $argument:expr => $kind:ty)*) => {{
        let (env, place): (usize, usize) = ($env.0, $place);
        // SAFETY: the JVM gave `env`, and the specifications give each place this signature.
        let function = unsafe { *(*(env as *const *const extern "C" fn(usize $(, $kind)*) -> $result)).add(place) };
        function(env $(, $argument)*)
    }};
}

/// The specification numbers JVMTI's functions from 1. `None` is any error.
macro_rules! ask {
    ($env:expr, $number:expr $(, $argument:expr => $kind:ty)*) => {
        (call!($env, $number - 1, i32 $(, $argument => $kind)*) == 0).then_some(())
    };
}

#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Frame {
    pub method: Method,
    /// The bytecode index; negative in a native method.
    pub location: i64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Line {
    pub start: i64,
    pub number: i32,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct StackInfo {
    thread: Object,
    state: i32,
    frames: *const Frame,
    count: i32,
}

#[repr(C)]
struct ThreadInfo {
    name: *mut c_char,
    priority: i32,
    is_daemon: u8,
    group_and_loader: [Object; 2],
}

pub type Callback = extern "C" fn(Jvmti, Jni, Object);

impl Vm {
    /// # Safety
    /// It points to a `JavaVM`.
    pub unsafe fn new(pointer: *mut c_void) -> Self {
        Self(pointer as usize)
    }

    fn environment(self, version: i32) -> Option<usize> {
        let mut env = 0;
        (call!(self, 6, i32, &mut env => *mut usize, version => i32) == 0).then_some(env)
    }

    pub fn jni(self) -> Option<Jni> {
        self.environment(JNI_VERSION).map(Jni)
    }

    /// `None` until the JVM has started.
    pub fn jvmti(self) -> Option<Jvmti> {
        self.environment(JVMTI_VERSION).map(Jvmti)
    }

    pub fn attach_daemon(self, name: &CStr, group: Object) -> Option<Jni> {
        #[repr(C)]
        struct Arguments(i32, *const c_char, Object);
        let (mut jni, arguments) = (Jni(0), Arguments(JNI_VERSION, name.as_ptr(), group));
        (call!(self, 7, i32, &mut jni => *mut Jni, &arguments => *const Arguments) == 0).then_some(jni)
    }

    pub fn detach(self) {
        call!(self, 5, i32);
    }
}

impl Jni {
    /// Frees the local references that `work` makes.
    pub fn scoped<T>(self, work: impl FnOnce() -> Option<T>) -> Option<T> {
        (call!(self, 19, i32, 1024 => i32) == 0).then_some(())?;
        let outcome = work();
        call!(self, 20, Object, Object(0) => Object);
        outcome
    }

    pub fn keep(self, object: Object) -> Option<Object> {
        Some(call!(self, 21, Object, object => Object)).filter(|kept| kept.0 != 0)
    }

    pub fn release(self, kept: Object) {
        call!(self, 22, (), kept => Object);
    }

    /// `java.lang.Thread`, and its `getId`.
    pub fn thread_id_method(self) -> Option<(Object, Method)> {
        let class = self.keep(call!(self, 6, Object, c"java/lang/Thread".as_ptr() => *const c_char))?;
        let (name, descriptor) = (c"getId".as_ptr(), c"()J".as_ptr());
        let method =
            call!(self, 33, Method, class => Object, name => *const c_char, descriptor => *const c_char);
        (method.0 != 0).then_some((class, method))
    }

    /// The last part of the path that a class was loaded from, or `/` for a folder. It calls only the JDK's own getters.
    pub fn code_source(self, class: Object) -> Option<Vec<u8>> {
        const GETTERS: [[&CStr; 3]; 4] = [
            [c"java/lang/Class", c"getProtectionDomain", c"()Ljava/security/ProtectionDomain;"],
            [c"java/security/ProtectionDomain", c"getCodeSource", c"()Ljava/security/CodeSource;"],
            [c"java/security/CodeSource", c"getLocation", c"()Ljava/net/URL;"],
            [c"java/net/URL", c"getPath", c"()Ljava/lang/String;"],
        ];
        let get = |object: Object, [class, name, descriptor]: &[&CStr; 3]| {
            let class =
                Some(call!(self, 6, Object, class.as_ptr() => *const c_char)).filter(|class| class.0 != 0)?;
            let method = Some(call!(self, 33, Method, class => Object, name.as_ptr() => *const c_char, descriptor.as_ptr() => *const c_char)).filter(|method| method.0 != 0)?;
            Some(call!(self, 66, Object, object => Object, class => Object, method => Method, null() => *const u64)).filter(|result| result.0 != 0)
        };
        let path = GETTERS.iter().try_fold(class, get);
        call!(self, 17, ());
        let (path, text) = (path?, call!(self, 169, *const c_char, path? => Object, null() => *const u8));
        // SAFETY: the JVM returned it as a C string, which lives until it is released below.
        let copy = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_bytes().to_vec())?;
        call!(self, 170, (), path => Object, text => *const c_char);
        let name = copy.strip_suffix(b"!/").unwrap_or(&copy).rsplit(|&byte| byte == b'/').next()?;
        Some(if name.is_empty() { b"/" } else { name }.to_vec())
    }

    /// Runs no method of a subclass, and leaves no exception behind.
    pub fn call_long(self, object: Object, (class, method): (Object, Method)) -> i64 {
        let value =
            call!(self, 84, i64, object => Object, class => Object, method => Method, null() => *const u64);
        call!(self, 17, ());
        value
    }
}

impl Jvmti {
    /// Copies an array that the JVM allocated, and frees it.
    fn take<T: Copy>(self, items: *mut T, count: i32) -> Vec<T> {
        let copy = borrowed(items, count).to_vec();
        ask!(self, 47, items => *mut T);
        copy
    }

    fn take_text(self, text: *mut c_char) -> Vec<u8> {
        // SAFETY: the JVM returned it as a C string.
        let length = if text.is_null() { 0 } else { unsafe { CStr::from_ptr(text) }.count_bytes() };
        self.take(text.cast(), length as i32)
    }

    fn list(self, number: usize) -> Option<Vec<Object>> {
        let (mut count, mut items) = (0, null_mut());
        ask!(self, number, &mut count => *mut i32, &mut items => *mut *mut Object)?;
        Some(self.take(items, count))
    }

    fn of_method<T: Copy>(self, number: usize, method: Method) -> Option<Vec<T>> {
        let (mut count, mut items) = (0, null_mut());
        ask!(self, number, method => Method, &mut count => *mut i32, &mut items => *mut *mut T)?;
        Some(self.take(items, count))
    }

    fn number(self, number: usize) -> Option<i32> {
        let mut value = 0;
        ask!(self, number, &mut value => *mut i32).map(|()| value)
    }

    /// Programs count the threads of their own group, and some wait until it has no other.
    pub fn system_thread_group(self, jni: Jni) -> Option<Object> {
        jni.keep(*self.list(13)?.first()?)
    }

    /// From JDK 11 on it is the JDK's version, and 1 before.
    pub fn jdk(self) -> i32 {
        self.number(88).map_or(0, |version| version >> 16 & 0xfff)
    }

    pub fn cores(self) -> Option<i32> {
        self.number(144)
    }

    pub fn add_capabilities(self) -> Option<()> {
        let add = |bits: u64| ask!(self, 142, &[bits, 0] => *const [u64; 2]);
        if self.jdk() >= 21 {
            add(VIRTUAL_THREADS);
        }
        add(CAPABILITIES)
    }

    /// An event that this JVM does not have is passed over.
    pub fn listen(self, callbacks: &[(usize, Callback)]) -> Option<()> {
        let mut table = [None; VIRTUAL_THREAD_START + 1 - FIRST_EVENT];
        callbacks.iter().for_each(|&(event, callback)| table[event - FIRST_EVENT] = Some(callback));
        ask!(self, 122, table.as_ptr() => *const Option<Callback>, size_of_val(&table) as i32 => i32)?;
        callbacks.iter().for_each(|&(event, _)| self.switch(event, true));
        Some(())
    }

    /// Calls back with the name, address and length of each routine that the JVM has generated so far.
    pub fn list_routines(self, callback: extern "C" fn(Self, *const c_char, usize, i32)) -> Option<()> {
        let mut table = [0; CODE_GENERATED + 1 - FIRST_EVENT];
        table[CODE_GENERATED - FIRST_EVENT] = callback as usize;
        ask!(self, 122, table.as_ptr() => *const usize, size_of_val(&table) as i32 => i32)?;
        self.switch(CODE_GENERATED, true);
        let listed = ask!(self, 123, CODE_GENERATED as i32 => i32);
        self.switch(CODE_GENERATED, false);
        listed
    }

    pub fn switch(self, event: usize, on: bool) {
        type SetEventNotificationMode = unsafe extern "C" fn(usize, i32, i32, Object, ...) -> i32;
        // SAFETY: it is the table's second function, and takes no further argument.
        unsafe {
            (*(*(self.0 as *const *const SetEventNotificationMode)).add(1))(
                self.0,
                on.into(),
                event as i32,
                Object(0),
            )
        };
    }

    pub fn platform_threads(self) -> Option<Vec<Object>> {
        self.list(4)
    }

    pub fn thread_name(self, thread: Object) -> Option<Vec<u8>> {
        let mut info =
            ThreadInfo { name: null_mut(), priority: 0, is_daemon: 0, group_and_loader: [Object(0); 2] };
        ask!(self, 9, thread => Object, &mut info => *mut ThreadInfo)?;
        Some(self.take_text(info.name))
    }

    pub fn thread_state(self, thread: Object) -> Option<i32> {
        let mut state = 0;
        ask!(self, 17, thread => Object, &mut state => *mut i32).map(|()| state)
    }

    pub fn cpu_ns(self, thread: Object) -> Option<i64> {
        let mut time = 0;
        ask!(self, 137, thread => Object, &mut time => *mut i64).map(|()| time)
    }

    pub fn own_cpu_ns(self) -> Option<i64> {
        let mut time = 0;
        ask!(self, 135, &mut time => *mut i64).map(|()| time)
    }

    /// The innermost frame first.
    pub fn stack(self, thread: Object, depth: usize) -> Option<Vec<Frame>> {
        let (mut frames, mut count) = (vec![Frame::default(); depth], 0);
        ask!(self, 104, thread => Object, 0 => i32, depth as i32 => i32, frames.as_mut_ptr() => *mut Frame, &mut count => *mut i32)?;
        frames.truncate(count as usize);
        Some(frames)
    }

    /// Each thread's state and stack at one moment. Empty if a single thread has ended.
    pub fn stacks(self, threads: &[Object], depth: usize) -> Vec<(i32, Vec<Frame>)> {
        let (mut infos, count) = (null_mut(), threads.len() as i32);
        ask!(self, 101, count => i32, threads.as_ptr() => *const Object, depth as i32 => i32, &mut infos => *mut *mut StackInfo);
        let copy = |info: &StackInfo| (info.state, borrowed(info.frames, info.count).to_vec());
        let stacks = borrowed(infos, count).iter().map(copy).collect();
        self.take(infos, 0);
        stacks
    }

    pub fn class_of(self, method: Method) -> Option<Object> {
        let mut class = Object(0);
        ask!(self, 65, method => Method, &mut class => *mut Object).map(|()| class)
    }

    /// Such as `Ljava/util/List;`.
    pub fn signature(self, class: Object) -> Option<Vec<u8>> {
        let mut text = null_mut();
        ask!(self, 48, class => Object, &mut text => *mut *mut c_char, 0 => usize)?;
        Some(self.take_text(text))
    }

    pub fn source_file(self, class: Object) -> Option<Vec<u8>> {
        let mut text = null_mut();
        ask!(self, 50, class => Object, &mut text => *mut *mut c_char)?;
        Some(self.take_text(text))
    }

    pub fn name_and_descriptor(self, method: Method) -> Option<[Vec<u8>; 2]> {
        let (mut name, mut descriptor) = (null_mut(), null_mut());
        ask!(self, 64, method => Method, &mut name => *mut *mut c_char, &mut descriptor => *mut *mut c_char, 0 => usize)?;
        Some([self.take_text(name), self.take_text(descriptor)])
    }

    pub fn lines(self, method: Method) -> Option<Vec<Line>> {
        self.of_method(70, method)
    }

    pub fn bytecodes(self, method: Method) -> Option<Vec<u8>> {
        self.of_method(75, method)
    }

    /// As in a class file, without the count.
    pub fn constant_pool(self, class: Object) -> Option<Vec<u8>> {
        let (mut entries, mut count, mut bytes) = (0, 0, null_mut());
        ask!(self, 146, class => Object, &mut entries => *mut i32, &mut count => *mut i32, &mut bytes => *mut *mut u8)?;
        Some(self.take(bytes, count))
    }
}

fn borrowed<'jvm, T>(items: *const T, count: i32) -> &'jvm [T] {
    // SAFETY: the JVM returned that many items, and each caller copies them before it frees them.
    if items.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(items, count.max(0) as usize) } }
}
