//! A statement's text without its literals and comments, in any dialect. Where dialects disagree, more is removed.

use super::texts::LONGEST;

/// After these a text in double quotes is a name. Elsewhere MySQL may take it as a string.
const BEFORE_A_NAME: [&str; 6] = ["from", "join", "into", "update", "table", "as"];

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

fn length_while(text: &[u8], holds: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| holds(byte)).count()
}

/// Up to and with the first `end` after `from` bytes, or all of it.
fn length_until(text: &[u8], from: usize, end: &[u8]) -> usize {
    let found = text.get(from..).and_then(|rest| rest.windows(end.len()).position(|window| window == end));
    found.map_or(text.len(), |at| from + at + end.len())
}

/// A backslash before the closing quote escapes it in some dialects only, so the text after that may be a literal too.
fn quoted_length(text: &[u8]) -> usize {
    let length = length_until(text, 1, &text[..1]);
    if text[..length - 1].ends_with(b"\\") { text.len() } else { length }
}

/// PostgreSQL's comments nest.
fn comment_length(text: &[u8]) -> usize {
    let length = length_until(text, 2, b"*/");
    if text[2..length].windows(2).any(|pair| pair == b"/*") { text.len() } else { length }
}

enum Token {
    Kept,
    Literal,
    Space,
}

fn next_token(text: &[u8], output: &[u8]) -> (Token, usize) {
    let word = length_while(text, is_in_word);
    let is_word = |other: &str| text[..word].eq_ignore_ascii_case(other.as_bytes());
    match text {
        [byte, ..] if byte.is_ascii_whitespace() => (Token::Space, 1),
        [b'-', b'-', ..] | [b'#', b' ', ..] => (Token::Space, length_until(text, 1, b"\n")),
        [b'/', b'*', ..] => (Token::Space, comment_length(text)),
        [b'\'', ..] => (Token::Literal, quoted_length(text)),
        [b'"', ..] => {
            let length = quoted_length(text);
            let before = output.trim_ascii_end().rsplit(|&byte| byte == b' ').next().unwrap_or_default();
            let is_name = output.ends_with(b".")
                || text.get(length) == Some(&b'.')
                || BEFORE_A_NAME.iter().any(|word| before.eq_ignore_ascii_case(word.as_bytes()));
            (if is_name && !text[..length].contains(&b' ') { Token::Kept } else { Token::Literal }, length)
        }
        [b'$', rest @ ..] if !output.last().is_some_and(|&byte| is_in_word(byte)) => {
            let tag = 1 + length_while(rest, is_in_word);
            let is_quote = text.get(tag) == Some(&b'$');
            (Token::Literal, if is_quote { length_until(text, tag + 1, &text[..=tag]) } else { tag })
        }
        [b'?', ..] => (Token::Literal, 1),
        [b'0'..=b'9', ..] | [b'.' | b'-', b'0'..=b'9', ..] if text[0] != b'-' || !ends_a_value(output) => {
            (Token::Literal, 1 + length_while(&text[1..], |byte| is_in_word(byte) || byte == b'.'))
        }
        // Oracle's own quotes, and a password with none.
        _ if (is_word("q") || is_word("nq")) && text.get(word) == Some(&b'\'') || is_word("identified") => {
            (Token::Literal, text.len())
        }
        _ if is_word("true") || is_word("false") => (Token::Literal, word),
        _ => (Token::Kept, word.max(1)),
    }
}

fn ends_a_value(output: &[u8]) -> bool {
    output.trim_ascii_end().last().is_some_and(|&byte| is_in_word(byte) || matches!(byte, b')' | b'?'))
}

/// A list of any length becomes one `?`, and so do the rows of one `VALUES`.
pub fn without_literals(mut text: &[u8]) -> Vec<u8> {
    let mut output = Vec::with_capacity(text.len().min(LONGEST));
    while !text.is_empty() && output.len() < LONGEST {
        let (token, length) = next_token(text, &output);
        match token {
            Token::Kept => output.extend(&text[..length]),
            Token::Literal => output.push(b'?'),
            Token::Space if output.last().is_some_and(|&last| last != b' ') => output.push(b' '),
            Token::Space => {}
        }
        if matches!(output.last(), Some(b'?' | b')')) {
            let repeats: [(&[u8], usize); 5] =
                [(b"??", 1), (b"?,?", 1), (b"?, ?", 1), (b"(?),(?)", 3), (b"(?), (?)", 3)];
            if let Some((repeat, kept)) = repeats.into_iter().find(|(repeat, _)| output.ends_with(repeat)) {
                output.truncate(output.len() - repeat.len() + kept);
            }
        }
        text = &text[length..];
    }
    output.trim_ascii_end().into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_literal_is_kept() {
        for (statement, kept) in [
            (
                "SELECT a1 FROM t2\n WHERE b = 'it''s' AND c IN (1, -2.5e3, 0xFF)",
                "SELECT a1 FROM t2 WHERE b = ? AND c IN (?)",
            ),
            ("insert into t values (?, 'a', $3), (true,$$x$$) -- ann", "insert into t values (?)"),
            (
                "select \"t\".\"id\" from \"t\" where n = \"ann\" /* bob */",
                "select \"t\".\"id\" from \"t\" where n = ?",
            ),
            ("update t set a = a-1, b = $x$ ' $x$, v$c = E'\\n'", "update t set a = a-?, b = ?, v$c = E?"),
            ("select 'it\\'s ann' from t where b = 'bob'", "select ?"),
            ("select q'[it's ann]' from dual", "select ?"),
            ("select a /* /* */ ann */ from t", "select a"),
            ("create user u identified by ann", "create user u ?"),
            ("select 'ann", "select ?"),
            ("'", "?"),
        ] {
            assert_eq!(String::from_utf8(super::without_literals(statement.as_bytes())).unwrap(), kept);
        }
    }
}
