//! Call graphs, flame graphs and folded stacks, read back by Graphviz and an XML parser.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use quick_xml::events::Event;
use serde_json::Value;

use crate::common::*;

fn example() -> PathBuf {
    fixture("hpctoolkit/recursion")
}

fn recording() -> PathBuf {
    fixture("jvm/jdk25-toobig.jfr.xz")
}

/// The example, with `from` replaced in its XML.
fn altered(scratch: &Scratch, from: &str, to: &str) -> PathBuf {
    let xml = std::fs::read_to_string(example().join("experiment.xml")).unwrap();
    assert!(xml.contains(from));
    scratch.write("experiment.xml", xml.replacen(from, to, 1))
}

/// Graphviz's layout of `source`. Without Graphviz a test skips, but never in CI.
fn graphviz(source: &str) -> Option<Value> {
    let scratch = Scratch::new();
    let Ok(output) = Command::new("dot").arg("-Tjson").arg(scratch.write("calls.dot", source)).output()
    else {
        assert!(std::env::var_os("CI").is_none(), "CI needs Graphviz");
        std::io::stderr().write_all(b"skipped: no Graphviz\n").unwrap();
        return None;
    };
    let complaints = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !complaints.contains("syntax"), "{complaints}");
    Some(serde_json::from_slice(&output.stdout).unwrap())
}

/// The lines that Graphviz draws on a node or an edge.
fn drawn(object: &Value) -> Vec<&str> {
    list(&object["_ldraw_"]).iter().filter_map(|step| step["text"].as_str()).map(str::trim).collect()
}

/// A node or an edge a line, sorted.
fn outline(layout: &Value) -> Vec<String> {
    let nodes = list(&layout["objects"]);
    let name = |end: &Value| drawn(&nodes[end.as_u64().unwrap() as usize])[0];
    let edge = |edge: &Value| {
        let style = edge["style"].as_str().unwrap();
        format!("{} -> {} {} {style}", name(&edge["tail"]), name(&edge["head"]), drawn(edge)[0])
    };
    let edges = list(&layout["edges"]).iter().map(edge);
    let mut lines: Vec<_> = nodes.iter().map(|node| drawn(node).join(", ")).chain(edges).collect();
    lines.sort();
    lines
}

fn picture(words: &str, input: &Path) -> String {
    let scratch = Scratch::new();
    let path = scratch.path("picture.svg");
    text(&format!("{words} -o"), &[&path, input]);
    std::fs::read_to_string(path).unwrap()
}

/// The text of each element of an SVG file, which must be well-formed and must only draw.
fn texts(svg: &str) -> Vec<String> {
    const DRAWING: &str = "svg defs marker polygon g rect path text title";
    assert!(!svg.contains(|c: char| c.is_control() && c != '\n' || c == '\u{ffff}'));
    let (mut reader, mut open, mut texts) = (quick_xml::Reader::from_str(svg), Vec::new(), Vec::new());
    loop {
        let event = reader.read_event().unwrap();
        if let Event::Start(element) | Event::Empty(element) = &event {
            assert!(DRAWING.split(' ').any(|name| element.name().as_ref() == name), "{element:?}");
            assert!(element.attributes().all(|attribute| !attribute.unwrap().key.as_ref().starts_with("on")));
        }
        match event {
            Event::Start(_) => open.push(reader.buffer_position() as usize),
            Event::End(_) => {
                let rest = &svg[open.pop().unwrap()..];
                texts.push(quick_xml::escape::unescape(&rest[..rest.find('<').unwrap()]).unwrap().into());
            }
            Event::Eof => break,
            _ => {}
        }
    }
    assert!(open.is_empty() && svg.trim_end().ends_with("</svg>"));
    texts
}

#[test]
fn every_picture_can_be_read() {
    for input in [example(), recording(), fixture("jvm/jdk17-names.jfr.xz")] {
        for words in ["graph", "graph --nodes 1", "flame"] {
            assert!(texts(&picture(words, &input)).iter().any(|text| text.contains('%')), "{words}");
        }
        for words in ["graph", "graph --nodes 0"] {
            let Some(layout) = graphviz(&text(words, &[&input])) else { continue };
            assert!(list(&layout["objects"]).len() >= 3 && list(&layout["edges"]).len() >= 2);
        }
    }
}

#[test]
fn a_graph_with_no_node_left_is_still_a_picture() {
    // With a second root, no procedure has all of the cost.
    let scratch = Scratch::new();
    let second_root = r#"<SecCallPathProfileData><PF i="90" s="30" l="30" lm="2" f="3" n="30"><S i="91" s="31" l="31"><M n="0" v="9"/></S></PF>"#;
    let input = altered(&scratch, "<SecCallPathProfileData>", second_root);
    assert!(texts(&picture("graph --min-share 100%", &input)).concat().contains("3 procedures with 100.0%"));
}

#[test]
fn recursion_is_counted_once() {
    let Some(layout) = graphviz(&text("graph", &[example()])) else { return };
    // Of 511: main calls g for 384 + 120, g calls h for 256 + 64, and g's outermost call of itself costs 112.
    let expected = [
        "g -> g 21.9% solid",
        "g -> h 62.6% solid",
        "g, inclusive 504 (98.6%), exclusive 184 (36.0%)",
        "h, inclusive 320 (62.6%), exclusive 320 (62.6%)",
        "main -> g 98.6% solid",
        "main, inclusive 511 (100.0%), exclusive 7 (1.4%)",
    ];
    assert_eq!(outline(&layout), expected);
}

