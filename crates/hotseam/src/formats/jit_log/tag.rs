//! The log's tags. HotSpot writes each on one line, with single quotes, and escapes `<` everywhere else.
//!
//! An XML parser would refuse what the log really holds: unclosed scopes, and program output between tags.

use std::borrow::Cow;

use wide::u8x16;

use super::positions::Positions;
use crate::model::Time;

/// The text from just after one `<` up to the next.
#[derive(Clone, Copy)]
pub struct Tag<'a> {
    pub name: &'a [u8],
    rest: &'a [u8],
    /// `rest` and all that follows, so that whole words can be loaded.
    onward: &'a [u8],
}

/// Up to eight bytes as one number, from a text that mostly has more.
#[inline(always)]
fn word(bytes: &[u8], length: usize) -> u64 {
    match bytes.first_chunk() {
        Some(word) => u64::from_le_bytes(*word) & u64::MAX >> (64 - 8 * length.clamp(1, 8)),
        None => short_word(&bytes[..length.min(bytes.len())]),
    }
}

/// Written so that the compiler works it out for a literal.
#[inline(always)]
fn short_word(bytes: &[u8]) -> u64 {
    let (mut word, length) = ([0; 8], bytes.len().min(8));
    word[..length].copy_from_slice(&bytes[..length]);
    u64::from_le_bytes(word)
}

/// How many bytes come before the first space, control character or `stop`.
#[inline(always)]
fn word_length(bytes: &[u8], stop: u8) -> usize {
    let first = bytes.first_chunk().map_or(0, |&start| {
        let start = u8x16::from(start);
        (start.simd_le(u8x16::splat(b' ')) | start.simd_eq(u8x16::splat(stop))).to_bitmask()
    });
    match first {
        0 => bytes.iter().take_while(|&&byte| byte > b' ' && byte != stop && byte != b'<').count(),
        _ => first.trailing_zeros() as usize,
    }
}

/// A third of all tags say nothing that hotseam uses.
#[inline(always)]
fn is_of_no_use(text: &[u8]) -> bool {
    text.starts_with(b"dependency ") || text.starts_with(b"parse_done ")
}

pub fn tags(bytes: &[u8]) -> impl Iterator<Item = Tag<'_>> {
    let mut starts = Positions::new(bytes, bytes.len(), b'<');
    let mut next_start = starts.next();
    std::iter::from_fn(move || {
        loop {
            let start = std::mem::replace(&mut next_start, starts.next())? + 1;
            let text = &bytes[start..next_start.unwrap_or(bytes.len())];
            if !is_of_no_use(text) {
                let (name, rest) = text.split_at(word_length(&bytes[start..], b'>').min(text.len()));
                return Some(Tag { name, rest, onward: &bytes[start + name.len()..] });
            }
        }
    })
}

impl<'a> Tag<'a> {
    /// The values of the `wanted` attributes, or `None` if the tag is cut or has other text in it.
    #[inline(always)]
    pub fn attributes<const N: usize>(&self, wanted: [&[u8]; N]) -> Option<[Value<'a>; N]> {
        let (text, mut at, mut values) = (self.rest, 0, [Value(None); N]);
        let mut quotes = Positions::new(self.onward, text.len(), b'\'');
        loop {
            while *text.get(at)? == b' ' {
                at += 1;
            }
            if let [b'>', ..] | [b'/', b'>', ..] = text[at..] {
                return Some(values);
            }
            let (open, close) = (quotes.next()?, quotes.next()?);
            let (key, onward) = (text[at..open].strip_suffix(b"=")?, &self.onward[at..]);
            let start = word(onward, key.len());
            let mut found = None;
            for (index, name) in wanted.into_iter().enumerate() {
                if short_word(name) == start && name.len() == key.len() && (name.len() <= 8 || name == key) {
                    found = Some(index);
                    break;
                }
            }
            match found {
                Some(index) => values[index] = Value(Some(&text[open + 1..close])),
                None if word_length(onward, b'\'') <= key.len() => return None,
                None => {}
            }
            at = close + 1;
        }
    }

