//! Folded stacks: the frames of a stack, outermost first and joined by `;`, and then its cost.

mod write;

pub use write::write;

use crate::formats::input::demangle::demangle;
use crate::formats::input::lines::{self, LineOutcome, Refusal, Tally};
use crate::formats::input::numbers;
use crate::formats::input::stacks::{MAX_DEPTH, too_deep};
use crate::formats::{Problem, Source};
use crate::model::{
    Execution, Frame, FrameId, Map, Metric, Needs, NodeId, OrderedMap, Process, Run, Sample, Sampler, Series,
    Set, Unit, measures,
};

/// async-profiler's marks, and the flame graph scripts'.
const SUFFIXES: [(&str, Execution); 5] = [
    ("_[j]", Execution::Compiled),
    ("_[i]", Execution::Inlined),
    ("_[k]", Execution::Kernel),
    ("_[0]", Execution::Interpreted),
    ("_[1]", Execution::C1),
];
/// The format has no unit. Most stacks of a sampled profile are seen a few times, and weights such as nanoseconds are large.
const LARGE_FOR_A_COUNT: f64 = 1000.0;

fn is_comment(line: &str) -> bool {
    line.starts_with("# ") || line.starts_with("//") || line == "#"
}

fn split_cost(line: &str) -> Option<(&str, &str)> {
    let (stack, cost) = line.rsplit_once([' ', '\t'])?;
    let stack = stack.trim_ascii_end();
    (!stack.ends_with(':') && numbers::parse(cost).map_or(true, |cost| cost.is_some()))
        .then_some((stack, cost))
}

/// `Exit code 0` has the shape of a stack of one frame.
fn may_be_prose(stack: &str) -> bool {
    stack.contains(' ')
        && !stack.ends_with([')', ']', '>'])
        && stack.split(';').skip(1).all(|frame| frame.starts_with(' '))
}

/// A header without a cost, and as many cells in every row.
fn is_table(lines: &[&str]) -> bool {
    let cells = |line: &&str| line.matches(';').count();
    lines.split_first().is_some_and(|(header, rows)| {
        split_cost(header).is_none()
            && cells(header) > 0
            && !rows.is_empty()
            && rows.iter().take(20).all(|row| cells(row) == cells(header))
    })
}

pub fn recognises(head: &[u8]) -> bool {
    const CONVINCING_STACKS: usize = 3;
    let text = String::from_utf8_lossy(head);
    let lines: Vec<_> =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !is_comment(line)).collect();
    let is_stack = |line: &&&str| {
        split_cost(line).is_some_and(|(stack, _)| {
            !may_be_prose(stack) && stack.contains(char::is_alphabetic) && !stack.ends_with([';', ','])
        })
    };
    match lines.iter().position(|line| line.contains(';') && is_stack(&line)) {
        Some(first) => {
            let stacks = lines[first..].iter().filter(is_stack).count();
            let other_output_above = if stacks >= CONVINCING_STACKS { first } else { 0 };
            // A script's stacks mostly have one frame.
            let is_mostly_stacks = 3 * lines.iter().filter(is_stack).count() >= 2 * lines.len();
            (is_mostly_stacks || 3 * stacks >= lines.len() - other_output_above) && !is_table(&lines)
        }
        // One stack can be longer than the head.
        None if lines.split_last().is_some_and(|(last, above)| {
            last.matches(';').count() > 100 && above.iter().all(|line| split_cost(line).is_some())
        }) =>
        {
            !text.contains("; ")
        }
        None => {
            lines.iter().any(|line| is_stack(&line))
                && lines.iter().all(|line| split_cost(line).is_some_and(|(stack, _)| !stack.contains('\t')))
        }
    }
}

#[derive(Default)]
struct Segment {
    run: Run,
    /// Stacks that may be other output, with their costs.
    doubtful: Vec<(String, f64)>,
    /// How many costs could be counts of samples, and how many could not.
    votes: [usize; 2],
    has_fractions: bool,
}

fn frame(run: &mut Run, text: &str, needs: Needs) -> FrameId {
    let marked =
        SUFFIXES.iter().find_map(|&(suffix, execution)| Some((text.strip_suffix(suffix)?, execution)));
    let (name, execution) = marked.unwrap_or((text, Execution::Unknown));
    let function = run.symbols.named(&demangle(name), None);
    run.symbols.intern_frame(Frame {
        execution: if needs.frame_detail { execution } else { Execution::Unknown },
        ..Frame::of(function)
    })
}

