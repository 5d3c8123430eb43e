//! Each rule, on both sides of each of its thresholds.

use hotseam_trace::codegen::CodegenSnapshot;

use super::{findings, judge};
use crate::analysis::account::with_account;
use crate::analysis::facts::jit::join;
use crate::analysis::run_builder::RunBuilder;
use crate::model::engine::{LoopKind, LoopSource, ParallelLoop, Worker};
use crate::model::jit::{Outcome, Receivers, Trap};
use crate::model::probes::{CallBatch, Probe, Results, Shift};
use crate::model::{Basis, EventKind, Frame, MILLISECOND, Run, Sample, State, Timeline, measures};

/// The kind and the method of each finding that a report would show.
fn shown(builder: &RunBuilder) -> Vec<String> {
    shown_in(builder.finish())
}

fn shown_in(run: Run) -> Vec<String> {
    let run = with_account(run);
    let all = findings(&run, &Vec::from_iter(join(&run).iter().map(judge)));
    let shown = all.into_iter().filter(|finding| finding.above_threshold);
    shown
        .map(|finding| format!("{} {}", finding.kind, finding.method.unwrap_or_default()).trim().into())
        .collect()
}

/// A run of `length` ms has just that finding with the first value, and none with the second.
#[track_caller]
fn divides<T>(finding: &str, length: i64, [over, under]: [T; 2], build: impl Fn(&mut RunBuilder, T)) {
    let [over, under] = [over, under].map(|value| {
        let mut run = RunBuilder::lasting(length);
        build(&mut run, value);
        shown(&run)
    });
    assert_eq!((over, under), (vec![finding.to_owned()], vec![]));
}

#[test]
fn a_share_of_samples_counts_by_the_low_end_of_its_interval() {
    // Wilson's interval starts at 5.04% for 64 of 1,000, and at 4.95% for 63.
    divides("huge-method A.huge", 10_000, [640, 630], |run, end| {
        run.bytes("A.huge", 9000).samples("~A.huge", 0..end).samples("A.rest", end..10_000);
    });
}

#[test]
fn huge_method() {
    divides("huge-method A.f", 900, [8001, 8000], |run, bytes| {
        _ = run.bytes("A.f", bytes).samples("~A.f", 0..900)
    });
    divides("huge-method A.f", 900, ["~A.f@8000", "~A.f@7999"], |run, stack| _ = run.samples(stack, 0..900));
    divides("huge-method A.f", 900, ["", "-XX:-DontCompileHugeMethods"], |run, flags| {
        _ = run.flags(flags).samples("~A.f@9000", 0..900)
    });
}

#[test]
fn not_compiled() {
    let finding = "not-compiled A.f";
    divides(finding, 2000, [1010, 1000], |run, end| _ = run.samples("~A.f", 0..end));
    divides(finding, 6000, [5010, 5000], |run, end| _ = run.samples("A.f", 0..end).compile("A.f", 3, 0));
    divides(finding, 3000, [2010, 2000], |run, end| {
        _ = run.flags("-XX:TieredStopAtLevel=1").samples("A.f", 0..end)
    });
    // A quarter of a second's samples, over more than a second.
    divides(finding, 2000, [240, 230], |run, end| {
        _ = run.samples("~A.f", 0..end).samples("~A.f", 1500..1510)
    });
    for flags in
        [["-Xint", "-Xmixed"], ["-XX:CompileCommand=exclude,A::f", "-XX:CompileCommand=exclude,A::g"]]
    {
        divides(finding, 500, flags, |run, flags| _ = run.flags(flags).samples("~A.f", 0..500));
    }
    divides(finding, 500, ["out of nodes", "retry without escape analysis"], |run, failure| {
        let failure = run.text(failure);
        let code = run.samples("~A.f", 0..500).compile("A.f", 4, 0);
        (code.outcome, code.failure) = (Outcome::Failed, failure);
    });
}

