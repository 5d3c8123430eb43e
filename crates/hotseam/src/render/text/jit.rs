use super::page::{BOLD, DIM, PLAIN};
use super::table::Column::{Name, Number, Words};
use super::table::Table;
use super::{Page, Text, names};
use crate::analysis::facts::jit::TierCounts;
use crate::analysis::facts::jit::methods::{JitState, MethodRow, Methods};
use crate::analysis::facts::jit::story::{CallSite, Event, EventKind, Story};
use crate::analysis::wording::{counted, grouped, percent};
use crate::model::jit::C2_LEVEL;
use crate::model::{Basis, jvm_names};

const MOST_EVENTS: usize = 60;
const MOST_SITES: usize = 15;

impl Text for Methods {
    fn write(&self, page: &mut Page) {
        if self.methods.is_empty() {
            return page.paragraph(
                PLAIN,
                "",
                "The input has neither samples nor compiles of any JVM method.",
            );
        }
        for (row, story) in self.methods.iter().filter_map(|row| Some((row, row.story.as_ref()?))) {
            write_story(page, row, story);
        }
        if self.methods.iter().all(|row| row.story.is_none()) {
            write_table(page, &self.methods);
        }
        if self.methods_left_out > 0 {
            page.paragraph(
                DIM,
                "",
                &format!("{} more; --limit 0 shows all.", grouped(self.methods_left_out as f64)),
            );
        }
    }
}

fn figure(value: Option<impl Into<u64>>, basis: Basis) -> String {
    match value.map(|value| grouped(value.into() as f64)) {
        None => "?".into(),
        Some(value) if basis == Basis::LowerBound => format!("≥{value}"),
        Some(value) if basis == Basis::Estimated => format!("~{value}"),
        Some(value) => value,
    }
}

/// Such as `C2` or `70% C2, 30% interpreted`.
pub fn tier_shares(tiers: &TierCounts, most: usize) -> String {
    let shares: Vec<_> = tiers.shares().into_iter().filter(|&(_, share)| share >= 0.005).take(most).collect();
    match shares[..] {
        [(only, share)] if share >= 0.995 => only.label().into(),
        _ => shares
            .iter()
            .map(|(tier, share)| format!("{:.0}% {}", share * 100.0, tier.label()))
            .collect::<Vec<_>>()
            .join(", "),
    }
}

/// How a method's own samples ran or, if it has none, the best code that it got.
pub fn state(state: &JitState) -> String {
    let tier = match (state.samples_by_tier.shares().first(), state.highest_tier_achieved) {
        (Some((tier, _)), _) => tier.label(),
        (None, Some(1..)) => compiler(state.highest_tier_achieved),
        (None, _) => "",
    };
    match state.is_inlined {
        Some(true) => format!("{tier} inlined").trim_start().into(),
        _ => tier.into(),
    }
}

pub fn write_table(page: &mut Page, rows: &[MethodRow]) {
    let columns = [
        ("own", Number),
        ("method", Name),
        ("ran as", Words),
        ("tier", Number),
        ("C1", Number),
        ("C2", Number),
        ("calls", Number),
        ("inlined", Words),
    ];
    let mut table = Table::new(columns, [6, 4, 5, 7, 3, 2]);
    let labels =
        names::labels(rows.iter().map(|row| (&*row.report.target_method, row.report.descriptor.as_deref())));
    for (row, label) in rows.iter().zip(labels) {
        let (report, basis) = (&row.report, &row.report.basis);
        table.row([
            row.exclusive_share.map_or("?".into(), percent),
            label,
            tier_shares(&row.samples_by_tier, 1),
            figure(report.highest_tier_achieved, basis.highest_tier_achieved),
            figure(report.c1_compilation_count, basis.c1_compilation_count),
            figure(report.c2_compilation_count, basis.c2_compilation_count),
            figure(report.total_invocations, basis.total_invocations),
            match (report.is_inlined, &report.inlining_reason) {
                (None, _) => "?".into(),
                (Some(true), _) => "yes".into(),
                (Some(false), reason) => format!(
                    "no: {}",
                    names::shorten(
                        reason.as_deref().unwrap_or("?").trim_start_matches("already compiled into "),
                        20
                    )
                ),
            },
        ]);
    }
    table.write(page);
    page.paragraph(DIM, "", "C1 is the JVM's quick compiler and C2 its optimising one; the columns count their compiles. ≥ is \"at least\", ~ an estimate, ? is unknown.");
}

