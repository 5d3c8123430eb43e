//! A flame graph as one SVG file with no script.

use std::io::{self, Write};

use quick_xml::escape::escape;

use super::text::{amount, names, printable};
use crate::analysis::answers::flame::{Flame, FlameFrame, RanAs};
use crate::analysis::wording::{counted, percent};

const WIDTH: f64 = 1200.0;
const MARGIN: f64 = 10.0;
const HEADER: f64 = 58.0;
const ROW: f64 = 18.0;
const LETTER: f64 = 7.3;

/// The page's colours: Okabe and Ito's set, lightened so that black text reads on all of them.
fn look(ran_as: RanAs) -> (&'static str, &'static str) {
    match ran_as {
        RanAs::Unknown => ("#c9ced6", "unknown"),
        RanAs::Interpreted => ("#f08a4b", "interpreted"),
        RanAs::C1 => ("#f0e442", "C1"),
        RanAs::C2 => ("#56a4e0", "C2"),
        RanAs::Compiled => ("#5cc4a3", "C1 or C2"),
        RanAs::Inlined => ("#b9def6", "inlined"),
        RanAs::Native => ("#dba3c2", "native"),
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

/// Red for a share that rose and blue for one that fell. The square root lets small changes show.
fn change_colour([before, after]: [f64; 2]) -> String {
    let strength = ((after - before).abs() / 0.2).min(1.0).sqrt();
    let full = if after > before { [240.0, 110.0, 80.0] } else { [86.0, 164.0, 224.0] };
    let [red, green, blue] = full.map(|channel: f64| (232.0 + (channel - 232.0) * strength).round() as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Each colour with its meaning.
fn legend(flame: &Flame) -> Vec<(String, &'static str)> {
    if flame.frames.iter().any(|frame| frame.shares.is_some()) {
        let steps = [
            (0.2, "+20 points"),
            (0.05, "+5 points"),
            (0.0, "no change"),
            (-0.05, "-5 points"),
            (-0.2, "-20 points"),
        ];
        return steps.map(|(change, label)| (change_colour([0.0, change]), label)).into();
    }
    let seen: Vec<_> = RanAs::ALL
        .into_iter()
        .filter(|&ran_as| flame.frames.iter().any(|frame| frame.ran_as == ran_as))
        .collect();
    seen.iter()
        .filter(|_| seen != [RanAs::Unknown])
        .map(|&ran_as| (look(ran_as).0.into(), look(ran_as).1))
        .collect()
}

/// A frame's colour, and what its tip says after the name.
fn appearance(flame: &Flame, frame: &FlameFrame, has_legend: bool) -> (String, String) {
    if let Some(shares @ [before, after]) = frame.shares {
        return (change_colour(shares), format!("from {} to {}", percent(before), percent(after)));
    }
    let (colour, ran_as) = look(frame.ran_as);
    let ran_as = if has_legend { format!(", {ran_as}") } else { String::new() };
    (
        colour.into(),
        format!("{} ({}){ran_as}", amount(frame.cost, flame.unit), percent(frame.cost / flame.total)),
    )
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
    let whole = match flame.frames.iter().any(|frame| frame.shares.is_some()) {
        true => "the change in share; a width is the mean of before and after".into(),
        false => amount(flame.total, flame.unit),
    };
    let title = format!("{}: {whole}{left_out}", printable(&flame.measure));
    writeln!(
        out,
        r#"<rect width="100%" height="100%" fill="white"/><text x="{MARGIN}" y="22" font-size="14">{}</text>"#,
        escape(&title)
    )?;
    let legend = legend(flame);
    for (index, (colour, label)) in legend.iter().enumerate() {
        let x = MARGIN + index as f64 * 120.0;
        writeln!(
            out,
            r#"<rect x="{x}" y="34" width="12" height="12" fill="{colour}"/><text x="{}" y="44">{label}</text>"#,
            x + 17.0
        )?;
    }
    for frame in &flame.frames {
        let (x, y, width) =
            (MARGIN + frame.start * scale, HEADER + frame.depth as f64 * ROW, frame.cost * scale);
        let (name, (colour, told)) = (printable(&frame.name), appearance(flame, frame, !legend.is_empty()));
        let tip = format!("{name}: {told}");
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