#[test]
fn code_cache_full() {
    let finding = "code-cache-full A.f";
    divides(finding, 900, [100, 900], |run, full| {
        run.samples("~A.f", 0..900).process.jit.code_cache_full.push(full * MILLISECOND)
    });
    divides(finding, 900, [3, 4], |run, level| {
        run.process.jit.code_cache_full.push(0);
        run.samples("~A.f", 0..900).compile("A.f", level, 900);
    });
}

#[test]
fn deopt_churn() {
    divides("deopt-churn A.f", 900, [5, 4], |run, losses| {
        run.samples("~A.f", 0..900);
        (0..losses).for_each(|time| run.compile("A.f", 4, time).dropped = Some((time + 1) * MILLISECOND));
    });
}

#[test]
fn each_refusal_gets_the_flag_that_governs_it() {
    let flags = |reason| {
        let mut builder = RunBuilder::lasting(1000);
        builder
            .samples("A.caller", 0..500)
            .samples("A.caller;A.f", 500..1000)
            .call("A.caller", "A.f", reason);
        builder.compile("A.f", 4, 0).bytes_per_call = Some(20.0);
        let run = builder.finish();
        findings(&run, &Vec::from_iter(join(&run).iter().map(judge))).remove(0).fix.jvm_flags.pop()
    };
    let reasons =
        ["hot method too big", "inlining too deep", "size > DesiredMethodLimit", "NodeCountInliningCutoff"];
    assert_eq!(
        reasons.map(flags),
        [Some("-XX:CompileCommand=inline,A::f".into()), Some("-XX:MaxInlineLevel=40".into()), None, None]
    );
}

#[test]
fn inline_refused() {
    let build = |run: &mut RunBuilder, (work, frequency, in_caller)| {
        run.samples("A.caller", 0..in_caller).samples("A.caller;A.f", in_caller..1000);
        run.compile("A.f", 4, 0).bytes_per_call = Some(work);
        run.call("A.caller", "A.f", "hot method too big").frequency = Some(frequency);
    };
    for under in [(121.0, 0.2, 250), (120.0, 0.19, 250), (120.0, 0.2, 240)] {
        divides("inline-refused A.f", 1000, [(120.0, 0.2, 250), under], build);
    }
}

#[test]
fn megamorphic_call() {
    divides("megamorphic-call A.caller", 900, [84.0, 85.0], |run, top_two| {
        let top = Vec::from_iter(["B", "C"].map(|class| (run.run.symbols.intern(class), top_two / 2.0)));
        run.samples("A.caller", 0..900).call("A.caller", "I.f", "virtual call").receivers =
            Some(Box::new(Receivers { calls: 100.0, top }));
    });
}

#[test]
fn gc_pressure() {
    divides("gc-pressure", 500, [100, 99], |run, end| _ = run.gc_pause(0..end));
    divides("gc-pressure", 1000, [121, 119], |run, end| _ = run.gc_pause(0..end));
    divides("gc-pressure", 4000, [300, 299], |run, end| _ = run.gc_pause(0..end));
    divides("gc-pressure", 10_000, [501, 500], |run, end| _ = run.gc_pause(0..end));
}

#[test]
fn short_pauses_count_with_the_clearing_of_the_large_arrays_that_cause_them() {
    divides("gc-pressure App.read", 4000, ["App.read@7", "App.parse@9"], |run, running| {
        run.seen(State::Running, running, 0..4000).gc_pause(100..250);
        let cause = run.text("G1 Humongous Allocation");
        run.process.events.entry(EventKind::GcPause).or_default()[0].label = cause;
        (0..10).for_each(|index| _ = run.allocates("App.read@7", "[B", 400 * index, 4e6));
    });
}

#[test]
fn lock_contention() {
    let finding = "lock-contention A.f";
    divides(finding, 1000, [100, 99], |run, end| _ = run.wait(measures::LOCK, "A.f", 0..end));
    divides(finding, 10_000, [501, 500], |run, end| _ = run.wait(measures::LOCK, "A.f", 0..end));
    let stacks = [
        "A.f;java.util.concurrent.LinkedBlockingQueue.put",
        "A.f;java.util.concurrent.LinkedBlockingQueue.take",
    ];
    divides(finding, 1000, stacks, |run, stack| _ = run.wait(measures::LOCK, stack, 0..500));
}

