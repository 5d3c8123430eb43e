//! Each small write is committed by itself, by a call or automatically.

use super::super::call_claims::{CallClaim, LEAST_IN_CALLS, MOST_TEXTS, are_repeated};
use super::repeated_query::writes;
use super::{Candidate, Input};
use crate::analysis::facts::calls_out::{CallsOut, line_of};
use crate::analysis::wording::grouped;
use crate::model::Set;
use crate::model::requests::CallKind;

const LEAST_COMMITS: f64 = 50.0;
const MOST_WRITES_A_COMMIT: f64 = 4.0;

const ADVICE: &str = "Switch auto-commit off, and commit once for the whole request or for every few hundred rows, if they may fail together. \
    Send the rows with addBatch and executeBatch.";

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let (run, all) = (input.profile.run, input.calls_out.clone());
    let is_write = |calls: &CallsOut| {
        calls.callee.kind == CallKind::Statement && writes(run.symbols.text(calls.callee.text))
    };
    let looping_method = |calls: &CallsOut| calls.looper.map(|node| run.frame(node).function);
    let mut done = Set::default();
    let judge = |calls: &CallsOut| {
        let beside = |other: &&CallsOut| {
            (other.request, looping_method(other)) == (calls.request, looping_method(calls))
        };
        let written = Vec::from_iter(all.iter().filter(beside).filter(|other| is_write(other)));
        let commits = all
            .iter()
            .filter(beside)
            .find(|other| other.callee.kind == CallKind::Commit && are_repeated(other, LEAST_COMMITS));
        let is_automatic =
            calls.sites.iter().map(|site| if site.commits { site.weight } else { -site.weight }).sum::<f64>()
                > 0.0;
        let rows: f64 = written.iter().map(|one| one.count).sum();
        let commits = commits.filter(|commits| rows <= MOST_WRITES_A_COMMIT * commits.count);
        let first = *written.first()?;
        (is_automatic && is_write(calls) || commits.is_some()).then_some(())?;
        done.insert((calls.request, looping_method(calls))).then_some(())?;
        let calls = Vec::from_iter(written.iter().copied().chain(commits));
        let frame = |calls: &CallsOut| calls.looper.or(calls.builder);
        let lines =
            Set::from_iter(calls.iter().filter_map(|calls| frame(calls)).map(|node| line_of(run, node)));
        let (blamed, leads_there) = (frame(commits.unwrap_or(first))?, &|line| lines.contains(&line));
        let claim = CallClaim {
            calls: &calls,
            blamed,
            leads_there,
            in_state: |_| true,
            holds_up_in: |_| true,
            least: LEAST_IN_CALLS,
            title: "commits each row by itself",
        };
        let (cause, text) = match commits {
            Some(commits) => ("explicit", format!("It committed {} times.", grouped(commits.count))),
            None => (
                "auto-commit",
                "The connection is in auto-commit mode, so each statement is a transaction.".into(),
            ),
        };
        Some(claim.candidate(input)?.fact("cause", cause, text).fix([], ADVICE))
    };
    all.iter()
        .take(MOST_TEXTS)
        .filter(|calls| calls.callee.kind.is_sql() && are_repeated(calls, LEAST_COMMITS))
        .filter_map(judge)
        .collect()
}