fn write_story(page: &mut Page, row: &MethodRow, story: &Story) {
    let report = row.report.to_string();
    let (name, figures) = report
        .split_at(row.report.target_method.len() + row.report.descriptor.as_ref().map_or(0, String::len));
    page.heading(name);
    page.paragraph(PLAIN, "  JIT   ", figures.trim_start_matches(": "));
    page.paragraph(
        PLAIN,
        "  Size  ",
        &row.bytes.map_or("unknown".into(), |bytes| counted(bytes.into(), "byte") + " of bytecode"),
    );
    if let (Some(share), true) = (row.exclusive_share, row.samples_by_tier.total() > 0.0) {
        let samples = counted(row.samples_by_tier.total(), "sample");
        page.paragraph(
            PLAIN,
            "  Cost  ",
            &format!(
                "{} in its own code ({samples}): {}",
                percent(share),
                tier_shares(&row.samples_by_tier, 6)
            ),
        );
    }
    let several_processes = story.history.windows(2).any(|pair| pair[0].pid != pair[1].pid);
    section(page, "History", &story.history, MOST_EVENTS, |event| {
        let process =
            event.pid.filter(|_| several_processes).map(|pid| format!("pid {pid} ")).unwrap_or_default();
        (
            format!(
                "  {process}{:>10}  ",
                event.seconds.map_or("?".into(), |seconds| format!("{seconds:.3} s"))
            ),
            describe_event(event),
        )
    });
    section(page, "Called from", &story.called_from, MOST_SITES, |site| describe_site(site, &site.caller));
    section(page, "Calls", &story.calls, MOST_SITES, |site| describe_site(site, &site.callee));
}

fn section<T>(
    page: &mut Page,
    title: &str,
    items: &[T],
    most: usize,
    describe: impl Fn(&T) -> (String, String),
) {
    page.gap();
    page.line([(PLAIN, "  "), (BOLD, title), (DIM, if items.is_empty() { "  none recorded" } else { "" })]);
    for (lead, text) in items.iter().take(most).map(describe) {
        page.paragraph(PLAIN, &lead, &text);
    }
    if items.len() > most {
        page.paragraph(DIM, "  ", &format!("{} more; --json has all.", items.len() - most));
    }
}

fn compiler(tier: Option<u8>) -> &'static str {
    match tier {
        Some(C2_LEVEL) => "C2",
        Some(_) => "C1",
        None => "compiled",
    }
}

fn because(reason: Option<&str>, explanation: Option<&str>) -> String {
    match (reason, explanation) {
        (Some(reason), Some(plain)) => format!(": {plain} (\"{reason}\")"),
        (Some(reason), None) => format!(": \"{reason}\""),
        (None, _) => String::new(),
    }
}

fn describe_event(event: &Event) -> String {
    let (compiler, id) = (compiler(event.tier), event.compile_id);
    let entry = if event.osr { " for a running loop (OSR)" } else { "" };
    let what = match event.kind {
        EventKind::Compiled => {
            format!("{compiler} compiled it at tier {}{entry}, as #{id}", figure(event.tier, Basis::Measured))
        }
        EventKind::CompileFailed => format!("{compiler} compile #{id}{entry} failed"),
        EventKind::CompileUnfinished => {
            format!("{compiler} compile #{id}{entry} had not finished when the record ends")
        }
        EventKind::Trap => format!(
            "{compiler} code #{id} was deoptimised{}",
            event.line.map(|line| format!(" at line {line}")).unwrap_or_default()
        ),
        EventKind::Replaced => format!("{compiler} code #{id} was replaced by a higher tier"),
        EventKind::Discarded => format!("{compiler} code #{id} was thrown away"),
    };
    what + &because(event.reason.as_deref(), event.explanation)
}

fn describe_site(site: &CallSite, other: &str) -> (String, String) {
    let place = site.line.map_or(format!("bytecode index {}", site.bci), |line| format!("line {line}"));
    let host = jvm_names::without_hidden_suffix(&site.compiled_in);
    let within = if site.compiled_in == site.caller { String::new() } else { format!(", within {host}") };
    let samples =
        if site.samples.0 > 0.0 { format!(", {}", counted(site.samples.0, "sample")) } else { String::new() };
    let lead = format!(
        "  {:<11} by {}  ",
        if site.inlined { "inlined" } else { "not inlined" },
        compiler(site.tier)
    );
    let why = because(site.reason.as_deref(), site.explanation);
    (lead, format!("{} ({place}{within}{samples}){why}", jvm_names::without_hidden_suffix(other)))
}
