//! What must hold for any tree, checked on seeded random ones.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::common::*;

#[derive(Debug, Clone)]
enum Code {
    Line(u8, u8),
    Loop(u8, Vec<Code>),
    Inlined(u8, Vec<Code>),
    /// The call line, and one of four procedures, so that recursion is common.
    Call(u8, u8, Vec<Code>),
}

fn code() -> impl Strategy<Value = Code> {
    (1..4u8, 1..100u8).prop_map(|(line, cost)| Code::Line(line, cost)).prop_recursive(6, 60, 3, |inner| {
        let body = prop::collection::vec(inner, 1..4);
        prop_oneof![
            1 => (1..3u8, body.clone()).prop_map(|(line, body)| Code::Loop(line, body)),
            1 => (1..3u8, body.clone()).prop_map(|(line, body)| Code::Inlined(line, body)),
            3 => (1..3u8, 0..4u8, body).prop_map(|(line, callee, body)| Code::Call(line, callee, body)),
        ]
    })
}

impl Code {
    fn xml(&self, procedure: u8) -> String {
        let all = |body: &[Code], procedure| body.iter().map(|code| code.xml(procedure)).collect::<String>();
        match self {
            Self::Line(line, cost) => {
                format!(r#"<S s="1{procedure}{line}" l="{line}"><M n="0" v="{cost}"/></S>"#)
            }
            Self::Loop(line, body) => {
                format!(r#"<L s="2{procedure}{line}" l="{line}">{}</L>"#, all(body, procedure))
            }
            Self::Inlined(line, body) => format!(
                r#"<Pr s="3{procedure}{line}" l="{line}" n="i{line}" a="1">{}</Pr>"#,
                all(body, procedure)
            ),
            Self::Call(line, callee, body) => {
                let frame = format!(
                    r#"<PF s="5{callee}" n="p{callee}" f="f{}.c" lm="a.out">{}</PF>"#,
                    callee % 2,
                    all(body, *callee)
                );
                format!(r#"<C s="4{procedure}{line}" l="{line}">{frame}</C>"#)
            }
        }
    }

    fn cost(&self) -> u64 {
        match self {
            Self::Line(_, cost) => (*cost).into(),
            Self::Loop(_, body) | Self::Inlined(_, body) | Self::Call(_, _, body) => {
                body.iter().map(Self::cost).sum()
            }
        }
    }
}

fn exclusive_sum(top: &Value) -> u64 {
    list(&top["rows"]).iter().map(|row| row["exclusive"].as_u64().unwrap()).sum()
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn cost_is_neither_lost_nor_counted_twice(body in prop::collection::vec(code(), 1..4), hidden in "p[0-3]|i[12]|loop\\*|\\*.c:\\?2|\\*") {
        let main = Code::Call(0, 0, body);
        let scratch = Scratch::new();
        let original = [scratch.write("a.xml", format!(r#"<HPCToolkitExperiment version="2.2"><Metric i="0" n="cost"/>{}</HPCToolkitExperiment>"#, main.xml(0)))];
        let exported = scratch.path("exported");
        text("export --format hpctoolkit-xml -o", &[&exported, &original[0]]);

        for view in ["top-down", "bottom-up", "flat"] {
            let words = format!("tree --limit 0 --view {view}");
            let tree = json(&words, &original);
            for row in list(&tree["rows"]) {
                let [inclusive, exclusive] = [0, 1].map(|side| row["values"][side].as_u64().unwrap());
                prop_assert!(inclusive <= main.cost() && exclusive <= main.cost(), "{row}");
            }
            prop_assert_eq!(&tree, &json(&words, &[&exported]));
        }
        prop_assert_eq!(exclusive_sum(&json("top --limit 0", &original)), main.cost());
        for option in ["--hide", "--hide-self", "--hide-descendants"] {
            let top = json(&format!("top --limit 0 {option} {hidden}"), &original);
            prop_assert_eq!((top["total"].as_u64(), exclusive_sum(&top)), (Some(main.cost()), main.cost()), "{}", option);
        }
        if call(&format!("top --focus {hidden}"), &original).status.success() {
            let focused = json(&format!("top --limit 0 --focus {hidden}"), &original);
            prop_assert_eq!(Some(exclusive_sum(&focused)), focused["total"].as_u64());
        }
    }
}

#[test]
fn recordings_and_version_4_databases_keep_their_views_through_xml() {
    let from_corpus = ["hpctoolkit/v4-derived-metrics", "hpctoolkit/v4-issue-233", "hpctoolkit/xml-gauss"]
        .into_iter()
        .filter_map(corpus);
    for input in from_corpus.chain([fixture("jvm/jdk17-names.jfr.xz")]) {
        let scratch = Scratch::new();
        let exported = scratch.path("exported");
        text("export --format hpctoolkit-xml -o", &[&exported, &input]);
        let kept = |row: &Value| {
            ["depth", "name", "descriptor", "call_line", "values"].map(|key| row[key].to_string())
        };
        // XML has no instructions, so they come back as procedures, which the flat view nests differently.
        let views = if input.join("meta.db").exists() {
            &["top-down", "bottom-up --depth 2"][..]
        } else {
            &["top-down", "bottom-up --depth 3", "flat"]
        };
        for view in views {
            let rows = |file| {
                list(&json(&format!("tree --limit 0 --columns * --view {view}"), &[file])["rows"])
                    .iter()
                    .map(kept)
                    .collect::<Vec<_>>()
            };
            let (before, after) = (rows(&input), rows(&exported));
            let difference = before.iter().zip(&after).find(|(before, after)| before != after);
            assert!(
                difference.is_none() && before.len() == after.len(),
                "{} {view}: {difference:?}",
                input.display()
            );
        }
    }
}
