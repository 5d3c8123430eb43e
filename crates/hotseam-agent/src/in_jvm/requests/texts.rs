//! Numbers for the names of requests and the texts of calls. Only so many of each kind are kept.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

const MOST_OF_A_KIND: usize = 1000;
pub const LONGEST: usize = 2000;
/// The number of the text with no bytes.
pub const EMPTY: u32 = 0;

#[derive(Clone, Copy)]
pub enum Kind {
    Request,
    Sql,
    Batch,
    Commit,
    Http,
    Process,
}

const KINDS: [&str; 6] = ["request", "sql", "batch", "commit", "http", "process"];

#[derive(Default)]
struct Texts {
    numbers: [HashMap<Arc<[u8]>, u32>; KINDS.len()],
    /// From number 1 on.
    all: Vec<(Kind, Arc<[u8]>)>,
}

static TEXTS: LazyLock<RwLock<Texts>> = LazyLock::new(RwLock::default);

pub fn known_number_of(kind: Kind, text: &[u8]) -> Option<u32> {
    TEXTS.read().unwrap_or_else(PoisonError::into_inner).numbers[kind as usize].get(text).copied()
}

pub fn number_of(kind: Kind, text: &[u8]) -> u32 {
    let text = &text[..text.len().min(LONGEST)];
    if let Some(number) = text.is_empty().then_some(EMPTY).or_else(|| known_number_of(kind, text)) {
        return number;
    }
    let Texts { numbers, all } = &mut *TEXTS.write().unwrap_or_else(PoisonError::into_inner);
    let numbers = &mut numbers[kind as usize];
    let text = if numbers.len() < MOST_OF_A_KIND || numbers.contains_key(text) { text } else { b"<others>" };
    *numbers.entry(text.into()).or_insert_with_key(|text| {
        all.push((kind, Arc::clone(text)));
        all.len() as u32
    })
}

/// With the name of its kind.
pub fn text_of(number: u32) -> Option<(&'static str, Arc<[u8]>)> {
    let (kind, text) = TEXTS.read().ok()?.all.get(number.checked_sub(1)? as usize)?.clone();
    Some((KINDS[kind as usize], text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_limit_all_texts_are_one() {
        let numbers = (0..5000).map(|count| number_of(Kind::Process, format!("p{count}").as_bytes()));
        let numbers = Vec::from_iter(numbers);
        assert_eq!(std::collections::HashSet::<&u32>::from_iter(&numbers).len(), MOST_OF_A_KIND + 1);
        assert_eq!(*text_of(numbers[4999]).unwrap().1, *b"<others>");
        assert_eq!(number_of(Kind::Process, b"p7"), numbers[7]);
    }
}
