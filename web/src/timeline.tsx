// The warm-up chart: how code ran over time, with GC pauses. Dragging chooses a time window.

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Data, Samples } from "./data";
import { ALL_RAN_AS, duration, RAN_AS } from "./format";
import { type Change, type State, windowOf } from "./state";
import { Legend } from "./widgets";

const MOST_BINS = 160;
/** Fewer samples in a bin would show noise. */
const SAMPLES_PER_BIN = 8;

interface Props {
  data: Data;
  samples: Samples;
  length: number;
  thread: number | null;
  state: State;
  change: Change;
}

export function Timeline({ data, samples, length, thread, state, change }: Props): JSX.Element {
  const [dragged, setDragged] = useState<[number, number] | null>(null);
  const hasTiers = samples.ran_as.length > 0;
  const { bars, shownTiers } = useMemo(() => {
    const count = Math.max(10, Math.min(MOST_BINS, Math.floor(samples.time.length / SAMPLES_PER_BIN)));
    const bins = Array.from({ length: count }, () => ALL_RAN_AS.map(() => 0));
    samples.time.forEach((time, index) => {
      const bin = bins[Math.max(0, Math.min(count - 1, Math.floor((time / length) * count)))];
      if (thread === null || samples.thread[index] === thread) bin[ALL_RAN_AS.indexOf(data.ran_as_names[samples.ran_as[index] ?? 0])] += samples.value[index];
    });
    const totals = bins.map((bin) => bin.reduce((sum, value) => sum + value));
    const bars = bins.flatMap((bin, index) => {
      let y = 1;
      return bin.map((value, ranAs) => {
        const height = value / (hasTiers ? totals[index] : Math.max(...totals));
        return value > 0 && <rect x={index / count} width={1 / count} y={(y -= height)} height={height} fill={RAN_AS[ALL_RAN_AS[ranAs]].colour} />;
      });
    });
    return { bars, shownTiers: ALL_RAN_AS.filter((_, ranAs) => bins.some((bin) => bin[ranAs] > 0)) };
  }, [samples, thread]);
  const pauses = useMemo(() => data.gc_pauses.map(([start, took]) => `M${start / length} 0h${Math.max(took / length, 0.0006)}v1H${start / length}z`).join(""), []);

  const timeAt = (event: PointerEvent): number => {
    const { left, width } = (event.currentTarget as Element).getBoundingClientRect();
    return Math.round(length * Math.max(0, Math.min(1, (event.clientX - left) / width)));
  };
  const window = dragged ? [Math.min(...dragged), Math.max(...dragged)] : windowOf(state);
  const finish = (): void => {
    const isDrag = window && window[1] - window[0] > length / 500;
    if (dragged) change(isDrag ? { from: String(window[0]), to: String(window[1]) } : { from: "", to: "" });
    setDragged(null);
  };
  const field = (label: string, end: number): JSX.Element => {
    const ends = [...(window ?? [0, length])];
    const set = (seconds: number): void => {
      ends[end] = Math.round(seconds * 1000);
      change({ from: String(ends[0]), to: String(ends[1]) });
    };
    return <label>{label} <input type="number" min="0" step="any" value={ends[end] / 1000} onChange={(event) => set(Number(event.currentTarget.value))} /> s</label>;
  };
  return (
    <section class="timeline">
      <div class="tools">
        <b>{hasTiers ? "Warm-up" : "Over time"}</b>
        {field("from", 0)} {field("to", 1)}
        {window ? <button onClick={() => change({ from: "", to: "" })}>Whole run</button> : <span class="dim">Drag to choose a window</span>}
        {hasTiers && <Legend shownTiers={shownTiers} />}
        {pauses && <span class="key"><i class="pause" />GC pause</span>}
      </div>
      <svg id="timeline" viewBox="0 0 1 1" preserveAspectRatio="none" role="img" aria-label="Share of samples by tier over time"
        onPointerDown={(event) => { event.currentTarget.setPointerCapture(event.pointerId); setDragged([timeAt(event), timeAt(event)]); }}
        onPointerMove={(event) => { const time = timeAt(event); setDragged((old) => old && [old[0], time]); }}
        onPointerUp={finish}>
        {bars}
        {window && <path class="veil" d={`M0 0H${window[0] / length}V1H0zM1 0H${window[1] / length}V1H1z`} />}
      </svg>
      {pauses && <svg class="pauses" viewBox="0 0 1 1" preserveAspectRatio="none"><path d={pauses} /></svg>}
      <div class="axis dim">{[0, 0.25, 0.5, 0.75, 1].map((part) => <span key={part}>{part && duration(part * length)}</span>)}</div>
    </section>
  );
}
