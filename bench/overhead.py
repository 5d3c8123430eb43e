"""What `hotseam run` costs the program that it records."""

import re
import shutil
import statistics
import subprocess
import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from idle_flag import EXAMPLES, compile_examples

# JFR with no event enabled is the least that any recording costs.
EMPTY_RECORDING = "JAVA_TOOL_OPTIONS=-XX:StartFlightRecording=settings=none,filename={out}.jfr"
MODES = {
    "plain": [],
    "empty recording": ["env", EMPTY_RECORDING],
    "--no-jit-log": ["{hotseam}", "run", "--out", "{out}", "--no-jit-log", "--"],
    "with the log": ["{hotseam}", "run", "--out", "{out}", "--"],
}
CASES = ["start-up", "steady-state", "busy-cores", "idle-threads", "javac"]
# The shell times the JVM alone, without hotseam's start and its report.
TIMED = 'TIMEFORMAT="wall=%R cpu=%U+%S"; time "$@"'


def field(name: str, output: str) -> float:
    return sum(float(part) for part in re.findall(rf"\b{name}=([\d.+]+)", output)[-1].split("+"))


def run(hotseam: Path, recorder: Sequence[str], program: Sequence[str], folder: Path) -> str:
    out = folder / f"run-{time.time_ns()}"
    command = [
        *(word.format(hotseam=hotseam, out=out) for word in recorder),
        "bash",
        "-c",
        TIMED,
        "bash",
        *program,
    ]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=True)
    shutil.rmtree(out, ignore_errors=True)
    return done.stdout


def recording_overhead(case: str, hotseam: Path, jdk: Path, folder: Path, rounds: int) -> None:
    java = [str(jdk / "bin/java"), "-cp", str(compile_examples(jdk, folder))]
    sources = [str(file) for file in [*EXAMPLES.glob("*.java"), *(folder / "generated").glob("*.java")]]
    javac = [*java, "com.sun.tools.javac.Main", "-d", str(folder / "compiled"), *sources]
    program, figures = {
        "start-up": ([*java, "Healthy", "planted", "1x"], ["wall", "cpu"]),
        "steady-state": ([*java, "Healthy", "planted", "9"], ["wallNsPerBatch"]),
        "busy-cores": ([*java, "BusyCores", "planted", "8", "0"], ["wallNsPerBatch"]),
        "idle-threads": ([*java, "BusyCores", "planted", "8", "200"], ["wallNsPerBatch"]),
        "javac": (javac, ["wall", "cpu"]),
    }[case]
    outputs: dict[str, list[str]] = {mode: [] for mode in MODES}
    order = deque(MODES)
    for _ in range(rounds):
        for mode in order:
            outputs[mode].append(run(hotseam, MODES[mode], program, folder))
        order.rotate()

    print(f"\nWhat recording costs: {case} (median of {rounds} rounds)")
    for figure in figures:
        values = {mode: [field(figure, text) for text in texts] for mode, texts in outputs.items()}
        plain = values.pop("plain")
        print(f"  {figure}: plain {statistics.median(plain):g}")
        for mode, own in values.items():
            # Within a round, since the machine's speed drifts by more than recording costs.
            shares = [value / base - 1 for value, base in zip(own, plain, strict=True)]
            spread = f"{statistics.median(shares):+.1%}, from {min(shares):+.1%} to {max(shares):+.1%}"
            print(f"    {mode} {statistics.median(own):g} ({spread})")
