// The first view: what made the program slow, and where its time went.

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Finding } from "./data";
import { percent, shortName } from "./format";
import { childrenOf, rowOf, valuesOf } from "./rows";
import { methodKey } from "./scopes";
import type { Change } from "./state";
import { CostBar, MethodLink, TierBar, type ViewProps } from "./widgets";

const HOTTEST = 12;
const LINKS = { flame: "Flame graph", "top-down": "Top-down", "bottom-up": "Bottom-up", flat: "Flat" };

function Setting({ text }: { text: string }): JSX.Element {
  const [label, setLabel] = useState("Copy");
  const copy = (): void => void navigator.clipboard.writeText(text).then(() => setLabel("Copied"), () => setLabel("Select and copy"));
  return <div class="setting"><code>{text}</code><button onClick={copy}>{label}</button></div>;
}

function Card({ finding, change }: { finding: Finding; change: Change }): JSX.Element {
  const { location, fix, share_interval: interval } = finding;
  const method = finding.method && finding.method + (finding.descriptor ?? "");
  return (
    <article class="card finding">
      <div class="share">
        <b>{finding.share === null ? "unknown" : percent(finding.share)}</b>
        <span class="dim">of {finding.share_of.replaceAll("-", " ")}</span>
        {interval && <span class="dim" title="95% interval">{interval.map(percent).join(" to ")}</span>}
      </div>
      <div>
        <h3>{finding.method && ["samples", "working-time"].includes(finding.share_of) && <span class="subject">{shortName(finding.method)} </span>}{finding.title}</h3>
        <p class="dim">{[finding.kind, location.file && [location.file, location.line].filter(Boolean).join(":")].filter(Boolean).join(" · ")}</p>
        <ul>{finding.evidence.map(({ text }) => <li key={text}>{text}</li>)}</ul>
        {fix.advice && <p><b>Fix.</b> {fix.advice}</p>}
        {[fix.jvm_flags, fix.engine_settings].map((words) => words.length > 0 && <Setting text={words.join(" ")} />)}
        <p class="links">
          {finding.kind === "worker-skew" && <button class="link" onClick={() => change({ view: "workers" })}>Workers</button>}
          {method && Object.entries(LINKS).map(([view, label]) => (
            <button key={view} class="link" onClick={() => change({ view, method, zoom: "" })}>{label}</button>
          ))}
        </p>
      </div>
    </article>
  );
}

export function Findings({ costs, change }: ViewProps): JSX.Element {
  const { scopes } = costs;
  const { report, warnings } = scopes.data;
  const hottest = useMemo(() => {
    const rows = childrenOf(rowOf("root", [0]), "bottom-up", scopes);
    const costed = rows.map((row) => ({ code: scopes.code(row.scope), own: valuesOf(row, costs)[1] }));
    return costed.filter(({ own }) => own > 0).sort((a, b) => b.own - a.own).slice(0, HOTTEST);
  }, [costs]);
  return (
    <div class="sheet">
      <h2>Findings</h2>
      {report.findings.map((finding) => <Card finding={finding} change={change} />)}
      {report.verdict === "no-known-cause" && <p class="card">No cause that hotseam knows takes a notable share of this run.</p>}
      {report.verdict === "too-little-seen" && <p class="card">Too little of this run was seen to judge it.</p>}
      {report.summary.machine_was_slow && <p class="card">Other processes kept the machine busy, so part of this run's slowness is not the program's.</p>}
      {hottest.length > 0 && <h2>Where the time went</h2>}
      {hottest.length > 0 && (
        <div class="card">
          <TierBar tiers={report.summary.samples_by_tier} />
          <div class="pair dim"><span>Method</span><span>Exclusive {scopes.data.measures[0].name}</span></div>
          {hottest.map(({ code, own }) => (
            <div class="pair"><MethodLink name={code.name} id={methodKey(code)} change={change} /><CostBar value={own} costs={costs} /></div>
          ))}
        </div>
      )}
      {report.unknowns.length + warnings.length > 0 && <h2>What this input cannot tell</h2>}
      {report.unknowns.map(({ what, how_to_record: how }) => <p key={what}>{what} <span class="dim">{how}</span></p>)}
      {warnings.map((warning) => <p key={warning}>Warning: {warning}</p>)}
    </div>
  );
}
