// The frame around the views: tabs, filters and keys.

import { type JSX, render } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { block } from "./block";
import { ChangesView } from "./changes";
import { Generated } from "./codegen";
import { costsOf, isAccount, isCritical } from "./costs";
import type { Data, PageMetric } from "./data";
import { Filters } from "./filters";
import { Flame } from "./flame";
import { duration } from "./format";
import { Graph } from "./graph";
import { MethodPanel } from "./method";
import { Overview } from "./overview";
import type { View } from "./rows";
import { canCall, grouped, Scopes } from "./scopes";
import { useFragment, windowOf } from "./state";
import { Statistics } from "./statistics";
import { Strip } from "./strip";
import { Table } from "./table";
import { threadsNamed } from "./threads";
import { Timeline } from "./timeline";
import { Overloaded, type ViewProps } from "./widgets";
import { Workers } from "./workers";

interface Tab {
  id: string;
  label: string;
  /** What it shows under the filters: the chosen metric, or the time account. */
  follows?: "metric" | "time";
  show: (props: ViewProps) => JSX.Element;
}

/** The measure that the timeline shows. */
const timedOf = (measures: PageMetric[]): PageMetric | undefined => measures.find((one) => isAccount(one) && !isCritical(one)) ?? measures.find(({ samples }) => samples);

function tabsOf({ changes, measures, finished, workers, codegen, duration_ms: length }: Data): Tab[] {
  const table = (view: View, label: string): Tab => ({ id: view, label, follows: "metric", show: (props) => <Table key={view} view={view} {...props} /> });
  const samples = timedOf(measures)?.samples;
  const tabs: Tab[] = [{ id: "findings", label: "Overview", follows: "time", show: (props) => <Overview {...props} /> }];
  if (changes) tabs.unshift({ id: "changes", label: "Changes", show: ({ change }) => <ChangesView changes={changes} change={change} /> });
  if (measures.length > 0) {
    tabs.push({ id: "flame", label: "Flame graph", follows: "metric", show: (props) => <Flame {...props} /> });
    tabs.push(table("top-down", "Top-down"), table("bottom-up", "Bottom-up"), table("flat", "Flat"));
    tabs.push({ id: "graph", label: "Call graph", follows: "metric", show: (props) => <Graph {...props} /> });
  }
  if (samples && length) tabs.push({ id: "timeline", label: "Timeline", follows: "time", show: (props) => <Timeline samples={samples} length={length} {...props} /> });
  if (finished?.some(({ rows }) => rows.some(({ values }) => values.some(Boolean)))) tabs.push({ id: "statistics", label: "Statistics", show: (props) => <Statistics tables={finished} {...props} /> });
  if (workers.loops.length > 0) tabs.push({ id: "workers", label: "Workers", follows: length ? "time" : undefined, show: (props) => <Workers {...props} /> });
  if (codegen) tabs.push({ id: "codegen", label: "Codegen", show: () => <Generated codegen={codegen} /> });
  return tabs;
}

const focusView = (): void => document.querySelector<HTMLElement>("[data-view]")?.focus({ preventScroll: true });

function App({ scopes, tabs, title }: { scopes: Scopes; tabs: Tab[]; title: string }): JSX.Element {
  const { data } = scopes;
  const [state, change] = useFragment();
  const tab = tabs.find(({ id }) => id === state.view) ?? tabs[0];
  const thread = tab.follows ? state.thread : "";
  const window = tab.follows && data.duration_ms ? windowOf(state) : null;
  const chosen = data.measures.find((one) => (tab.follows === "time" ? isAccount(one) : tab.follows && one.name === state.metric)) ?? data.measures.at(0);
  // Of a database, only the trace has times.
  const measure = tab.id === "timeline" || (window && !chosen?.samples) ? timedOf(data.measures) : chosen;
  const kind = data.states.findIndex(([name]) => tab.follows === "metric" && isAccount(measure) && name === state.state);
  const costs = useMemo(
    () => costsOf(scopes, measure, { threads: threadsNamed(thread, data.threads), state: kind < 0 ? null : kind, window }),
    [measure, thread, kind, window?.[0], window?.[1]],
  );
  const isDark = state.theme ? state.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.style.colorScheme = isDark ? "dark" : "light";

  useLayoutEffect(() => {
    addEventListener("keydown", (event) => {
      const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
      if (event.key === "Escape") {
        // The browser would empty the search box as a step of its own.
        event.preventDefault();
        change({ method: "", search: "", zoom: "" });
        focusView();
      }
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      const wanted = /^[1-9]$/.test(event.key) && tabs.at(Number(event.key) - 1);
      if (wanted) change({ view: wanted.id });
      if (event.key !== "/") return;
      event.preventDefault();
      document.getElementById("search")?.focus();
    });
  }, []);
  const shownTab = useRef(tab);
  useLayoutEffect(() => {
    // What had the focus may be gone, as a closed panel's button is.
    if (shownTab.current !== tab || (history.state !== null && document.activeElement === document.body)) focusView();
    shownTab.current = tab;
  }, [tab, state.method]);

  const props = { costs, state, change };
  return (
    <>
      <header>
        <h1>hot<span>seam</span></h1>
        <nav>
          {tabs.map(({ id, label }, index) => <button key={id} aria-current={id === tab.id} title={index < 9 ? `Key ${index + 1}` : undefined} onClick={() => change({ view: id })}>{label}</button>)}
        </nav>
        <span class="name dim" title={title}>{title}</span>
        <button onClick={() => change({ theme: isDark ? "light" : "dark" })}>{isDark ? "Light" : "Dark"}</button>
      </header>
      <div class="body">
        <main>
          {tab.follows && measure && <Filters hasMetric={tab.follows === "metric"} {...props} />}
          {tab.follows && tab.id !== "timeline" && measure?.samples && data.duration_ms && <Strip samples={measure.samples} length={data.duration_ms} {...props} />}
          {tab.show(props)}
        </main>
        {state.method && <MethodPanel key={state.method} {...props} />}
      </div>
    </>
  );
}

async function start(place: HTMLElement): Promise<void> {
  const [data, numbers] = await Promise.all([block("data").json() as Promise<Data>, block("scopes").arrayBuffer()]);
  const process = data.report.summary.processes.at(0);
  const facts = [process?.program, process?.jvm_version && `JVM ${process.jvm_version}`, data.duration_ms && duration(data.duration_ms)];
  const byName = grouped(data.codes.filter(({ kind }) => canCall(kind)), ({ name }) => name);
  const overloaded = new Set(byName.filter((all) => all.some(({ descriptor }) => descriptor !== all[0].descriptor)).map(([{ name }]) => name));
  document.title = [process?.program, "hotseam"].filter(Boolean).join(" · ");
  place.replaceChildren();
  const app = <App scopes={new Scopes(data, new Uint32Array(numbers))} tabs={tabsOf(data)} title={facts.filter(Boolean).join(" · ")} />;
  render(<Overloaded value={overloaded}>{app}</Overloaded>, place);
}

const place = document.getElementById("app") ?? document.body;
start(place).catch((error: unknown) => {
  place.textContent = `This report cannot be shown; the file may be cut short. ${String(error)}`;
  console.error(error);
});
