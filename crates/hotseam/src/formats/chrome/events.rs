//! The events of a trace, read one by one so that a file that is cut keeps its whole ones.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::model::Time;

#[derive(Deserialize)]
pub struct Event<'j> {
    #[serde(borrow, default, rename = "ph")]
    pub phase: Cow<'j, str>,
    #[serde(borrow, default)]
    name: Loose<'j>,
    #[serde(borrow, default)]
    pub pid: Loose<'j>,
    #[serde(borrow, default)]
    pub tid: Loose<'j>,
    #[serde(borrow, default)]
    pub ts: Loose<'j>,
    #[serde(borrow, default)]
    pub dur: Loose<'j>,
    #[serde(borrow, default)]
    pub tdur: Loose<'j>,
    #[serde(borrow, default)]
    args: Loose<'j>,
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

    /// What a metadata event calls its thread or process.
    pub fn given_name(&self) -> Option<String> {
        serde_json::from_str::<serde_json::Value>(self.args.0?.get()).ok()?["name"].as_str().map(String::from)
    }
}

/// Reads a list of events, or an object that has one.
pub struct Trace<'a, 'j> {
    pub add: &'a mut dyn FnMut(Event<'j>),
    pub has_samples: &'a mut bool,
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
                "traceEvents" => {
                    fields.next_value_seed(Trace { add: self.add, has_samples: self.has_samples })?
                }
                "samples" => {
                    *self.has_samples |= fields
                        .next_value::<Option<Vec<IgnoredAny>>>()?
                        .is_some_and(|samples| !samples.is_empty())
                }
                _ => drop(fields.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}
