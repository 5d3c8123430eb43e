//! The call graph, against times worked out on paper.
#![cfg(not(feature = "off"))]

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use hotseam_trace::codegen::CodegenStatistics;
use hotseam_trace::{DotStyle, GraphPlan, ManualClock, trace};

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// Calls, open calls, and inclusive and exclusive milliseconds.
fn figures(plan: &GraphPlan, path: &[&str]) -> [u64; 4] {
    let context = plan.snapshot().at(path).unwrap_or_else(|| panic!("no {path:?}")).clone();
    [
        context.calls,
        context.open_calls,
        context.inclusive.as_millis() as u64,
        context.exclusive.as_millis() as u64,
    ]
}

struct Program {
    plan: GraphPlan,
    clock: ManualClock,
}

#[trace(plan = self.plan, class = "Program")]
impl Program {
    #[trace(skip)]
    fn new() -> Self {
        let clock = ManualClock::new();
        Self { plan: GraphPlan::with_clock(&clock), clock }
    }

    fn descend(&self, depth: u32) {
        self.clock.advance(ms(2));
        if depth > 0 {
            self.descend(depth - 1);
        }
    }

    fn fail(&self) {
        self.clock.advance(ms(5));
        panic!("planned");
    }

    async fn fetch(&self, text: &str) -> Result<Box<dyn ToString>, std::num::ParseIntError> {
        self.clock.advance(ms(1));
        let mut first = true;
        std::future::poll_fn(|_| if std::mem::take(&mut first) { Poll::Pending } else { Poll::Ready(()) })
            .await;
        self.descend(0);
        Ok(Box::new(text.parse::<u32>()?))
    }
}

#[test]
fn recursion_two_threads_a_panic_and_an_open_call() {
    let program = Program::new();
    let _main = program.plan.scope("Program", "main");
    program.descend(2);
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| program.fail())).is_err());
    std::thread::scope(|threads| drop(threads.spawn(|| program.descend(1))));
    program.descend(0);

    // main is open: 6 + 5 + 2 ms in callees, and 4 ms waiting for the other thread.
    assert_eq!(figures(&program.plan, &["main"]), [1, 1, 17, 4]);
    assert_eq!(figures(&program.plan, &["main", "descend"]), [2, 0, 8, 4]);
    assert_eq!(figures(&program.plan, &["main", "descend", "descend", "descend"]), [1, 0, 2, 2]);
    assert_eq!(figures(&program.plan, &["main", "fail"]), [1, 0, 5, 5]);
    assert_eq!(figures(&program.plan, &["descend"]), [1, 0, 4, 2]);
    let dot = program.plan.dot(&DotStyle::new());
    assert!(dot.contains(r"Program::descend\ncalls: 6\n12.000ms inclusive, 12.000ms exclusive"), "{dot}");
    assert!(dot.contains(r#""Program::descend" -> "Program::descend" [label="3 ×, 6.000ms"]"#), "{dot}");
}

#[test]
fn a_future_is_one_call_and_its_waiting_is_not_its_cost() {
    let program = Program::new();
    let mut future = std::pin::pin!(program.fetch("7"));
    let mut context = Context::from_waker(Waker::noop());
    assert!(future.as_mut().poll(&mut context).is_pending());
    program.descend(0);
    program.clock.advance(ms(100));
    assert!(matches!(future.poll(&mut context), Poll::Ready(Ok(number)) if number.to_string() == "7"));
    assert_eq!(figures(&program.plan, &["fetch"]), [1, 0, 3, 1]);
    assert_eq!(figures(&program.plan, &["descend"]), [1, 0, 2, 2]);
}

#[test]
fn traced_futures_can_move_between_threads() {
    #[trace]
    async fn lengths(words: &[String]) -> impl Iterator<Item = usize> {
        std::future::ready(()).await;
        words.iter().map(String::len)
    }
    let words = ["ab".to_string()];
    let future = lengths(&words);
    let poll =
        || std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())).map(Iterator::sum::<usize>);
    assert_eq!(std::thread::scope(|threads| threads.spawn(poll).join().unwrap()), Poll::Ready(2));
    assert_eq!(GraphPlan::global().snapshot().at(&["lengths"]).unwrap().class, "graph");
}

#[test]
fn an_exit_that_matches_no_entry_is_an_error_and_changes_nothing() {
    let plan = GraphPlan::new();
    assert!(plan.add_to_plan("A", "f", ms(1)).unwrap_err().to_string().contains("no open call"));
    plan.push_call("A", "f");
    plan.push_call("A", "g");
    assert!(
        plan.add_to_plan("A", "f", ms(9)).unwrap_err().to_string().contains("innermost open call is A::g")
    );
    plan.add_to_plan("A", "g", ms(3)).unwrap();
    assert_eq!(figures(&plan, &["f"]), [1, 1, 3, 0]);
    plan.add_to_plan("A", "f", ms(10)).unwrap();
    assert_eq!(figures(&plan, &["f"]), [1, 0, 10, 7]);
}

