//! The top-down tree of sampled stacks.

use super::absolute::absolute_total;
use crate::analysis::periods::sample_weights;
use crate::model::{
    CallSite, Column, FrameId, FunctionId, Map, MetricId, MetricType, NodeId, OrderedSet, Process, Run,
    Scope, ScopeKind, Scopes, TextId, Tree, Values, jvm_names,
};

/// The tree of the whole run: its samples, and what it stored. With `by_thread`, sampled columns get each thread's values.
/// There is a placement if it has samples alone.
pub fn scopes_of(run: &mut Run, by_thread: bool) -> (Scopes, Option<Placement>) {
    let stored = run.stored.take();
    if run.metrics.is_empty() {
        return (stored.unwrap_or_else(|| Scopes::ordered(vec![Scope::ROOT]).0), None);
    }
    let (sampled, placement) = from_samples(run, by_thread);
    match stored {
        Some(stored) => (stored.merged(sampled, |function| function, |text| text), None),
        None => (sampled, Some(placement)),
    }
}

/// A function at a line: as a callee, the line is its caller's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Code {
    Procedure(FunctionId),
    Line(FunctionId, u32),
    Call(Option<FunctionId>, u32, FunctionId),
}

struct Builder {
    scopes: Vec<Scope>,
    /// Finds a scope by its parent and its code.
    index: Tree,
    codes: OrderedSet<Code>,
    places: Map<FunctionId, (Option<TextId>, Option<TextId>)>,
}

impl Builder {
    fn identity(&mut self, code: Code) -> u32 {
        self.codes.insert_full(code).0 as u32
    }

    /// A JVM method's package and class stand where native code has its module and file.
    fn place(&mut self, run: &mut Run, function: FunctionId) -> (Option<TextId>, Option<TextId>) {
        *self.places.entry(function).or_insert_with(|| {
            if run.symbols.descriptor(function).is_none() {
                return (run.symbols.function(function).module, run.symbols.function(function).file);
            }
            let name = jvm_names::without_hidden_suffix(run.symbols.name(function)).into_owned();
            let class = jvm_names::split(&name).0;
            let (package, class) = class.rsplit_once('.').unwrap_or(("<default package>", class));
            (Some(run.symbols.intern(package)), Some(run.symbols.intern(class)))
        })
    }

    fn child(&mut self, run: &mut Run, parent: u32, code: Code) -> u32 {
        let identity = self.identity(code);
        let position = self.index.child(NodeId::at(parent as usize), FrameId::at(identity as usize)).index();
        if position == self.scopes.len() {
            let (Code::Procedure(function) | Code::Line(function, _) | Code::Call(_, _, function)) = code;
            let (module, file) = self.place(run, function);
            let scope = Scope { module, file, identity, ..Scope::under(parent, ScopeKind::Line) };
            let scope = match code {
                Code::Line(_, line) => Scope { line, ..scope },
                Code::Procedure(_) | Code::Call(..) => Scope {
                    kind: ScopeKind::Procedure,
                    function: Some(function),
                    identity: self.identity(Code::Procedure(function)),
                    call: if let Code::Call(Some(_), line, _) = code {
                        Some(CallSite { identity, line })
                    } else {
                        None
                    },
                    ..scope
                },
            };
            self.scopes.push(scope);
        }
        position as u32
    }
}

/// For each node of the run's tree: its procedure's scope, and the scope that takes its own cost.
pub struct Placement {
    pub procedures: Vec<u32>,
    pub leaves: Vec<u32>,
}

