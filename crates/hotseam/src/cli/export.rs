use std::path::{Path, PathBuf};

use anyhow::Context;

use super::inputs::Inputs;
use super::output;
use super::views::{Metrics, ViewName};
use crate::analysis::views::tree::{Request, tree};
use crate::analysis::views::{View, Views, columns};
use crate::formats::{folded, hpctoolkit};
use crate::model::Needs;
use crate::render::csv;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// One view, a row a line
    Csv,
    /// Stacks of one metric, for flame graph tools
    Folded,
    /// A database for hpcviewer: a folder, or one file if the path ends in .xml
    HpctoolkitXml,
}

/// Write the profile in another format
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hotseam export recording.jfr --format csv --view flat -o flat.csv\n  hotseam export recording.jfr --format hpctoolkit-xml -o database"
)]
pub struct Args {
    #[arg(long, short, value_enum)]
    format: Format,

    /// Where to write; `-` is standard output
    #[arg(long, short, value_name = "PATH", default_value = "-")]
    out: PathBuf,

    /// For csv: the view to write
    #[arg(long, value_enum, default_value = "top-down")]
    view: ViewName,

    /// For csv: how many levels to write [default: all, or 2 for bottom-up]
    #[arg(long, value_name = "N")]
    depth: Option<usize>,

    #[command(flatten)]
    inputs: Inputs,

    #[command(flatten)]
    metrics: Metrics,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    let needs = Needs { frame_detail: true, ..Needs::default() };
    let mut run = args.inputs.open(needs)?;
    let mut table = args.metrics.table(&mut run, &args.inputs, needs)?;
    output::warn_of(&run.warnings());
    let is_folder = args.format == Format::HpctoolkitXml
        && args.out != Path::new("-")
        && args.out.extension().is_none_or(|end| !end.eq_ignore_ascii_case("xml"));
    let path = if is_folder { args.out.join(hpctoolkit::write::FILE_NAME) } else { args.out.clone() };
    args.inputs.refuse_to_replace(&path)?;
    if is_folder {
        std::fs::create_dir_all(&args.out)
            .with_context(|| format!("{} cannot be made", args.out.display()))?;
    }
    match args.format {
        Format::HpctoolkitXml => {
            output::write_to(&path, |out| hpctoolkit::write::write(&table.scopes, &run.symbols, out))
        }
        Format::Folded => {
            let own_cost = table.additive_sides()?.1;
            output::write_to(&path, |out| folded::write(&table.scopes, &run.symbols, own_cost, out))
        }
        Format::Csv => {
            if args.metrics.metric.is_none() && args.metrics.columns.is_empty() && table.main.is_some() {
                table.extra = columns::chosen(&table.scopes, &["*".into()])?
                    .into_iter()
                    .filter(|&index| table.scopes.columns[index].visible)
                    .collect();
            }
            let view = View::from(args.view);
            let depth = args.depth.or((view == View::BottomUp).then_some(2));
            let request = Request {
                columns: table.columns(None),
                sort: table.sort_column(None, view)?,
                depth,
                ..Request::default()
            };
            let tree = tree(&Views::new(&table.scopes, &run.symbols, view), &request)?;
            output::write_to(&path, |out| csv::write(&tree, out))
        }
    }
}
