//! The operators and functions that hpcviewer's formulas have.

use std::f64::consts;
use std::hash::BuildHasher;

const ANY: usize = usize::MAX;

/// A name, the fewest and the most arguments, and the arithmetic.
type Definition = (&'static str, usize, usize, fn(&[f64]) -> f64);

const DEFINITIONS: &[Definition] = &[
    ("+", 1, ANY, |x| x.iter().sum()),
    ("-", 1, ANY, |x| if x.len() == 1 { -x[0] } else { x[1..].iter().fold(x[0], |a, b| a - b) }),
    ("*", 2, ANY, |x| x.iter().product()),
    ("/", 2, ANY, |x| x[1..].iter().fold(x[0], |a, b| a / b)),
    ("^", 2, 2, |x| x[0].powf(x[1])),
    // As in hpcviewer, 0 is true.
    ("==", 2, 2, |x| if x[0] == x[1] { 0.0 } else { 1.0 }),
    ("if", 2, 3, |x| if x[0] == 0.0 { x[1] } else { x.get(2).copied().unwrap_or(0.0) }),
    ("sum", 1, ANY, |x| x.iter().sum()),
    ("avg", 1, ANY, mean),
    ("min", 1, ANY, |x| x[1..].iter().fold(x[0], |a, &b| if b < a || b.is_nan() { b } else { a })),
    ("max", 1, ANY, |x| x[1..].iter().fold(x[0], |a, &b| if b > a || b.is_nan() { b } else { a })),
    ("stdev", 1, ANY, deviation),
    ("abs", 1, 1, |x| x[0].abs()),
    ("sign", 1, 1, |x| if x[0] == 0.0 { 0.0 } else { x[0].signum() }),
    ("sqrt", 1, 1, |x| x[0].sqrt()),
    ("pow", 2, 2, |x| x[0].powf(x[1])),
    ("exp", 1, 1, |x| x[0].exp()),
    ("ln", 1, 1, |x| x[0].ln()),
    ("lg", 1, 1, |x| x[0].log2()),
    ("log", 1, 2, |x| x.get(1).map_or(x[0].log10(), |&base| x[0].log(base))),
    ("ceil", 1, 1, |x| x[0].ceil()),
    ("floor", 1, 1, |x| x[0].floor()),
    ("round", 1, 1, |x| (x[0] + 0.5).floor()),
    ("mod", 2, 2, |x| x[0] % x[1]),
    ("fact", 1, 1, |x| factorial(x[0])),
    ("combin", 2, 2, |x| combinations(x[0].floor(), x[1].floor())),
    ("rand", 0, 0, |_| (std::hash::RandomState::new().hash_one(0) >> 11) as f64 / (1u64 << 53) as f64),
    ("pi", 0, 0, |_| consts::PI),
    ("e", 0, 0, |_| consts::E),
    ("sin", 1, 1, |x| x[0].sin()),
    ("cos", 1, 1, |x| x[0].cos()),
    ("tan", 1, 1, |x| x[0].tan()),
    ("asin", 1, 1, |x| x[0].asin()),
    ("acos", 1, 1, |x| x[0].acos()),
    ("atan", 1, 1, |x| x[0].atan()),
    ("sinh", 1, 1, |x| x[0].sinh()),
    ("cosh", 1, 1, |x| x[0].cosh()),
    ("tanh", 1, 1, |x| x[0].tanh()),
    ("asinh", 1, 1, |x| x[0].asinh()),
    ("acosh", 1, 1, |x| x[0].acosh()),
    ("atanh", 1, 1, |x| x[0].atanh()),
];

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Of the population.
fn deviation(values: &[f64]) -> f64 {
    let centre = mean(values);
    (values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / values.len() as f64).sqrt()
}

fn factorial(n: f64) -> f64 {
    // 171! is past the largest f64.
    if n >= 0.0 { (1..=n.min(171.0) as u32).map(f64::from).product() } else { f64::NAN }
}

fn combinations(n: f64, k: f64) -> f64 {
    if !(0.0..=n).contains(&k) {
        return f64::NAN;
    }
    // Each factor is at least 2, so the product is infinite long before this many.
    let factors = k.min(n - k).min(1100.0) as u32;
    (1..=factors).map(f64::from).fold(1.0, |product, i| product * (n - i + 1.0) / i).round()
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Function(usize);

impl Function {
    /// The function of that name, in any letter case, if it takes that many arguments.
    pub fn taking(name: &str, count: usize) -> Result<Self, String> {
        let index = DEFINITIONS.iter().position(|definition| definition.0.eq_ignore_ascii_case(name));
        let index = index.ok_or_else(|| format!("there is no function {name}"))?;
        match DEFINITIONS[index] {
            (_, fewest, most, _) if (fewest..=most).contains(&count) => Ok(Self(index)),
            (_, fewest, most, _) if fewest == most => {
                Err(format!("{name} takes {fewest} arguments, not {count}"))
            }
            (_, fewest, ANY, _) => Err(format!("{name} takes {fewest} or more arguments")),
            (_, fewest, most, _) => Err(format!("{name} takes {fewest} to {most} arguments, not {count}")),
        }
    }

    pub fn name(self) -> &'static str {
        DEFINITIONS[self.0].0
    }

    pub fn is_operator(self) -> bool {
        !self.name().starts_with(char::is_alphabetic)
    }

    pub(super) fn apply(self, arguments: &[f64]) -> f64 {
        DEFINITIONS[self.0].3(arguments)
    }
}
