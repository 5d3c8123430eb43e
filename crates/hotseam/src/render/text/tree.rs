use unicode_width::UnicodeWidthStr;

use super::page::{DIM, PLAIN};
use super::table::Column::{Name, Number, Words};
use super::table::Table;
use super::{Page, Text, cell, jit, names, spread_cells};
use crate::analysis::answers::tree::{Tree, TreeRow};
use crate::analysis::views::columns::MetricList;
use crate::analysis::views::{RowKind, View};
use crate::analysis::wording::{counted, grouped};
use crate::model::{Unit, base_name, jvm_names};

/// Deeper rows show their depth as a number.
const MOST_INDENT: usize = 20;
const SHORTEST_FOLD: usize = 3;

impl Text for Tree {
    fn write(&self, page: &mut Page) {
        let view = match self.view {
            View::TopDown => "Top-down",
            View::BottomUp => "Bottom-up",
            View::Flat => "Flat",
        };
        page.heading(
            &self
                .sorted_by
                .as_ref()
                .map_or(format!("{view}; the input has no values"), |column| format!("{view}, by {column}")),
        );

        let (has_jit, spread) =
            (self.rows.iter().any(|row| row.jit.is_some()), self.rows.iter().any(|row| row.spread.is_some()));
        let mut headers: Vec<_> = self.columns.iter().map(|column| (&*column.name, Number)).collect();
        headers.extend(super::SPREAD_HEADERS.into_iter().filter(|_| spread));
        headers.extend(has_jit.then_some(("ran as", Words)));
        let dispensable = (1..headers.len()).rev();
        let mut table = Table::new(headers.into_iter().chain([("scope", Name)]), dispensable);
        // The depth of each open row, and how far its children are indented.
        let mut open: Vec<(usize, usize)> = Vec::new();
        let mut index = 0;
        while let Some(row) = self.rows.get(index) {
            while open.pop_if(|(depth, _)| *depth >= row.depth).is_some() {}
            let level = open.last().map_or(0, |&(_, level)| level);
            let indent = if level > MOST_INDENT {
                format!("{:<MOST_INDENT$}", format!("{level}>"))
            } else {
                " ".repeat(level)
            };
            let folded = self.foldable(index);
            let label = if folded > 0 {
                format!("⋮ {} that only pass the cost on", counted(folded as f64, "level"))
            } else {
                label(row)
            };
            let values = self
                .columns
                .iter()
                .zip(row.values.iter().zip(&row.shares))
                .map(|(column, (value, &share))| cell(value.0, share, column.unit));
            let unit = self
                .columns
                .iter()
                .find(|column| Some(&column.name) == self.sorted_by.as_ref())
                .map_or(Unit::Unknown, |column| column.unit);
            let jit = row.jit.as_ref().map(jit::state).unwrap_or_default();
            let cells = values
                .chain(spread_cells(row.spread.as_ref(), unit).into_iter().filter(|_| spread))
                .chain(has_jit.then_some(jit));
            table.row(
                cells.map(|cell| if folded > 0 { String::new() } else { cell }).chain([indent + &label]),
            );
            open.push((row.depth, level + 1));
            index += folded.max(1);
        }
        table.write(page);

        let left_out: usize = self.rows.iter().map(|row| row.children_left_out).sum();
        if left_out > 0 {
            let rows = counted(left_out as f64, "row");
            page.paragraph(DIM, "", &format!("(+N) marks children that are left out: {rows}, and all below them. See more with --limit, --depth or --zoom."));
        }
    }
}

impl Tree {
    /// How many rows from `start` on are the inside of a chain in which each only calls the next.
    fn foldable(&self, start: usize) -> usize {
        let links = self.rows[start.saturating_sub(1)..].windows(3).take_while(|rows| {
            let descends = rows[1].depth == rows[0].depth + 1 && rows[2].depth == rows[1].depth + 1;
            start > 0 && descends && rows[0].passes_through && rows[1].passes_through
        });
        Some(links.count()).filter(|&count| count >= SHORTEST_FOLD).unwrap_or(0)
    }
}

fn label(row: &TreeRow) -> String {
    let name = match row.kind {
        RowKind::Module => base_name(&row.name).into(),
        _ if row.descriptor.is_some() => jvm_names::without_hidden_suffix(&row.name),
        _ => row.name.as_str().into(),
    };
    let call_line = row.call_line.map(|line| format!(" :{line}")).unwrap_or_default();
    let left_out = if row.children_left_out > 0 {
        format!(" (+{})", grouped(row.children_left_out as f64))
    } else {
        String::new()
    };
    match (row.kind, row.call_line) {
        (RowKind::Caller, _) => format!("← {name}{}{left_out}", call_line.trim_start()),
        (_, Some(line)) => format!("{line}: {name}{left_out}"),
        (_, None) => format!("{name}{left_out}"),
    }
}

impl Text for MetricList {
    fn write(&self, page: &mut Page) {
        let has_total = |total: f64| total.is_finite() && total != 0.0;
        let mut table = Table::new(
            [("id", Number), ("metric", Name), ("total", Number), ("", Words), ("formula", Words)],
            [4, 3],
        );
        for metric in self.metrics.iter().filter(|metric| has_total(metric.total.0)) {
            let formula = metric.formula.as_deref().unwrap_or_default();
            let (visibility, total) =
                (if metric.visible { "" } else { "hidden" }, cell(metric.total.0, None, metric.unit));
            table.row([
                metric.id.to_string(),
                metric.name.clone(),
                total,
                visibility.into(),
                names::shorten(formula, formula.width().min(40)),
            ]);
        }
        let empty = self.metrics.iter().filter(|metric| !has_total(metric.total.0)).count();
        if empty == self.metrics.len() {
            return page.paragraph(PLAIN, "", "The input has no metric with values.");
        }
        table.write(page);
        if empty > 0 {
            page.paragraph(
                DIM,
                "",
                &format!("{} more have no values; --json lists them.", grouped(empty as f64)),
            );
        }
    }
}
