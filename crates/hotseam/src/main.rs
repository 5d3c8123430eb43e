//! The `hotseam` command.

fn main() -> std::process::ExitCode {
    hotseam::main()
}
