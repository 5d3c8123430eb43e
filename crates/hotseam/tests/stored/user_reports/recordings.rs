//! JFR files of unusual writers, and damaged ones.

use super::chunk_writer::{Chunk, utf8, varints};
use super::*;

fn three_samples_in(frames: &str) -> Chunk {
    Chunk::new().stack(1, frames).samples(3, 1)
}

#[test]
fn an_open_chunk_with_no_pools_keeps_the_earlier_ones_and_says_why_it_has_no_stacks() {
    // async-profiler claims 1 GiB and names no metadata until it closes the chunk.
    let mut open = Chunk::new().samples(2, 1);
    open.start_second += 10;
    let mut open = open.bytes();
    open[8..32].copy_from_slice(&[1u64 << 30, 0, 0].map(u64::to_be_bytes).concat());
    let finished = three_samples_in("A.f").bytes();
    let file = [&finished[..], &open].concat();
    assert_eq!(stacks("", &file), ["<no stack> 2", "A.f 3"]);
    assert!(warnings(&file).contains(&format!("at byte {}: the recorder stopped before", finished.len())));
}

#[test]
fn zeros_after_the_last_chunk_are_named_with_their_offset() {
    let whole = three_samples_in("A.f").bytes();
    let file = [&whole[..], &[0; 4096]].concat();
    assert_eq!(stacks("", &file), ["A.f 3"]);
    assert!(warnings(&file).contains(&format!("at byte {}: no JFR chunk starts here", whole.len())));
}

#[test]
fn a_finished_chunk_without_metadata_is_refused() {
    assert!(refusal(three_samples_in("A.f").with_header(0)).contains("has no metadata"));
}

#[test]
fn hourly_files_with_the_same_keys_merge_by_name() {
    let mut later = Chunk::new().stack(1, "B.g").stack(2, "A.f").samples(5, 1).samples(1, 2);
    later.start_second += 3600;
    let (scratch, files) = (Scratch::new(), [three_samples_in("A.f").bytes(), later.bytes()]);
    assert_eq!(stacks("", files.concat()), ["A.f 4", "B.g 5"]);
    let top = json("top", &[scratch.write("1", &files[0]), scratch.write("2", &files[1])]);
    assert_eq!(["A.f", "B.g"].map(|name| &find(&top["rows"], "name", name)["exclusive"]), [4, 5]);
}

#[test]
fn a_time_filter_uses_the_clock_of_each_chunk() {
    let sample_at = |ticks| varints(&[ticks, 1, 1, 0]);
    let first = Chunk::new().stack(1, "A.atSecond2").event("ExecutionSample", &sample_at(2_000_000_000));
    let mut second = Chunk::new().stack(1, "A.atSecond13").event("ExecutionSample", &sample_at(8_000));
    (second.start_second, second.start_ticks, second.ticks_per_second) =
        (first.start_second + 10, 5_000, 1_000);
    let file = [first.bytes(), second.bytes()].concat();
    assert_eq!(stacks("--from 12.5s --to 13.5s", &file), ["A.atSecond13 1"]);
    assert_eq!(stacks("--from 1.5s --to 2.5s", &file), ["A.atSecond2 1"]);
}

#[test]
fn a_thread_state_is_known_by_its_name_in_its_own_chunk() {
    let chunk = |frames, state| {
        let states = Chunk::new().pool("ThreadState", &[(1, utf8(state))]);
        states.stack(1, frames).event("ExecutionSample", &varints(&[0, 1, 1, 1])).bytes()
    };
    let file = [chunk("A.runs", "STATE_RUNNABLE"), chunk("A.sleeps", "STATE_SLEEPING")].concat();
    assert_eq!([stacks("-m cpu", &file), stacks("-m wall", &file)], [["A.runs 1"], ["A.sleeps 1"]]);
}

#[test]
fn a_recording_of_over_2_gib_is_read_in_little_memory() {
    let chunk = three_samples_in("A.f").declare("x.Padding", "").event("Padding", &vec![0; 8 << 20]).bytes();
    let top = answer_in_little_memory("top", std::iter::repeat_n(&chunk[..], 260).chain([&b"FLR"[..]]));
    assert_eq!(top["total"], 780);
    assert!(top["warnings"].to_string().contains(&format!("at byte {}:", 260 * chunk.len())), "{top}");
}

