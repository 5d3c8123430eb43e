//! Builds the two shared libraries that hotseam carries within it: the agent, and the one that is preloaded.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn main() {
    let [package, out] = ["DEP_HOTSEAM_AGENT_FOLDER", "OUT_DIR"].map(|name| PathBuf::from(variable(name)));
    println!("cargo::rerun-if-changed={}", package.display());
    let libraries = ["agent.so", "preload.so"].map(|name| out.join(name));
    let is_built = variable("CARGO_CFG_TARGET_OS") == "linux"
        && build_agent(&package, &out.join("agent"), &libraries[0])
        && build_preload(&package, &libraries[1]);
    if !is_built {
        println!("cargo::warning=hotseam is built without its agent, and will see less of a JVM's time");
        libraries.iter().for_each(|library| fs::write(library, []).expect("the build folder is writable"));
    }
}

fn build_agent(package: &Path, build: &Path, library: &Path) -> bool {
    let mut cargo = Command::new(variable("CARGO"));
    cargo.args([
        "rustc",
        "--quiet",
        "--lib",
        "--release",
        "--crate-type=cdylib",
        "--target",
        &variable("TARGET"),
    ]);
    cargo.arg("--manifest-path").arg(package.join("Cargo.toml")).arg("--target-dir").arg(build);
    // A panic must unwind to be caught, and the library must stay loaded while its threads run.
    cargo.args(["--config=profile.release.lto='fat'", "--config=profile.release.panic='unwind'"]);
    cargo.args(["--", "-Cstrip=symbols", "-Clink-arg=-Wl,-z,nodelete"]);
    // Linters, sanitizers and coverage are meant for hotseam, and would not work inside a JVM.
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER").env("CARGO_ENCODED_RUSTFLAGS", "");
    let built = build.join(variable("TARGET")).join("release/libhotseam_agent.so");
    succeeds(cargo) && fs::copy(built, library).is_ok()
}

fn build_preload(package: &Path, library: &Path) -> bool {
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(package.join("preload/lib.rs")).arg("-o").arg(library).args(["--target", &variable("TARGET")]);
    rustc.args(["--crate-name=hotseam_preload", "--crate-type=cdylib", "--edition=2024", "-Cpanic=abort"]);
    rustc.args(["-Copt-level=2", "-Clto", "-Ccodegen-units=1", "-Cstrip=symbols", "-Clink-arg=-nostdlib"]);
    succeeds(rustc)
}

fn succeeds(mut compiler: Command) -> bool {
    compiler.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    compiler.status().is_ok_and(|status| status.success())
}
