//! The log's tags. HotSpot writes each on one line, with single quotes, and escapes `<` everywhere else.
//!
//! An XML parser would refuse what the log really holds: unclosed scopes, and program output between tags.

use std::borrow::Cow;

use wide::u8x16;

use super::positions::Positions;
use crate::formats::input::block::Block;
use crate::model::Time;

/// The text from just after one `<` up to the next.
#[derive(Clone, Copy)]
pub struct Tag<'a> {
    pub name: &'a [u8],
    rest: &'a [u8],
    /// `rest` and all that follows, so that 16 bytes can be loaded at once.
    onward: &'a [u8],
}

/// The values of the named attributes, or `None` if the tag is cut or has other text in it.
///
/// Any order is read. It is fastest if the names are all of the tag's, in HotSpot's order.
macro_rules! attributes {
    ($tag:expr, $($name:literal),+) => {{
        let mut unread = $tag;
        let values = [$(unread.take_attribute(concat!(" ", $name, "='").as_bytes())),+];
        unread.other_attributes(&[$($name),+], values)
    }};
}
pub(super) use attributes;

/// Where the first of some bytes is, if it is among the first 16.
#[inline(always)]
fn find_near(bytes: &[u8], test: impl Fn(u8x16) -> u8x16) -> Option<usize> {
    let found = test(u8x16::from(*bytes.first_chunk()?)).to_bitmask();
    (found != 0).then(|| found.trailing_zeros() as usize)
}

/// A third of all tags say nothing that hotseam uses.
#[inline(always)]
fn is_of_no_use(text: &[u8]) -> bool {
    text.first_chunk::<11>().is_some_and(|start| (start == b"dependency ") | (start == b"parse_done "))
}

#[inline(always)]
fn name_length(text: &[u8], onward: &[u8]) -> usize {
    match find_near(onward, |bytes| bytes.simd_le(u8x16::splat(b' ')) | bytes.simd_eq(u8x16::splat(b'>'))) {
        Some(length) => length.min(text.len()),
        None => text.iter().take_while(|&&byte| byte > b' ' && byte != b'>').count(),
    }
}

pub fn tags(bytes: &[u8]) -> impl Iterator<Item = Tag<'_>> {
    let mut starts = Positions::new(bytes, bytes.len(), b'<');
    let mut next_start = starts.next();
    std::iter::from_fn(move || {
        loop {
            let start = std::mem::replace(&mut next_start, starts.next())? + 1;
            let text = &bytes[start..next_start.unwrap_or(bytes.len())];
            if !is_of_no_use(text) {
                let (name, rest) = text.split_at(name_length(text, &bytes[start..]));
                return Some(Tag { name, rest, onward: &bytes[start + name.len()..] });
            }
        }
    })
}

