//! All that the events of one part of a chunk are read into.

use super::resolver::Resolver;
use super::samples::SampleReader;
use crate::model::{FunctionId, Map, Needs, TextId};

pub struct ChunkReader<'c> {
    pub resolver: Resolver<'c>,
    pub samples: SampleReader,
    /// Inlining events spell out their callee and message each time, so both are remembered by their bytes.
    pub callees: Map<&'c [u8], Option<FunctionId>>,
    pub messages: Map<&'c [u8], Option<TextId>>,
}

impl<'c> ChunkReader<'c> {
    pub fn new(resolver: Resolver<'c>, needs: Needs) -> Self {
        let samples = SampleReader::new(needs.timeline || needs.threads);
        Self { resolver, samples, callees: Map::default(), messages: Map::default() }
    }
}
