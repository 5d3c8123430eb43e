// What the JIT did with one method, over the whole run.

import type { JSX } from "preact";
import type { CallSite, JitEvent, MethodRow, Story } from "./data";

/** Only the costliest methods come with their story. */
type Method = MethodRow & Partial<Story>;
import { amount, RAN_AS } from "./format";
import type { Change } from "./state";
import { MethodLink, TierBar } from "./widgets";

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

function Sites({ title, sites, side, change }: { title: string; sites?: CallSite[]; side: "caller" | "callee"; change: Change }): JSX.Element | null {
  if (!sites?.length) return null;
  return (
    <>
      <h3>{title}</h3>
      {sites.map((site) => (
        <p class="site" title={site.explanation ?? ""}>
          <MethodLink name={site[side]} change={change} />
          <span class="dim">
            {site.line !== null && `line ${site.line} · `}{amount(site.samples)} samples · {site.inlined ? "inlined" : <b>not inlined</b>}
            {site.reason && `: ${site.reason}`}
          </span>
        </p>
      ))}
    </>
  );
}

export function Jit({ method, change }: { method: Method; change: Change }): JSX.Element {
  const history = method.history ?? [];
  return (
    <>
      <h3>JIT, over the whole run</h3>
      <TierBar tiers={method.samples_by_tier} />
      <dl>{(Object.keys(FIELDS) as (keyof typeof FIELDS)[]).map((key) => <><dt>{FIELDS[key]}</dt><dd>{field(method, key)}</dd></>)}</dl>
      {history.length > 0 && <h3>Compiles and deoptimisations</h3>}
      {history.map((event) => (
        <div class="event" title={event.explanation ?? ""}>
          <span class="dim">{event.seconds?.toFixed(3) ?? "?"} s</span>
          <span class="key">
            <i style={{ background: colour(event) }} />
            {[event.kind.replace("-", " "), event.tier !== null && `tier ${event.tier}`, event.osr && "OSR", event.reason].filter(Boolean).join(", ")}
          </span>
        </div>
      ))}
      <Sites title="Call sites in it" sites={method.calls} side="callee" change={change} />
      <Sites title="Call sites of it" sites={method.called_from} side="caller" change={change} />
      {method.items_left_out !== 0 && <p class="dim">For its whole history and all call sites, run <code>hotseam jit</code> on this method.</p>}
    </>
  );
}
