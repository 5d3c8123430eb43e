//! `experiment.xml`. It nests as deeply as the call stacks do, so it is read as a stream of tags.

use std::borrow::Cow;
use std::io::BufReader;

use quick_xml::events::{BytesStart, Event};

use crate::formats::input::numbers;
use crate::formats::{Problem, Source};

use super::xml_metrics::{XmlMetric, add_columns};
use crate::model::{CallSite, Map, MetricType, OrderedSet, Run, Scope, ScopeKind, Scopes, TextId};

/// An `<Info>` entry of our own: the flat view of this file adds up procedures, as for other inputs.
pub const FLAT_BY_PROCEDURES: &str = "flat-by-procedures";

/// A frame takes two elements, and more with loops.
const MAX_NESTING: usize = 5_000_000;

pub struct ThreadMetric {
    pub name: String,
    /// Its place in each node's row of values.
    pub column: u32,
}

pub struct Experiment {
    pub scopes: Scopes,
    /// Each scope's `i`, which is its row in the files of values by thread.
    pub node_ids: Vec<u32>,
    pub thread_metrics: Vec<ThreadMetric>,
}

struct Attributes<'a>(Vec<(&'a [u8], Cow<'a, str>)>);

impl<'a> Attributes<'a> {
    fn of(tag: &'a BytesStart) -> Result<Self, String> {
        let mut attributes = tag.attributes();
        let pairs = attributes.with_checks(false).map(|attribute| {
            let attribute = attribute?;
            Ok((
                attribute.key.into_inner().as_ref(),
                attribute.normalized_value(quick_xml::XmlVersion::Implicit1_0)?,
            ))
        });
        pairs.collect::<Result<_, quick_xml::Error>>().map(Self).map_err(|error| error.to_string())
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(key, _)| *key == name.as_bytes()).map(|(_, value)| &**value)
    }

    /// A line can be a range, of which this is the start.
    fn number(&self, name: &str) -> Option<u32> {
        self.text(name)?.split('-').next()?.trim().parse().ok()
    }

    fn metric_type(&self) -> Option<MetricType> {
        [MetricType::Inclusive, MetricType::Exclusive]
            .into_iter()
            .find(|side| self.text("t").is_some_and(|t| t.eq_ignore_ascii_case(&side.to_string())))
    }
}

/// What an open element hands down to those inside it.
#[derive(Clone, Copy, Default)]
struct Open {
    scope: u32,
    call: Option<CallSite>,
    module: Option<TextId>,
    file: Option<TextId>,
    file_entry: u32,
}

struct Procedure {
    name: String,
    descriptor: Option<String>,
    is_entry: bool,
}

#[derive(Default)]
struct Reader {
    modules: Map<u32, TextId>,
    files: Map<u32, TextId>,
    procedures: Map<u32, Procedure>,
    metrics: Vec<XmlMetric>,
    metric_positions: Map<u32, usize>,
    in_metric: bool,
    thread_metrics: Vec<ThreadMetric>,
    scopes: Vec<Scope>,
    node_ids: Vec<u32>,
    identities: OrderedSet<(Option<ScopeKind>, u32, Option<TextId>, u32)>,
    flat_by_procedures: bool,
    is_experiment: bool,
    stray_values: u64,
}

