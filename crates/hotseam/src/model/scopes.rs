//! The top-down tree as people read it: procedures, loops and lines, with a column for each metric.
//!
//! An HPCToolkit database stores this tree with its values. For sampled input it is derived from the stacks.

use std::borrow::Cow;
use std::ops::Range;

use super::{Column, FunctionId, Map, MetricType, Symbols, TextId, Time};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ScopeKind {
    Root,
    /// Such as `<program root>`: shown top-down, but not a procedure.
    Entry,
    /// A frame. Its own cost is not in its caller's.
    Procedure,
    /// Code with no known function, which counts as a procedure.
    Instruction,
    /// Inlined code whose cost is also in the frame around it.
    InlinedBlock,
    Loop,
    Line,
}

impl ScopeKind {
    pub fn is_procedure(self) -> bool {
        matches!(self, Self::Procedure | Self::Instruction)
    }

    /// Whether the lines and loops below count towards this scope's exclusive cost, and no further up.
    pub fn is_frame(self) -> bool {
        self.is_procedure() || matches!(self, Self::Root | Self::Entry)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Scope {
    pub parent: u32,
    pub kind: ScopeKind,
    /// Loops and lines are named by their place.
    pub function: Option<FunctionId>,
    pub module: Option<TextId>,
    pub file: Option<TextId>,
    /// Tells apart files of one name.
    pub file_entry: u32,
    /// 0 if unknown.
    pub line: u32,
    /// The same for every instance of this code.
    pub identity: u32,
    pub call: Option<CallSite>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallSite {
    pub identity: u32,
    pub line: u32,
}

impl Scope {
    pub const ROOT: Self = Self::under(0, ScopeKind::Root);

    pub const fn under(parent: u32, kind: ScopeKind) -> Self {
        Self {
            parent,
            kind,
            function: None,
            module: None,
            file: None,
            file_entry: 0,
            line: 0,
            identity: 0,
            call: None,
        }
    }

    pub fn file_name<'s>(&self, symbols: &'s Symbols) -> &'s str {
        self.file.map_or("<unknown file>", |file| base_name(symbols.text(file)))
    }

    pub fn name<'s>(&self, symbols: &'s Symbols) -> Cow<'s, str> {
        match (self.function, self.kind) {
            (Some(function), _) => symbols.name(function).into(),
            (None, ScopeKind::Root) => "<total>".into(),
            (None, ScopeKind::Loop) => format!("loop at {}: {}", self.file_name(symbols), self.line).into(),
            (None, _) => format!("{}: {}", self.file_name(symbols), self.line).into(),
        }
    }
}

/// The last part of a path.
pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[derive(Debug, Clone, Default)]
pub struct Scopes {
    /// In pre-order, the root first.
    all: Vec<Scope>,
    /// One past each scope's last descendant.
    ends: Vec<u32>,
    pub columns: Vec<Column>,
    /// The names of those in [`Column::by_thread`].
    pub threads: Vec<String>,
    /// As hpcviewer treats `experiment.xml`: a file's cost is added up from its statements, and a call has none of its own.
    pub flat_by_statements: bool,
    /// Where it was read.
    pub traces: Vec<Trace>,
}

/// What one thread did over time.
#[derive(Debug, Clone)]
pub struct Trace {
    pub thread: String,
    /// In order. Each lasts until the next; `None` is a thread that does not run.
    pub samples: Vec<(Time, Option<u32>)>,
}

impl Trace {
    /// The scope, start and end of each stretch in which it ran.
    pub fn stretches(&self) -> impl Iterator<Item = (u32, Time, Time)> {
        self.samples.windows(2).filter_map(|pair| Some((pair[0].1?, pair[0].0, pair[1].0)))
    }

    pub fn move_scopes(&mut self, new: impl Fn(u32) -> Option<u32>) {
        self.samples.iter_mut().for_each(|(_, scope)| *scope = scope.and_then(&new));
    }
}

impl Scopes {
    /// Puts `scopes`, whose parents come first, in pre-order. Also returns each one's new position.
    pub fn ordered(scopes: Vec<Scope>) -> (Self, Vec<u32>) {
        let mut sizes = vec![1u32; scopes.len()];
        for (index, scope) in scopes.iter().enumerate().skip(1).rev() {
            sizes[scope.parent as usize] += sizes[index];
        }
        let (mut positions, mut next_free) = (vec![0u32; scopes.len()], vec![1u32; scopes.len()]);
        let (mut all, mut ends) = (vec![Scope::ROOT; scopes.len()], vec![scopes.len() as u32; scopes.len()]);
        for (index, scope) in scopes.into_iter().enumerate().skip(1) {
            let position = next_free[scope.parent as usize];
            next_free[scope.parent as usize] += sizes[index];
            (positions[index], next_free[index]) = (position, position + 1);
            all[position as usize] = Scope { parent: positions[scope.parent as usize], ..scope };
            ends[position as usize] = position + sizes[index];
        }
        (Self { all, ends, ..Self::default() }, positions)
    }

