// Generated from the Rust types: `HOTSEAM_WRITE_TYPES=1 cargo test --lib pages_types`.

export type Activity = {
/**
 * Start and length.
 */
gc_pauses: Array<[number, number]>,
/**
 * When each ended.
 */
compiles: Array<number>,
/**
 * For each process: times, with the bytes in use and with its share of all cores.
 */
heap: Array<Array<[number, number]>>, cpu: Array<Array<[number, number]>>, };

export type AllocatedClass = { name: string, bytes: Amount, share: number, };

export type Amount = number;

export type BackgroundCpu = { gc: number | null, jit: number | null, };

export type Basis = "measured" | "imported" | "lower-bound" | "estimated" | "unavailable";

export type Call = { kind: string, text: string, count: number, seconds: number,
/**
 * The user's method that builds it.
 */
method: string | null, location: Location, };

export type CallSite = { caller: string, callee: string, caller_descriptor: string | null, callee_descriptor: string | null,
/**
 * The compiled method, which is the caller or has the caller inlined.
 */
compiled_in: string, bci: number, line: number | null, tier: number | null, inlined: boolean, reason: string | null, explanation: string | null,
/**
 * In the callee and below, called from here.
 */
samples: Amount, };

export type Change = { before: Amount, after: Amount, before_share: number, after_share: number, share_change: number, share_change_interval: [number, number] | null, };

export type ChangedRow = { name: string, descriptor: string | null, exclusive: Change, inclusive: Change, significant: boolean | null, };

export type Changes = {
/**
 * Of the two runs.
 */
names: [string, string], outcome: Outcome, time: TimeChange, per_request: PerRequest | null, metric: MetricInfo, total: TotalChange, has_few_samples: boolean,
/**
 * `None` where the sampling error is not known.
 */
significant_changes: number | null, rows: Array<ChangedRow>, jit_changes: Array<JitChange>, findings_gained: Array<Finding>, findings_lost: Array<Finding>,
/**
 * As each was in the first run, and as it is.
 */
findings_kept: Array<[Finding | null, Finding]>, frames: Array<FlameFrame>, };

export type Code = {
/**
 * As a row of the top-down view.
 */
kind: RowKind, name: string, descriptor: string | null, line: number, call_line: number,
/**
 * Keys: of the code, of its call site (0 for none), of its procedure in the bottom-up view, and of its file.
 */
identity: number, call: number, procedure: number, file: number, file_name: string, module: string,
/**
 * The end of the path of its source file.
 */
source: string | null, origin: Origin,
/**
 * For a frame that is no code, but leads from a request or a waiting thread to what that waits for.
 */
joint: Joint | null,
/**
 * Its line in the page's block of methods.
 */
method: number | null, };

export type Codegen = { statistics: { [key in string]: number | null }, basis: { [key in string]: Basis },
/**
 * `None` for 0 of 0.
 */
op_cache_hit_rate: number | null, plan_cache_hit_rate: number | null,
/**
 * The engine's figures: making the code, and running the generated operators among its heavy hitters.
 */
compile_seconds: number | null, operator_seconds: number | null,
/**
 * The same by samples.
 */
samples: Amount, generator_samples: Amount | null, generated_code_samples: Amount | null,
/**
 * Costliest first.
 */
classes: Array<GeneratedClass>, heavy_hitters: Array<HeavyHitter>, printed_statistics: Record<string, number[]>, };

export type ColumnInfo = { id: number, name: string, unit: Unit, type: MetricType, partner: number | null, combine: Combine, formula: string | null, visible: boolean, total: Amount, };

export type Combine = "sum" | "min" | "max";

export type CountedCalls = { count: number, mean_ms: number, probed_s: number, };

export type CriticalOf = "elapsed-time" | "request-time";

