//! The `hotseam` command.

/// It uses huge pages, and reading is bound by page faults and by misses in the address cache.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    hotseam::main()
}
