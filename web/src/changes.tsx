// What changed since an earlier run, with the differential flame graph.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { FlameFrame, Changes, Finding, Seconds, TimeChange } from "./data";
import { shareOf } from "./findings";
import { amount, amountWithUnit, duration, percent, shortName } from "./format";
import type { Change } from "./state";
import { MethodLink } from "./widgets";

const ROW = 19;
const LEAST_WIDTH = 0.002;
/** Sums of shares differ in their last digits. */
const SLACK = 1e-9;
const LEGEND = [0.2, 0.05, 0, -0.05, -0.2];

const points = (share: number): string => `${share < 0 ? "" : "+"}${(100 * share).toFixed(1)}`;

/** As in the SVG: red rose, blue fell, and 20 points is the full colour. */
function colour(change: number): string {
  const strength = Math.sqrt(Math.min(1, Math.abs(change) / 0.2));
  return `color-mix(in srgb, ${change > 0 ? "#f06e50" : "#56a4e0"} ${percent(strength)}, #e8e8e8)`;
}

function Flame({ frames }: { frames: FlameFrame[] }): JSX.Element {
  const [zoomed, setZoomed] = useState<FlameFrame>();
  const { start, cost, depth } = zoomed ?? { start: 0, cost: 1, depth: 0 };
  const shown = frames.filter((frame) =>
    frame.depth >= depth && frame.cost >= LEAST_WIDTH * cost && frame.start > start - SLACK && frame.start + frame.cost < start + cost + SLACK);
  const rows = shown.reduce((most, frame) => Math.max(most, frame.depth - depth + 1), 0);
  const box = (frame: FlameFrame): JSX.Element => {
    const [before, after] = frame.shares ?? [0, 0];
    const place = { top: `${(frame.depth - depth) * ROW}px`, left: `${(100 * (frame.start - start)) / cost}%`, width: `${(100 * frame.cost) / cost}%` };
    return (
      <i title={`${frame.name}: from ${percent(before)} to ${percent(after)}`} style={{ ...place, background: colour(after - before) }} onClick={() => setZoomed(frame)}>
        {shortName(frame.name)}
      </i>
    );
  };
  return (
    <div class="card">
      <p class="setting">
        <span class="legend">{LEGEND.map((change) => <span><i style={{ background: colour(change) }} />{change ? `${points(change)} points` : "no change"}</span>)}</span>
        <button disabled={!zoomed} onClick={() => setZoomed(undefined)}>Reset zoom</button>
      </p>
      <div class="changed-frames" tabIndex={0} role="group" aria-label="Differential flame graph"><div style={{ height: `${rows * ROW}px` }}>{shown.map(box)}</div></div>
      <p class="dim">A frame's width is the mean of its two shares, so code that is new or gone shows too. Click to zoom.</p>
    </div>
  );
}

function Time({ time }: { time: TimeChange }): JSX.Element {
  const row = (name: string, { before, after }: Seconds, lacking: string): JSX.Element => (
    <tr>
      <td class="name">{name}</td>
      {[before, after].map((seconds) => <td>{seconds === null ? lacking : duration(1000 * seconds)}</td>)}
    </tr>
  );
  return (
    <div class="card">
      <table>
        <tr><th>Time</th><th>Before</th><th>After</th></tr>
        {row("Elapsed", time.elapsed_s, "unknown")}
        {row("Working", time.working_s, "unknown")}
        {time.states.map(({ state, seconds }) => row(`State: ${state}`, seconds, "unknown"))}
        {time.hot_spots.map(({ method, seconds }) => row(`Hot spot: ${shortName(method)}`, seconds, "little"))}
      </table>
    </div>
  );
}

export function ChangesView({ changes, change }: { changes: Changes; change: Change }): JSX.Element {
  const { metric, total, rows, jit_changes: jit } = changes;
  const before = total.before === null ? "unknown" : amount(total.before, metric.unit);
  const after = total.after === null ? "unknown" : amountWithUnit(total.after, metric.unit);
  const interval = total.ratio_interval ? `, 95% interval ${total.ratio_interval.map((ratio) => ratio.toFixed(2)).join(" to ")}` : "";
  const told = (label: string) => (finding: Finding): JSX.Element => {
    const { share, whole, interval } = shareOf(finding);
    return <p><b class={label === "New" ? "subject" : ""}>{label}:</b> {finding.kind}{finding.method && ` in ${shortName(finding.method)}`}, {share} of {whole}{interval && <span class="dim"> (95% interval {interval})</span>}</p>;
  };
  const notes = [...changes.findings_gained.map(told("New")), ...changes.findings_lost.map(told("Gone")), ...changes.findings_kept.map(told("Kept"))];
  return (
    <div class="sheet" tabIndex={0} data-view role="group" aria-label="Changes">
      <h2>From {changes.names[0]} to {changes.names[1]}</h2>
      <Time time={changes.time} />
      <div class="card">
        {notes.length > 0 ? notes : <p>Neither run has a finding.</p>}
        {jit.map(({ name, text }) => <p><span title={name}>{shortName(name)}</span>: {text}</p>)}
      </div>
      <h2>{metric.name}: from {before} to {after}{total.ratio !== null && ` (${total.ratio.toFixed(2)}×${interval})`}</h2>
      <Flame frames={changes.frames} />
      <div class="card">
        <table>
          <tr><th>Exclusive share</th><th>Before</th><th>After</th><th>Points</th><th>95% interval</th></tr>
          {rows.map(({ name, descriptor, exclusive: own, significant }) => (
            <tr class={significant === false ? "dim" : ""}>
              <td class="name">{own.after > 0 ? <MethodLink method={{ name, descriptor }} change={change} /> : shortName(name)}</td>
              <td>{percent(own.before_share)}</td>
              <td>{percent(own.after_share)}</td>
              <td>{significant ? <b>{points(own.share_change)} *</b> : points(own.share_change)}</td>
              <td>{own.share_change_interval?.map(points).join(" to ") ?? "unknown"}</td>
            </tr>
          ))}
        </table>
        <p class="dim">Shares that moved by half a point or more; * marks a significant change. The other tabs show the second run.</p>
      </div>
    </div>
  );
}
