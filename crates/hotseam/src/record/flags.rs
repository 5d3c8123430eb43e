//! The JVM options that switch recording on, and how they combine with the user's own.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::folder::RunFolder;
use super::option_text::{jfr_value, quote, recorder_options, split};
use super::program::Program;
use super::variables::TOOL_OPTIONS;
use super::{Options, banner};

/// JFR's default of 64 cuts the roots off a third of javac's stacks.
pub const STACK_DEPTH: u32 = 512;

/// The value of `JAVA_TOOL_OPTIONS`. The last of two options wins, so the user's follow ours.
pub fn tool_options(options: &Options, program: &Program, folder: &RunFolder) -> Result<OsString> {
    check_usable(folder.path(), options)?;
    let theirs = options.variable(TOOL_OPTIONS).unwrap_or_default();
    let their_options = split(&theirs.to_string_lossy());

    // Without DebugNonSafepoints, an inlined method's samples go to its callers.
    let mut before = vec!["-XX:+UnlockDiagnosticVMOptions".to_owned(), "-XX:+DebugNonSafepoints".to_owned()];
    before.extend(options.default_jvm_flags.iter().cloned());
    let mut after = Vec::new();
    if !options.no_jit_log {
        before.push("-XX:+LogCompilation".to_owned());
        before.push(format!("-XX:LogFile={}", folder.jit_log_pattern().display()));
    }
    if program.jdk.is_none_or(|jdk| jdk.has_jfr) {
        before.extend(banner::tool_option(program, &their_options));
        before.extend(options.sampling.uses_sampler().then(|| "-XX:+StartAttachListener".to_owned()));
        let delay = options.sampling.delay.as_millis();
        let delay = if delay > 0 { format!("delay={delay}ms,") } else { String::new() };
        // Given a folder, each JVM picks a file name of its own. maxsize=0 keeps a long run's start.
        before.push(format!(
            "-XX:StartFlightRecording=name=hotseam,maxsize=0,{delay}settings={},filename={}",
            jfr_path(&folder.settings())?,
            jfr_path(folder.path())?
        ));
        let their_list = their_options.iter().rev().find_map(|option| recorder_options(option));
        after.push(completed_recorder_options(their_list.unwrap_or_default(), folder)?);
    }
    after.extend(options.extra_jvm_flags.iter().cloned());

    let quoted = |options: Vec<String>| options.into_iter().map(|option| OsString::from(quote(&option)));
    let theirs = Some(theirs).filter(|text| !text.is_empty());
    Ok(quoted(before).chain(theirs).chain(quoted(after)).collect::<Vec<_>>().join(" ".as_ref()))
}

/// The command's arguments. A `-XX:FlightRecorderOptions` among them would replace ours whole, so it is completed.
pub fn arguments(program: &Program, folder: &RunFolder) -> Result<Vec<OsString>> {
    let is_jvm_option = |text: &&str| {
        program.launch.as_ref().is_some_and(|launch| launch.jvm_options.iter().any(|option| option == text))
    };
    let complete =
        |argument: &OsString| match argument.to_str().filter(is_jvm_option).and_then(recorder_options) {
            Some(list) => completed_recorder_options(list, folder).map(OsString::from),
            None => Ok(argument.clone()),
        };
    program.arguments.iter().map(complete).collect()
}

/// The user's list, with our values for the keys that it leaves out.
fn completed_recorder_options(theirs: &str, folder: &RunFolder) -> Result<String> {
    let ours = [("stackdepth", STACK_DEPTH.to_string()), ("repository", jfr_path(&folder.repository())?)];
    let missing = ours.iter().filter(|(key, _)| jfr_value(theirs, key).is_none());
    let mut list: Vec<_> = missing.map(|(key, value)| format!("{key}={value}")).collect();
    list.extend((!theirs.is_empty()).then(|| theirs.to_owned()));
    Ok(format!("-XX:FlightRecorderOptions={}", list.join(",")))
}

/// A path as a value in a JFR option list.
fn jfr_path(path: &Path) -> Result<String> {
    let text = path.to_string_lossy();
    if !text.contains([',', ' ', '=', '\'', '"']) {
        return Ok(text.into_owned());
    }
    let quote = ['\'', '"'].into_iter().find(|&quote| !text.contains(quote));
    let quote = quote.with_context(|| unusable(path, "holds both kinds of quote"))?;
    Ok(format!("{quote}{text}{quote}"))
}

/// Refuses a folder whose name would stop every JVM from starting, or send its files elsewhere.
fn check_usable(folder: &Path, options: &Options) -> Result<()> {
    let text = folder.to_str().with_context(|| unusable(folder, "is not UTF-8"))?;
    if ["%p", "%t", "%%"].iter().any(|pattern| text.contains(pattern)) {
        bail!(unusable(folder, "holds %p, %t or %%, which the JVM expands"));
    }
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
        .into_iter()
        .find_map(|name| options.variable(name).filter(|value| !value.is_empty()));
    let ascii_locale = locale.is_none_or(|name| name == "C" || name == "POSIX");
    if cfg!(target_os = "linux") && ascii_locale && !text.is_ascii() {
        bail!(unusable(folder, "is not ASCII, and the locale is C"));
    }
    Ok(())
}

fn unusable(folder: &Path, why: &str) -> String {
    format!("a JVM cannot record into {}: the path {why}. Choose another with --out", folder.display())
}
