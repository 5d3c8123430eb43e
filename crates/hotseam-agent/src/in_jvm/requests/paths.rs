//! Paths and addresses without the parts that differ from one request to the next, which may also be secrets.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use super::texts::{self, Kind};
use crate::in_jvm::jvm::lock;

const ID: &[u8] = b"{id}";
const LONGEST_WORD: usize = 40;
const MOST_SEGMENTS: usize = 12;
/// Past so many different words in one place, they are names of things and not of routes.
const MOST_WORDS_IN_A_PLACE: usize = 64;
const MOST_PLACES: usize = 4000;

/// A client can send anything in its place.
pub fn verb(verb: Vec<u8>) -> Vec<u8> {
    if verb.len() <= 10 && verb.iter().all(u8::is_ascii_uppercase) { verb } else { b"OTHER".into() }
}

/// A word may have one short number, as in `v2`, `oauth2` and `i18n`.
fn is_word(segment: &[u8]) -> bool {
    let numbers = segment.split(|byte| !byte.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let has_a_short_number = match Vec::from_iter(numbers)[..] {
        [] => true,
        [digits] => {
            let before = segment.iter().take_while(|byte| !byte.is_ascii_digit()).last();
            before.is_some_and(u8::is_ascii_alphabetic) && digits.len() <= 2
        }
        _ => false,
    };
    let is_plain = segment.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:".contains(byte));
    let is_hexadecimal = segment.len() >= 8 && segment.iter().all(u8::is_ascii_hexdigit);
    // A random token of letters changes case far more often than a name does.
    let capitals = segment.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let is_token = segment.len() >= 12 && (segment.len() / 3..segment.len() - 3).contains(&capitals);
    has_a_short_number && is_plain && !is_hexadecimal && !is_token && segment.len() <= LONGEST_WORD
}

fn up_to<'t>(text: &'t [u8], ends: &[u8]) -> &'t [u8] {
    text.split(|byte| ends.contains(byte)).next().unwrap_or_default()
}

/// The host with its port, where the target is a whole address, and the path.
fn host_and_path(target: &[u8]) -> (&[u8], &[u8]) {
    let target = up_to(target, b"?#");
    let scheme = up_to(target, b"/");
    let Some(rest) = target[scheme.len()..].strip_prefix(b"//").filter(|_| scheme.ends_with(b":")) else {
        return (b"", target);
    };
    let (authority, path) = rest.split_at(up_to(rest, b"/").len());
    (authority.rsplit(|&byte| byte == b'@').next().unwrap_or_default(), path)
}

pub fn without_ids(target: &[u8]) -> Vec<u8> {
    let segments = host_and_path(target).1.split(|&byte| byte == b'/').take(MOST_SEGMENTS + 1);
    let segments =
        segments.map(|segment| up_to(segment, b";")).map(|one| if is_word(one) { one } else { ID });
    Vec::from_iter(segments).join(&b'/')
}

pub fn address_without_ids(address: &[u8]) -> Vec<u8> {
    [host_and_path(address).0, &without_ids(address)].concat()
}

/// Without its folder, and without the arguments of a whole command line that was given as the program.
pub fn program_name(program: &[u8]) -> Vec<u8> {
    up_to(program, b" \t\n").rsplit(|&byte| byte == b'/').next().unwrap_or_default().into()
}

/// The number of `verb path`. Words in a place that has seen too many are folded too.
pub fn number_of(kind: Kind, verb: &[u8], path: &[u8]) -> u32 {
    static WORDS: Mutex<BTreeMap<Vec<u8>, BTreeSet<Vec<u8>>>> = Mutex::new(BTreeMap::new());
    let named = |path: &[u8]| [verb, b" ", path].concat();
    texts::known_number_of(kind, &named(path)).unwrap_or_else(|| {
        let (mut places, mut folded) = (lock(&WORDS), Vec::new());
        for segment in path.split(|&byte| byte == b'/') {
            let is_kept = (places.len() < MOST_PLACES || places.contains_key(&folded)) && {
                let words = places.entry(folded.clone()).or_default();
                words.contains(segment) || words.len() < MOST_WORDS_IN_A_PLACE && words.insert(segment.into())
            };
            folded.extend(if is_kept || segment.is_empty() { segment } else { ID }.iter().chain(b"/"));
        }
        texts::number_of(kind, &named(&folded[..folded.len() - 1]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_credentials_and_queries_are_removed() {
        for (target, kept) in [
            ("/api/v2/orders/4711/lines?token=a#b", "/api/v2/orders/{id}/lines"),
            ("/u/ann%40example.org/a@b;jsessionid=x", "/u/{id}/{id}"),
            ("/f/123e4567-e89b-12d3-a456-426614174000/deadbeef/sku-17", "/f/{id}/{id}/{id}"),
            ("/oauth2/getUserProfile/xKqPzRtLmWvBnQ/index.html", "/oauth2/getUserProfile/{id}/index.html"),
            ("https://ann:secret@db.example:8443/x/9?y=http://z/", "db.example:8443/x/{id}"),
            ("/", "/"),
        ] {
            assert_eq!(String::from_utf8(address_without_ids(target.as_bytes())).unwrap(), kept);
        }
    }

    #[test]
    fn a_place_with_many_words_is_an_id() {
        let name = |letters: &[u8]| {
            texts::text_of(number_of(Kind::Http, b"GET", &[b"/users/", letters, b"/cart"].concat()))
        };
        let names = Vec::from_iter(
            (b'a'..=b'z').flat_map(|one| (b'a'..=b'z').map(move |two| name(&[one, two]).unwrap().1)),
        );
        assert_eq!([&*names[0], &*names[600]], [&b"GET /users/aa/cart"[..], b"GET /users/{id}/cart"]);
    }
}
