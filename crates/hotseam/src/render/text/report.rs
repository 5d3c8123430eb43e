use super::page::{ALERT, BOLD, DIM, GOOD, PLAIN};
use super::{Page, Text, engines, jit, names, requests, time};
use crate::analysis::answers::report::{Report, Verdict};
use crate::analysis::facts::jit::Tier;
use crate::analysis::facts::summary::{ProcessSummary, Summary};
use crate::analysis::findings::Finding;
use crate::analysis::wording::{counted, duration, percent, place};
use crate::model::{Basis, CriticalOf, ShareOf, State, jvm_names};

const MOST_PROCESSES: usize = 8;
const SLOW_CODE: f64 = 0.25;

impl Text for Report {
    fn write(&self, page: &mut Page) {
        self.time.iter().for_each(|time| time::write_alerts(page, time));
        if is_of_requests(self) {
            requests::write_table(page, &self.requests);
            requests::write_tails(page, &self.requests);
        }
        self.spark.iter().for_each(|path| engines::write_spark(page, path));
        engines::write_instructions(page, &self.instructions);
        // A Spark job's threads run Spark's own code, which says less than its stages do.
        let write_account = |page: &mut Page, is_due: bool| {
            self.time.iter().filter(|_| is_due).for_each(|time| time::write_account(page, time))
        };
        write_account(page, self.spark.is_none());
        write_findings(page, self);
        write_account(page, self.spark.is_some());
        time::write_hot_spots(page, "Hot spots", &self.hot_spots);
        if !is_of_requests(self) {
            requests::write_table(page, &self.requests);
            requests::write_calls(page, "Calls out", &self.calls, None);
        }
        write_thread_places(page, self);
        if let Some(top) = self.top.as_ref().filter(|_| self.hot_spots.is_empty()) {
            top.write(page);
        }
        // Where no thread of the program worked, the samples are the recorder's.
        let has_worked = self.summary.samples.0 > self.summary.recorder_samples.0;
        let is_wanted = self.hot_spots.is_empty() && has_worked || jit_matters(self);
        if !self.hot_methods.methods.is_empty() && is_wanted {
            page.heading("Hot methods");
            jit::write_table(page, &self.hot_methods.methods);
        }
        write_summary(
            page,
            &self.summary,
            self.time.as_ref().is_some_and(|time| time.basis.sees_every_thread()),
        );
        self.time
            .iter()
            .filter(|time| !time.killed_for_memory)
            .for_each(|time| time::write_memory(page, "- ", time));
        if !self.unknowns.is_empty() {
            page.heading("What this input could not tell");
        }
        for unknown in &self.unknowns {
            page.paragraph(PLAIN, "- ", &format!("{} {}", unknown.what, unknown.how_to_record));
        }
    }
}

fn write_thread_places(page: &mut Page, report: &Report) {
    if !report.thread_places.is_empty() {
        page.heading("Where threads stand, outside the JDK");
    }
    for one in &report.thread_places {
        let threads = match one.threads.len() {
            1 => one.threads[0].clone(),
            all => format!("{} and {} more", one.threads[0], all - 1),
        };
        page.paragraph(PLAIN, "- ", &format!("{}{}: {threads}", one.method, place(&one.location)));
    }
}

fn is_of_requests(report: &Report) -> bool {
    report.time.as_ref().is_some_and(|time| time.critical_of == Some(CriticalOf::RequestTime))
}

/// Whether a finding is about compiling, or much of the time ran in code that the JIT had not finished with.
fn jit_matters(report: &Report) -> bool {
    let (tiers, states) =
        (&report.summary.samples_by_tier, report.time.iter().flat_map(|time| time.judged_states()));
    let running: f64 = states.filter(|part| part.state == State::Running).map(|part| part.share).sum();
    let (samples, of_recorder) = (report.summary.samples.0, report.summary.recorder_samples.0);
    let slow = (tiers.get(Tier::Interpreted) + tiers.get(Tier::C1) - of_recorder) / samples;
    slow * running > SLOW_CODE || report.findings.iter().any(|finding| finding.samples.is_some())
}

const NO_JVM: &str =
    "None can be ranked: this profile says where the time went, but the causes need a JVM's recording.";
const MOSTLY_UNSEEN: &str = "Too little was seen to judge: the recording does not say where a third or more of \
    the time went. `hotseam run` and `hotseam attach` see all of it.";
const BACKED_OFF: &str = "Too little was seen to judge, since the recorder had to back off.";
const TOO_SHORT: &str =
    "Too little was seen to judge: there are too few samples of work. Record for longer, or under more load.";

