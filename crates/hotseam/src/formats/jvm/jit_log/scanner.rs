//! Reads one segment of a log: the JVM's own records, and the compilers' tasks.

use super::tag::{Tag, Value, attributes, tags};
use super::task::Task;
use crate::formats::jvm::jfr::runtime_version;
use crate::model::jit::{C2_LEVEL, Compilation, CompileLog, MethodFacts, OSR_ID_MARK, Outcome, Trap};
use crate::model::{Identity, MILLISECOND, Process, Run, TextId};

#[derive(Default)]
struct Scanner<'a> {
    run: Run,
    process: Process,
    log: CompileLog,
    task: Task<'a>,
    /// Whether the next `<jvms>` is the place of the last trap.
    in_trap: bool,
    separate_osr_ids: bool,
}

pub fn scan(bytes: &[u8], separate_osr_ids: bool) -> Run {
    let mut scanner = Scanner { separate_osr_ids, ..Scanner::default() };
    // Room that a segment mostly fills.
    let methods = bytes.len() >> 10;
    scanner.run.symbols.reserve_methods(methods);
    scanner.log.facts.methods.reserve(methods);
    scanner.log.facts.calls.reserve(2 * methods);
    let mut garbled = 0;
    for tag in tags(bytes) {
        garbled += u64::from(scanner.read(tag).is_none() && !tag.ends_fragment());
    }
    scanner.end_process();
    scanner.run.count_loss(garbled, "lines of the JIT log that were skipped because they are cut or garbled");
    scanner.run
}

impl<'a> Scanner<'a> {
    fn end_process(&mut self) {
        self.task.begin(None, false);
        let log = Some(std::mem::take(&mut self.log));
        self.run.processes.push(Process { log, ..std::mem::take(&mut self.process) });
    }

    fn compile_id(&self, id: Value, kind: Value) -> Option<u32> {
        Some(id.integer::<u32>()? | if self.separate_osr_ids && kind.is(b"osr") { OSR_ID_MARK } else { 0 })
    }

    fn intern(&mut self, value: Value) -> Option<TextId> {
        value.text().map(|text| self.run.symbols.intern(&text))
    }

    /// `None` if the tag is one of ours and cannot be read.
    #[inline(always)]
    fn read(&mut self, tag: Tag<'a>) -> Option<()> {
        match tag.name {
            b"task_queued" | b"task" | b"nmethod" => self.compile(tag)?,
            b"make_not_entrant" => self.drop_code(tag)?,
            b"uncommon_trap" if tag.starts_with_attribute(b"thread") => self.trap(tag)?,
            b"jvms" if std::mem::take(&mut self.in_trap) => {
                let [bci, method] = attributes!(tag, "bci", "method")?;
                let trap = self.log.facts.traps.last_mut()?;
                (trap.method, trap.bci) =
                    (self.task.declared.spelled_method(method, &mut self.run.symbols), bci.integer());
            }
            b"/uncommon_trap" => self.in_trap = false,
            b"dependency_failed" => {
                let [kind, stamp] = attributes!(tag, "type", "stamp")?;
                let kind = self.intern(kind)?;
                self.log.facts.broken_dependencies.extend(stamp.stamp().map(|time| (time, kind)));
            }
            b"make_not_compilable" | b"make_not_osr_compilable" => self.give_up(tag)?,
            b"code_cache_full" => self.log.facts.code_cache_full.push(attributes!(tag, "stamp")?[0].stamp()?),
            b"hotspot_log" => self.begin_process(tag)?,
            b"start_compile_thread" if self.process.identity.pid.is_none() => {
                self.process.identity.pid = attributes!(tag, "process")?[0].integer();
            }
            b"info" => self.process.jvm.version = tag.content().map(|banner| runtime_version(&banner).into()),
            b"args" => self.process.jvm.flags = tag.content(),
            b"command" => self.process.jvm.command = tag.content(),
            b"hotspot_log_done" => self.log.closed = true,
            _ => self.task.read(tag, &mut self.run.symbols, &mut self.log.facts)?,
        }
        Some(())
    }

