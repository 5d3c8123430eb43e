//! Pairs one thread's begin and end events, and nests its spans.

use crate::formats::input::stacks::{MAX_DEPTH, too_deep};
use crate::model::{FrameId, Map, NodeId, OrderedMap, Set, Time, Tree};

#[derive(Clone, Copy)]
pub struct Span {
    /// The event's position in the file, from 1.
    pub number: usize,
    pub frame: FrameId,
    pub start: Time,
    pub end: Time,
}

pub enum Edge {
    Begin(FrameId),
    /// An end need not be named.
    End(Option<FrameId>),
}

/// Each kind of fault with its count, and the number of the first event that has it.
#[derive(Default)]
pub struct Faults(pub OrderedMap<&'static str, (u64, usize)>);

impl Faults {
    pub fn add(&mut self, what: &'static str, number: usize) {
        self.0.entry(what).or_insert((0, number)).0 += 1;
    }
}

#[derive(Default)]
pub struct Track {
    pub spans: Vec<Span>,
    pub edges: Vec<(Time, usize, Edge)>,
}

impl Track {
    /// When a clock steps back, an end falls just before its begin. Sorted as they are, the begin would stay open for good.
    fn mend_steps_back(&mut self, faults: &mut Faults) {
        if self.edges.is_sorted_by_key(|&(time, ..)| time) {
            return;
        }
        let mut by_time = Vec::from_iter(0..self.edges.len());
        by_time.sort_by_key(|&index| self.edges[index].0);
        let (mut open, mut mended) = (Map::<_, usize>::default(), Set::default());
        for index in by_time {
            match (&self.edges[index], index.checked_sub(1).map(|previous| &self.edges[previous])) {
                _ if mended.contains(&index) => {}
                (&(.., Edge::Begin(frame)), _) => *open.entry(frame).or_default() += 1,
                (&(.., Edge::End(Some(frame))), _) if open.get(&frame).is_some_and(|&count| count > 0) => {
                    *open.entry(frame).or_default() -= 1
                }
                (&(end, number, Edge::End(Some(frame))), Some(&(start, _, Edge::Begin(begun))))
                    if frame == begun && end < start =>
                {
                    faults.add("end events before their begin, whose spans count as empty", number);
                    self.edges[index].0 = start;
                    mended.insert(index - 1);
                }
                _ => {}
            }
        }
    }

    fn pair_edges(&mut self, faults: &mut Faults) {
        self.mend_steps_back(faults);
        self.edges.sort_by_key(|&(time, ..)| time);
        let last_time = self
            .spans
            .iter()
            .map(|span| span.end)
            .chain(self.edges.last().map(|edge| edge.0))
            .max()
            .unwrap_or(0);
        let (mut open, mut open_by_name, mut ends_to_come) =
            (Vec::<Span>::new(), Map::<_, usize>::default(), Map::<_, usize>::default());
        for (.., edge) in &self.edges {
            if let Edge::End(Some(frame)) = edge {
                *ends_to_come.entry(*frame).or_default() += 1;
            }
        }
        let count = |counts: &Map<FrameId, usize>, frame| counts.get(&frame).copied().unwrap_or(0);
        for (time, number, edge) in self.edges.drain(..) {
            let named = match edge {
                Edge::Begin(frame) => {
                    open.push(Span { number, frame, start: time, end: last_time });
                    *open_by_name.entry(frame).or_default() += 1;
                    continue;
                }
                Edge::End(named) => named.inspect(|&frame| *ends_to_come.entry(frame).or_default() -= 1),
            };
            let closed = match (named, open.last()) {
                (None, Some(top)) => top.frame,
                (Some(frame), _) if count(&open_by_name, frame) > 0 => frame,
                // The innermost span gets no end of its own name, so this one is meant for it.
                (Some(_), Some(top)) if count(&ends_to_come, top.frame) == 0 => {
                    faults.add("end events that closed a span of another name", number);
                    top.frame
                }
                _ => {
                    faults.add(
                        "end events that were ignored because no span of theirs is open at their time",
                        number,
                    );
                    continue;
                }
            };
            while let Some(span) = open.pop() {
                self.spans.push(Span { end: time, ..span });
                *open_by_name.entry(span.frame).or_default() -= 1;
                if span.frame == closed {
                    break;
                }
                faults.add("spans that were ended with the span around them", span.number);
            }
        }
        open.iter().for_each(|span| {
            faults.add("spans that never end, and count up to their thread's last event", span.number)
        });
        self.spans.append(&mut open);
    }

    /// Each calling context's own time and its calls.
    pub fn nest(
        mut self,
        tree: &mut Tree,
        faults: &mut Faults,
    ) -> Result<OrderedMap<NodeId, [Time; 2]>, String> {
        self.pair_edges(faults);
        // Of spans that start together the longer is outside, and of equal ones the first in the file.
        self.spans.sort_unstable_by_key(|span| (span.start, std::cmp::Reverse(span.end), span.number));
        let (mut costs, mut open) = (OrderedMap::<_, [Time; 2]>::default(), Vec::<(Time, NodeId)>::new());
        for Span { number, frame, start, end } in self.spans {
            while open.pop_if(|(ends, _)| *ends <= start).is_some() {}
            let (limit, parent) = open.last().copied().unwrap_or((Time::MAX, NodeId::ROOT));
            if open.len() == MAX_DEPTH {
                return Err(format!("event {number}: {}", too_deep()));
            } else if end > limit {
                faults.add("spans that outlast the span around them, and were cut at its end", number);
            }
            let (node, end) = (tree.child(parent, frame), end.min(limit));
            let [time, calls] = costs.entry(node).or_default();
            (*time, *calls) = (*time + (end - start), *calls + 1);
            costs.entry(parent).and_modify(|[time, _]| *time -= end - start);
            open.push((end, node));
        }
        Ok(costs)
    }
}
