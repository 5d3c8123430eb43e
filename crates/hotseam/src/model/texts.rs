//! Interned texts, end to end in one string. Each has its secrets masked.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::LazyLock;

use hashbrown::HashTable;

use super::secrets::masked;

super::handle!(TextId);

/// One for the whole process, so that a merge need not hash a text again.
static HASHER: LazyLock<foldhash::fast::RandomState> = LazyLock::new(Default::default);

#[derive(Debug, Clone, Default)]
pub struct Texts {
    joined: String,
    /// Each text's end and hash.
    entries: Vec<(usize, u64)>,
    index: HashTable<TextId>,
}

impl Texts {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn reserve(&mut self, texts: usize) {
        self.entries.reserve(texts);
        self.index.reserve(texts, |id| self.entries[id.index()].1);
    }

    #[inline]
    fn range(&self, id: TextId) -> Range<usize> {
        id.index().checked_sub(1).map_or(0, |before| self.entries[before].0)..self.entries[id.index()].0
    }

    #[inline]
    pub fn get(&self, id: TextId) -> &str {
        &self.joined[self.range(id)]
    }

    #[inline]
    fn find(&self, bytes: &[u8], hash: u64) -> Option<TextId> {
        self.index.find(hash, |&id| self.joined.as_bytes()[self.range(id)] == *bytes).copied()
    }

    fn add(&mut self, text: &str, hash: u64) -> TextId {
        let id = TextId::at(self.entries.len());
        self.joined.push_str(text);
        self.entries.push((self.joined.len(), hash));
        self.index.insert_unique(hash, id, |id| self.entries[id.index()].1);
        id
    }

    fn add_masked(&mut self, text: &str, hash: u64) -> TextId {
        match masked(text) {
            Cow::Borrowed(text) => self.add(text, hash),
            Cow::Owned(text) => self.intern_hashed(&text, HASHER.hash_one(text.as_bytes())),
        }
    }

    pub fn intern(&mut self, text: &str) -> TextId {
        let hash = HASHER.hash_one(text.as_bytes());
        self.find(text.as_bytes(), hash).unwrap_or_else(|| self.add_masked(text, hash))
    }

    /// Only a new text is checked to be UTF-8.
    pub fn intern_bytes(&mut self, bytes: &[u8]) -> TextId {
        let hash = HASHER.hash_one(bytes);
        self.find(bytes, hash).unwrap_or_else(|| match std::str::from_utf8(bytes) {
            Ok(text) => self.add_masked(text, hash),
            Err(_) => self.intern(&String::from_utf8_lossy(bytes)),
        })
    }

    fn intern_hashed(&mut self, text: &str, hash: u64) -> TextId {
        self.find(text.as_bytes(), hash).unwrap_or_else(|| self.add(text, hash))
    }

    /// Returns where each of the other's texts went.
    pub fn absorb(&mut self, other: &Self) -> Vec<TextId> {
        other
            .entries
            .iter()
            .enumerate()
            .map(|(index, &(_, hash))| self.intern_hashed(other.get(TextId::at(index)), hash))
            .collect()
    }
}
