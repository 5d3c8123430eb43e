//! The block streams of Spark's `lz4`, `snappy` and `lzf` codecs. None is its algorithm's standard frame format.

use std::io::{self, BufRead, Cursor, Read};

pub const LZ4_MAGIC: &[u8] = b"LZ4Block";
pub const SNAPPY_MAGIC: &[u8] = b"\x82SNAPPY\0";
const MAX_BLOCK_BYTES: usize = 32 << 20;

type Codec = fn(&mut dyn Read) -> io::Result<Vec<u8>>;

pub struct Blocks<R> {
    input: R,
    next_block: Codec,
    block: Cursor<Vec<u8>>,
}

impl<R> Blocks<R> {
    pub fn new(input: R, next_block: Codec) -> Self {
        Self { input, next_block, block: Cursor::default() }
    }
}

impl<R: BufRead> Read for Blocks<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.block.position() == self.block.get_ref().len() as u64 && !self.input.fill_buf()?.is_empty()
        {
            self.block = Cursor::new((self.next_block)(&mut self.input)?);
        }
        self.block.read(buffer)
    }
}

fn damaged() -> io::Error {
    io::Error::other("a packed block has a damaged header")
}

fn array<const N: usize>(input: &mut dyn Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

fn within_limit(size: usize) -> io::Result<usize> {
    if size <= MAX_BLOCK_BYTES { Ok(size) } else { Err(damaged()) }
}

fn body(input: &mut dyn Read, size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; within_limit(size)?];
    input.read_exact(&mut bytes).map(|()| bytes)
}

fn of_size(bytes: Vec<u8>, size: usize) -> io::Result<Vec<u8>> {
    if bytes.len() == size {
        Ok(bytes)
    } else {
        Err(io::Error::other("a packed block does not have the size that it states"))
    }
}

/// lz4-java's.
pub fn lz4(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    const STORED: u8 = 0x10;
    let [magic @ .., method] = array::<9>(input)?;
    let (packed, unpacked) = (u32::from_le_bytes(array(input)?), u32::from_le_bytes(array(input)?));
    let _checksum = array::<4>(input)?;
    if magic != LZ4_MAGIC {
        return Err(damaged());
    }
    let (mut bytes, unpacked) = (body(input, packed as usize)?, within_limit(unpacked as usize)?);
    if method & 0xf0 != STORED {
        bytes = lz4_flex::decompress(&bytes, unpacked).map_err(io::Error::other)?;
    }
    of_size(bytes, unpacked)
}

/// snappy-java's. Its header stands where a block's length would, also within joined files.
pub fn snappy(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let length = array(input)?;
    if SNAPPY_MAGIC.starts_with(&length) {
        return array::<12>(input).map(|_| Vec::new());
    }
    let bytes = body(input, u32::from_be_bytes(length) as usize)?;
    within_limit(snap::raw::decompress_len(&bytes)?)?;
    Ok(snap::raw::Decoder::new().decompress_vec(&bytes)?)
}

/// compress-lzf's.
pub fn lzf(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let [b'Z', b'V', method @ (0 | 1), length @ ..] = array::<5>(input)? else { return Err(damaged()) };
    let packed = u16::from_be_bytes(length).into();
    if method == 0 {
        return body(input, packed);
    }
    let unpacked = u16::from_be_bytes(array(input)?).into();
    of_size(
        lzf::decompress(&body(input, packed)?, unpacked)
            .map_err(|error| io::Error::other(error.to_string()))?,
        unpacked,
    )
}
