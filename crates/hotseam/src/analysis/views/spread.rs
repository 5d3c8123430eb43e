//! How one row's cost is spread over threads and ranks.

use serde::Serialize;

use super::{Evaluator, Row};
use crate::analysis::Amount;
use crate::model::Scopes;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Spread {
    pub min: Amount,
    pub mean: f64,
    pub max: Amount,
    pub deviation: f64,
    /// The thread furthest from the mean, unless all are equal.
    pub outlier: Option<ThreadValue>,
    pub threads: Vec<ThreadValue>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ThreadValue {
    pub thread: String,
    pub value: Amount,
}

/// Over the threads that have any cost in the column, so that GPU streams do not thin out CPU time.
pub fn spread(
    scopes: &Scopes,
    evaluator: &Evaluator,
    root: &Row,
    row: &Row,
    column: usize,
) -> Option<Spread> {
    let value =
        |row, thread| Some(evaluator.values(row, Some(thread))[column]).filter(|value| value.is_finite());
    let active = scopes
        .threads
        .iter()
        .enumerate()
        .filter(|&(thread, _)| value(root, thread).is_some_and(|total| total != 0.0));
    let threads: Vec<_> = active
        .filter_map(|(thread, name)| {
            Some(ThreadValue { thread: name.clone(), value: Amount(value(row, thread)?) })
        })
        .collect();
    let values = || threads.iter().map(|thread| thread.value.0);
    let (min, max) = (values().reduce(f64::min)?, values().reduce(f64::max)?);
    let mean = values().sum::<f64>() / threads.len() as f64;
    let deviation = (values().map(|value| (value - mean).powi(2)).sum::<f64>() / threads.len() as f64).sqrt();
    // Of two threads, both are as far from the mean; the costlier one is the one to look at.
    let extreme = if mean - min > (max - mean) * (1.0 + 1e-9) { min } else { max };
    let outlier = threads.iter().find(|thread| min != max && thread.value.0 == extreme).cloned();
    Some(Spread { min: Amount(min), mean, max: Amount(max), deviation, outlier, threads })
}
