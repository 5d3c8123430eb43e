//! What the samples of a JVM mean.

use serde_json::json;

use super::chunk_writer::{Chunk, utf8, varints};
use super::*;

#[test]
fn a_lambda_is_shown_without_its_address() {
    let file = Chunk::new().stack(1, "A$$Lambda$7+0x1000/99.run;A.f").samples(2, 1).bytes();
    for command in ["top", "tree", "flame"] {
        let shown = text(command, &[Scratch::new().write("input", &file)]);
        assert!(shown.contains("A$$Lambda$7.run") && !shown.contains("0x1000"), "{shown}");
    }
}

#[test]
fn a_virtual_thread_is_named_as_such() {
    let thread = |os_id, name, java_id, is_virtual| {
        [varints(&[os_id]), utf8(name), varints(&[java_id, is_virtual])].concat()
    };
    let file = Chunk::new()
        .declare("java.lang.Thread", "osThreadId:long javaName:String javaThreadId:long virtual:boolean")
        .pool("Thread", &[(1, thread(0, "", 41, 1)), (2, thread(900, "carrier", 30, 0))])
        .stack(1, "A.f")
        .samples(3, 1)
        .event("ExecutionSample", &varints(&[0, 2, 1, 0]))
        .bytes();
    assert_eq!(
        [stacks("--thread virtual", &file), stacks("--thread carrier", &file)],
        [["A.f 3"], ["A.f 1"]]
    );
}

#[test]
fn the_last_frame_of_a_truncated_stack_is_no_root() {
    let file = Chunk::new().stack(1, "A.f;A.g").stack(2, "…;A.f;A.g").samples(1, 1).samples(2, 2).bytes();
    assert_eq!(stacks("", file), ["<truncated>;A.f;A.g 2", "A.f;A.g 1"]);
}

#[test]
fn a_stack_that_is_cut_without_a_mark_keeps_its_methods_costs() {
    let file =
        Chunk::new().stack(1, "A.main;A.f;A.g").stack(2, "A.f;A.g").samples(1, 1).samples(2, 2).bytes();
    let top = answer("top", file);
    assert_eq!(
        ["A.main", "A.f", "A.g"].map(|name| &find(&top["rows"], "name", name)["inclusive"]),
        [1, 3, 3]
    );
}

#[test]
fn a_method_shows_how_its_samples_ran() {
    let file = Chunk::new().stack(1, "A.f").stack(2, "A.f=C1 compiled").samples(3, 1).samples(1, 2).bytes();
    let tiers = &answer("jit", &file)["methods"][0]["samples_by_tier"];
    assert_eq!(json!([tiers["interpreted"], tiers["c1"], tiers["c2"]]), json!([3, 1, 0]));
}

#[test]
fn an_inlined_frame_is_marked_in_the_views() {
    let file = Chunk::new().stack(1, "A.f=JIT compiled;A.g=Inlined").samples(3, 1).bytes();
    for view in ["top-down", "bottom-up", "flat"] {
        let tree = answer(&format!("tree --view {view} --depth 9"), &file);
        let is_inlined = |name| find(&tree["rows"], "name", name)["jit"]["is_inlined"] == true;
        assert_eq!([is_inlined("A.f"), is_inlined("A.g")], [false, true], "{view}");
    }
}

#[test]
fn costs_within_compiled_code_are_called_approximate_without_debug_information() {
    let is_doubted = |flags| {
        let chunk = Chunk::new().declare("jdk.JVMInformation", "jvmArguments:String");
        let file = chunk.event("JVMInformation", &utf8(flags)).stack(1, "A.f=JIT compiled").samples(3, 1);
        answer("report", file.bytes()).to_string().contains("may be charged to their callers")
    };
    assert_eq!(["-Xmx1g", "-XX:+DebugNonSafepoints"].map(is_doubted), [true, false]);
}

#[test]
fn a_dispatch_stub_has_its_cost_and_no_finding() {
    let file = Chunk::new().stack(1, "A.f=JIT compiled;.itable stub=Native").stack(2, "A.f=JIT compiled");
    let file = file.samples(300, 1).samples(700, 2).bytes();
    assert_eq!(stacks("", &file), ["A.f 700", "A.f;itable stub 300"]);
    assert_eq!(answer("report", &file)["findings"], json!([]));
}

#[test]
fn wall_clock_samples_are_not_added_to_cpu_samples() {
    let chunk = Chunk::new().declare("profiler.WallClockSample", "stackTrace:*StackTrace samples:int");
    let file = chunk.stack(1, "A.f").samples(3, 1).event("WallClockSample", &varints(&[1, 40])).bytes();
    assert_eq!([stacks("", &file), stacks("-m wall", &file)], [["A.f 3"], ["A.f 40"]]);
}
