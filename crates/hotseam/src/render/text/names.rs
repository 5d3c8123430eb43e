//! Fits a name into a column, giving up the package first.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::model::{Map, jvm_names};

/// Shortens a tree's row: its indentation and call line stay.
pub fn shorten_after_lead(text: &str, width: usize) -> String {
    let name = text.trim_start_matches(|c: char| c.is_ascii_digit() || " :>←".contains(c));
    let lead = &text[..text.len() - name.len()];
    if lead.width() + 8 > width {
        shorten(text, width)
    } else {
        lead.to_string() + &shorten(name, width - lead.width())
    }
}

pub fn shorten(name: &str, width: usize) -> String {
    let mut short = name.to_string();
    if let (Some(open), Some(close), true) =
        (name.find('('), name.rfind(") ").or(name.strip_suffix(')').map(str::len)), name.width() > width)
    {
        // C++ parameters can be longer than the whole column.
        if close > open + 12 {
            short.replace_range(open + 1..close, "…");
        }
    }
    // `org.apache.spark.Row.get` becomes `o.a.spark.Row.get`.
    let mut done = 0;
    while short.width() > width {
        let Some((package, rest)) = short[done..].split_once('.') else { break };
        let is_package = package.starts_with(|c: char| c.is_ascii_lowercase())
            && package.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_package || !rest.contains('.') {
            break;
        }
        short.replace_range(done + 1..done + package.len(), "");
        done += 2;
    }
    if short.width() <= width {
        return short;
    }
    let mut used = 1;
    let fitting = short.chars().rev().take_while(|c| {
        used += c.width().unwrap_or(0);
        used <= width
    });
    let tail: Vec<char> = fitting.collect();
    std::iter::once('…').chain(tail.into_iter().rev()).collect()
}

/// Labels for a list of methods: no addresses of hidden classes, and parameters only to tell overloads apart.
pub fn labels<'n>(methods: impl Iterator<Item = (&'n str, Option<&'n str>)> + Clone) -> Vec<String> {
    let mut uses: Map<&str, usize> = Map::default();
    methods.clone().for_each(|(name, _)| *uses.entry(name).or_default() += 1);
    let label = |(name, descriptor): (&str, Option<&str>)| match descriptor {
        None => name.into(),
        Some(descriptor) if uses[name] > 1 => {
            format!("{}({})", jvm_names::without_hidden_suffix(name), parameters(descriptor))
        }
        Some(_) => jvm_names::without_hidden_suffix(name).into(),
    };
    methods.map(label).collect()
}

/// `(I[Ljava/lang/String;)V` gives `int, String[]`.
fn parameters(descriptor: &str) -> String {
    let mut letters = descriptor.chars().skip(1).take_while(|&letter| letter != ')');
    let (mut types, mut dimensions) = (Vec::new(), 0);
    while let Some(letter) = letters.next() {
        let class: String = if letter == 'L' {
            letters.by_ref().take_while(|&letter| letter != ';').collect()
        } else {
            String::new()
        };
        let name = match letter {
            '[' => {
                dimensions += 1;
                continue;
            }
            'B' => "byte",
            'C' => "char",
            'D' => "double",
            'F' => "float",
            'I' => "int",
            'J' => "long",
            'S' => "short",
            'Z' => "boolean",
            _ => class.rsplit('/').next().unwrap_or_default(),
        };
        types.push(format!("{name}{}", "[]".repeat(std::mem::take(&mut dimensions))));
    }
    types.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_package_goes_first() {
        let name = "org.apache.spark.Row.get";
        assert_eq!(
            [24, 20, 13, 8].map(|width| shorten(name, width)),
            [name, "o.a.spark.Row.get", "o.a.s.Row.get", "…Row.get"]
        );
        assert_eq!(shorten("Solve(Domain&, double*, int) [clone .1] (+3)", 30), "Solve(…) [clone .1] (+3)");
        assert_eq!(shorten("漢字漢字.run", 8), "…字.run");
    }

    #[test]
    fn only_overloads_show_parameters() {
        let methods = [
            ("a.B.f", Some("(I[[Ljava/lang/String;)V")),
            ("a.B.f", Some("()V")),
            ("a.B$$Lambda/0x7f.g", Some("(J)J")),
        ];
        assert_eq!(labels(methods.into_iter()), ["a.B.f(int, String[][])", "a.B.f()", "a.B$$Lambda.g"]);
    }
}
