//! The addresses of the JVM's own routines, such as its array copies, by which `run --native` names perf's samples.

use std::ffi::{CStr, c_char};
use std::path::Path;
use std::sync::Mutex;

use crate::add_line;
use crate::jvmti::Jvmti;

static TEXT: Mutex<Vec<u8>> = Mutex::new(Vec::new());

extern "C" fn generated(_: Jvmti, name: *const c_char, address: usize, length: i32) {
    if let Some(mut text) = TEXT.lock().ok().filter(|_| !name.is_null()) {
        // SAFETY: the JVM passes a C string that lives through this call.
        add_line(
            &mut text,
            format_args!("{address:x}\t{length:x}"),
            &[unsafe { CStr::from_ptr(name) }.to_bytes()],
        );
    }
}

/// `jvmti` gives an environment that listens to nothing else.
pub fn write_if_wanted(jvmti: impl FnOnce() -> Option<Jvmti>) -> Option<()> {
    let folder = std::env::var_os("HOTSEAM_ROUTINES_INTO")?;
    jvmti()?.list_routines(generated)?;
    std::fs::write(
        Path::new(&folder).join(format!("routines-pid{}.txt", std::process::id())),
        &*TEXT.lock().ok()?,
    )
    .ok()
}
