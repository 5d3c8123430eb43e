use super::page::{DIM, PLAIN};
use super::table::Column::{Name, Number};
use super::table::Table;
use super::{Page, SPREAD_HEADERS, Text, amount, cell, names, spread_cells, total};
use crate::analysis::views::top::Top;
use crate::analysis::wording::{grouped, percent};

impl Text for Top {
    fn write(&self, page: &mut Page) {
        let Some(metric) = &self.metric else {
            return page.paragraph(PLAIN, "", "The input has no samples and no other values. The run may have been too short, or sampling was off.");
        };
        page.heading(&format!("{}: {}", metric.name, total(self.total.0, metric.unit)));
        let spread = self.rows.iter().any(|row| row.spread.is_some());
        let mut headers = vec![("exclusive", Number), ("%", Number), ("inclusive", Number), ("%", Number)];
        headers.extend(self.columns.iter().map(|column| (&*column.name, Number)));
        headers.extend(SPREAD_HEADERS.into_iter().filter(|_| spread));
        let dispensable = [2, 0, 3].into_iter().chain((4..headers.len()).rev());
        let mut table = Table::new(headers.into_iter().chain([("procedure", Name)]), dispensable);
        let labels = names::labels(self.rows.iter().map(|row| (&*row.name, row.descriptor.as_deref())));
        for (row, label) in self.rows.iter().zip(labels) {
            let sides = [(row.exclusive, row.exclusive_share), (row.inclusive, row.inclusive_share)];
            let main = sides.into_iter().flat_map(|(value, share)| {
                [amount(value.0, metric.unit), share.map(percent).unwrap_or_default()]
            });
            let extra =
                self.columns.iter().zip(&row.values).map(|(column, value)| cell(value.0, None, column.unit));
            table.row(
                main.chain(extra)
                    .chain(spread_cells(row.spread.as_ref(), metric.unit).into_iter().filter(|_| spread))
                    .chain([label]),
            );
        }
        table.write(page);
        if self.rows_left_out > 0 {
            page.paragraph(
                DIM,
                "",
                &format!("{} more; `top --limit 0` shows all.", grouped(self.rows_left_out as f64)),
            );
        }
        if !self.classes.is_empty() {
            page.heading("By class");
            let mut table = Table::new([("allocated", Number), ("%", Number), ("class", Name)], [0]);
            self.classes.iter().for_each(|class| {
                table.row([amount(class.bytes.0, metric.unit), percent(class.share), class.name.clone()])
            });
            table.write(page);
        }
    }
}
