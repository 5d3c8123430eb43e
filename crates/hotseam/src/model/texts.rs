//! Interned texts, end to end in one string.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use hashbrown::HashTable;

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

    pub fn get(&self, id: TextId) -> &str {
        let start = id.index().checked_sub(1).map_or(0, |before| self.entries[before].0);
        &self.joined[start..self.entries[id.index()].0]
    }

    pub fn intern(&mut self, text: &str) -> TextId {
        self.intern_hashed(text, HASHER.hash_one(text))
    }

    fn intern_hashed(&mut self, text: &str, hash: u64) -> TextId {
        if let Some(&known) = self.index.find(hash, |&id| self.get(id) == text) {
            return known;
        }
        let id = TextId::at(self.entries.len());
        self.joined.push_str(text);
        self.entries.push((self.joined.len(), hash));
        self.index.insert_unique(hash, id, |id| self.entries[id.index()].1);
        id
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
