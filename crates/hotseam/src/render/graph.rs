//! The call graph, for Graphviz or as a picture.

use hotseam_trace::dot::{digraph, quoted};
use layout::core::base::Orientation;
use layout::core::color::Color;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::Point;
use layout::core::style::{LineStyleKind, StyleAttr};
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use quick_xml::escape::escape;
use unicode_width::UnicodeWidthStr;

use super::text::{amount, jit_state, names, printable};
use crate::analysis::answers::graph::{Edge, Graph, Node};
use crate::analysis::wording::{counted, percent};

/// The layout takes minutes past a few hundred nodes.
pub const MOST_SVG_NODES: usize = 80;
const FONT_SIZE: usize = 13;
const LETTER: f64 = 7.2;
const LINE: f64 = 16.0;
const MARGIN: f64 = 12.0;
const INK: &str = "#4a5568";

fn cost(graph: &Graph, value: f64) -> String {
    format!("{} ({})", amount(value, graph.unit), percent(value / graph.total))
}

fn node_lines(graph: &Graph, node: &Node, name_width: usize) -> Vec<String> {
    let costs = [
        format!("inclusive {}", cost(graph, node.inclusive)),
        format!("exclusive {}", cost(graph, node.exclusive)),
    ];
    let extras = [
        (node.calls > 0.0).then(|| counted(node.calls, "call")),
        node.jit.as_ref().map(jit_state).filter(|state| !state.is_empty()),
    ];
    [names::shorten(&printable(&node.name), name_width)]
        .into_iter()
        .chain(costs)
        .chain(extras.into_iter().flatten())
        .collect()
}

fn edge_label(graph: &Graph, edge: &Edge) -> String {
    let calls = if edge.calls > 0.0 { format!(", {}", counted(edge.calls, "call")) } else { String::new() };
    format!("{}{calls}", percent(edge.cost / graph.total))
}

/// From near white to orange, by exclusive share.
fn fill(graph: &Graph, node: &Node) -> u32 {
    let heat = (node.exclusive / graph.total).clamp(0.0, 1.0).sqrt();
    [(246.0, 240.0), (247.0, 150.0), (249.0, 60.0)]
        .into_iter()
        .fold(0, |colour, (cold, hot): (f64, f64)| colour << 8 | (cold + (hot - cold) * heat) as u32)
}

fn width(graph: &Graph, edge: &Edge) -> usize {
    1 + (3.0 * edge.cost / graph.total).clamp(0.0, 3.0) as usize
}

pub fn caption(graph: &Graph) -> Vec<String> {
    let mut lines =
        vec![format!("{}: {} in all", printable(&graph.measure), amount(graph.total, graph.unit))];
    if graph.nodes_dropped + graph.edges_dropped > 0 {
        let (nodes, edges) =
            (counted(graph.nodes_dropped as f64, "procedure"), counted(graph.edges_dropped as f64, "edge"));
        lines.push(format!(
            "Dropped: {nodes} with {} of the exclusive cost, and {edges}.",
            percent(graph.cost_dropped / graph.total)
        ));
    }
    if graph.edges.iter().any(|edge| edge.indirect) {
        lines.push("A dashed edge passes through dropped procedures.".into());
    }
    lines
}

pub fn dot(graph: &Graph) -> String {
    let node = |(index, node)| {
        format!(
            "n{index} [label={}, style=filled, fillcolor=\"#{:06x}\"];",
            quoted(node_lines(graph, node, 200)),
            fill(graph, node)
        )
    };
    let edge = |edge: &Edge| {
        let style = if edge.indirect { "dashed" } else { "solid" };
        format!(
            "n{} -> n{} [label={}, penwidth={}, style={style}];",
            edge.from,
            edge.to,
            quoted([format!(" {}", edge_label(graph, edge))]),
            width(graph, edge)
        )
    };
    let title = format!("label={}; labelloc=t; fontname=\"Helvetica\";", quoted(caption(graph)));
    digraph(
        [title]
            .into_iter()
            .chain(graph.nodes.iter().enumerate().map(node))
            .chain(graph.edges.iter().map(edge)),
    )
}

fn text_size(text: &str) -> Point {
    let widest = text.lines().map(UnicodeWidthStr::width).max().unwrap_or(0);
    Point::new(widest as f64 * LETTER, text.lines().count() as f64 * LINE)
}

pub fn svg(graph: &Graph) -> String {
    let (mut drawing, mut canvas) = (VisualGraph::new(Orientation::TopToBottom), Canvas::default());
    let look = |width, fill| StyleAttr::new(Color::transparent(), width, fill, 0, FONT_SIZE);
    let add_box = |node| {
        let (text, fill) =
            (node_lines(graph, node, 42).join("\n"), Color::new(fill(graph, node) << 8 | 0xff));
        let size = text_size(&text).add(Point::new(20.0, 10.0));
        let shape = ShapeKind::new_box(&text);
        drawing.add_node(Element::create(shape, look(1, Some(fill)), Orientation::TopToBottom, size))
    };
    let handles: Vec<_> = graph.nodes.iter().map(add_box).collect();
    for edge in &graph.edges {
        let mut arrow = Arrow::simple(&edge_label(graph, edge));
        arrow.look = look(width(graph, edge), None);
        arrow.line_style = if edge.indirect { LineStyleKind::Dashed } else { LineStyleKind::Normal };
        drawing.add_edge(arrow, handles[edge.from], handles[edge.to]);
    }
    // The crate panics on an empty graph.
    if !handles.is_empty() {
        drawing.do_it(false, false, false, &mut canvas);
    }
    canvas.finish(&caption(graph))
}

