//! Preloaded into every process of a run, where it does nothing unless the process is one of the JDK's launchers.
//!
//! `java`, `javac`, `keytool` and the rest all call `JLI_Launch`. This library stands in for that function, and lets the
//! agent edit the arguments. It needs no other library and runs nothing as it loads, so any C library can load it.
#![cfg_attr(panic = "abort", no_std)]
#![cfg(target_os = "linux")]

use core::ffi::{CStr, c_char, c_int, c_void};
use core::mem::transmute;

type Text = *const c_char;
type Words = *const Text;
type Launch = unsafe extern "C" fn(
    c_int,
    Words,
    c_int,
    Words,
    c_int,
    Words,
    Text,
    Text,
    Text,
    Text,
    u8,
    u8,
    u8,
    i32,
) -> c_int;
/// The agent's `hotseam_edit_arguments`.
type Edit = unsafe extern "C" fn(*mut c_int, *mut Words, Text, bool);

const RTLD_NEXT: *mut c_void = -1_isize as _;
const RTLD_LAZY: c_int = 1;
const RTLD_NOW: c_int = 2;
const RTLD_NOLOAD: c_int = 4;

// Weak, since a process may lack them and still has to start. A launcher has them all.
core::arch::global_asm!(".weak dlopen", ".weak dlsym", ".weak getenv");
unsafe extern "C" {
    fn dlopen(path: Text, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: Text) -> *mut c_void;
    fn getenv(name: Text) -> Text;
}

/// # Safety
/// The arguments are those that a launcher passes to the JDK's function of this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn JLI_Launch(
    mut count: c_int,
    mut arguments: Words,
    tool_count: c_int,
    tool_arguments: Words,
    class_path_count: c_int,
    class_path: Words,
    version: Text,
    short_version: Text,
    program: Text,
    launcher: Text,
    is_tool: u8,
    expands_wildcards: u8,
    has_no_console: u8,
    ergonomics: i32,
) -> c_int {
    // SAFETY: each symbol is called with the signature that its library gives it, and null becomes `None`.
    unsafe {
        let agent = function_in(getenv(c"HOTSEAM_AGENT".as_ptr()), RTLD_NOW, c"hotseam_edit_arguments");
        if let Some(edit) = transmute::<*mut c_void, Option<Edit>>(agent) {
            edit(&mut count, &mut arguments, version, is_tool != 0);
        }
        let mut next = dlsym(RTLD_NEXT, c"JLI_Launch".as_ptr());
        if next.is_null() {
            // The caller is a plug-in, whose libraries are not among the program's.
            next = function_in(c"libjli.so".as_ptr(), RTLD_LAZY | RTLD_NOLOAD, c"JLI_Launch");
        }
        let Some(launch) = transmute::<*mut c_void, Option<Launch>>(next) else { return 1 };
        launch(
            count,
            arguments,
            tool_count,
            tool_arguments,
            class_path_count,
            class_path,
            version,
            short_version,
            program,
            launcher,
            is_tool,
            expands_wildcards,
            has_no_console,
            ergonomics,
        )
    }
}

/// Null if there is no such library or function.
unsafe fn function_in(path: Text, flags: c_int, name: &CStr) -> *mut c_void {
    // SAFETY: `path` is null or a C string.
    unsafe {
        let library = if path.is_null() { core::ptr::null_mut() } else { dlopen(path, flags) };
        if library.is_null() { library } else { dlsym(library, name.as_ptr()) }
    }
}

/// AddressSanitizer refuses to start behind a preloaded library, which might replace `malloc`. This one does not.
#[unsafe(no_mangle)]
pub extern "C" fn __asan_default_options() -> Text {
    c"verify_asan_link_order=0".as_ptr()
}

#[cfg(panic = "abort")]
#[panic_handler]
fn never_called(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
