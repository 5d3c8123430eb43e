//! The positions of one byte in a text, found 64 bytes at a time.
//!
//! Tags and their quotes lie a few bytes apart, where a call of `memchr` for each costs more than the search.

use crate::formats::input::block::{BLOCK_BYTES, Block};

pub struct Positions<'a> {
    bytes: &'a [u8],
    wanted: u8,
    end: usize,
    /// Where the current block begins, and a bit for each of its positions still to come.
    block: usize,
    mask: u64,
}

impl<'a> Positions<'a> {
    /// Searches up to `end`. The bytes after it only spare a slow last block.
    #[inline(always)]
    pub fn new(bytes: &'a [u8], end: usize, wanted: u8) -> Self {
        Self { bytes, wanted, end, block: 0, mask: Block::of(bytes).equal_to(wanted) }
    }
}

impl Iterator for Positions<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.mask == 0 {
            self.block += BLOCK_BYTES;
            let bytes = self.bytes.get(self.block..).filter(|_| self.block < self.end)?;
            self.mask = Block::of(bytes).equal_to(self.wanted);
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
