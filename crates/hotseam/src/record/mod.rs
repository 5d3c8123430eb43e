//! Starts JVMs and writes a run folder. Parses no profile.

pub mod attach;
mod budget;
mod child;
mod class_path;
mod collect;
mod engine;
mod folder;
mod jdk;
mod launch;
mod leftovers;
mod libraries;
mod liveness;
mod option_text;
mod paste;
pub mod perf;
mod plan;
mod program;
mod ranks;
mod sampler;
mod settings;
mod setup;
mod signals;
pub mod stopwatch;
mod tee;
pub mod trial;
mod variables;
mod watch;
pub mod watchdog;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

pub use budget::Budget;
pub use child::CannotStart;
pub use engine::Engine;
pub use folder::write_manifest;
pub use paste::line_to_paste;
pub use ranks::own_rank;
pub use sampler::Sampling;

use crate::model::Map;
use crate::model::manifest::{MANIFEST_VERSION, Manifest};
use child::Child;
use folder::RunFolder;
use libraries::Libraries;
use program::Program;
use ranks::Ranks;
use setup::Setup;
use tee::Tee;
use watch::Watch;
use watchdog::Watchdog;

/// In a heap no larger, the few megabytes that JFR keeps there can be too many.
const SMALL_HEAP: u64 = 64 << 20;

/// What to record, and how.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The program and its arguments.
    pub command: Vec<OsString>,
    /// A new or empty folder; by default `hotseam-runs/<date-time>`.
    pub out: Option<PathBuf>,
    pub max_size: Budget,
    pub no_jit_log: bool,
    /// Whether each JVM waits before `main` until JFR has started.
    pub wait_for_jfr: bool,
    /// Whether perf samples every process too, for which their ranks and the JVMs' routines are noted.
    pub native: bool,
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
#[derive(Debug, Default)]
pub struct Recorded {
    /// Absolute.
    pub folder: PathBuf,
    pub manifest: Manifest,
    /// As a shell reports it: 128 + the signal for a killed program.
    pub exit_status: u8,
    /// The command's, where it was recorded.
    pub pid: u32,
    /// With `native`, by process id.
    pub ranks: Map<u32, u32>,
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
    let budget = options.max_size.as_far_as_it_fits(folder.path());
    if budget.0 < Budget::LEAST.0 {
        return run_unrecorded(options, folder, manifest);
    }
    let Started { program, setup, mut child, tee } =
        match start(options.clone(), &folder, budget, &mut manifest) {
            Ok(started) => started,
            Err(error) => {
                folder.discard();
                return Err(error);
            }
        };

    let ranks = options.native.then(|| Ranks::watch(folder.path()));
    let watchdog = Watchdog::start(&folder, budget, child.id());
    let mut watch = Watch::new(setup);
    // It may end before `/proc` is read, and macOS has none.
    program.launch.into_iter().for_each(|launch| watch.add(child.id(), Some(launch)));
    let exit_status = child.wait(Some(&mut watch)).context("cannot wait for the command")?;
    let ranks = ranks.map(Ranks::finish).unwrap_or_default();
    tee.into_iter().for_each(Tee::finish);
    let notes = watchdog.ok().and_then(Watchdog::notes).unwrap_or_else(|| watchdog::Notes {
        warnings: vec![
            "the watchdog did not run to the end, so nothing bounded the JIT log or watched the disk".into(),
        ],
        ..Default::default()
    });
    manifest.warnings.extend(notes.warnings);
    if notes.folder_was_removed {
        let path = folder.path().to_owned();
        if watch.running().next().is_none() {
            folder.discard();
        }
        return Ok(Recorded { folder: path, manifest, exit_status, ..Recorded::default() });
    }
    let mut jvms = watch.finish(&mut manifest.warnings);
    jvms.retain(|pid, _| !notes.dropped.contains(pid));

