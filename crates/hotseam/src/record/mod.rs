//! Starts JVMs and writes a run folder. Parses no profile.

pub mod attach;
mod banner;
mod child;
mod class_path;
mod collect;
mod engine;
mod flags;
mod folder;
mod jdk;
mod launch;
mod leftovers;
mod option_text;
mod program;
mod sampler;
mod settings;
mod signals;
mod tee;
pub mod trial;
mod variables;
mod watch;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

pub use child::CannotStart;
pub use engine::Engine;
pub use folder::write_manifest;
pub use sampler::Sampling;

use crate::model::manifest::{MANIFEST_VERSION, Manifest};
use child::Child;
use folder::RunFolder;
use jdk::Jdk;
use program::Program;
use tee::Tee;
use watch::Watch;

/// What to record, and how.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The program and its arguments.
    pub command: Vec<OsString>,
    /// A new or empty folder; by default `hotseam-runs/<date-time>`.
    pub out: Option<PathBuf>,
    pub no_jit_log: bool,
    pub sampling: Sampling,
    /// A JFR method filter: these methods' calls are counted exactly.
    pub count_calls: Option<String>,
    /// A JFR method filter: each call of these methods is recorded.
    pub trace: Option<String>,
    pub engine: Option<Engine>,
    /// The command gets no input, and its output goes to stderr.
    pub unattended: bool,
    /// For every JVM, unless the user sets them otherwise.
    pub default_jvm_flags: Vec<String>,
    /// For every JVM. They outrank the user's `JAVA_TOOL_OPTIONS`, but not a JVM's command line.
    pub extra_jvm_flags: Vec<String>,
    pub extra_env: Vec<(OsString, OsString)>,
}

/// A finished run.
#[derive(Debug)]
pub struct Recorded {
    /// Absolute.
    pub folder: PathBuf,
    pub manifest: Manifest,
    /// As a shell reports it: 128 + the signal for a killed program.
    pub exit_status: u8,
}

/// Runs the command with this process's standard streams, and records every JVM that it starts.
///
/// A command that cannot be started gives a [`CannotStart`] error and leaves no folder.
pub fn record(options: &Options) -> Result<Recorded> {
    let folder = RunFolder::create(options.out.as_deref())?;
    let mut manifest = Manifest {
        format_version: MANIFEST_VERSION,
        command: options.command.iter().map(|word| word.to_string_lossy().into_owned()).collect(),
        ..Manifest::default()
    };
    let (program, mut child, tee) = match start(options.clone(), &folder, &mut manifest) {
        Ok(started) => started,
        Err(error) => {
            folder.discard();
            return Err(error);
        }
    };

    let mut watch = Watch::new(&folder, options.sampling);
    if program.jdk.is_some_and(|jdk| jdk.has_jfr) {
        watch.load_sampler(child.id());
    }
    let exit_status = child.wait(&mut watch).context("cannot wait for the command")?;
    tee.into_iter().for_each(Tee::finish);
    let mut jvms = watch.finish(&mut manifest.warnings);
    let _ = std::fs::remove_file(folder.sampler());
    if let Some(launch) = program.launch {
        // Without /proc, or for a JVM that left no trace, the command line is all that is known.
        jvms.entry(child.id()).or_default().launch.get_or_insert(launch);
    }

    manifest.exit_status = Some(exit_status.into());
    for (&pid, jvm) in &jvms {
        let without_jfr = pid == child.id() && program.jdk.is_some_and(|jdk| !jdk.has_jfr);
        collect::process(&folder, pid, jvm, without_jfr, &mut manifest);
        let filters = [("--count-calls", &options.count_calls), ("--trace", &options.trace)];
        for (flag, _) in filters.into_iter().filter(|(_, filter)| filter.is_some()) {
            let jdk = jvm.launch.as_ref().and_then(|launch| Jdk::of_launcher(&launch.executable));
            manifest.warnings.extend(settings::method_filter_warning(flag, pid, jdk));
        }
    }
    manifest.processes.extend(folder.traces());
    if manifest.processes.is_empty() && jvms.is_empty() {
        manifest.warnings.push(
            "no JVM was recorded: the command started none, replaced JAVA_TOOL_OPTIONS, \
             ran it in a container or on another host, or used a JVM that has no JFR; \
             and no program saved a trace with hotseam-trace"
                .to_owned(),
        );
    }
    manifest.processes.extend(options.engine.map(|_| engine::output_in(folder.path())));
    folder.remove_empty_repository();
    write_manifest(folder.path(), &manifest)?;
    Ok(Recorded { folder: folder.path().to_owned(), manifest, exit_status })
}

fn start(
    mut options: Options,
    folder: &RunFolder,
    manifest: &mut Manifest,
) -> Result<(Program, Child, Option<Tee>)> {
    if let Some(engine) = options.engine {
        manifest.warnings = engine::prepare(engine, &mut options, folder.path())?;
    }
    let (options, program) = (&options, Program::inspect(&options)?);
    settings::write(&folder.settings(), options)?;
    write_manifest(folder.path(), manifest)?;
    if options.sampling.uses_sampler() {
        std::fs::write(folder.sampler(), sampler::LIBRARY).context("cannot write the stack sampler")?;
    }

    let mut command = Command::new(&program.name);
    command
        .args(banner::launcher_arguments(options, &program))
        .args(flags::arguments(&program, folder)?)
        .envs(options.extra_env.iter().cloned())
        .env(variables::TOOL_OPTIONS, flags::tool_options(options, &program, folder)?)
        .env(hotseam_trace::file::FOLDER_VARIABLE, folder.path())
        .envs(banner::launcher_variable(options, &program));
    if options.unattended {
        command.stdin(Stdio::null()).stdout(std::io::stderr());
    }
    let tee =
        options.engine.map(|_| Tee::start(&mut command, &engine::folder_in(folder.path()))).transpose()?;
    Ok((program, Child::spawn(command)?, tee))
}

impl Options {
    /// A variable as the command would inherit it.
    fn variable(&self, name: &str) -> Option<OsString> {
        let extra = self.extra_env.iter().rev().find(|(key, _)| key == name);
        extra.map(|(_, value)| value.clone()).or_else(|| std::env::var_os(name))
    }
}
