// What the command line puts in the page; crates/hotseam/src/analysis/page has the other side.

export type Way = "unknown" | "interpreted" | "c1" | "c2" | "compiled" | "inlined" | "native";
export type Kind =
  | "root" | "entry" | "module" | "file" | "procedure" | "call" | "caller" | "instruction" | "inlined" | "loop" | "line";
export type ByTier = Partial<Record<Way, number>>;
export type Sides = [[number, number][], [number, number][]];

export interface Code {
  kind: Kind;
  name: string;
  descriptor?: string;
  line: number;
  call_line: number;
  identity: number;
  call: number;
  procedure: number;
  file: number;
  file_name: string;
  module: string;
  source?: string;
}

export interface Samples {
  scope: number[];
  thread: number[];
  time: number[];
  value: number[];
  way: number[];
}

export interface Measure {
  name: string;
  unit: string;
  samples: Samples | null;
  stored: Sides | null;
  stored_by_thread: [number, Sides][];
}

export interface Finding {
  kind: string;
  method: string | null;
  descriptor: string | null;
  title: string;
  location: { file: string | null; line: number | null };
  share: number | null;
  share_of: string;
  share_interval: [number, number] | null;
  evidence: { text: string }[];
  fix: { jvm_flags: string[]; engine_settings: string[]; advice: string | null };
}

export interface JitEvent {
  seconds: number | null;
  kind: string;
  tier: number | null;
  osr: boolean;
  reason: string | null;
  explanation: string | null;
}

export interface CallSite {
  caller: string;
  callee: string;
  line: number | null;
  inlined: boolean;
  reason: string | null;
  explanation: string | null;
  samples: number;
}

export interface Method {
  target_method: string;
  descriptor: string | null;
  total_invocations: number | null;
  highest_tier_achieved: number | null;
  c1_compilation_count: number | null;
  c2_compilation_count: number | null;
  c1_failure_count: number | null;
  c2_failure_count: number | null;
  is_inlined: boolean | null;
  inlining_reason: string | null;
  basis: Partial<Record<string, string>>;
  samples_by_tier: ByTier | null;
  bytes: number | null;
  history?: JitEvent[];
  called_from?: CallSite[];
  calls?: CallSite[];
  items_left_out?: number;
}

export interface Worker {
  name: string;
  busy_ms: number | null;
  busy_intervals_ms: [number, number][] | null;
  tasks: { label: string | null; start_ms: number | null; stats: { PARWRK_TASK_T?: number | null } }[] | null;
}

export interface Loop {
  name: string;
  elapsed_ms: number | null;
  idle_share: number | null;
  basis: Partial<Record<string, string>>;
  straggler: { worker: string; task: string | null; method: string | null } | null;
  workers: Worker[];
}

export interface Codegen {
  statistics: Record<string, number | null> | null;
  classes: {
    name: string;
    inclusive_share: number | null;
    samples_by_tier: ByTier | null;
    heavy_hitter: { instruction: string; seconds: number; count: number } | null;
  }[];
}

export interface FinishedTable {
  view: string;
  columns: { name: string; unit: string }[];
  rows: { depth: number; name: string; values: (number | null)[] }[];
}

export interface ChangedFrame {
  name: string;
  depth: number;
  start: number;
  cost: number;
  shares: [number, number];
}

export interface Changes {
  metric: { name: string; unit: string };
  total: { before: number; after: number; ratio: number };
  rows: {
    name: string;
    descriptor: string | null;
    exclusive: { after: number; before_share: number; after_share: number; share_change: number; share_change_interval: [number, number] | null };
    significant: boolean | null;
  }[];
  jit_changes: { name: string; text: string }[];
  findings_gained: Finding[];
  findings_lost: Finding[];
  frames: ChangedFrame[];
}

export interface Data {
  changes: Changes | null;
  report: {
    findings: Finding[];
    summary: {
      processes: { jvm_version: string | null; program: string | null }[];
      samples_by_tier: ByTier | null;
      machine_was_slow: boolean | null;
    };
    unknowns: { what: string; how_to_record: string }[];
  };
  warnings: string[];
  codes: Code[];
  ways: Way[];
  flat_by_statements: boolean;
  threads: string[];
  measures: Measure[];
  finished: FinishedTable[] | null;
  duration_ms: number | null;
  gc_pauses: [number, number][];
  methods: Method[];
  workers: { loops: Loop[] };
  loops_left_out: number;
  codegen: Codegen | null;
  sources: Record<string, string>;
  graph_svg: string | null;
}

/** The unpacked bytes of one of the page's data blocks. */
export function block(id: string): Response {
  const packed = atob(document.getElementById(id)?.textContent ?? "");
  const bytes = new Uint8Array(packed.length);
  for (let index = 0; index < packed.length; index++) bytes[index] = packed.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}
