use super::WrongCall;
use super::inputs::Inputs;
use super::output::Output;
use crate::analysis::top::top;
use crate::model::{MetricId, Needs, Run};

/// Procedures with their exclusive and inclusive cost
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hotseam top recording.jfr\n  hotseam top recording.jfr --metric alloc --limit 0 --json"
)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,

    /// The measure to rank by, such as cpu, wall, alloc or lock [default: the input's main one]
    #[arg(long, short)]
    metric: Option<String>,

    /// How many rows to show; 0 shows all
    #[arg(long, short = 'n', default_value_t = 25, value_name = "N")]
    limit: usize,

    #[command(flatten)]
    output: Output,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    let run = args.inputs.open(Needs::default())?;
    let metric = choose_metric(&run, args.metric.as_deref())?;
    args.output.print(&top(&run, metric, args.limit), &run.warnings())
}

fn choose_metric(run: &Run, name: Option<&str>) -> Result<Option<MetricId>, WrongCall> {
    let metrics = run.metrics_by_rank();
    let Some(name) = name else { return Ok(metrics.first().copied()) };
    let found = metrics.iter().find(|&&metric| run.metric(metric).name.eq_ignore_ascii_case(name));
    found.map(|&metric| Some(metric)).ok_or_else(|| {
        let names: Vec<_> = metrics.iter().map(|&metric| &*run.metric(metric).name).collect();
        WrongCall(format!(
            "the input has no metric \"{name}\"; it has {}",
            if names.is_empty() { "none".into() } else { names.join(", ") }
        ))
    })
}
