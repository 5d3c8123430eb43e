// Small parts that several views use.

import type { JSX } from "preact";
import type { Costs } from "./costs";
import type { TierCounts, RanAs } from "./data";
import { ALL_RAN_AS, amount, percent, shortName, RAN_AS } from "./format";
import type { Change, State } from "./state";

export interface ViewProps {
  costs: Costs;
  state: State;
  change: Change;
}

export function CostBar({ value, costs }: { value: number; costs: Costs }): JSX.Element {
  return (
    <span class="cost" data-value={value} style={{ "--share": percent(value / costs.total) }}>
      <span>{value === 0 ? "" : amount(value, costs.unit)}</span>
      <span class="dim">{value === 0 ? "" : percent(value / costs.total)}</span>
    </span>
  );
}

export function Legend({ shownTiers, note }: { shownTiers: RanAs[]; note?: (ranAs: RanAs) => string }): JSX.Element {
  return (
    <span class="legend" title="C1 and C2 are estimated, from when each method was compiled">
      {shownTiers.map((ranAs) => (
        <span key={ranAs}><i style={{ background: RAN_AS[ranAs].colour }} />{RAN_AS[ranAs].label} {note?.(ranAs)}</span>
      ))}
    </span>
  );
}

export function TierBar({ tiers }: { tiers: TierCounts | null }): JSX.Element | null {
  const count = (ranAs: RanAs): number => (ranAs === "inlined" ? 0 : tiers?.[ranAs] ?? 0);
  const shownTiers = ALL_RAN_AS.filter(count);
  const total = shownTiers.reduce((sum, ranAs) => sum + count(ranAs), 0);
  if (shownTiers.every((ranAs) => ranAs === "unknown")) return null;
  return (
    <div class="tiers">
      <div>{shownTiers.map((ranAs) => <i key={ranAs} style={{ flexGrow: count(ranAs), background: RAN_AS[ranAs].colour }} />)}</div>
      <Legend shownTiers={shownTiers} note={(ranAs) => percent(count(ranAs) / total)} />
    </div>
  );
}

export function MethodLink({ name, id, change }: { name: string; id?: string; change: Change }): JSX.Element {
  return <button class="link name" title={name} onClick={() => change({ method: id ?? name })}>{shortName(name)}</button>;
}
