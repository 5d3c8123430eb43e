//! Finds where a stack's frames end without decoding them, if each is four varints.
//!
//! ```text
//! top bits     1 1 0  0  1 0  0   1 0  0  0  0
//! varint ends      ^  ^    ^  ^     ^  ^  ^  ^
//! every second        ^       ^        ^     ^
//! every fourth                ^              ^
//! ```

use super::cursor::has_long_varint;
use crate::formats::input::block::{BLOCK_BYTES, Block};

pub struct FrameEnds<'c> {
    chunk: &'c [u8],
    /// No frame ends after this.
    limit: usize,
    /// Where the next block begins, and a bit for each frame of the one before that is still to come.
    next_block: usize,
    ends: u64,
    /// The top bits of the last block, and whether it left one varint and one pair over.
    open: u64,
    left_over: [bool; 2],
}

/// Keeps the second, fourth… of the bits, counting on from earlier blocks.
#[inline(always)]
fn every_second(bits: u64, left_over: &mut bool) -> u64 {
    let odd = [1, 2, 4, 8, 16, 32].iter().fold(bits ^ u64::from(*left_over), |odd, shift| odd ^ odd << shift);
    *left_over = odd >> 63 != 0;
    bits & !odd
}

impl<'c> FrameEnds<'c> {
    pub fn new(chunk: &'c [u8], start: usize, limit: usize) -> Self {
        Self { chunk, limit, next_block: start, ends: 0, open: 0, left_over: [false; 2] }
    }
}

/// It may stop early, and the remaining frames must then be decoded.
impl Iterator for FrameEnds<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.ends == 0 {
            let bytes = self.chunk.get(self.next_block..).filter(|_| self.next_block < self.limit)?;
            let open = Block::of(bytes).with_top_bit();
            if has_long_varint(open) || has_long_varint(open << 8 | self.open >> 56) {
                self.limit = 0;
                return None;
            }
            let [varint, pair] = &mut self.left_over;
            self.ends = every_second(every_second(!open, varint), pair);
            (self.open, self.next_block) = (open, self.next_block + BLOCK_BYTES);
        }
        let end = self.next_block - BLOCK_BYTES + self.ends.trailing_zeros() as usize + 1;
        self.ends &= self.ends - 1;
        (end <= self.limit).then_some(end)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::cursor::Cursor;
    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_properties())]
        #[test]
        fn frames_end_where_reading_does(bytes in prop::collection::vec(prop_oneof![3 => 0u8.., 1 => 128u8..], 0..400), limit in 0usize..400) {
            let limit = limit.min(bytes.len());
            let mut cursor = Cursor::new(&bytes[..limit], 0);
            let read = std::iter::from_fn(|| (0..4).all(|_| cursor.varint().is_ok()).then_some(cursor.position));
            let (read, found) = (Vec::from_iter(read), Vec::from_iter(FrameEnds::new(&bytes, 0, limit)));
            if bytes.windows(8).any(|run| run.iter().all(|&byte| byte >= 128)) {
                prop_assert!(read.starts_with(&found));
            } else {
                prop_assert_eq!(found, read);
            }
        }
    }
}
