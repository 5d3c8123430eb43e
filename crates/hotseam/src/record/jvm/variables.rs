//! The environment variables from which a JVM takes options, and what hotseam adds to them.
//!
//! The agent moves these additions to the arguments of each launcher. They stay here only for a JVM that has no
//! launcher, such as one inside Python, and where nothing is preloaded.

use std::ffi::OsString;

use hotseam_agent::plan::{ADDED_TO, Plan};

use super::option_text::{quote, split};
use crate::record::Options;

/// Every JVM reads it, however it was started.
pub const TOOL_OPTIONS: &str = "JAVA_TOOL_OPTIONS";
/// Read by the `java` launcher from JDK 9 on, and so never by JDK 8.
pub const LAUNCHER_OPTIONS: &str = "JDK_JAVA_OPTIONS";
/// The one variable whose options outrank a JVM's command line.
pub const OVERRIDING_OPTIONS: &str = "_JAVA_OPTIONS";

/// JDK 8 reads no more of a variable, and drops the rest without a word.
const MOST_BYTES_ON_JDK_8: usize = 1023;
const MOST_OPTIONS_ON_JDK_8: usize = 64;

/// The variable with our options, and the one that tells the agent which they are.
pub fn with_options_of(plan: &Plan, options: &Options) -> [(String, OsString); 2] {
    let [before, after] = [&plan.default_options, &plan.extra_options]
        .map(|ours| Vec::from_iter(ours.iter().map(|one| quote(one))));
    // The last of two options wins.
    let value = |name| {
        let theirs = options.variable(name).filter(|text| !text.is_empty());
        Vec::from_iter(
            before.iter().map(OsString::from).chain(theirs).chain(after.iter().map(OsString::from)),
        )
        .join(" ".as_ref())
    };
    let crowds_theirs_out =
        fits_jdk_8(&options.variable(TOOL_OPTIONS).unwrap_or_default()) && !fits_jdk_8(&value(TOOL_OPTIONS));
    let name = if crowds_theirs_out { OVERRIDING_OPTIONS } else { TOOL_OPTIONS };
    [
        (name.into(), value(name)),
        (format!("{ADDED_TO}{name}"), [&before[..], &after].concat().join("\n").into()),
    ]
}

fn fits_jdk_8(text: &OsString) -> bool {
    text.len() <= MOST_BYTES_ON_JDK_8 && split(&text.to_string_lossy()).len() <= MOST_OPTIONS_ON_JDK_8
}
