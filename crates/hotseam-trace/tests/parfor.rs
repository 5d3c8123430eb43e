//! The parallel loop, and its partitioners against SystemDS's own classes.

use std::sync::atomic::{AtomicU32, Ordering};

use hotseam_trace::parfor::simulation::{Costs, Plan};
use hotseam_trace::parfor::{Loop, Partitioner, Stat, Steps, Value};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

#[test]
fn partitioners_give_systemds_tasks() {
    let cases: Vec<serde_json::Value> = serde_json::from_str(include_str!("data/task_sizes.json")).unwrap();
    assert_eq!(cases.len(), 225);
    for case in cases {
        let partitioner: Partitioner = case["partitioner"].as_str().unwrap().parse().unwrap();
        let [from, to, step, workers, task_size] =
            ["from", "to", "step", "workers", "task_size"].map(|key| case[key].as_i64().unwrap());
        let iterations = Loop::new("count").map(Steps::new(from, to, step), drop).len();
        assert_eq!(iterations, case["iterations"], "{case}");
        assert_eq!(
            serde_json::json!(Vec::from_iter(partitioner.task_sizes(
                iterations as u64,
                workers as usize,
                task_size as u64
            ))),
            case["sizes"],
            "{case}"
        );
    }
}

#[test]
fn task_tables_stay_small_for_any_loop() {
    for partitioner in Partitioner::ALL {
        assert!(partitioner.task_sizes(u64::MAX, 3, 2).next().is_some_and(|size| size > 0));
        assert_eq!(partitioner.task_sizes(5, usize::MAX, u64::MAX).sum::<u64>(), 5);
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_iteration_runs_once_and_results_keep_their_order(
        from in -300i64..300, to in -300i64..300, step in prop_oneof![-4i64..0, 1i64..5, Just(i64::MIN)],
        workers in prop::option::of(0usize..700), partitioner in prop::option::of(0usize..6), size in 0u64..40,
    ) {
        let mut plan = Loop::new("property").task_size(size);
        plan = workers.into_iter().fold(plan, Loop::workers);
        plan = partitioner.into_iter().map(|index| Partitioner::ALL[index]).fold(plan, Loop::partitioner);
        let is_within = |value: &i64| if step > 0 { *value <= to } else { *value >= to };
        let expected: Vec<i64> = std::iter::successors(Some(from), |value| value.checked_add(step)).take_while(is_within).collect();

        let visits: Vec<_> = (0..600).map(|_| AtomicU32::new(0)).collect();
        plan.for_each(Steps::new(from, to, step), |value| _ = visits[(value + 300) as usize].fetch_add(1, Ordering::Relaxed));
        prop_assert!((-300..300).zip(&visits).all(|(value, count)| count.load(Ordering::Relaxed) == u32::from(expected.contains(&value))));
        prop_assert_eq!(&plan.map(Steps::new(from, to, step), |value| value), &expected);
        prop_assert_eq!(&plan.reduce(&expected[..], Vec::new, |&value| vec![value], |a, b| [a, b].concat()), &expected);
        prop_assert_eq!(plan.map(from..to, |value| value), Vec::from_iter(from..to));
    }
}

#[test]
fn the_statistics_are_listed_ordered_printed_and_parsed() {
    let names = "OPT_T OPT_OPTIMIZER OPT_NUMTPLANS OPT_NUMEPLANS PARFOR_NUMTHREADS PARFOR_TASKSIZE PARFOR_TASKPARTITIONER \
        PARFOR_DATAPARTITIONER PARFOR_EXECMODE PARFOR_NUMTASKS PARFOR_NUMITERS PARFOR_JITCOMPILE PARFOR_JVMGC_COUNT PARFOR_JVMGC_TIME \
        PARFOR_INIT_DATA_T PARFOR_INIT_PARWRK_T PARFOR_INIT_TASKS_T PARFOR_WAIT_EXEC_T PARFOR_WAIT_RESULTS_T PARWRK_NUMTASKS \
        PARWRK_NUMITERS PARWRK_TASKSIZE PARWRK_ITER_T PARWRK_TASK_T PARWRK_EXEC_T";
    assert_eq!(Stat::ALL.map(|stat| stat.to_string()).join(" "), names);
    assert!(Stat::ALL.is_sorted() && Stat::ALL.iter().all(|stat| stat.name().parse() == Ok(*stat)));
    assert!(["opt_t", " OPT_T", "OPT", ""].iter().all(|text| text.parse::<Stat>().is_err()));
}

#[test]
fn a_loop_measures_22_statistics() {
    let plan = Loop::new("measured").workers(2).partitioner(Partitioner::Factoring).time_iterations();
    plan.for_each_part(&mut [0; 48], 2, |_, _| {});
    let run = plan.last_run().unwrap();
    let worker = run.workers.iter().find(|worker| !worker.tasks.is_empty()).unwrap();
    let missing = Stat::ALL
        .into_iter()
        .filter(|&stat| run.stat(stat).or(worker.stat(stat)).or(worker.tasks[0].stat(stat)).is_none());
    assert_eq!(
        Vec::from_iter(missing),
        [Stat::PARFOR_JITCOMPILE, Stat::PARFOR_JVMGC_COUNT, Stat::PARFOR_JVMGC_TIME]
    );
    let values =
        [Stat::PARFOR_NUMTASKS, Stat::PARFOR_NUMITERS, Stat::PARFOR_DATAPARTITIONER, Stat::OPT_OPTIMIZER]
            .map(|stat| run.stat(stat).unwrap().to_string());
    assert_eq!(values, ["8", "24", "LOCAL", "NONE"]);
}

#[test]
fn the_second_run_is_planned_by_simulation() {
    let plan = Loop::new("planned");
    for optimiser in ["RULEBASED", "SIMULATED"] {
        plan.for_each(0..100, drop);
        assert_eq!(plan.last_run().unwrap().stat(Stat::OPT_OPTIMIZER), Some(Value::Name(optimiser.into())));
    }
}

#[test]
fn a_simulation_gives_the_schedule_worked_out_by_hand() {
    let costs = Costs::new([(2, 20.0), (1, 30.0), (1, 50.0)]);
    let time = |partitioner, iterations| {
        Plan { partitioner, workers: 2, task_size: 1 }.simulate(&costs, iterations, 0.0)
    };
    // 10 + 10 beside 30 + 50; one by one, 10 + 30 beside 10 + 50.
    assert_eq!(
        [time(Partitioner::Static, 4), time(Partitioner::Naive, 4), time(Partitioner::Static, 8)],
        [80.0, 60.0, 160.0]
    );
}

#[test]
fn loops_nest() {
    let (outer, inner) = (Loop::new("outer"), Loop::new("inner"));
    assert_eq!(
        outer.map(1..=3, |row| inner.reduce(1..=4, || 0, |column| row * column, |a, b| a + b)),
        [10, 20, 30]
    );
    let outer = outer.last_run().unwrap();
    assert_eq!((outer.parent, inner.last_run().unwrap().parent), (None, Some(outer.id)));
}

#[test]
fn a_panic_is_passed_on_and_the_loop_works_afterwards() {
    let plan = Loop::new("panics").workers(3);
    let panic = std::panic::catch_unwind(|| plan.for_each(0..50, |index| assert!(index != 31, "planned")))
        .unwrap_err();
    assert_eq!(panic.downcast_ref::<&str>(), Some(&"planned"));
    assert_eq!((plan.map(0..2, |index| index), plan.last_run().unwrap().parent), (vec![0, 1], None));
}
