//! The positions of one byte in a text, found 64 bytes at a time.
//!
//! Tags and their quotes lie a few bytes apart, where a call of `memchr` for each costs more than the search.

pub struct Positions<'a> {
    bytes: &'a [u8],
    wanted: u8,
    end: usize,
    /// Where the current block begins, and a bit for each of its positions still to come.
    block: usize,
    mask: u64,
}

#[inline(always)]
fn mask_of(bytes: &[u8], wanted: u8) -> u64 {
    const LOW_BITS: u64 = u64::from_ne_bytes([0x7f; 8]);
    let Some(block) = bytes.first_chunk::<64>() else {
        return bytes.iter().rev().fold(0, |mask, &byte| mask << 1 | u64::from(byte == wanted));
    };
    block.as_chunks::<8>().0.iter().rev().fold(0, |mask, word| {
        let differences = u64::from_le_bytes(*word) ^ u64::from_ne_bytes([wanted; 8]);
        let equal = !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
        // The multiplication gathers each byte's top bit into the top byte.
        mask << 8 | equal.wrapping_mul(0x0002_0408_1020_4081) >> 56
    })
}

impl<'a> Positions<'a> {
    /// Searches up to `end`. The bytes after it only spare a slow last block.
    #[inline(always)]
    pub fn new(bytes: &'a [u8], end: usize, wanted: u8) -> Self {
        Self { bytes, wanted, end, block: 0, mask: mask_of(bytes, wanted) }
    }
}

impl Iterator for Positions<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.mask == 0 {
            self.block += 64;
            self.mask = mask_of(self.bytes.get(self.block..).filter(|_| self.block < self.end)?, self.wanted);
        }
        let position = self.block + self.mask.trailing_zeros() as usize;
        self.mask &= self.mask - 1;
        (position < self.end).then_some(position)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded_properties())]
        #[test]
        fn it_finds_what_a_plain_search_does(bytes in prop::collection::vec(prop_oneof![0u8.., 59u8..62], 0..300), end in 0usize..300) {
            let end = end.min(bytes.len());
            let plain: Vec<_> = (0..end).filter(|&at| bytes[at] == b'<').collect();
            prop_assert_eq!(Vec::from_iter(super::Positions::new(&bytes, end, b'<')), plain);
        }
    }
}
