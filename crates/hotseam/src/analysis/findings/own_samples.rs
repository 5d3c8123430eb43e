//! A method's own samples in order of time, for the rules about code that stays slow.

use crate::analysis::facts::jit::{MethodCopy, ProcessProfile, SampleAt, Tier};
use crate::model::{Execution, FunctionId, OrderedMap, Time};

#[derive(Default)]
pub struct OwnSamples<'j> {
    pub samples: Vec<&'j SampleAt>,
    /// Whether any frame of it, on top or not, ran compiled.
    pub seen_compiled: bool,
}

/// The recorder's samples are left out.
pub fn by_method<'j>(profile: &'j ProcessProfile) -> OrderedMap<MethodCopy, OwnSamples<'j>> {
    let (contexts, mut methods) = (&profile.contexts, OrderedMap::<MethodCopy, OwnSamples>::default());
    for sample in contexts.samples.iter().filter(|sample| !contexts.at(sample.context).in_recorder) {
        let owner = &contexts.at(contexts.at(sample.context).owner).frame;
        if profile.run.symbols.is_jvm_method(owner.function) {
            methods.entry(owner.into()).or_default().samples.push(sample);
        }
    }
    for frame in &contexts.frames {
        let Some(method) = methods.get_mut(&MethodCopy::from(frame)) else { continue };
        method.seen_compiled |= matches!(
            frame.execution,
            Execution::Compiled | Execution::Inlined | Execution::C1 | Execution::C2
        );
    }
    methods
}

/// Some of a method's samples: how many, and from when to when.
#[derive(Clone, Copy)]
pub struct SampleSpan {
    pub count: f64,
    pub first: Time,
    pub last: Time,
}

impl SampleSpan {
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

impl OwnSamples<'_> {
    /// `None` if no sample is `wanted`.
    pub fn span(&self, wanted: impl Fn(Tier, Time) -> bool) -> Option<SampleSpan> {
        let chosen = self.samples.iter().filter(|sample| wanted(sample.owner_tier, sample.time));
        let each =
            chosen.map(|sample| SampleSpan { count: sample.count, first: sample.time, last: sample.time });
        each.reduce(SampleSpan::with)
    }

    pub fn in_tier(&self, wanted: Tier) -> Option<SampleSpan> {
        self.span(|tier, _| tier == wanted)
    }
}

/// The methods that share one cause.
pub struct Victims {
    pub costliest: FunctionId,
    pub own: SampleSpan,
    pub methods: usize,
    pub samples: f64,
}

impl Victims {
    /// Copies of a method under several loaders count as one.
    pub fn among(copies: Vec<(FunctionId, SampleSpan)>) -> Option<Self> {
        let mut methods: OrderedMap<FunctionId, SampleSpan> = OrderedMap::default();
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
