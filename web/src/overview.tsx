// The first view: where the time went, what made the program slow, and the lines to look at.

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { eachSelected, isAccount, isCritical } from "./costs";
import type { HotSpot, TimeBasis } from "./data";
import { Findings, stacksOf } from "./findings";
import { duration, lookOf, placeOf, shortName } from "./format";
import { hotSpots } from "./hot_spots";
import { childrenOf, rowOf, valuesOf } from "./rows";
import { CostBar, MethodLink, TierBar, type ViewProps } from "./widgets";

const HOTTEST = 12;
const LEAST_SHOWN = 0.005;
const BASES: Partial<Record<TimeBasis, string>> = {
  "thread-dumps": ", estimated from thread dumps",
  "jfr-events": ", estimated from JFR's samples and long waits",
  "cpu-samples": " at least: the recording does not see waiting",
};

function Account({ costs, change }: ViewProps): JSX.Element {
  const { measure, selection, total, scopes: { data } } = costs;
  const parts = useMemo(() => {
    const all = data.states.map(([name, meaning], kind) => ({ name, meaning, kind, ns: 0 }));
    const samples = measure?.samples;
    if (samples) eachSelected(samples, selection, (index, value) => (all[samples.state[index]].ns += value));
    return all.filter(({ ns }) => ns >= LEAST_SHOWN * total && ns > 0).sort((a, b) => b.ns - a.ns);
  }, [costs]);
  const { time } = data.report;
  const elapsed = time?.elapsed_s ? `${duration(1000 * time.elapsed_s)} elapsed. ` : "";
  const waiter = time?.critical_of === "request-time" ? "requests" : "program's end";
  const lead = isCritical(measure)
    ? `${selection.window ? "In this window, the" : `${elapsed}The`} ${waiter} waited for these ${duration(total / 1e6)}, thread by thread (the critical path).`
    : `${selection.window ? "In this window, threads" : `${elapsed}Threads`} worked for ${duration(total / 1e6)}${(time && BASES[time.basis]) ?? ""}.`;
  const open = (kind: number): void => {
    const spot = hotSpots(costs, kind).at(0);
    change({ method: "", ...stacksOf(spot, measure?.name), state: data.states[kind][0] });
  };
  return (
    <section class="account">
      {time && time.recorder_notes.length > 0 && (
        <>
          <h2>Recording was costly</h2>
          <div class="card">{time.recorder_notes.map((note) => <p key={note}>{note}</p>)}</div>
        </>
      )}
      <h2>Time</h2>
      <div class="card">
        <p>{lead}</p>
        {parts.map(({ name, meaning, kind, ns }) => (
          <div class="pair" key={name} style={{ "--bar": `${lookOf(name).colour}66` }}>
            <button class="link name key" onClick={() => open(kind)}><i style={{ background: lookOf(name).colour }} />{meaning}</button>
            <CostBar value={ns} costs={costs} />
          </div>
        ))}
      </div>
    </section>
  );
}

function HotSpots({ spots, costs, change }: ViewProps & { spots: HotSpot[] }): JSX.Element {
  const meaning = new Map(costs.scopes.data.states);
  return (
    <>
      {spots.map((spot) => (
        <div class="spot">
          <div class="pair">
            <MethodLink method={{ name: spot.method, descriptor: spot.descriptor }} change={change} also={stacksOf(spot, costs.measure?.name)} />
            <CostBar value={spot.share * costs.total} costs={costs} />
          </div>
          <span class="dim">
            {placeOf(spot.location) && `${placeOf(spot.location)} · `}{meaning.get(spot.state)}{spot.label && ` (${spot.label})`}
            {spot.through.length > 0 && ` in ${spot.through.map(shortName).join(" > ")}`}
            {spot.waiters.length > 0 && `. Waited for by ${spot.waiters.map(({ method }) => shortName(method)).join(", then ")}`}
          </span>
        </div>
      ))}
    </>
  );
}

/** For an input with no time account. */
function Hottest({ costs, change }: ViewProps): JSX.Element {
  const { scopes } = costs;
  const hottest = useMemo(() => {
    const costed = childrenOf(rowOf("root", [0]), "bottom-up", scopes).map((row) => ({ code: scopes.code(row.scope), own: valuesOf(row, costs)[1] }));
    return costed.filter(({ own }) => own > 0).sort((a, b) => b.own - a.own).slice(0, HOTTEST);
  }, [costs]);
  return (
    <>
      <div class="pair dim"><span>Procedure</span><span class="name">Its own {costs.measure?.name}</span></div>
      {hottest.map(({ code, own }) => (
        <div class="pair"><MethodLink method={code} change={change} also={{ view: "flame", metric: costs.measure?.name, zoom: "" }} /><CostBar value={own} costs={costs} /></div>
      ))}
    </>
  );
}

export function Overview(props: ViewProps): JSX.Element {
  const { costs } = props;
  const { report, warnings } = costs.scopes.data;
  const isNarrowed = Boolean(costs.selection.window ?? costs.selection.threads);
  const spots = useMemo(() => (!isAccount(costs.measure) ? [] : isNarrowed ? hotSpots(costs) : report.hot_spots), [costs]);
  return (
    <div class="sheet" tabIndex={0} data-view role="group" aria-label="Overview">
      <div class={costs.total > 0 ? "overview" : ""}>
        {isAccount(costs.measure) && <Account {...props} />}
        <section class="findings">
          <h2>Findings{isNarrowed && ", for the whole run"}</h2>
          <Findings {...props} />
          {report.unknowns.length + warnings.length > 0 && <h2>What this input cannot tell</h2>}
          {report.unknowns.map(({ what, how_to_record: how }) => <p key={what}>{what} <span class="dim">{how}</span></p>)}
          {warnings.map((warning) => <p key={warning}>Warning: {warning}</p>)}
        </section>
        {costs.total > 0 && (
          <section class="spots">
            <h2>Hot spots</h2>
            <div class="card">
              {spots.length > 0 ? <HotSpots spots={spots} {...props} /> : <Hottest {...props} />}
              {!isNarrowed && <TierBar tiers={report.summary.samples_by_tier} caption="How the running code ran" />}
            </div>
          </section>
        )}
      </div>
    </div>
  );
}
