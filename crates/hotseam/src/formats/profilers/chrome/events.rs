//! The events of a trace, read one by one so that a file that is cut keeps its whole ones.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::model::{Map, OrderedMap, Time};

/// Its process and its own id.
pub type ThreadKey<'j> = (Cow<'j, str>, Cow<'j, str>);

#[derive(Deserialize)]
pub struct Event<'j> {
    #[serde(borrow, default, rename = "ph")]
    pub phase: Cow<'j, str>,
    #[serde(borrow, default)]
    name: Loose<'j>,
    #[serde(borrow, default)]
    pub pid: Loose<'j>,
    #[serde(borrow, default)]
    tid: Loose<'j>,
    #[serde(borrow, default)]
    pub ts: Loose<'j>,
    #[serde(borrow, default)]
    pub dur: Loose<'j>,
    #[serde(borrow, default)]
    pub tdur: Loose<'j>,
    #[serde(borrow, default)]
    args: Loose<'j>,
    #[serde(borrow, default)]
    pub cat: Loose<'j>,
    #[serde(borrow, default)]
    id: Loose<'j>,
    #[serde(borrow, default)]
    id2: Loose<'j>,
    #[serde(borrow, default)]
    pub scope: Loose<'j>,
    /// Of a sample: its innermost entry of `stackFrames`.
    #[serde(borrow, default)]
    pub sf: Loose<'j>,
    #[serde(borrow, default)]
    pub weight: Loose<'j>,
}

#[derive(Deserialize)]
pub struct StackFrame<'j> {
    #[serde(borrow, default)]
    pub name: Loose<'j>,
    #[serde(borrow, default)]
    pub parent: Loose<'j>,
}

/// What an object has beside its events.
#[derive(Default)]
pub struct Listed<'j> {
    pub samples: Vec<Event<'j>>,
    pub stack_frames: OrderedMap<String, StackFrame<'j>>,
}

/// Writers differ in what they quote, so a value is kept as it stands.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Loose<'j>(#[serde(borrow)] Option<&'j RawValue>);

impl<'j> Loose<'j> {
    pub fn text(&self) -> Cow<'j, str> {
        let raw = self.0.map_or("", RawValue::get);
        if raw.contains('\\') {
            serde_json::from_str::<String>(raw).map_or(raw.into(), Cow::Owned)
        } else {
            raw.trim_matches('"').into()
        }
    }

    /// From microseconds. The whole part is scaled apart, since times since 1970 use all the digits of a float.
    pub fn nanoseconds(&self) -> Option<Time> {
        let text = self.text();
        let text = if text.contains(',') { text.replace(',', ".").into() } else { text };
        let (whole, fraction) = match text.find('.').filter(|_| !text.contains(['e', 'E', '-'])) {
            Some(point) => (text[..point].parse().ok()?, text[point..].parse().ok()?),
            None => text.parse().map(|number: f64| (number.trunc(), number.fract())).ok()?,
        };
        (f64::abs(whole) < 4e15).then(|| whole as Time * 1000 + f64::round(fraction * 1e3) as Time)
    }
}

impl<'j> Event<'j> {
    pub fn name(&self) -> Cow<'j, str> {
        self.name.text()
    }

    pub fn thread(&self) -> ThreadKey<'j> {
        (self.pid.text(), self.tid.text())
    }

    /// What ties an async span's events together, and whether it holds across processes.
    pub fn id(&self) -> (String, bool) {
        let scoped = self.id2.0.and_then(|id| serde_json::from_str::<Map<String, Loose>>(id.get()).ok());
        match scoped.into_iter().flatten().next() {
            Some((scope, id)) => (id.text().into(), scope == "global"),
            None => (self.id.text().into(), false),
        }
    }

    pub fn arguments<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.args.0.map_or("{}", RawValue::get)).ok()
    }

    /// What a metadata event calls its thread or process.
    pub fn given_name(&self) -> Option<String> {
        self.arguments::<serde_json::Value>()?["name"].as_str().map(String::from)
    }
}

/// Reads a list of events, or an object that has one.
pub struct Trace<'a, 'j> {
    pub add: &'a mut dyn FnMut(Event<'j>),
    pub listed: &'a mut Listed<'j>,
}

impl<'j> DeserializeSeed<'j> for Trace<'_, 'j> {
    type Value = ();

    fn deserialize<D: Deserializer<'j>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'j> Visitor<'j> for Trace<'_, 'j> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of trace events")
    }

    fn visit_seq<A: SeqAccess<'j>>(self, mut events: A) -> Result<(), A::Error> {
        while let Some(event) = events.next_element()? {
            (self.add)(event);
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'j>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(key) = fields.next_key::<String>()? {
            match &*key {
                "traceEvents" => fields.next_value_seed(Trace { add: self.add, listed: self.listed })?,
                "samples" => self.listed.samples = fields.next_value::<Option<_>>()?.unwrap_or_default(),
                "stackFrames" => {
                    self.listed.stack_frames = fields.next_value::<Option<_>>()?.unwrap_or_default()
                }
                _ => drop(fields.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}
