//! What `jcmd PID Compiler.codelist` prints: the compiled code that a JVM holds at one moment.
//!
//! ```text
//! 11 4 0 app.Sum.mix(J)J [0x00007fd814ec7890, 0x00007fd814ec7a00 - 0x00007fd814ec7a78]
//! ```

use super::jit_log::unescape_units;
use crate::formats::input::lines::for_each_line;
use crate::formats::{Problem, Source};
use crate::model::jit::{C2_LEVEL, Compilation, Outcome};
use crate::model::{Needs, Process, Run, jvm_names};

const IN_USE: &str = "0";

struct Entry<'l> {
    id: u32,
    level: u8,
    state: &'l str,
    name: &'l str,
    descriptor: &'l str,
}

fn entry(line: &str) -> Option<Entry<'_>> {
    let mut words = line.strip_suffix(']')?.rsplit_once(" [0x")?.0.splitn(4, ' ');
    let (id, level, state, method) =
        (words.next()?.parse().ok()?, words.next()?.parse().ok()?, words.next()?, words.next()?);
    let (name, descriptor) = method.split_at(method.rfind('(')?);
    Some(Entry { id, level, state, name, descriptor })
}

pub fn recognises(head: &[u8]) -> bool {
    String::from_utf8_lossy(head).lines().any(|line| entry(line.trim()).is_some())
}

pub fn read(source: Source, _: Needs) -> Result<Run, Problem> {
    let (mut run, mut process) = (Run::default(), Process::default());
    let losses = for_each_line(source, |line| {
        if let Some(pid) = line.strip_suffix(':').and_then(|pid| pid.parse().ok()) {
            process.identity.pid = Some(pid);
            return Some(());
        }
        let Entry { id, level, state, name, descriptor } = entry(line)?;
        // Level 0 is a wrapper around a native method.
        if state == IN_USE && (1..=C2_LEVEL).contains(&level) {
            let (class, method) = jvm_names::split(name);
            let method = run.symbols.jvm_method(
                &unescape_units(&jvm_names::qualified(class, method)),
                &unescape_units(descriptor),
            );
            let listed = Compilation {
                method: Some(method),
                level: Some(level),
                outcome: Outcome::Installed,
                ..Compilation::default()
            };
            process.jit.add_compilation(id, &listed);
        }
        Some(())
    });
    losses.report(&mut run);
    run.processes.push(process);
    Ok(run)
}
