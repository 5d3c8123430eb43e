//! A flame graph as one SVG file with no script.

use std::io::{self, Write};

use quick_xml::escape::escape;

use super::text::{amount, names, printable};
use crate::analysis::flame::{Flame, Way};
use crate::analysis::wording::{counted, percent};

const WIDTH: f64 = 1200.0;
const MARGIN: f64 = 10.0;
const HEADER: f64 = 58.0;
const ROW: f64 = 18.0;
const LETTER: f64 = 7.3;

/// The page's colours: Okabe and Ito's set, lightened so that black text reads on all of them.
fn look(way: Way) -> (&'static str, &'static str) {
    match way {
        Way::Unknown => ("#c9ced6", "unknown"),
        Way::Interpreted => ("#f08a4b", "interpreted"),
        Way::C1 => ("#f0e442", "C1"),
        Way::C2 => ("#56a4e0", "C2"),
        Way::Compiled => ("#5cc4a3", "C1 or C2"),
        Way::Inlined => ("#b9def6", "inlined"),
        Way::Native => ("#dba3c2", "native"),
    }
}

/// In a narrow frame the start of a method's own name says more than the end of its full name.
fn label(name: &str, letters: usize) -> String {
    let own = name.rsplit(['.', ':']).next().unwrap_or(name);
    let is_plain = !own.is_empty() && own.chars().all(|c| c.is_ascii_alphanumeric() || "_$<>".contains(c));
    match own.len() {
        length if !is_plain || name.len() <= letters || length + 6 < letters => names::shorten(name, letters),
        length if length <= letters => own.into(),
        _ => format!("{}…", &own[..letters - 1]),
    }
}

pub fn write(flame: &Flame, out: &mut dyn Write) -> io::Result<()> {
    let rows = flame.frames.iter().map(|frame| frame.depth + 1).max().unwrap_or(0);
    let (height, scale) = (HEADER + rows as f64 * ROW + MARGIN, (WIDTH - 2.0 * MARGIN) / flame.total);
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="monospace" font-size="12">"#
    )?;
    let left_out = if flame.frames_left_out > 0 {
        format!("; too narrow or too deep to draw: {}", counted(flame.frames_left_out as f64, "frame"))
    } else {
        String::new()
    };
    let title = format!("{}: {}{left_out}", printable(&flame.measure), amount(flame.total, flame.unit));
    writeln!(
        out,
        r#"<rect width="100%" height="100%" fill="white"/><text x="{MARGIN}" y="22" font-size="14">{}</text>"#,
        escape(&title)
    )?;
    let has_ways = flame.frames.iter().any(|frame| frame.way != Way::Unknown);
    for (index, way) in Way::ALL
        .into_iter()
        .filter(|&way| has_ways && flame.frames.iter().any(|frame| frame.way == way))
        .enumerate()
    {
        let (x, (colour, label)) = (MARGIN + index as f64 * 120.0, look(way));
        writeln!(
            out,
            r#"<rect x="{x}" y="34" width="12" height="12" fill="{colour}"/><text x="{}" y="44">{label}</text>"#,
            x + 17.0
        )?;
    }
    for frame in &flame.frames {
        let (x, y, width) =
            (MARGIN + frame.start * scale, HEADER + frame.depth as f64 * ROW, frame.cost * scale);
        let (name, (colour, way)) = (printable(&frame.name), look(frame.way));
        let way = if has_ways { format!(", {way}") } else { String::new() };
        let tip = format!(
            "{name}: {} ({}){way}",
            amount(frame.cost, flame.unit),
            percent(frame.cost / flame.total)
        );
        write!(
            out,
            r#"<g><title>{}</title><rect x="{x:.1}" y="{y}" width="{:.1}" height="{}" fill="{colour}"/>"#,
            escape(&tip),
            (width - 0.5).max(0.3),
            ROW - 1.0
        )?;
        if let letters @ 4.. = ((width - 6.0) / LETTER) as usize {
            write!(
                out,
                r#"<text x="{:.1}" y="{}">{}</text>"#,
                x + 3.0,
                y + 13.0,
                escape(label(&name, letters))
            )?;
        }
        writeln!(out, "</g>")?;
    }
    writeln!(out, "</svg>")
}
