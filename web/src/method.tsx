// The panel for one method: its cost, its neighbours and its lines.

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Costs } from "./costs";
import { shortName } from "./format";
import { Jit } from "./jit";
import { rowOf, valuesOf } from "./rows";
import { grouped, methodKey } from "./scopes";
import type { Change } from "./state";
import { CostBar, MethodLink, type ViewProps } from "./widgets";

const MOST_NEIGHBOURS = 10;
const MOST_LINES = 8;
const CONTEXT_LINES = 2;

interface NeighboursProps {
  title: string;
  calls: number[];
  /** The scope that names a call. */
  named: (call: number) => number;
  costs: Costs;
  change: Change;
}

function Neighbours({ title, calls, named, costs, change }: NeighboursProps): JSX.Element | null {
  const { scopes } = costs;
  const all = grouped(calls.filter(named), (call) => scopes.code(named(call)).procedure)
    .map((group) => ({ code: scopes.code(named(group[0])), cost: scopes.sumOutermost(group, costs.inclusive) }))
    .filter(({ cost }) => cost > 0)
    .sort((a, b) => b.cost - a.cost);
  if (all.length === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      {all.slice(0, MOST_NEIGHBOURS).map(({ code, cost }) => (
        <div class="pair"><MethodLink name={code.name} id={methodKey(code)} change={change} /><CostBar value={cost} costs={costs} /></div>
      ))}
      {all.length > MOST_NEIGHBOURS && <p class="dim">and {all.length - MOST_NEIGHBOURS} more</p>}
    </>
  );
}

function Lines({ members, costs }: { members: number[]; costs: Costs }): JSX.Element | null {
  const { scopes } = costs;
  const [most, setMost] = useState(MOST_LINES);
  const own = scopes.code(members[0]);
  const statements = members.flatMap((scope) => scopes.children(scope));
  for (const scope of statements) if (scopes.code(scope).kind === "loop") statements.push(...scopes.children(scope));
  const lineOf = (scope: number): number => (scopes.code(scope).kind === "line" ? scopes.code(scope).line : scopes.code(scope).call_line);
  const costed = statements.filter((scope) => lineOf(scope) > 0 && costs.inclusive[scope] > 0).sort((a, b) => a - b);
  const byLine = new Map(grouped(costed, lineOf).map((group) => [lineOf(group[0]), scopes.sumOutermost(group, costs.inclusive)]));
  if (byLine.size === 0) return null;
  const source = new Map(Object.entries(scopes.data.sources)).get(own.source ?? "")?.split(/\r\n?|\n/);
  const shown = [...byLine].sort((a, b) => b[1] - a[1]).slice(0, most).map(([line]) => line);
  const around = (line: number): number[] =>
    Array.from({ length: 2 * CONTEXT_LINES + 1 }, (_, step) => line + step - CONTEXT_LINES).filter((near) => near === line || source?.[near - 1] !== undefined);
  return (
    <>
      <h3>Cost by line, with callees</h3>
      {[...new Set(shown.flatMap(around))].sort((a, b) => a - b).map((line) => (
        <div class="pair source" key={line}>
          <code title={source?.[line - 1]}><span class="dim">{String(line).padStart(4)} </span>{source?.[line - 1]}</code>
          <CostBar value={byLine.get(line) ?? 0} costs={costs} />
        </div>
      ))}
      {byLine.size > most && <button class="link" onClick={() => setMost(Infinity)}>Show {byLine.size - most} cheaper lines</button>}
      {!source && <p class="dim">Give --source DIR to see the code.</p>}
    </>
  );
}

export function MethodPanel({ costs, state, change }: ViewProps): JSX.Element {
  const { scopes } = costs;
  const body = useMemo(() => {
    const members = scopes.ofMethod(state.method);
    if (members.length === 0) return <><h2>{state.method}</h2><p>No sample has this method.</p></>;
    const code = scopes.code(members[0]);
    const [inclusive, exclusive] = valuesOf(rowOf("procedure", members), costs);
    const jit = scopes.data.methods.find((method) => method.target_method === code.name && method.descriptor === code.descriptor);
    const callees = members.flatMap((scope) => scopes.callees(scope)).sort((a, b) => a - b);
    return (
      <>
        <h2>{shortName(code.name)}</h2>
        <p class="dim name" title={methodKey(code)}>{methodKey(code)}</p>
        <div class="pair"><span>Inclusive</span><CostBar value={inclusive} costs={costs} /></div>
        <div class="pair"><span>Exclusive</span><CostBar value={exclusive} costs={costs} /></div>
        <Neighbours title="Callers" calls={members} named={(call) => scopes.callers[call]} costs={costs} change={change} />
        <Neighbours title="Callees" calls={callees} named={(call) => call} costs={costs} change={change} />
        <Lines key={state.method} members={members} costs={costs} />
        {jit && <Jit method={jit} change={change} />}
      </>
    );
  }, [costs, state.method]);
  return <aside><button class="close" aria-label="Close" onClick={() => change({ method: "" })}>×</button>{body}</aside>;
}