export type Data = { report: Report,
/**
 * Those under the threshold, whether or not the report has them.
 */
smaller_findings: Array<Finding>, changes: Changes | null, warnings: Array<string>, codes: Array<Code>, ran_as_names: [RanAs, RanAs, RanAs, RanAs, RanAs, RanAs, RanAs], flat_by_statements: boolean, threads: Array<string>, measures: Array<PageMetric>, finished: FinishedTables | null, duration_ms: number | null,
/**
 * With what each means.
 */
states: Array<[State, string]>, activity: Activity, memory: Array<Memory>,
/**
 * The waits of the user's code that are no working time.
 */
idle: Samples,
/**
 * Scope, state and nanoseconds of the chains from waiters to holders, for a run with no critical path.
 */
holders: Array<[number, number, Amount]>, requests: Array<RequestRow>, requests_left_out: number,
/**
 * The requests' critical paths, band by band.
 */
request_paths: Samples, workers: Workers,
/**
 * Of each loop, where it is on the timeline's clock.
 */
loop_starts_ms: Array<number | null>, loops_left_out: number, codegen: Codegen | null,
/**
 * By [`Code::source`].
 */
sources: Record<string, string>, };

export type Difference = { state: State, method: string | null, location: Location, slowest_ms: number, typical_ms: number, text: string, };

export type Direction = "better" | "worse" | "neither";

export type EndedWait = [number, Amount, Amount, WaitEnd, [number, Amount] | null];

export type EventKind = "compiled" | "compile-failed" | "compile-unfinished" | "trap" | "replaced" | "discarded";

export type Evidence = { fact: string, value: JsonValue, text: string, };

export type Finding = { kind: string, method: string | null, descriptor: string | null, title: string, location: Location,
/**
 * In how many processes it occurs.
 */
processes: number, costliest_in: Array<Source>,
/**
 * It ranks, it gates, and every command shows it.
 */
share: number, share_of: ShareOf, share_interval: [number, number] | null,
/**
 * Of the working time; for a cause that leaves threads idle, of the elapsed time.
 */
time_share: number,
/**
 * By how much the run would be faster if all that time were saved.
 */
speedup_estimate: number | null, samples: Amount | null, above_threshold: boolean, evidence: Array<Evidence>, fix: Fix, };

export type FinishedTables = Array<Tree>;

export type Fix = { jvm_flags: Array<string>, advice: string,
/**
 * Settings of the engine, such as `spark.sql.codegen.hugeMethodLimit=8000`.
 */
engine_settings: Array<string>, };

export type FlameFrame = { name: string, depth: number, start: number, cost: number, ran_as: RanAs,
/**
 * In a differential graph: its inclusive share before and after.
 */
shares: [number, number] | null, };

export type GeneratedClass = { name: string,
/**
 * How many classes of this name were seen, each under its own loader.
 */
copies: number, inclusive: Amount | null, inclusive_share: number | null, hottest_method: string | null,
/**
 * Its inclusive samples, by the tier of its innermost frame.
 */
samples_by_tier: TierCounts,
/**
 * Whether it was sampled, compiled or a heavy hitter. `None` if the input would not show that.
 */
ran_hot: boolean | null, heavy_hitter: HeavyHitter | null, script_line: number | null, };

export type HeavyHitter = { instruction: string,
/**
 * Wall time, summed over workers.
 */
seconds: number, count: number, };

export type HotSpot = { method: string, descriptor: string | null, location: Location,
/**
 * Of the critical time where there is a path, and otherwise of the working time.
 */
share: number,
/**
 * The one in which it spends most.
 */
state: State,
/**
 * The calls below it down to where the time ends, shortened.
 */
through: Array<string>,
/**
 * The file, host or lock.
 */
label: string | null,
/**
 * The methods that wait for it in other threads, the outermost first.
 */
waiters: Array<Waiter>,
/**
 * `None` unless it had a probe, and its calls were long enough to time.
 */
calls: CountedCalls | null, };

export type HotSpotChange = { method: string,
/**
 * These two are from the run in which it costs more.
 */
location: Location, state: State,
/**
 * `None` where it is too small to be among a run's hot spots.
 */
seconds: Seconds, };

