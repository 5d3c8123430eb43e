// How one row's inclusive cost is spread over MPI ranks, or over threads where there is one rank.

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { amount } from "./format";
import { groupsOf, hasRanks } from "./threads";
import type { ViewProps } from "./widgets";

export function Spread({ name, members, costs, change }: Omit<ViewProps, "state"> & { name: string; members: number[] }): JSX.Element | null {
  const { scopes, measure, unit } = costs;
  const names = scopes.data.threads;
  const parts = useMemo(() => {
    // Threads with no cost at all, such as a GPU's streams, would thin out the others.
    const active = measure?.stored_by_thread.filter(([, [inclusive]]) => inclusive.length > 0) ?? [];
    const counted = new Set(active.length > 1 ? scopes.outermost(members) : []);
    const values = new Map(active.map(([thread, [inclusive]]) => [thread, inclusive.reduce((sum, [scope, value]) => (counted.has(scope) ? sum + value : sum), 0)]));
    const groups = hasRanks(names) ? groupsOf([...values.keys()], names) : [...values.keys()].map((thread) => ({ name: names[thread], threads: [thread] }));
    return groups.map((group) => ({ name: group.name, value: group.threads.reduce((sum, thread) => sum + (values.get(thread) ?? 0), 0) }));
  }, [measure, members]);
  if (parts.length < 2) return null;
  const sorted = [...parts].sort((a, b) => a.value - b.value);
  const [least, most] = [sorted[0], sorted[parts.length - 1]];
  const mean = parts.reduce((sum, { value }) => sum + value, 0) / parts.length;
  return (
    <section class="spread" aria-label="Spread">
      <p>
        <b>{name}</b> over {parts.length} {hasRanks(names) ? "ranks" : "threads"}: from {amount(least.value, unit)} on {least.name} to {amount(most.value, unit)} on {most.name}, {amount(mean, unit)} on average
      </p>
      <div>
        {parts.map((part) => (
          <button aria-label={`${part.name}: ${amount(part.value, unit)}`} title={`${part.name}: ${amount(part.value, unit)}`} tabIndex={-1} onClick={() => change({ thread: part.name })}>
            <i style={{ height: `${(100 * part.value) / (most.value || 1)}%` }} />
          </button>
        ))}
      </div>
    </section>
  );
}
