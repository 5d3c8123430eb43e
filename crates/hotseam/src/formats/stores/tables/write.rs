use std::path::Path;

use super::findings::FindingRow;
use super::{
    About, ERRORS, FINDINGS, METHODS, Message, OfProcess, PROCESSES, STACKS, Stack, VERSION, Versioned,
    WARNINGS, WORKERS, files,
};
use crate::model::{Process, Run};

/// `run` is digested, and `folder` is empty.
pub fn write(run: &Run, folder: &Path) -> anyhow::Result<()> {
    let (digests, symbols) = (&run.digests, &run.symbols);
    files::write(
        folder,
        &PROCESSES,
        digests.processes.iter().map(|row| Versioned { format_version: VERSION, row }),
    )?;
    files::write(folder, &STACKS, run.processes.iter().flat_map(|process| stacks(run, process)))?;
    let methods = digests.methods.iter().map(|((process, function), row)| {
        About::new(symbols, Some(*function), OfProcess { process: process.clone(), row })
    });
    files::write(folder, &METHODS, methods)?;
    let findings = digests.processes.iter().flat_map(|process| {
        process.findings.iter().map(|found| {
            let row = FindingRow::of(found.clone());
            let process = (!found.has_no_process).then(|| process.process.clone());
            About::new(symbols, found.method, OfProcess { process, row })
        })
    });
    files::write(folder, &FINDINGS, findings)?;
    files::write(folder, &WORKERS, digests.workers.iter())?;
    files::write(
        folder,
        &ERRORS,
        run.unreadable
            .iter()
            .map(|(file, cause)| Message { source: Some(file.clone()), message: cause.clone() }),
    )?;
    files::write(
        folder,
        &WARNINGS,
        run.warnings_about_what_was_read().into_iter().map(|message| Message { source: None, message }),
    )
}

fn stacks<'r>(run: &'r Run, process: &'r Process) -> impl Iterator<Item = Stack> + 'r {
    let samples = process
        .series
        .iter()
        .flat_map(|(&metric, series)| series.samples.iter().map(move |sample| (metric, series, sample)));
    samples.filter_map(move |(metric, series, sample)| {
        let (metric, functions) = (
            run.metric(metric),
            Vec::from_iter(run.tree.stack(sample.node).map(|node| run.frame(node).function)),
        );
        Some(Stack {
            process: process.source.clone(),
            metric: metric.name.clone(),
            unit: metric.unit.name().into(),
            metric_rank: metric.rank,
            period_ns: series.period_ns,
            method: run.symbols.name(*functions.first()?).into(),
            descriptor: run.symbols.descriptor(*functions.first()?).map(String::from),
            methods: functions.iter().rev().map(|&function| run.symbols.name(function).into()).collect(),
            descriptors: functions
                .iter()
                .rev()
                .map(|&function| run.symbols.descriptor(function).unwrap_or_default().into())
                .collect(),
            value: sample.value,
        })
    })
}
