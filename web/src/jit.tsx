// What the JIT did with one method, over the whole run.

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { block } from "./block";
import type { CallSite, JitEvent, MethodRow, Story } from "./data";
import { amount, counted, RAN_AS, shortName } from "./format";
import { grouped } from "./scopes";
import type { Change } from "./state";
import { MethodLink, TierBar } from "./widgets";

/** Only the costliest methods come with their story. */
type Method = MethodRow & Partial<Story>;

/** The largest part of a page, so it is unpacked when it is first needed. */
let methods: Promise<string[]> | undefined;

const FIELDS = {
  total_invocations: "Invocations",
  highest_tier_achieved: "Highest tier",
  c1_compilation_count: "C1 compiles",
  c2_compilation_count: "C2 compiles",
  c1_failure_count: "C1 failures",
  c2_failure_count: "C2 failures",
  is_inlined: "Inlined",
  inlining_reason: "Inlining reason",
  bytes: "Bytecode size",
} as const;

function field(method: Method, key: keyof typeof FIELDS): string {
  const value = method[key];
  if (value === null) return "unknown";
  const text = typeof value === "number" ? amount(value) : typeof value === "string" ? value : value ? "yes" : "no";
  const basis = key === "bytes" ? "measured" : method.basis[key];
  return (basis === "lower-bound" ? "at least " : basis === "estimated" ? "about " : "") + text;
}

function colour({ kind, tier }: JitEvent): string {
  if (kind === "compiled") return RAN_AS[tier === null ? "compiled" : tier === 4 ? "c2" : "c1"].colour;
  return RAN_AS[kind === "replaced" ? "unknown" : "interpreted"].colour;
}

function describe({ kind, tier, osr }: JitEvent): string {
  const compiler = tier === 4 ? "the optimising compiler (C2)" : tier === null ? "the JIT" : "the quick compiler (C1)";
  const what = osr ? "a running loop of it" : "it";
  return {
    compiled: `${compiler} compiled ${what}`,
    "compile-failed": `${compiler} failed to compile ${what}`,
    "compile-unfinished": `${compiler} was still compiling ${what} at the end`,
    trap: "it fell back to the interpreter",
    replaced: "its code was replaced by faster code",
    discarded: "its compiled code was thrown away",
  }[kind];
}

/** Plain words where there are any. HotSpot's own are the tooltip. */
function Why({ of: { reason, explanation } }: { of: JitEvent | CallSite }): JSX.Element {
  return <span title={reason ?? undefined}>{reason && `: ${explanation ?? `HotSpot says "${reason}"`}`}</span>;
}

function Sites({ title, sites = [], side, change }: { title: string; sites?: CallSite[]; side: "caller" | "callee"; change: Change }): JSX.Element | null {
  if (sites.length === 0) return null;
  // One site is compiled anew within each method that its caller is inlined into. The costliest stands for them.
  const copies = grouped(sites, (site) => [site[side], site[`${side}_descriptor`], site.line ?? site.bci].join(" "));
  return (
    <>
      <h3>{title}</h3>
      {copies.map(([site, ...others]) => {
        const samples = others.reduce((sum, other) => sum + other.samples, site.samples);
        const differing = others.find((other) => other.inlined !== site.inlined);
        return (
          <p class="site">
            <MethodLink method={{ name: site[side], descriptor: site[`${side}_descriptor`] }} change={change} also={side === "caller" ? { line: String(site.line ?? "") } : {}} />
            <span class="dim">
              {site.line !== null && `line ${site.line} · `}{counted(samples, "sample")} · {site.inlined ? "inlined" : <b>not inlined</b>}<Why of={site} />
              {differing && `; ${differing.inlined ? "" : "not "}inlined within ${shortName(differing.compiled_in)}`}
            </span>
          </p>
        );
      })}
    </>
  );
}

export function Jit({ position, change }: { position: number; change: Change }): JSX.Element {
  const [method, setMethod] = useState<Method>();
  useEffect(() => {
    methods ??= block("methods").text().then((text) => text.split("\n"));
    void methods.then((lines) => setMethod(JSON.parse(lines[position]) as Method));
  }, []);
  if (!method) return <p aria-busy="true" />;
  const history = method.history ?? [];
  const hasSeveralProcesses = history.some(({ pid }) => pid !== history[0].pid);
  return (
    <>
      <h3>JIT, over the whole run</h3>
      <TierBar tiers={method.samples_by_tier} />
      <dl>{(Object.keys(FIELDS) as (keyof typeof FIELDS)[]).map((key) => <><dt>{FIELDS[key]}</dt><dd>{field(method, key)}</dd></>)}</dl>
      {history.length > 0 && <h3>History <span class="dim">in seconds on the timeline</span></h3>}
      {history.map((event) => (
        <div class="event">
          <span class="dim">{event.seconds === null ? "unknown" : event.seconds < 0 ? "before" : `${event.seconds.toFixed(3)} s`}</span>
          <span class="key">
            <i style={{ background: colour(event) }} />{hasSeveralProcesses && `In process ${event.pid ?? "?"}, `}{describe(event)}
            {event.line !== null && <> at <button class="link" onClick={() => change({ line: String(event.line) })}>line {event.line}</button></>}<Why of={event} />
          </span>
        </div>
      ))}
      <Sites title="Inlining of its calls" sites={method.calls} side="callee" change={change} />
      <Sites title="Inlining into its callers" sites={method.called_from} side="caller" change={change} />
      {method.items_left_out !== 0 && <p class="dim">For its whole history and all call sites, run <code>hotseam jit</code> on this method.</p>}
    </>
  );
}
