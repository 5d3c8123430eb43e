//! Counts distinct words by searching a list, so that the time is in the standard library, below `is_known`.

#[inline(never)]
fn is_known(known: &[String], word: &String) -> bool {
    known.contains(word)
}

fn main() {
    let mut known = Vec::new();
    for number in 0..60_000_u64 {
        let word = format!("word{:06}", number * 7919 % 15_000);
        if !is_known(&known, &word) {
            known.push(word);
        }
    }
    println!("{} words", known.len());
}
