//! Tests on 64 bytes at once, with a bit for each byte in the answer.

use wide::u8x64;

pub const BLOCK_BYTES: usize = 64;

#[derive(Clone, Copy)]
pub struct Block(u8x64);

impl Block {
    /// The start of `bytes`. If they are too few, zeros follow.
    #[inline(always)]
    pub fn of(bytes: &[u8]) -> Self {
        Self(bytes.first_chunk().copied().unwrap_or_else(|| padded(bytes)).into())
    }

    #[inline(always)]
    pub fn equal_to(self, byte: u8) -> u64 {
        self.0.simd_eq(u8x64::splat(byte)).to_bitmask()
    }

    #[inline(always)]
    pub fn at_most(self, byte: u8) -> u64 {
        self.0.simd_le(u8x64::splat(byte)).to_bitmask()
    }

    #[inline(always)]
    pub fn with_top_bit(self) -> u64 {
        self.0.cast_signed().is_negative().to_bitmask()
    }
}

#[cold]
fn padded(bytes: &[u8]) -> [u8; BLOCK_BYTES] {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}
