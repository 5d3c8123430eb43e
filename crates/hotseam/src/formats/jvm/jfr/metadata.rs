//! A chunk's types, and for each a plan that steps over one value.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use super::cursor::{Cursor, Damage, Decoded, JfrString};
use crate::model::Map;

const MAX_ELEMENT_DEPTH: usize = 32;
const MAX_STRUCT_DEPTH: usize = 16;
/// The JDK's widest type has about 40 steps.
const MAX_PLAN_STEPS: usize = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Byte,
    Varint,
    Float,
    Double,
    String,
    Struct,
}

#[derive(Debug, Clone)]
enum Step {
    Bytes(usize),
    Varints(usize),
    String,
    Array(Plan),
}

#[derive(Debug, Clone, Default)]
pub struct Plan(Vec<Step>);

impl Plan {
    fn push(&mut self, step: Step) {
        match (self.0.last_mut(), step) {
            (Some(Step::Varints(count)), Step::Varints(more))
            | (Some(Step::Bytes(count)), Step::Bytes(more)) => *count += more,
            (_, step) => self.0.push(step),
        }
    }

    #[inline(always)]
    pub fn skip(&self, cursor: &mut Cursor) -> Decoded<()> {
        for step in &self.0 {
            match step {
                Step::Bytes(count) => drop(cursor.take(*count)?),
                Step::Varints(1) => drop(cursor.varint()?),
                Step::Varints(count) => cursor.skip_varints(*count)?,
                Step::String => cursor.skip_string()?,
                Step::Array(element) => element.skip_array(cursor)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn skip_array(&self, cursor: &mut Cursor) -> Decoded<()> {
        let count = cursor.count()?;
        match self.0[..] {
            [] => Ok(()),
            [Step::Varints(each)] => cursor.skip_varints(each.saturating_mul(count)),
            _ => (0..count).try_for_each(|_| self.skip(cursor)),
        }
    }
}

#[derive(Debug)]
pub struct Field {
    pub name: String,
    /// A position in [`Metadata::types`].
    pub type_index: usize,
    pub pooled: bool,
    pub array: bool,
    /// Nanoseconds in one unit of a time or a timespan; `None` for ticks.
    pub unit_ns: Option<i64>,
    pub plan: Plan,
}

#[derive(Debug)]
pub struct Type {
    pub name: String,
    pub shape: Shape,
    pub fields: Vec<Field>,
    /// `None` if the type holds itself or one that is not declared.
    pub plan: Option<Plan>,
}

#[derive(Debug, Default)]
pub struct Metadata {
    pub types: Vec<Type>,
    by_id: Map<u64, usize>,
}

struct Element {
    name: usize,
    attributes: Vec<(usize, usize)>,
    children: Vec<Element>,
}

/// The element tree with its string table.
struct Document<'a>(Vec<Cow<'a, str>>);

impl Document<'_> {
    fn element(&self, cursor: &mut Cursor, depth: usize) -> Decoded<Element> {
        if depth > MAX_ELEMENT_DEPTH {
            return Err(cursor.damage("the metadata nests too deeply"));
        }
        let index = |cursor: &mut Cursor| match cursor.varint()? as usize {
            index if index < self.0.len() => Ok(index),
            _ => Err(cursor.damage("the metadata names a string that it lacks")),
        };
        let name = index(cursor)?;
        let attributes =
            (0..cursor.count()?).map(|_| Ok((index(cursor)?, index(cursor)?))).collect::<Decoded<_>>()?;
        let children =
            (0..cursor.count()?).map(|_| self.element(cursor, depth + 1)).collect::<Decoded<_>>()?;
        Ok(Element { name, attributes, children })
    }

    fn attribute(&self, element: &Element, key: &str) -> Option<&str> {
        element.attributes.iter().find(|(name, _)| self.0[*name] == key).map(|(_, value)| &*self.0[*value])
    }

    fn id(&self, element: &Element, key: &str) -> Option<u64> {
        self.attribute(element, key)?.parse::<i64>().ok().map(|id| id as u64)
    }

    fn children<'e>(&self, element: &'e Element, name: &str) -> impl Iterator<Item = &'e Element> {
        element.children.iter().filter(move |child| self.0[child.name] == name)
    }

    fn time_unit(&self, field: &Element) -> Option<i64> {
        self.children(field, "annotation").find_map(|annotation| {
            match self.attribute(annotation, "value")? {
                "NANOSECONDS" | "NANOSECONDS_SINCE_EPOCH" => Some(1),
                "MICROSECONDS" => Some(1_000),
                "MILLISECONDS" | "MILLISECONDS_SINCE_EPOCH" => Some(1_000_000),
                "SECONDS" => Some(1_000_000_000),
                _ => None,
            }
        })
    }
}