    #[cold]
    fn begin_process(&mut self, tag: Tag) -> Option<()> {
        let [pid, time] = attributes!(tag, "process", "time_ms")?;
        if self.log.origin.is_some() || self.log.closed || !self.log.facts.compilations.is_empty() {
            self.end_process();
        }
        let milliseconds = time.integer::<i64>().filter(|&milliseconds| milliseconds < 1 << 42)?;
        self.log.origin = Some(milliseconds * MILLISECOND);
        self.process.identity = Identity { pid: pid.integer(), started: self.log.origin };
        Some(())
    }

    #[inline(never)]
    fn compile(&mut self, tag: Tag) -> Option<()> {
        let attributes = attributes!(
            tag,
            "compile_id",
            "compile_kind",
            "compiler",
            "method",
            "bytes",
            "count",
            "iicount",
            "level",
            "stamp"
        );
        if tag.name == b"task" {
            self.task.begin(
                attributes.and_then(|[id, kind, ..]| self.compile_id(id, kind)),
                attributes.is_some_and(|[_, kind, ..]| kind.is(b"osr")),
            );
        }
        let [id, kind, compiler, method, bytes, _, invocations, level, stamp] = attributes?;
        if kind.0.is_some() && !kind.is(b"osr") {
            // A wrapper around a native method.
            return Some(());
        }
        let method = self.task.declared.spelled_method(method, &mut self.run.symbols)?;
        let mut part = Compilation {
            method: Some(method),
            level: level.integer(),
            osr: kind.is(b"osr"),
            ..Compilation::default()
        };
        match tag.name {
            b"task" => part.started = stamp.stamp(),
            b"nmethod" => {
                // Without tiers, as on JDK 7, only the compiler is named.
                let is_c1 = compiler.0.is_some_and(|name| name.eq_ignore_ascii_case(b"c1"));
                part.level = part.level.or(Some(if is_c1 { 1 } else { C2_LEVEL }));
                (part.outcome, part.finished) = (Outcome::Installed, stamp.stamp());
            }
            _ => {}
        }
        self.log.facts.add_compilation(self.compile_id(id, kind)?, &part);
        let facts = MethodFacts {
            bytes: bytes.integer(),
            invocations_seen: invocations.integer(),
            ..MethodFacts::default()
        };
        self.log.facts.add_method(method, &facts);
        Some(())
    }

    #[inline(never)]
    fn drop_code(&mut self, tag: Tag) -> Option<()> {
        let [id, kind, reason, stamp] = attributes!(tag, "compile_id", "compile_kind", "reason", "stamp")?;
        if kind.0.is_none() || kind.is(b"osr") {
            let part = Compilation {
                dropped: stamp.stamp(),
                drop_reason: self.intern(reason),
                ..Compilation::default()
            };
            self.log.facts.add_compilation(self.compile_id(id, kind)?, &part);
        }
        Some(())
    }

    #[inline(never)]
    fn trap(&mut self, tag: Tag) -> Option<()> {
        let [id, kind, reason, action, stamp] =
            attributes!(tag, "compile_id", "compile_kind", "reason", "action", "stamp")?;
        let (reason, action) = (self.intern(reason)?, self.intern(action)?);
        let trap = Trap {
            time: stamp.stamp()?,
            compile: self.compile_id(id, kind)?,
            method: None,
            bci: None,
            line: None,
            reason,
            action,
        };
        self.log.facts.traps.push(trap);
        self.in_trap = true;
        Some(())
    }

    #[cold]
    fn give_up(&mut self, tag: Tag) -> Option<()> {
        let [method, reason, level, bytes] = attributes!(tag, "method", "reason", "level", "bytes")?;
        // C1 giving up is no loss: C2 still takes the method.
        let only_c1 = level.integer::<u8>().is_some_and(|level| (1..C2_LEVEL).contains(&level));
        let not_compilable = self.intern(reason).filter(|_| !only_c1);
        let facts = MethodFacts { bytes: bytes.integer(), not_compilable, ..MethodFacts::default() };
        self.log.facts.add_method(self.task.declared.spelled_method(method, &mut self.run.symbols)?, &facts);
        Some(())
    }
}
