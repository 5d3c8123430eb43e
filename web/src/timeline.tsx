// Each thread over time, coloured by state. The threads of a pool share one row until it is opened.

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { ActivityTracks } from "./activity";
import { Bars, binned, looksOf, totals } from "./bins";
import { Axis, Clock } from "./clock";
import { eachSelected } from "./costs";
import type { Samples } from "./data";
import { duration, type Look, shortName } from "./format";
import { type Range, useOpened } from "./state";
import { type Group, groupsOf } from "./threads";
import { useViewport } from "./viewport";
import { Legend, type ViewProps } from "./widgets";

const ROW = 24;
const BINS = 300;

interface Lane extends Group {
  /** Its samples. */
  indices: number[];
  members: Lane[];
}

function LaneBars({ lane, samples, range, looks }: { lane: Lane; samples: Samples; range: Range; looks: Look[] }): JSX.Element {
  return useMemo(() => {
    const bins = binned(samples, lane.indices, range, BINS);
    const sums = totals(bins);
    // In the time account, a full row is each of its threads at work.
    const full = samples.state.length > 0 ? (1e6 * lane.threads.length * (range[1] - range[0])) / BINS : Math.max(0, ...sums);
    return <div class="track"><Bars bins={bins} looks={looks} full={(bin) => Math.max(full, sums[bin])} /></div>;
  }, [lane, ...range]);
}

export function Timeline({ costs, samples, length, state, change }: ViewProps & { samples: Samples; length: number }): JSX.Element {
  const { scopes, selection } = costs;
  const { data } = scopes;
  const viewport = useViewport();
  const [opened, setOpened] = useOpened("timeline");
  const [pointed, setPointed] = useState("");
  const looks = looksOf(samples, data);
  const groups = useMemo(() => {
    const ofThread = data.threads.map((): number[] => []);
    eachSelected(samples, { ...selection, window: null }, (index) => ofThread[samples.thread[index]].push(index));
    const single = (thread: number): Lane => ({ name: data.threads[thread], threads: [thread], indices: ofThread[thread], members: [] });
    const lane = ({ name, threads }: Group): Lane =>
      ({ name, threads, indices: threads.flatMap((thread) => ofThread[thread]), members: threads.length > 1 ? threads.map(single) : [] });
    const cost = ({ indices }: Lane): number => indices.reduce((sum, index) => sum + samples.value[index], 0);
    const all = groupsOf([...data.threads.keys()].filter((thread) => ofThread[thread].length > 0), data.threads).map(lane);
    return all.map((one) => ({ one, cost: cost(one) })).sort((a, b) => b.cost - a.cost).map(({ one }) => one);
  }, [samples, state.thread, state.state]);
  const lanes = useMemo(() => groups.flatMap((lane) => [lane, ...(opened.get(lane.name) ? lane.members : [])]), [groups, opened]);
  const { window } = selection;
  const range: Range = state.fit && window && window[0] < length ? [Math.max(0, window[0]), Math.min(length, window[1])] : [0, length];
  const tracks = useMemo(() => <ActivityTracks activity={data.activity} range={range} />, range);
  const kinds = useMemo(() => new Set(samples.state.length > 0 ? samples.state : samples.ran_as), [samples]);

  const point = (time: number, { target }: PointerEvent): void => {
    const lane = lanes.at(Number((target as Element).closest<HTMLElement>("[data-lane]")?.dataset.lane ?? lanes.length));
    const index = lane?.indices.find((one) => samples.time[one] <= time && time <= samples.time[one] + (samples.length[one] ?? 0) / 1000);
    const leaf = index === undefined ? 0 : samples.scope[index];
    const doing = index !== undefined && `${data.threads[samples.thread[index]]}, ${data.states[samples.state[index]]?.[1] ?? "running"}`;
    const frame = scopes.usersFrames[leaf] || scopes.callers[leaf];
    setPointed(`${duration(time)}${doing ? `: ${doing}` : ""}${frame ? ` in ${shortName(scopes.code(frame).name)}` : ""}`);
  };
  const first = Math.floor(viewport.top / ROW);
  return (
    <div class="timeline">
      <div class="tools">
        <button aria-pressed={state.fit !== ""} disabled={!window} onClick={() => change({ fit: state.fit ? "" : "1" })}>Zoom to the window</button>
        <Legend looks={looks.filter((_, kind) => kinds.has(kind))} />
      </div>
      <div class="ruled"><Clock range={range} state={state} change={change} onPoint={point}>{tracks}<Axis range={range} /></Clock></div>
      <div class="scroller" ref={viewport.box} tabIndex={0} data-view role="group" aria-label="Threads">
        <Clock range={range} state={state} change={change} onPoint={point}>
          <div style={{ height: `${lanes.length * ROW}px`, paddingTop: `${first * ROW}px` }}>
            {lanes.slice(first, first + Math.ceil(viewport.height / ROW) + 1).map((lane, index) => {
              const [isPool, isOpen] = [lane.members.length > 0, opened.get(lane.name) ?? false];
              return (
                <div class="lane" key={lane.name} data-lane={first + index}>
                  <span class="label">
                    {isPool ? <button class="link twist" aria-label={`Threads of ${lane.name}`} aria-expanded={isOpen} onClick={() => setOpened(new Map(opened).set(lane.name, !isOpen))}>{isOpen ? "▾" : "▸"}</button> : <span class="twist" />}
                    <button class="link name" title={`The stacks of ${lane.name}`} onClick={() => change({ view: "flame", metric: costs.measure?.name, thread: lane.name, zoom: "" })}>{lane.name}</button>
                    {isPool && <span class="dim">×{lane.threads.length}</span>}
                  </span>
                  <LaneBars lane={lane} samples={samples} range={range} looks={looks} />
                </div>
              );
            })}
          </div>
        </Clock>
      </div>
      <div class="status dim"><span class="name">{pointed || "Drag to choose a window for every view. Where a row is empty, its threads were idle."}</span></div>
    </div>
  );
}
