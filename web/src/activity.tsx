// What the JVM did beside its threads: collections, compiles, the heap and the CPU.

import type { JSX } from "preact";
import type { Activity } from "./data";
import { amount, counted, duration, lookOf, percent, RAN_AS } from "./format";
import type { Range } from "./state";

const WIDTH = 1000;
const COMPILE_BINS = 200;

function Track({ label, note, children }: { label: string; note: string; children: JSX.Element }): JSX.Element {
  return (
    <div class="lane">
      <span class="name" title={`${label}: ${note}`}>{label} <span class="dim">{note}</span></span>
      <div class="track"><svg viewBox={`0 0 ${WIDTH} 1`} preserveAspectRatio="none" aria-hidden="true">{children}</svg></div>
    </div>
  );
}

export function ActivityTracks({ activity: { gc_pauses: pauses, compiles, heap, cpu }, range: [start, end] }: { activity: Activity; range: Range }): JSX.Element {
  const x = (time: number): number => (WIDTH * (time - start)) / (end - start);
  const highest = (lines: Range[][]): number => lines.flat().reduce((most, [, value]) => Math.max(most, value), 0);
  const curves = (lines: Range[][], most: number): JSX.Element =>
    <path class="curve" d={lines.map((points) => `M${points.map(([time, value]) => `${x(time)} ${1 - (0.95 * value) / most}`).join("L")}h0`).join("")} />;
  const counts = Array<number>(COMPILE_BINS).fill(0);
  for (const time of compiles) if (start <= time && time < end) counts[Math.floor((x(time) / WIDTH) * COMPILE_BINS)]++;
  const [step, most] = [WIDTH / COMPILE_BINS, Math.max(1, ...counts)];
  return (
    <>
      {pauses.length > 0 && (
        <Track label="GC pauses" note={duration(pauses.reduce((sum, [, took]) => sum + took, 0))}>
          <path fill={lookOf("gc").colour} d={pauses.map(([time, took]) => `M${x(time)} 0h${Math.max(1, x(time + took) - x(time))}v1H${x(time)}z`).join("")} />
        </Track>
      )}
      {compiles.length > 0 && (
        <Track label="JIT" note={counted(compiles.length, "compile")}>
          <path fill={RAN_AS.compiled.colour} d={`M0 1${counts.map((count) => `V${1 - Math.sqrt(count / most)}h${step}`).join("")}V1z`} />
        </Track>
      )}
      {heap.length > 0 && <Track label="Heap" note={`up to ${amount(highest(heap), "bytes")}`}>{curves(heap, highest(heap))}</Track>}
      {cpu.length > 0 && <Track label="CPU" note={`up to ${percent(highest(cpu))}`}>{curves(cpu, 1)}</Track>}
    </>
  );
}
