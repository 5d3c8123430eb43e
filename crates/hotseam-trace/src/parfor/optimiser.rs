//! Chooses workers and a partitioner: by rule at first, and then by simulating the last run's timings.

use super::simulation::{Costs, Plan, usual_task_size};
use super::{Loop, Partitioner};

/// Rough costs of taking a task and of waking a worker. They only keep tiny loops from being spread thin.
const TASK_OVERHEAD_NS: f64 = 200.0;
const WORKER_OVERHEAD_NS: f64 = 5_000.0;
/// Simulating more tasks than this for each worker would cost more than it could gain.
const MOST_TASKS_A_WORKER: u64 = 256;

pub struct Choice {
    pub plan: Plan,
    pub optimiser: &'static str,
    pub plans: u64,
    pub plans_simulated: u64,
}

pub fn choose(settings: &Loop, iterations: u64, costs: Option<&Costs>) -> Choice {
    let most_workers = settings.workers.unwrap_or_else(|| {
        rayon::current_num_threads().min(iterations.try_into().unwrap_or(usize::MAX)).max(1)
    });
    let plan = |partitioner, workers| {
        let takes_size = matches!(
            partitioner,
            Partitioner::Fixed | Partitioner::FactoringCmin | Partitioner::FactoringCmax
        );
        let task_size =
            settings.task_size.unwrap_or(if takes_size { usual_task_size(iterations, workers) } else { 1 });
        Plan { partitioner, workers, task_size }
    };
    // SystemDS's rule.
    let by_rule =
        if iterations / 4 >= most_workers as u64 { Partitioner::Factoring } else { Partitioner::Naive };
    let first = plan(settings.partitioner.unwrap_or(by_rule), most_workers);
    let is_fixed = settings.partitioner.is_some() && settings.workers.is_some();
    let unsimulated = Choice {
        plan: first,
        optimiser: if is_fixed { "NONE" } else { "RULEBASED" },
        plans: u64::from(!is_fixed),
        plans_simulated: 0,
    };
    let Some(costs) = costs.filter(|costs| !is_fixed && costs.iterations() > 0) else { return unsimulated };

    let halvings = std::iter::successors(Some(most_workers), |&workers| {
        (workers > 1 && settings.workers.is_none()).then_some(workers / 2)
    });
    let partitioners =
        Partitioner::ALL.into_iter().filter(|&one| settings.partitioner.is_none_or(|wanted| wanted == one));
    let plans: Vec<Plan> =
        halvings.flat_map(|workers| partitioners.clone().map(move |one| plan(one, workers))).collect();
    let affordable =
        plans.iter().filter(|plan| plan.task_count(iterations) / MOST_TASKS_A_WORKER <= plan.workers as u64);
    let predict = |plan: &Plan| {
        plan.simulate(costs, iterations, TASK_OVERHEAD_NS) + WORKER_OVERHEAD_NS * (plan.workers - 1) as f64
    };
    let predictions: Vec<_> = affordable.map(|plan| (predict(plan), *plan)).collect();
    // The next run will differ a little from the last, and more tasks absorb that better.
    let best = predictions.iter().map(|&(time, _)| time).fold(f64::INFINITY, f64::min);
    let near_best = predictions.iter().filter(|&&(time, _)| time <= best * 1.005).map(|&(_, plan)| plan);
    match near_best.max_by_key(|plan| plan.task_count(iterations)) {
        // Every plan of several workers may have had too many tasks to simulate.
        Some(plan) if predictions.iter().any(|(_, plan)| plan.workers == most_workers) => Choice {
            plan,
            optimiser: "SIMULATED",
            plans: plans.len() as u64,
            plans_simulated: predictions.len() as u64,
        },
        _ => unsimulated,
    }
}
