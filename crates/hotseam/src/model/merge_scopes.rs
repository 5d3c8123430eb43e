//! Adds one top-down tree to another. Scopes match by kind, name and place, and columns by name.

use super::{CallSite, Column, FunctionId, Map, Scope, Scopes, TextId, Values};

fn place(scope: &Scope) -> impl std::hash::Hash + Eq + use<> {
    (scope.kind, scope.function, scope.file, scope.line)
}

impl Scopes {
    /// A bare root, to which `other` can be added.
    pub(super) fn like(other: &Self) -> Self {
        let mut bare = Self::ordered(vec![Scope::ROOT]).0;
        bare.flat_by_statements = other.flat_by_statements;
        bare
    }

    /// `other`'s functions and texts are translated on the way.
    pub fn merged(
        self,
        mut other: Self,
        function: impl Fn(FunctionId) -> FunctionId,
        text: impl Fn(TextId) -> TextId,
    ) -> Self {
        let mut all = self.all().to_vec();
        let key = |scope: &Scope| (scope.parent, place(scope), scope.call.map(|call| call.line));
        // Two calls on one line have one key, and pair up in order.
        let mut unmatched: Map<_, Vec<u32>> = Map::default();
        all.iter()
            .enumerate()
            .skip(1)
            .rev()
            .for_each(|(index, scope)| unmatched.entry(key(scope)).or_default().push(index as u32));
        let procedures: Map<_, _> = all
            .iter()
            .filter(|scope| scope.kind.is_procedure())
            .map(|scope| (place(scope), scope.identity))
            .collect();

        let (mut positions, mut identities) = (vec![0u32], Map::default());
        for scope in &other.all()[1..] {
            let (module, file) = (scope.module.map(&text), scope.file.map(&text));
            let scope = Scope {
                parent: positions[scope.parent as usize],
                function: scope.function.map(&function),
                module,
                file,
                ..*scope
            };
            let twin = unmatched.get_mut(&key(&scope)).and_then(Vec::pop);
            positions.push(twin.unwrap_or(all.len() as u32));
            match twin.map(|twin| all[twin as usize]) {
                Some(twin) => {
                    identities.insert(scope.identity, twin.identity);
                    identities
                        .extend(scope.call.zip(twin.call).map(|(own, twins)| (own.identity, twins.identity)));
                }
                None => {
                    identities.extend(procedures.get(&place(&scope)).map(|&known| (scope.identity, known)));
                    all.push(scope);
                }
            }
        }
        let offset = self.unused_identity();
        let identity = |own: u32| identities.get(&own).copied().unwrap_or(own + offset);
        for scope in &mut all[self.all().len()..] {
            scope.identity = identity(scope.identity);
            scope.call = scope.call.map(|call| CallSite { identity: identity(call.identity), ..call });
        }

        let mut merged = self;
        other.traces.iter_mut().for_each(|trace| trace.move_scopes(|scope| Some(positions[scope as usize])));
        merged.traces.append(&mut other.traces);
        merged.add_columns(other, &positions);
        merged.rebuilt(all, Some)
    }

    fn add_columns(&mut self, other: Self, positions: &[u32]) {
        let mut by_name: Map<String, usize> = self.columns.iter().map(Column::name).zip(0..).collect();
        let keeps_ids = self.columns.is_empty();
        let mut next_id = self.columns.iter().map(|column| column.id.saturating_add(1)).max().unwrap_or(0);
        let known = self.columns.len();
        let mut free = known..;
        let targets: Vec<usize> = other
            .columns
            .iter()
            .filter_map(|column| by_name.remove(&column.name()).or_else(|| free.next()))
            .collect();
        for (mut column, &target) in other.columns.into_iter().zip(&targets) {
            let combine = column.combine;
            column
                .all_values_mut()
                .for_each(|values| *values = values.moved(|scope| Some(positions[scope as usize]), combine));
            let (values, by_thread) =
                (std::mem::take(&mut column.values), std::mem::take(&mut column.by_thread));
            if target >= known {
                column.formula.iter_mut().for_each(|formula| formula.renumber(|own| targets[own]));
                let (partner, weighted) =
                    (column.partner.map(|own| targets[own]), column.weighted.map(|own| targets[own]));
                self.columns.push(Column {
                    id: if keeps_ids { column.id } else { next_id },
                    partner,
                    weighted,
                    ..column
                });
                next_id = next_id.saturating_add(1);
            }
            let column = &mut self.columns[target];
            column.values.add(values, combine);
            if !by_thread.is_empty() {
                column.by_thread.resize(self.threads.len(), Values::default());
                column.by_thread.extend(by_thread);
            }
        }
        self.threads.extend(other.threads);
    }
}
