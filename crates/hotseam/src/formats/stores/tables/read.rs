use std::path::{Path, PathBuf};

use anyhow::ensure;
use serde::de::DeserializeOwned;

use super::findings::FindingRow;
use super::{
    About, ERRORS, FINDINGS, METHODS, Message, OfProcess, PROCESSES, STACKS, Stack, Table, VERSION,
    Versioned, WARNINGS, WORKERS, files,
};
use crate::formats::{Error, Problem};
use crate::model::{
    Candidate, Frame, FunctionId, Map, Metric, NodeId, OrderedMap, Process, Run, Sample, Sampler, Symbols,
    Unit,
};

/// Spark leaves markers and checksums beside its files.
fn files_of(folder: &Path, table: &Table) -> Vec<PathBuf> {
    let listing = folder.join(table.name).read_dir().into_iter().flatten().flatten();
    let mut files: Vec<_> = listing
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|end| end == "parquet"))
        .collect();
    files.sort();
    files
}

pub fn recognises(folder: &Path) -> bool {
    !files_of(folder, &PROCESSES).is_empty()
}

fn rows<Row: DeserializeOwned>(
    folder: &Path,
    table: &Table,
    mut add: impl FnMut(Row) -> anyhow::Result<()>,
) -> Result<(), Error> {
    let files = files_of(folder, table);
    if files.is_empty() {
        return Err(Problem::Whole("this table has no Parquet file".into())
            .in_file(folder.join(table.name).display()));
    }
    files.iter().try_for_each(|file| {
        files::read(file, &mut add).map_err(|error| Problem::Whole(error.to_string()).in_file(file.display()))
    })
}

fn function(symbols: &mut Symbols, name: &str, descriptor: Option<&str>) -> FunctionId {
    match descriptor.filter(|descriptor| !descriptor.is_empty()) {
        Some(descriptor) => symbols.jvm_method(name, descriptor),
        None => symbols.named(name, None),
    }
}

pub fn read(folder: &Path) -> Result<Run, Error> {
    let mut run = Run::default();
    rows(folder, &PROCESSES, |Versioned { format_version, row }: Versioned<serde_json::Value>| {
        ensure!(
            format_version <= VERSION,
            "table format {format_version} needs a newer hotseam; this one reads up to {VERSION}"
        );
        run.digests.processes.push(serde_json::from_value(row)?);
        Ok(())
    })?;
    read_stacks(folder, &mut run)?;
    rows(folder, &METHODS, |About { method, descriptor, row: OfProcess { process, row } }| {
        let function = function(&mut run.symbols, &method.unwrap_or_default(), descriptor.as_deref());
        run.digests.add_method(process, function, row);
        Ok(())
    })?;
    let positions: Map<_, usize> =
        run.digests.processes.iter().map(|one| Some(one.process.clone())).zip(0..).collect();
    rows(folder, &FINDINGS, |About { method, descriptor, row: OfProcess { process, row } }| {
        let method = method.map(|name| function(&mut run.symbols, &name, descriptor.as_deref()));
        let has_no_process = process.is_none();
        let position = if has_no_process { Some(&0) } else { positions.get(&process) };
        if let Some(holder) = position.and_then(|&position| run.digests.processes.get_mut(position)) {
            let found = FindingRow::into_candidate(row, method);
            holder.findings.extend(found.map(|found| Candidate { has_no_process, ..found }));
        }
        Ok(())
    })?;
    rows(folder, &WORKERS, |row| {
        run.digests.workers.push(row);
        Ok(())
    })?;
    rows(folder, &ERRORS, |Message { source, message }| {
        run.unreadable.push((source.unwrap_or_default(), message));
        Ok(())
    })?;
    rows(folder, &WARNINGS, |Message { message, .. }| {
        run.warn(message);
        Ok(())
    })?;
    // Spark writes rows in any order, and which process comes first decides ties.
    run.digests.processes.sort_by(|a, b| Path::new(&a.process).cmp(Path::new(&b.process)));
    Ok(run)
}

fn read_stacks(folder: &Path, run: &mut Run) -> Result<(), Error> {
    let (mut processes, mut periods) = (OrderedMap::default(), OrderedMap::default());
    rows(folder, &STACKS, |stack: Stack| {
        ensure!(
            !stack.methods.is_empty() && stack.methods.len() == stack.descriptors.len(),
            "its methods and descriptors do not pair up"
        );
        let mut node = NodeId::ROOT;
        for (name, descriptor) in stack.methods.iter().zip(&stack.descriptors) {
            let function = function(&mut run.symbols, name, Some(descriptor));
            node = run.tree.child(node, run.symbols.intern_frame(Frame::of(function)));
        }
        let unit = Unit::named(&stack.unit);
        let metric = run.intern_metric(Metric { name: stack.metric, unit, rank: stack.metric_rank });
        // A series has one period, so a sum over processes is split by period.
        let part = periods
            .entry((stack.process.clone(), metric))
            .or_insert_with(indexmap::IndexSet::new)
            .insert_full(stack.period_ns)
            .0;
        let process = processes
            .entry((stack.process.clone(), part))
            .or_insert_with(|| Process { source: stack.process, ..Process::default() }.into_digested());
        let series = process.series_mut(metric, Sampler::Unknown);
        series.period_ns = stack.period_ns;
        series.samples.push(Sample::of(node, stack.value));
        Ok(())
    })?;
    run.processes = processes.into_values().collect();
    Ok(())
}
