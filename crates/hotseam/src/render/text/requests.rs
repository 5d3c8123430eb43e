//! Requests by name, and calls out.

use super::page::{BOLD, DIM, PLAIN};
use super::table::Column::{Name, Number};
use super::table::Table;
use super::{Page, Text, time};
use crate::analysis::answers::requests::{NamedRequests, Requests};
use crate::analysis::wording::{counted, duration, grouped, number, place};
use crate::model::request_digest::Call;

/// With no more names than this, each is shown in full.
const MOST_IN_FULL: usize = 1;
const MOST_ROWS: usize = 50;
const MOST_CALLS: usize = 10;
const LONGEST_TEXT: usize = 300;

const NONE: &str = "This input has no requests and no calls out. `hotseam run` and `hotseam attach` record those of \
    the usual servers and clients, and with --request METHOD each call of that method is a request.";

impl Text for Requests {
    fn write(&self, page: &mut Page) {
        if self.requests.is_empty() && self.calls.is_empty() {
            return page.paragraph(PLAIN, "", NONE);
        }
        write_table(page, &self.requests);
        if self.requests.len() > MOST_IN_FULL {
            page.paragraph(DIM, "", "Add a name to see where the time of those requests goes.");
        } else {
            self.requests.iter().for_each(|one| write_in_full(page, one));
        }
        write_calls(
            page,
            if self.requests.is_empty() { "Calls out" } else { "Calls outside of requests" },
            &self.calls,
            None,
        );
    }
}

pub fn write_table(page: &mut Page, requests: &[NamedRequests]) {
    if requests.is_empty() {
        return;
    }
    page.heading("Requests");
    let columns = [
        ("count", Number),
        ("total", Number),
        ("p50", Number),
        ("p99", Number),
        ("max", Number),
        ("request", Name),
    ];
    let mut table = Table::new(columns, [4, 1, 0]);
    for one in requests.iter().take(MOST_ROWS) {
        let times = [one.total_s * 1e3, one.p50_ms, one.p99_ms, one.max_ms].map(|ms| duration(ms * 1e6));
        table.row([grouped(one.count as f64)].into_iter().chain(times).chain([one.name.clone()]));
    }
    table.write(page);
    if let Some(more @ 1..) = requests.len().checked_sub(MOST_ROWS) {
        page.paragraph(DIM, "", &format!("{} more; --json shows all.", grouped(more as f64)));
    }
}

fn slowest(one: &NamedRequests) -> String {
    format!(
        "The slowest 1% ({}) took {}",
        counted(one.slowest.count as f64, "request"),
        duration(one.slowest.mean_ms * 1e6)
    )
}

/// For the names whose tail is far from their median, and has one cause.
pub fn write_tails(page: &mut Page, requests: &[NamedRequests]) {
    // With fewer, the slowest are only the first ones, which load classes.
    const LEAST_REQUESTS: usize = 500;
    for one in requests
        .iter()
        .filter(|one| one.count >= LEAST_REQUESTS && one.slowest.mean_ms > (10.0 * one.p50_ms).max(10.0))
    {
        if let Some(cause) =
            one.slowest.differences.first().filter(|first| first.slowest_ms > one.slowest.mean_ms / 2.0)
        {
            page.paragraph(PLAIN, "- ", &format!("{}: {}. {}", one.name, slowest(one), cause.text));
        }
    }
}

fn write_in_full(page: &mut Page, one: &NamedRequests) {
    page.heading(&format!("Where the time of {} goes", one.name));
    time::write_states(page, &one.states);
    time::write_hot_spots(page, "Its hot spots", &one.hot_spots);
    write_calls(page, "Its calls", &one.calls, Some(one.count));
    if one.count > 1 {
        page.heading(&slowest(one));
        one.slowest.differences.iter().for_each(|difference| page.paragraph(PLAIN, "- ", &difference.text));
        time::write_states(page, &one.slowest.states);
        time::write_hot_spots(page, "Their hot spots", &one.slowest.hot_spots);
    }
}

/// With the number of requests that made them, the figures are for each request.
pub fn write_calls(page: &mut Page, heading: &str, calls: &[Call], requests: Option<usize>) {
    if !calls.is_empty() {
        page.heading(heading);
    }
    for call in calls.iter().take(MOST_CALLS) {
        let cut =
            call.text.char_indices().nth(LONGEST_TEXT).map(|(end, _)| format!("{}…", &call.text[..end]));
        page.paragraph(BOLD, &format!("{:>7}  ", call.kind), cut.as_ref().unwrap_or(&call.text));
        let (count, ns) = (call.count as f64, call.seconds * 1e9);
        let amount = match requests.map(|requests| requests as f64) {
            Some(requests) => format!(
                "{} for each request, taking {}",
                number((count / requests * 100.0).round() / 100.0),
                duration(ns / requests)
            ),
            None => format!("{}, taking {}", counted(count, "call"), duration(ns)),
        };
        let from = call.method.as_ref().map(|method| format!(", from {method}{}", place(&call.location)));
        page.paragraph(PLAIN, "         ", &format!("{amount}{}", from.unwrap_or_default()));
    }
}
