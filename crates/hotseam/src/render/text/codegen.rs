use super::page::{DIM, PLAIN};
use super::table::Column::{Name, Number, Words};
use super::table::Table;
use super::{Page, Text, jit};
use crate::analysis::facts::codegen::Codegen;
use crate::analysis::wording::{counted, duration, percent};

const MOST_CLASSES: usize = 20;

impl Text for Codegen {
    fn write(&self, page: &mut Page) {
        if self.is_empty() {
            let advice = "The input shows no generated code. Record with `hotseam run --engine systemds` or `spark`, with code generation on.";
            return page.paragraph(PLAIN, "", advice);
        }
        if let Some(counters) = self.counters {
            page.counters(counters);
            let rate = |rate: Option<f64>| rate.map_or("no look-ups".into(), percent);
            page.paragraph(
                PLAIN,
                "",
                &format!(
                    "Hit rates: operator cache {}, plan cache {}.",
                    rate(self.op_cache_hit_rate),
                    rate(self.plan_cache_hit_rate)
                ),
            );
            page.gap();
        }
        if let Some(seconds) = self.compile_seconds {
            let running = self.operator_seconds.map(|seconds| {
                format!("; the operators among the heavy hitters ran for {}", duration(seconds * 1e9))
            });
            page.paragraph(
                PLAIN,
                "",
                &format!(
                    "Generating code took {}{}{}.",
                    if self.counters.is_some() { "" } else { "at least " },
                    duration(seconds * 1e9),
                    running.unwrap_or_default()
                ),
            );
        }
        if let Some((making, running)) = self.generator_samples.zip(self.generated_code_samples) {
            let [making, running] = [making, running].map(|samples| percent(samples.0 / self.samples.0));
            page.paragraph(
                PLAIN,
                "",
                &format!(
                    "Of {}, {making} were generating code and {running} running generated code.",
                    counted(self.samples.0, "sample")
                ),
            );
        }

        let (cold, others): (Vec<_>, Vec<_>) =
            self.classes.iter().partition(|class| class.ran_hot == Some(false));
        let columns = [
            ("inclusive", Number),
            ("class", Name),
            ("copies", Number),
            ("ran as", Words),
            ("heavy hitter", Words),
            ("line", Number),
        ];
        let mut table = Table::new(columns, [2, 5, 4]);
        for class in others.iter().take(MOST_CLASSES) {
            let hitter = class
                .heavy_hitter
                .as_ref()
                .map(|hitter| format!("{} {:.3} s, {}×", hitter.instruction, hitter.seconds, hitter.count));
            table.row([
                class.inclusive_share.map_or("?".into(), percent),
                class
                    .hottest_method
                    .as_ref()
                    .map_or(class.name.clone(), |method| format!("{}.{method}", class.name)),
                class.copies.to_string(),
                jit::tier_shares(&class.samples_by_tier, 1),
                hitter.unwrap_or_default(),
                class.script_line.map(|line| line.to_string()).unwrap_or_default(),
            ]);
        }
        if !others.is_empty() {
            page.gap();
            table.write(page);
        }
        if others.len() > MOST_CLASSES {
            page.paragraph(DIM, "", &format!("{} more; --json has all.", others.len() - MOST_CLASSES));
        }
        if !cold.is_empty() {
            let names: Vec<_> =
                cold.iter().take(MOST_CLASSES).filter_map(|class| class.name.rsplit('.').next()).collect();
            page.gap();
            page.paragraph(
                PLAIN,
                "",
                &format!(
                    "Never ran hot ({}): {}{}",
                    cold.len(),
                    names.join(", "),
                    if cold.len() > MOST_CLASSES { ", …" } else { "." }
                ),
            );
        }
    }
}
