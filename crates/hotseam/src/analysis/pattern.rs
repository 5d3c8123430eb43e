//! How the text that a user types picks out names.

/// Tells for each name whether `text` means it.
///
/// The strictest reading that fits some name counts: the whole name, a glob over the whole name, the whole name in any
/// letter case, whole words of it, and last any part of it.
pub fn select<S: AsRef<str>>(text: &str, names: &[S]) -> Vec<bool> {
    let glob = glob::Pattern::new(text).ok().filter(|_| text.contains(['*', '?', '[']));
    let lower = text.trim().to_lowercase();
    let as_words = |name: &str| {
        let name = name.to_lowercase();
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        name.match_indices(&lower).any(|(at, found)| {
            !name[..at].ends_with(is_word) && !name[at + found.len()..].starts_with(is_word)
        })
    };
    let readings: [&dyn Fn(&str) -> bool; 5] = [
        &|name| name == text,
        &|name| glob.as_ref().is_some_and(|glob| glob.matches(name)),
        &|name| name.to_lowercase() == lower,
        &as_words,
        &|name| name.to_lowercase().contains(&lower),
    ];
    let mut selections =
        readings.iter().map(|fits| names.iter().map(|name| fits(name.as_ref())).collect::<Vec<_>>());
    selections.find(|selection| selection.contains(&true)).unwrap_or_else(|| vec![false; names.len()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_strictest_reading_wins() {
        let names = ["g", "[I] g", "rank 1 thread 0", "rank 10 thread 1", "app.Parser.nextToken"];
        let chosen = |text| {
            names
                .iter()
                .zip(select(text, &names))
                .filter(|(_, is)| *is)
                .map(|(name, _)| *name)
                .collect::<Vec<_>>()
        };
        assert_eq!(chosen("g"), ["g"]);
        assert_eq!(chosen("[I] g"), ["[I] g"]);
        assert_eq!(chosen("rank 1"), ["rank 1 thread 0"]);
        assert_eq!(chosen("rank 1*").len(), 2);
        assert_eq!(chosen("parser.next"), ["app.Parser.nextToken"]);
        assert!(chosen("h*").is_empty());
    }
}
