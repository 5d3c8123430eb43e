"""What `hotseam run` costs the program that it records."""

import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from idle_flag import EXAMPLES, compile_examples

MODES: dict[str, list[str] | None] = {"plain": None, "--no-jit-log": ["--no-jit-log"], "with the log": []}
# The shell times the JVM alone, without hotseam's start and its report.
TIMED = 'TIMEFORMAT="wall=%R cpu=%U+%S"; time "$@"'


def field(name: str, output: str) -> float:
    return sum(float(part) for part in re.findall(rf"\b{name}=([\d.+]+)", output)[-1].split("+"))


def run(hotseam: Path, options: Sequence[str] | None, program: Sequence[str], folder: Path) -> str:
    out = folder / f"run-{time.time_ns()}"
    recorder = [] if options is None else [str(hotseam), "run", "--out", str(out), *options, "--"]
    command = [*recorder, "bash", "-c", TIMED, "bash", *program]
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
            [run(hotseam, options, program, folder) for options in MODES.values()] for _ in range(rounds)
        ]
        for figure in fields:
            values = [
                statistics.median([field(figure, text) for text in texts])
                for texts in zip(*turns, strict=True)
            ]
            told = [
                f"{mode} {value:g} ({value / values[0] - 1:+.1%})"
                for mode, value in zip(MODES, values, strict=True)
            ]
            print(f"  {name}, {figure}: {', '.join(told)}")
