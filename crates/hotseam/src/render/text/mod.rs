//! Answers for a terminal.

mod jit;
mod names;
mod page;
mod report;
mod table;
mod top;

pub use page::{Page, printable};

use crate::analysis::wording;
use crate::model::Unit;

/// An answer that can be shown as text.
pub trait Text {
    fn write(&self, page: &mut Page);
}

fn amount(value: f64, unit: Unit) -> String {
    match unit {
        Unit::Samples => wording::grouped(value),
        Unit::Nanoseconds => wording::duration(value),
        Unit::Bytes => wording::bytes(value),
    }
}

fn total(value: f64, unit: Unit) -> String {
    if unit == Unit::Samples { wording::counted(value, "sample") } else { amount(value, unit) }
}
