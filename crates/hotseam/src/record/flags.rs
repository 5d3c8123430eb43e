//! The JVM options that switch recording on, and how they combine with the user's own.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::budget::Budget;
use super::folder::RunFolder;
use super::option_text::{jfr_value, quote, recorder_options, split};
use super::program::Program;
use super::variables::{LAUNCHER_OPTIONS, OVERRIDING_OPTIONS, TOOL_OPTIONS};
use super::{Options, banner};

/// JFR's default of 64 cuts the roots off a third of javac's stacks.
pub const STACK_DEPTH: u32 = 512;
/// JDK 8 reads no more of a variable, and drops the rest without a word.
const MOST_BYTES_ON_JDK_8: usize = 1023;
const MOST_OPTIONS_ON_JDK_8: usize = 64;

/// How JFR is to record.
#[derive(Clone, Copy)]
pub struct Jfr {
    pub budget: Budget,
    pub delay: Duration,
    /// Through the attach socket and not by options, which would rule out an AOT cache.
    pub starts_late: bool,
}

impl Jfr {
    /// Given a folder, each JVM picks a file name of its own.
    fn recording(self, folder: &RunFolder) -> Result<Vec<String>> {
        let mut list = vec!["name=hotseam".into(), format!("maxsize={}", self.budget.recording())];
        list.extend((!self.delay.is_zero()).then(|| format!("delay={}ms", self.delay.as_millis())));
        list.push(format!("settings={}", jfr_path(&folder.settings())?));
        list.push(format!("filename={}", jfr_path(folder.path())?));
        Ok(list)
    }

    fn recorder(self, folder: &RunFolder) -> Result<Vec<(&'static str, String)>> {
        let mut list = vec![("stackdepth", STACK_DEPTH.to_string())];
        list.extend(self.budget.chunk().map(|size| ("maxchunksize", size.to_string())));
        list.push(("repository", jfr_path(&folder.repository())?));
        Ok(list)
    }

    /// The user's list, with our values for the keys that it leaves out.
    fn completing(self, theirs: &str, folder: &RunFolder) -> Result<String> {
        let missing = self.recorder(folder)?.into_iter().filter(|(key, _)| jfr_value(theirs, key).is_none());
        let mut list: Vec<_> = missing.map(|(key, value)| format!("{key}={value}")).collect();
        list.extend((!theirs.is_empty()).then(|| theirs.to_owned()));
        Ok(format!("-XX:FlightRecorderOptions={}", list.join(",")))
    }

    /// The diagnostic commands that do what the options would.
    pub fn commands(self, folder: &RunFolder) -> Result<[String; 2]> {
        let spelled =
            |(key, value)| format!(" {}={value}", if key == "repository" { "repositorypath" } else { key });
        let recorder = String::from_iter(self.recorder(folder)?.into_iter().map(spelled));
        Ok([format!("JFR.configure{recorder}"), format!("JFR.start {}", self.recording(folder)?.join(" "))])
    }
}

/// Our options in one variable. The last of two options wins, so most come before the user's.
pub struct Addition {
    pub variable: &'static str,
    before: Vec<String>,
    after: Vec<String>,
}

impl Addition {
    pub fn quoted(&self) -> impl Iterator<Item = String> {
        self.before.iter().chain(&self.after).map(|option| quote(option))
    }

    /// With the user's own options.
    pub fn value(&self, options: &Options) -> OsString {
        let mut words = Vec::from_iter(self.quoted().map(OsString::from));
        let theirs = options.variable(self.variable).filter(|text| !text.is_empty());
        words.splice(self.before.len()..self.before.len(), theirs);
        words.join(" ".as_ref())
    }
}

fn fits_jdk_8(text: &OsString) -> bool {
    text.len() <= MOST_BYTES_ON_JDK_8 && split(&text.to_string_lossy()).len() <= MOST_OPTIONS_ON_JDK_8
}

pub fn additions(
    options: &Options,
    program: &Program,
    folder: &RunFolder,
    jfr: Jfr,
) -> Result<Vec<Addition>> {
    check_usable(folder.path(), options)?;
    let theirs = options.variable(TOOL_OPTIONS).unwrap_or_default();
    let their_options = split(&theirs.to_string_lossy());
    let [mut usual, mut launcher, mut overriding] = [TOOL_OPTIONS, LAUNCHER_OPTIONS, OVERRIDING_OPTIONS]
        .map(|variable| Addition { variable, before: Vec::new(), after: Vec::new() });

    // Without DebugNonSafepoints, an inlined method's samples go to its callers.
    usual.before = vec!["-XX:+UnlockDiagnosticVMOptions".into(), "-XX:+DebugNonSafepoints".into()];
    usual.before.extend(options.default_jvm_flags.iter().cloned());
    if !options.no_jit_log {
        usual.before.push("-XX:+LogCompilation".into());
        usual.before.push(format!("-XX:LogFile={}", folder.jit_log_pattern().display()));
    }
    if program.jdk.is_none_or(|jdk| jdk.has_jfr) {
        launcher.before.extend(banner::later_options(options).map(String::from));
        usual.before.extend(banner::tool_option(program, &their_options));
        usual.before.push("-XX:+StartAttachListener".into());
        if !jfr.starts_late {
            usual.before.push(format!("-XX:StartFlightRecording={}", jfr.recording(folder)?.join(",")));
            // The strongest list replaces all others whole.
            let strongest = program.jvm_options.iter().rfind(|option| recorder_options(option).is_some());
            let list = strongest.and_then(|option| recorder_options(option)).unwrap_or_default();
            let is_in_reach = |option: &String| {
                their_options.contains(option) || program.arguments.contains(&option.into())
            };
            let place = if strongest.is_none_or(is_in_reach) { &mut usual } else { &mut overriding };
            place.after.push(jfr.completing(list, folder)?);
        }
    }
    usual.after.extend(options.extra_jvm_flags.iter().cloned());

    if program.jdk.is_none_or(|jdk| jdk.version == 8)
        && fits_jdk_8(&theirs)
        && !fits_jdk_8(&usual.value(options))
    {
        let has_own_log = program.jvm_options.iter().any(|option| option.starts_with("-XX:LogFile="));
        usual.before.retain(|option| !has_own_log || !option.starts_with("-XX:LogFile="));
        overriding.before.append(&mut usual.before);
        overriding.after.append(&mut usual.after);
        if program.jdk.is_some() && !fits_jdk_8(&overriding.value(options)) {
            bail!(unusable(folder.path(), "is too long, beside your own options, for JDK 8"));
        }
    }
    Ok([usual, launcher, overriding].into_iter().filter(|one| one.quoted().next().is_some()).collect())
}

/// The command's arguments. A `-XX:FlightRecorderOptions` among them would replace ours whole, so it is completed.
pub fn arguments(program: &Program, folder: &RunFolder, jfr: Jfr) -> Result<Vec<OsString>> {
    let is_jvm_option = |text: &&str| program.jvm_options.iter().any(|option| option == text);
    let complete =
        |argument: &OsString| match argument.to_str().filter(is_jvm_option).and_then(recorder_options) {
            Some(list) => jfr.completing(list, folder).map(OsString::from),
            None => Ok(argument.clone()),
        };
    program.arguments.iter().map(complete).collect()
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
