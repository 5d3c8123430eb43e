//! Whether two commands print the same, apart from what changes from run to run, such as times.

use crate::model::OrderedSet;

/// Enough to tell two outputs apart.
const MOST_WORDS: usize = 200_000;

/// What one command printed in its runs.
#[derive(Default)]
pub struct Outputs {
    first: Option<Vec<String>>,
    varies: bool,
    always: OrderedSet<String>,
    ever: OrderedSet<String>,
}

impl Outputs {
    pub fn add(&mut self, output: &str) {
        let lines = output.lines().filter(|line| !line.contains("Picked up "));
        let words = Vec::from_iter(lines.flat_map(str::split_whitespace).take(MOST_WORDS).map(String::from));
        let distinct = OrderedSet::from_iter(words.iter().cloned());
        match &self.first {
            Some(first) => {
                self.varies |= *first != words;
                self.always.retain(|word| distinct.contains(word));
            }
            None => (self.first, self.always) = (Some(words), distinct.clone()),
        }
        self.ever.extend(distinct);
    }

    fn own_word(&self, other: &Self) -> Option<String> {
        Some(self.always.iter().find(|word| !other.ever.contains(*word))?.chars().take(40).collect())
    }
}

pub fn difference([other, own]: &[Outputs; 2]) -> Option<String> {
    let how = match (own.own_word(other), other.own_word(own)) {
        (Some(own), Some(other)) => format!("one prints {own:?} where --against prints {other:?}"),
        (Some(word), None) => format!("--against never prints {word:?}"),
        (None, Some(word)) => format!("only --against prints {word:?}"),
        _ if !own.varies && !other.varies && own.first != other.first => {
            "the same words come in another order or number".into()
        }
        _ => return None,
    };
    Some(format!("the two commands' output differs, so they may not do the same work: {how}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_no_difference_and_results_are() {
        let differ = |runs: [[&str; 2]; 2]| {
            let mut sides: [Outputs; 2] = Default::default();
            sides.iter_mut().zip(runs).for_each(|(side, runs)| runs.iter().for_each(|run| side.add(run)));
            difference(&sides)
        };
        assert_eq!(differ([["90 ms, sum 7", "95 ms, sum 7"], ["11 ms, sum 7", "12 ms, sum 7"]]), None);
        let sums = differ([["90 ms, sum 7", "95 ms, sum 7"], ["11 ms, sum 8", "12 ms, sum 8"]]);
        assert!(sums.unwrap().ends_with(r#""8" where --against prints "7""#));
        assert!(differ([["a\nb"; 2], ["b\na"; 2]]).is_some());
    }
}