pub fn from_samples(run: &mut Run, by_thread: bool) -> (Scopes, Placement) {
    let samples =
        run.processes.iter().flat_map(|process| process.series.values()).flat_map(|series| &series.samples);
    let (mut is_leaf, mut is_used) = (vec![false; run.tree.size()], vec![false; run.tree.size()]);
    samples.for_each(|sample| is_leaf[sample.node.index()] = true);
    for node in run.tree.nodes().rev() {
        is_used[node.index()] |= is_leaf[node.index()];
        is_used[run.tree.parent(node).index()] |= is_used[node.index()];
    }

    let mut builder = Builder {
        scopes: vec![Scope::ROOT],
        index: Tree::default(),
        codes: OrderedSet::default(),
        places: Map::default(),
    };
    // Each node's procedure, and the scope that takes its own cost: its line, where that is known.
    let (mut procedures, mut leaves) = (vec![0u32; run.tree.size()], vec![0u32; run.tree.size()]);
    for node in run.tree.nodes().filter(|node| is_used[node.index()]) {
        let (parent, frame) = (run.tree.parent(node), *run.frame(node));
        let caller = (parent != NodeId::ROOT).then(|| *run.frame(parent));
        let call = Code::Call(
            caller.map(|caller| caller.function),
            caller.and_then(|caller| caller.line).map_or(0, u32::from),
            frame.function,
        );
        let procedure = builder.child(run, procedures[parent.index()], call);
        let line = frame.line.filter(|_| is_leaf[node.index()]);
        procedures[node.index()] = procedure;
        leaves[node.index()] = line
            .map_or(procedure, |line| builder.child(run, procedure, Code::Line(frame.function, line.get())));
    }
    let (mut scopes, positions) = Scopes::ordered(builder.scopes);
    leaves.iter_mut().chain(&mut procedures).for_each(|scope| *scope = positions[*scope as usize]);

    if by_thread {
        let name_all = |process: &Process| {
            let pid = process
                .identity
                .pid
                .filter(|_| run.processes.len() > 1)
                .map(|pid| format!(" of pid {pid}"))
                .unwrap_or_default();
            process.threads.values().map(|thread| format!("{}{pid}", thread.name)).collect::<Vec<_>>()
        };
        scopes.threads = run.processes.iter().flat_map(name_all).collect();
    }
    run.metrics_by_rank().into_iter().for_each(|metric| add_columns(&mut scopes, run, metric, &leaves));
    scopes.pair_columns();
    (scopes, Placement { procedures, leaves })
}

fn add_columns(scopes: &mut Scopes, run: &Run, metric: MetricId, leaves: &[u32]) {
    let weights = sample_weights(run, metric);
    let (mut plain, mut weighted, mut of_threads) =
        (Vec::new(), Vec::new(), vec![Vec::new(); scopes.threads.len()]);
    let mut first_thread = 0;
    for (process, weight) in run.processes.iter().zip(&weights) {
        for (series, sample) in process
            .series
            .get(&metric)
            .into_iter()
            .flat_map(|series| series.samples.iter().map(move |sample| (series, sample)))
        {
            let scope = leaves[sample.node.index()];
            plain.push((scope, sample.value));
            weighted.push((scope, sample.value * weight));
            of_threads
                .get_mut(first_thread + sample.thread as usize)
                .filter(|_| series.timed)
                .into_iter()
                .for_each(|own| own.push((scope, sample.value)));
        }
        first_thread += process.threads.len();
    }
    let both_sides = |own: &Vec<(u32, f64)>| {
        if own.is_empty() {
            return Default::default();
        }
        let mut dense = vec![0.0; scopes.all().len()];
        own.iter().for_each(|&(scope, value)| dense[scope as usize] += value);
        scopes.propagate(dense).map(|side| Values::from_dense(&side))
    };
    let absolute_total = absolute_total(run, metric);
    let (first, metric) = (scopes.columns.len(), run.metric(metric));
    let periods_differ = weights.iter().any(|&weight| weight != 1.0);
    let mut of_threads: Vec<[Values; 2]> = of_threads.iter().map(both_sides).collect();
    let mut columns = Vec::new();
    for (side, values) in both_sides(&plain).into_iter().enumerate() {
        columns.push(Column {
            unit: metric.unit,
            values,
            weighted: periods_differ.then_some(first + 2 + side),
            absolute_total,
            by_thread: of_threads.iter_mut().map(|sides| std::mem::take(&mut sides[side])).collect(),
            ..Column::new((first + side) as u32, &metric.name, MetricType::BOTH[side])
        });
    }
    for (side, values) in periods_differ.then(|| both_sides(&weighted)).into_iter().flatten().enumerate() {
        let name = format!("{} weighted by period", metric.name);
        columns.push(Column {
            values,
            visible: false,
            ..Column::new((first + 2 + side) as u32, name, MetricType::BOTH[side])
        });
    }
    scopes.columns.extend(columns);
}
