//! Each method's own samples in order of time, for the rules about code that stays slow.

use crate::analysis::jit::{Joined, MethodCopy, SampleAt, Tier};
use crate::model::{Execution, FunctionId, Map, OrderedMap, Set, Time};

#[derive(Default)]
pub struct MethodHeat<'j> {
    pub samples: Vec<&'j SampleAt>,
    /// Whether any frame of it, on top or not, ran compiled.
    pub seen_compiled: bool,
}

pub struct Heat<'j> {
    /// The methods that no rule has explained yet. The recorder's samples are left out.
    unexplained: OrderedMap<MethodCopy, MethodHeat<'j>>,
    explained: Set<FunctionId>,
    pub highest_bci: Map<FunctionId, u16>,
}

impl<'j> Heat<'j> {
    pub fn of(joined: &'j Joined) -> Self {
        let contexts = &joined.contexts;
        let mut heat = Self {
            unexplained: OrderedMap::default(),
            explained: Set::default(),
            highest_bci: Map::default(),
        };
        for sample in contexts.samples.iter().filter(|sample| !contexts.at(sample.context).in_recorder) {
            let owner = &contexts.at(contexts.at(sample.context).owner).frame;
            if joined.run.symbols.descriptor(owner.function).is_some() {
                heat.unexplained.entry(owner.into()).or_default().samples.push(sample);
            }
        }
        for frame in &contexts.frames {
            let Some(method) = heat.unexplained.get_mut(&MethodCopy::from(frame)) else { continue };
            method.seen_compiled |= matches!(
                frame.execution,
                Execution::Compiled | Execution::Inlined | Execution::C1 | Execution::C2
            );
            let highest = heat.highest_bci.entry(frame.function).or_default();
            *highest = frame.bci.unwrap_or(0).max(*highest);
        }
        heat
    }

    /// Offers each unexplained method to `rule`, and retires those that it answers for.
    pub fn explain<T>(&mut self, mut rule: impl FnMut(MethodCopy, &MethodHeat<'j>) -> Option<T>) -> Vec<T> {
        let mut answers = Vec::new();
        self.unexplained.retain(|&copy, method| {
            let Some(answer) = rule(copy, method) else { return true };
            answers.push(answer);
            self.explained.insert(copy.function);
            false
        });
        answers
    }

    pub fn is_explained(&self, function: FunctionId) -> bool {
        self.explained.contains(&function)
    }
}

/// Some of a method's samples: how many, and from when to when.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub count: f64,
    pub first: Time,
    pub last: Time,
}

impl Stretch {
    fn with(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            first: self.first.min(other.first),
            last: self.last.max(other.last),
        }
    }

    pub fn span_ns(&self) -> i64 {
        self.last - self.first
    }
}

impl MethodHeat<'_> {
    /// `None` if no sample is `wanted`.
    pub fn stretch(&self, wanted: impl Fn(Tier, Time) -> bool) -> Option<Stretch> {
        let chosen = self.samples.iter().filter(|sample| wanted(sample.owner_tier, sample.time));
        let each =
            chosen.map(|sample| Stretch { count: sample.count, first: sample.time, last: sample.time });
        each.reduce(Stretch::with)
    }

    pub fn in_tier(&self, wanted: Tier) -> Option<Stretch> {
        self.stretch(|tier, _| tier == wanted)
    }
}

/// The methods that share one cause.
pub struct Victims {
    pub costliest: FunctionId,
    pub own: Stretch,
    pub methods: usize,
    pub samples: f64,
}

impl Victims {
    /// Copies of a method under several loaders count as one.
    pub fn among(copies: Vec<(FunctionId, Stretch)>) -> Option<Self> {
        let mut methods: OrderedMap<FunctionId, Stretch> = OrderedMap::default();
        for (function, own) in copies {
            methods.entry(function).and_modify(|sum| *sum = sum.with(own)).or_insert(own);
        }
        let (&costliest, &own) = methods.iter().min_by(|a, b| b.1.count.total_cmp(&a.1.count))?;
        Some(Self {
            costliest,
            own,
            methods: methods.len(),
            samples: methods.values().map(|own| own.count).sum(),
        })
    }
}