#[test]
fn worker_skew() {
    // One of two workers stops early, so half of its idle time is the pair's.
    for (kind, ends) in [(LoopKind::Parfor, [600, 601]), (LoopKind::Pool, [300, 301])] {
        divides("worker-skew", 1000, ends, |run, end| {
            let worker = |end| Worker {
                timeline: Timeline::of(State::Running, [(0, end * MILLISECOND)]),
                ..Worker::default()
            };
            let (workers, batches) = (vec![worker(1000), worker(end)], vec![(0, 1000 * MILLISECOND)]);
            run.run.engine.loops.push(ParallelLoop {
                workers,
                batches,
                ..ParallelLoop::new(kind, "loop", LoopSource::HotseamTrace)
            });
        });
    }
}

#[test]
fn codegen_overhead() {
    divides("codegen-overhead", 1000, [51_000_000, 50_000_000], |run, time| {
        let mut counters = CodegenSnapshot::default();
        counters.compile_time_ns = time;
        run.run.engine.codegen = Some((counters, Basis::Imported));
    });
    divides("codegen-overhead", 1000, [60, 50], |run, end| {
        run.samples("org.codehaus.janino.Parser.parse", 0..end).samples("A.f", end..1000);
    });
}

#[test]
fn regex_recompiled() {
    let compile = "java.lang.String.matches;java.util.regex.Pattern.compile";
    for healthy in [format!("A.<clinit>;A.f;{compile}"), "A.f;java.util.regex.Matcher.matches".into()] {
        divides("regex-recompiled A.f", 2000, [format!("A.main;A.f;{compile}"), healthy], |run, stack| {
            _ = run.samples(&stack, 0..500).samples("A.rest", 500..2000)
        });
    }
}

fn shown_with_account(builder: &RunBuilder) -> Vec<(String, f64)> {
    let run = with_account(builder.finish());
    let all = findings(&run, &Vec::from_iter(join(&run).iter().map(judge)));
    all.into_iter()
        .filter(|found| found.above_threshold)
        .map(|found| (found.kind, found.time_share))
        .collect()
}

#[test]
fn shifting_that_the_jit_has_hidden() {
    const REMOVE: &str = "java.util.ArrayList.fastRemove";
    let shown = |calls, is_loop, afterwards: &str| {
        let mut run = RunBuilder::lasting(2100);
        run.seen(State::Running, &format!("A.main@3;A.next@7;{REMOVE}"), 0..90)
            .seen(State::Running, "A.main@4;A.use@9", 90..100)
            .seen(State::Running, afterwards, 100..2100);
        let remove = run.method(REMOVE);
        for (bci, caller, callee) in [(7, "A.next", REMOVE), (3, "A.main", "A.next"), (4, "A.main", "A.use")]
        {
            let caller = run.method(caller);
            let call = run.call("A.main", callee, "inline (hot)");
            (call.compile, call.caller, call.bci, call.inlined) = (0, caller, bci, true);
        }
        run.process.jit.compilations.truncate(1);
        let code = &mut run.process.jit.compilations[0];
        (code.finished, code.osr) = (Some(100 * MILLISECOND), is_loop);
        run.process.jit.methods.entry(remove).or_default().invocations_seen = Some(calls);
        shown_with_account(&run)
    };
    let found = |ms: f64| vec![("list-shifting".to_owned(), ms / 2100.0)];
    // 90 ms of the first 100 and a tick of 20, and as much of the loop's other 2,000.
    assert_eq!(shown(5000, true, "A.main@4;A.use@9"), found(1590.0));
    assert_eq!(shown(5000, false, "A.main@3"), found(2090.0));
    assert_eq!(shown(5000, false, "A.main@4;A.use@9"), [], "no loop was compiled");
    assert_eq!(shown(5000, true, "A.main@5;A.save@9"), [], "the program went on to other work");
    assert_eq!(shown(100_000, true, "A.main@4;A.use@9"), [], "calls of 0.9 µs move little");
}

