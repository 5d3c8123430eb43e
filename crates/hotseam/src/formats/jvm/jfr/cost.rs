//! How the events of one type become samples of a metric.

use super::chunk::Record;
use crate::model::{Metric, Unit, measures};

/// Every `jdk.ExecutionSample`, where older async-profilers wrote both CPU and wall samples as that event.
pub const MIXED_EXECUTION: &str = "execution";

/// The first that an input has is its default metric. Any other follows these.
const METRIC_ORDER: [&str; 13] = [
    MIXED_EXECUTION,
    measures::CPU,
    measures::CPU_TIME,
    measures::DATADOG_CPU,
    measures::WALL,
    "datadog-wall",
    measures::NATIVE,
    measures::ALLOC,
    measures::LOCK,
    "malloc",
    "live",
    measures::PARK,
    measures::CALLS,
];

pub fn metric(name: &str, unit: Unit) -> Metric {
    let rank = METRIC_ORDER.iter().position(|known| *known == name).unwrap_or(METRIC_ORDER.len());
    Metric { name: name.into(), unit, rank: rank as u32 }
}

/// Where an event has its cost.
#[derive(Clone, Copy)]
pub enum Value {
    One,
    /// The first of these fields that is positive. Without one, the event is no sample.
    Count(&'static [&'static str]),
    CountOrOne(&'static str),
    Timespan(&'static str),
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub metric: &'static str,
    pub unit: Unit,
    value: Value,
    /// The first of these fields that has a class or a text.
    pub label: &'static [&'static str],
    pub condition: Option<fn(&Record) -> bool>,
    pub superseded_by: Option<&'static str>,
    /// Whether the thread had nothing to do meanwhile.
    pub is_idle: bool,
}

pub const fn cost(metric: &'static str, unit: Unit, value: Value) -> Cost {
    Cost { metric, unit, value, label: &[], condition: None, superseded_by: None, is_idle: false }
}

impl Cost {
    pub const fn with_value(self, value: Value) -> Self {
        Self { value, ..self }
    }

    pub const fn labelled(self, label: &'static [&'static str]) -> Self {
        Self { label, ..self }
    }

    pub const fn when(self, condition: fn(&Record) -> bool) -> Self {
        Self { condition: Some(condition), ..self }
    }

    pub const fn unless_chunk_has(self, event: &'static str) -> Self {
        Self { superseded_by: Some(event), ..self }
    }

    pub const fn idle(self) -> Self {
        Self { is_idle: true, ..self }
    }

    pub fn value_of(&self, event: &Record) -> Option<i64> {
        let positive = |name| event.long(name).filter(|&value| value > 0);
        match self.value {
            Value::One => Some(1),
            Value::Count(fields) => fields.iter().find_map(|field| positive(field)),
            Value::CountOrOne(field) => positive(field).or(Some(1)),
            Value::Timespan(field) => event.duration_ns(field),
        }
    }
}
