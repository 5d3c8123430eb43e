"""What `hotseam run` costs the program that it records."""

import re
import shutil
import statistics
import subprocess
import time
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
# The shell times the JVM alone, without hotseam's start and its report.
TIMED = 'TIMEFORMAT="wall=%R cpu=%U+%S"; time "$@"'


def field(name: str, output: str) -> float:
    return sum(float(part) for part in re.findall(rf"\b{name}=([\d.+]+)", output)[-1].split("+"))


def run(hotseam: Path, recorder: Sequence[str], program: Sequence[str], folder: Path) -> str:
    out = folder / f"run-{time.time_ns()}"
    command = [*(word.format(hotseam=hotseam, out=out) for word in recorder), "bash", "-c", TIMED, "bash", *program]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=True)
    shutil.rmtree(out, ignore_errors=True)
    return done.stdout


def recording_overhead(hotseam: Path, jdk: Path, folder: Path, rounds: int) -> None:
    java = [str(jdk / "bin/java"), "-cp", str(compile_examples(jdk, folder))]
    sources = [str(file) for file in [*EXAMPLES.glob("*.java"), *(folder / "generated").glob("*.java")]]
    javac = [*java, "com.sun.tools.javac.Main", "-d", str(folder / "compiled"), *sources]
    cases: list[tuple[str, list[str], list[str]]] = [
        ("start-up", [*java, "Healthy", "planted", "1x"], ["wall", "cpu"]),
        ("steady state", [*java, "Healthy", "planted", "9"], ["wallNsPerBatch"]),
        ("javac", javac, ["wall", "cpu"]),
    ]
    print(f"\nWhat recording costs (median of {rounds} rounds)")
    for name, program, fields in cases:
        turns = [
            [run(hotseam, mode, program, folder) for mode in MODES.values()] for _ in range(rounds)
        ]
        for figure in fields:
            plain, *recorded = ([field(figure, text) for text in texts] for texts in zip(*turns, strict=True))
            print(f"  {name}, {figure}: plain {statistics.median(plain):g}")
            for mode, values in zip(list(MODES)[1:], recorded, strict=True):
                # Within a round, since the machine's speed drifts by more than recording costs.
                shares = [value / base - 1 for value, base in zip(values, plain, strict=True)]
                spread = f"{statistics.median(shares):+.1%}, from {min(shares):+.1%} to {max(shares):+.1%}"
                print(f"    {mode} {statistics.median(values):g} ({spread})")
