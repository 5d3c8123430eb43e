//! Formulas of derived metrics, in postfix order so that nothing recurses over them.

mod functions;
mod parse;

pub use functions::Function;
pub use parse::{Reference, parse};

/// A column's position stands for one of its values.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Operand {
    /// The row's finished value.
    Value(usize),
    /// The row's value before the column's own formula.
    Stored(usize),
    /// The root's finished value.
    Root(usize),
}

impl Operand {
    pub fn column(self) -> usize {
        let (Self::Value(column) | Self::Stored(column) | Self::Root(column)) = self;
        column
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Step {
    Number(f64),
    Read(Operand),
    /// Takes that many values off the stack.
    Apply(Function, usize),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Formula(pub Vec<Step>);

impl Formula {
    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        self.0.iter().filter_map(|step| if let Step::Read(operand) = step { Some(*operand) } else { None })
    }

    pub fn renumber(&mut self, new: impl Fn(usize) -> usize) {
        for step in &mut self.0 {
            if let Step::Read(Operand::Value(column) | Operand::Stored(column) | Operand::Root(column)) = step
            {
                *column = new(*column);
            }
        }
    }

    fn fold<T>(&self, leaf: impl Fn(Step) -> T, apply: impl Fn(Function, &mut [T]) -> T) -> Option<T> {
        let mut stack = Vec::new();
        for &step in &self.0 {
            let value = match step {
                Step::Apply(function, count) => {
                    let start = stack.len().checked_sub(count)?;
                    let value = apply(function, &mut stack[start..]);
                    stack.truncate(start);
                    value
                }
                _ => leaf(step),
            };
            stack.push(value);
        }
        stack.pop()
    }

    pub fn evaluate(&self, read: impl Fn(Operand) -> f64) -> f64 {
        let leaf = |step| match step {
            Step::Read(operand) => read(operand),
            Step::Number(number) => number,
            Step::Apply(..) => f64::NAN,
        };
        self.fold(leaf, |function, arguments| function.apply(arguments)).unwrap_or(f64::NAN)
    }

    /// Text that [`parse`] reads back, with each column under the number that `id` gives it.
    pub fn to_text(&self, id: impl Fn(usize) -> u32) -> String {
        let leaf = |step| match step {
            Step::Read(Operand::Root(column)) => format!("@{}", id(column)),
            Step::Read(operand) => format!("${}", id(operand.column())),
            Step::Number(number) => format!("({number:?})"),
            Step::Apply(..) => String::new(),
        };
        // Each text comes with the strength of its outermost operator. Operators of one strength share
        // their brackets, or a long sum would nest too deeply to be read back.
        let apply = |function: Function, arguments: &mut [(String, Option<u8>)]| {
            let (name, strength) = (function.name(), parse::strength(function.name()));
            match arguments {
                [(only, _)] if function.is_operator() => (format!("({name}{only})"), None),
                [(first, within), rest @ ..] if function.is_operator() => {
                    let mut text = std::mem::take(first);
                    if *within == strength {
                        text.pop();
                    } else {
                        text.insert(0, '(');
                    }
                    text.extend(rest.iter().flat_map(|(next, _)| [name, next]));
                    (text + ")", strength)
                }
                _ => {
                    let texts = Vec::from_iter(arguments.iter().map(|(text, _)| &**text));
                    (format!("{name}({})", texts.join(", ")), None)
                }
            }
        };
        self.fold(|step| (leaf(step), None), apply).unwrap_or_default().0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Result<Formula, parse::FormulaError> {
        parse(text, |reference: Reference| match reference.name {
            "1" | "cycles" | "CPU (s)" => {
                Ok(if reference.sigil == '@' { Operand::Root(1) } else { Operand::Value(1) })
            }
            other => Err(format!("no metric {other}")),
        })
    }

    fn value(formula: &Formula) -> f64 {
        formula.evaluate(|operand| if operand == Operand::Root(1) { 40.0 } else { 10.0 })
    }

    #[test]
    fn formulas_give_the_values_worked_out_by_hand_also_after_printing() {
        let cases = [
            ("1 + 2 * 3 - 4 / 8", 6.5),
            ("8 - 2 - 1", 5.0),
            ("8 - (2 - 1) + 8 / (4 / 2) * 3", 19.0),
            (&("1".to_owned() + &"+2-1".repeat(10_000)), 10_001.0),
            ("2^3^2", 64.0),
            ("-2^2", -4.0),
            ("2^-1", 0.5),
            ("1.2E+4 * -.5", -6000.0),
            ("100 * $cycles / @1", 25.0),
            ("${CPU (s)} - $1", 0.0),
            ("SUM(1, 2, 3) + avg(2, 4) + min(4, 2) + max(4, 2)", 15.0),
            ("stdev(2, 4, 4, 4, 5, 5, 7, 9)", 2.0),
            ("lg(8) + log(100) + log(81, 3) + ln(e)", 10.0),
            ("fact(4) + combin(5, 2) + mod(7, 4) + round(2.5) + sign(-3)", 39.0),
            ("if($1 == 10, 7, 9) + if($1 = 3, 100)", 7.0),
            ("cos(pi()) + abs(-2) + sqrt(pow(3, 2)) + ceil(.2) + floor(1.8)", 6.0),
        ];
        for (text, expected) in cases {
            let formula = parsed(text).unwrap();
            assert!((value(&formula) - expected).abs() < 1e-12, "{text} gave {}", value(&formula));
            assert_eq!(value(&parsed(&formula.to_text(|_| 1)).unwrap()), value(&formula), "{text}");
        }
    }

    #[test]
    fn an_error_has_its_place() {
        for (text, place, cause) in [
            ("$1 / $ops", 5, "no metric ops"),
            ("2 * (3", 6, "expected )"),
            ("sqr(2)", 0, "no function"),
            ("pow(2)", 0, "takes 2"),
            ("1 2", 2, "expected an operator"),
        ] {
            let error = parsed(text).unwrap_err();
            assert!(error.offset == place && error.cause.contains(cause), "{text}: {error:?}");
        }
        assert!(parsed(&"(".repeat(1_000_000)).unwrap_err().cause.contains("nests"));
    }
}
