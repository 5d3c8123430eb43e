//! Adds up the candidates of all processes, whether joined just now or digested earlier.

use serde::Serialize;

use super::{Candidate, Finding, Judgement, THRESHOLD, Whole};
use crate::analysis::Amount;
use crate::analysis::jit::execution_metric;
use crate::analysis::statistics::share_interval;
use crate::analysis::top::period_weight;
use crate::model::{OrderedMap, Run, jvm_names};

const MOST_SOURCES: usize = 5;

/// A file in whose process a finding costs much.
#[derive(Serialize)]
pub struct Source {
    pub source: String,
    /// Of that process's own whole.
    pub share: f64,
}

impl Judgement {
    pub(super) fn all_digested(run: &Run) -> Vec<Self> {
        let (weight, mut judgements) =
            (execution_metric(run).map(|metric| period_weight(run, metric)), OrderedMap::default());
        // An export that is given twice counts twice, as its samples do.
        for process in &run.digests.processes {
            let sample_weight = weight.as_ref().map_or(1.0, |weight| weight(process.period_ns));
            let empty = Self {
                source: process.source.clone(),
                candidates: Vec::new(),
                samples: 0.0,
                sample_weight,
                elapsed_ns: 0.0,
                thread_ns: 0.0,
            };
            let sum = judgements.entry(&process.process).or_insert(empty);
            sum.samples += process.samples;
            sum.elapsed_ns += process.elapsed_ns;
            sum.thread_ns += process.thread_ns;
        }
        for (method, finding) in &run.digests.findings {
            judgements
                .get_mut(&finding.process)
                .into_iter()
                .for_each(|own| own.candidates.extend(Candidate::from_digest(*method, finding)));
        }
        judgements.into_values().collect()
    }

    fn numerator(&self, candidate: &Candidate) -> f64 {
        candidate.cost * if candidate.whole == Whole::Samples { self.sample_weight } else { 1.0 }
    }

    fn denominator(&self, whole: Whole) -> f64 {
        match whole {
            Whole::Samples => self.samples * self.sample_weight,
            Whole::ElapsedTime => self.elapsed_ns,
            Whole::ThreadTime => self.thread_ns,
        }
    }
}

/// By kind and method.
pub(super) fn added_up(run: &Run, judgements: &[Judgement]) -> Vec<Finding> {
    let mut groups: OrderedMap<_, Vec<(usize, &Candidate)>> = OrderedMap::default();
    for (index, judgement) in judgements.iter().enumerate() {
        for candidate in &judgement.candidates {
            let method = candidate.method.map(|method| {
                (jvm_names::without_hidden_suffix(run.symbols.name(method)), run.symbols.descriptor(method))
            });
            let name_of_loop = Some(&candidate.title).filter(|_| !candidate.kind.is_per_process());
            groups
                .entry((candidate.kind, method, name_of_loop, candidate.whole))
                .or_default()
                .push((index, candidate));
        }
    }
    let sample_count: f64 = judgements.iter().map(|judgement| judgement.samples).sum();
    let merge = |group: &Vec<(usize, &Candidate)>| {
        let numerator = |&(index, candidate): &(usize, &Candidate)| judgements[index].numerator(candidate);
        let &(_, costliest) = group.iter().min_by(|a, b| numerator(b).total_cmp(&numerator(a)))?;
        let total: f64 = judgements.iter().map(|judgement| judgement.denominator(costliest.whole)).sum();
        let mut finding = costliest.clone().with_share(run, group.iter().map(numerator).sum::<f64>() / total);

        let mut by_process: Vec<_> = group
            .chunk_by(|a, b| a.0 == b.0)
            .map(|own| (&judgements[own[0].0], own.iter().map(numerator).sum::<f64>()))
            .collect();
        // Equal costs can differ in their last digits, by how they were summed, and must keep their order.
        by_process.sort_by(|a, b| (b.1 as f32).total_cmp(&(a.1 as f32)));
        finding.processes = by_process.len();
        let source = |(own, cost): (&Judgement, f64)| {
            Some(Source {
                source: own.source.clone()?,
                share: (cost / own.denominator(costliest.whole)).min(1.0),
            })
        };
        finding.costliest_in = by_process.into_iter().take(MOST_SOURCES).filter_map(source).collect();
        if costliest.whole == Whole::Samples {
            let interval = share_interval(finding.share, sample_count);
            (finding.share_interval, finding.above_threshold) = (Some(interval), interval[0] > THRESHOLD);
            finding.samples = Some(Amount(group.iter().map(|(_, candidate)| candidate.cost).sum()));
        }
        Some(finding)
    };
    groups.values().filter_map(merge).collect()
}
