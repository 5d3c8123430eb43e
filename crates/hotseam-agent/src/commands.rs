//! The diagnostic commands that set a JVM up for recording. The agent sends them to its own JVM, and hotseam to one that has no agent.

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use crate::attach_socket::{self, gist};
use crate::plan::Plan;

/// JFR takes about 0.4 s of a core to start, which would swamp a JVM that ends sooner than this.
pub const AGE_FOR_JFR: Duration = Duration::from_millis(200);

/// A request that has ended is in the file of thread samples within this time.
pub const LONGEST_WAIT_OF_A_RECORD: Duration = Duration::from_millis(40);

const TIME_TO_LISTEN: Duration = Duration::from_secs(2);
const TIME_FOR_USERS_RECORDING: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(5);

/// With these C1 may be the last compiler, or the user's directives would be hidden by ours.
const OPTIONS_ABOUT_C1: [&str; 4] = [
    "-XX:TieredStopAtLevel=",
    "-XX:CompilationMode=",
    "-XX:CompilerDirectivesFile=",
    "-XX:+NeverActAsServerClassMachine",
];

/// With these a JVM writes an archive of the classes that it has loaded.
pub const WRITES_AN_ARCHIVE: [&str; 8] = [
    "-Xshare:dump",
    "-XX:ArchiveClassesAtExit",
    "-XX:+AutoCreateSharedArchive",
    "-XX:+RecordDynamicDumpInfo",
    "-XX:AOTMode=record",
    "-XX:AOTMode=create",
    "-XX:AOTConfiguration",
    "-XX:AOTCacheOutput",
];

/// Whether a JVM with these options does.
pub fn writes_an_archive(options: &str) -> bool {
    WRITES_AN_ARCHIVE.iter().any(|option| options.contains(option))
}

/// A JVM that listens on its attach socket.
pub struct Listener {
    socket: PathBuf,
    /// All of them, wherever they were given.
    options: String,
    has_directives: bool,
}

impl Listener {
    /// Waits for a JVM that is starting. The error is a cause to show the user.
    pub fn of(pid: u32) -> Result<Self, String> {
        let (socket, start) = (attach_socket::path_of(pid), Instant::now());
        loop {
            match attach_socket::command(&socket, "VM.command_line") {
                Ok(answer) => {
                    let options = answer.split("\njava_command:").next().unwrap_or_default().into();
                    return Ok(Self { socket, options, has_directives: false });
                }
                Err(_) if start.elapsed() < TIME_TO_LISTEN => thread::sleep(POLL),
                Err(_) => {
                    return Err(
                        "its attach socket does not answer; is -XX:+DisableAttachMechanism set?".into()
                    );
                }
            }
        }
    }

    /// JDK 8 has no directives, and keeps its whole log.
    pub fn add_compiler_directives(&mut self, plan: &Plan) {
        let is_about_c1 = OPTIONS_ABOUT_C1.iter().any(|option| self.options.contains(option));
        if let Some(file) = plan.directives.as_ref().filter(|_| !is_about_c1) {
            let said = attach_socket::command(&self.socket, &format!("Compiler.directives_add {file}"));
            self.has_directives = said.is_ok_and(|said| said.contains("directives added"));
        }
    }

    /// The error is a cause to show the user.
    pub fn if_fit_for_jfr(self) -> Result<Self, String> {
        if writes_an_archive(&self.options) {
            return Err("it writes an archive of its classes, which would then hold JFR's too".into());
        }
        Ok(self)
    }

    /// Whether the user's options have started a recording.
    pub fn records_already(&self) -> bool {
        self.options.contains("-XX:StartFlightRecording")
    }

    /// `Ok(false)` if the JVM was already shutting down. The error is a cause to show the user.
    pub fn start_jfr(&self, plan: &Plan) -> Result<bool, String> {
        let Some(arguments) = &plan.jfr_start else { return Ok(false) };
        let send =
            |line: String| attach_socket::command(&self.socket, &line).map_err(|error| error.to_string());
        // JDK 8 starts the user's recording late, and prints its number, which ours must not take.
        let start = Instant::now();
        while self.records_already()
            && !send("JFR.check".into())?.contains("name=")
            && start.elapsed() < TIME_FOR_USERS_RECORDING
        {
            thread::sleep(10 * POLL);
        }
        let ours = left_to_us(&plan.jfr_configuration, &self.options);
        if !ours.is_empty() && !self.records_already() {
            send(format!("JFR.configure {}", ours.join(" ")))?;
        }
        if let Some(command) = jfr_set_up(jdk_version(&send("VM.version".into())?)) {
            send(command.into())?;
        }
        match send(format!("JFR.start {arguments}"))? {
            said if said.contains("Started recording") => Ok(true),
            said if said.contains("Shutdown in progress") => Ok(false),
            said => Err(format!("the JVM said: {}", gist(&said))),
        }
    }
}

impl Drop for Listener {
    /// The topmost directive is only for JFR's start.
    fn drop(&mut self) {
        if self.has_directives {
            let _ = attach_socket::command(&self.socket, "Compiler.directives_remove");
        }
    }
}

/// 8, 11, 17 and so on, from the answer to `VM.version`.
pub fn jdk_version(answer: &str) -> Option<u32> {
    let version = answer.lines().find_map(|line| line.strip_prefix("JDK "))?;
    version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// A command to send before `JFR.start`, whose answer does not matter.
///
/// When a recording with events of the JDK's is what sets JFR up, JFR rewrites all event classes before they have their
/// handlers. On JDK 8 and early updates of 11, a thread of the program that parses a certificate meanwhile then gets a
/// `NullPointerException`. This recording has no events, and fails for its file just after JFR is set up.
pub fn jfr_set_up(jdk: Option<u32>) -> Option<&'static str> {
    jdk.is_some_and(|jdk| jdk <= 11).then_some("JFR.start settings=none filename=/dev/null/none")
}

/// The files that JFR may write into the working folder of a JVM that halts or crashes.
pub fn emergency_dumps(pid: u32) -> [String; 3] {
    ["err", "oom", "soe"].map(|cause| format!("hs_{cause}_pid{pid}.jfr"))
}

/// The settings that the user's own `-XX:FlightRecorderOptions` does not have.
fn left_to_us<'c>(configuration: &'c [String], options: &str) -> Vec<&'c str> {
    let list = options.rsplit_once("-XX:FlightRecorderOptions").and_then(|(_, rest)| rest.split(" -").next());
    let is_set = |setting: &&str| {
        let key = setting.split('=').next().unwrap_or_default().replace("repositorypath", "repository");
        list.is_some_and(|list| list.split(['=', ':', ',']).any(|word| word == key))
    };
    configuration.iter().map(String::as_str).filter(|setting| !is_set(setting)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_users_settings_of_jfr_are_left_alone() {
        let ours = ["stackdepth=512".into(), "repositorypath=/run".into()];
        let left = |options| super::left_to_us(&ours, options).join(" ");
        assert_eq!(left("-Dstackdepth=1"), "stackdepth=512 repositorypath=/run");
        assert_eq!(
            left("-XX:FlightRecorderOptions:memorysize=9m,repository=/a -Da,stackdepth=1"),
            "stackdepth=512"
        );
        assert_eq!(
            left("-XX:FlightRecorderOptions=stackdepth=9,preserve-repository=true"),
            "repositorypath=/run"
        );
    }
}