#[test]
fn shifting_that_shows_at_the_end_of_its_compiled_loop() {
    const REMOVE: &str = "java.util.ArrayList.fastRemove";
    let shown = |has_run: bool| {
        let mut run = RunBuilder::lasting(2100);
        run.seen(State::Running, &format!("A.drain@4;{REMOVE}"), 0..100);
        run.seen(State::Running, "A.drain@6", 100..2100);
        // The loop's compile comes first, and the whole method's just after it.
        run.compile("A.drain", 4, 0);
        run.call("A.drain", REMOVE, "inline (hot)").inlined = true;
        let [reason, action] = ["unstable_if", "reinterpret"].map(|text| run.text(text).unwrap());
        let time = 2100 * MILLISECOND;
        let trap = Trap { time, compile: 0, method: None, bci: None, line: None, reason, action };
        run.process.jit.traps.extend(has_run.then_some(trap));
        let (remove, jit) = (run.method(REMOVE), &mut run.process.jit);
        jit.methods.entry(remove).or_default().invocations_seen = Some(5000);
        let code = &mut jit.compilations[0];
        (code.finished, code.dropped, code.osr) = (Some(90 * MILLISECOND), Some(2100 * MILLISECOND), true);
        jit.compilations[1].finished = Some(100 * MILLISECOND);
        // The code of an earlier loop, which was never entered and so never dropped.
        run.compile("A.drain", 4, 0).osr = true;
        shown_with_account(&run)
    };
    // 100 ms of the first 100 and a tick of 20, and as much of the other 2,000.
    let [(kind, share)] = &shown(true)[..] else { panic!("{:?}", shown(true)) };
    assert!(kind == "list-shifting" && (share - (100.0 + 2000.0 / 1.2) / 2100.0).abs() < 1e-6, "{share}");
    assert_eq!(shown(false), [], "the loop may have ended before its code was ready");
}

#[test]
fn short_joins_are_no_string_append_whatever_their_samples_weigh() {
    const JOIN: &str = "A.f;java.lang.StringConcatHelper.prepend";
    let kinds = |in_java| {
        let mut run = RunBuilder::lasting(1000);
        run.samples(JOIN, 0..in_java).seen(State::Running, JOIN, 0..1000);
        run.allocates(JOIN, "[B", 0, 1e3).allocates(JOIN, "[B", 500, 4e9);
        Vec::from_iter(shown_with_account(&run).into_iter().map(|found| found.0))
    };
    assert_eq!(kinds(300), ["string-append"]);
    assert_eq!(kinds(400), [""; 0]);
}

#[test]
fn work_that_is_called_by_reflection_is_no_overhead() {
    const INVOKE: &str = "A.main;java.lang.reflect.Method.invoke";
    let kinds = |at_safepoints: &str| {
        let mut run = RunBuilder::lasting(1000);
        run.samples(INVOKE, 0..1000).seen(State::Running, at_safepoints, 0..1000);
        Vec::from_iter(shown_with_account(&run).into_iter().map(|found| found.0))
    };
    assert_eq!(kinds("A.main"), ["reflection"]);
    assert_eq!(kinds(&format!("{INVOKE};A.work")), [""; 0]);
}

#[test]
fn what_one_rule_explains_is_not_offered_to_the_next() {
    let mut huge = RunBuilder::lasting(3000);
    huge.samples("~A.f@9000", 0..3000).process.jit.code_cache_full.push(0);
    assert_eq!(shown(&huge), ["huge-method A.f"]);
    assert_eq!(
        shown(RunBuilder::lasting(1000).gc_pause(0..500).wait(measures::LOCK, "A.f", 0..550)),
        ["gc-pressure"]
    );
}

