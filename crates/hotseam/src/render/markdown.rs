//! A check's result for a pull request.

use std::io::{self, Write};

use super::text::printable;
use crate::analysis::answers::check::{Check, Status};

/// A code span, in which no name can be markup, a mention or a link.
fn code(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let gap = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{gap}{}{gap}{fence}", printable(text))
}

fn prose(text: &str) -> String {
    printable(text)
        .chars()
        .flat_map(|c| "\\`*_[]<>&|~$!#@".contains(c).then_some('\\').into_iter().chain([c]))
        .collect()
}

pub fn write(check: &Check, warnings: &[String], out: &mut dyn Write) -> io::Result<()> {
    let words = |status| match status {
        Status::Failed => "❌ failed",
        Status::Unknown => "❓ unknown",
        Status::Passed => "✅ passed",
    };
    writeln!(out, "### hotseam check: {}\n", words(check.status))?;
    if let Some(line) = check.time_line() {
        writeln!(out, "{}\n", prose(&line))?;
    }
    for rule in &check.rules {
        let method = rule.method.as_deref().map(|method| format!(" {}", code(method))).unwrap_or_default();
        writeln!(out, "- {}, **{}**{method}: {}", words(rule.status), rule.rule, prose(&rule.text))?;
    }
    warnings.iter().try_for_each(|warning| writeln!(out, "- ⚠️ {}", code(warning)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_stay_text() {
        assert_eq!(super::code("a``b\n<img>"), r"``` a``b\n<img> ```");
        assert_eq!(super::prose("[x](y) <b>"), r"\[x\](y) \<b\>");
    }
}
