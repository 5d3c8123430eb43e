//! What Linux counts for each of the process's threads, the collector's and the compilers' too.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use super::add_line;

const INTERVAL: Duration = Duration::from_millis(100);
/// With many threads the interval grows to this many times what a reading takes.
const INTERVAL_TO_COST: u32 = 300;
const LONGEST_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Tasks {
    due: Option<Instant>,
    /// By the task's id.
    last_schedstat: HashMap<String, String>,
}

impl Tasks {
    pub fn read_if_due(&mut self, text: &mut Vec<u8>) {
        if self.due.is_none_or(|due| Instant::now() >= due) {
            self.read(text);
        }
    }

    pub fn read(&mut self, text: &mut Vec<u8>) {
        let start = Instant::now();
        let before = std::mem::take(&mut self.last_schedstat);
        for task in fs::read_dir("/proc/self/task").into_iter().flatten().flatten() {
            let (id, path) = (task.file_name().to_string_lossy().into_owned(), task.path());
            let Ok(schedstat) = fs::read_to_string(path.join("schedstat")) else { continue };
            if before.get(&id) != Some(&schedstat) {
                write_reading(&id, &path, &schedstat, text);
            }
            self.last_schedstat.insert(id, schedstat);
        }
        self.due = Some(start + (start.elapsed() * INTERVAL_TO_COST).clamp(INTERVAL, LONGEST_INTERVAL));
    }
}

fn write_reading(id: &str, task: &Path, schedstat: &str, text: &mut Vec<u8>) -> Option<()> {
    let mut times = schedstat.split(' ');
    let (on_core, queued) = (times.next()?, times.next()?);
    let io = fs::read_to_string(task.join("io")).unwrap_or_default();
    let counter =
        |name| io.lines().find_map(|line| line.strip_prefix(name)?.parse::<u64>().ok()).unwrap_or(0);
    let (calls, bytes) = (counter("syscr: ") + counter("syscw: "), counter("rchar: ") + counter("wchar: "));
    let name = fs::read(task.join("comm")).ok()?;
    add_line(
        text,
        format_args!("task\t{id}\t{on_core}\t{queued}\t{calls}\t{bytes}"),
        &[name.trim_ascii_end()],
    );
    Some(())
}
