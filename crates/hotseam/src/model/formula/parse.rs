//! A precedence-climbing parser: `^`, then signs, `* /`, `+ -` and `==`, each from left to right.

use super::{Formula, Function, Operand, Step};

const MAX_NESTING: usize = 200;
const MAX_LENGTH: usize = 1 << 20;
const POWER: u8 = 5;
const SIGN: u8 = 4;
/// As written, by name, and how tightly each binds.
const OPERATORS: [(&str, &str, u8); 7] = [
    ("==", "==", 1),
    ("=", "==", 1),
    ("+", "+", 2),
    ("-", "-", 2),
    ("*", "*", 3),
    ("/", "/", 3),
    ("^", "^", POWER),
];

pub(super) fn strength(operator: &str) -> Option<u8> {
    OPERATORS.into_iter().find(|&(_, name, _)| name == operator).map(|(.., strength)| strength)
}

#[derive(Debug)]
pub struct FormulaError {
    /// In bytes from the start of the formula.
    pub offset: usize,
    pub cause: String,
}

/// `$name`, `@name` or `#name`; a name with spaces or signs stands in braces.
#[derive(Clone, Copy)]
pub struct Reference<'t> {
    pub sigil: char,
    pub name: &'t str,
}

pub fn parse(
    text: &str,
    resolve: impl FnMut(Reference) -> Result<Operand, String>,
) -> Result<Formula, FormulaError> {
    let mut parser = Parser { text, position: 0, steps: Vec::new(), resolve };
    if text.len() > MAX_LENGTH {
        return Err(parser.error("the formula is over 1 MiB long"));
    }
    parser.expression(0, 0)?;
    match parser.rest() {
        "" => Ok(Formula(parser.steps)),
        _ => Err(parser.error("expected an operator")),
    }
}

struct Parser<'t, R> {
    text: &'t str,
    position: usize,
    steps: Vec<Step>,
    resolve: R,
}

impl<'t, R: FnMut(Reference) -> Result<Operand, String>> Parser<'t, R> {
    /// What is left, after any spaces.
    fn rest(&mut self) -> &'t str {
        let rest = self.text[self.position..].trim_start();
        self.position = self.text.len() - rest.len();
        rest
    }

    fn error(&self, cause: &str) -> FormulaError {
        FormulaError { offset: self.position, cause: cause.into() }
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.position += if found { token.len() } else { 0 };
        found
    }

    fn expect(&mut self, token: &str) -> Result<(), FormulaError> {
        if self.eat(token) { Ok(()) } else { Err(self.error(&format!("expected {token}"))) }
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'t str {
        let rest = &self.text[self.position..];
        let taken = &rest[..rest.find(|c| !belongs(c)).unwrap_or(rest.len())];
        self.position += taken.len();
        taken
    }

    fn apply(&mut self, name: &str, count: usize, offset: usize) -> Result<(), FormulaError> {
        let function = Function::taking(name, count).map_err(|cause| FormulaError { offset, cause })?;
        self.steps.push(Step::Apply(function, count));
        Ok(())
    }

    /// Reads operators that bind more tightly than `floor`.
    fn expression(&mut self, floor: u8, depth: usize) -> Result<(), FormulaError> {
        if depth > MAX_NESTING {
            return Err(self.error("the formula nests more than 200 deep"));
        }
        self.term(floor, depth + 1)?;
        while let Some((_, name, strength)) =
            OPERATORS.into_iter().find(|&(token, _, strength)| strength > floor && self.eat(token))
        {
            self.expression(strength, depth + 1)?;
            self.apply(name, 2, self.position)?;
        }
        Ok(())
    }

    fn term(&mut self, floor: u8, depth: usize) -> Result<(), FormulaError> {
        let first = self.rest().chars().next();
        let start = self.position;
        match first {
            Some(sign @ ('-' | '+')) => {
                self.position += 1;
                self.expression(floor.max(SIGN), depth)?;
                self.apply(if sign == '-' { "-" } else { "+" }, 1, start)
            }
            Some('(') => {
                self.position += 1;
                self.expression(0, depth)?;
                self.expect(")")
            }
            Some(sigil @ ('$' | '@' | '#')) => {
                self.position += 1;
                let name = self.metric_name()?;
                let operand = (self.resolve)(Reference { sigil, name })
                    .map_err(|cause| FormulaError { offset: start, cause })?;
                self.steps.push(Step::Read(operand));
                Ok(())
            }
            Some('0'..='9' | '.') => self.number(),
            Some(letter) if letter.is_alphabetic() => self.call(depth),
            _ => Err(self.error("expected a number, a $metric, a function or (")),
        }
    }

    fn metric_name(&mut self) -> Result<&'t str, FormulaError> {
        let name = if self.eat("{") {
            let name = self.take_while(|c| c != '}');
            self.expect("}").map(|()| name)?
        } else {
            self.take_while(|c| c.is_alphanumeric() || matches!(c, '_' | ':'))
        };
        if name.is_empty() { Err(self.error("expected a metric's name or number")) } else { Ok(name) }
    }

    fn number(&mut self) -> Result<(), FormulaError> {
        let start = self.position;
        self.take_while(|c| c.is_ascii_digit() || c == '.');
        if !self.take_while(|c| matches!(c, 'e' | 'E')).is_empty() {
            self.take_while(|c| matches!(c, '+' | '-'));
            self.take_while(|c| c.is_ascii_digit());
        }
        let number = self.text[start..self.position].parse().ok().filter(|number: &f64| number.is_finite());
        self.steps.push(Step::Number(
            number.ok_or(FormulaError { offset: start, cause: "this is not a number".into() })?,
        ));
        Ok(())
    }

    fn call(&mut self, depth: usize) -> Result<(), FormulaError> {
        let (start, name) = (self.position, self.take_while(|c| c.is_alphanumeric() || c == '_'));
        let mut count = 0;
        if !self.eat("(") {
            let cause = format!("{name} is not a constant; a metric is written ${name}");
            return self.apply(name, 0, start).map_err(|_| FormulaError { offset: start, cause });
        }
        while !self.eat(")") {
            if count > 0 && !self.eat(",") {
                return Err(self.error("expected , or )"));
            }
            self.expression(0, depth)?;
            count += 1;
        }
        self.apply(name, count, start)
    }
}
