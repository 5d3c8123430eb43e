use super::page::{ALERT, DIM, GOOD, PLAIN};
use super::table::Column::{Name, Number, Words};
use super::table::Table;
use super::{Page, Text, amount, names, total};
use crate::analysis::answers::diff::Diff;
use crate::analysis::findings::Finding;
use crate::analysis::wording::{grouped, percent};

const MOST_JIT_CHANGES: usize = 20;

impl Text for Diff {
    fn write(&self, page: &mut Page) {
        let groups = [
            ("gained", ALERT, &self.findings_gained),
            ("lost", GOOD, &self.findings_lost),
            ("kept", DIM, &self.findings_kept),
        ];
        if groups.iter().any(|(_, _, findings)| !findings.is_empty()) {
            page.heading("Findings");
        }
        for (label, style, findings) in groups {
            findings
                .iter()
                .for_each(|finding| page.paragraph(style, &format!("{label:<8}"), &describe(finding)));
        }
        write_costs(page, self);
        if !self.jit_changes.is_empty() {
            page.heading("What the JIT did differently");
        }
        for change in self.jit_changes.iter().take(MOST_JIT_CHANGES) {
            page.paragraph(PLAIN, "- ", &format!("{}: {}", change.name, change.text));
        }
        if let Some(more @ 1..) = self.jit_changes.len().checked_sub(MOST_JIT_CHANGES) {
            page.paragraph(DIM, "", &format!("{} more; --json shows all.", grouped(more as f64)));
        }
    }
}

fn describe(finding: &Finding) -> String {
    let place = finding.method.as_ref().map(|method| format!(" in {method}")).unwrap_or_default();
    format!("{}{place}, {}", finding.kind, percent(finding.share))
}

fn points(share: f64) -> String {
    format!("{:+.1}", share * 100.0)
}

fn write_costs(page: &mut Page, diff: &Diff) {
    let (unit, whole) = (diff.metric.unit, &diff.total);
    let interval = whole
        .ratio_interval
        .map(|[low, high]| format!(", 95% interval {low:.2} to {high:.2}"))
        .unwrap_or_default();
    let (before, after) = (amount(whole.before.0, unit), total(whole.after.0, unit));
    page.heading(&format!("{}: from {before} to {after} ({:.2}×{interval})", diff.metric.name, whole.ratio));
    match diff.significant_changes {
        Some(0) => page.paragraph(GOOD, "", "No procedure's share changed significantly."),
        Some(_) => {}
        None => page.paragraph(
            DIM,
            "",
            "The input does not count this measure's samples, so the error of a change is unknown.",
        ),
    }
    let headers = [
        ("before", Number),
        ("%", Number),
        ("after", Number),
        ("%", Number),
        ("points", Number),
        ("95% interval", Number),
        ("", Words),
        ("procedure", Name),
    ];
    let mut table = Table::new(headers, [0, 2, 5]);
    let labels = names::labels(diff.rows.iter().map(|row| (&*row.name, row.descriptor.as_deref())));
    for (row, label) in diff.rows.iter().zip(labels) {
        let own = &row.exclusive;
        table.row([
            amount(own.before.0, unit),
            percent(own.before_share),
            amount(own.after.0, unit),
            percent(own.after_share),
            points(own.share_change),
            own.share_change_interval
                .map_or("?".into(), |[low, high]| format!("{} to {}", points(low), points(high))),
            if row.significant == Some(true) { "*" } else { "" }.into(),
            label,
        ]);
    }
    table.write(page);
    let more = if diff.rows_left_out > 0 {
        format!(" {} more; --limit 0 shows all.", grouped(diff.rows_left_out as f64))
    } else {
        String::new()
    };
    page.paragraph(DIM, "", &format!("Costs are exclusive, and * marks a significant change.{more}"));
}
