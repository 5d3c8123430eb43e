//! Columns that fit the terminal: the name shrinks, and then the least needed columns go.

use unicode_width::UnicodeWidthStr;

use super::names::shorten_after_lead;
use super::page::{DIM, PLAIN, Page, printable};

const GAP: &str = "  ";
const LEAST_NAME_WIDTH: usize = 30;

#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    Number,
    Words,
    /// The one column that can shrink.
    Name,
}

pub struct Table {
    columns: Vec<Column>,
    /// The header first.
    rows: Vec<Vec<String>>,
    /// Columns to leave out on a narrow terminal, in order.
    dispensable: Vec<usize>,
}

impl Table {
    pub fn new<'h>(
        columns: impl IntoIterator<Item = (&'h str, Column)>,
        dispensable: impl IntoIterator<Item = usize>,
    ) -> Self {
        let (headers, columns): (Vec<_>, _) =
            columns.into_iter().map(|(header, column)| (printable(header).into(), column)).unzip();
        Self { columns, rows: vec![headers], dispensable: dispensable.into_iter().collect() }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().map(|cell| printable(&cell).into()).collect());
    }

    pub fn write(&self, page: &mut Page) {
        let widest = |column: usize| self.rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
        let mut widths: Vec<Option<usize>> =
            (0..self.columns.len()).map(|column| Some(widest(column))).collect();
        if let Some(page_width) = page.width {
            self.fit(&mut widths, page_width);
        }
        for (index, row) in self.rows.iter().enumerate() {
            let shown = row
                .iter()
                .zip(&self.columns)
                .zip(&widths)
                .filter_map(|((cell, &column), &width)| Some((cell, column, width?)));
            let cells: Vec<String> = shown.map(|(cell, column, width)| pad(cell, column, width)).collect();
            page.line([(if index == 0 { DIM } else { PLAIN }, cells.join(GAP).trim_end())]);
        }
        let dropped = widths.iter().filter(|width| width.is_none()).count();
        if dropped > 0 {
            page.paragraph(DIM, "", &format!("Columns that do not fit the terminal: {dropped}."));
        }
    }

    fn fit(&self, widths: &mut [Option<usize>], page_width: usize) {
        let Some(name) = self.columns.iter().position(|&column| column == Column::Name) else { return };
        let full = widths[name].take().unwrap_or(0);
        let room = |widths: &[Option<usize>]| {
            page_width.saturating_sub(widths.iter().flatten().map(|width| width + GAP.len()).sum())
        };
        for &column in &self.dispensable {
            if room(widths) < full.min(LEAST_NAME_WIDTH) {
                widths[column] = None;
            }
        }
        widths[name] = Some(room(widths).clamp(1, full.max(1)));
    }
}

fn pad(cell: &str, column: Column, width: usize) -> String {
    let text = shorten_after_lead(cell, width);
    let padding = " ".repeat(width.saturating_sub(text.width()));
    if column == Column::Number { padding + &text } else { text + &padding }
}
