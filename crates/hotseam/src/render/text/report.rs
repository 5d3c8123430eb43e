use super::page::{ALERT, BOLD, DIM, GOOD, PLAIN};
use super::{Page, Text, jit, names};
use crate::analysis::answers::report::Report;
use crate::analysis::facts::jit::Tier;
use crate::analysis::facts::summary::{ProcessSummary, Summary};
use crate::analysis::findings::{Finding, ShareOf, THRESHOLD};
use crate::analysis::wording::{counted, duration, percent};
use crate::model::{Basis, jvm_names};

const MOST_PROCESSES: usize = 8;

impl Text for Report {
    fn write(&self, page: &mut Page) {
        write_findings(page, self);
        if let Some(top) = &self.top {
            top.write(page);
        }
        if !self.hot_methods.methods.is_empty() {
            page.heading("Hot methods");
            jit::write_table(page, &self.hot_methods.methods);
        }
        write_summary(page, &self.summary);
        if !self.unknowns.is_empty() {
            page.heading("What this input could not tell");
        }
        for unknown in &self.unknowns {
            page.paragraph(PLAIN, "- ", &format!("{} {}", unknown.what, unknown.how_to_record));
        }
    }
}

fn write_findings(page: &mut Page, report: &Report) {
    page.heading("Findings");
    if report.findings.is_empty() && report.summary.samples.0 == 0.0 {
        page.paragraph(PLAIN, "", "None can be ranked: the input has no execution samples.");
    } else if report.findings.is_empty() && report.summary.processes.iter().all(|process| !process.is_jvm) {
        page.paragraph(PLAIN, "", "None can be ranked: this profile says where the time went, but the causes need a JVM's recording.");
    } else if report.findings.is_empty() {
        let scope = if report.unknowns.is_empty() { "" } else { " as far as this input can tell" };
        page.paragraph(
            GOOD,
            "",
            &format!(
                "Nothing here is worth fixing{scope}: no known cause clearly touches over {:.0}% of the run.",
                THRESHOLD * 100.0
            ),
        );
    }
    for (index, finding) in report.findings.iter().enumerate() {
        write_finding(page, index + 1, finding, report.summary.processes.len());
    }
    if report.findings_under_threshold > 0 && report.findings.iter().all(|finding| finding.above_threshold) {
        page.paragraph(
            DIM,
            "",
            &format!(
                "`report --all` shows {}.",
                counted(report.findings_under_threshold as f64, "smaller one")
            ),
        );
    }
}

fn write_finding(page: &mut Page, rank: usize, finding: &Finding, process_count: usize) {
    let interval = finding
        .share_interval
        .map(|[low, high]| format!(" (95% interval {} to {})", percent(low), percent(high)));
    let processes = if process_count > 1 && finding.is_per_process {
        format!(", in {} of {process_count} processes", finding.processes)
    } else {
        String::new()
    };
    let whole = match finding.share_of {
        ShareOf::Samples => "samples",
        ShareOf::ElapsedTime => "the elapsed time",
        ShareOf::ThreadTime => "the threads' time",
    };
    let share = format!("{} of {}{}{processes}", percent(finding.share), whole, interval.unwrap_or_default());
    page.paragraph(ALERT, &format!("{rank:<3}"), &format!("{}: {share}", finding.kind));

    let method = jvm_names::without_hidden_suffix(
        finding.method.as_deref().filter(|_| finding.share_of == ShareOf::Samples).unwrap_or_default(),
    );
    let method = names::shorten(&method, page.width.map_or(usize::MAX, |width| width - 3));
    page.paragraph(BOLD, "   ", format!("{method} {}", finding.title).trim_start());
    if let Some(file) = &finding.location.file {
        let line = finding.location.line.map(|line| format!(":{line}")).unwrap_or_default();
        let guessed = if finding.location.file_basis == Basis::Estimated {
            " (file named after its class)"
        } else {
            ""
        };
        page.paragraph(PLAIN, "   at ", &format!("{file}{line}{guessed}"));
    }
    for evidence in &finding.evidence {
        page.paragraph(PLAIN, "   - ", &evidence.text);
    }
    if process_count > 1 && !finding.costliest_in.is_empty() {
        let places = finding
            .costliest_in
            .iter()
            .take(3)
            .map(|place| format!("{} ({} there)", place.source, percent(place.share)));
        page.paragraph(PLAIN, "   - ", &format!("Costliest in {}.", Vec::from_iter(places).join(", ")));
    }
    page.paragraph(PLAIN, "   Fix: ", &finding.fix.advice);
    if !finding.fix.jvm_flags.is_empty() {
        // Quoted, since a class name may hold a `$`.
        let needs_quotes =
            |flag: &str| flag.contains(|c: char| !c.is_alphanumeric() && !"-+:=,._/".contains(c));
        let quote = |flag: &String| {
            if needs_quotes(flag) { shlex::try_quote(flag).unwrap_or_default().into() } else { flag.clone() }
        };
        page.paragraph(
            GOOD,
            "        ",
            &finding.fix.jvm_flags.iter().map(quote).collect::<Vec<_>>().join(" "),
        );
    }
    page.gap();
}