pub fn read(source: Source, run: &mut Run) -> Result<Experiment, Problem> {
    let mut xml = quick_xml::Reader::from_reader(BufReader::with_capacity(1 << 16, source));
    let mut reader = Reader { scopes: vec![Scope::ROOT], node_ids: vec![1], ..Reader::default() };
    let (mut buffer, mut open) = (Vec::new(), Vec::<Open>::new());
    loop {
        buffer.clear();
        let position = xml.buffer_position();
        let around = open.last().copied().unwrap_or_default();
        let mut enter = |tag: &BytesStart| {
            reader.enter(tag, around, run).map_err(|cause| Problem::at_byte(position, cause))
        };
        match xml.read_event_into(&mut buffer).map_err(|error| {
            Problem::at_byte(position, format!("the XML is cut short or damaged: {error}"))
        })? {
            Event::Start(_) if open.len() == MAX_NESTING => {
                let cause = format!("the XML nests over {MAX_NESTING} deep, which is the limit");
                return Err(Problem::at_byte(position, cause));
            }
            Event::Start(tag) => open.push(enter(&tag)?),
            Event::Empty(tag) => drop(enter(&tag)?),
            Event::End(tag) => {
                reader.in_metric &= tag.name().as_ref() != "Metric";
                open.pop();
            }
            Event::Eof if !open.is_empty() || !reader.is_experiment => {
                return Err(Problem::at_byte(position, "the XML is cut short"));
            }
            Event::Eof => break,
            _ => {}
        }
    }
    run.count_loss(reader.stray_values, "values that were skipped because their metric is not in the table");
    let (mut scopes, _) = Scopes::ordered(reader.scopes);
    scopes.flat_by_statements = !reader.flat_by_procedures;
    add_columns(&mut scopes, reader.metrics, xml.buffer_position(), run)?;
    Ok(Experiment { scopes, node_ids: reader.node_ids, thread_metrics: reader.thread_metrics })
}

impl Reader {
    fn enter(&mut self, tag: &BytesStart, around: Open, run: &mut Run) -> Result<Open, String> {
        let attributes = Attributes::of(tag)?;
        let name = tag.name();
        let kind = match name.as_ref() {
            "M" => return self.add_value(&attributes, around).map(|()| around),
            "PF" | "P" => Some(ScopeKind::Procedure),
            "Pr" | "A" => Some(ScopeKind::InlinedBlock),
            "L" => Some(ScopeKind::Loop),
            "S" => Some(ScopeKind::Line),
            "C" => None,
            "LM" => {
                return Ok(Open { module: Self::named(&self.modules, attributes.text("n"), run), ..around });
            }
            "F" => return Ok(Open { file: Self::named(&self.files, attributes.text("n"), run), ..around }),
            other => return self.declare(other, &attributes, run).map(|()| around),
        };
        let module = Self::named(&self.modules, attributes.text("lm"), run).or(around.module);
        let file = Self::named(&self.files, attributes.text("f"), run).or(around.file);
        let file_entry = attributes.number("f").unwrap_or(around.file_entry);
        let line = attributes.number("l").unwrap_or(0);
        let procedure = attributes.number("n").and_then(|id| self.procedures.get(&id));
        let procedure_name =
            procedure.map(|procedure| &*procedure.name).or(attributes.text("n")).unwrap_or_default();
        // An inlined block with no name is the call site of the block inside it.
        let kind = kind.filter(|&kind| kind != ScopeKind::InlinedBlock || !procedure_name.is_empty());
        let code = attributes.number("s").or(attributes.number("i")).unwrap_or(0);
        let key = if kind.is_some() { (kind, code, file, line) } else { (None, code, None, 0) };
        let identity = self.identities.insert_full(key).0 as u32;
        let Some(mut kind) = kind else {
            return Ok(Open { call: Some(CallSite { identity, line }), file, ..around });
        };

        let mut scope = Scope {
            module,
            file,
            file_entry,
            line,
            identity,
            call: around.call,
            ..Scope::under(around.scope, kind)
        };
        let name = match (kind, procedure_name) {
            (ScopeKind::Loop | ScopeKind::Line, _) => None,
            (ScopeKind::InlinedBlock, "<inline>" | "-") => {
                // No file system has longer names, and each line gets a copy.
                Some(format!("[I] inlined from {:.255}: {line}", scope.file_name(&run.symbols)))
            }
            (ScopeKind::InlinedBlock, name) => Some(format!("[I] {name}")),
            (_, name) => Some(name.into()),
        };
        scope.function =
            name.map(|name| match procedure.and_then(|procedure| procedure.descriptor.as_ref()) {
                Some(descriptor) => run.symbols.jvm_method(&name, descriptor),
                None => run.symbols.native_function(&name, None),
            });
        if kind == ScopeKind::Procedure && procedure.is_some_and(|procedure| procedure.is_entry) {
            kind = ScopeKind::Entry;
        }
        self.scopes.push(Scope { kind, ..scope });
        self.node_ids.push(attributes.number("i").unwrap_or(0));
        // A statement takes its file from the procedure, not from a loop between them.
        let file = if kind == ScopeKind::Loop { around.file } else { file };
        Ok(Open { scope: self.scopes.len() as u32 - 1, call: None, module, file, file_entry })
    }

