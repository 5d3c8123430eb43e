//! SystemDS's `-stats` output.

use hotseam_trace::codegen::CodegenSnapshot;

use super::{LineReader, number};
use crate::model::engine::{Engine, HeavyHitter};
use crate::model::{Basis, Run};

const LABEL_STARTS: [&str; 7] =
    ["Total ", "Cache ", "HOP DAGs ", "Functions ", "Codegen ", "ParFor ", "Spark "];

/// One block for each script that ran.
#[derive(Default)]
pub struct Statistics {
    blocks: Vec<Engine>,
    in_heavy_hitters: bool,
}

impl LineReader for Statistics {
    fn read_line(&mut self, line: &str) -> Option<()> {
        // The five Codegen lines are also what `hotseam-trace` prints, with no header.
        if line.ends_with("SystemDS Statistics:")
            || self.blocks.is_empty() && line.contains("Codegen compile (DAG,CP,JC):")
        {
            self.blocks.push(Engine::default());
            self.in_heavy_hitters = false;
        }
        let Some(block) = self.blocks.last_mut() else { return Some(()) };
        self.in_heavy_hitters |= line.ends_with("Heavy hitter instructions:");
        if self.in_heavy_hitters {
            heavy_hitter(&mut block.heavy_hitters, line);
            return Some(());
        }
        let start = LABEL_STARTS.iter().filter_map(|start| line.find(start)).min();
        let Some((label, values)) = start.and_then(|start| line[start..].split_once(':')) else {
            return Some(());
        };
        let values: Option<Vec<f64>> =
            values.trim_end_matches('.').trim_end_matches(" sec").split('/').map(number).collect();
        match values {
            Some(values) => drop(block.printed.insert(label.into(), values)),
            None if label.starts_with("Codegen ") => return None,
            None => {}
        }
        Some(())
    }

    fn finish(self: Box<Self>, run: &mut Run) {
        for mut block in self.blocks {
            block.elapsed_ns = block
                .printed
                .get("Total elapsed time")
                .and_then(|values| values.first())
                .map(|seconds| seconds * 1e9);
            block.codegen = counters(&block).map(|counters| (counters, Basis::Imported));
            if block.codegen.is_none() && block.printed.keys().any(|label| label.starts_with("Codegen ")) {
                run.warn("some of the five Codegen lines are missing, so the counters are unknown");
            }
            run.engine.absorb(block);
        }
    }
}

fn heavy_hitter(known: &mut Vec<HeavyHitter>, line: &str) -> Option<()> {
    match line.split([' ', '\t']).filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
        [.., rank, instruction, seconds, count] if number(rank)? == known.len() as f64 + 1.0 => {
            let count: String = count.chars().filter(|c| c.is_numeric()).collect();
            known.push(HeavyHitter {
                instruction: instruction.into(),
                seconds: number(seconds)?,
                count: number(&count)? as u64,
            });
        }
        // A name of over 30 characters goes on in the next row.
        [rest] => known
            .last_mut()
            .filter(|last| last.instruction.chars().count() % 30 == 0)?
            .instruction
            .push_str(rest),
        _ => {}
    }
    Some(())
}

fn counters(block: &Engine) -> Option<CodegenSnapshot> {
    fn line<const N: usize>(block: &Engine, label: &str, scale: f64) -> Option<[u64; N]> {
        let values: [f64; N] = block.printed.get(label)?[..].try_into().ok()?;
        Some(values.map(|value| (value * scale).round() as u64))
    }
    let mut c = CodegenSnapshot::default();
    [c.dag_compile, c.cplan_compile, c.class_compile] = line(block, "Codegen compile (DAG,CP,JC)", 1.0)?;
    [c.enum_all, c.enum_all_p, c.enum_eval, c.enum_eval_p] =
        line(block, "Codegen enum (ALLt/p,EVALt/p)", 1.0)?;
    [c.compile_time_ns, c.class_compile_time_ns] = line(block, "Codegen compile times (DAG,JC)", 1e9)?;
    [c.plan_cache_hits, c.plan_cache_total] = line(block, "Codegen enum plan cache hits", 1.0)?;
    [c.op_cache_hits, c.op_cache_total] = line(block, "Codegen op plan cache hits", 1.0)?;
    Some(c)
}
