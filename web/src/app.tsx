// The frame around the views: tabs, filters and keys.

import { type JSX, render } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { ChangesView } from "./changes";
import { costliest, costsOf } from "./costs";
import { block } from "./block";
import type { Data } from "./data";
import { Generated, Workers } from "./engines";
import { Findings } from "./findings";
import { Flame } from "./flame";
import { duration } from "./format";
import { MethodPanel } from "./method";
import type { View } from "./rows";
import { methodKey, Scopes } from "./scopes";
import { useFragment, windowOf } from "./state";
import { Statistics } from "./statistics";
import { Table } from "./table";
import { Timeline } from "./timeline";
import type { ViewProps } from "./widgets";

interface Tab {
  id: string;
  label: string;
  /** Whether it follows the metric, the thread and the window. */
  filtered?: boolean;
  show: (props: ViewProps) => JSX.Element;
}

function tabsOf({ changes, measures, finished, workers, codegen, graph_svg: svg }: Data): Tab[] {
  const table = (view: View, label: string): Tab => ({ id: view, label, filtered: true, show: (props) => <Table key={view} view={view} {...props} /> });
  const flame: Tab = { id: "flame", label: "Flame graph", filtered: true, show: (props) => <Flame {...props} /> };
  const tabs: Tab[] = [{ id: "findings", label: "Findings", show: (props) => <Findings {...props} /> }];
  if (changes) tabs.unshift({ id: "changes", label: "Changes", show: ({ change }) => <ChangesView changes={changes} change={change} /> });
  if (measures.length > 0) tabs.push(flame, table("top-down", "Top-down"), table("bottom-up", "Bottom-up"), table("flat", "Flat"));
  if (finished?.some(({ rows }) => rows.some(({ values }) => values.some(Boolean)))) tabs.push({ id: "statistics", label: "Statistics", show: () => <Statistics tables={finished} /> });
  if (workers.loops.length > 0) tabs.push({ id: "workers", label: "Workers", show: (props) => <Workers {...props} /> });
  if (codegen) tabs.push({ id: "codegen", label: "Codegen", show: () => <Generated codegen={codegen} /> });
  // As an image, the SVG can run no script.
  const graph = (): JSX.Element => <div class="graph"><img alt="Call graph" src={`data:image/svg+xml,${encodeURIComponent(svg ?? "")}`} /></div>;
  if (svg) tabs.push({ id: "graph", label: "Call graph", show: graph });
  return tabs;
}

function App({ scopes, tabs, title }: { scopes: Scopes; tabs: Tab[]; title: string }): JSX.Element {
  const { data } = scopes;
  const [state, change] = useFragment();
  const tab = tabs.find(({ id }) => id === state.view) ?? tabs[0];
  const measure = data.measures.find(({ name }) => tab.filtered && name === state.metric) ?? data.measures.at(0);
  const threads = useMemo(() => [...new Set(measure?.samples?.thread ?? measure?.stored_by_thread.map(([thread]) => thread))], [measure]);
  const thread = threads.find((index) => tab.filtered && data.threads[index] === state.thread) ?? null;
  const window = tab.filtered ? windowOf(state) : null;
  const costs = useMemo(() => costsOf(scopes, measure, { thread, window }), [measure, thread, window?.[0], window?.[1]]);
  const isDark = state.theme ? state.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.style.colorScheme = isDark ? "dark" : "light";

  useLayoutEffect(() => {
    addEventListener("keydown", (event) => {
      const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
      if (event.key === "Escape") change({ method: "", search: "", zoom: "" });
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      const wanted = /^[1-9]$/.test(event.key) && tabs.at(Number(event.key) - 1);
      if (wanted) change({ view: wanted.id });
      if (event.key !== "/") return;
      event.preventDefault();
      document.getElementById("search")?.focus();
    });
  }, []);
  const openMatch = (): void => {
    const scope = costliest(scopes.matching(state.search), costs.inclusive);
    if (scope) change({ method: methodKey(scopes.code(scope)) });
  };

  return (
    <>
      <header>
        <h1>hot<span>seam</span></h1>
        <nav>
          {tabs.map(({ id, label }, index) => <button key={id} aria-current={id === tab.id} title={`Key ${index + 1}`} onClick={() => change({ view: id })}>{label}</button>)}
        </nav>
        <span class="name dim" title={title}>{title}</span>
        <button onClick={() => change({ theme: isDark ? "light" : "dark" })}>{isDark ? "Light" : "Dark"}</button>
      </header>
      <div class="body">
        <main>
          {tab.filtered && (
            <div class="tools">
              <input id="search" type="search" placeholder="Search (/); Enter opens the costliest match" aria-label="Search" value={state.search}
                onInput={(event) => change({ search: event.currentTarget.value })} onKeyDown={(event) => event.key === "Enter" && openMatch()} />
              <select aria-label="Metric" value={measure?.name} onChange={(event) => change({ metric: event.currentTarget.value })}>
                {data.measures.map(({ name }) => <option value={name}>{name}</option>)}
              </select>
              {threads.length > 0 && (
                <select aria-label="Thread" value={thread === null ? "" : state.thread} onChange={(event) => change({ thread: event.currentTarget.value })}>
                  <option value="">All threads</option>
                  {threads.map((index) => data.threads[index]).sort().map((name) => <option value={name}>{name}</option>)}
                </select>
              )}
            </div>
          )}
          {tab.filtered && measure?.samples && data.duration_ms && (
            <Timeline data={data} samples={measure.samples} length={data.duration_ms} thread={thread} state={state} change={change} />
          )}
          {tab.show({ costs, state, change })}
        </main>
        {state.method && <MethodPanel costs={costs} state={state} change={change} />}
      </div>
    </>
  );
}

async function start(place: HTMLElement): Promise<void> {
  const [data, numbers] = await Promise.all([block("data").json() as Promise<Data>, block("scopes").arrayBuffer()]);
  const process = data.report.summary.processes.at(0);
  const facts = [process?.program, process?.jvm_version && `JVM ${process.jvm_version}`, data.duration_ms && duration(data.duration_ms)];
  document.title = [process?.program, "hotseam"].filter(Boolean).join(" · ");
  place.replaceChildren();
  render(<App scopes={new Scopes(data, new Uint32Array(numbers))} tabs={tabsOf(data)} title={facts.filter(Boolean).join(" · ")} />, place);
}

const place = document.getElementById("app") ?? document.body;
start(place).catch((error: unknown) => {
  place.textContent = `This report cannot be shown; the file may be cut short. ${String(error)}`;
  console.error(error);
});
