//! The counters print as SystemDS does.

use hotseam_trace::codegen::{CodegenSnapshot, CodegenStatistics};

#[test]
fn each_counter_has_its_place_in_the_five_lines() {
    let statistics = CodegenStatistics::new();
    let times = |count, increment: fn(&CodegenStatistics)| (0..count).for_each(|_| increment(&statistics));
    times(26, CodegenStatistics::increment_dag_compile);
    times(7, CodegenStatistics::increment_class_compile);
    times(5, CodegenStatistics::increment_op_cache_hits);
    times(12, CodegenStatistics::increment_op_cache_total);
    times(1, CodegenStatistics::increment_plan_cache_hits);
    times(2, CodegenStatistics::increment_plan_cache_total);
    statistics.increment_cplan_compile(13);
    statistics.increment_enum_all(47);
    statistics.increment_enum_all_p(24);
    statistics.increment_enum_eval(6);
    statistics.increment_enum_eval_p(3);
    statistics.increment_compile_time_ns(6_518_500_000);
    statistics.increment_class_compile_time_ns(31_000_000);
    let expected = "Codegen compile (DAG,CP,JC):\t26/13/7.\nCodegen enum (ALLt/p,EVALt/p):\t47/24/6/3.\n\
        Codegen compile times (DAG,JC):\t6.519/0.031 sec.\nCodegen enum plan cache hits:\t1/2.\nCodegen op plan cache hits:\t5/12.\n";
    assert_eq!(statistics.to_string(), expected);
    statistics.reset();
    assert_eq!(statistics.snapshot(), CodegenSnapshot::default());
}
