//! Builds the stack sampler, a library that hotseam carries within it and loads into JVMs.

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=sampler");
    let variable = |name: &str| env::var(name).unwrap_or_default();
    let library = PathBuf::from(variable("OUT_DIR")).join("sampler.so");
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args(["sampler/lib.rs", "--crate-name=hotseam_sampler", "--crate-type=cdylib", "--edition=2024"]);
    rustc
        .args(["-Copt-level=2", "-Clto", "-Cstrip=symbols", "--target", &variable("TARGET"), "-o"])
        .arg(&library);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    if variable("CARGO_CFG_TARGET_OS") != "linux" || !rustc.status().is_ok_and(|status| status.success()) {
        println!(
            "cargo::warning=hotseam is built without its stack sampler, and will see less of a JVM's time"
        );
        std::fs::write(library, []).expect("the build folder is writable");
    }
}
