//! A small expression engine with a plan cache and a skewed parallel loop, using all three instruments.
//!
//!     cargo build --release --example expression_engine
//!     hotseam run -- target/release/examples/expression_engine [PARTITIONER]

use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use hotseam_trace::codegen::CodegenStatistics;
use hotseam_trace::parfor::{Loop, Partitioner};
use hotseam_trace::trace;

/// A formula in `x`, fused into one closure.
type Operator = Arc<dyn Fn(f64) -> f64 + Send + Sync>;

#[derive(Default)]
struct Compiler {
    cache: HashMap<String, Operator>,
}

#[trace]
impl Compiler {
    /// Formulas are in prefix form, such as `* x sin x`.
    fn operator_for(&mut self, formula: &str) -> Result<Operator, String> {
        let (statistics, began) = (CodegenStatistics::global(), Instant::now());
        statistics.increment_dag_compile();
        statistics.increment_op_cache_total();
        if self.cache.contains_key(formula) {
            statistics.increment_op_cache_hits();
        } else {
            let compiling = Instant::now();
            self.cache.insert(formula.into(), Self::fuse(&mut formula.split(' '))?);
            statistics.increment_class_compile();
            statistics.increment_class_compile_time_ns(compiling.elapsed().as_nanos() as u64);
        }
        statistics.increment_compile_time_ns(began.elapsed().as_nanos() as u64);
        Ok(self.cache[formula].clone())
    }

    fn fuse(words: &mut dyn Iterator<Item = &str>) -> Result<Operator, String> {
        CodegenStatistics::global().increment_cplan_compile(1);
        Ok(match words.next().ok_or("the formula ends too soon")? {
            "x" => Arc::new(|x| x),
            "sin" => {
                let inner = Self::fuse(words)?;
                Arc::new(move |x| inner(x).sin())
            }
            sign @ ("+" | "*") => {
                let (left, right) = (Self::fuse(words)?, Self::fuse(words)?);
                if sign == "+" {
                    Arc::new(move |x| left(x) + right(x))
                } else {
                    Arc::new(move |x| left(x) * right(x))
                }
            }
            number => {
                let value: f64 = number.parse().map_err(|_| format!("{number} is not a number"))?;
                Arc::new(move |_| value)
            }
        })
    }
}

/// The integral from 0 to `end`, by the midpoint rule. The work grows with the square of `end`, hence the skew.
#[trace]
fn integrate(operator: &Operator, end: u32) -> f64 {
    let steps = 150 * end * end;
    let width = f64::from(end) / f64::from(steps);
    (0..steps).map(|step| operator((f64::from(step) + 0.5) * width)).sum::<f64>() * width
}

#[trace]
fn main() -> Result<(), Box<dyn Error>> {
    let partitioner = std::env::args().nth(1).map_or(Ok(Partitioner::Static), |name| name.parse())?;
    let integrals = Loop::new("integrals").workers(2).partitioner(partitioner).time_iterations();
    let mut compiler = Compiler::default();
    for formula in ["* x sin x", "+ 1 * 3 sin * x x", "* x sin x"] {
        let operator = compiler.operator_for(formula)?;
        let areas = integrals.map(1..=64, |end| integrate(&operator, end));
        println!("the integral of {formula} from 0 to 64 is {:.3}", areas[63]);
    }
    print!("{}", CodegenStatistics::global());
    Ok(())
}
