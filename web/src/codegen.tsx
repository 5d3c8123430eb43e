// The classes that an engine generated, and what that cost.

import type { JSX } from "preact";
import type { Codegen } from "./data";
import { amount, duration, percent } from "./format";
import { TierBar } from "./widgets";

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

export function Generated({ codegen }: { codegen: Codegen }): JSX.Element {
  const value = (key: string, count: number | null): string => (count === null ? "unknown" : key.endsWith("_ns") ? duration(count / 1e6) : amount(count));
  return (
    <div class="sheet" tabIndex={0} data-view role="group" aria-label="Codegen">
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
