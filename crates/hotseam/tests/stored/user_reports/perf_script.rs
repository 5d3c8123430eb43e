//! The text of `perf script`, with unusual names and fields.

use super::*;

/// Two samples, with `frames` below each header as perf aligns them.
fn script(header: &str, frames: &[&str]) -> String {
    let frame = |frame: &&str| match frame.split_once(' ').filter(|(address, _)| !address.is_empty()) {
        Some((address, rest)) => format!("\t{address:>16} {rest}\n"),
        None => format!("{frame}\n"),
    };
    format!("{header}\n{}\n", String::from_iter(frames.iter().map(frame))).repeat(2)
}

const FRAMES: [&str; 2] = ["113a work+0x11 (/bin/app)", "117e main+0xe (/bin/app)"];

#[test]
fn a_command_may_hold_spaces_and_numbers() {
    let script = script("V8 Worker 2 25607/25610 [001] 794.5:        100 cycles: ", &FRAMES);
    assert_eq!(stacks("", script), ["V8 Worker 2;main;work 200"]);
}

#[test]
fn a_module_may_hold_spaces_and_brackets() {
    let frames = [
        "113a f(int (*)(int))+0x1 (/opt/My App (x86)/a.so (deleted))",
        "117e [unknown] (/opt/My App/b (2).so)",
    ];
    assert_eq!(stacks("", script("app 7 1.5: cycles: ", &frames)), ["app;[b (2).so];f(int (*)(int)) 2"]);
}

#[test]
fn several_events_are_never_added() {
    let both = script("app 7 1.5:        100 cycles: ", &FRAMES)
        + &script("app 7 1.5:          3 page-faults: ", &FRAMES);
    assert_eq!(
        [stacks("", &both), stacks("-m page-faults", &both)],
        [["app;main;work 200"], ["app;main;work 6"]]
    );
    assert!(warnings(&both).contains("never added (cycles, page-faults)"));
}

#[test]
fn a_sample_counts_once_for_a_recursive_function() {
    let top = answer("top", script("app 7 1.5: cycles: ", &[FRAMES[0], FRAMES[0], FRAMES[1], FRAMES[0]]));
    assert_eq!(find(&top["rows"], "name", "work")["inclusive"], 2);
}

#[test]
fn each_list_of_fields_gives_the_same_stacks() {
    let full = "my app 16516 14538.681370:        100 cpu-clock: ";
    let cases: [(&str, &[&str], &str); 9] = [
        ("my app 16516 14538.681370032: cpu-clock: ", &FRAMES, "main;work 2"),
        ("my app 16516 14538.681370:        100 ", &FRAMES, "main;work 200"),
        ("my app 16516        100 cpu-clock: ", &FRAMES, "main;work 200"),
        ("my app 16516 U     14538.681370:        100 cpu-clock: ", &FRAMES, "main;work 200"),
        (full, &["113a work", "117e main"], "main;work 200"),
        (full, &["113a inner+0x11", "  w.c:3 (inlined)", FRAMES[0], "  app[113a]"], "work;inner 200"),
        ("  my app 16516 14538.681370: cpu-clock:      55a6e895c13a work", &["  w.c:3"], "work 2"),
        ("  my app 16516 14538.681370:        100      55a6e895c13a work (/bin/app)", &[], "work 200"),
        ("  my app 16516 14538.681370:            401234 add (/bin/app)", &[], "add 2"),
    ];
    for (header, frames, stack) in cases {
        let script = script(header, frames);
        assert_eq!(
            (stacks("", &script), warnings(&script)),
            (vec![format!("my app;{stack}")], String::new()),
            "{script}"
        );
    }
}

#[test]
fn too_few_fields_are_named_as_the_cause() {
    let bare = ["113a work", "117e main"];
    for script in [
        script("app 16516 ", &bare),
        script("", &bare),
        script("16516 14538.681370:        100 cpu-clock: ", &FRAMES),
        script("     app 16516      55a6e895c13a work", &[]),
    ] {
        assert!(refusal(&script).contains("give it comm, tid and time"), "{script}");
    }
}
