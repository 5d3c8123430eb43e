//! The log's tags. HotSpot writes each on one line, with single quotes, and escapes `<` everywhere else.
//!
//! An XML parser would refuse what the log really holds: unclosed scopes, and program output between tags.

use std::borrow::Cow;

use memchr::memchr;

use crate::model::Time;

/// The text from just after one `<` up to the next.
#[derive(Clone, Copy)]
pub struct Tag<'a> {
    pub name: &'a [u8],
    rest: &'a [u8],
}

pub fn tags(bytes: &[u8]) -> impl Iterator<Item = Tag<'_>> {
    let mut starts = memchr::memchr_iter(b'<', bytes).chain([bytes.len()]);
    let mut start = starts.next().unwrap_or_default();
    starts.map(move |end| {
        let text = &bytes[std::mem::replace(&mut start, end) + 1..end];
        let (name, rest) =
            text.split_at(text.iter().position(|&byte| byte <= b' ' || byte == b'>').unwrap_or(text.len()));
        Tag { name, rest }
    })
}

impl<'a> Tag<'a> {
    /// The values of the `wanted` attributes, or `None` if the tag is cut or has other text in it.
    #[inline]
    pub fn attributes<const N: usize>(&self, wanted: [&[u8]; N]) -> Option<[Value<'a>; N]> {
        let mut values = [Value(None); N];
        let mut rest = self.rest;
        loop {
            rest = &rest[rest.iter().position(|&byte| byte != b' ')?..];
            if let [b'>', ..] | [b'/', b'>', ..] = rest {
                return Some(values);
            }
            let equals = rest.iter().position(|&byte| byte == b'=' || byte <= b' ')?;
            let (key, quoted) = (&rest[..equals], rest[equals..].strip_prefix(b"='")?);
            let end = quote_position(quoted)?;
            if let Some(slot) = wanted.iter().position(|&name| name == key) {
                values[slot] = Value(Some(&quoted[..end]));
            }
            rest = &quoted[end + 1..];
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

/// Most values are a few digits, too short for a vector search to pay.
#[inline]
fn quote_position(bytes: &[u8]) -> Option<usize> {
    const SHORT: usize = 8;
    let near = bytes.iter().take(SHORT).position(|&byte| byte == b'\'');
    near.or_else(|| Some(SHORT + memchr(b'\'', bytes.get(SHORT..)?)?))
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
