use super::page::{ALERT, BOLD, DIM, GOOD, PLAIN};
use super::proof::write_trial;
use super::table::Column::{Name, Number, Words};
use super::table::Table;
use super::{Page, Text};
use crate::analysis::answers::proof::Verdict;
use crate::analysis::answers::tuning::Tuning;

impl Text for Tuning {
    fn write(&self, page: &mut Page) {
        if !self.tried.is_empty() {
            write_search(page, self);
        }
        if let Some(trial) = &self.confirmation {
            page.heading("In fresh rounds");
            write_trial(page, "", trial, self.measure != "wall");
        }
        page.gap();
        let is_confirmed = self.confirmation.as_ref().is_some_and(|trial| trial.verdict == Verdict::Faster);
        match &self.command_line {
            Some(line) => {
                page.heading(if is_confirmed { "Run it as" } else { "The best so far, not confirmed" });
                page.line([(if is_confirmed { GOOD } else { ALERT }, &**line)]);
            }
            None if self.interrupted => page.paragraph(BOLD, "", "Interrupted before any setting had gained."),
            None if self.out_of_time => page.paragraph(BOLD, "", "No gain was shown in the time allowed."),
            None if self.tried.is_empty() => page.paragraph(BOLD, "", "Found nothing: the run spends too little on collecting, compiling and loading classes for a setting to help."),
            None => page.paragraph(BOLD, "", "Found nothing: no setting was shown to be faster."),
        }
        if self.out_of_time {
            page.paragraph(DIM, "", "The budget ended the search; a larger --budget may find more.");
        }
        if self.command_line.is_none() {
            page.paragraph(PLAIN, "", &format!("Where the time goes: hotseam report {}", self.run_folder));
        }
    }
}

fn write_search(page: &mut Page, tuning: &Tuning) {
    page.heading("Settings tried");
    let mut table = Table::new(
        [("step", Number), ("rounds", Number), ("speed", Number), ("", Words), ("flags", Name)],
        [1],
    );
    for tried in &tuning.tried {
        let speed = tried.speedup.map_or("?".into(), |speedup| format!("{speedup:.2}×"));
        let outcome = if tried.failure.is_some() {
            "failed"
        } else if tried.chosen {
            "chosen"
        } else {
            ""
        };
        table.row([
            tried.step.to_string(),
            tried.rounds.to_string(),
            speed,
            outcome.into(),
            tried.idea.jvm_flags.join(" "),
        ]);
    }
    table.write(page);
    page.paragraph(DIM, "", "Each step adds to what earlier ones chose. These speeds are rough.");
}
