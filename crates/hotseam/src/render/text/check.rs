use super::page::{ALERT, GOOD, PLAIN};
use super::{Page, Text};
use crate::analysis::answers::check::{Check, Status};

impl Text for Check {
    fn write(&self, page: &mut Page) {
        if let Some(line) = self.time_line() {
            page.paragraph(PLAIN, "time     ", &line);
        }
        for rule in &self.rules {
            let (style, label) = match rule.status {
                Status::Failed => (ALERT, "failed"),
                Status::Unknown => (ALERT, "unknown"),
                Status::Passed => (GOOD, "passed"),
            };
            let subject =
                rule.method.as_ref().map_or(rule.rule.into(), |method| format!("{}: {method}", rule.rule));
            page.paragraph(style, &format!("{label:<9}"), &subject);
            page.paragraph(PLAIN, "         ", &rule.text);
        }
    }
}