fn write_summary(page: &mut Page, summary: &Summary) {
    if summary.processes.is_empty() {
        return;
    }
    page.heading("Summary");
    let mut processes: Vec<_> = summary.processes.iter().collect();
    processes.sort_by(|a, b| b.samples.0.total_cmp(&a.samples.0));
    for process in processes.iter().take(MOST_PROCESSES) {
        page.paragraph(PLAIN, "- ", &describe_process(process));
    }
    if processes.len() > MOST_PROCESSES {
        page.paragraph(
            PLAIN,
            "- ",
            &format!("{} with fewer samples.", counted((processes.len() - MOST_PROCESSES) as f64, "process")),
        );
    }
    let slowed = processes.iter().filter_map(|process| process.machine.as_ref()).filter(|load| load.was_slow);
    if let Some(load) = slowed.clone().next() {
        let scope = match processes.len() {
            1 => String::new(),
            all => format!(" for {} of {all} processes", slowed.count()),
        };
        page.paragraph(ALERT, "- ", &format!("The machine was slow{scope}: {}", load.explanation()));
    }
    if summary.samples.0 > summary.samples_by_tier.get(Tier::Unknown)
        && summary.processes.iter().any(|process| process.is_jvm)
    {
        let share = |samples: f64| percent(samples / summary.samples.0);
        let estimated = if summary.samples_by_tier_basis == Basis::Estimated { " (estimated)" } else { "" };
        let (warm_up, recorder) = (share(summary.warm_up_samples.0), share(summary.recorder_samples.0));
        let tiers = jit::tier_shares(&summary.samples_by_tier, usize::MAX);
        page.paragraph(PLAIN, "- ", &format!("Code ran as{estimated}: {tiers}. Warm-up took {warm_up} of the samples, and the recorder {recorder}."));
    }
    if let Some(thread) = processes.first().and_then(|process| process.busiest_thread.as_ref()) {
        page.paragraph(PLAIN, "- ", &thread.sentence());
    }
}

fn describe_process(process: &ProcessSummary) -> String {
    let period = process.period_ms.map(|period| format!(" at {period} ms")).unwrap_or_default();
    let parts = [
        process.program.clone(),
        process.pid.map(|pid| format!("pid {pid}")),
        process.jvm_version.as_ref().map(|version| format!("JDK {version}")),
        process.recorded_seconds.map(|seconds| format!("{} recorded", duration(seconds * 1e9))),
        process.recorded_seconds.map(|_| counted(process.samples.0, "sample") + &period),
        process.gc_pause_seconds.map(|seconds| format!("{} of GC pauses", duration(seconds * 1e9))),
        process.has_jit_log.then(|| "with its JIT log".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ") + "."
}
