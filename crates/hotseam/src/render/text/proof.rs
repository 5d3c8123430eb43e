use super::page::{ALERT, BOLD, DIM, GOOD, PLAIN};
use super::{Page, Text};
use crate::analysis::answers::proof::{Proof, Trial, Verdict};

impl Text for Proof {
    fn write(&self, page: &mut Page) {
        page.heading("Trials");
        if self.trials.is_empty() {
            page.paragraph(PLAIN, "", "No finding has a flag to try. --flag tries one of your own.");
        }
        for (index, trial) in self.trials.iter().enumerate() {
            write_trial(page, index + 1, trial, self.measure != "wall");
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

fn write_trial(page: &mut Page, rank: usize, trial: &Trial, has_figure: bool) {
    let (style, verdict) = match trial.verdict {
        Verdict::Faster => (GOOD, "faster"),
        Verdict::Slower => (ALERT, "slower"),
        Verdict::NoChange => (BOLD, "no-change"),
        Verdict::Failed => (ALERT, "failed"),
    };
    page.paragraph(style, &format!("{rank:<3}"), &format!("{verdict}: {}", trial.idea.jvm_flags.join(" ")));
    let purpose = match (&*trial.idea.kind, &trial.idea.method) {
        ("user", _) => "Your own idea.".into(),
        ("combined", _) => "The winners together.".into(),
        (kind, Some(method)) => format!("For {kind} in {method}."),
        (kind, None) => format!("For {kind}."),
    };
    page.paragraph(PLAIN, "   ", &purpose);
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
    if trial.verdict == Verdict::NoChange
        && trial.speedup_interval.is_some_and(|[low, high]| high / low > 1.2)
    {
        page.paragraph(DIM, "   ", "The runs vary too much to rule out a gain; more --runs would tell.");
    }
    page.gap();
}
