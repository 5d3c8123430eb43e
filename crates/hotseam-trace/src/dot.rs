//! Graphviz's language, shared with the `hotseam` command. Not part of the API.

/// Graphviz refuses a quoted string of over 16,384 bytes, and escapes can be many bytes a character.
const MAX_CHARACTERS: usize = 1000;

/// A string in which Graphviz finds no escape, entity or markup. Each of `lines` is a line of it.
pub fn quoted<S: AsRef<str>>(lines: impl IntoIterator<Item = S>) -> String {
    let escape = |c: char| match c {
        '"' => "\\\"".into(),
        '\\' => "\\\\".into(),
        '&' => "&amp;".into(),
        _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
            c.escape_default().to_string().replace('\\', "\\\\")
        }
        _ => c.to_string(),
    };
    let lines: Vec<String> = lines
        .into_iter()
        .map(|line| line.as_ref().chars().take(MAX_CHARACTERS).map(escape).collect())
        .collect();
    format!("\"{}\"", lines.join("\\n"))
}

/// A whole graph from its node and edge statements.
pub fn digraph(statements: impl IntoIterator<Item = String>) -> String {
    let body: String = statements.into_iter().map(|statement| format!("  {statement}\n")).collect();
    format!(
        "digraph calls {{\n  node [shape=box, fontname=\"Helvetica\"];\n  edge [fontname=\"Helvetica\"];\n{body}}}\n"
    )
}
