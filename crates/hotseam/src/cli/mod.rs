//! The command line: one file a command.

mod demo;
mod inputs;
mod jit;
mod output;
mod report;
mod run;
mod top;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(name = "hotseam", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Run(run::Args),
    Report(report::Args),
    Top(top::Args),
    Jit(jit::Args),
}

/// The arguments parse but cannot be meant, so the status is 2, as for any wrong call.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct WrongCall(String);

/// Runs the command line and returns its exit status.
pub fn main() -> ExitCode {
    let done = |outcome: anyhow::Result<()>| outcome.map(|()| ExitCode::SUCCESS);
    let outcome = match Cli::parse().command {
        Command::Demo(args) => done(demo::execute(args)),
        Command::Run(args) => run::execute(args),
        Command::Report(args) => done(report::execute(args)),
        Command::Top(args) => done(top::execute(args)),
        Command::Jit(args) => done(jit::execute(args)),
    };
    outcome.unwrap_or_else(|error| {
        output::tell("error", &format!("{error:#}"));
        ExitCode::from(if error.is::<WrongCall>() { 2 } else { 1 })
    })
}
