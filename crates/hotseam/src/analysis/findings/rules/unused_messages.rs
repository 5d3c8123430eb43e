//! A message is built for a logger whose level is off. No frame of the logger is ever seen, so the line's bytecode tells.

use super::super::claims::{LEAST_OVERHEAD, candidates};
use super::{Candidate, Input};
use crate::analysis::facts::blame::blamed_method;
use crate::model::{FunctionId, NodeId, Run, Set};

const LOGGERS: [&str; 3] = ["Logger.", "Log.", "Category."];

const ADVICE: &str = "Pass the values as arguments, as in log.debug(\"at {}\", place), or pass a lambda, or test isDebugEnabled first.";

/// The method whose call of a logger the stack works for, and whether it is in that logger.
fn logging_method(run: &Run, stack: NodeId) -> Option<(FunctionId, bool)> {
    let logs = |&node: &NodeId| {
        let frame = run.frame(node);
        run.code
            .get(&frame.function)
            .zip(frame.line)
            .is_some_and(|(code, line)| code.logs_details_at(line.into()))
    };
    let (depth, node) = run.tree.stack(stack).enumerate().find(|(_, node)| logs(node))?;
    let is_in_logger =
        run.names(stack).take(depth).any(|name| LOGGERS.iter().any(|part| name.contains(part)));
    // A user cannot change how a library that they call builds its messages.
    Some((blamed_method(run, node).filter(|&method| method == run.frame(node).function)?, is_in_logger))
}

pub fn find(input: &mut Input) -> Vec<Candidate> {
    let run = input.profile.run;
    if run.code.values().all(|code| code.detail_logs.is_empty()) {
        return Vec::new();
    }
    let writing = input.ledger.costs.iter().filter(|cost| {
        !cost.0.1.is_runnable()
            || run.names(cost.0.0).any(|name| name.contains("Appender") || name.contains("Handler.publish"))
    });
    let writing = Set::from_iter(
        writing
            .filter_map(|cost| logging_method(run, cost.0.0).filter(|&(_, is_in_logger)| is_in_logger))
            .map(|(method, _)| method),
    );
    let claims = input.ledger.find(|stack, state| {
        let (method, is_in_logger) = state.is_runnable().then(|| logging_method(run, stack))??;
        (!is_in_logger && !writing.contains(&method)).then_some(method)
    });
    let found =
        candidates(input, claims, LEAST_OVERHEAD, "builds a debug message that was never seen to be logged");
    found.into_iter().map(|found| found.candidate.fix([], ADVICE)).collect()
}