/// The layout crate's own writer draws edges over text, and leaves the lower part of the picture blank.
#[derive(Default)]
struct Canvas {
    edges: String,
    boxes: String,
    texts: String,
    left: f64,
    right: f64,
    bottom: f64,
}

impl Canvas {
    fn cover(&mut self, point: Point) {
        (self.left, self.right) = (self.left.min(point.x), self.right.max(point.x));
        self.bottom = self.bottom.max(point.y);
    }

    fn finish(self, caption: &[String]) -> String {
        let Self { edges, boxes, texts, left, right, bottom } = self;
        let header = text_size(&caption.join("\n"));
        let (width, height) = (header.x.max(right - left) + 2.0 * MARGIN, header.y + bottom + 2.0 * MARGIN);
        let line = |(line, row): (&String, u32)| {
            format!(r#"<text x="{MARGIN}" y="{}">{}</text>"#, 6.0 + f64::from(row) * LINE, escape(line))
        };
        let caption: String = caption.iter().zip(1..).map(line).collect();
        let (x, y) = (MARGIN - left, MARGIN + header.y);
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}" font-family="Helvetica, Arial, sans-serif" font-size="{FONT_SIZE}">
<defs><marker id="arrowhead" markerUnits="userSpaceOnUse" markerWidth="12" markerHeight="10" refX="11" refY="5" orient="auto-start-reverse"><polygon points="0 0, 12 5, 0 10" fill="{INK}"/></marker></defs>
<rect width="100%" height="100%" fill="white"/>{caption}
<g transform="translate({x:.0} {y:.0})"><g stroke="{INK}" fill="none">
{edges}{boxes}</g><g text-anchor="middle">
{texts}</g></g></svg>
"#
        )
    }
}

impl RenderBackend for Canvas {
    fn draw_rect(
        &mut self,
        at: Point,
        size: Point,
        look: &StyleAttr,
        _: Option<String>,
        _: Option<ClipHandle>,
    ) {
        self.cover(at);
        self.cover(at.add(size));
        let fill = look.fill_color.unwrap_or_else(Color::transparent).to_web_color();
        self.boxes += &format!(
            "<rect x=\"{:.0}\" y=\"{:.0}\" width=\"{:.0}\" height=\"{:.0}\" rx=\"5\" fill=\"{fill}\"/>\n",
            at.x, at.y, size.x, size.y
        );
    }

    fn draw_text(&mut self, middle: Point, text: &str, _: &StyleAttr) {
        let half = text_size(text).scale(0.5);
        self.cover(middle.sub(half));
        self.cover(middle.add(half));
        for (row, line) in text.lines().enumerate() {
            // A single line is an edge's label, which lies on its edge.
            let style = match row {
                0 if line == text => {
                    r#" stroke="white" stroke-width="7" stroke-linejoin="round" paint-order="stroke""#
                }
                0 => r#" font-weight="bold""#,
                _ => "",
            };
            let y = middle.y - half.y + (row as f64 + 0.78) * LINE;
            self.texts +=
                &format!("<text x=\"{:.0}\" y=\"{y:.0}\"{style}>{}</text>\n", middle.x, escape(line));
        }
    }

    /// The first pair is a point and its control point; the later pairs are the other way round.
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        dashed: bool,
        heads: (bool, bool),
        look: &StyleAttr,
        _: Option<String>,
        label: &str,
    ) {
        let points: Vec<Point> = path.iter().flat_map(|&(first, second)| [first, second]).collect();
        points.iter().for_each(|&point| self.cover(point));
        let command = |index| match index {
            0 => "M",
            1 => "C",
            4 => "S",
            _ => " ",
        };
        let curve =
            points.iter().enumerate().map(|(index, at)| format!("{}{:.0},{:.0}", command(index), at.x, at.y));
        let optional = [
            (dashed, r#" stroke-dasharray="5,5""#),
            (heads.0, r#" marker-start="url(#arrowhead)""#),
            (heads.1, r#" marker-end="url(#arrowhead)""#),
        ];
        self.edges += &format!(
            "<path d=\"{}\" stroke-width=\"{}\"{}/>\n",
            curve.collect::<String>(),
            look.line_width,
            optional.into_iter().filter_map(|(is_on, text)| is_on.then_some(text)).collect::<String>()
        );
        self.draw_text(points[points.len() / 2], label, look);
    }

    // Boxes need none of these.
    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
