// Small parts that several views use.

import type { JSX } from "preact";
import type { Costs } from "./costs";
import type { ByTier, Way } from "./data";
import { ALL_WAYS, amount, percent, shortName, WAYS } from "./format";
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

export function Legend({ ways, note }: { ways: Way[]; note?: (way: Way) => string }): JSX.Element {
  return (
    <span class="legend" title="C1 and C2 are estimated, from when each method was compiled">
      {ways.map((way) => (
        <span key={way}><i style={{ background: WAYS[way].colour }} />{WAYS[way].label} {note?.(way)}</span>
      ))}
    </span>
  );
}

export function TierBar({ tiers }: { tiers: ByTier | null }): JSX.Element | null {
  const count = (way: Way): number => tiers?.[way] ?? 0;
  const ways = ALL_WAYS.filter(count);
  const total = ways.reduce((sum, way) => sum + count(way), 0);
  if (ways.every((way) => way === "unknown")) return null;
  return (
    <div class="tiers">
      <div>{ways.map((way) => <i key={way} style={{ flexGrow: count(way), background: WAYS[way].colour }} />)}</div>
      <Legend ways={ways} note={(way) => percent(count(way) / total)} />
    </div>
  );
}

export function MethodLink({ name, id, change }: { name: string; id?: string; change: Change }): JSX.Element {
  return <button class="link name" title={name} onClick={() => change({ method: id ?? name })}>{shortName(name)}</button>;
}
