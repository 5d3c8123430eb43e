//! Keeps JFR from fixing the JVM's default time zone.
//!
//! The JVM reads `user.timezone` once, when the zone is first needed. JFR needs it to name its files, so a program that
//! set the property afterwards would be ignored. So JFR's classes are made to ask a clock of ours, which is in UTC.

use std::ffi::CStr;
use std::sync::OnceLock;

use super::super::class_file::{self, StaticMethod};
use super::super::jvm::Jni;

/// Every module can read this package.
const CLOCK: &CStr = c"java/time/HotseamClock";

/// Each method that reads the default zone, and the one that does the same for a given zone.
const READERS: [(StaticMethod, StaticMethod); 4] = [
    (
        ["java/time/LocalDateTime", "now", "()Ljava/time/LocalDateTime;"],
        ["java/time/LocalDateTime", "now", "(Ljava/time/ZoneId;)Ljava/time/LocalDateTime;"],
    ),
    (
        ["java/time/ZonedDateTime", "now", "()Ljava/time/ZonedDateTime;"],
        ["java/time/ZonedDateTime", "now", "(Ljava/time/ZoneId;)Ljava/time/ZonedDateTime;"],
    ),
    (
        ["java/util/TimeZone", "getDefault", "()Ljava/util/TimeZone;"],
        ["java/util/TimeZone", "getTimeZone", "(Ljava/time/ZoneId;)Ljava/util/TimeZone;"],
    ),
    (
        ["java/time/ZoneId", "systemDefault", "()Ljava/time/ZoneId;"],
        ["java/time/ZoneOffset", "from", "(Ljava/time/temporal/TemporalAccessor;)Ljava/time/ZoneOffset;"],
    ),
];

/// Says whether the JVM has the clock.
pub fn define_clock(jni: &Jni) -> bool {
    static IS_DEFINED: OnceLock<bool> = OnceLock::new();
    *IS_DEFINED.get_or_init(|| {
        let utc = ["java/time/ZoneOffset", "UTC", "Ljava/time/ZoneOffset;"];
        jni.define_boot_class(CLOCK, &class_file::forwarding_class(CLOCK.to_bytes(), utc, &READERS)).is_some()
    })
}

/// `None` for a class that is to stay as it is.
pub fn rewrite(name: &[u8], bytes: &[u8]) -> Option<Vec<u8>> {
    name.starts_with(b"jdk/jfr/internal/").then_some(())?;
    class_file::with_calls_moved(bytes, &READERS.map(|(reader, _)| reader), CLOCK.to_bytes())
}
