//! Adds one run to another. Chunks, pieces of a log and whole inputs all merge this way.

use super::jit::CompileLog;
use super::{
    Frame, Function, FunctionId, GcPause, MetricId, NodeId, Process, Run, Sample, Scopes, Symbols, TextId,
    Thread, TracedCall,
};

/// Where each id of the absorbed run went.
struct Translation {
    texts: Vec<TextId>,
    functions: Vec<FunctionId>,
    nodes: Vec<NodeId>,
    metrics: Vec<MetricId>,
}

impl Run {
    /// Adds `other`. `place` picks the process that each of its processes continues, if any.
    pub fn absorb(&mut self, other: Run, place: impl FnMut(&[Process], &Process) -> Option<usize>) {
        if self.is_blank() { *self = other } else { self.add(other, place) }
    }

    /// After a renaming.
    pub fn join_equal_metrics(&mut self) {
        let apart = std::mem::take(self);
        self.add(apart, |_, _| None);
    }

    fn add(&mut self, other: Run, mut place: impl FnMut(&[Process], &Process) -> Option<usize>) {
        let translation = self.translate(&other);
        for process in other.processes {
            let index = place(&self.processes, &process).unwrap_or_else(|| {
                self.processes.push(Process::default());
                self.processes.len() - 1
            });
            self.processes[index].absorb(process, &translation);
        }
        if let Some(incoming) = other.stored {
            let known = self.stored.take().unwrap_or_else(|| Scopes::like(&incoming));
            self.stored = Some(known.merged(
                incoming,
                |id| translation.functions[id.index()],
                |id| translation.texts[id.index()],
            ));
        }
        self.engine.absorb(other.engine);
        self.digests.absorb(other.digests, |id| translation.functions[id.index()]);
        self.first_file = self.first_file.take().or(other.first_file);
        self.unreadable.extend(other.unreadable);
        self.code.extend(other.code.into_iter().map(|(id, code)| (translation.functions[id.index()], code)));
        for (note, count) in other.notes {
            let sum = self.notes.entry(note).or_default();
            *sum = sum.iter().copied().chain(count).reduce(u64::saturating_add);
        }
        other.losses.iter().for_each(|(what, &count)| self.count_loss(count, what));
    }

    fn is_blank(&self) -> bool {
        let no_warnings = self.notes.is_empty() && self.losses.is_empty() && self.unreadable.is_empty();
        no_warnings && self.is_empty() && self.metrics.is_empty() && self.symbols.texts.is_empty()
    }

    fn translate(&mut self, other: &Run) -> Translation {
        let Symbols { texts, functions, frames, .. } = &other.symbols;
        let texts = self.symbols.texts.absorb(texts);
        let text = |id: TextId| texts[id.index()];
        let translate_function = |function: &Function| Function {
            name: text(function.name),
            descriptor: function.descriptor.map(text),
            module: function.module.map(text),
            ..*function
        };
        let functions: Vec<_> =
            functions.iter().map(|f| self.symbols.intern_function(translate_function(f))).collect();
        let translate_frame = |frame: &Frame| Frame { function: functions[frame.function.index()], ..*frame };
        let frames: Vec<_> =
            frames.iter().map(|frame| self.symbols.intern_frame(translate_frame(frame))).collect();
        let mut nodes = Vec::with_capacity(other.tree.size());
        nodes.push(NodeId::ROOT);
        for node in other.tree.nodes() {
            let parent = nodes[other.tree.parent(node).index()];
            nodes.push(self.tree.child(parent, frames[other.tree.frame(node).index()]));
        }
        let metrics = other.metrics.iter().map(|metric| self.intern_metric(metric.clone())).collect();
        Translation { texts, functions, nodes, metrics }
    }
}

impl Process {
    fn absorb(&mut self, other: Process, translation: &Translation) {
        self.identity.pid = self.identity.pid.or(other.identity.pid);
        self.identity.started = self.identity.started.or(other.identity.started);
        self.jvm.version = self.jvm.version.take().or(other.jvm.version);
        self.jvm.flags = self.jvm.flags.take().or(other.jvm.flags);
        self.jvm.command = self.jvm.command.take().or(other.jvm.command);
        self.program = self.program.take().or(other.program);
        if self.source.is_none() || self.spans.is_empty() && !other.spans.is_empty() {
            self.source = other.source;
        }
        self.digested |= other.digested;
        self.spans.extend(other.spans);
        self.cpu_loads.extend(other.cpu_loads);
        self.generated_classes.extend(other.generated_classes);

        let position = |(&key, thread): (_, &Thread)| {
            let entry = self.threads.entry(key);
            let index = entry.index() as u32;
            entry.or_insert_with(|| Thread::named(&*thread.name));
            index
        };
        let threads: Vec<u32> = other.threads.iter().map(position).collect();
        for (incoming, &position) in other.threads.values().zip(&threads) {
            let thread = &mut self.threads[position as usize];
            (thread.started, thread.ended) =
                (thread.started.or(incoming.started), thread.ended.or(incoming.ended));
            thread.idle.extend(&incoming.idle);
            thread.parent = thread.parent.or(incoming.parent.map(|parent| threads[parent as usize]));
            thread.started_in =
                thread.started_in.or(incoming.started_in.map(|node| translation.nodes[node.index()]));
        }
        let translate_call = |call: &TracedCall| TracedCall {
            function: translation.functions[call.function.index()],
            thread: threads[call.thread as usize],
            ..*call
        };
        self.traced_calls.extend(other.traced_calls.iter().map(translate_call));
        for (metric, incoming) in other.series {
            let series = self.series.entry(translation.metrics[metric.index()]).or_default();
            series.timed = incoming.timed && (series.timed || series.samples.is_empty());
            series.period_ns = series.period_ns.or(incoming.period_ns);
            // Compacting before the vector would grow keeps its size near the number of distinct stacks.
            if !series.timed && series.samples.len() + incoming.samples.len() > series.samples.capacity() {
                series.compact();
            }
            series.samples.extend(incoming.samples.iter().map(|sample| Sample {
                node: translation.nodes[sample.node.index()],
                thread: if incoming.timed { threads[sample.thread as usize] } else { 0 },
                ..*sample
            }));
        }

        let function = |id: FunctionId| translation.functions[id.index()];
        let text = |id: TextId| translation.texts[id.index()];
        let node = |id: NodeId| translation.nodes[id.index()];
        let translate_pause = |pause: &GcPause| GcPause { cause: pause.cause.map(text), ..*pause };
        self.gc_pauses.extend(other.gc_pauses.iter().map(translate_pause));
        self.heap.max_bytes = self.heap.max_bytes.or(other.heap.max_bytes);
        self.heap.used_before.extend(other.heap.used_before);
        self.heap.used_after.extend(other.heap.used_after);
        let requests = other.heap.collection_requests.into_iter();
        self.heap.collection_requests.extend(requests.map(|(time, stack)| (time, node(stack))));
        for ((metric, stack, class), cost) in other.cost_by_class {
            let key = (translation.metrics[metric.index()], node(stack), text(class));
            *self.cost_by_class.entry(key).or_default() += cost;
        }
        self.jit.absorb(other.jit, function, text);
        if let Some(incoming) = other.log {
            let log = self.log.get_or_insert_with(CompileLog::default);
            log.origin = log.origin.or(incoming.origin);
            log.closed |= incoming.closed;
            log.facts.absorb(incoming.facts, function, text);
        }
    }
}
