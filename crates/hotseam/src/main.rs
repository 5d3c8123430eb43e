//! The `hotseam` command.

/// It uses Linux's huge pages, and reading is bound by page faults and by misses in the address cache.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    hotseam::main()
}