#[test]
fn samples_rank_by_the_time_in_which_threads_ran() {
    let first = |blocked| {
        shown(
            RunBuilder::lasting(1000)
                .wait(measures::LOCK, "A.g", 0..blocked)
                .samples("~A.f@9000", blocked..1000),
        )
        .remove(0)
    };
    assert_eq!([first(600), first(400)], ["lock-contention A.g", "huge-method A.f"]);
}

#[test]
fn a_gain_is_of_elapsed_time_however_many_threads_share_the_wait() {
    let mut builder = RunBuilder::lasting(4000);
    builder.seen(State::Running, "App.main;App.prepare", 0..1000);
    for _ in 0..10 {
        builder.on("client").seen(State::Native, "App.fetch;java.net.Socket.connect", 1000..4000);
    }
    let run = with_account(builder.finish());
    let found = &findings(&run, &Vec::from_iter(join(&run).iter().map(judge)))[0];
    assert_eq!((&*found.kind, found.time_share), ("remote-wait", 30.0 / 31.0));
    // One second of four is left.
    assert!((3.8..4.3).contains(&found.speedup_estimate.unwrap()), "{:?}", found.speedup_estimate);
}

#[test]
fn repeated_setup_of_any_library() {
    let build = |run: &mut RunBuilder, (called, times): (&str, i64)| {
        for start in (0..times).map(|time| time * 2000 / times) {
            let (middle, end) = (start + 1000 / times, start + 2000 / times);
            run.samples(&format!("A.f;{called}"), start..middle).samples("A.f", middle..end);
        }
    };
    let (made, parsed) = ("org.apache.any.Engine.<init>", "org.apache.any.Engine.parse");
    divides("repeated-setup A.f", 2000, [(made, 5), (made, 4)], build);
    divides("repeated-setup A.f", 2000, [(made, 10), (parsed, 10)], build);
}

#[test]
fn native_memory_that_levels_off_is_no_leak() {
    let shown_with = |limit_mib: i64| {
        let mut run = RunBuilder::lasting(5000).samples("A.f", 0..5000).finish();
        let (start, _) = run.span().unwrap();
        for step in 0..50 {
            let held = ((10 * step).min(limit_mib) << 20) as f64;
            run.processes[0]
                .add_event(EventKind::DirectMemory, Sample::at(start + 100 * step * MILLISECOND, held));
        }
        shown_in(run)
    };
    assert_eq!((shown_with(1000), shown_with(300)), (vec!["native-memory-leak".into()], vec![]));
}

#[test]
fn spinning_on_any_queue_that_threads_share() {
    for queues in [
        ["org.jctools.queues.MpscArrayQueue.poll", "com.google.common.collect.MinMaxPriorityQueue.poll"],
        ["java.util.concurrent.ArrayBlockingQueue.poll", "java.util.ArrayDeque.poll"],
    ] {
        divides("busy-wait App.consume", 2000, queues, |run, poll| {
            run.run.symbols.set_users_code(&["App".into()]);
            run.seen(State::Running, &format!("App.consume;{poll}"), 0..2000);
        });
    }
}

#[test]
fn shifting_in_a_librarys_list() {
    divides("list-shifting App.serve", 2000, ["removeInt", "getInt"], |run, method| {
        let name = format!("it.unimi.dsi.fastutil.ints.IntArrayList.{method}");
        let by_index = Frame::of(run.run.symbols.jvm_method(&name, "(I)I"));
        let (caller, frame) = (run.stack("App.serve"), run.run.symbols.intern_frame(by_index));
        let seen = Sample::of(run.run.tree.child(caller, frame), 1.0);
        run.process.add_event(EventKind::ThreadSeen, Sample { duration_ns: 2000 * MILLISECOND, ..seen });
    });
}

#[test]
fn a_fork_join_pool_with_a_thread_for_each_core_is_too_small_for_blocking_calls() {
    divides("pool-wait App.locate", 2000, [4, 16], |run, threads| {
        run.process.cores = Some(4);
        for _ in 0..threads {
            let stack = "java.util.concurrent.ForkJoinTask.doExec;App.locate;java.lang.Thread.sleep";
            run.on("worker").seen(State::Sleep, stack, 0..2000);
        }
    });
}

