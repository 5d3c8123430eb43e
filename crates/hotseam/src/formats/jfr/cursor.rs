//! A checked reader of JFR's primitive values.

use std::borrow::Cow;

/// Bytes that cannot be what the metadata says, at an offset in the chunk.
#[derive(Debug, Clone, Copy)]
pub struct Damage {
    pub offset: usize,
    pub cause: &'static str,
}

pub type Decoded<T> = Result<T, Damage>;

pub enum JfrString<'a> {
    Null,
    Text(Cow<'a, str>),
    /// A key into the pool of strings.
    Pooled(u64),
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    bytes: &'a [u8],
    pub position: usize,
}

const CONTINUATION_BITS: u64 = 0x8080_8080_8080_8080;

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position }
    }

    pub fn damage(&self, cause: &'static str) -> Damage {
        Damage { offset: self.position, cause }
    }

    fn overrun(&self) -> Damage {
        self.damage("a value runs past the end of its event")
    }

    #[inline]
    pub fn byte(&mut self) -> Decoded<u8> {
        let byte = *self.bytes.get(self.position).ok_or_else(|| self.overrun())?;
        self.position += 1;
        Ok(byte)
    }

    pub fn take(&mut self, count: usize) -> Decoded<&'a [u8]> {
        let rest = self.bytes.get(self.position..).unwrap_or_default();
        let taken = rest.get(..count).ok_or_else(|| self.overrun())?;
        self.position += count;
        Ok(taken)
    }

    /// Seven bits a byte, low bits first; unlike LEB128, a ninth byte gives all eight.
    #[inline]
    pub fn varint(&mut self) -> Decoded<u64> {
        let mut value = 0;
        for shift in (0..56).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Ok(value | u64::from(self.byte()?) << 56)
    }

    #[inline]
    pub fn skip_varints(&mut self, mut count: usize) -> Decoded<()> {
        while count > 0 {
            if count > 8 {
                count = self.skip_words(count);
            }
            self.varint()?;
            count -= 1;
        }
        Ok(())
    }

    /// Skips varints by counting their last bytes, eight bytes at a time. Returns how many are left, at least one.
    fn skip_words(&mut self, mut count: usize) -> usize {
        // Bytes of a varint that began in an earlier word.
        let mut open = 0;
        for word in self.bytes.get(self.position..).unwrap_or_default().as_chunks::<8>().0 {
            let ends = !u64::from_le_bytes(*word) & CONTINUATION_BITS;
            // A ninth byte ends its varint whatever its top bit is, so that case is left to `varint`.
            if count <= 8 || open + ends.trailing_zeros() / 8 >= 8 {
                break;
            }
            // One bit a byte, so this multiplication counts them without a popcount instruction.
            count -= ((ends >> 7).wrapping_mul(0x0101_0101_0101_0101) >> 56) as usize;
            open = ends.leading_zeros() / 8;
            self.position += 8;
        }
        self.position -= open as usize;
        count
    }

    /// Steps over `count` varints that lie within 16 bytes, without a branch on their lengths.
    /// Returns the bytes of the first `kept` of them, which stand for their values. `None` leaves the cursor where it is.
    #[inline(always)]
    pub fn short_varints(&mut self, count: usize, kept: usize) -> Option<u128> {
        const LAST_BITS: u128 = u128::from_ne_bytes([0x80; 16]);
        let bytes = u128::from_le_bytes(*self.rest().first_chunk()?);
        let (mut ends, mut kept_ends) = (!bytes & LAST_BITS, 0);
        for index in 1..=count {
            kept_ends = if index == kept { ends } else { kept_ends };
            ends = if index < count { ends & ends.wrapping_sub(1) } else { ends };
        }
        // A ninth byte ends its varint whatever its top bit is, so eight open bytes in a row are left to `varint`.
        let open = [8, 16, 32].into_iter().fold(bytes & LAST_BITS, |open, shift| open & open >> shift);
        if ends == 0 || open != 0 {
            return None;
        }
        self.position += ends.trailing_zeros() as usize / 8 + 1;
        Some(bytes & (kept_ends ^ (kept_ends - 1)))
    }

    /// What is left of the event or the constant.
    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.position..).unwrap_or_default()
    }

    /// A number of things that each take at least a byte, so it cannot pass the bytes that are left.
    pub fn count(&mut self) -> Decoded<usize> {
        let count = self.varint()?;
        if count > self.bytes.len().saturating_sub(self.position) as u64 {
            return Err(self.damage("a count is larger than its event"));
        }
        Ok(count as usize)
    }

    pub fn skip_string(&mut self) -> Decoded<()> {
        match self.byte()? {
            0 | 1 => Ok(()),
            2 => self.varint().map(drop),
            3 | 5 => self.count().and_then(|count| self.take(count)).map(drop),
            4 => self.count().and_then(|count| self.skip_varints(count)),
            _ => Err(self.damage("a string has an unknown encoding")),
        }
    }

    pub fn string(&mut self) -> Decoded<JfrString<'a>> {
        Ok(JfrString::Text(match self.byte()? {
            0 => return Ok(JfrString::Null),
            1 => "".into(),
            2 => return self.varint().map(JfrString::Pooled),
            // HotSpot writes modified UTF-8 under the UTF-8 tag, and other writers the standard kind.
            3 => {
                let bytes = self.count().and_then(|count| self.take(count))?;
                simd_cesu8::mutf8::decode_lossy(bytes)
            }
            4 => {
                let units = (0..self.count()?).map(|_| self.varint().map(|unit| unit as u16));
                String::from_utf16_lossy(&units.collect::<Decoded<Vec<_>>>()?).into()
            }
            5 => self.count().and_then(|count| self.take(count))?.iter().copied().map(char::from).collect(),
            _ => return Err(self.damage("a string has an unknown encoding")),
        }))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn text(bytes: &[u8]) -> String {
        match Cursor::new(bytes, 0).string().unwrap() {
            JfrString::Text(text) => text.into_owned(),
            _ => panic!("no text"),
        }
    }

    #[test]
    fn varints_may_be_padded_or_nine_bytes_long() {
        assert_eq!(Cursor::new(&[0xc0, 0xae, 0x80, 0x80, 0], 0).varint().unwrap(), 0x40 + (0x2e << 7));
        assert_eq!(Cursor::new(&[0xff; 9], 0).varint().unwrap(), u64::MAX);
        assert!(Cursor::new(&[0xff; 8], 0).varint().is_err());
    }

    #[test]
    fn every_string_encoding_is_read() {
        assert_eq!(text(&[3, 6, 0xed, 0xa0, 0xb5, 0xed, 0xb1, 0xa5]), "\u{1d465}");
        assert_eq!(text(&[3, 4, 0xf0, 0x9f, 0x98, 0x80]), "\u{1f600}");
        assert_eq!(text(&[4, 2, 0xbd, 0xb0, 3, 0x80, 0xbc, 3]), "\u{1f600}");
        assert_eq!(text(&[5, 1, 0xf6]), "ö");
    }

    proptest! {
            #![proptest_config(crate::seeded_properties())]
    #[test]
    fn short_varints_end_where_reading_does(bytes in prop::collection::vec(prop_oneof![0u8.., 128u8..], 0..24), count in 1usize..5) {
                let (mut read, mut stepped) = (Cursor::new(&bytes, 0), Cursor::new(&bytes, 0));
                if let Some(kept) = stepped.short_varints(count, 1) {
                    read.varint().unwrap();
                    prop_assert_eq!(&kept.to_le_bytes()[..read.position], &bytes[..read.position]);
                    prop_assert_eq!(kept >> (8 * read.position), 0);
                    read.skip_varints(count - 1).unwrap();
                }
                prop_assert_eq!(stepped.position, read.position);
            }

            #[test]
            fn skipping_ends_where_reading_does(bytes in prop::collection::vec(prop_oneof![0u8.., 128u8..], 0..120), count in 0usize..40) {
                let (mut read, mut skipped) = (Cursor::new(&bytes, 0), Cursor::new(&bytes, 0));
                let read_all = (0..count).all(|_| read.varint().is_ok());
                prop_assert_eq!(skipped.skip_varints(count).is_ok(), read_all);
                prop_assert_eq!(skipped.position, read.position);
            }
        }
}
