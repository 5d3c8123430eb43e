//! A checked reader of JFR's primitive values.

use std::borrow::Cow;

use crate::formats::input::block::{BLOCK_BYTES, Block};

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

/// Whether eight bytes in a row have their top bit. The ninth then ends its varint, whatever its own is.
#[inline(always)]
pub fn has_long_varint(top_bits: u64) -> bool {
    [1, 2, 4].iter().fold(top_bits, |run, shift| run & run >> shift) != 0
}

/// The bytes of a varint of at most eight, which stand for its value.
#[inline(always)]
pub fn first_varint_bytes(bytes: &[u8], start: usize) -> Option<u64> {
    let word = u64::from_le_bytes(*bytes.get(start..)?.first_chunk()?);
    let ends = !word & u64::from_ne_bytes([0x80; 8]);
    Some(word & (ends ^ ends.wrapping_sub(1)))
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position }
    }

    pub fn at(&self, position: usize) -> Self {
        Self { position, ..*self }
    }

    pub fn end(&self) -> usize {
        self.bytes.len()
    }

    pub fn damage(&self, cause: &'static str) -> Damage {
        Damage { offset: self.position, cause }
    }

    fn overrun(&self) -> Damage {
        self.damage("a value runs past the end of its event")
    }

    #[inline(always)]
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
    #[inline(always)]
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
                count = self.skip_blocks(count);
            }
            self.varint()?;
            count -= 1;
        }
        Ok(())
    }

    /// Skips varints by counting their last bytes. Returns how many are left, at least one.
    fn skip_blocks(&mut self, mut count: usize) -> usize {
        while let Some(bytes) = self.rest().get(..BLOCK_BYTES) {
            let open = Block::of(bytes).with_top_bit();
            if has_long_varint(open) {
                break;
            }
            let found = open.count_zeros() as usize;
            if found >= count {
                let later_ends = (2..count).fold(!open, |ends, _| ends & (ends - 1));
                self.position += if count > 1 { later_ends.trailing_zeros() as usize + 1 } else { 0 };
                return 1;
            }
            count -= found;
            self.position += BLOCK_BYTES - open.leading_ones() as usize;
        }
        count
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
        fn skipping_ends_where_reading_does(bytes in prop::collection::vec(prop_oneof![3 => 0u8.., 1 => 128u8..], 0..400), count in 0usize..150) {
            let (mut read, mut skipped) = (Cursor::new(&bytes, 0), Cursor::new(&bytes, 0));
            let read_all = (0..count).all(|_| read.varint().is_ok());
            prop_assert_eq!(skipped.skip_varints(count).is_ok(), read_all);
            prop_assert_eq!(skipped.position, read.position);
        }
    }
}
