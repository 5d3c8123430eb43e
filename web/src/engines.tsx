// The workers of parallel loops, and generated code.

import type { JSX } from "preact";
import type { Codegen, LoopReport, WorkerReport } from "./data";
import { amount, duration, percent } from "./format";
import { MethodLink, TierBar, type ViewProps } from "./widgets";

const MOST_TASKS = 400;
const COUNTERS: Partial<Record<string, string>> = {
  dag_compile: "DAGs compiled",
  cplan_compile: "Code plans compiled",
  enum_all: "Plans in the search space",
  enum_all_p: "Plans in the search space, partitioned",
  enum_eval: "Plans costed",
  enum_eval_p: "Plans costed in part",
  class_compile: "Classes compiled",
  compile_time_ns: "Time generating code",
  class_compile_time_ns: "Time compiling classes",
  op_cache_hits: "Operator cache hits",
  op_cache_total: "Operator cache lookups",
  plan_cache_hits: "Plan cache hits",
  plan_cache_total: "Plan cache lookups",
};

/** A worker's tasks where each has a place in time, or else the stretches in which it was busy. */
function stretches(worker: WorkerReport): { start: number; took: number; label: string }[] {
  const tasks = (worker.tasks ?? []).flatMap(({ start_ms: start, stats: { PARWRK_TASK_T: took }, label }) =>
    start === null || typeof took !== "number" ? [] : [{ start, took, label: label ?? "task" }]);
  if (tasks.length > 0 && tasks.length <= MOST_TASKS && tasks.length === worker.tasks?.length) return tasks;
  return (worker.busy_intervals_ms ?? []).map(([start, end]) => ({ start, took: end - start, label: "busy" }));
}

function LoopChart({ loop, change }: { loop: LoopReport } & Pick<ViewProps, "change">): JSX.Element {
  const lanes = loop.workers.map(stretches);
  const length = lanes.flat().reduce((end, { start, took }) => Math.max(end, start + took), loop.elapsed_ms ?? 0);
  const { straggler } = loop;
  const about = loop.basis.idle_share === "estimated" ? "about " : "";
  return (
    <article class="card">
      <h3>{loop.name}</h3>
      <p class="dim">
        Elapsed: {loop.elapsed_ms === null ? "unknown" : duration(loop.elapsed_ms)} · Idle: {loop.idle_share === null ? "unknown" : about + percent(loop.idle_share)}
        {straggler && ` · Last to finish: ${[straggler.worker, straggler.task].filter(Boolean).join(", ")}`}
        {straggler?.method && <>, mostly in <MethodLink name={straggler.method} change={change} /></>}
      </p>
      {loop.workers.map((worker, index) => (
        <div class="lane">
          <span class="name" title={worker.name}>{worker.name}</span>
          <div>
            {lanes[index].map(({ start, took, label }) => (
              <i title={`${label}: ${duration(took)}`} style={{ left: `${(100 * start) / length}%`, width: `${(100 * took) / length}%` }}>{took > length / 12 && label}</i>
            ))}
          </div>
          <span class="dim">{worker.busy_ms === null ? "unknown" : `${duration(worker.busy_ms)} busy`}</span>
        </div>
      ))}
    </article>
  );
}

export function Workers({ costs, change }: ViewProps): JSX.Element {
  const { workers, loops_left_out: leftOut } = costs.scopes.data;
  return (
    <div class="sheet">
      <h2>Workers and their tasks, most idle time first</h2>
      {workers.loops.map((loop) => <LoopChart loop={loop} change={change} />)}
      {leftOut > 0 && <p class="dim">{leftOut} more are in <code>hotseam workers</code>.</p>}
    </div>
  );
}

export function Generated({ codegen }: { codegen: Codegen }): JSX.Element {
  const value = (key: string, count: number | null): string => (count === null ? "unknown" : key.endsWith("_ns") ? duration(count / 1e6) : amount(count));
  return (
    <div class="sheet">
      <h2>Generated classes</h2>
      <table class="card">
        <tr><th>Class</th><th>Samples</th><th>Engine's time</th><th>Calls</th><th>How it ran</th></tr>
        {codegen.classes.map(({ name, inclusive_share: share, heavy_hitter: hitter, samples_by_tier: tiers }) => (
          <tr>
            <td class="name">{name}</td>
            <td>{share === null ? "unknown" : percent(share)}</td>
            <td>{hitter ? duration(hitter.seconds * 1000) : "unknown"}</td>
            <td>{hitter ? amount(hitter.count) : "unknown"}</td>
            <td><TierBar tiers={tiers} /></td>
          </tr>
        ))}
      </table>
      <h2>Generating them</h2>
      <dl class="card">{Object.entries(codegen.statistics ?? {}).map(([key, count]) => <><dt>{COUNTERS[key] ?? key}</dt><dd>{value(key, count)}</dd></>)}</dl>
    </div>
  );
}