export type JitBasis = { target_method: Basis, total_invocations: Basis, highest_tier_achieved: Basis, c1_compilation_count: Basis, c2_compilation_count: Basis, is_inlined: Basis, inlining_reason: Basis, c1_failure_count: Basis, c2_failure_count: Basis, };

export type JitChange = { name: string, descriptor: string | null,
/**
 * `ran_as`, `highest_tier_achieved` or `is_inlined`.
 */
fact: string, before: JsonValue, after: JsonValue, text: string,
/**
 * Whether the method is a finding's, or its own cost is large and clearly moved.
 */
matters: boolean, };

export type JitEvent = { pid: number | null,
/**
 * Since the JVM started.
 */
seconds: number | null, kind: EventKind, compile_id: number, tier: number | null, osr: boolean, line: number | null,
/**
 * HotSpot's words, and plain ones.
 */
reason: string | null, explanation: string | null, };

export type JitState = { highest_tier_achieved: number | null, is_inlined: boolean | null,
/**
 * Of the method's own samples, in all contexts.
 */
samples_by_tier: TierCounts, };

export type Joint = "request" | "wait";

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Latencies = { span_ms: [number, number], columns: number,
/**
 * Column, band and count; then the first start, the first end and the last end of those in it.
 */
cells: Array<[number, number, number, Amount, Amount, Amount]>,
/**
 * The slowest first.
 */
slowest: Array<Listed>, };

export type Latency = { count: number, per_second: number, mean_ms: number, p50_ms: number, p99_ms: number, };

export type Listed = { label: string | null, start_ms: number, ms: number, band: number, };

export type Location = { file: string | null, line: number | null,
/**
 * A recording has no file names, so without the class file the name is guessed from the class.
 */
file_basis: Basis, };

export type LoopKind = "parfor" | "stage" | "pool";

export type LoopReport = { id: number, parent: number | null, kind: LoopKind, name: string, sources: Array<LoopSource>, pid: number | null, elapsed_ms: number | null,
/**
 * Worker time spent waiting for another worker, and its share of the workers' time.
 */
idle_ms: number | null, idle_share: number | null, straggler: Straggler | null, workers: Array<WorkerReport>, replay: Replay | null, stats: Record<string, number | string | null>, basis: { [key in string]: Basis }, };

export type LoopSource = "monitor" | "trace-log" | "recording" | "spark-event-log" | "hotseam-trace";

export type MachineLoad = { was_slow: boolean, load: number,
/**
 * Of all processes but the run's own JVMs.
 */
other_load: number,
/**
 * The share of the time in which the machine was saturated and the others took a large part.
 */
crowded_share: number, };

export type Memory = { pid: number | null,
/**
 * Whether the parts add up to all that is resident. Otherwise the one part is the heap in use after each collection.
 */
is_resident: boolean, max_heap_bytes: number | null,
/**
 * In ms since the recording began.
 */
times: Array<number>,
/**
 * Each with its bytes at those times.
 */
parts: Array<[string, Array<Amount>]>, };

export type MemoryPart = { part: string,
/**
 * At the last reading.
 */
bytes: number,
/**
 * Over the later half of the recording, by when a program has started.
 */
growth_bytes: number, };

export type MethodRow = {
/**
 * `None` if the input holds no samples.
 */
exclusive: Amount | null, inclusive: Amount | null, exclusive_share: number | null,
/**
 * Its exclusive samples. Inlined code counts under the tier of the code around it.
 */
samples_by_tier: TierCounts, bytes: number | null,
/**
 * `pkg.Class.method`.
 */
target_method: string,
/**
 * Such as `(I)J`.
 */
descriptor: string | null,
/**
 * Exact from `jdk.MethodTiming`; from a JIT log, a lower bound.
 */
total_invocations: number | null,
/**
 * Of successful compiles, OSR included: 0 is the interpreter, 1 to 3 are C1, and 4 is C2.
 */
highest_tier_achieved: number | null,
/**
 * Successful C1 compiles, OSR included.
 */
c1_compilation_count: number | null,
/**
 * Successful C2 compiles, OSR included.
 */
c2_compilation_count: number | null,
/**
 * At the method's costliest call site, in the caller's last successful C2 compile, or else C1.
 */
is_inlined: boolean | null,
/**
 * HotSpot's words for that decision.
 */
inlining_reason: string | null,
/**
 * Failed C1 compiles.
 */
c1_failure_count: number | null,
/**
 * Failed C2 compiles.
 */
c2_failure_count: number | null,
/**
 * How far each field can be trusted.
 */
basis: JitBasis, };

