//! The opening of the report of a Spark job or a SystemDS script, in the engine's own terms.

use super::Column::{Name, Number};
use super::page::{BOLD, DIM, PLAIN, Page};
use super::table::Table;
use crate::analysis::facts::spark::{SparkPath, Stage};
use crate::analysis::wording::{bytes, counted, duration, grouped, percent, place};
use crate::model::engine::HeavyHitter;

const MOST_STAGES: usize = 6;
const MOST_INSTRUCTIONS: usize = 5;
const LEAST_SHOWN: f64 = 0.01;
const INDENT: &str = "        ";

fn write_stage(page: &mut Page, stage: &Stage) {
    page.paragraph(DIM, INDENT, &stage.operators.join(" > "));
    let whole = stage.task_s.total();
    let mut parts =
        Vec::from_iter(stage.task_s.parts().into_iter().filter(|part| part.1 > LEAST_SHOWN * whole));
    parts.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut parts =
        Vec::from_iter(parts.iter().map(|(name, seconds)| format!("{} {name}", percent(seconds / whole))));
    parts.extend((stage.spilled_bytes > 0.0).then(|| format!("{} spilled", bytes(stage.spilled_bytes))));
    if let Some(ms) = stage.median_task_ms {
        let tasks = format!(
            "{} of about {}: {}",
            counted(stage.tasks as f64, "task"),
            duration(ms * 1e6),
            parts.join(", ")
        );
        page.paragraph(PLAIN, INDENT, &tasks);
    }
}

pub fn write_spark(page: &mut Page, path: &SparkPath) {
    page.heading("Spark");
    let which = match (path.applications, &path.application) {
        (0 | 1, _) | (_, None) => "The application".into(),
        (count, Some(name)) => {
            format!("Of {count} applications, {name} spent the most time in its stages. It")
        }
    };
    let lead = format!(
        "{which} ran for {}, and this is what its end waited for (the critical path):",
        duration(path.elapsed_s * 1e9)
    );
    page.paragraph(PLAIN, "", &lead);
    let mut stages = Vec::from_iter(&path.stages);
    stages.sort_by(|a, b| b.critical_s.total_cmp(&a.critical_s));
    let others = stages.split_off(stages.len().min(MOST_STAGES));
    let named = |stage: &Stage| {
        let action = stage.action.as_ref().map(|action| format!(", for {action}")).unwrap_or_default();
        format!("{}{action}{}", stage.name, place(&stage.location))
    };
    let mut parts =
        Vec::from_iter(stages.into_iter().map(|stage| (stage.critical_s, named(stage), Some(stage))));
    parts.extend([
        (
            others.iter().map(|stage| stage.critical_s).sum(),
            counted(others.len() as f64, "other stage"),
            None,
        ),
        (path.start_s, "the driver, before its first query".into(), None),
        (path.planning_s, "planning, within queries".into(), None),
        (path.driver_s, "the driver, between and after queries".into(), None),
    ]);
    parts.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (seconds, name, stage) in parts.into_iter().filter(|part| part.0 >= LEAST_SHOWN * path.elapsed_s) {
        let share = format!("{:>6}  ", percent(seconds / path.elapsed_s));
        page.paragraph(
            if stage.is_some() { BOLD } else { PLAIN },
            &share,
            &format!("{name}: {}", duration(seconds * 1e9)),
        );
        stage.into_iter().for_each(|stage| write_stage(page, stage));
    }
}

pub fn write_instructions(page: &mut Page, instructions: &[HeavyHitter]) {
    if instructions.is_empty() {
        return;
    }
    page.heading("SystemDS's costliest instructions");
    let mut table = Table::new([("time", Number), ("count", Number), ("instruction", Name)], []);
    for one in instructions.iter().take(MOST_INSTRUCTIONS) {
        table.row([duration(one.seconds * 1e9), grouped(one.count as f64), one.instruction.clone()]);
    }
    table.write(page);
}