    pub fn starts_with_attribute(&self, name: &[u8]) -> bool {
        self.rest.trim_ascii_start().starts_with(name)
    }

    /// A compile that was running at exit is wrapped in CDATA, wherever its text had got to.
    pub fn ends_fragment(&self) -> bool {
        self.rest.trim_ascii_end().ends_with(b"]]>")
    }

    /// The text between this tag and the next.
    pub fn content(&self) -> Option<String> {
        Some(unescape(self.rest.strip_prefix(b">")?).trim().into())
    }
}

#[derive(Clone, Copy)]
pub struct Value<'a>(pub Option<&'a [u8]>);

impl<'a> Value<'a> {
    #[inline]
    pub fn integer<T: TryFrom<u64>>(self) -> Option<T> {
        let digits = self.0.filter(|digits| (1..20).contains(&digits.len()))?;
        let add = |sum: u64, &digit: &u8| digit.is_ascii_digit().then(|| sum * 10 + u64::from(digit - b'0'));
        digits.iter().try_fold(0, add)?.try_into().ok()
    }

    /// The JVM prints these in its locale, so the decimal mark may be a comma.
    pub fn number(self) -> Option<f64> {
        self.integer::<u64>().map(|whole| whole as f64).or_else(|| {
            let text = std::str::from_utf8(self.0?).ok()?.trim();
            let number: f64 = text.parse().or_else(|_| text.replace(',', ".").parse()).ok()?;
            Some(number).filter(|number| number.is_finite())
        })
    }

    /// Seconds since the JVM started, in nanoseconds.
    pub fn stamp(self) -> Option<Time> {
        self.number().filter(|seconds| (0.0..1e9).contains(seconds)).map(|seconds| (seconds * 1e9) as Time)
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        self.0.map(unescape)
    }

    pub fn is(self, text: &[u8]) -> bool {
        self.0 == Some(text)
    }
}

/// Undoes XML's entities too.
pub fn unescape(bytes: &[u8]) -> Cow<'_, str> {
    let text = std::str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    if memchr::memchr2(b'&', b'\\', bytes).is_none() {
        return text;
    }
    unescape_units(&quick_xml::escape::unescape(&text).unwrap_or(Cow::Borrowed(&text))).into_owned().into()
}

/// Undoes the `\u00f6` in which HotSpot writes UTF-16 units.
pub fn unescape_units(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let mut parts = text.split("\\u");
    let mut units: Vec<u16> = parts.next().unwrap_or_default().encode_utf16().collect();
    for part in parts {
        match part
            .split_at_checked(4)
            .and_then(|(hex, rest)| Some((u16::from_str_radix(hex, 16).ok()?, rest)))
        {
            Some((unit, rest)) => units.extend([unit].into_iter().chain(rest.encode_utf16())),
            None => units.extend("\\u".encode_utf16().chain(part.encode_utf16())),
        }
    }
    String::from_utf16_lossy(&units).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first(text: &str) -> Option<[Value<'_>; 2]> {
        tags(text.as_bytes()).next().unwrap().attributes([b"a", b"b"])
    }

    #[test]
    fn numbers_are_read_in_any_locale() {
        let [a, b] = first("<t a='1,250' b='1,5e+06'/>\r\n").unwrap();
        assert_eq!((a.stamp(), b.number()), (Some(1_250_000_000), Some(1.5e6)));
    }

    #[test]
    fn names_are_unescaped() {
        let [a, b] = first(r"<t a='&lt;init&gt;'  b='gr\u00f6\ud835\udc65'>").unwrap();
        assert_eq!((&*a.text().unwrap(), &*b.text().unwrap()), ("<init>", "grö\u{1d465}"));
    }

    #[test]
    fn a_cut_or_garbled_tag_has_no_attributes() {
        assert!(first("<t a='1' b='2").is_none());
        assert!(first("<t a='1' [Loaded java.lang.Object]\n b='2'/>").is_none());
    }
}
