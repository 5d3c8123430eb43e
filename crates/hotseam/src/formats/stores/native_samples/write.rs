//! Names what was collected, and writes one file for each process, which needs neither perf nor the binaries.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;

use super::HEADER;
use super::collect::{Collected, Process};
use super::names::{Function, Named, Names};
use super::unwind::Unwinder;
use crate::model::manifest::Watched;
use crate::model::{MILLISECOND, Map, OrderedSet, Time};

/// A process that was never sampled is kept only if it lived this long.
const LEAST_LIFE: Time = 100 * MILLISECOND;

/// Gives each process of the command with its file, relative to the folder. `jvms` are those whose JVM was recorded.
pub fn write(
    collected: Collected,
    command: u32,
    folder: &Path,
    watched: &Map<u32, Watched>,
    jvms: &[u32],
) -> io::Result<Vec<(u32, PathBuf)>> {
    let (mut names, mut files) = (Names::new(folder), Vec::new());
    for (pid, mut process) in collected.processes {
        let Some((main, (start, end))) =
            process.threads.get(&pid).and_then(|main| Some((field(&main.name), main.life?)))
        else {
            continue;
        };
        if !process.is_sampled && end - start < LEAST_LIFE
            || process.ancestor.unwrap_or(pid) as u32 != command
        {
            continue;
        }
        let (pid, path) = (pid as u32, PathBuf::from(format!("pid-{pid}/native.txt.gz")));
        let (rank, kind) = (
            watched.get(&pid).and_then(|one| one.rank).map(|rank| rank.to_string()).unwrap_or_default(),
            if jvms.contains(&pid) { "jvm" } else { "native" },
        );
        std::fs::create_dir_all(folder.join(format!("pid-{pid}")))?;
        let mut out = io::BufWriter::new(GzEncoder::new(
            std::fs::File::create(folder.join(&path))?,
            flate2::Compression::default(),
        ));
        writeln!(out, "{HEADER}1\t{pid}\t{kind}\t{rank}\t{main}")?;
        for (id, (start, end), name) in
            process.threads.iter().filter_map(|(id, thread)| Some((id, thread.life?, &thread.name)))
        {
            writeln!(out, "thread\t{id}\t{start}\t{end}\t{}", field(name))?;
        }
        if collected.has_wakers {
            writeln!(out, "wakers")?;
        }
        if let Some([calls, bytes]) = watched.get(&pid).map(|one| one.io) {
            writeln!(out, "io\t{calls}\t{bytes}")?;
        }
        names.enter(pid, start, jvms.contains(&pid));
        write_stacks(&mut out, &process, &collected.unwinder, &mut names)?;
        process.pack()?;
        out.into_inner()?.finish()?.write_all(&process.packed)?;
        files.push((pid, path));
    }
    Ok(files)
}

fn field(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn write_stacks(
    out: &mut impl Write,
    process: &Process,
    unwinder: &Unwinder,
    names: &mut Names,
) -> io::Result<()> {
    let (mut functions, mut nodes, mut named, mut node_of) =
        (OrderedSet::default(), OrderedSet::default(), Map::default(), vec![0]);
    for &(caller, place @ (module, address)) in &process.stacks {
        let mut node = node_of[caller];
        for Named { function, line, is_inlined } in
            named.entry(place).or_insert_with(|| names.at(unwinder.path(module), address)).iter().rev()
        {
            if functions.insert(function.clone()) {
                let Function { name, module, file, origin } = function;
                writeln!(
                    out,
                    "function\t{}\t{}\t{}\t{}",
                    format!("{origin:?}").to_lowercase(),
                    field(name),
                    field(module),
                    field(file)
                )?;
            }
            let function = functions.get_index_of(function).unwrap_or(0) + 1;
            let (index, is_new) = nodes.insert_full((node, function, *line, *is_inlined));
            if is_new {
                writeln!(out, "node\t{node}\t{function}\t{line}\t{}", u8::from(*is_inlined))?;
            }
            node = index + 1;
        }
        writeln!(out, "stack\t{node}")?;
        node_of.push(node);
    }
    Ok(())
}