export type Methods = { metric: MetricInfo | null, total: Amount, methods: Array<MethodRow>, methods_left_out: number, };

export type MetricInfo = { name: string, unit: Unit, };

export type MetricType = "EXCLUSIVE" | "INCLUSIVE";

export type NamedRequests = { name: string, count: number,
/**
 * Over the time from the first request of any name to the last.
 */
per_second: number, total_s: number, p50_ms: number, p99_ms: number, max_ms: number, states: Array<StateShare>, hot_spots: Array<HotSpot>, slowest: Slowest, calls: Array<Call>, };

export type Origin = "user" | "library" | "runtime" | "native" | "kernel" | "recorder" | "unknown";

export type Outcome = { direction: Direction, headline: string,
/**
 * What was compared.
 */
basis: string,
/**
 * What the one figure hides.
 */
notes: Array<string>, };

export type PageMetric = { name: string, unit: Unit, samples: Samples | null, stored: [Array<[number, number]>, Array<[number, number]>] | null, stored_by_thread: Array<[number, [Array<[number, number]>, Array<[number, number]>]]>, };

export type PerRequest = { latency_s: Seconds,
/**
 * Only those that moved, the largest move first.
 */
states: Array<StateChange>, hot_spots: Array<HotSpotChange>, };

export type Prediction = { partitioner: string, workers: number, task_size: number, predicted_ms: number, };

export type ProcessSummary = { source: string | null, pid: number | null, is_jvm: boolean, jvm_version: string | null,
/**
 * The main class or jar, without its arguments, which may hold secrets.
 */
program: string | null, recorded_seconds: number | null, samples: Amount, period_ms: number | null, has_jit_log: boolean, gc_pause_seconds: number | null, busiest_thread: ThreadArrival | null, machine: MachineLoad | null, };

export type RanAs = "unknown" | "interpreted" | "c1" | "c2" | "compiled" | "inlined" | "native";

export type Repeat = { first: JitEvent, count: number, last_seconds: number | null, };

export type Replay = { basis: Basis, iterations: number,
/**
 * How many stretches of iterations were timed. Within one, cost is taken as even.
 */
timed_stretches: number, predictions: Array<Prediction>, };

export type Report = { verdict: Verdict,
/**
 * `None` if the input does not say what threads did when.
 */
time: TimeAccount | null,
/**
 * Where the input has Spark's event log.
 */
spark: SparkPath | null,
/**
 * SystemDS's costliest instructions, where the input has its statistics.
 */
instructions: Array<HeavyHitter>,
/**
 * The costliest few, and the same of the calls that no request made.
 */
requests: Array<NamedRequests>, calls: Array<Call>, findings: Array<Finding>, findings_under_threshold: number, hot_spots: Array<HotSpot>, summary: Summary, hot_methods: Methods,
/**
 * The default metric's costliest procedures, where the hot methods do not show them.
 */
top: Top | null, unknowns: Array<Unknown>, };

export type RequestChange = { name: string,
/**
 * `None` for a run that had none.
 */
before: Latency | null, after: Latency | null, };

export type RequestRow = { name: string, is_stage: boolean, count: number, total_ms: number, p50_ms: number, p99_ms: number, max_ms: number,
/**
 * Whether its times are those of the timeline. Otherwise they count from its first start.
 */
is_on_the_clock: boolean,
/**
 * Of the bins of latency. Empty where only sums were kept.
 */
edges_ms: Array<number>,
/**
 * Its bands count from here among those of samples. No sample is known to be a task's.
 */
first_band: number | null,
/**
 * The typical ones and the slowest 1%: how many, and the mean latency of each.
 */
counts: [number, number], means_ms: [number | null, number | null],
/**
 * The same means by state.
 */
states: Array<[State, [number, number]]>, differences: Array<Difference>,
/**
 * Of all, and of the slowest.
 */
hot_spots: [Array<HotSpot>, Array<HotSpot>], calls: Array<Call>, };

