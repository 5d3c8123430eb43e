//! Keeps JFR's start-up banner off stdout, by means that cannot stop any JVM from starting.
//!
//! JDK 8 and 11 print the banner as VM output; later ones log it. Any `-Xlog` is fatal on JDK 8, and a
//! JVM may start one of another version, so `-Xlog` never goes into `JAVA_TOOL_OPTIONS`.

use super::Options;
use super::program::Program;
use super::variables::TOOL_OPTIONS;

/// JFR's errors would go to stdout too. JDK 17 takes a log that is off everywhere for one that wants every message,
/// and prints some by itself. The exact tag set, `jfr+startup`, is fatal on JDK 11; the wildcard is not.
const QUIET_LOG: [&str; 2] = ["-Xlog:jfr*=off", "-Xlog:jfr*=error:file=/dev/null::filecount=0"];
const FIRST_JDK_THAT_LOGS_IT: u32 = 17;

/// For JDK 8 and 11. It moves all VM output, so it is left out when the user asks for some.
pub fn tool_option(program: &Program, user_options: &[String]) -> Option<String> {
    let prints = |option: &str| option.contains("-XX:+Print") || option.starts_with("-verbose");
    let wants_vm_output = user_options.iter().any(|option| prints(option))
        || program.arguments.iter().any(|argument| prints(&argument.to_string_lossy()));
    let may_be_old = program.jdk.is_none_or(|jdk| jdk.version < FIRST_JDK_THAT_LOGS_IT);
    (may_be_old && !wants_vm_output).then(|| "-XX:+DisplayVMOutputToStderr".to_owned())
}

/// Options that JDK 8 does not know. From JDK 21 on, loading the sampler prints a warning unless it is allowed.
pub fn later_options(options: &Options) -> impl Iterator<Item = &'static str> {
    let theirs = options.variable(TOOL_OPTIONS).unwrap_or_default();
    let allow = options.sampling.uses_sampler() && !theirs.to_string_lossy().contains("DynamicAgentLoading");
    QUIET_LOG.into_iter().chain(allow.then_some("-XX:+EnableDynamicAgentLoading"))
}

/// For `javac` and the JDK's other tools, which do not read the launcher's variable.
pub fn launcher_arguments(options: &Options, program: &Program) -> Vec<String> {
    let logs_it = program.jdk.is_some_and(|jdk| jdk.has_jfr && jdk.version >= FIRST_JDK_THAT_LOGS_IT);
    later_options(options)
        .filter(|_| program.is_jdk_tool && logs_it)
        .map(|option| format!("-J{option}"))
        .collect()
}
