use std::io::{self, Write};

use flate2::write::GzEncoder;
use prost::Message;

use super::messages::{Function, Line, Location, Profile, Sample, ValueType};
use crate::formats::input::stacks::{OwnCosts, Stacks};
use crate::model::{OrderedSet, Symbols, Unit};

/// The format holds whole numbers, so times are written in their smallest unit.
fn unit_and_scale(unit: Unit) -> (&'static str, f64) {
    match unit {
        Unit::Samples | Unit::Calls => ("count", 1.0),
        Unit::Nanoseconds => ("nanoseconds", 1.0),
        Unit::Microseconds => ("nanoseconds", 1e3),
        Unit::Seconds => ("nanoseconds", 1e9),
        Unit::Bytes => ("bytes", 1.0),
        Unit::Unknown => ("", 1.0),
    }
}

/// Whether writing the measure rounds its values by more than a nanosecond.
pub fn rounds(measure: &OwnCosts) -> bool {
    unit_and_scale(measure.unit).0 != "nanoseconds" && measure.own.iter().any(|cost| cost.fract() != 0.0)
}

pub fn write(stacks: &Stacks, symbols: &Symbols, out: &mut dyn Write) -> io::Result<()> {
    let (mut profile, mut strings) = (Profile::default(), OrderedSet::from_iter([String::new()]));
    let mut string = |text: &str| strings.insert_full(text.into()).0 as u64;
    for measure in &stacks.measures {
        profile
            .sample_types
            .push(ValueType { name: string(&measure.name), unit: string(unit_and_scale(measure.unit).0) });
    }
    profile.default_sample_type = profile.sample_types.first().map_or(0, |main| main.name);
    for (id, &function) in (1..).zip(&stacks.functions) {
        let name = symbols.name(function);
        // pprof strips what looks like parameters from a name that equals its system name.
        let system_name =
            symbols.descriptor(function).map_or(0, |descriptor| string(&format!("{name}{descriptor}")));
        profile.functions.push(Function { id, name: string(name), system_name });
        profile.locations.push(Location { id, mapping: 0, lines: vec![Line { function: id, number: 0 }] });
    }
    profile.strings = strings.into_iter().map(String::into_bytes).collect();

    // Messages written one after another merge, so the samples need not be held. The strings come last: a cut shows.
    let mut packer = io::BufWriter::new(GzEncoder::new(out, flate2::Compression::fast()));
    stacks.for_each(|frames, _, node| {
        let locations = frames.iter().rev().map(|&frame| u64::from(frame) + 1).collect();
        let values = stacks
            .measures
            .iter()
            .map(|measure| (measure.own[node] * unit_and_scale(measure.unit).1).round() as i64)
            .collect();
        packer.write_all(
            &Profile { samples: vec![Sample { locations, values }], ..Profile::default() }.encode_to_vec(),
        )
    })?;
    packer.write_all(&profile.encode_to_vec())?;
    packer.into_inner()?.finish().map(drop)
}