export type RowKind = "root" | "entry" | "module" | "file" | "procedure" | "call" | "caller" | "instruction" | "inlined" | "loop" | "line";

export type Samples = { scope: Uint32Array, thread: Uint32Array,
/**
 * For the measure of running code: each sample's position in the page's `ran_as_names`.
 */
ran_as: Uint32Array,
/**
 * For the time account: each slice's position in the page's `states`.
 */
state: Uint32Array,
/**
 * The latency band of the request that each was for, or 0 for none.
 */
band: Uint32Array,
/**
 * Since the recording began. These two are in µs here, and the page turns them into ms.
 */
time: Float64Array,
/**
 * For samples that last.
 */
length: Float64Array, value: Float64Array, };

export type Seconds = { before: number | null, after: number | null, };

export type ShareOf = "samples" | "elapsed-time" | "thread-time" | "working-time" | "critical-time";

export type Slowest = { count: number, mean_ms: number, states: Array<StateShare>, hot_spots: Array<HotSpot>,
/**
 * Of several processes, those of the one in which the slowest took longest.
 */
differences: Array<Difference>, };

export type Source = { source: string,
/**
 * Of that process's own whole.
 */
share: number, };

export type SparkPath = {
/**
 * Spark's id of it.
 */
application: string | null,
/**
 * How many the input has.
 */
applications: number,
/**
 * From the application's start to its end. The driver's parts and the stages' `critical_s` add up to it.
 */
elapsed_s: number,
/**
 * Until the first query or stage.
 */
start_s: number,
/**
 * Within a query, while no stage runs.
 */
planning_s: number,
/**
 * Between and after those.
 */
driver_s: number,
/**
 * In the order in which they began.
 */
stages: Array<Stage>, };

export type Spread = { min: Amount, mean: number, max: Amount, deviation: number,
/**
 * The thread furthest from the mean, unless all are equal.
 */
outlier: ThreadValue | null, threads: Array<ThreadValue>, };

export type Stage = { name: string,
/**
 * Where Spark knows it, the user's action, such as `collect`, and its line.
 */
action: string | null, location: Location, operators: Array<string>, elapsed_s: number,
/**
 * Less than that where it ran beside a stage that ended later.
 */
critical_s: number, tasks: number, median_task_ms: number | null, task_s: TaskTime, spilled_bytes: number, };

export type State = "running" | "native" | "file" | "socket" | "lock" | "pool" | "sleep" | "gc" | "cpu-queue" | "unknown" | "thread" | "safepoint" | "idle";

export type StateChange = { state: State, seconds: Seconds, };

export type StateShare = { state: State, seconds: number, share: number, };

export type Story = { history: Array<JitEvent>,
/**
 * Where it is called, as each caller's final code has it.
 */
called_from: Array<CallSite>, calls: Array<CallSite>, items_left_out: number, };

export type Straggler = { worker: string,
/**
 * Its longest task, and the method that it was sampled in most.
 */
task: string | null, method: string | null, descriptor: string | null, };

export type Summary = { processes: Array<ProcessSummary>, samples: Amount, samples_by_tier: TierCounts, samples_by_tier_basis: Basis,
/**
 * Interpreted and C1 samples of methods that went on to faster code.
 */
warm_up_samples: Amount, recorder_samples: Amount,
/**
 * Whether it was for any process.
 */
machine_was_slow: boolean | null, };

export type TaskReport = { label: string | null, start_ms: number | null,
/**
 * The times of those that were timed, in ms.
 */
iterations: Array<number>, stats: Record<string, number | string | null>, basis: { [key in string]: Basis }, };

