//! Numbers as programs and people write them, with either decimal mark.

pub struct Ambiguous;

/// `Ok(None)` if the text is no number. In `1,234` the comma may group digits or start decimals.
pub fn parse(text: &str) -> Result<Option<f64>, Ambiguous> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        return Ok(None);
    }
    let (commas, points) = (text.matches(',').count(), text.matches('.').count());
    let with_point = match (text.rsplit_once(','), commas, points) {
        (None, _, ..=1) => return Ok(text.parse().ok().filter(|number: &f64| number.is_finite())),
        (Some((whole, rest)), 1, 0)
            if rest.len() == 3 && whole.len() <= 3 && whole != "0" && rest.parse::<u32>().is_ok() =>
        {
            return Err(Ambiguous);
        }
        (Some((_, rest)), 1, _) if !rest.contains('.') => text.replace('.', "").replace(',', "."),
        // A version or an address has several marks too, but not groups of three.
        _ if text
            .split(if points > 1 { '.' } else { ',' })
            .skip(1)
            .any(|group| group.split('.').next().map(str::len) != Some(3)) =>
        {
            return Ok(None);
        }
        (_, _, 2..) => text.replace('.', ""),
        _ => text.replace(',', ""),
    };
    Ok(with_point.parse().ok().filter(|number: &f64| number.is_finite()))
}

impl Ambiguous {
    pub fn explain(self, text: &str) -> String {
        format!("\"{text}\" is ambiguous: its comma may group digits or start decimals")
    }
}
