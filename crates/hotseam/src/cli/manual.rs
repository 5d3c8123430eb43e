//! Completions and the man page. They come from the binary, since `cargo install` copies nothing else.

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::CommandFactory;

use super::{Cli, output};

/// Print a shell's completions
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hotseam completions bash > ~/.local/share/bash-completion/completions/hotseam\n  hotseam completions fish | source"
)]
pub struct Completions {
    shell: clap_complete::Shell,
}

/// Print the man page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hotseam man | man -l -\n  hotseam man -o ~/.local/share/man/man1")]
pub struct Man {
    /// A folder for hotseam.1 and a page for each command
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn completions(args: Completions) -> anyhow::Result<()> {
    // The generator panics on a failed write.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "hotseam", &mut script);
    output::write_to(Path::new("-"), |out| out.write_all(&script))
}

pub fn man(args: Man) -> anyhow::Result<()> {
    let Some(folder) = args.out else {
        return output::write_to(Path::new("-"), |out| clap_mangen::Man::new(Cli::command()).render(out));
    };
    let write =
        || std::fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(Cli::command(), &folder));
    write().with_context(|| format!("{} cannot be written", folder.display()))
}
