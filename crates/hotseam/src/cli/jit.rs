use super::inputs::Inputs;
use super::output::Output;
use crate::analysis::answers::digest::Keep;
use crate::analysis::facts::jit::{self, methods, story};
use crate::analysis::facts::summary::{describe, unknowns};
use crate::formats::Groups;
use crate::model::Needs;

/// How the JVM's just-in-time compiler (JIT) treated each method
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hotseam jit recording.jfr hotspot.log\n  hotseam jit my-run --method Parser.next"
)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,

    /// Tell the compiles, deoptimisations and call sites of the methods whose name holds this text
    #[arg(long, value_name = "TEXT")]
    method: Option<String>,

    /// How many methods to show; 0 shows all [default: 25, or 5 with --method]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,

    #[command(flatten)]
    output: Output,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    let run = args.inputs.open_in_groups(
        Groups::of_large_files(&args.inputs.paths).filter(|_| args.method.is_none()),
        Needs::JOIN,
        Keep::Procedures,
    )?;
    let processes = jit::join(&run);
    let shown = methods::not_hidden(&run, &args.inputs.hidden());
    let answer = match &args.method {
        None => {
            methods::methods(&run, &processes, |function| shown[function.index()], args.limit.unwrap_or(25))
        }
        Some(text) => {
            let mut answer =
                methods::methods(&run, &processes, methods::named_by(&run, text), args.limit.unwrap_or(5));
            anyhow::ensure!(
                !answer.methods.is_empty(),
                "no sampled or compiled method matches \"{text}\"; `jit --limit 0` lists them"
            );
            let stories = story::stories(&processes, answer.methods.iter().map(|row| row.function));
            answer
                .methods
                .iter_mut()
                .zip(stories.into_values())
                .for_each(|(row, story)| row.story = Some(story));
            answer
        }
    };
    let whole = processes.iter().filter(|joined| !joined.process.digested).map(describe);
    let digests = Vec::from_iter(whole.chain(run.digests.processes.iter().cloned()));
    let (mut warnings, unknowns) = (run.warnings(), unknowns(&run, &digests));
    warnings.extend(
        unknowns.iter().map(|unknown| format!("unknown: {} {}", unknown.what, unknown.how_to_record)),
    );
    args.output.print(&answer, &warnings)
}
