//! What the page is given. Rust decides what a row is; the page only adds up samples for a thread or a window.

mod activity;
mod changes;
mod codes;
mod measures;

use serde::Serialize;

use self::activity::{Activity, activity};
pub use self::changes::Changes;
use self::codes::Code;
use self::measures::{FinishedTables, PageMetric};
use crate::analysis::answers::flame::{self, RanAs};

use crate::analysis::answers::report::Report;
use crate::analysis::facts::codegen::{Codegen, codegen};
use crate::analysis::facts::jit::methods::{self, MethodRow};
use crate::analysis::facts::jit::{self, story};
use crate::analysis::facts::workers::{Workers, workers};
use crate::analysis::views::{self, columns};
use crate::model::{FunctionId, MILLISECOND, Map, OrderedMap, OrderedSet, Run, SECOND, State};

/// Methods that get their history and call sites, beside those of the findings.
const STORIES: usize = 300;
const MOST_STORY_ITEMS: usize = 150;
const MOST_LOOPS: usize = 60;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[cfg_attr(test, ts(rename = "Data"))]
pub struct Page<'a> {
    pub report: &'a Report,
    pub changes: Option<Changes<'a>>,
    pub warnings: Vec<String>,
    pub codes: Vec<Code>,
    /// For each scope in pre-order: its number of descendants, its code, and how it ran.
    #[serde(skip)]
    pub scopes: [Vec<u32>; 3],
    pub ran_as_names: [RanAs; RanAs::ALL.len()],
    pub flat_by_statements: bool,
    #[cfg_attr(test, ts(as = "Vec<String>"))]
    pub threads: OrderedSet<String>,
    pub measures: Vec<PageMetric>,
    pub finished: Option<FinishedTables>,
    pub duration_ms: Option<i64>,
    /// With what each means.
    pub states: Vec<(State, &'static str)>,
    pub activity: Activity,
    /// A block of their own, which is read only when a method is chosen. Their events are on the timeline's clock.
    #[serde(skip)]
    pub methods: Vec<MethodRow>,
    pub workers: Workers,
    /// Of each loop, where it is on the timeline's clock.
    pub loop_starts_ms: Vec<Option<f64>>,
    pub loops_left_out: usize,
    pub codegen: Option<Codegen>,

    /// By [`Code::source`].
    #[cfg_attr(test, ts(type = "Record<string, string>"))]
    pub sources: OrderedMap<String, String>,
}

pub fn page<'a>(run: &mut Run, report: &'a Report) -> Page<'a> {
    let (scopes, placement) = if run.stored.is_some() {
        views::scopes_of(run, true)
    } else {
        let (scopes, placement) = views::from_samples(run, false);
        (scopes, Some(placement))
    };
    let (run, mut threads) = (&*run, OrderedSet::default());
    let processes = jit::join(run);
    let main = columns::main(&scopes, None).ok().flatten();
    let (mut codes, code_of) = codes::codes(&scopes, run);
    let ran_as = flame::ran_as(&scopes, placement.as_ref(), &processes);
    let measures = match &placement {
        Some(placement) => measures::sampled(run, &processes, placement, &mut threads),
        None => {
            let mut stored = measures::stored(&scopes, main, &mut threads);
            stored.extend(
                measures::traced(&scopes, &mut threads)
                    .filter(|traced| stored.iter().all(|one| one.name != traced.name)),
            );
            stored
        }
    };

    let span = if placement.is_some() { run.span() } else { scopes.traced_span() };
    let shown: OrderedSet<FunctionId> = scopes.all().iter().filter_map(|scope| scope.function).collect();
    let mut methods = methods::methods(run, &processes, |function| shown.contains(&function), 0).methods;
    let of_findings = report.findings.iter().filter_map(|finding| finding.function);
    let mut stories =
        story::stories(&processes, methods.iter().take(STORIES).map(|row| row.function).chain(of_findings));
    for row in &mut methods {
        row.story = stories.swap_remove(&row.function).map(|story| story.cut_to(MOST_STORY_ITEMS));
        for event in row.story.iter_mut().flat_map(|story| &mut story.history) {
            event.seconds =
                event.time.zip(span).map(|(time, (start, _))| (time - start) as f64 / 1e9).or(event.seconds);
        }
    }
    let line_of: Map<_, _> = methods.iter().map(|row| row.function).zip(0..).collect();
    codes
        .iter_mut()
        .for_each(|code| code.method = code.function.and_then(|function| line_of.get(&function).copied()));

    let mut workers = workers(run, &report.processes);
    let loops_left_out = workers.loops.len().saturating_sub(MOST_LOOPS);
    workers.loops.sort_by(|a, b| b.idle_ms.unwrap_or(0.0).total_cmp(&a.idle_ms.unwrap_or(0.0)));
    workers.loops.truncate(MOST_LOOPS);
    // An engine's log may have a clock of its own.
    let on_the_clock = |time| {
        span.filter(|&(start, end)| (start - SECOND..end).contains(&time))
            .map(|(start, _)| (time - start) as f64 / 1e6)
    };
    Page {
        report,
        changes: None,
        warnings: run.warnings(),
        codes,
        scopes: [
            (0..scopes.all().len() as u32).map(|scope| scopes.descendants(scope).len() as u32).collect(),
            code_of,
            ran_as.into_iter().map(|ran_as| ran_as as u32).collect(),
        ],
        ran_as_names: RanAs::ALL,
        flat_by_statements: scopes.flat_by_statements,
        threads,
        measures,
        finished: measures::finished(&scopes, &run.symbols, main),
        duration_ms: span.map(|(start, end)| (end - start) / MILLISECOND + 1),
        states: State::WORKING.map(|state| (state, state.meaning())).into(),
        activity: span.map(|(start, _)| activity(&processes, start)).unwrap_or_default(),
        methods,
        loop_starts_ms: workers.loops.iter().map(|one| on_the_clock(one.start)).collect(),
        workers,
        loops_left_out,
        codegen: Some(codegen(run, &report.processes)).filter(|codegen| !codegen.is_empty()),

        sources: OrderedMap::default(),
    }
}

impl Page<'_> {
    /// The paths of the source files to look for, those of findings, hot spots and the costliest methods first.
    pub fn wanted_sources(&self) -> OrderedSet<String> {
        let named = self
            .report
            .findings
            .iter()
            .filter_map(|finding| finding.method.as_deref())
            .chain(self.report.hot_spots.iter().map(|spot| &*spot.method));
        let ranked =
            OrderedSet::from_iter(named.chain(self.methods.iter().map(|row| &*row.report.target_method)));
        let mut codes: Vec<&Code> = self.codes.iter().filter(|code| code.source.is_some()).collect();
        codes.sort_by_key(|code| ranked.get_index_of(&*code.name).unwrap_or(usize::MAX));
        codes.into_iter().filter_map(|code| code.source.clone()).collect()
    }
}
