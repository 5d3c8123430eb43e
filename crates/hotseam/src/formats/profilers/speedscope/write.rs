//! One sampled profile.

use std::io::{self, Write};

use serde_json::json;

use crate::formats::input::stacks::Stacks;
use crate::model::{Symbols, Unit};

pub fn write(stacks: &Stacks, symbols: &Symbols, out: &mut dyn Write) -> io::Result<()> {
    let measure = &stacks.measures[0];
    let unit = if matches!(measure.unit, Unit::Samples | Unit::Calls | Unit::Unknown) {
        "none"
    } else {
        measure.unit.name()
    };
    let frames = json!(Vec::from_iter(
        stacks.functions.iter().map(|&function| json!({ "name": symbols.name(function) }))
    ));
    write!(
        out,
        r#"{{"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"hotseam","shared":{{"frames":{frames}}},"#
    )?;
    write!(
        out,
        r#""profiles":[{{"type":"sampled","name":{},"unit":"{unit}","metricUnit":"{}","samples":["#,
        json!(measure.name),
        measure.unit.name()
    )?;
    let mut weights = Vec::new();
    stacks.for_each(|frames, _, node| {
        out.write_all(if weights.is_empty() { b"\n" } else { b",\n" })?;
        weights.push(measure.own[node]);
        Ok(serde_json::to_writer(&mut *out, frames)?)
    })?;
    writeln!(
        out,
        r#"],"weights":{},"startValue":0,"endValue":{}}}]}}"#,
        json!(weights),
        json!(weights.iter().sum::<f64>())
    )
}