#[test]
fn guards_dropped_out_of_order_close_only_their_own_calls() {
    let Program { plan, clock } = Program::new();
    let (outer, inner) = (plan.scope("A", "outer"), plan.scope("A", "inner"));
    clock.advance(ms(1));
    drop(outer);
    let _later = (plan.scope("A", "outer"), plan.scope("A", "inner"));
    drop(inner);
    assert_eq!(figures(&plan, &["outer", "inner"]), [2, 1, 1, 1]);
}

#[test]
fn contexts_do_not_grow_with_calls_or_threads() {
    let plan = GraphPlan::new();
    let call_all = || {
        for name in (0..3000).map(|index| format!("m{}", index % 50)) {
            plan.push_call("A", &name);
            plan.add_to_plan("A", &name, ms(1)).unwrap();
        }
    };
    (0..20).for_each(|_| std::thread::scope(|threads| threads.spawn(call_all).join().unwrap()));
    assert_eq!((plan.snapshot().contexts().len(), figures(&plan, &["m49"])), (50, [1200, 0, 1200, 1200]));
}

#[test]
fn graphviz_accepts_any_name_and_ids_never_collide() {
    let plan = GraphPlan::new();
    let long = "\\".repeat(20_000);
    let names = [
        ("say \"hi\"", "back\\slash\\"),
        ("List<T>", "<init>"),
        ("größe", "漢字"),
        ("a\nb\0", "&amp;"),
        ("a::b", "c"),
        ("a", "b::c"),
        (&long, "1"),
        (&long, "2"),
    ];
    names.iter().for_each(|(class, method)| plan.push_call(class, method));
    for style in [DotStyle::new(), DotStyle::new().node_id(|_, _| "same".into())] {
        let Ok(mut dot) = Command::new("dot")
            .arg("-Tsvg")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
        else {
            assert!(std::env::var_os("CI").is_none(), "CI needs Graphviz");
            return writeln!(std::io::stderr(), "skipped: Graphviz is not installed").unwrap();
        };
        dot.stdin.take().unwrap().write_all(plan.dot(&style).as_bytes()).unwrap();
        let output = dot.wait_with_output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let svg = String::from_utf8(output.stdout).unwrap();
        assert_eq!(svg.matches("class=\"node\"").count(), names.len());
        for shown in [">say &quot;hi&quot;::back\\slash\\<", ">List&lt;T&gt;::&lt;init&gt;<", ">größe::漢字<"]
        {
            assert!(svg.contains(shown), "{shown}");
        }
    }
}

#[test]
fn eight_threads_lose_nothing_while_another_takes_snapshots() {
    const ROUNDS: u64 = 100_000;
    let (plan, statistics, done) = (GraphPlan::new(), CodegenStatistics::new(), AtomicBool::new(false));
    let folder = tempfile::tempdir().unwrap();
    let work = || {
        for _ in 0..ROUNDS {
            let _outer = plan.scope("A", "outer");
            plan.push_call("A", "inner");
            plan.add_to_plan("A", "inner", Duration::from_nanos(1)).unwrap();
            statistics.increment_dag_compile();
            statistics.increment_enum_all(3);
        }
    };
    std::thread::scope(|threads| {
        let watcher = threads.spawn(|| {
            let mut seen = [0, 0];
            while !done.load(Ordering::Relaxed) {
                let now = [
                    plan.snapshot().at(&["outer"]).map_or(0, |outer| outer.calls),
                    statistics.snapshot().dag_compile,
                ];
                assert!(now[0] >= seen[0] && now[1] >= seen[1], "{seen:?} fell to {now:?}");
                seen = now;
                plan.to_dot(folder.path().join("calls.dot")).unwrap();
            }
        });
        [(); 8].map(|()| threads.spawn(work)).into_iter().for_each(|worker| worker.join().unwrap());
        done.store(true, Ordering::Relaxed);
        watcher.join().unwrap();
    });
    let inner = plan.snapshot().at(&["outer", "inner"]).unwrap().clone();
    assert_eq!((inner.calls, inner.inclusive), (8 * ROUNDS, Duration::from_nanos(8 * ROUNDS)));
    assert_eq!((statistics.dag_compile(), statistics.enum_all()), (8 * ROUNDS, 24 * ROUNDS));
    assert!(std::fs::read_to_string(folder.path().join("calls.dot")).unwrap().ends_with("}\n"));
}

#[cfg(feature = "tracing")]
#[test]
fn a_tracing_span_is_one_call_however_often_it_is_entered() {
    use tracing_subscriber::prelude::*;
    let Program { plan, clock } = Program::new();
    tracing::subscriber::with_default(
        tracing_subscriber::registry().with(hotseam_trace::PlanLayer::new(&plan)),
        || {
            let request = tracing::info_span!("request");
            request.in_scope(|| tracing::info_span!("parse").in_scope(|| clock.advance(ms(3))));
            clock.advance(ms(50));
            request.in_scope(|| clock.advance(ms(4)));
        },
    );
    assert_eq!(figures(&plan, &["request"]), [1, 0, 7, 4]);
}