#[test]
fn pruning_says_what_it_dropped() {
    // Two nodes leave out main, with 7 of 511; a least share of 70% leaves out h, with 320.
    for (words, share) in [("graph --nodes 2", "1.4%"), ("graph --min-share 70%", "62.6%")] {
        let (output, said) = (call(words, &[example()]), format!("Dropped: 1 procedure with {share}"));
        assert!(String::from_utf8(output.stderr).unwrap().contains(&said));
        assert!(String::from_utf8(output.stdout).unwrap().contains(&said));
        assert!(picture(words, &example()).contains(&said));
    }
    assert!(!text("graph", &[example()]).contains("Dropped"));
}

#[test]
fn an_edge_through_a_dropped_procedure_is_dashed() {
    // With 1,000 more in main, g is the least interesting, and its 184 of 1,511 are dropped.
    let scratch = Scratch::new();
    let source = text("graph --nodes 2", &[altered(&scratch, r#"v="1"/>"#, r#"v="1001"/>"#)]);
    assert!(source.contains("1 procedure with 12.2%"));
    let Some(layout) = graphviz(&source) else { return };
    assert!(outline(&layout).contains(&"main -> h 21.2% dashed".into()));
}

#[test]
fn a_procedure_that_only_passes_cost_on_goes_first() {
    // a calls b calls c calls d, and only d works. Rank alone would fill the third place with b.
    let xml = std::fs::read_to_string(example().join("experiment.xml")).unwrap();
    let (header, _) = xml.split_once("<ProcedureTable>").unwrap();
    let each = |write: fn((u32, char)) -> String| (4..).zip('a'..='d').map(write).collect::<String>();
    let procedures = each(|(id, name)| format!(r#"<Procedure i="{id}" n="{name}"/>"#));
    let calls = each(|(id, _)| format!(r#"<C l="1"><PF l="1" lm="2" f="3" n="{id}">"#));
    let chain = format!(
        r#"{header}<ProcedureTable>{procedures}</ProcedureTable></SecHeader><SecCallPathProfileData>{}
        <S l="2"><M n="0" v="8"/></S>{}</PF></SecCallPathProfileData></SecCallPathProfile></HPCToolkitExperiment>"#,
        calls.strip_prefix(r#"<C l="1">"#).unwrap(),
        "</PF></C>".repeat(3)
    );
    let scratch = Scratch::new();
    let input = [scratch.write("experiment.xml", chain)];
    let source = text("graph --nodes 3", &input);
    assert!(
        source.contains("Dropped: 2 procedures with 0.0%") && source.contains("style=dashed"),
        "{source}"
    );
    assert!(!text("graph --nodes 4", &input).contains("Dropped"));
}

#[test]
fn names_stay_text() {
    let names = [
        ("&lt;/script>&lt;img onerror=x>", "</script><img onerror=x>"),
        (r#"a&quot;]; b [c='\N\l\"#, r#"a"]; b [c='\N\l\"#),
        ("&amp;lt; ]]> {a|b}", "&lt; ]]> {a|b}"),
        ("a&#27;b&#10;c&#x202e;d", r"a\u{1b}b\nc\u{202e}d"),
    ];
    for (written, shown) in names {
        let scratch = Scratch::new();
        let input = altered(&scratch, r#"n="h""#, &format!(r#"n="{written}""#));
        for words in ["graph", "flame"] {
            assert!(texts(&picture(words, &input)).contains(&shown.into()), "{words}: {shown}");
        }
        assert_eq!(text("export --format folded", &[&input]).lines().count(), 6);
        let Some(layout) = graphviz(&text("graph", &[&input])) else { continue };
        let nodes = list(&layout["objects"]);
        assert!(nodes.len() == 3 && nodes.iter().any(|node| drawn(node)[0] == shown), "{shown}");
    }
}

#[test]
fn a_flame_joins_calls_from_several_lines() {
    let mut tips = texts(&picture("flame", &example()));
    tips.retain(|text| text.contains('%'));
    tips.sort();
    let expected = [
        "g: 112 (21.9%)",
        "g: 504 (98.6%)",
        "g: 96 (18.8%)",
        "h: 256 (50.1%)",
        "h: 64 (12.5%)",
        "main: 511 (100.0%)",
    ];
    assert_eq!(tips, expected);
}

#[test]
fn folded_stacks_add_up() {
    let folded = text("export --format folded", &[example()]);
    let mut stacks: Vec<_> = folded.lines().collect();
    stacks.sort_unstable();
    let expected =
        ["main 7", "main;g 136", "main;g;g 16", "main;g;g;g 32", "main;g;g;g;h 64", "main;g;h 256"];
    assert_eq!(stacks, expected);

    for name in ["jdk25-toobig", "jdk17-names", "jdk8-huge"] {
        let by_the_jdk: Value =
            serde_json::from_slice(&unpacked(&fixture(&format!("jvm/{name}.expected.json")))).unwrap();
        let folded = text("export --format folded", &[fixture(&format!("jvm/{name}.jfr.xz"))]);
        let cost = |line: &str| line.rsplit_once(' ').unwrap().1.parse::<u64>().unwrap();
        assert_eq!(folded.lines().map(cost).sum::<u64>(), by_the_jdk["executionSamples"], "{name}");
    }
}
