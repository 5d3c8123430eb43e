use std::path::PathBuf;

use super::inputs::Inputs;
use super::output;
use super::views::Metrics;
use crate::analysis::answers::flame::{flame, ran_as};
use crate::analysis::facts::jit;
use crate::analysis::views;
use crate::model::Needs;
use crate::render;

/// A flame graph as SVG, coloured by how the code ran
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hotseam flame my-run -o flame.svg\n  hotseam flame recording.jfr --metric alloc --thread main -o alloc.svg"
)]
pub struct Args {
    /// Where to write; `-` is standard output
    #[arg(long, short, value_name = "FILE", default_value = "-")]
    out: PathBuf,

    #[command(flatten)]
    inputs: Inputs,

    #[command(flatten)]
    metrics: Metrics,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    args.inputs.refuse_to_replace(&args.out)?;
    let mut run = args.metrics.open(&args.inputs, Needs::JOIN)?;
    // Hiding and stored values move scopes away from the samples, which have the tiers.
    let is_plain = run.stored.is_none() && args.inputs.reading.filters.hidden().next().is_none();
    let placement = is_plain.then(|| views::from_samples(&mut run, false).1);
    let table = args.metrics.table(&mut run, &args.inputs, Needs::JOIN)?;
    output::warn_of(&run.warnings());
    let (inclusive, _) = table.additive_sides()?;
    let flame = flame(
        &table.scopes,
        &run.symbols,
        inclusive,
        &ran_as(&table.scopes, placement.as_ref(), &jit::join(&run)),
    );
    output::write_to(&args.out, |out| render::flame::write(&flame, out))
}
