//! lz4-java's block stream, in which Spark writes with its `lz4` codec. It is not the standard frame format.

use std::io::{self, Cursor, Read};

pub const MAGIC: &[u8] = b"LZ4Block";
const HEADER_BYTES: usize = 21;
const MAX_BLOCK_BYTES: usize = 32 << 20;
const STORED: u8 = 0x10;

pub struct Lz4Blocks<R> {
    input: R,
    block: Cursor<Vec<u8>>,
}

impl<R: Read> Lz4Blocks<R> {
    pub fn new(input: R) -> Self {
        Self { input, block: Cursor::default() }
    }

    /// `None` at the end of the input.
    fn next_block(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut header = [0; HEADER_BYTES];
        if self.input.read(&mut header[..1])? == 0 {
            return Ok(None);
        }
        self.input.read_exact(&mut header[1..])?;
        let [packed, unpacked] =
            [9, 13].map(|at| u32::from_le_bytes(std::array::from_fn(|index| header[at + index])) as usize);
        if !header.starts_with(MAGIC) || packed.max(unpacked) > MAX_BLOCK_BYTES {
            return Err(io::Error::other("an lz4 block has a damaged header"));
        }
        let mut bytes = vec![0; packed];
        self.input.read_exact(&mut bytes)?;
        if header[8] & 0xf0 != STORED {
            bytes = lz4_flex::decompress(&bytes, unpacked).map_err(io::Error::other)?;
        }
        if bytes.len() != unpacked {
            return Err(io::Error::other("an lz4 block does not have the size that it states"));
        }
        Ok(Some(bytes))
    }
}

impl<R: Read> Read for Lz4Blocks<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.block.position() == self.block.get_ref().len() as u64 {
            let Some(block) = self.next_block()? else { break };
            self.block = Cursor::new(block);
        }
        self.block.read(buffer)
    }
}
