//! A figure that a program prints about itself.

use regex_lite::Regex;

use super::numbers;

/// The number in the pattern's first group, or in its whole match. The last match counts, since it follows warm-up.
pub fn find(pattern: &Regex, output: &str) -> Result<f64, String> {
    let plain = anstream::adapter::strip_str(output).to_string();
    let found = plain.lines().flat_map(|line| pattern.captures_iter(line)).last();
    let text = found
        .and_then(|found| found.get(1).or(found.get(0)))
        .ok_or("its output has no line that fits --measure")?
        .as_str()
        .trim();
    let number =
        numbers::parse(text).map_err(|ambiguous| ambiguous.explain(text))?.filter(|&number| number > 0.0);
    number.ok_or_else(|| format!("--measure found \"{text}\", which is not a number above 0"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_last_figure_counts_in_any_spelling() {
        let find = |text: &str| {
            super::find(
                &regex_lite::Regex::new(r"took (\S+) ms$").unwrap(),
                &format!("took 9 ms\ntook {text} ms\r\n"),
            )
        };
        for text in ["1234.5", "1,234.5", "1.234,5", "1234,5", "1.2345e3", "\x1b[1m1234.5\x1b[0m"] {
            assert_eq!(find(text), Ok(1234.5), "{text}");
        }
        assert_eq!(find("1,234,567"), Ok(1_234_567.0));
        assert!(
            find("1,234").unwrap_err().contains("ambiguous") && find("0").is_err() && find("NaN").is_err()
        );
    }
}
