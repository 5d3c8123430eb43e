// The workers of parallel loops, stages and pools.

import type { JSX } from "preact";
import { Axis, Clock } from "./clock";
import type { LoopReport, WorkerReport } from "./data";
import { counted, duration, percent } from "./format";
import type { Range } from "./state";
import { MethodLink, type ViewProps } from "./widgets";

const MOST_TASKS = 400;

/** A worker's tasks where each has a place in time, or else the stretches in which it was busy. */
function stretches(worker: WorkerReport): { start: number; took: number; label: string }[] {
  const tasks = (worker.tasks ?? []).flatMap(({ start_ms: start, stats: { PARWRK_TASK_T: took }, label }) =>
    start === null || typeof took !== "number" ? [] : [{ start, took, label: label ?? "task" }]);
  if (tasks.length > 0 && tasks.length <= MOST_TASKS && tasks.length === worker.tasks?.length) return tasks;
  return (worker.busy_intervals_ms ?? []).map(([start, end]) => ({ start, took: end - start, label: "busy" }));
}

function LoopChart({ loop, start, state, change }: ViewProps & { loop: LoopReport; start: number | null }): JSX.Element {
  const lanes = loop.workers.map(stretches);
  // A slot of a stage can be busy with other stages, so its own tasks tell when it finished.
  const ends = loop.workers.map(({ tasks }, index) => {
    const last = tasks.at(-1);
    const took = last?.stats.PARWRK_TASK_T;
    return loop.kind === "stage" && typeof took === "number" ? (last?.start_ms ?? 0) + took : lanes[index].reduce((end, one) => Math.max(end, one.start + one.took), 0);
  });
  const [length, last] = [Math.max(loop.elapsed_ms ?? 0, ...ends), loop.workers[ends.indexOf(Math.max(...ends))]];
  const { straggler } = loop;
  const about = loop.basis.idle_share === "estimated" ? "about " : "";
  const range: Range = [start ?? 0, (start ?? 0) + length];
  const chart = (
    <>
      {loop.workers.map((worker, index) => (
        <div class="lane">
          <span>{worker.name} <span class="dim">{worker.busy_ms !== null && `${duration(worker.busy_ms)} busy`}</span></span>
          <div class="track">
            {lanes[index].map(({ start: from, took, label }) => (
              <i title={`${label}: ${duration(took)}`} style={{ left: `${(100 * from) / length}%`, width: `${(100 * took) / length}%` }}>{took > length / 8 && label}</i>
            ))}
          </div>
        </div>
      ))}
      {length > 0 && <Axis range={range} />}
    </>
  );
  return (
    <article class="card loop-chart">
      <h3>{loop.name}</h3>
      <p class="dim">
        Elapsed: {loop.elapsed_ms === null ? "unknown" : duration(loop.elapsed_ms)} · Idle: {loop.idle_share === null ? "unknown" : about + percent(loop.idle_share)}
        {Math.max(...ends) > 0 && ` · Last to finish: ${last.name}`}
        {straggler && straggler.worker !== last.name && ` · Least idle: ${straggler.worker}`}
        {straggler?.task && `, longest on ${straggler.task}`}
        {straggler?.method && <>, mostly in <MethodLink method={{ name: straggler.method, descriptor: straggler.descriptor }} change={change} /></>}
        {start === null && length > 0 && " · Times count from its start"}
      </p>
      {start === null ? chart : <Clock range={range} state={state} change={change}>{chart}</Clock>}
    </article>
  );
}

export function Workers(props: ViewProps): JSX.Element {
  const { workers, loops_left_out: leftOut, loop_starts_ms: starts } = props.costs.scopes.data;
  const [from, to] = props.costs.selection.window ?? [-Infinity, Infinity];
  const all = workers.loops.map((loop, index) => ({ loop, start: starts[index] }));
  const shown = all.filter(({ loop, start }) => start === null || (start < to && start + (loop.elapsed_ms ?? 0) > from));
  return (
    <div class="sheet" tabIndex={0} data-view role="group" aria-label="Workers">
      <h2>Workers and their tasks, most idle time first</h2>
      {shown.map((one) => <LoopChart key={one.loop.id} {...one} {...props} />)}
      {shown.length < all.length && <p class="dim">Outside the window: {counted(all.length - shown.length, "loop")}.</p>}
      {leftOut > 0 && <p class="dim">{leftOut} more are in <code>hotseam workers</code>.</p>}
    </div>
  );
}
