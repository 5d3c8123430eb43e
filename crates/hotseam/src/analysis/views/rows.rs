//! The rows of the three views, made on demand: a whole bottom-up tree can be far larger than its input.
//!
//! One rule covers recursion. A row stands for a set of scopes; its exclusive value adds all of them, and its
//! inclusive value only those with no ancestor in the set.

use std::borrow::Cow;
use std::hash::Hash;

use serde::Serialize;

use crate::model::{OrderedMap, Scope, ScopeKind, Scopes, Symbols};

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum View {
    TopDown,
    BottomUp,
    Flat,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum RowKind {
    Root,
    Entry,
    Module,
    File,
    Procedure,
    Call,
    Caller,
    Instruction,
    Inlined,
    Loop,
    Line,
}

#[derive(Clone)]
pub struct Row {
    pub kind: RowKind,
    /// Gives the name and the place.
    pub scope: u32,
    pub call_line: u32,
    /// In ascending order.
    members: Vec<u32>,
    /// Bottom-up: for each member, the ancestor that this row names.
    cursors: Vec<u32>,
    /// The scopes that give the inclusive and the exclusive value, where they are not the members.
    sides: Option<Box<[Vec<u32>; 2]>>,
}

impl Row {
    fn of(kind: RowKind, members: Vec<u32>) -> Self {
        Self { kind, scope: members[0], call_line: 0, members, cursors: Vec::new(), sides: None }
    }

    pub fn inclusive_scopes(&self, scopes: &Scopes) -> impl Iterator<Item = u32> {
        scopes.outermost(self.sides.as_ref().map_or(&self.members, |sides| &sides[0]).iter().copied())
    }

    pub fn exclusive_scopes(&self) -> &[u32] {
        self.sides.as_ref().map_or(&self.members, |sides| &sides[1])
    }
}

pub struct Views<'a> {
    pub scopes: &'a Scopes,
    pub symbols: &'a Symbols,
    pub view: View,
    /// Bottom-up: the nearest frame or inlined block above each scope.
    callers: Vec<u32>,
}

