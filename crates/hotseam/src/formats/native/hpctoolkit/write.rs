//! Writes any top-down tree as `experiment.xml` 2.2.

use std::io::{self, Write};

use super::experiment::FLAT_BY_PROCEDURES;
use crate::model::{Column, Combine, OrderedSet, Scope, ScopeKind, Scopes, Symbols, TextId};

pub const FILE_NAME: &str = super::EXPERIMENT;

/// XML cannot hold most control characters even as entities, so they are spelled out.
fn escaped(text: &str) -> String {
    let spell = |c: char| {
        if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') {
            c.escape_default().to_string()
        } else {
            c.into()
        }
    };
    quick_xml::escape::escape(text.chars().map(spell).collect::<String>()).into_owned()
}

#[derive(Default)]
struct Tables<'s> {
    modules: OrderedSet<(Option<TextId>, u32)>,
    files: OrderedSet<(Option<TextId>, u32)>,
    /// Name, descriptor, and whether it is an entry.
    procedures: OrderedSet<(&'s str, Option<&'s str>, bool)>,
}

impl<'s> Tables<'s> {
    /// The scope's module, file and procedure, as ids.
    fn ids(&mut self, scope: &Scope, symbols: &'s Symbols) -> (usize, usize, Option<usize>) {
        let procedure = scope.function.map(|function| {
            let name = symbols.name(function);
            // A reader puts the mark back.
            let name =
                name.strip_prefix("[I] ").filter(|_| scope.kind == ScopeKind::InlinedBlock).unwrap_or(name);
            self.procedures
                .insert_full((name, symbols.descriptor(function), scope.kind == ScopeKind::Entry))
                .0
        });
        (
            self.modules.insert_full((scope.module, 0)).0,
            self.files.insert_full((scope.file, scope.file_entry)).0,
            procedure,
        )
    }
}

pub fn write(scopes: &Scopes, symbols: &Symbols, out: &mut dyn Write) -> io::Result<()> {
    let mut tables = Tables::default();
    for scope in &scopes.all()[1..] {
        tables.ids(scope, symbols);
    }
    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<HPCToolkitExperiment version=\"2.2\">\n<Header n=\"hotseam\"><Info/></Header>"
    )?;
    writeln!(out, "<SecCallPathProfile i=\"0\" n=\"hotseam\">\n<SecHeader>\n<MetricTable>")?;
    scopes.columns.iter().try_for_each(|column| write_metric(column, &scopes.columns, out))?;
    writeln!(out, "</MetricTable>")?;
    for (element, names, unknown) in
        [("LoadModule", &tables.modules, "<unknown module>"), ("File", &tables.files, "<unknown file>")]
    {
        writeln!(out, "<{element}Table>")?;
        for (id, (name, _)) in names.iter().enumerate() {
            writeln!(
                out,
                "<{element} i=\"{id}\" n=\"{}\"/>",
                escaped(name.map_or(unknown, |name| symbols.text(name)))
            )?;
        }
        writeln!(out, "</{element}Table>")?;
    }
    writeln!(out, "<ProcedureTable>")?;
    for (id, &(name, descriptor, is_entry)) in tables.procedures.iter().enumerate() {
        let descriptor = descriptor
            .map(|descriptor| format!(" descriptor=\"{}\"", escaped(descriptor)))
            .unwrap_or_default();
        writeln!(
            out,
            "<Procedure i=\"{id}\" n=\"{}\"{descriptor}{}/>",
            escaped(name),
            if is_entry { " f=\"4\"" } else { "" }
        )?;
    }
    let info = if scopes.flat_by_statements {
        String::new()
    } else {
        format!("<NV n=\"{FLAT_BY_PROCEDURES}\" v=\"1\"/>")
    };
    writeln!(out, "</ProcedureTable>\n<Info>{info}</Info>\n</SecHeader>\n<SecCallPathProfileData>")?;
    write_tree(scopes, symbols, &mut tables, out)?;
    writeln!(out, "</SecCallPathProfileData>\n</SecCallPathProfile>\n</HPCToolkitExperiment>")
}