export type TaskTime = { computing: number, shuffle: number, gc: number,
/**
 * An estimate: the time in which a task with Python code did not run in the JVM.
 */
python: number,
/**
 * Sending, unpacking and reporting the tasks.
 */
scheduling: number, };

export type ThreadArrival = { name: string, samples: Amount, expected: Amount, };

export type ThreadValue = { thread: string, value: Amount, };

export type TierCounts = { [key in "interpreted" | "c1" | "c2" | "compiled" | "native" | "unknown"]?: number };

export type TimeAccount = { elapsed_s: number | null, working_s: number,
/**
 * The worst of any process that worked for long.
 */
basis: TimeBasis,
/**
 * Largest first.
 */
states: Array<StateShare>,
/**
 * What the user waited for, where each moment of it could be laid to one thread.
 */
critical_s: number | null, critical_of: CriticalOf | null, critical_states: Array<StateShare>, background_cpu_s: BackgroundCpu,
/**
 * An estimate of the elapsed time that the program lost to recording, where the agent measured that.
 */
recorder_cost_s: number | null,
/**
 * Where recording could not stay cheap, what it did to the program or to this report.
 */
recorder_notes: Array<string>,
/**
 * Whether a JVM ended within moments of an `OutOfMemoryError`.
 */
ran_out_of_memory: boolean,
/**
 * Whether Linux killed one for lack of memory.
 */
killed_for_memory: boolean,
/**
 * The resident memory of the process that had most, where the agent read it.
 */
memory: Array<MemoryPart>, };

export type TimeBasis = "thread-samples" | "perf-events" | "wall-samples" | "thread-dumps" | "jfr-events" | "cpu-samples";

export type TimeChange = { elapsed_s: Seconds, working_s: Seconds,
/**
 * Of each run's time account.
 */
basis: [TimeBasis | null, TimeBasis | null],
/**
 * Only those that moved, the largest move first. They are of the critical time if both runs have a path.
 */
states: Array<StateChange>, hot_spots: Array<HotSpotChange>, requests: Array<RequestChange>, };

export type Top = {
/**
 * `None` if the input holds no samples.
 */
metric: MetricInfo | null, total: Amount, rows: Array<TopRow>, rows_left_out: number,
/**
 * Those of each row's `values`.
 */
columns: Array<ColumnInfo>,
/**
 * For allocation.
 */
classes: Array<AllocatedClass>, };

export type TopRow = { name: string, descriptor: string | null, exclusive: Amount, inclusive: Amount, exclusive_share: number | null, inclusive_share: number | null, file: string | null, line: number | null, values: Array<Amount>, spread: Spread | null, };

export type TotalChange = {
/**
 * `None` where the measure was not recorded.
 */
before: Amount | null, after: Amount | null, ratio: number | null, ratio_interval: [number, number] | null, };

export type Tree = { view: View, columns: Array<ColumnInfo>, sorted_by: string | null,
/**
 * In pre-order.
 */
rows: Array<TreeRow>, };

export type TreeRow = { depth: number, kind: RowKind, name: string, descriptor: string | null, file: string | null, line: number | null, call_line: number | null,
/**
 * In the order of the columns.
 */
values: Array<Amount>, shares: Array<number | null>, children_left_out: number, jit: JitState | null, spread: Spread | null, };

export type Unit = string | null;

export type Unknown = { what: string, how_to_record: string, };

export type Verdict = "findings" | "no-known-cause" | "too-little-seen";

export type View = "top-down" | "bottom-up" | "flat";

export type WaitEnd = "thread" | "socket" | "holder" | "network" | "timeout";

export type Waiter = { method: string, location: Location, };

export type WorkerReport = { name: string, busy_ms: number | null, idle_ms: number | null,
/**
 * From the loop's start.
 */
busy_intervals_ms: Array<[number, number]>, tasks: Array<TaskReport>, stats: Record<string, number | string | null>, basis: { [key in string]: Basis }, };

export type Workers = {
/**
 * Parents first.
 */
loops: Array<LoopReport>, };
