//! Edits of the top-down tree, from which the other views are rebuilt.

use crate::analysis::pattern;
use crate::model::{Combine, OrderedSet, Scope, ScopeKind, Scopes, Symbols, Values};

pub fn matching_scopes(scopes: &Scopes, symbols: &Symbols, text: &str) -> Vec<bool> {
    let mut names = OrderedSet::default();
    let name_of: Vec<usize> =
        scopes.all()[1..].iter().map(|scope| names.insert_full(scope.name(symbols)).0).collect();
    let chosen = pattern::select(text, &Vec::from_iter(names));
    [false].into_iter().chain(name_of.into_iter().map(|name| chosen[name])).collect()
}

/// Keeps the cost at and below the `chosen` scopes, and the paths that lead to them.
pub fn keep_only_paths_through(mut scopes: Scopes, chosen: &[bool]) -> Scopes {
    let all = scopes.all().to_vec();
    let mut inside = chosen.to_vec();
    (1..all.len()).for_each(|index| inside[index] |= inside[all[index].parent as usize]);
    let mut kept = inside.clone();
    (1..all.len()).rev().for_each(|index| kept[all[index].parent as usize] |= kept[index]);

    for column in &mut scopes.columns {
        let (combine, is_inclusive) = (column.combine, column.is_inclusive());
        for values in column.all_values_mut() {
            let mut dense = values.to_dense(all.len());
            // What is within a frame without passing a call: the exclusive cost of a chosen loop or line belongs to its frame too.
            let mut passed_up = vec![0.0; all.len()];
            (0..all.len()).filter(|&index| !inside[index]).for_each(|index| dense[index] = 0.0);
            for (index, scope) in all.iter().enumerate().skip(1).rev() {
                let parent = scope.parent as usize;
                let amount = match scope.kind {
                    _ if is_inclusive => dense[index],
                    ScopeKind::Line => dense[index],
                    kind if kind.is_frame() => 0.0,
                    _ => passed_up[index],
                };
                passed_up[parent] = combine.of(passed_up[parent], amount);
                if !inside[parent]
                    && (is_inclusive || all[parent].kind != ScopeKind::Loop || scope.kind == ScopeKind::Line)
                {
                    dense[parent] = combine.of(dense[parent], amount);
                }
            }
            *values = Values::from_dense(&dense);
        }
    }
    scopes.copy_totals_to_exclusive();
    scopes.retain(|scope| kept[scope as usize])
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Hiding {
    /// The row goes, and its children move up.
    Itself,
    Descendants,
    Both,
}

/// Hides the `chosen` scopes. Their cost becomes exclusive cost of what is left around them, so none is lost.
pub fn hide(mut scopes: Scopes, symbols: &mut Symbols, chosen: &[bool], hiding: Hiding) -> Scopes {
    let all = scopes.all().to_vec();
    // For each scope: whether it goes, and the nearest scope at or above it that stays, and the nearest such frame.
    let (mut goes, mut anchor, mut frame) =
        (vec![false; all.len()], vec![0u32; all.len()], vec![0u32; all.len()]);
    let mut cut_below = vec![false; all.len()];
    let (stand_in, identity) = (symbols.placeholder("<hidden>"), scopes.unused_identity());
    for (index, scope) in all.iter().enumerate().skip(1) {
        let parent = scope.parent as usize;
        goes[index] = cut_below[parent] || chosen[index] && hiding != Hiding::Descendants;
        cut_below[index] = cut_below[parent] || chosen[index] && hiding != Hiding::Itself;
        // Cost must end up in a procedure. Where there is none above, a stand-in takes it.
        let is_homeless =
            goes[index] && scope.kind.is_frame() && !scopes.at(frame[parent]).kind.is_procedure();
        let has_own_cost = || {
            scopes
                .columns
                .iter()
                .any(|column| !column.is_inclusive() && column.values.get(index as u32) != 0.0)
        };
        if is_homeless && (hiding != Hiding::Itself || has_own_cost()) {
            goes[index] = false;
            scopes.rename(index as u32, stand_in, identity);
        }
        anchor[index] = if goes[index] { anchor[parent] } else { index as u32 };
        frame[index] = if !goes[index] && scope.kind.is_frame() { index as u32 } else { frame[parent] };
    }

    let moves = Moves { all: &all, goes: &goes, anchor: &anchor, hiding };
    for index in 0..scopes.columns.len() {
        let column = &scopes.columns[index];
        if column.is_inclusive() {
            continue;
        }
        let inclusive = column.partner.map(|partner| &scopes.columns[partner]);
        let inclusive = |thread: Option<usize>| {
            inclusive.and_then(|partner| {
                thread.map_or(Some(&partner.values), |thread| partner.by_thread.get(thread))
            })
        };
        let values = moves.apply(&column.values, inclusive(None), column.combine);
        let by_thread = column
            .by_thread
            .iter()
            .enumerate()
            .map(|(thread, own)| moves.apply(own, inclusive(Some(thread)), column.combine))
            .collect();
        (scopes.columns[index].values, scopes.columns[index].by_thread) = (values, by_thread);
    }
    scopes.retain(|scope| !goes[scope as usize])
}

struct Moves<'a> {
    all: &'a [Scope],
    goes: &'a [bool],
    anchor: &'a [u32],
    hiding: Hiding,
}

impl Moves<'_> {
    /// The exclusive values after hiding.
    fn apply(&self, exclusive: &Values, inclusive: Option<&Values>, combine: Combine) -> Values {
        let mut dense = exclusive.to_dense(self.all.len());
        // The cost of hidden frames, on its way up to the frame that now owns it.
        let mut from_frames = vec![0.0; self.all.len()];
        let mut for_loops = vec![0.0; self.all.len()];
        for (index, scope) in self.all.iter().enumerate().skip(1).rev() {
            let parent = scope.parent as usize;
            let (own, whole) = (dense[index], inclusive.map(|inclusive| inclusive.get(index as u32)));
            let rising = match (self.goes[index], scope.kind.is_frame()) {
                (true, true) if self.hiding == Hiding::Itself => combine.of(own, from_frames[index]),
                (true, true) => whole.unwrap_or(combine.of(own, from_frames[index])),
                (false, true) => 0.0,
                (_, false) => from_frames[index],
            };
            from_frames[parent] = combine.of(from_frames[parent], rising);
            if !self.goes[index] {
                let gained = if matches!(scope.kind, ScopeKind::Loop | ScopeKind::Line) {
                    for_loops[index]
                } else {
                    from_frames[index]
                };
                dense[index] = combine.of(own, gained);
            } else if !self.goes[parent] && scope.kind != ScopeKind::Line {
                // A loop has its own lines already.
                let amount = if self.hiding == Hiding::Itself {
                    combine.of(own, from_frames[index])
                } else {
                    whole.unwrap_or(own)
                };
                let anchor = self.anchor[index] as usize;
                for_loops[anchor] = combine.of(for_loops[anchor], amount);
            }
        }
        Values::from_dense(&dense)
    }
}