fn write_metric(column: &Column, columns: &[Column], out: &mut dyn Write) -> io::Result<()> {
    let (id, side) = (column.id, column.metric_type.to_string().to_lowercase());
    let partner =
        column.partner.map(|partner| format!(" partner=\"{}\"", columns[partner].id)).unwrap_or_default();
    let (name, show, percent) =
        (escaped(&column.name()), u8::from(column.visible), u8::from(column.has_shares));
    writeln!(
        out,
        "<Metric i=\"{id}\" n=\"{name}\" v=\"derived-incr\" t=\"{side}\"{partner} show=\"{show}\" show-percent=\"{percent}\">"
    )?;
    let combine = match column.combine {
        Combine::Sum => "sum",
        Combine::Min => "min",
        Combine::Max => "max",
    };
    let finalize = column
        .formula
        .as_ref()
        .map_or(format!("${id}"), |formula| formula.to_text(|operand| columns[operand].id));
    writeln!(
        out,
        "<MetricFormula t=\"combine\" frm=\"{combine}(${id}, ${id})\"/><MetricFormula t=\"finalize\" frm=\"{finalize}\"/>"
    )?;
    let weighted = column
        .weighted
        .map(|weighted| format!("<NV n=\"weighted\" v=\"{}\"/>", columns[weighted].id))
        .unwrap_or_default();
    writeln!(
        out,
        "<Info><NV n=\"units\" v=\"events\"/><NV n=\"unit\" v=\"{}\"/>{weighted}</Info>\n</Metric>",
        column.unit.name()
    )
}

fn write_tree<'s>(
    scopes: &Scopes,
    symbols: &'s Symbols,
    tables: &mut Tables<'s>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut unwritten: Vec<_> =
        scopes.columns.iter().map(|column| column.values.entries().iter().peekable()).collect();
    // The elements that are open, each with the scope after its last descendant.
    let mut open: Vec<(u32, &str)> = Vec::new();
    let mut node_ids = 2..;
    for (index, scope) in (0..).zip(scopes.all()) {
        while let Some((_, element)) = open.pop_if(|&mut (end, _)| end <= index) {
            writeln!(out, "</{element}>")?;
        }
        let mut start = |element, identity: u32, line: u32, rest: &str| {
            open.push((scopes.descendants(index).end, element));
            write!(
                out,
                "<{element} i=\"{}\" s=\"{identity}\" l=\"{line}\"{rest}>",
                node_ids.next().unwrap_or(0u64)
            )
        };
        if index > 0 {
            let (module, file, procedure) = tables.ids(scope, symbols);
            let place = format!(" lm=\"{module}\" f=\"{file}\" n=\"{}\"", procedure.unwrap_or(0));
            // A procedure below another needs a call site.
            let needs_call = scope.kind.is_frame() && scope.parent != 0;
            if let Some((identity, line)) = scope
                .call
                .map(|call| (call.identity, call.line))
                .or(needs_call.then_some((scopes.at(scope.parent).identity, 0)))
            {
                start("C", identity, line, "")?;
            }
            match scope.kind {
                ScopeKind::Loop => start("L", scope.identity, scope.line, &format!(" f=\"{file}\"")),
                ScopeKind::Line => start("S", scope.identity, scope.line, &format!(" f=\"{file}\"")),
                ScopeKind::InlinedBlock => start("Pr", scope.identity, scope.line, &(place + " a=\"1\"")),
                _ => start("PF", scope.identity, scope.line, &place),
            }?;
        }
        for (column, values) in scopes.columns.iter().zip(&mut unwritten) {
            if let Some((_, value)) = values.next_if(|&&(scope, _)| scope == index) {
                write!(out, "<M n=\"{}\" v=\"{value:?}\"/>", column.id)?;
            }
        }
    }
    open.iter().rev().try_for_each(|(_, element)| writeln!(out, "</{element}>"))
}
