//! The frames that a profile asks its readers to leave out, such as an allocator's.

use regex_lite::Regex;

use super::tables::Tables;
use crate::formats::Problem;
use crate::model::Run;

#[derive(Default)]
pub struct Pruning {
    drop: Option<Regex>,
    keep: Option<Regex>,
}

impl Pruning {
    pub fn of(tables: &Tables, run: &mut Run) -> Result<Self, Problem> {
        let pattern = |index| -> Result<_, Problem> {
            let text = if index == 0 { "".into() } else { tables.text(index)? };
            Ok((!text.is_empty()).then(|| Regex::new(&format!("^(?:{text})$"))).transpose())
        };
        Ok(match (pattern(tables.drop_frames)?, pattern(tables.keep_frames)?) {
            (Ok(drop), Ok(keep)) => Self { drop, keep },
            (Err(error), _) | (_, Err(error)) => {
                run.warn(format!(
                    "its drop_frames or keep_frames cannot be read ({error}), so no frame was dropped"
                ));
                Self::default()
            }
        })
    }

    pub fn drops(&self, function: &str) -> bool {
        let Some(drop) = &self.drop else { return false };
        let name = without_arguments(function.strip_prefix('.').unwrap_or(function));
        drop.is_match(name) && !self.keep.as_ref().is_some_and(|keep| keep.is_match(name))
    }
}

fn without_arguments(name: &str) -> &str {
    let is_of_name = |at: usize| {
        name[at..].starts_with("(anonymous namespace)")
            || name[..at].ends_with("operator") && name[at..].starts_with("()")
    };
    name.match_indices('(').find(|&(at, _)| !is_of_name(at)).map_or(name, |(at, _)| &name[..at])
}
