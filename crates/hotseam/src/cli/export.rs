use std::path::{Path, PathBuf};

use anyhow::Context;
use indexmap::IndexSet;

use super::inputs::Inputs;
use super::output;
use super::views::{Metrics, Table, ViewName};
use crate::analysis::Unanswerable;
use crate::analysis::answers::digest::{Keep, reduce_for_tables};
use crate::analysis::answers::tree::{Request, tree};
use crate::analysis::views::{View, Views, columns};
use crate::formats::stacks::{Overloads, Stacks};
use crate::formats::{Groups, folded, hpctoolkit, pprof, speedscope, tables};
use crate::model::{Column, Needs, Run};
use crate::render::csv;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// One view, a row a line
    Csv,
    /// Stacks of one metric, for flame graph tools
    Folded,
    /// Stacks of every additive metric, for pprof
    Pprof,
    /// Stacks of one metric, for speedscope
    Speedscope,
    /// A database for hpcviewer: a folder, or one file if the path ends in .xml
    HpctoolkitXml,
    /// Tables of processes, stacks, methods, findings and workers, in a new folder
    Parquet,
}

/// Write the profile in another format
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hotseam export recording.jfr --format pprof -o profile.pb.gz\n  hotseam export recording.jfr --format csv --view flat -o flat.csv\n  hotseam export recording.jfr --format hpctoolkit-xml -o database"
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
    args.inputs.refuse_to_replace(&args.out)?;
    match args.format {
        Format::Csv => write_view(&args),
        Format::Parquet => write_tables(&args),
        Format::HpctoolkitXml => write_database(&args),
        Format::Folded | Format::Pprof | Format::Speedscope => write_stacks(&args),
    }
}

fn write_tables(args: &Args) -> anyhow::Result<()> {
    if args.out == Path::new("-") || args.inputs.reading.filters.hidden().next().is_some() {
        return Err(Unanswerable(
            "parquet needs a folder, as in `-o tables`, and holds whole stacks, so it takes no --hide".into(),
        )
        .into());
    }
    let is_free = !args.out.exists() || args.out.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    anyhow::ensure!(is_free, "{} already exists; give --out a new or empty folder", args.out.display());
    let groups = Groups::of_many_files(&args.inputs.paths);
    let run = reduce_for_tables(args.inputs.open_in_groups(groups, Needs::JOIN, Keep::Stacks)?);
    output::warn_of(&run.warnings());
    // The folder appears whole or not at all.
    let write = || {
        let draft = tempfile::Builder::new()
            .prefix(".hotseam-")
            .tempdir_in(Path::new(".").join(&args.out).parent().unwrap_or(Path::new(".")))?;
        tables::write(&run, draft.path())?;
        anyhow::Ok(std::fs::rename(draft.path(), &args.out)?)
    };
    write().with_context(|| format!("{} cannot be written", args.out.display()))
}

fn open_table(args: &Args) -> anyhow::Result<(Run, Table)> {
    let needs = Needs { frame_detail: true, ..Needs::default() };
    let has_every_metric = matches!(args.format, Format::HpctoolkitXml);
    let mut run =
        args.metrics.open(&args.inputs, if has_every_metric { needs.with_time_account() } else { needs })?;
    let table = args.metrics.table(&mut run, &args.inputs, needs)?;
    output::warn_of(&run.warnings());
    Ok((run, table))
}

fn write_view(args: &Args) -> anyhow::Result<()> {
    let (run, mut table) = open_table(args)?;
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
    output::write_to(&args.out, |out| csv::write(&tree, out))
}

fn write_database(args: &Args) -> anyhow::Result<()> {
    let (run, table) = open_table(args)?;
    let is_folder =
        args.out != Path::new("-") && args.out.extension().is_none_or(|end| !end.eq_ignore_ascii_case("xml"));
    let path = if is_folder { args.out.join(hpctoolkit::write::FILE_NAME) } else { args.out.clone() };
    args.inputs.refuse_to_replace(&path)?;
    if is_folder {
        std::fs::create_dir_all(&args.out)
            .with_context(|| format!("{} cannot be made", args.out.display()))?;
    }
    output::write_to(&path, |out| hpctoolkit::write::write(&table.scopes, &run.symbols, out))
}

fn write_stacks(args: &Args) -> anyhow::Result<()> {
    let mut run = args.metrics.open(&args.inputs, Needs::default())?;
    // Only pprof holds several measures, and more than a method's name.
    let (overloads, most) =
        if args.format == Format::Pprof { (Overloads::Apart, usize::MAX) } else { (Overloads::Merged, 1) };
    let stacks = match args.metrics.of_plain_samples(&run, &args.inputs) {
        Some(main) => {
            let metrics: IndexSet<_> = [main].into_iter().chain(run.metrics_by_rank()).take(most).collect();
            Stacks::of_samples(&run, &Vec::from_iter(metrics), overloads)
        }
        None => {
            let table = args.metrics.table(&mut run, &args.inputs, Needs::default())?;
            let is_own_cost = |column: &Column| {
                column.visible
                    && column.is_additive()
                    && !column.is_inclusive()
                    && column.values.get(0) != 0.0
            };
            let others =
                (0..table.scopes.columns.len()).filter(|&index| is_own_cost(&table.scopes.columns[index]));
            let columns: IndexSet<_> =
                [table.additive_sides()?.1].into_iter().chain(others).take(most).collect();
            Stacks::of_scopes(&table.scopes, &run.symbols, &Vec::from_iter(columns), overloads)
        }
    };
    for measure in
        stacks.measures.iter().filter(|measure| args.format == Format::Pprof && pprof::rounds(measure))
    {
        run.warn(format!("pprof holds whole numbers, so the values of {} are rounded", measure.name));
    }
    output::warn_of(&run.warnings());
    let write = match args.format {
        Format::Pprof => pprof::write,
        Format::Speedscope => speedscope::write,
        _ => folded::write,
    };
    output::write_to(&args.out, |out| write(&stacks, &run.symbols, out))
}
