//! The call graph, for Graphviz or as a picture.

use hotseam_trace::dot::{digraph, quoted};
use layout::backends::svg::SVGWriter;
use layout::core::base::Orientation;
use layout::core::color::Color;
use layout::core::style::{LineStyleKind, StyleAttr};
use layout::std_shapes::render::get_shape_size;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;

use super::text::{amount, jit_state, names, printable};
use crate::analysis::graph::{Edge, Graph, Node};
use crate::analysis::wording::{counted, percent};

/// The layout takes minutes past a few hundred nodes.
pub const MOST_SVG_NODES: usize = 80;
const FONT_SIZE: usize = 13;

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
    format!(" {}{calls}", percent(edge.cost / graph.total))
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
            quoted([edge_label(graph, edge)]),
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

pub fn svg(graph: &Graph) -> String {
    let (mut drawing, ink) = (VisualGraph::new(Orientation::TopToBottom), Color::new(0x4a55_68ff));
    let mut add_box = |lines: Vec<String>, line: Color, fill: u32| {
        let shape = ShapeKind::new_box(&lines.join("\n"));
        let mut size = get_shape_size(Orientation::TopToBottom, &shape, FONT_SIZE, false);
        // The crate takes every letter to be as wide as it is high.
        (size.x, size.y) = (size.x * 0.58 + 12.0, size.y + 6.0);
        drawing.add_node(Element::create(
            shape,
            StyleAttr::new(line, 1, Some(Color::new(fill << 8 | 0xff)), 5, FONT_SIZE),
            Orientation::TopToBottom,
            size,
        ))
    };
    add_box(caption(graph), Color::new(0xffff_ffff), 0xff_ffff);
    let handles: Vec<_> =
        graph.nodes.iter().map(|node| add_box(node_lines(graph, node, 36), ink, fill(graph, node))).collect();
    for edge in &graph.edges {
        let mut arrow = Arrow::simple(&edge_label(graph, edge));
        arrow.look = StyleAttr::new(ink, width(graph, edge).min(2), None, 0, FONT_SIZE - 1);
        arrow.line_style = if edge.indirect { LineStyleKind::Dashed } else { LineStyleKind::Normal };
        drawing.add_edge(arrow, handles[edge.from], handles[edge.to]);
    }
    let mut writer = SVGWriter::new();
    drawing.do_it(false, false, false, &mut writer);
    writer
        .finalize()
        .replacen("<svg ", "<svg style=\"background:white\" ", 1)
        .replace("font-family: Times, serif", "font-family: Helvetica, Arial, sans-serif")
}
