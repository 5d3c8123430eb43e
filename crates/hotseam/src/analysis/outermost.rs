//! The one rule for recursion: inclusive cost counts only at nodes with no ancestor of the same key.

/// For a tree whose node 0 is the root and whose parents come first. Keys are below `key_count`.
pub fn outermost(
    size: usize,
    parent: impl Fn(usize) -> usize,
    key: impl Fn(usize) -> Option<usize>,
    key_count: usize,
) -> Vec<bool> {
    // 0 means "none" in both columns: the root is nobody's child.
    let (mut first_child, mut next_sibling) = (vec![0u32; size], vec![0u32; size]);
    for node in (1..size).rev() {
        next_sibling[node] = std::mem::replace(&mut first_child[parent(node)], node as u32);
    }
    let mut is_outermost = vec![false; size];
    let mut open = vec![0u32; key_count];
    let mut node = first_child.first().map_or(0, |&child| child as usize);
    while node != 0 {
        if let Some(key) = key(node) {
            is_outermost[node] = open[key] == 0;
            open[key] += 1;
        }
        let mut next = first_child[node] as usize;
        while next == 0 && node != 0 {
            key(node).into_iter().for_each(|key| open[key] -= 1);
            (next, node) = (next_sibling[node] as usize, parent(node));
        }
        node = next;
    }
    is_outermost
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_key_that_is_already_open_is_inner() {
        // a > b > a, and beside them b > a.
        let (parents, keys) = ([0, 0, 1, 2, 0, 4], [9, 0, 1, 0, 1, 0]);
        assert_eq!(
            outermost(6, |node| parents[node], |node| Some(keys[node]), 2),
            [false, true, true, false, true, true]
        );
    }
}
