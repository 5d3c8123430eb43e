//! `-XX:+LogCompilation` files that are no sound XML.

use serde_json::json;

use super::*;

const START: &str = "<hotspot_log version='160 1' process='7' time_ms='1000'>\n<tty>\n";
const INSTALLED: &str =
    "<nmethod compile_id='1' compiler='c2' level='4' method='A f ()V' bytes='9' stamp='1.500'/>\n";
const TASK: &str = "<task compile_id='1' method='A f ()V' bytes='9' iicount='5000' stamp='1.250'>
<type id='1' name='void'/>
<klass id='2' name='A' flags='1'/>
<method id='3' holder='2' name='f' return='1' bytes='9' iicount='5000'/>
<parse method='3' uses='5000' stamp='1.251'>
<bc code='184' bci='4'/>
<method id='4' holder='2' name='g' return='1' bytes='400' iicount='5000'/>
<call method='4' count='5000' prof_factor='1' inline='1'/>
<inline_fail reason='hot method too big'/>
";
const TASK_END: &str = "</parse>\n<task_done success='1' nmsize='80' stamp='1.500'/>\n</task>\n";

fn log(output: &str, tasks: &str) -> String {
    format!(
        "{START}{output}</tty>\n<compilation_log thread='9'>\n{tasks}</compilation_log>\n<hotspot_log_done stamp='2.0'/>\n"
    )
}

/// How often C2 compiled `A.f`, and why it did not inline `A.g`.
fn facts(log: &str) -> Value {
    let methods = &answer("jit --method A.", log)["methods"];
    let of = |name| find(methods, "target_method", name);
    json!([of("A.f")["c2_compilation_count"], of("A.g")["inlining_reason"]])
}

#[test]
fn a_compile_that_was_running_at_exit_is_read_and_marked_unfinished() {
    let log = log("", &format!("<fragment>\n<![CDATA[\n{TASK}<bc code='18]]>\n</fragment>\n"));
    let story = &answer("jit --method A.f", &log)["methods"][0];
    assert_eq!(
        ["total_invocations", "c2_compilation_count", "c2_failure_count"].map(|key| &story[key]),
        [5000, 0, 0]
    );
    assert_eq!((&story["history"][0]["kind"], &*warnings(&log)), (&json!("compile-unfinished"), ""));
}

#[test]
fn a_log_without_tasks_gives_its_compiles_and_says_where_the_rest_is() {
    let log = format!("{START}{INSTALLED}");
    assert_eq!(answer("jit", &log)["methods"][0]["highest_tier_achieved"], 4);
    assert!(warnings(&log).contains("hs_c*_pid*.log"));
}

#[test]
fn a_time_may_have_a_decimal_comma() {
    let story = answer("jit --method A.f", log(&INSTALLED.replace("1.500", "1,500"), ""));
    assert_eq!(story["methods"][0]["history"][0]["seconds"], 1.5);
}

#[test]
fn a_count_may_have_a_comma_and_an_exponent() {
    let branch =
        "<branch target_bci='8' taken='1,04858e+06' not_taken='0' cnt='1,04858e+06' prob='always'/>\n";
    let log =
        log(INSTALLED, &format!("{}{branch}{TASK_END}", TASK.replace("count='5000' p", "count='5,5e+06' p")));
    assert_eq!((facts(&log), warnings(&log)), (json!([1, "hot method too big"]), String::new()));
}

#[test]
fn stray_and_unmatched_tags_swallow_nothing() {
    let assembly = "  0x7f: call 0x80 ; - A::<init>@1 (line 3)\n</print_nmethod>\n</task>\n";
    let log =
        log(&format!("{assembly}{INSTALLED}"), &format!("</parse>\n{TASK}</parse>\n</phase>\n{TASK_END}"));
    assert_eq!((facts(&log), warnings(&log)), (json!([1, "hot method too big"]), String::new()));
}

#[test]
fn a_line_with_other_text_in_it_is_skipped_and_counted() {
    let garbled =
        "<nmethod compile_id='2' compi[Loaded B from file:/b.jar]\nler='c2' method='A f ()V' stamp='1.0'/>\n";
    let log = log(&format!("{garbled}{INSTALLED}"), &format!("{TASK}{TASK_END}"));
    assert_eq!(facts(&log), json!([1, "hot method too big"]));
    assert!(warnings(&log).ends_with("cut or garbled: 1"));
}

#[test]
fn the_records_count_and_not_the_text_that_threads_print_between_them() {
    let printed = "<writer thread='9'/>\n  @ 4   A::g (400 bytes)<writer thread='8'/>\n   inline (hot)\n  1500    2       4       A::f (9 bytes)\n";
    let log = log(&format!("{printed}{INSTALLED}"), &format!("{TASK}{TASK_END}"));
    assert_eq!(facts(&log), json!([1, "hot method too big"]));
}

#[test]
fn a_log_larger_than_memory_is_read() {
    let part = format!("{INSTALLED}{}", "  0x00007f3c: mov %eax,-0x14000(%rsp)\n".repeat(14_000));
    let last = INSTALLED.replace("'1'", "'2'");
    let parts = [START].into_iter().chain(std::iter::repeat_n(&*part, 1200)).chain([&*last]);
    assert_eq!(
        answer_in_little_memory("jit", parts.map(str::as_bytes))["methods"][0]["c2_compilation_count"],
        2
    );
}

#[test]
fn names_need_no_class_files() {
    for (logged, name) in
        [("a.B$ $anonfun$run$1", "a.B$.$anonfun$run$1"), ("a.B$ &lt;init&gt;", "a.B$.<init>")]
    {
        assert_eq!(
            answer("jit", log(&INSTALLED.replace("A f", logged), ""))["methods"][0]["target_method"],
            name
        );
    }
}

#[test]
fn an_empty_answer_says_why() {
    let file = Scratch::new();
    let said = text("jit", &[file.write("log", log("", ""))]);
    assert!(said.contains("neither samples nor compiles"), "{said}");
    assert!(failure(1, "export -f folded", &[file.path("log")]).contains("no samples"));
}