/// Format 1.0 has the same types under other prefixes.
fn modern_name(name: &str) -> String {
    match (name.strip_prefix("com.oracle.jdk."), name.strip_prefix("com.oracle.jfr.types.")) {
        (Some(event), _) => format!("jdk.{event}"),
        (_, Some(other)) => format!("jdk.types.{other}"),
        _ => name.into(),
    }
}

fn shape_of(name: &str) -> Shape {
    match name {
        "boolean" | "byte" => Shape::Byte,
        "short" | "char" | "int" | "long" => Shape::Varint,
        "float" => Shape::Float,
        "double" => Shape::Double,
        "java.lang.String" => Shape::String,
        _ => Shape::Struct,
    }
}

impl Metadata {
    /// `cursor` stands after the event's size and type.
    pub fn of_event(mut cursor: Cursor) -> Decoded<Arc<Self>> {
        // The chunks of one JDK mostly have the same metadata, which takes longer to parse than to compare.
        static LAST: Mutex<Option<(Vec<u8>, Arc<Metadata>)>> = Mutex::new(None);
        cursor.skip_varints(3)?;
        let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = last().as_ref().filter(|(bytes, _)| bytes == cursor.rest()) {
            return Ok(known.clone());
        }
        let metadata = Arc::new(Self::read(cursor)?);
        *last() = Some((cursor.rest().into(), metadata.clone()));
        Ok(metadata)
    }

    fn read(mut cursor: Cursor) -> Result<Self, Damage> {
        let strings = (0..cursor.count()?).map(|_| match cursor.string()? {
            JfrString::Text(text) => Ok(text),
            _ => Ok("".into()),
        });
        let document = Document(strings.collect::<Decoded<_>>()?);
        let root = document.element(&mut cursor, 0)?;
        let classes: Vec<_> =
            document.children(&root, "metadata").flat_map(|m| document.children(m, "class")).collect();

        let ids =
            classes.iter().enumerate().filter_map(|(index, class)| Some((document.id(class, "id")?, index)));
        let mut metadata = Self { types: Vec::new(), by_id: ids.collect() };
        for class in classes {
            let name = modern_name(document.attribute(class, "name").unwrap_or_default());
            let fields = document.children(class, "field").map(|field| Field {
                name: document.attribute(field, "name").unwrap_or_default().into(),
                type_index: document
                    .id(field, "class")
                    .and_then(|id| metadata.index_of(id))
                    .unwrap_or(usize::MAX),
                pooled: document.attribute(field, "constantPool") == Some("true"),
                array: document.attribute(field, "dimension").is_some_and(|dimension| dimension != "0"),
                unit_ns: document.time_unit(field),
                plan: Plan::default(),
            });
            metadata.types.push(Type { shape: shape_of(&name), fields: fields.collect(), name, plan: None });
        }
        (0..metadata.types.len()).for_each(|index| metadata.plan_type(index));
        Ok(metadata)
    }

    pub fn index_of(&self, id: u64) -> Option<usize> {
        self.by_id.get(&id).copied()
    }

    pub fn index_named(&self, name: &str) -> Option<usize> {
        self.types.iter().position(|candidate| candidate.name == name)
    }

    fn plan_type(&mut self, index: usize) {
        let mut whole = Plan::default();
        if self.plan_value(index, &mut whole, 0, &mut { MAX_PLAN_STEPS }).is_none() {
            return;
        }
        for position in 0..self.types[index].fields.len() {
            let mut plan = Plan::default();
            self.plan_field(&self.types[index].fields[position], &mut plan, 0, &mut { MAX_PLAN_STEPS });
            self.types[index].fields[position].plan = plan;
        }
        self.types[index].plan = Some(whole);
    }

    fn plan_value(&self, index: usize, plan: &mut Plan, depth: usize, budget: &mut usize) -> Option<()> {
        let declared = self.types.get(index).filter(|_| depth < MAX_STRUCT_DEPTH)?;
        match declared.shape {
            Shape::Byte => plan.push(Step::Bytes(1)),
            Shape::Varint => plan.push(Step::Varints(1)),
            Shape::Float => plan.push(Step::Bytes(4)),
            Shape::Double => plan.push(Step::Bytes(8)),
            Shape::String => plan.push(Step::String),
            Shape::Struct => {
                return declared
                    .fields
                    .iter()
                    .try_for_each(|field| self.plan_field(field, plan, depth + 1, budget));
            }
        }
        Some(())
    }

    fn plan_field(&self, field: &Field, plan: &mut Plan, depth: usize, budget: &mut usize) -> Option<()> {
        *budget = budget.checked_sub(1)?;
        let mut element = Plan::default();
        let target = if field.array { &mut element } else { &mut *plan };
        if field.pooled {
            target.push(Step::Varints(1));
        } else {
            self.plan_value(field.type_index, target, depth, budget)?;
        }
        if field.array {
            plan.push(Step::Array(element));
        }
        Some(())
    }
}
