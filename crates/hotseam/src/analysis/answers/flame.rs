//! The frames of a flame graph, and how each ran.

use serde::Serialize;

use crate::analysis::facts::jit::{ProcessProfile, Tier};
use crate::analysis::views::Placement;
use crate::model::{Execution, Map, OrderedMap, Scopes, Symbols, Time, Unit, jvm_names};

/// What a frame is coloured by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum RanAs {
    Unknown,
    Interpreted,
    C1,
    C2,
    Compiled,
    Inlined,
    Native,
}

impl From<Tier> for RanAs {
    fn from(tier: Tier) -> Self {
        match tier {
            Tier::Interpreted => Self::Interpreted,
            Tier::C1 => Self::C1,
            Tier::C2 => Self::C2,
            Tier::Compiled => Self::Compiled,
            Tier::Native => Self::Native,
            Tier::Unknown => Self::Unknown,
        }
    }
}

impl RanAs {
    pub const ALL: [Self; 7] =
        [Self::Unknown, Self::Interpreted, Self::C1, Self::C2, Self::Compiled, Self::Inlined, Self::Native];
}

/// For each scope, the way in which most of its samples ran. A context's tier is that at the mean time of its samples.
pub fn ran_as(scopes: &Scopes, placement: Option<&Placement>, processes: &[ProcessProfile]) -> Vec<RanAs> {
    let mut counts = vec![[0f32; RanAs::ALL.len()]; scopes.all().len()];
    for (profile, placement) in processes.iter().filter_map(|profile| Some((profile, placement?))) {
        let (contexts, origin) = (&profile.contexts, profile.origin());
        let mut time_sums = vec![0.0; contexts.all.len()];
        contexts.samples.iter().for_each(|sample| {
            time_sums[sample.context as usize] += (sample.time - origin) as f64 * sample.count
        });
        for (position, context) in contexts.all.iter().enumerate().rev() {
            let sum = time_sums[position];
            context.parent.into_iter().for_each(|parent| time_sums[parent as usize] += sum);
            let is_inlined =
                context.host as usize != position || context.frame.execution == Execution::Inlined;
            let ran_as = if is_inlined {
                RanAs::Inlined
            } else {
                profile.tier_at(position as u32, origin + (sum / context.total) as Time).into()
            };
            counts[placement.procedures[context.node.index()] as usize][ran_as as usize] +=
                context.total as f32;
        }
    }
    counts
        .iter()
        .map(|counts| {
            RanAs::ALL
                .into_iter()
                .min_by(|&a, &b| counts[b as usize].total_cmp(&counts[a as usize]))
                .unwrap_or(RanAs::Unknown)
        })
        .collect()
}

pub struct Flame {
    pub measure: String,
    pub unit: Unit,
    pub total: f64,
    pub frames: Vec<FlameFrame>,
    /// Too narrow to draw, or too deep.
    pub frames_left_out: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FlameFrame {
    pub name: String,
    pub depth: usize,
    pub start: f64,
    pub cost: f64,
    pub ran_as: RanAs,
    /// In a differential graph: its inclusive share before and after.
    pub shares: Option<[f64; 2]>,
}

pub const LEAST_SHARE: f64 = 0.0004;
pub const MOST_DEPTH: usize = 600;

/// Calls of one procedure from several lines are one frame. The costliest comes first.
pub fn flame(scopes: &Scopes, symbols: &Symbols, inclusive: usize, ran_as: &[RanAs]) -> Flame {
    let column = &scopes.columns[inclusive];
    let mut callees: Map<u32, Vec<u32>> = Map::default();
    let callers = scopes.enclosing(|kind| kind.is_frame());
    for &(scope, _) in
        column.values.entries().iter().filter(|&&(scope, _)| scope > 0 && scopes.at(scope).kind.is_frame())
    {
        callees.entry(callers[scope as usize]).or_default().push(scope);
    }
    let mut flame = Flame {
        measure: column.measure.clone(),
        unit: column.unit,
        total: column.values.get(0),
        frames: Vec::new(),
        frames_left_out: 0,
    };
    let mut pending = vec![(vec![0], 0, 0.0)];
    while let Some((members, depth, mut start)) = pending.pop() {
        let mut groups: OrderedMap<_, (f64, Vec<u32>)> = OrderedMap::default();
        for &callee in members.iter().filter_map(|member| callees.get(member)).flatten() {
            let group = groups.entry(scopes.at(callee).function).or_default();
            group.0 += column.values.get(callee);
            group.1.push(callee);
        }
        groups.sort_by(|_, a, _, b| b.0.total_cmp(&a.0));
        for (cost, members) in groups.into_values() {
            let largest = members
                .iter()
                .copied()
                .max_by(|&a, &b| column.values.get(a).total_cmp(&column.values.get(b)));
            let Some(largest) = largest.filter(|_| cost >= LEAST_SHARE * flame.total && depth < MOST_DEPTH)
            else {
                flame.frames_left_out += 1;
                continue;
            };
            let name = jvm_names::without_hidden_suffix(&scopes.at(largest).name(symbols)).into_owned();
            flame.frames.push(FlameFrame {
                name,
                depth,
                start,
                cost,
                ran_as: ran_as[largest as usize],
                shares: None,
            });
            pending.push((members, depth + 1, start));
            start += cost;
        }
    }
    flame
}
