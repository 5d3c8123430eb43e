//! pprof's protocol buffer.

mod messages;
mod pruning;
mod tables;
mod write;

use std::borrow::Cow;
use std::num::NonZeroU32;

pub use write::{rounds, write};

use self::messages::{Location, ValueType};
use self::pruning::Pruning;
use self::tables::{LOCATION, SAMPLE, Tables};
use crate::formats::input::demangle::demangle;
use crate::formats::input::stacks::{MAX_DEPTH, too_deep};
use crate::formats::{Problem, Source};
use crate::model::{
    Execution, Frame, FrameId, FunctionId, Map, Metric, Needs, NodeId, Process, Run, Sample, Sampler, Series,
    Symbols, Unit, base_name, measures,
};

/// One byte can name a location with any number of inlined frames, or a string of any length.
const MAX_EXPANSION: usize = 100;
const MAX_CONTEXTS_A_BYTE: usize = 4;
/// For those two limits, a smaller file counts as this large.
const SMALLEST_COUNTED_BYTES: usize = 1 << 20;

const LEGACY_TEXT_STARTS: [&str; 7] = [
    "heap profile:",
    "heap_v2/",
    "--- heapz",
    "--- threadz",
    "--- contention",
    "goroutine profile:",
    "--- mutex:",
];

/// The format has no magic number, so its first fields must all be those of a profile.
pub fn recognises(mut head: &[u8]) -> bool {
    let (is_binary, mut fields) = (head.iter().take(256).any(|&byte| byte < b'\t'), 0);
    while let ([key, rest @ ..], ..64) = (head, fields) {
        head = rest;
        let Ok(value) = prost::encoding::decode_varint(&mut head) else { break };
        match (key >> 3, key & 7) {
            (1..=6 | 11 | 13, 2) => head = head.get(value as usize..).unwrap_or_default(),
            (7..=10 | 12..=15, 0) => {}
            _ => return false,
        }
        fields += 1;
    }
    is_binary && fields >= 2
}

/// gperftools' binary layout begins with the words 0 and 3, of four or eight bytes in either order.
pub fn recognises_legacy(head: &[u8]) -> bool {
    let starts_with_words = |size: usize| {
        head.get(..2 * size).is_some_and(|words| {
            words.iter().map(|&byte| u32::from(byte)).sum::<u32>() == 3
                && (words[size] == 3 || words[2 * size - 1] == 3)
        })
    };
    starts_with_words(4)
        || starts_with_words(8)
        || LEGACY_TEXT_STARTS.iter().any(|start| head.starts_with(start.as_bytes()))
}

pub fn refuse_legacy(_: Source, _: Needs) -> Result<Run, Problem> {
    Err(Problem::Whole("this is one of pprof's legacy formats; convert it with `go tool pprof -proto [PROGRAM] FILE > profile.pb.gz`".into()))
}

fn damaged(cause: impl std::fmt::Display) -> Problem {
    Problem::Whole(format!("the pprof profile is cut short or damaged: {cause}"))
}

struct Reader<'p> {
    tables: &'p Tables<'p>,
    interned: Map<(u64, u64), FunctionId>,
    needs: Needs,
    /// How many more frames of stacks and bytes of names may be gone through.
    allowance: usize,
}

impl<'p> Reader<'p> {
    fn spend(&mut self, amount: usize) -> Result<(), Problem> {
        self.allowance = self.allowance.checked_sub(amount).ok_or_else(|| {
            Problem::Whole(format!(
                "spelled out, its stacks and names are over {MAX_EXPANSION} times its size, which is the limit"
            ))
        })?;
        Ok(())
    }

    fn text(&mut self, index: u64) -> Result<Cow<'p, str>, Problem> {
        let text = self.tables.text(index)?;
        self.spend(text.len()).map(|()| text)
    }

    /// With the factor that turns its values into its unit.
    fn metric(&mut self, kind: &ValueType, is_default: bool) -> Result<(Metric, f64), Problem> {
        let name = self.text(kind.name)?;
        let counts_things =
            ["object", "contention", "goroutine", "thread", "alloc"].iter().any(|thing| name.contains(thing));
        let spelled = self.text(kind.unit)?.to_lowercase();
        let singular = spelled.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(&spelled);
        let (unit, scale) = match singular {
            "count" if name == measures::CALLS => (Unit::Calls, 1.0),
            "count" | "sample" if !counts_things => (Unit::Samples, 1.0),
            "nanosecond" | "ns" => (Unit::Nanoseconds, 1.0),
            "microsecond" | "us" | "μs" | "µs" => (Unit::Nanoseconds, 1e3),
            "millisecond" | "ms" => (Unit::Nanoseconds, 1e6),
            "second" | "sec" | "s" => (Unit::Nanoseconds, 1e9),
            "minute" | "min" => (Unit::Nanoseconds, 60e9),
            "hour" | "hr" => (Unit::Nanoseconds, 3600e9),
            // pprof's sizes are powers of 1,024.
            "byte" | "b" => (Unit::Bytes, 1.0),
            "kilobyte" | "kbyte" | "kb" => (Unit::Bytes, 1024.0),
            "megabyte" | "mbyte" | "mb" => (Unit::Bytes, 1024f64.powi(2)),
            "gigabyte" | "gbyte" | "gb" => (Unit::Bytes, 1024f64.powi(3)),
            "terabyte" | "tbyte" | "tb" => (Unit::Bytes, 1024f64.powi(4)),
            _ => (Unit::Unknown, 1.0),
        };
        Ok((Metric { name: name.into(), unit, rank: u32::from(!is_default) }, scale))
    }

    fn function(
        &mut self,
        id: u64,
        module: Option<&str>,
        symbols: &mut Symbols,
    ) -> Result<FunctionId, Problem> {
        let function =
            self.tables.functions.get(&id).ok_or_else(|| damaged(format!("function {id} is missing")))?;
        let (name, system_name) = (self.text(function.name)?, self.text(function.system_name)?);
        let is_descriptor =
            |rest: &&str| rest.starts_with('(') && !rest.ends_with(')') && !rest.contains([' ', ',']);
        Ok(match system_name.strip_prefix(&*name).filter(is_descriptor) {
            Some(descriptor) => symbols.jvm_method(&name, descriptor),
            None => symbols.named(&demangle(if name.is_empty() { &system_name } else { &name }), module),
        })
    }

    /// The outermost first.
    fn frames(&mut self, location: &Location, symbols: &mut Symbols) -> Result<Vec<FrameId>, Problem> {
        let module = self
            .tables
            .modules
            .get(&location.mapping)
            .map(|&file| self.text(file))
            .transpose()?
            .filter(|file| !file.is_empty());
        if location.lines.is_empty() {
            let function = symbols
                .named(&format!("[{}]", module.as_deref().map_or("unknown", base_name)), module.as_deref());
            return Ok(vec![symbols.intern_frame(Frame::of(function))]);
        }
        let mut frames = Vec::new();
        for line in location.lines.iter().rev() {
            let function = match self.interned.get(&(line.function, location.mapping)) {
                Some(&known) => known,
                None => self.function(line.function, module.as_deref(), symbols)?,
            };
            self.interned.insert((line.function, location.mapping), function);
            let mut frame = Frame::of(function);
            if self.needs.frame_detail {
                frame.line = u32::try_from(line.number).ok().and_then(NonZeroU32::new);
                frame.execution = if frames.is_empty() { Execution::Unknown } else { Execution::Inlined };
            }
            frames.push(symbols.intern_frame(frame));
        }
        Ok(frames)
    }
}

