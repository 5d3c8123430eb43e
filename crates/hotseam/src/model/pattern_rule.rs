//! A rule that is a row of data, built in or a team's own. `docs/findings.md` explains the keys.

use serde::Deserialize;

use super::State;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PatternRule {
    pub kind: Kind,
    pub frames: Globs,
    #[serde(default)]
    pub unless: Globs,
    /// Empty for those in which code runs.
    #[serde(default)]
    pub states: Vec<State>,
    /// Whether a library that makes the call is to blame, and not the user who called the library.
    #[serde(default)]
    pub direct: bool,
    #[serde(default)]
    pub users_only: bool,
    #[serde(default, deserialize_with = "share")]
    pub least_share: Option<f64>,
    pub title: String,
    pub advice: String,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Kind(pub String);

impl TryFrom<String> for Kind {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let is_plain = !name.is_empty()
            && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
        is_plain.then_some(Self(name)).ok_or("a kind is lower-case words with hyphens, such as slow-lookup")
    }
}

fn share<'d, D: serde::Deserializer<'d>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    let share = Some(f64::deserialize(deserializer)?).filter(|share| (0.0..=1.0).contains(share));
    share.map(Some).ok_or_else(|| serde::de::Error::custom("least_share is between 0 and 1, such as 0.1"))
}

/// Names of methods, in which `*` stands for any text. One with a `(` goes on into the descriptor.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Globs(Vec<Glob>);

#[derive(Debug, Clone)]
struct Glob {
    text: String,
    /// Up to the first `*` or `(`. It rules out most names at once.
    literal_length: usize,
}

impl From<Vec<String>> for Globs {
    fn from(texts: Vec<String>) -> Self {
        Self(
            texts
                .into_iter()
                .map(|text| Glob { literal_length: text.find(['*', '(']).unwrap_or(text.len()), text })
                .collect(),
        )
    }
}

impl Globs {
    pub fn match_method(&self, name: &str, descriptor: Option<&str>) -> bool {
        let possible = self.0.iter().filter(|glob| name.starts_with(&glob.text[..glob.literal_length]));
        possible.map(|glob| &*glob.text).any(|glob| match glob.find('(') {
            Some(start) => {
                fits(&glob[..start], name) && descriptor.is_some_and(|text| fits(&glob[start..], text))
            }
            None => fits(glob, name),
        })
    }
}

fn fits(glob: &str, text: &str) -> bool {
    let Some((start, rest)) = glob.split_once('*') else { return glob == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    inner
        .and_then(|inner| middle.split('*').try_fold(inner, |left, part| Some(left.split_once(part)?.1)))
        .is_some()
}
