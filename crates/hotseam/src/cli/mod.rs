//! The command line: one file a command.

#[cfg(unix)]
mod attach;
#[cfg(unix)]
mod bench;
mod check;
mod codegen;
mod demo;
mod diff;
mod explain;
mod export;
mod filters;
mod flame;
mod graph;
mod help;
mod inputs;
mod jit;
mod manual;
#[cfg(unix)]
mod native;
mod open;
mod output;
mod page;
#[cfg(unix)]
mod prove;
#[cfg(unix)]
mod recorded;
mod report;
mod requests;
#[cfg(unix)]
mod run;
mod runs;
#[cfg(unix)]
mod sampling;
#[cfg(unix)]
mod stopwatch;
mod top;
mod tree;
#[cfg(unix)]
mod tune;
#[cfg(not(unix))]
mod unsupported;
mod views;
#[cfg(unix)]
mod watchdog;
mod workers;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
#[cfg(not(unix))]
use unsupported::{
    self as attach, self as prove, self as run, self as stopwatch, self as tune, self as watchdog,
};

use crate::analysis::Unanswerable;
use crate::analysis::views::columns::BadFormula;

#[derive(Parser)]
#[command(name = "hotseam", version, about)]
#[command(
    after_help = "Examples:\n  hotseam demo\n  hotseam run -- java -jar app.jar\n  hotseam report recording.jfr"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Explain(explain::Args),
    Run(run::Args),
    Attach(attach::Args),
    Report(report::Args),
    Requests(requests::Args),
    Top(top::Args),
    Tree(tree::Args),
    Jit(jit::Args),
    Workers(workers::Args),
    Codegen(codegen::Args),
    Graph(graph::Args),
    Flame(flame::Args),
    Open(open::Args),
    Diff(diff::Args),
    Check(check::Args),
    Prove(prove::Args),
    Tune(tune::Args),
    Export(export::Args),
    Completions(manual::Completions),
    Man(manual::Man),
    #[command(hide = true)]
    Watchdog(watchdog::Args),
    #[command(hide = true)]
    Stopwatch(stopwatch::Args),
}

/// Runs the command line and returns its exit status.
pub fn main() -> ExitCode {
    let done = |outcome: anyhow::Result<()>| outcome.map(|()| ExitCode::SUCCESS);
    let cli = Cli::from_arg_matches(&help::grouped(Cli::command()).get_matches())
        .unwrap_or_else(|error| error.exit());
    let outcome = match cli.command {
        Command::Demo(args) => done(demo::execute(args)),
        Command::Explain(args) => done(explain::execute(args)),
        Command::Run(args) => run::execute(args),
        Command::Completions(args) => done(manual::completions(args)),
        Command::Man(args) => done(manual::man(args)),
        Command::Check(args) => check::execute(args),
        Command::Diff(args) => done(diff::execute(args)),
        Command::Prove(args) => done(prove::execute(args)),
        Command::Tune(args) => done(tune::execute(args)),
        Command::Stopwatch(args) => done(stopwatch::execute(args)),
        Command::Attach(args) => done(attach::execute(args)),
        Command::Report(args) => done(report::execute(args)),
        Command::Requests(args) => done(requests::execute(args)),
        Command::Top(args) => done(top::execute(args)),
        Command::Tree(args) => done(tree::execute(args)),
        Command::Export(args) => done(export::execute(args)),
        Command::Workers(args) => done(workers::execute(args)),
        Command::Codegen(args) => done(codegen::execute(args)),
        Command::Graph(args) => done(graph::execute(args)),
        Command::Flame(args) => done(flame::execute(args)),
        Command::Open(args) => done(open::execute(args)),
        Command::Jit(args) => done(jit::execute(args)),
        Command::Watchdog(args) => done(watchdog::execute(args)),
    };
    outcome.unwrap_or_else(|error| {
        output::tell("error", &format!("{error:#}"));
        if let Some(formula) = error.downcast_ref::<BadFormula>() {
            output::point_at(&formula.definition, formula.offset);
        }
        let is_wrong_call = error.is::<Unanswerable>() || error.is::<BadFormula>();
        ExitCode::from(if is_wrong_call { 2 } else { 1 })
    })
}
