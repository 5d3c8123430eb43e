use hotseam_trace::parfor::{Partitioner, Stat, Value};

use super::page::{DIM, PLAIN};
use super::table::Column::{Name, Number, Words};
use super::table::Table;
use super::{Page, Text};
use crate::analysis::facts::workers::{LoopReport, Workers};
use crate::analysis::wording::{counted, duration, percent};
use crate::model::Basis;

const MOST_LISTED: usize = 30;
const MOST_IN_DETAIL: usize = 3;
const MOST_WORKERS: usize = 32;
const BAR_WIDTH: usize = 24;

fn time(milliseconds: Option<f64>) -> String {
    milliseconds.map_or("?".into(), |ms| duration(ms * 1e6))
}

fn value(value: Option<&Value>) -> String {
    match value {
        Some(Value::Milliseconds(ms)) => time(Some(*ms)),
        other => other.map_or("?".into(), Value::to_string),
    }
}

impl Text for Workers {
    fn write(&self, page: &mut Page) {
        if self.loops.is_empty() {
            let advice = "The input shows no parallel loop, Spark stage or busy thread pool. For an engine, record with `hotseam run --engine systemds` or `spark`.";
            return page.paragraph(PLAIN, "", advice);
        }
        let mut by_idle: Vec<_> = self.loops.iter().collect();
        by_idle.sort_by(|a, b| b.idle_ms.unwrap_or(0.0).total_cmp(&a.idle_ms.unwrap_or(0.0)));
        let path = |one: &LoopReport| {
            Vec::from_iter(std::iter::successors(Some(one.id), |&id| self.loops[id].parent))
                .into_iter()
                .rev()
                .collect::<Vec<_>>()
        };
        let mut listed: Vec<_> = by_idle.iter().take(MOST_LISTED).map(|one| (path(one), one)).collect();
        listed.sort_by(|a, b| a.0.cmp(&b.0));
        let mut table = Table::new(
            [
                ("#", Number),
                ("loop", Name),
                ("workers", Number),
                ("tasks", Number),
                ("elapsed", Number),
                ("idle", Number),
            ],
            [3, 2],
        );
        for (path, one) in listed {
            let name = format!("{}{}", "  ".repeat(path.len().min(10) - 1), one.name);
            let [workers, tasks] =
                [Stat::PARFOR_NUMTHREADS, Stat::PARFOR_NUMTASKS].map(|stat| value(one.figures.get(stat)));
            table.row([
                one.id.to_string(),
                name,
                workers,
                tasks,
                time(one.elapsed_ms),
                one.idle_share.map_or("?".into(), percent),
            ]);
        }
        table.write(page);
        by_idle.iter().take(MOST_IN_DETAIL).for_each(|one| write_loop(page, one));
        if self.loops.len() > MOST_IN_DETAIL {
            page.gap();
            page.paragraph(
                DIM,
                "",
                &format!("Those with the most idle time are shown, of {}; --json has all.", self.loops.len()),
            );
        }
    }
}

fn write_loop(page: &mut Page, one: &LoopReport) {
    page.heading(&format!("#{} {}", one.id, one.name));
    if let Some(straggler) = &one.straggler {
        let doing = [
            straggler.task.as_ref().map(|task| format!(", on {task}")),
            straggler.method.as_ref().map(|method| format!(", mostly in {method}")),
        ];
        page.paragraph(
            PLAIN,
            "",
            &format!("Straggler: {}{}.", straggler.worker, String::from_iter(doing.into_iter().flatten())),
        );
    }
    let mut table = Table::new(
        [
            ("worker", Name),
            ("tasks", Number),
            ("iterations", Number),
            ("busy", Number),
            ("idle", Number),
            ("", Words),
        ],
        [2, 1, 5],
    );
    for worker in one.workers.iter().take(MOST_WORKERS) {
        let is_busy =
            |at: f64| worker.busy_intervals_ms.iter().any(|&[start, end]| (start..=end).contains(&at));
        let cells = one.elapsed_ms.into_iter().flat_map(|elapsed| {
            (0..BAR_WIDTH).map(move |cell| (cell as f64 + 0.5) / BAR_WIDTH as f64 * elapsed)
        });
        let [tasks, iterations] =
            [Stat::PARWRK_NUMTASKS, Stat::PARWRK_NUMITERS].map(|stat| value(worker.figures.get(stat)));
        table.row([
            worker.name.clone(),
            tasks,
            iterations,
            time(worker.busy_ms),
            time(worker.idle_ms),
            cells.map(|at| if is_busy(at) { '█' } else { '·' }).collect(),
        ]);
    }
    table.write(page);
    if one.workers.len() > MOST_WORKERS {
        page.paragraph(DIM, "", &format!("{} more workers.", one.workers.len() - MOST_WORKERS));
    }

    page.gap();
    let mut table = Table::new([("statistic", Name), ("value", Number), ("basis", Words)], []);
    for (name, known) in one.figures.stats.iter().filter(|(_, known)| known.is_some()) {
        table.row([
            name.to_string(),
            value(known.as_ref()),
            one.figures.basis.get(name).unwrap_or(&Basis::Unavailable).to_string(),
        ]);
    }
    table.write(page);

    let Some(replay) = &one.replay else { return };
    page.gap();
    let (iterations, stretches) = (counted(replay.iterations as f64, "iteration"), replay.timed_stretches);
    page.paragraph(PLAIN, "", &format!("Estimated time, from {iterations} timed in {stretches} stretches, with a free core for each worker:"));
    let counts = Vec::from_iter(
        replay.predictions.iter().map(|one| one.workers).collect::<std::collections::BTreeSet<_>>(),
    );
    let headers: Vec<_> = counts.iter().map(|&count| counted(count as f64, "worker")).collect();
    let mut table = Table::new(
        [("partitioner", Name)].into_iter().chain(headers.iter().map(|header| (&**header, Number))),
        [],
    );
    for partitioner in Partitioner::ALL {
        let predicted = |&workers: &usize| {
            replay.predictions.iter().find(|one| (one.partitioner, one.workers) == (partitioner, workers))
        };
        table.row(
            [partitioner.to_string()]
                .into_iter()
                .chain(counts.iter().map(|count| time(predicted(count).map(|one| one.predicted_ms)))),
        );
    }
    table.write(page);
}