fn write_findings(page: &mut Page, report: &Report) {
    page.heading("Findings");
    let is_engines = report.summary.samples.0 == 0.0 && report.time.is_none();
    let has_pauses = report.summary.processes.iter().any(|process| process.gc_pause_seconds.is_some());
    let verdict = match (report.verdict, &report.time) {
        (Verdict::Findings, _) => "",
        _ if is_engines && report.spark.is_some() => "No cause that the event log can show stands out.",
        (Verdict::NoKnownCause, None) if is_engines && has_pauses => {
            "No problem with garbage collection stands out."
        }
        _ if is_engines && report.top.is_some() && report.summary.processes.iter().any(|one| one.is_jvm) => {
            "Too little was seen to judge. Below are the stacks that the input has."
        }
        _ if is_engines => "None can be ranked: the input has no execution samples.",
        (_, None) if report.summary.processes.iter().all(|process| !process.is_jvm) => NO_JVM,
        (Verdict::TooLittleSeen, Some(time)) if !time.is_too_short && !time.recorder_notes.is_empty() => {
            BACKED_OFF
        }
        (Verdict::TooLittleSeen, Some(time)) if !time.is_too_short => MOSTLY_UNSEEN,
        (Verdict::TooLittleSeen, _) => TOO_SHORT,
        (Verdict::NoKnownCause, _) => "No cause that hotseam knows stands out. Below is where the time went.",
    };
    if !verdict.is_empty() {
        page.paragraph(PLAIN, "", verdict);
    }
    for (index, finding) in report.findings.iter().enumerate() {
        write_finding(page, index + 1, finding, report);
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

pub(super) fn share_of(finding: &Finding) -> String {
    let whole = match finding.share_of {
        ShareOf::ElapsedTime => "the elapsed time",
        ShareOf::CriticalTime => "the critical time",
        ShareOf::Samples => "samples",
        ShareOf::ThreadTime => "the threads' time",
        ShareOf::WorkingTime => "the working time",
    };
    let interval = finding
        .share_interval
        .map(|[low, high]| format!(" (95% interval {} to {})", percent(low), percent(high)));
    format!("{} of {whole}{}", percent(finding.share), interval.unwrap_or_default())
}

fn write_finding(page: &mut Page, rank: usize, finding: &Finding, report: &Report) {
    let process_count = report.summary.processes.len();
    let processes = if process_count > 1 && finding.is_per_process {
        format!(", in {} of {process_count} processes", finding.processes)
    } else {
        String::new()
    };
    let share = share_of(finding);
    page.paragraph(ALERT, &format!("{rank:<3}"), &format!("{}: {share}{processes}", finding.kind));

    let method = jvm_names::without_hidden_suffix(
        finding
            .method
            .as_deref()
            .filter(|_| {
                matches!(finding.share_of, ShareOf::Samples | ShareOf::WorkingTime | ShareOf::CriticalTime)
            })
            .unwrap_or_default(),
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
    if let Some(gain) = finding.speedup_estimate.filter(|&gain| gain >= 1.1) {
        page.paragraph(
            PLAIN,
            "   - ",
            &format!(
                "Without that time, {} would be an estimated {gain:.1} times as fast.",
                if is_of_requests(report) { "the average request" } else { "the run" }
            ),
        );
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

fn write_summary(page: &mut Page, summary: &Summary, sees_every_thread: bool) {
    if summary.processes.is_empty() {
        return;
    }
    page.heading("Summary");
    let mut processes: Vec<_> = summary.processes.iter().collect();
    processes.sort_by(|a, b| b.samples.0.total_cmp(&a.samples.0));
    for process in processes.iter().take(MOST_PROCESSES) {
        page.paragraph(PLAIN, "- ", &describe_process(process, sees_every_thread));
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
    if let Some(thread) =
        processes.first().and_then(|process| process.busiest_thread.as_ref()).filter(|_| !sees_every_thread)
    {
        page.paragraph(PLAIN, "- ", &thread.sentence());
    }
}

fn describe_process(process: &ProcessSummary, sees_every_thread: bool) -> String {
    // The report's times then rest on the samples of all threads, which are far more.
    let scope = if sees_every_thread && process.is_jvm { " of running Java code" } else { "" };
    let period = process.period_ms.map(|period| format!(" at {period} ms")).unwrap_or_default();
    let parts = [
        process.program.clone(),
        process.pid.map(|pid| format!("pid {pid}")),
        process.jvm_version.as_ref().map(|version| format!("JDK {version}")),
        process.recorded_seconds.map(|seconds| format!("{} recorded", duration(seconds * 1e9))),
        process
            .recorded_seconds
            .filter(|_| process.samples.0 > 0.0)
            .map(|_| counted(process.samples.0, "sample") + scope + &period),
        process.gc_pause_seconds.map(|seconds| format!("{} of GC pauses", duration(seconds * 1e9))),
        process.has_jit_log.then(|| "with its JIT log".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ") + "."
}
