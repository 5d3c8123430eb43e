use super::page::{ALERT, BOLD, DIM, GOOD, PLAIN};
use super::{Page, Text};
use crate::analysis::answers::proof::{Proof, Trial, Verdict};
use crate::analysis::statistics::geometric_mean;
use crate::analysis::wording::{bytes, counted, duration, number};

impl Text for Proof {
    fn write(&self, page: &mut Page) {
        if let Some(against) = &self.against {
            page.heading(&format!("Against {}", against.command));
            self.trials.iter().for_each(|trial| write_trial(page, "", trial, self.measure != "wall"));
            if let Some(diff) = &against.diff {
                page.paragraph(DIM, "", "What follows is from one recorded run of each.");
                diff.write(page);
            }
            return;
        }
        page.heading("Trials");
        if self.trials.is_empty() {
            page.paragraph(PLAIN, "", "No finding has a flag to try. --flag tries one of your own.");
        }
        for (index, trial) in self.trials.iter().enumerate() {
            write_trial(page, &format!("{:<3}", index + 1), trial, self.measure != "wall");
        }
        for untried in &self.untried {
            let place = untried.method.as_ref().map(|method| format!(" in {method}")).unwrap_or_default();
            page.paragraph(
                DIM,
                "",
                &format!("Not tried, since its fix is no flag: {}{place}.", untried.kind),
            );
        }
        if let Some(line) = &self.command_line {
            page.heading("Run it as");
            page.line([(GOOD, &**line)]);
        }
    }
}

pub fn write_trial(page: &mut Page, lead: &str, trial: &Trial, has_figure: bool) {
    let (style, verdict) = match trial.verdict {
        Verdict::Faster => (GOOD, "faster"),
        Verdict::Slower => (ALERT, "slower"),
        Verdict::Inconclusive => (ALERT, "inconclusive"),
        Verdict::NoChange => (BOLD, "no-change"),
        Verdict::Failed => (ALERT, "failed"),
    };
    let flags = trial.idea.jvm_flags.join(" ");
    page.paragraph(
        style,
        lead,
        &if flags.is_empty() { verdict.into() } else { format!("{verdict}: {flags}") },
    );
    let purpose = match (&*trial.idea.kind, &trial.idea.method) {
        ("against", _) => String::new(),
        ("user", _) => "Your own idea. ".into(),
        ("combined", _) => "The winners together. ".into(),
        (kind, Some(method)) => format!("For {kind} in {method}. "),
        (kind, None) => format!("For {kind}. "),
    };
    let usual = |side: usize| {
        duration(1e9 * geometric_mean(&Vec::from_iter(trial.wall_seconds.iter().map(|pair| pair[side]))))
    };
    let times = match trial.wall_seconds.len() {
        0 => String::new(),
        rounds => format!("From {} to {}, in {}.", usual(0), usual(1), counted(rounds as f64, "round")),
    };
    page.paragraph(PLAIN, "   ", &(purpose + &times));
    if !trial.figures.is_empty() {
        let usual = |side: usize| {
            number(geometric_mean(&Vec::from_iter(trial.figures.iter().map(|pair| pair[side]))))
        };
        page.paragraph(PLAIN, "   ", &format!("The measured figure went from {} to {}.", usual(0), usual(1)));
    }
    trial
        .failure
        .iter()
        .for_each(|failure| page.paragraph(PLAIN, "   ", &format!("A run failed: {failure}")));
    let speedups = [
        ("figure", trial.speedup.zip(trial.speedup_interval).filter(|_| has_figure)),
        ("wall", trial.wall_speedup.zip(trial.wall_speedup_interval)),
        ("CPU", trial.cpu_speedup.zip(trial.cpu_speedup_interval)),
    ];
    for (label, (speedup, [low, high])) in
        speedups.into_iter().filter_map(|(label, speedup)| Some((label, speedup?)))
    {
        page.paragraph(
            PLAIN,
            &format!("   {label:<7}"),
            &format!("{speedup:.2}× as fast (95% interval {low:.2} to {high:.2})"),
        );
    }
    if let Some([without, with]) = trial.peak_memory_bytes {
        page.paragraph(
            PLAIN,
            "   memory ",
            &format!("from {} to {} at its peak", bytes(without as f64), bytes(with as f64)),
        );
    }
    if !trial.conclusive {
        page.paragraph(DIM, "   ", "The runs vary too much to tell. More rounds or a quieter machine would.");
    }
    page.gap();
}
