//! Starts the servers of `examples/services`, the load on them, and PostgreSQL.

use std::fs::{self, Permissions};
use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use serde_json::Value;

use crate::common;
use crate::jdks::{self, Jdk};
use crate::programs::{example, succeed};
use crate::recording::{await_ready, signal};
use crate::runs::{Case, Run};

fn skip<T>(what: &str) -> Option<T> {
    assert!(std::env::var_os("CI").is_none(), "CI needs {what}; scripts/system-tools installs it");
    let _ = writeln!(std::io::stderr(), "notice: skipping a test that needs {what}");
    None
}

/// Those that use no library are compiled for JDK 8.
pub static CLASS_PATH: LazyLock<Option<String>> = LazyLock::new(|| {
    let jars = fs::read_to_string(example("services/jars.txt")).unwrap();
    let jars = Vec::from_iter(jars.split_whitespace().map(|name| format!("/usr/share/java/{name}.jar")));
    if let Some(missing) = jars.iter().find(|jar| !Path::new(jar).exists()) {
        return skip(missing);
    }
    let (javac, classes) =
        (jdks::only(&[17]).pop()?.tool("javac"), Path::new(env!("CARGO_TARGET_TMPDIR")).join("services"));
    let compile = |release: &str, sources: &[_]| {
        succeed(
            Command::new(&javac)
                .args(["-proc:none", "--release", release, "-cp", &jars.join(":"), "-d"])
                .arg(&classes)
                .args(sources),
        )
    };
    compile(
        "11",
        &[common::files_in(&example("services"), ".java"), vec![example("libraries/Imports.java")]].concat(),
    );
    compile("8", &["services/Service.java", "services/JdkServer.java"].map(example));
    Some(format!("{}:{}", classes.display(), jars.join(":")))
});

/// `line` is as for `load.py`, after the port. Gives the client's own figures.
pub fn load(port: i32, line: &str) -> Value {
    let output = Command::new("python3")
        .arg(example("services/load.py"))
        .arg(port.to_string())
        .args(line.split(' '))
        .output();
    let output = output.unwrap();
    serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

/// Records a server under `run` for as long as the client takes, which is given its port.
pub fn record(jdk: &Jdk, line: &str, client: impl FnOnce(i32)) -> Option<Run> {
    let name = line.split(' ').find(|word| !word.starts_with('-')).unwrap();
    let run = Case::on(jdk, name).java_from(jdk, CLASS_PATH.as_ref()?, line).run_while(|hotseam| {
        client(await_ready(hotseam));
        // A server ends a request a moment after its client has the answer.
        std::thread::sleep(Duration::from_millis(500));
    });
    assert_eq!((run.status, &*run.stdout), (Some(0), ""));
    Some(run)
}

/// A server that nothing records yet, with its port. It ends with its input.
pub fn start(jdk: &Jdk, line: &str) -> Option<(Child, i32)> {
    let mut java = Command::new(jdk.tool("java"));
    java.args(["-cp", CLASS_PATH.as_ref()?]).args(line.split(' ')).current_dir(env!("CARGO_TARGET_TMPDIR"));
    let mut server = java.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let port = await_ready(&mut server);
    Some((server, port))
}

pub fn record_attached(jdk: &Jdk, server: &Child, client: impl FnOnce()) -> Run {
    let case = Case::of("attach", &format!("jdk{}-attached service", jdk.version));
    crate::attach::while_recording(case, &server.id().to_string(), |hotseam| {
        client();
        std::thread::sleep(Duration::from_millis(500));
        signal(hotseam.id() as i32, libc::SIGINT);
    })
}

pub struct Postgres {
    server: Child,
    pub url: String,
    _folder: tempfile::TempDir,
}

impl Postgres {
    pub fn start() -> Option<Self> {
        let Some(tools) = glob::glob("/usr/lib/postgresql/*/bin").unwrap().flatten().last() else {
            return skip("PostgreSQL");
        };
        let folder = tempfile::tempdir().unwrap();
        fs::set_permissions(folder.path(), Permissions::from_mode(0o777)).unwrap();
        let tool = |name: &str| {
            let mut command = Command::new(tools.join(name));
            // It refuses to run as root.
            if rustix::process::geteuid().is_root() {
                command.uid(crate::attach::NOBODY).gid(crate::attach::NOBODY);
            }
            command.current_dir(folder.path()).env_clear();
            command
        };
        succeed(tool("initdb").args(["--no-sync", "--auth=trust", "--username=shop", "data"]));
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
        let options = [
            "-F",
            "-D",
            "data",
            "-k",
            "",
            "-h",
            "127.0.0.1",
            "-p",
            &port,
            "-c",
            "max_parallel_workers_per_gather=0",
        ];
        let server = tool("postgres").args(options).stderr(Stdio::null()).spawn().unwrap();
        crate::attach::wait_until("PostgreSQL is ready", || {
            tool("pg_isready").args(["-h", "127.0.0.1", "-p", &port]).output().unwrap().status.success()
        });
        Some(Self {
            server,
            url: format!("jdbc:postgresql://127.0.0.1:{port}/postgres?user=shop"),
            _folder: folder,
        })
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        signal(self.server.id() as i32, libc::SIGQUIT);
        let _ = self.server.wait();
    }
}
