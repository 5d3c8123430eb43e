//! With the `off` feature, the attribute and the guards go, and nothing else.
#![cfg(feature = "off")]

use hotseam_trace::{GraphPlan, trace};

#[test]
fn only_explicit_calls_are_recorded() {
    #[trace]
    fn traced() {
        let _guard = GraphPlan::global().scope("A", "guarded");
        GraphPlan::global().push_call("A", "explicit");
    }
    traced();
    let tree = GraphPlan::global().snapshot();
    assert_eq!(Vec::from_iter(tree.contexts().iter().map(|context| &context.method)), ["explicit"]);
}