#[test]
fn an_event_loop_that_is_never_seen_in_its_selector_is_blocked_too() {
    let callers = ["io.netty.channel.nio.NioEventLoop.run", "io.netty.util.HashedWheelTimer$Worker.run"];
    divides("blocked-event-loop App.read", 2000, callers, |run, caller| {
        run.on("loop").seen(State::Sleep, &format!("{caller};App.read;java.lang.Thread.sleep"), 0..2000);
    });
}

#[test]
fn plain_threads_that_run_one_method_are_workers_too() {
    divides("worker-skew App.send", 3000, ["App.send", "App.other"], |run, others| {
        let sending = |method| format!("{method};java.io.FileOutputStream.writeBytes");
        run.seen(State::Idle, "App.main;java.lang.Thread.join", 0..3000);
        run.on("Thread-0").seen(State::Running, "App.send", 0..10);
        run.seen(State::Native, &sending("App.send"), 10..3000);
        run.on("Thread-1").seen(State::Native, &sending(others), 0..100);
    });
}

fn probed(run: &mut RunBuilder, method: &str, calls: i64, call_ms: impl Fn(i64) -> f64) {
    let batch = |index| CallBatch {
        end: (index + 1) * 10 * MILLISECOND,
        calls: 1.0,
        ns: call_ms(index) * 1e6,
        compared: 0.0,
        repeated: 0.0,
        old_results: 0.0,
    };
    let (method, batches) = (run.method(method), (0..calls).map(batch).collect());
    run.process.probes.push(Probe {
        method,
        since: 0,
        until: None,
        shift: Shift::default(),
        batches,
        results: None,
    });
}

#[test]
fn calls_that_queue_for_a_lock_do_not_grow() {
    let first = |state| {
        let mut run = RunBuilder::lasting(2000);
        run.seen(State::Running, "App.book", 0..1000).seen(state, "App.book", 1000..2000);
        probed(&mut run, "App.book", 100, |index| index as f64 + 1.0);
        shown(&run)
    };
    assert_eq!(
        [first(State::Running), first(State::Lock)],
        [["growing-cost App.book"], ["lock-contention App.book"]]
    );
}

#[test]
fn a_method_that_is_called_for_its_effect_does_not_make_the_program_a_replay() {
    divides("repeated-work App.header", 2000, [false, true], |run, next_tells| {
        run.seen(State::Running, "App.main;App.total;App.cell;App.header", 0..2000);
        for (method, are_telling) in [("App.header", true), ("App.next", next_tells)] {
            probed(run, method, 100, |_| 20.0);
            let probe = run.process.probes.last_mut().unwrap();
            probe.batches.iter_mut().for_each(|batch| (batch.compared, batch.repeated) = (1.0, 1.0));
            probe.results =
                Some(Results { distinct_arguments: 1.0, checked: 20.0, agreed: 20.0, are_telling });
        }
    });
}

#[test]
fn a_library_that_makes_a_class_for_each_call() {
    divides("class-churn App.rate", 2000, [20, 19], |run, calls| {
        let compile = "App.rate;org.mozilla.Context.compile";
        run.run.symbols.set_users_code(&["App".into()]);
        run.seen(State::Running, compile, 0..1800);
        run.seen(State::Running, &format!("{compile};java.lang.ClassLoader.defineClass"), 1800..2000);
        probed(run, "App.rate", calls, |_| 100.0);
    });
}

#[test]
fn spinning_in_a_synchronous_queue_is_the_cost_of_handing_over() {
    divides(
        "hand-offs App.tally",
        2000,
        ["concurrent.SynchronousQueue.take", "ArrayDeque.pop"],
        |run, take| {
            run.seen(State::Running, &format!("App.tally;java.util.{take}"), 0..2000);
        },
    );
}