    /// An entry of a table or, where there is no table, the name itself.
    fn named(table: &Map<u32, TextId>, reference: Option<&str>, run: &mut Run) -> Option<TextId> {
        match reference?.parse() {
            Ok(id) => table.get(&id).copied(),
            Err(_) => reference.map(|name| run.symbols.intern(name)),
        }
    }

    fn add_value(&mut self, attributes: &Attributes, around: Open) -> Result<(), String> {
        let text = attributes.text("v").unwrap_or_default();
        let value = match text.trim().parse() {
            Ok(value) => value,
            Err(_) => numbers::parse(text.trim())
                .map_err(|ambiguous| ambiguous.explain(text.trim()))?
                .ok_or_else(|| format!("the value \"{text}\" is not a number"))?,
        };
        match attributes
            .number("n")
            .and_then(|id| self.metric_positions.get(&id))
            .map(|&position| &mut self.metrics[position])
        {
            None => self.stray_values += 1,
            // A call site repeats its callees' finished values; only a raw cost there is its own.
            Some(metric) if around.call.is_some() && !metric.is_raw() => {}
            Some(metric) => metric.values.extend(value.is_finite().then_some((around.scope, value))),
        }
        Ok(())
    }

    fn declare(&mut self, element: &str, attributes: &Attributes, run: &mut Run) -> Result<(), String> {
        let (id, name) = (attributes.number("i").unwrap_or(0), attributes.text("n").unwrap_or_default());
        let metric = self.metrics.last_mut().filter(|_| self.in_metric);
        match (element, metric) {
            ("CSPROFILE" | "HPCVIEWER", _) => {
                return Err(format!("{element} files, from before 2008, are not supported"));
            }
            ("HPCToolkitExperiment", _)
                if attributes.text("version").is_some_and(|version| version.starts_with('4')) =>
            {
                return Err("the interim XML format 4.0 of 2022 holds no values; run a current hpcprof on the measurements".into());
            }
            ("HPCToolkitExperiment", _) => self.is_experiment = true,
            ("LoadModule", _) => drop(self.modules.insert(id, run.symbols.intern(name))),
            ("File", _) => drop(self.files.insert(id, run.symbols.intern(name))),
            ("Procedure", _) => {
                let descriptor = attributes.text("descriptor").map(String::from);
                self.procedures.insert(
                    id,
                    Procedure { name: name.into(), descriptor, is_entry: attributes.number("f") == Some(4) },
                );
            }
            ("Metric", _) => {
                self.metric_positions.insert(id, self.metrics.len());
                self.in_metric = true;
                self.metrics.push(XmlMetric {
                    id,
                    name: name.into(),
                    kind: attributes.text("v").unwrap_or("raw").into(),
                    metric_type: attributes.metric_type(),
                    partner: attributes.number("partner"),
                    order: attributes.number("o"),
                    show: attributes.number("show").unwrap_or(1),
                    show_percent: attributes.number("show-percent") != Some(0),
                    ..XmlMetric::default()
                });
            }
            ("MetricFormula", Some(metric)) => {
                metric.formulas.insert(
                    attributes.text("t").unwrap_or("view").into(),
                    attributes.text("frm").unwrap_or_default().into(),
                );
            }
            ("NV", _) if name == FLAT_BY_PROCEDURES => self.flat_by_procedures = true,
            ("NV", Some(metric)) => {
                drop(metric.info.insert(name.into(), attributes.text("v").unwrap_or_default().into()))
            }
            ("MetricDB", _) => self
                .thread_metrics
                .extend(attributes.number("db-id").map(|column| ThreadMetric { name: name.into(), column })),
            _ => {}
        }
        Ok(())
    }
}
