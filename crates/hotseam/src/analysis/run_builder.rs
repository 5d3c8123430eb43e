//! Small runs of one JVM, for tests. Times are in milliseconds.

use std::ops::Range;

use crate::model::jit::{CallDecision, Compilation, Outcome};
use crate::model::{
    EventKind, Execution, Frame, FunctionId, MILLISECOND, Metric, NodeId, Process, Run, Sample, Sampler,
    State, TextId, Thread, Unit, measures,
};

pub struct RunBuilder {
    pub run: Run,
    pub process: Process,
    thread: u32,
}

impl RunBuilder {
    pub fn lasting(length: i64) -> Self {
        let mut process = Process { spans: vec![(0, length * MILLISECOND)], ..Process::default() };
        process.jit.every_compile_recorded = Some(true);
        let mut builder = Self { run: Run::default(), process, thread: 0 };
        builder.on("main");
        builder
    }

    /// What follows happens in a new thread.
    pub fn on(&mut self, thread: &str) -> &mut Self {
        self.thread = self.process.threads.len() as u32;
        self.process.threads.insert((0, self.thread.into()), Thread::named(thread));
        self
    }

    pub fn flags(&mut self, flags: &str) -> &mut Self {
        self.process.jvm.flags = Some(flags.into());
        self
    }

    pub fn method(&mut self, name: &str) -> FunctionId {
        self.run.symbols.jvm_method(name, "()V")
    }

    pub fn text(&mut self, text: &str) -> Option<TextId> {
        Some(self.run.symbols.intern(text))
    }

    /// `stack` is like `App.main;~App.work@7`. `~` marks an interpreted frame, and `@` its bytecode index and line.
    pub fn stack(&mut self, stack: &str) -> NodeId {
        stack.split(';').fold(NodeId::ROOT, |parent, text| {
            let execution = if text.starts_with('~') { Execution::Interpreted } else { Execution::Compiled };
            let (name, bci) =
                text.trim_start_matches('~').split_once('@').unwrap_or((text.trim_start_matches('~'), "0"));
            let frame = Frame {
                execution,
                bci: bci.parse().ok(),
                line: bci.parse().ok(),
                ..Frame::of(self.method(name))
            };
            self.run.tree.child(parent, self.run.symbols.intern_frame(frame))
        })
    }

    fn add(&mut self, metric: &str, unit: Unit, sample: Sample) {
        let metric = self.run.intern_metric(Metric { name: metric.into(), unit, rank: 0 });
        let series = self.process.series_mut(metric, Sampler::Jfr);
        (series.timed, series.period_ns) = (true, (unit == Unit::Samples).then_some(10 * MILLISECOND));
        series.samples.push(Sample { thread: self.thread, ..sample });
    }

    /// One every 10 ms.
    pub fn samples(&mut self, stack: &str, during: Range<i64>) -> &mut Self {
        let node = self.stack(stack);
        for time in during.step_by(10) {
            self.add(
                measures::CPU,
                Unit::Samples,
                Sample { time: time * MILLISECOND, ..Sample::of(node, 1.0) },
            );
        }
        self
    }

    pub fn wait(&mut self, metric: &str, stack: &str, during: Range<i64>) -> &mut Self {
        let (time, duration_ns) = (during.start * MILLISECOND, (during.end - during.start) * MILLISECOND);
        let wait = Sample { time, duration_ns, ..Sample::of(self.stack(stack), duration_ns as f64) };
        self.add(metric, Unit::Nanoseconds, wait);
        self
    }

    pub fn allocates(&mut self, stack: &str, class: &str, time: i64, bytes: f64) -> &mut Self {
        let sample = Sample {
            time: time * MILLISECOND,
            label: self.text(class),
            ..Sample::of(self.stack(stack), bytes)
        };
        self.add(measures::ALLOC, Unit::Bytes, sample);
        self
    }

    /// What the sampler of all threads saw.
    pub fn seen(&mut self, state: State, stack: &str, during: Range<i64>) -> &mut Self {
        let (time, duration_ns) = (during.start * MILLISECOND, (during.end - during.start) * MILLISECOND);
        let seen =
            Sample { time, duration_ns, state, thread: self.thread, ..Sample::of(self.stack(stack), 1.0) };
        self.process.add_event(EventKind::ThreadSeen, seen);
        self
    }

    pub fn gc_pause(&mut self, during: Range<i64>) -> &mut Self {
        let duration_ns = (during.end - during.start) * MILLISECOND;
        self.process.add_event(
            EventKind::GcPause,
            Sample { duration_ns, ..Sample::at(during.start * MILLISECOND, 1.0) },
        );
        self
    }

    /// Code of that tier, installed at that time.
    pub fn compile(&mut self, method: &str, level: u8, time: i64) -> &mut Compilation {
        let (method, finished) = (Some(self.method(method)), Some(time * MILLISECOND));
        let code = Compilation {
            method,
            level: Some(level),
            outcome: Outcome::Installed,
            finished,
            ..Compilation::default()
        };
        let compiles = &mut self.process.jit.compilations;
        compiles.entry(compiles.len() as u32).or_insert(code)
    }

    /// A C2 compile of `caller` that left a call at bytecode index 0.
    pub fn call(&mut self, caller: &str, callee: &str, reason: &str) -> &mut CallDecision {
        let compile = self.process.jit.compilations.len() as u32;
        self.compile(caller, 4, 0);
        let (caller, callee, reason) = (self.method(caller), self.method(callee), self.text(reason));
        self.process.jit.calls.push_mut(CallDecision {
            compile,
            caller,
            bci: 0,
            callee,
            inlined: false,
            reason,
            frequency: Some(1.0),
            receivers: None,
        })
    }

    pub fn bytes(&mut self, method: &str, bytes: u32) -> &mut Self {
        let method = self.method(method);
        self.process.jit.methods.entry(method).or_default().bytes = Some(bytes);
        self
    }

    pub fn finish(&self) -> Run {
        let mut run = self.run.clone();
        run.processes.push(self.process.clone());
        run
    }
}