    manifest.exit_status = Some(exit_status.into());
    for (&pid, jvm) in &jvms {
        collect::process(&folder, pid, jvm, &mut manifest);
        if exit_status != 0
            && jvm
                .launch
                .as_ref()
                .and_then(|launch| launch.max_heap_bytes())
                .is_some_and(|heap| heap <= SMALL_HEAP)
        {
            manifest.warnings.push(format!(
                "process {pid} has a small heap, of which JFR takes up to 10 MB. \
                 If it runs out of memory only while it is recorded, raise -Xmx by that much"
            ));
        }
        let filters = [("--count-calls", &options.count_calls), ("--trace", &options.trace)];
        for (flag, _) in filters.into_iter().filter(|(_, filter)| filter.is_some()) {
            let jdk = jvm.launch.as_ref().and_then(|launch| jdk::version_of_launcher(&launch.executable));
            manifest.warnings.extend(settings::method_filter_warning(flag, pid, jdk));
        }
    }
    manifest.processes.extend(folder.traces());
    if manifest.processes.is_empty() && jvms.is_empty() && !options.native {
        manifest.warnings.push(
            "no JVM was recorded: the command started none, cleared its environment, \
             or ran it in a container or on another host; \
             and no program saved a trace with hotseam-trace. For C, C++, Fortran or Rust, add --native"
                .to_owned(),
        );
    }
    manifest.processes.extend(options.engine.map(|_| engine::output_in(folder.path())));
    folder.tidy();
    // The exit status stays the program's, also on a full disk.
    if let Err(error) = write_manifest(folder.path(), &manifest) {
        manifest.warnings.push(format!("{error:#}"));
    }
    Ok(Recorded { folder: folder.path().to_owned(), manifest, exit_status, pid: child.id(), ranks })
}

fn run_unrecorded(options: &Options, folder: RunFolder, mut manifest: Manifest) -> Result<Recorded> {
    let path = folder.path().to_owned();
    folder.discard();
    let program = Program::inspect(options)?;
    let exit_status = Child::spawn(command_of(&program, options))?.wait(None)?;
    manifest.warnings.push(format!(
        "the program ran without being recorded: that takes {} free on the disk of {}, and leave to write files of half that (ulimit -f)",
        Budget(2 * Budget::LEAST.0),
        path.display()
    ));
    Ok(Recorded { folder: path, manifest, exit_status, ..Recorded::default() })
}

fn command_of(program: &Program, options: &Options) -> Command {
    let mut command = Command::new(&program.name);
    command.args(&program.arguments).envs(options.extra_env.iter().cloned());
    if options.unattended {
        command.stdin(Stdio::null()).stdout(std::io::stderr());
    }
    command
}

struct Started {
    program: Program,
    setup: Setup,
    child: Child,
    tee: Option<Tee>,
}

fn start(
    mut options: Options,
    folder: &RunFolder,
    budget: Budget,
    manifest: &mut Manifest,
) -> Result<Started> {
    if let Some(engine) = options.engine {
        manifest.warnings = engine::prepare(engine, &mut options, folder.path())?;
    }
    let (options, program) = (&options, Program::inspect(&options)?);
    settings::write(&folder.settings(), options)?;
    write_manifest(folder.path(), manifest)?;
    let plan = plan::write(options, folder, budget)?;
    let libraries = options.sampling.uses_sampler().then(Libraries::install);
    if matches!(libraries, Some(None)) {
        let cause = "neither /tmp, /var/tmp nor ~/.cache can hold a library that may be run";
        manifest.warnings.push(format!("the command {}", sampler::not_loaded(cause)));
    }
    let libraries = libraries.flatten();

    let mut command = command_of(&program, options);
    command.envs(variables::with_options_of(&plan, options));
    command.envs(libraries.iter().flat_map(|libraries| libraries.variables(options)));
    command.env(hotseam_agent::plan::PLAN_VARIABLE, folder.plan());
    command.env(hotseam_trace::file::FOLDER_VARIABLE, folder.path());
    let copy_output = |_| Tee::start(&mut command, &engine::folder_in(folder.path()), budget.output_copy());
    let tee = options.engine.map(copy_output).transpose()?;
    let setup = Setup { folder: folder.clone(), plan, agent: libraries.map(|libraries| libraries.agent) };
    Ok(Started { program, setup, child: Child::spawn(command)?, tee })
}

impl Options {
    /// Counts would not be exact otherwise.
    fn waits_for_jfr(&self) -> bool {
        self.wait_for_jfr || self.count_calls.is_some() || self.trace.is_some()
    }

    /// A variable as the command would inherit it.
    fn variable(&self, name: &str) -> Option<OsString> {
        let extra = self.extra_env.iter().rev().find(|(key, _)| key == name);
        extra.map(|(_, value)| value.clone()).or_else(|| std::env::var_os(name))
    }
}
