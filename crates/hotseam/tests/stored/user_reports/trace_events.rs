//! Trace events that are out of order or do not pair up.

use super::*;

/// Each event is `phase name time [length]`, in microseconds. The costs that come back are nanoseconds.
fn trace(events: &str) -> String {
    let event = |event: &str| {
        let words = Vec::from_iter(event.split(' ').chain(["null"]));
        format!(
            r#"{{"pid":1,"tid":1,"ph":"{}","name":"{}","ts":{},"dur":{}}}"#,
            words[0], words[1], words[2], words[3]
        )
    };
    format!("[{}]", Vec::from_iter(events.split(", ").map(event)).join(",\n"))
}

#[test]
fn events_are_sorted_by_time_and_ties_keep_their_order() {
    let trace = trace("E b 5, B c 5, E c 9, E a 9, B a 0, B b 0");
    assert_eq!(
        (stacks("", &trace), warnings(&trace)),
        (vec!["a;b 5000".into(), "a;c 4000".into()], String::new())
    );
}

#[test]
fn an_end_with_nothing_open_is_ignored_and_counted() {
    let trace = trace("E x 0, B a 1, E a 3, E a 4");
    assert_eq!(stacks("", &trace), ["a 2000"]);
    assert!(warnings(&trace).ends_with("open at their time, the first being event 1: 2"));
}

#[test]
fn of_equal_spans_the_first_in_the_file_is_outside() {
    assert_eq!(stacks("", trace("X b 0 5, X a 0 5, X c 0 5, X long 0 6")), ["long 1000", "long;b;a;c 5000"]);
}

#[test]
fn a_missing_or_misnamed_end_harms_only_its_own_span() {
    let missing = trace("B a 0, B b 1, E a 3, B c 10, E c 100");
    assert_eq!(stacks("", &missing), ["a 1000", "a;b 2000", "c 90000"]);
    assert!(warnings(&missing).contains("ended with the span around them, the first being event 2"));
    let misnamed = trace("B a 0, E typo 3, B c 10, E c 100");
    assert_eq!(stacks("", &misnamed), ["a 3000", "c 90000"]);
    assert!(warnings(&misnamed).contains("another name, the first being event 2"));
}

#[test]
fn fractions_of_a_microsecond_are_kept_also_in_times_since_1970() {
    assert_eq!(stacks("", trace("X a 0.1 0.7, X b 0.3 0.25")), ["a 450", "a;b 250"]);
    assert_eq!(stacks("", trace("B a 1700000000000000.1, E a 1700000000000000.8")), ["a 700"]);
}

#[test]
fn no_cost_is_negative() {
    let trace = trace("X a 0 10, X back 5 -3, X b 2 20");
    assert_eq!(stacks("", &trace), ["a 2000", "a;b 8000"]);
    assert!(warnings(&trace).contains("negative, the first being event 2"));
}

#[test]
fn an_end_just_before_its_begin_is_named_and_takes_no_later_span() {
    let trace = trace("B a 0, E a 4, B b 6, E b 5, B c 7, E c 100");
    assert_eq!(stacks("", &trace), ["a 4000", "c 93000"]);
    assert!(warnings(&trace).contains("the first being event 4"));
}