fn grouped<T, K: Hash + Eq>(
    items: impl Iterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> impl Iterator<Item = Vec<T>> {
    let mut groups: OrderedMap<K, Vec<T>> = OrderedMap::default();
    items.for_each(|item| groups.entry(key(&item)).or_default().push(item));
    groups.into_values()
}

impl<'a> Views<'a> {
    pub fn new(scopes: &'a Scopes, symbols: &'a Symbols, view: View) -> Self {
        let can_call = |kind: ScopeKind| kind.is_frame() || kind == ScopeKind::InlinedBlock;
        Self {
            scopes,
            symbols,
            view,
            callers: if view == View::BottomUp { scopes.enclosing(can_call) } else { Vec::new() },
        }
    }

    pub fn root(&self) -> Row {
        Row::of(RowKind::Root, vec![0])
    }

    pub fn name(&self, row: &Row) -> Cow<'a, str> {
        let scope = self.scopes.at(row.scope);
        match row.kind {
            RowKind::Module => {
                scope.module.map_or("<unknown module>", |module| self.symbols.text(module)).into()
            }
            RowKind::File => scope.file_name(self.symbols).into(),
            _ => scope.name(self.symbols),
        }
    }

    /// In no particular order.
    pub fn children(&self, row: &Row) -> Vec<Row> {
        let at = |&scope: &u32| self.scopes.at(scope);
        match (self.view, row.kind) {
            (View::TopDown, _) => {
                self.scopes.children(row.scope).map(|child| self.in_context(vec![child])).collect()
            }
            (View::BottomUp, RowKind::Root) => self.procedures(),
            (View::BottomUp, _) => self.callers_of(row),
            (View::Flat, RowKind::Root) => grouped(self.all_procedures(), |scope| at(scope).module)
                .map(|all| self.container(RowKind::Module, all))
                .collect(),
            (View::Flat, RowKind::Module) => {
                grouped(row.members.iter().copied(), |scope| (at(scope).file, at(scope).file_entry))
                    .map(|all| self.container(RowKind::File, all))
                    .collect()
            }
            (View::Flat, RowKind::File) => grouped(row.members.iter().copied(), |scope| at(scope).identity)
                .map(|all| Row::of(RowKind::Procedure, all))
                .collect(),
            (View::Flat, RowKind::Call) => Vec::new(),
            // What an instruction calls is shown where it stands in a procedure.
            (View::Flat, RowKind::Procedure) if at(&row.scope).kind == ScopeKind::Instruction => Vec::new(),
            (View::Flat, _) => self.statements_of(row),
        }
    }

    /// A row for scopes as they stand in their parents.
    pub fn in_context(&self, members: Vec<u32>) -> Row {
        let scope = self.scopes.at(members[0]);
        let kind = match scope.kind {
            ScopeKind::Root => RowKind::Root,
            ScopeKind::Entry => RowKind::Entry,
            ScopeKind::Procedure if scope.call.is_some() => RowKind::Call,
            ScopeKind::Procedure => RowKind::Procedure,
            ScopeKind::Instruction => RowKind::Instruction,
            ScopeKind::InlinedBlock => RowKind::Inlined,
            ScopeKind::Loop => RowKind::Loop,
            ScopeKind::Line => RowKind::Line,
        };
        Row { call_line: scope.call.map_or(0, |call| call.line), ..Row::of(kind, members) }
    }

    fn all_procedures(&self) -> impl Iterator<Item = u32> {
        (0..).zip(self.scopes.all()).filter(|(_, scope)| scope.kind.is_procedure()).map(|(index, _)| index)
    }

    /// What makes scopes one procedure in the bottom-up view.
    pub fn procedure_key(&self, scope: u32) -> impl Hash + Eq + use<> {
        let Scope { function, file, file_entry, line, .. } = *self.scopes.at(scope);
        let function = function.map(|function| self.symbols.function(function));
        (function.map(|function| (function.name, function.descriptor)), file, file_entry, line)
    }

    fn procedures(&self) -> Vec<Row> {
        let mut has_values = vec![false; self.scopes.all().len()];
        self.scopes
            .columns
            .iter()
            .flat_map(|column| column.values.entries())
            .for_each(|&(scope, _)| has_values[scope as usize] = true);
        let key = |&scope: &u32| self.procedure_key(scope);
        let groups = grouped(self.all_procedures().filter(|&scope| has_values[scope as usize]), key);
        groups
            .map(|members| Row { cursors: members.clone(), ..Row::of(RowKind::Procedure, members) })
            .collect()
    }

    fn callers_of(&self, row: &Row) -> Vec<Row> {
        let caller = |callee: u32| self.callers[callee as usize];
        let called = row
            .members
            .iter()
            .copied()
            .zip(row.cursors.iter().copied())
            .filter(|&(_, callee)| caller(callee) != 0);
        let site = |&(_, callee): &(u32, u32)| {
            (self.scopes.at(caller(callee)).identity, self.scopes.at(callee).call)
        };
        let to_row = |pairs: Vec<(u32, u32)>| {
            let callee = pairs[0].1;
            let (members, cursors) =
                pairs.into_iter().map(|(member, callee)| (member, caller(callee))).unzip();
            let call_line = self.scopes.at(callee).call.map_or(0, |call| call.line);
            Row { scope: caller(callee), call_line, cursors, ..Row::of(RowKind::Caller, members) }
        };
        grouped(called, site).map(to_row).collect()
    }

    /// A module or a file, given its procedures.
    fn container(&self, kind: RowKind, procedures: Vec<u32>) -> Row {
        let sides = self.scopes.flat_by_statements.then(|| {
            // A procedure that nothing calls counts whole.
            let mut parts: Vec<u32> =
                procedures.iter().copied().filter(|&scope| self.scopes.at(scope).call.is_none()).collect();
            let mut unread = procedures.clone();
            while let Some(scope) = unread.pop() {
                for child in self.scopes.children(scope) {
                    let kind = self.scopes.at(child).kind;
                    parts.extend((kind != ScopeKind::InlinedBlock).then_some(child));
                    unread.extend((!kind.is_frame()).then_some(child));
                }
            }
            parts.sort_unstable();
            let lines =
                parts.iter().copied().filter(|&part| self.scopes.at(part).kind == ScopeKind::Line).collect();
            Box::new([parts, lines])
        });
        Row { sides, ..Row::of(kind, procedures) }
    }

    /// The loops, lines and calls of a flat row.
    fn statements_of(&self, row: &Row) -> Vec<Row> {
        let is_statement = |&scope: &u32| self.scopes.at(scope).kind != ScopeKind::Entry;
        let mut below: Vec<u32> = row
            .members
            .iter()
            .flat_map(|&member| self.scopes.children(member))
            .filter(is_statement)
            .collect();
        below.sort_unstable();
        let to_row = |members: Vec<u32>| {
            let mut row = self.in_context(members);
            if self.scopes.at(row.scope).kind == ScopeKind::Procedure {
                row.kind = RowKind::Call;
                row.sides =
                    self.scopes.flat_by_statements.then(|| Box::new([row.members.clone(), Vec::new()]));
            }
            row
        };
        // An instruction has an identity for each context, so here it goes by its name, and is itself the call site.
        let key = |&scope: &u32| {
            let Scope { kind, function, identity, call, .. } = *self.scopes.at(scope);
            let site = call.filter(|_| row.kind != RowKind::Instruction).map(|call| call.identity);
            if kind == ScopeKind::Instruction { (function, 0, site) } else { (None, identity, site) }
        };
        grouped(below.into_iter(), key).map(to_row).collect()
    }
}