    /// The same tree with other scopes. `new` gives the position in `scopes` of each present scope that is kept.
    pub fn rebuilt(mut self, scopes: Vec<Scope>, new: impl Fn(u32) -> Option<u32>) -> Self {
        let (Self { all, ends, .. }, positions) = Self::ordered(scopes);
        for column in &mut self.columns {
            let combine = column.combine;
            column.all_values_mut().for_each(|values| {
                *values = values.moved(|scope| Some(positions[new(scope)? as usize]), combine)
            });
        }
        self.traces
            .iter_mut()
            .for_each(|trace| trace.move_scopes(|scope| Some(positions[new(scope)? as usize])));
        Self { all, ends, ..self }
    }

    /// From the first traced moment to the last.
    pub fn traced_span(&self) -> Option<(Time, Time)> {
        let spans =
            self.traces.iter().filter_map(|trace| Some((trace.samples.first()?.0, trace.samples.last()?.0)));
        spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// Drops scopes with their values. Their children move up.
    pub fn retain(self, keep: impl Fn(u32) -> bool) -> Self {
        // For a scope that goes, the position of the ancestor that takes its children.
        let mut positions = vec![0u32; self.all.len()];
        let mut kept = vec![Scope::ROOT];
        for (index, scope) in (0..).zip(&self.all).skip(1) {
            let parent = positions[scope.parent as usize];
            positions[index as usize] = if keep(index) { kept.len() as u32 } else { parent };
            kept.extend(keep(index).then_some(Scope { parent, ..*scope }));
        }
        self.rebuilt(kept, |scope| (scope == 0 || keep(scope)).then_some(positions[scope as usize]))
    }

    pub fn all(&self) -> &[Scope] {
        &self.all
    }

    pub fn at(&self, scope: u32) -> &Scope {
        &self.all[scope as usize]
    }

    pub fn rename(&mut self, scope: u32, function: FunctionId, identity: u32) {
        let Scope { parent, call, .. } = *self.at(scope);
        self.all[scope as usize] =
            Scope { function: Some(function), identity, call, ..Scope::under(parent, ScopeKind::Procedure) };
    }

    pub fn descendants(&self, scope: u32) -> Range<u32> {
        scope + 1..self.ends[scope as usize]
    }

    pub fn children(&self, scope: u32) -> impl Iterator<Item = u32> {
        let below = self.descendants(scope);
        let within = move |child: u32| below.contains(&child).then_some(child);
        std::iter::successors(within(scope + 1), move |&child| within(self.ends[child as usize]))
    }

    /// Of scopes in ascending order, those with no ancestor among them. This is how recursion counts once.
    pub fn outermost(&self, scopes: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
        let mut covered = 0;
        scopes.filter(move |&scope| {
            let is_outside = scope >= covered;
            covered = covered.max(self.ends[scope as usize]);
            is_outside
        })
    }

    /// For each scope, its nearest proper ancestor of a wanted kind, or the root.
    pub fn enclosing(&self, wanted: impl Fn(ScopeKind) -> bool) -> Vec<u32> {
        let mut found = vec![0; self.all.len()];
        for (index, scope) in self.all.iter().enumerate().skip(1) {
            found[index] =
                if wanted(self.at(scope.parent).kind) { scope.parent } else { found[scope.parent as usize] };
        }
        found
    }

    pub fn unused_identity(&self) -> u32 {
        let highest = |scope: &Scope| scope.identity.max(scope.call.map_or(0, |call| call.identity));
        self.all.iter().map(highest).max().unwrap_or(0) + 1
    }

    /// Inclusive and exclusive values from what each scope cost by itself.
    pub fn propagate(&self, own: Vec<f64>) -> [Vec<f64>; 2] {
        let (mut inclusive, mut within_frame, mut exclusive) = (own.clone(), own.clone(), own);
        for (index, scope) in self.all.iter().enumerate().skip(1).rev() {
            let parent = scope.parent as usize;
            inclusive[parent] += inclusive[index];
            if !matches!(scope.kind, ScopeKind::Loop | ScopeKind::Line) {
                exclusive[index] = within_frame[index];
            }
            if !scope.kind.is_frame() {
                within_frame[parent] += within_frame[index];
            }
            // A loop has only the statements that stand directly in it.
            if scope.kind == ScopeKind::Line {
                exclusive[parent] += exclusive[index];
            }
        }
        exclusive[0] = inclusive[0];
        [inclusive, exclusive]
    }

    /// At the root, exclusive cost is the total, so that shares work on both sides.
    pub fn copy_totals_to_exclusive(&mut self) {
        for index in 0..self.columns.len() {
            let Some(partner) = self.columns[index].partner.filter(|_| !self.columns[index].is_inclusive())
            else {
                continue;
            };
            let totals: Vec<f64> =
                self.columns[partner].all_values_mut().map(|values| values.get(0)).collect();
            self.columns[index]
                .all_values_mut()
                .zip(totals)
                .for_each(|(values, total)| values.set_root(total));
        }
    }

    /// Links the columns of one measure, where they have no partner yet.
    pub fn pair_columns(&mut self) {
        let mut waiting: Map<(String, MetricType), usize> = Map::default();
        for index in 0..self.columns.len() {
            let column = &self.columns[index];
            if column.partner.is_some() {
                continue;
            }
            match waiting.remove(&(column.measure.clone(), column.metric_type.other())) {
                Some(other) => {
                    (self.columns[index].partner, self.columns[other].partner) = (Some(other), Some(index))
                }
                None => drop(waiting.insert((column.measure.clone(), column.metric_type), index)),
            }
        }
    }
}
