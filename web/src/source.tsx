// A method's source lines, each with its cost.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { grouped } from "./scopes";
import { CostBar, type ViewProps } from "./widgets";

const MOST_LINES = 6;
const CONTEXT_LINES = 2;

/** Files that the reader chose, by the path that the page lacks. They never leave the browser. */
const opened = new Map<string, string>();

export function Source({ members, costs, state }: ViewProps & { members: number[] }): JSX.Element | null {
  const { scopes } = costs;
  const [most, setMost] = useState(MOST_LINES);
  const path = scopes.code(members[0]).source ?? "";
  const [text, setText] = useState(new Map(Object.entries(scopes.data.sources)).get(path) ?? opened.get(path));
  const statements = members.flatMap((scope) => scopes.children(scope));
  for (const scope of statements) if (scopes.code(scope).kind === "loop") statements.push(...scopes.children(scope));
  const lineOf = (scope: number): number => (scopes.code(scope).kind === "line" ? scopes.code(scope).line : scopes.code(scope).call_line);
  const costed = statements.filter((scope) => lineOf(scope) > 0 && costs.inclusive[scope] > 0).sort((a, b) => a - b);
  const byLine = new Map(grouped(costed, lineOf).map((group) => [lineOf(group[0]), scopes.sumOutermost(group, costs.inclusive)]));
  const costliest = [...byLine].sort((a, b) => b[1] - a[1]).map(([line]) => line);
  const chosen = Number(state.line) || costliest.at(0);
  if (!chosen) return null;

  const source = text?.split(/\r\n?|\n/);
  const around = (line: number): number[] =>
    Array.from({ length: 2 * CONTEXT_LINES + 1 }, (_, step) => line + step - CONTEXT_LINES).filter((near) => near === line || source?.[near - 1] !== undefined);
  const lines = [...new Set([chosen, ...costliest.slice(0, most)].flatMap(around))].sort((a, b) => a - b);
  const indent = Math.min(...lines.map((line) => source?.[line - 1]?.search(/\S/) ?? -1).filter((width) => width >= 0));
  const open = async (file?: File): Promise<void> => {
    if (!file) return;
    opened.set(path, await file.text());
    setText(opened.get(path));
  };
  const name = path.replace(/.*\//, "");
  return (
    <>
      <h3>{name || "Lines"} <span class="dim">with the cost of what each line calls</span></h3>
      {lines.map((line, index) => (
        <div class={index > 0 && lines[index - 1] < line - 1 && source ? "source after-gap" : "source"} key={line} aria-current={line === chosen}>
          <code class="dim">{line}</code>
          <code>{source?.[line - 1]?.slice(indent)}</code>
          {byLine.has(line) && <CostBar value={byLine.get(line) ?? 0} costs={costs} />}
        </div>
      ))}
      {byLine.size > most && <button class="link" onClick={() => setMost(Infinity)}>Show {byLine.size - most} cheaper lines</button>}
      {!source && name && (
        <p class="dim">
          To see the code, make the page with <code>--source DIR</code>, or <label>open {name}: <input type="file" onChange={(event) => void open(event.currentTarget.files?.[0])} /></label>
        </p>
      )}
    </>
  );
}
