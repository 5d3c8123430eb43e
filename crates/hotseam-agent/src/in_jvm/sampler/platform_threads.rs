//! The platform threads that may be asked about.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard};

use super::super::jvm::{Java, Jni, Jvmti, Local, Ref, lock};

/// The threads that have begun to end and may still be in the JVM's list, by Java's id.
static ENDING: Mutex<BTreeSet<i64>> = Mutex::new(BTreeSet::new());

/// An older JDK may crash if it is asked about a thread that is ending. A newer one does not, and there the event would
/// slow every switch of a virtual thread.
pub fn needs_thread_ends(jvmti: Jvmti) -> bool {
    jvmti.jdk() < 21
}

pub fn ended(java: &Java, jni: &Jni, thread: Ref) -> Option<()> {
    let id = java.thread_id(jni, thread)?;
    lock(&ENDING).insert(id);
    Some(())
}

/// Where that matters, none of these threads can end while this lives.
pub struct PlatformThreads<'j> {
    threads: Vec<(i64, Local<'j>)>,
    ending: MutexGuard<'static, BTreeSet<i64>>,
}

impl<'j> PlatformThreads<'j> {
    pub fn hold(jvmti: Jvmti, java: &Java, jni: &'j Jni) -> Option<Self> {
        let mut ending = lock(&ENDING);
        let with_id = |thread: Local<'j>| Some((java.thread_id(jni, thread.borrow())?, thread));
        let mut threads = Vec::from_iter(jvmti.platform_threads(jni)?.into_iter().filter_map(with_id));
        *ending = threads.extract_if(.., |(id, _)| ending.contains(id)).map(|(id, _)| id).collect();
        Some(Self { threads, ending })
    }

    /// The CPU time of the threads that have started since these were listed.
    pub fn cpu_ns_of_newer(&self, jvmti: Jvmti, java: &Java, jni: &Jni) -> i64 {
        let older = BTreeSet::from_iter(self.threads.iter().map(|(id, _)| id).chain(&*self.ending));
        let threads = jvmti.platform_threads(jni).unwrap_or_default();
        let newer = threads
            .iter()
            .filter(|thread| java.thread_id(jni, thread.borrow()).is_some_and(|id| !older.contains(&id)));
        newer.filter_map(|thread| jvmti.cpu_ns(thread.borrow())).sum()
    }

    /// JVMTI must not be asked about them afterwards, and Java code may be.
    pub fn let_them_end(self) -> Vec<(i64, Local<'j>)> {
        self.threads
    }

    pub fn iter(&self) -> impl Iterator<Item = (i64, Ref<'_>)> {
        self.threads.iter().map(|(id, thread)| (*id, thread.borrow()))
    }
}