fn parse(text: &str, needs: Needs) -> Result<(Segment, Tally), Refusal> {
    let (mut segment, mut series, mut frames) =
        (Segment::default(), Series::new(Sampler::Unknown), Map::default());
    let tally = lines::read_lines(text, |line| {
        if is_comment(line) {
            return LineOutcome::Read;
        }
        let Some((stack, cost)) = split_cost(line) else { return LineOutcome::Skipped };
        let value = match numbers::parse(cost) {
            Ok(Some(value @ 0.0..1e100)) => value,
            Err(ambiguous) if !may_be_prose(stack) => return LineOutcome::Refused(ambiguous.explain(cost)),
            _ => return LineOutcome::Skipped,
        };
        if may_be_prose(stack) {
            segment.doubtful.push((stack.into(), value));
            return LineOutcome::Read;
        }
        let mut node = NodeId::ROOT;
        for (depth, text) in stack.split(';').enumerate() {
            if depth == MAX_DEPTH {
                return LineOutcome::Refused(too_deep());
            }
            let frame = *frames.entry(text).or_insert_with(|| frame(&mut segment.run, text, needs));
            node = segment.run.tree.child(node, frame);
        }
        segment.votes[usize::from(value >= LARGE_FOR_A_COUNT)] += 1;
        segment.has_fractions |= value.fract() != 0.0;
        series.samples.push(Sample::of(node, value));
        LineOutcome::Read
    })?;
    let metric =
        segment.run.intern_metric(Metric { name: measures::SAMPLES.into(), unit: Unit::Samples, rank: 0 });
    segment.run.processes.push(Process {
        series: OrderedMap::from_iter([(metric, series)]),

        ..Process::other("folded stacks")
    });
    Ok((segment, tally))
}

pub fn read(source: Source, needs: Needs) -> Result<Run, Problem> {
    let head = lines::plain_text(source.head());
    let mut stacks = head.lines().filter_map(|line| split_cost(line.trim())).peekable();
    if stacks.peek().is_some()
        && stacks.all(|(stack, _)| split_cost(stack).is_some_and(|(_, cost)| cost.parse::<u64>().is_ok()))
    {
        return Err(Problem::Whole(
            "each stack has two costs, as in a differential file; give the two profiles to `hotseam diff`"
                .into(),
        ));
    }
    let mut whole = Segment::default();
    let merge = |segment: Segment| {
        whole.run.absorb(segment.run, |_, _| Some(0));
        whole.doubtful.extend(segment.doubtful);
        whole.votes = [0, 1].map(|side| whole.votes[side] + segment.votes[side]);
        whole.has_fractions |= segment.has_fractions;
    };
    let tally = lines::in_parallel(source, lines::last_line_start, |text| parse(text, needs), merge)?;
    let Segment { mut run, doubtful, votes: [small, large], has_fractions } = whole;
    add_doubtful(&mut run, doubtful, tally.skipped > 0, needs);
    if run.tree.nodes().next().is_none() && tally.failure.is_none() {
        return Err(crate::formats::foreign());
    }
    if has_fractions || large > small {
        run.metrics
            .iter_mut()
            .for_each(|metric| (metric.name, metric.unit) = ("weight".into(), Unit::Unknown));
    }
    tally.report(&mut run);
    Ok(run)
}

/// A doubtful line is a stack if its frame starts another stack, or if the file has no other output.
fn add_doubtful(run: &mut Run, doubtful: Vec<(String, f64)>, has_other_output: bool, needs: Needs) {
    let roots: Set<_> = run
        .tree
        .nodes()
        .filter(|&node| run.tree.parent(node) == NodeId::ROOT)
        .map(|node| run.frame(node).function)
        .collect();
    let (mut unsure, mut samples) = (Vec::new(), Vec::new());
    for (stack, value) in doubtful {
        let frames: Vec<_> = stack.split(';').take(MAX_DEPTH).map(|text| frame(run, text, needs)).collect();
        let is_known = roots.contains(&run.symbols.frame(frames[0]).function);
        if is_known || !has_other_output {
            let node = frames.into_iter().fold(NodeId::ROOT, |node, frame| run.tree.child(node, frame));
            samples.push(Sample::of(node, value));
        }
        unsure.extend((!is_known).then_some(stack));
    }
    run.processes
        .iter_mut()
        .flat_map(|process| process.series.values_mut())
        .for_each(|series| series.samples.append(&mut samples));
    if let Some(first) = unsure.first() {
        let fate = if has_other_output { "skipped" } else { "read as stacks" };
        run.count_loss(
            unsure.len() as u64,
            &format!("lines such as \"{first} …\" that may be stacks or other output, and were {fate}"),
        );
    }
}