impl<'a> Tag<'a> {
    /// Takes the next attribute off the tag, if it begins with `opening`.
    #[inline(always)]
    pub fn take_attribute(&mut self, opening: &[u8]) -> Value<'a> {
        let Some(text) = self.rest.strip_prefix(opening) else { return Value(None) };
        let onward = &self.onward[opening.len()..];
        let length = find_near(onward, |bytes| bytes.simd_eq(u8x16::splat(b'\'')))
            .or_else(|| memchr::memchr(b'\'', text));
        let Some(length) = length.filter(|&length| length < text.len()) else { return Value(None) };
        (self.rest, self.onward) = (&text[length + 1..], &onward[length + 1..]);
        Value(Some(&text[..length]))
    }

    #[inline(always)]
    pub fn other_attributes<const N: usize>(
        self,
        names: &[&str; N],
        values: [Value<'a>; N],
    ) -> Option<[Value<'a>; N]> {
        if let [b'>', ..] | [b'/', b'>', ..] = self.rest {
            return Some(values);
        }
        let mut all = values;
        self.read_in_any_order(names, &mut all).map(|()| all)
    }

    fn read_in_any_order(self, names: &[&str], values: &mut [Value<'a>]) -> Option<()> {
        let (text, mut at) = (self.rest, 0);
        let mut quotes = Positions::new(self.onward, text.len(), b'\'');
        loop {
            while *text.get(at)? == b' ' {
                at += 1;
            }
            if let [b'>', ..] | [b'/', b'>', ..] = text[at..] {
                return Some(());
            }
            let (open, close) = (quotes.next()?, quotes.next()?);
            let key = text[at..open].strip_suffix(b"=")?;
            let gap = Block::of(&self.onward[at..]).at_most(b' ').trailing_zeros() as usize;
            if gap < key.len() {
                return None;
            }
            if let Some(index) = names.iter().position(|name| name.as_bytes() == key) {
                values[index] = Value(Some(&text[open + 1..close]));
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
    #[inline(always)]
    pub fn integer<T: TryFrom<u64>>(self) -> Option<T> {
        let digits = self.0.filter(|digits| (1..20).contains(&digits.len()))?;
        // Most numbers are ids of this length.
        if let &[a, b, c, d] = digits {
            let digits = u32::from_le_bytes([a, b, c, d]) ^ 0x3030_3030;
            let pairs = (digits.wrapping_mul(10).wrapping_add(digits >> 8)) & 0x00ff_00ff;
            let are_digits = (digits | digits.wrapping_add(0x0606_0606)) & 0xf0f0_f0f0 == 0;
            return u64::from((pairs & 0xff) * 100 + (pairs >> 16)).try_into().ok().filter(|_| are_digits);
        }
        let add = |sum: u64, &digit: &u8| digit.is_ascii_digit().then(|| sum * 10 + u64::from(digit - b'0'));
        digits.iter().try_fold(0, add)?.try_into().ok()
    }

    /// The JVM prints these in its locale, so the decimal mark may be a comma.
    pub fn number(self) -> Option<f64> {
        self.integer::<u64>().map(|whole| whole as f64).or_else(|| self.thousandths()).or_else(|| {
            let text = std::str::from_utf8(self.0?).ok()?.trim();
            let number: f64 = text.parse().or_else(|_| text.replace(',', ".").parse()).ok()?;
            Some(number).filter(|number| number.is_finite())
        })
    }

    /// Most other numbers are time stamps, which have three decimals.
    fn thousandths(self) -> Option<f64> {
        let (whole, &[b'.', ref part @ ..]) = self.0?.split_last_chunk::<4>()? else { return None };
        let [whole, part] = [whole, part].map(|digits| Value(Some(digits)).integer::<u32>().map(f64::from));
        Some((whole? * 1e3 + part?) / 1e3)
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
        attributes!(tags(text.as_bytes()).next().unwrap(), "a", "b")
    }

    #[test]
    fn numbers_are_read_in_any_locale() {
        let [a, b] = first("<t a='1,250' b='1,5e+06'/>\r\n").unwrap();
        assert_eq!((a.stamp(), b.number()), (Some(1_250_000_000), Some(1.5e6)));
    }

    #[test]
    fn a_stamp_is_rounded_as_the_standard_parser_does() {
        for text in (0..200_000).map(|step| format!("{}.{:03}", step / 7, step % 1000)) {
            assert_eq!(Value(Some(text.as_bytes())).number(), text.parse().ok());
        }
    }

    #[test]
    fn an_integer_is_digits_alone() {
        for number in 0..20_000 {
            assert_eq!(Value(Some(format!("{number:04}").as_bytes())).integer(), Some(number));
        }
        for (place, byte) in (0..4).flat_map(|place| (0..=u8::MAX).map(move |byte| (place, byte))) {
            let mut text = *b"1909";
            text[place] = byte;
            assert_eq!(Value(Some(&text)).integer::<u32>().is_some(), byte.is_ascii_digit());
        }
    }

    #[test]
    fn attributes_are_read_in_any_order_and_among_others() {
        for text in ["<t b='2' a='1'>", "<t a='1' other='x' b='2'/>", "<t c='' a='1' b='2' >"] {
            assert_eq!(first(text).unwrap().map(Value::integer), [Some(1), Some(2)]);
        }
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