pub fn read(source: Source, needs: Needs) -> Result<Run, Problem> {
    let bytes = source.read_whole()?;
    let tables = Tables::read(&bytes)?;
    let size = bytes.len().max(SMALLEST_COUNTED_BYTES);
    let mut reader =
        Reader { tables: &tables, interned: Map::default(), needs, allowance: size * MAX_EXPANSION };
    let (mut run, kinds) = (Run::default(), &tables.kinds);
    // As in pprof, the last is the default unless one is named.
    let named = kinds.iter().position(|kind| kind.name == tables.default_kind && kind.name != 0);
    let default = named.or(kinds.len().checked_sub(1)).ok_or_else(|| damaged("it names no kind of value"))?;
    let metrics = kinds
        .iter()
        .enumerate()
        .map(|(index, kind)| reader.metric(kind, index == default))
        .collect::<Result<Vec<_>, _>>()?;
    let (mut frames, mut frames_at) = (Vec::new(), Map::default());
    tables.for_each(LOCATION, |location: &Location| {
        let start = frames.len() as u32;
        frames.extend(reader.frames(location, &mut run.symbols)?);
        frames_at.insert(location.id, start..frames.len() as u32);
        Ok(())
    })?;

    let (pruning, symbols) = (Pruning::of(&tables, &mut run)?, &run.symbols);
    let is_dropped =
        Vec::from_iter(symbols.function_ids().map(|function| pruning.drops(symbols.name(function))));

    let (mut series, mut index) = (vec![Series::new(Sampler::Unknown); metrics.len()], 0);
    tables.for_each(SAMPLE, |sample: &messages::Sample| {
        if sample.values.len() != metrics.len() {
            return Err(damaged(format!(
                "sample {index} has {} values for {} kinds",
                sample.values.len(),
                metrics.len()
            )));
        }
        let (mut node, mut depth) =
            (if sample.locations.is_empty() { run.placeholder_node("<no stack>") } else { NodeId::ROOT }, 0);
        // As in pprof, nothing is dropped above the first frame that stays.
        let mut has_kept = false;
        'stack: for id in sample.locations.iter().rev() {
            let at = frames_at
                .get(id)
                .ok_or_else(|| damaged(format!("location {id} of sample {index} is missing")))?;
            depth += at.len();
            if depth > MAX_DEPTH {
                return Err(Problem::Whole(format!("sample {index}: {}", too_deep())));
            }
            for &frame in &frames[at.start as usize..at.end as usize] {
                match is_dropped[run.symbols.frame(frame).function.index()] {
                    true if has_kept => break 'stack,
                    true => {}
                    false => has_kept = true,
                }
                node = run.tree.child(node, frame);
            }
        }
        reader.spend(depth)?;
        if run.tree.size() > size * MAX_CONTEXTS_A_BYTE {
            return Err(Problem::Whole(format!(
                "it has over {MAX_CONTEXTS_A_BYTE} calling contexts for each of its bytes, which is the limit"
            )));
        }
        for ((series, &value), (_, scale)) in series.iter_mut().zip(&sample.values).zip(&metrics) {
            series.samples.extend((value != 0).then_some(Sample::of(node, value as f64 * scale)));
        }
        index += 1;
        Ok(())
    })?;
    if series.iter().flat_map(|series| &series.samples).any(|sample| sample.value < 0.0) {
        run.warn("it has negative values, as a difference of two profiles does. Shares in `top` and `tree` are of the sum of absolute values; pictures and the page cannot show them, so give both profiles to `hotseam diff`");
    }
    let main_module =
        tables.main_module.map(|file| tables.text(file)).transpose()?.filter(|file| !file.is_empty());
    let series = metrics
        .into_iter()
        .zip(series)
        .map(|((metric, _), series)| (run.intern_metric(metric), series))
        .collect();
    run.processes.push(Process {
        series,

        ..Process::other(main_module.as_deref().map_or("pprof profile", base_name))
    });
    Ok(run)
}
