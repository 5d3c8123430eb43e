//! JVM options as text. The JVM's rules are not a shell's: in a variable there is no backslash escape.

/// Quotes one option for `JAVA_TOOL_OPTIONS`.
pub fn quote(option: &str) -> String {
    if option.contains(|c: char| c.is_ascii_whitespace() || c == '"' || c == '\'') {
        format!("\"{}\"", option.replace('"', "\"'\"'\""))
    } else {
        option.to_owned()
    }
}

/// Splits a variable such as `JAVA_TOOL_OPTIONS` into options.
pub fn split(text: &str) -> Vec<String> {
    let mut options = Vec::new();
    let mut current: Option<String> = None;
    let mut open_quote = None;
    for c in text.chars() {
        match open_quote {
            Some(quote) if c == quote => open_quote = None,
            None if c == '"' || c == '\'' => open_quote = Some(c),
            None if c.is_ascii_whitespace() => options.extend(current.take()),
            _ => current.get_or_insert_default().push(c),
        }
    }
    options.extend(current);
    options
}

/// The value of one key in a JFR option list such as `stackdepth=64,repository='/a,b'`.
pub fn jfr_value<'a>(list: &'a str, key: &str) -> Option<&'a str> {
    let prefix = format!("{key}=");
    let (at, _) = list.match_indices(&prefix).find(|&(at, _)| at == 0 || list[..at].ends_with(','))?;
    let value = &list[at + prefix.len()..];
    match value.chars().next() {
        Some(quote @ ('"' | '\'')) => value[1..].split(quote).next(),
        _ => value.split(',').next(),
    }
}

/// The list in `-XX:FlightRecorderOptions=LIST`, which may also be spelled with a colon.
pub fn recorder_options(option: &str) -> Option<&str> {
    option.strip_prefix("-XX:FlightRecorderOptions")?.strip_prefix(['=', ':'])
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn quoted_options_split_back(options in proptest::collection::vec("[a '\"\\\\\t=é]{1,8}", 0..4)) {
            let text = options.iter().map(|option| quote(option)).collect::<Vec<_>>().join(" ");
            assert_eq!(split(&text), options);
        }
    }

    #[test]
    fn jfr_values_match_whole_keys_and_may_be_quoted() {
        let list = "preserve-repository=true,repository='/a,b',stackdepth=9";
        assert_eq!(jfr_value(list, "repository"), Some("/a,b"));
        assert_eq!(jfr_value(list, "stackdepth"), Some("9"));
        assert_eq!(jfr_value(list, "depth"), None);
    }
}
