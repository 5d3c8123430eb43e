// One measure's values for a thread and a time window. Mirrors Scopes::propagate.

import type { PageMetric } from "./data";
import { isFrame, type Scopes } from "./scopes";

export interface Costs {
  scopes: Scopes;
  unit: string;
  total: number;
  inclusive: Float64Array;
  exclusive: Float64Array;
}

export interface Selection {
  thread: number | null;
  /** In ms; the end is not part of it. */
  window: [number, number] | null;
}

export function costsOf(scopes: Scopes, measure: PageMetric | undefined, { thread, window }: Selection): Costs {
  const inclusive = new Float64Array(scopes.count);
  const exclusive = new Float64Array(scopes.count);
  if (measure?.samples) {
    const { scope, thread: threads, time, value } = measure.samples;
    const [from, to] = window ?? [-Infinity, Infinity];
    scope.forEach((leaf, index) => {
      if ((thread === null || threads[index] === thread) && from <= time[index] && time[index] < to) {
        inclusive[leaf] += value[index];
      }
    });
    propagate(scopes, inclusive, exclusive);
  } else {
    const sides = thread === null ? measure?.stored : measure?.stored_by_thread.find(([own]) => own === thread)?.[1];
    for (const [scope, value] of sides?.[0] ?? []) inclusive[scope] = value;
    for (const [scope, value] of sides?.[1] ?? []) exclusive[scope] = value;
  }
  return { scopes, unit: measure?.unit ?? "samples", total: inclusive[0], inclusive, exclusive };
}

function propagate(scopes: Scopes, inclusive: Float64Array, exclusive: Float64Array): void {
  const withinFrame = inclusive.slice();
  exclusive.set(inclusive);
  for (let scope = scopes.count - 1; scope > 0; scope--) {
    const parent = scopes.parents[scope];
    const { kind } = scopes.code(scope);
    inclusive[parent] += inclusive[scope];
    if (kind !== "loop" && kind !== "line") exclusive[scope] = withinFrame[scope];
    if (!isFrame(kind)) withinFrame[parent] += withinFrame[scope];
    if (kind === "line") exclusive[parent] += exclusive[scope];
  }
  exclusive[0] = inclusive[0];
}

export function costliest(members: number[], values: Float64Array): number | undefined {
  return members.length > 0 ? members.reduce((best, scope) => (values[scope] > values[best] ? scope : best)) : undefined;
}