#[test]
fn fields_may_be_added_and_reordered() {
    let chunk = Chunk::new()
        .declare("java.lang.Thread", "new:double javaThreadId:long javaName:String osThreadId:long")
        .declare(
            "jdk.ExecutionSample",
            "stackTrace:*StackTrace new:String sampledThread:*Thread startTime:long",
        )
        .declare("jdk.ActiveSetting", "value:String new:[int name:String id:long");
    let setting =
        [utf8("25 ms"), varints(&[2, 9, 9]), utf8("period"), varints(&[chunk.type_id("ExecutionSample")])];
    let file = chunk
        .pool("Thread", &[(4, [vec![0xff; 8], varints(&[30]), utf8("worker"), varints(&[31])].concat())])
        .stack(1, "A.f")
        .event("ActiveSetting", &setting.concat())
        .event("ExecutionSample", &[varints(&[1]), utf8("x"), varints(&[4, 0])].concat())
        .bytes();
    assert_eq!(stacks("--thread worker", &file), ["A.f 1"]);
    assert_eq!(answer("report", &file)["summary"]["processes"][0]["period_ms"], 25.0);
}

#[test]
fn empty_pools_and_pools_of_unwanted_types_lose_nothing() {
    let every_primitive = [
        vec![1, 0xff],
        varints(&[0xffff, 0x20ac, 1 << 31, u64::MAX]),
        vec![0xff; 12],
        utf8("x"),
        vec![2, 0xff, 0xff],
    ];
    let file = three_samples_in("A.f")
        .declare("jdk.types.GCName", "name:String")
        .declare(
            "x.Unknown",
            "a:boolean b:byte c:short d:char e:int f:long g:float h:double i:String j:[byte",
        )
        .pool("GCName", &[])
        .pool("StackTrace", &[])
        .pool("Unknown", &[(u64::MAX, every_primitive.concat())])
        .pool("String", &[(0, vec![0]), (1, vec![1])])
        .bytes();
    assert_eq!((stacks("", &file), warnings(&file)), (vec!["A.f 3".into()], String::new()));
}

#[test]
fn a_stack_of_an_earlier_chunk_is_unknown_and_counted() {
    let mut later = Chunk::new().samples(2, 1);
    later.start_second += 10;
    let file = [three_samples_in("A.f").bytes(), later.bytes()].concat();
    assert_eq!(stacks("", &file), ["<no stack> 2", "A.f 3"]);
    assert!(warnings(&file).contains("shown as <no stack>: 2"));
}

#[test]
fn a_name_may_be_in_any_encoding_or_in_the_string_pool() {
    let (utf16, latin1, pooled) = (varints(&[4, 2, 0x67, 0xf6]), vec![5, 2, 0x67, 0xf6], varints(&[2, 9]));
    for name in [utf16, latin1, pooled] {
        let file = Chunk::new()
            .pool("String", &[(9, utf8("gö"))])
            .pool("Symbol", &[(1, utf8("A")), (2, name), (3, utf8("()V"))])
            .pool("Class", &[(1, varints(&[1]))])
            .pool("Method", &[(1, varints(&[1, 2, 3]))])
            .pool("StackTrace", &[(1, varints(&[0, 1, 1, 7, 0, 0]))]);
        assert_eq!(stacks("", file.samples(1, 1).bytes()), ["A.gö 1"]);
    }
}

#[test]
fn keys_that_differ_only_in_their_high_bits_stay_apart() {
    let mut chunk = three_samples_in("A.f");
    for (high_bits, frames) in [(1 << 32, "B.g"), (1 << 63, "C.h")] {
        chunk.next_key = high_bits + 100;
        chunk = chunk.stack(high_bits + 1, frames).samples(1, high_bits + 1);
    }
    assert_eq!(stacks("", chunk.bytes()), ["A.f 3", "B.g 1", "C.h 1"]);
}

#[test]
fn a_later_pool_of_a_type_adds_to_the_earlier_one() {
    let file = three_samples_in("A.main;A.f").stack(2, "A.main;A.g").samples(1, 2).samples(1, 1).bytes();
    assert_eq!(stacks("", file), ["A.main;A.f 4", "A.main;A.g 1"]);
}

#[test]
fn samples_alone_make_a_report() {
    let report = answer("report", three_samples_in("A.f").bytes());
    assert_eq!(report["hot_methods"]["methods"][0]["target_method"], "A.f");
}

#[test]
fn samples_are_named_after_the_event_that_async_profiler_counted() {
    for (event, metric) in
        [("itimer", "cpu"), ("cache-misses", "cache-misses"), ("java.io.File.exists", "java.io.File.exists")]
    {
        let chunk = Chunk::new()
            .declare("jdk.ActiveRecording", "")
            .declare("jdk.ActiveSetting", "id:long name:String value:String");
        let setting = [varints(&[chunk.type_id("ActiveRecording")]), utf8("event"), utf8(event)].concat();
        let top = answer("top", chunk.stack(1, "A.f").event("ActiveSetting", &setting).samples(3, 1).bytes());
        assert_eq!((top["metric"]["name"].as_str(), top["total"].as_u64()), (Some(metric), Some(3)));
    }
}
