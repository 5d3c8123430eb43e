//! The part of hotseam that runs inside a JVM, and what hotseam shares with it.
//!
//! hotseam's build script builds this crate as a shared library, which is loaded into JVMs as a JVMTI agent. It samples
//! every thread, and starts JFR once the JVM has lived long enough to be worth that. Whatever goes wrong, it stops and
//! leaves the JVM alone. hotseam links the crate too, for the public modules. They are no stable interface.

#[cfg(unix)]
pub mod attach_socket;
#[cfg(unix)]
pub mod commands;
#[cfg(target_os = "linux")]
mod in_jvm;
pub mod plan;
