use super::page::{DIM, PLAIN};
use super::table::Column::{Name, Number};
use super::table::Table;
use super::{Page, Text, amount, names, total};
use crate::analysis::top::Top;
use crate::analysis::wording::{grouped, percent};

impl Text for Top {
    fn write(&self, page: &mut Page) {
        let Some(metric) = &self.metric else {
            return page.paragraph(
                PLAIN,
                "",
                "The input holds no samples. The run may have been too short, or sampling was off.",
            );
        };
        page.heading(&format!("{}: {}", metric.name, total(self.total.0, metric.unit)));
        let mut table = Table::new(
            [("exclusive", Number), ("%", Number), ("inclusive", Number), ("%", Number), ("procedure", Name)],
            [2, 0],
        );
        let labels = names::labels(self.rows.iter().map(|row| (&*row.name, row.descriptor.as_deref())));
        for (row, label) in self.rows.iter().zip(labels) {
            let (exclusive, inclusive) =
                (amount(row.exclusive.0, metric.unit), amount(row.inclusive.0, metric.unit));
            table.row([
                exclusive,
                percent(row.exclusive_share),
                inclusive,
                percent(row.inclusive_share),
                label,
            ]);
        }
        table.write(page);
        if self.rows_left_out > 0 {
            page.paragraph(
                DIM,
                "",
                &format!("{} more; `top --limit 0` shows all.", grouped(self.rows_left_out as f64)),
            );
        }
    }
}
