//! An input's bytes, unpacked, with a look at their start.

use std::io::{self, BufReader, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::file_part::FilePart;
use super::packed_blocks::{self, Blocks, LZ4_MAGIC, SNAPPY_MAGIC};
use super::pipeline::Pipeline;
use crate::formats::Problem;

/// Enough to find a format's first lines below other output.
const HEAD_BYTES: u64 = 64 * 1024;
const MAX_WHOLE_BYTES: u64 = 2 << 30;
/// Profiles pack to between a fifth and a hundredth. Small files may do better.
const MAX_PACKING_RATIO: u64 = 500;
const ALWAYS_UNPACKED_BYTES: u64 = 64 << 20;
const MAX_PACKING_LAYERS: usize = 3;

type Stream<'a> = Box<dyn Read + Send + 'a>;

pub struct Source<'a> {
    head: Cursor<Vec<u8>>,
    /// An error met while reading the head, raised once the head is used up.
    failure: Option<io::Error>,
    rest: Stream<'a>,
    pub growth: Arc<Growth>,
    pub pipeline: Arc<Pipeline>,
    /// The same bytes, where they lie unpacked in a plain file.
    pub file: Option<FilePart<'a>>,
}

/// How much an input has grown by unpacking.
#[derive(Default)]
pub struct Growth {
    packed: AtomicU64,
    unpacked: AtomicU64,
}

impl Growth {
    pub fn check(&self) -> Result<(), Problem> {
        check_growth(self.packed.load(Relaxed), self.unpacked.load(Relaxed))
    }
}

pub fn check_growth(packed: u64, unpacked: u64) -> Result<(), Problem> {
    if unpacked <= packed.saturating_mul(MAX_PACKING_RATIO).max(ALWAYS_UNPACKED_BYTES) {
        return Ok(());
    }
    Err(Problem::Whole(format!(
        "it unpacks to over {MAX_PACKING_RATIO} times its size, which is the limit; if it is sound, unpack it first"
    )))
}

/// Tells a function how many bytes each read gave.
pub struct Counted<R, F>(pub R, pub F);

impl<R: Read, F: FnMut(u64) -> io::Result<()>> Read for Counted<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        self.1(read as u64).map(|()| read)
    }
}

impl<'a> Source<'a> {
    fn peek(mut stream: Stream<'a>) -> Result<Self, Problem> {
        let mut head = Vec::new();
        match (&mut stream).take(HEAD_BYTES).read_to_end(&mut head) {
            Err(error) if head.is_empty() => Err(error.into()),
            outcome => Ok(Self {
                head: Cursor::new(head),
                failure: outcome.err(),
                rest: stream,
                growth: Arc::default(),
                pipeline: Arc::default(),
                file: None,
            }),
        }
    }

    pub fn of_file(file: FilePart<'a>) -> Result<Self, Problem> {
        let source = Self::unpack(file.clone())?;
        let is_packed = source.growth.unpacked.load(Relaxed) > 0;
        Ok(Self { file: (!is_packed).then_some(file), ..source })
    }

    /// Looks through gzip, xz, zstd, lz4, and Spark's snappy and lzf.
    pub fn unpack(stream: impl Read + Send + 'a) -> Result<Self, Problem> {
        let growth = Arc::<Growth>::default();
        let counter = growth.clone();
        let count_packed = move |read| {
            counter.packed.fetch_add(read, Relaxed);
            Ok(())
        };
        let mut source = Self::peek(Box::new(Counted(stream, count_packed)))?;
        for _ in 0..=MAX_PACKING_LAYERS {
            let unpacked: Stream = match source.head() {
                [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(source)),
                [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
                    Box::new(lzma_rust2::XzReader::new(BufReader::new(source), true))
                }
                [0x28, 0xb5, 0x2f, 0xfd, ..] => Box::new(ZstdFrames::Between(BufReader::new(source))),
                [0x04, 0x22, 0x4d, 0x18, ..] => {
                    Box::new(Lz4Frames(lz4_flex::frame::FrameDecoder::new(BufReader::new(source))))
                }
                head if head.starts_with(LZ4_MAGIC) => {
                    Box::new(Blocks::new(BufReader::new(source), packed_blocks::lz4))
                }
                head if head.starts_with(SNAPPY_MAGIC) => {
                    Box::new(Blocks::new(BufReader::new(source), packed_blocks::snappy))
                }
                [b'Z', b'V', 0 | 1, ..] => Box::new(Blocks::new(BufReader::new(source), packed_blocks::lzf)),
                _ => return Ok(Self { growth, ..source }),
            };
            let (counter, mut total) = (growth.clone(), 0);
            source = Self::peek(Box::new(Counted(unpacked, move |read| {
                total += read;
                counter.unpacked.fetch_max(total, Relaxed);
                counter.check().map_err(io::Error::other)
            })))?;
        }
        Err(Problem::Whole(format!("packed more than {MAX_PACKING_LAYERS} times over")))
    }

    /// The same input as UTF-8 without a byte-order mark.
    pub fn into_text(self) -> Result<Self, Problem> {
        let pipeline = self.pipeline.clone();
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(self);
        Ok(Self { pipeline, ..Self::peek(Box::new(text))? })
    }

    pub fn head(&self) -> &[u8] {
        self.head.get_ref()
    }

    pub fn is_zip(&self) -> bool {
        self.head().starts_with(b"PK\x03\x04")
    }

    /// For the formats that cannot be streamed.
    pub fn read_whole(self) -> Result<Vec<u8>, Problem> {
        let mut bytes = Vec::new();
        match self.take(MAX_WHOLE_BYTES).read_to_end(&mut bytes)? as u64 {
            MAX_WHOLE_BYTES => Err(Problem::Whole(
                "it holds over 2 GiB, the limit for this format; if it is packed, unpack it first".into(),
            )),
            _ => Ok(bytes),
        }
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.head.read(buffer)? {
            0 => self.failure.take().map_or_else(|| self.rest.read(buffer), Err),
            read => Ok(read),
        }
    }
}

/// The decoder stops after one frame, and joined files have several.
enum ZstdFrames<R: Read> {
    Between(R),
    Within(Box<ruzstd::decoding::StreamingDecoder<R, ruzstd::decoding::FrameDecoder>>),
    Ended,
}

impl<R: io::BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            *self = match std::mem::replace(self, Self::Ended) {
                Self::Ended => return Ok(0),
                Self::Between(mut input) => match input.fill_buf()? {
                    [] => return Ok(0),
                    _ => Self::Within(Box::new(
                        ruzstd::decoding::StreamingDecoder::new(input).map_err(io::Error::other)?,
                    )),
                },
                Self::Within(mut frame) => match frame.read(buffer)? {
                    0 if !buffer.is_empty() => Self::Between(frame.into_inner()),
                    read => {
                        *self = Self::Within(frame);
                        return Ok(read);
                    }
                },
            };
        }
    }
}

/// The decoder reports the end of each frame as the end of the input.
struct Lz4Frames<R: Read>(lz4_flex::frame::FrameDecoder<R>);

impl<R: io::BufRead> Read for Lz4Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.0.read(buffer)?;
            if read > 0 || buffer.is_empty() || self.0.get_mut().fill_buf()?.is_empty() {
                return Ok(read);
            }
        }
    }
}
