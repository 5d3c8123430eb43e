"""What recording costs the program. This is the budget for all that the agent does."""

import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from example_commands import Program, all_programs
from peers import ROOT, jdk

MOST_FIXED_SECONDS, MOST_MEDIAN_LOSS, MOST_LOSS, MOST_LOSS_OF_JAVAC = 0.2, 0.03, 0.10, 0.15
# Single rounds are noisy, so a program gets more of them until its loss is clearly below the limit.
CLEARLY_BELOW = 0.07
# The shell times the command alone, without hotseam's start and its report.
TIMED = 'TIMEFORMAT="wall=%R"; time "$@"; echo "status=$?"'
THIRTY_TIMES = 'for _ in {1..30}; do "$@"; done'


class Sweep:
    def __init__(self, hotseam: Path, folder: Path, rounds: int) -> None:
        self.hotseam, self.folder, self.rounds = hotseam, folder, rounds
        self.first_losses: list[float] = []

    def run(self, program: Program, is_recorded: bool) -> dict[str, float]:
        """The figures that it printed. Some of the programs write files where they run."""
        scratch = self.folder / "scratch"
        scratch.mkdir()
        recorder = [str(self.hotseam), "run", "--out", "run", *program.options, "--"] if is_recorded else []
        command = [*recorder, "bash", "-c", TIMED, "bash", *program.command]
        text = subprocess.run(
            command, cwd=scratch, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
        ).stdout
        shutil.rmtree(scratch)
        return {name: float(value) for name, value in re.findall(r"\b(wall\w*|status)=([\d.]+)", text)}

    def pair(self, program: Program, turn: int) -> tuple[dict[str, float], dict[str, float]]:
        """Plain and recorded. They take turns at being first, since the machine's speed drifts."""
        runs = {mode: self.run(program, mode) for mode in ([False, True] if turn % 2 else [True, False])}
        if runs[False]["status"] or runs[True]["status"]:
            statuses = f"{runs[False]['status']:g} plain, and {runs[True]['status']:g} recorded"
            print(f"  {program.name} ended with status {statuses}", flush=True)
        return runs[False], runs[True]

    def seconds_more(self, program: Program) -> float:
        pairs = [self.pair(program, turn) for turn in range(self.rounds)]
        more = statistics.median(recorded["wall"] - plain["wall"] for plain, recorded in pairs)
        seconds = statistics.median(plain["wall"] for plain, _ in pairs)
        print(f"  {more:+.2f} s  {program.name}, plain {seconds:.2f} s", flush=True)
        return more

    def loss(self, program: Program, fixed_seconds: float, may_stop_early: bool) -> float:
        losses: list[float] = []
        while len(losses) < self.rounds and not (
            may_stop_early and losses and statistics.median(losses) < CLEARLY_BELOW
        ):
            plain, recorded = self.pair(program, len(losses))
            if "wallNsPerBatch" in plain:
                losses.append(recorded["wallNsPerBatch"] / plain["wallNsPerBatch"] - 1)
            else:
                losses.append((recorded["wall"] - fixed_seconds) / plain["wall"] - 1)
        loss = statistics.median(losses)
        print(
            f"  {loss:+6.1%}  {program.name}, plain {plain['wall']:.1f} s, {len(losses)} rounds", flush=True
        )
        self.first_losses.append(losses[0])
        return loss


def after_an_attach(hotseam: Path, program: Program, folder: Path, rounds: int) -> None:
    def with_stock_jfr(pid: str) -> None:
        for command in ["JFR.start", "JFR.stop"]:
            subprocess.run(
                [Path(program.command[0]).with_name("jcmd"), pid, command, "name=stock"],
                capture_output=True,
                check=True,
            )

    def with_hotseam(pid: str) -> None:
        subprocess.run(
            [hotseam, "attach", pid, "--duration", "1s"], cwd=folder, capture_output=True, check=True
        )

    def batch_ns_after(record: Callable[[str], None]) -> float:
        jvm = subprocess.Popen(
            [*program.command[:-1], "11"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        time.sleep(1)
        record(str(jvm.pid))
        return statistics.mean(int(ns) for ns in re.findall(r"(\d+) ns", jvm.communicate()[0])[-4:])

    ratios = [batch_ns_after(with_hotseam) / batch_ns_after(with_stock_jfr) for _ in range(rounds)]
    loss = statistics.median(ratios) - 1
    print(f"  {loss:+6.1%}  {program.name}, after an attach beside after a stock recording", flush=True)


def recording_overhead(hotseam: Path, faults: Path, folder: Path, rounds: int, pattern: str) -> None:
    sweep, programs = Sweep(hotseam, folder, rounds), all_programs(faults, folder)
    java = [str(jdk() / "bin/java"), "-cp", str(folder / "classes/java")]
    sources = [
        str(file) for at in [ROOT / "examples/java", folder / "generated"] for file in at.glob("*.java")
    ]
    javac = Program("javac", [str(jdk() / "bin/javac"), "-nowarn", "-d", ".", *sources])
    print(f"\nWhat recording costs (median of up to {rounds} rounds)")
    hello = sweep.seconds_more(Program("a hello-world", [*java, "Hello"]))
    fixed = sweep.seconds_more(
        Program("the fixed cost, of a JVM that lives until JFR has started", [*java, "Hello", "1500"])
    )
    misses = ["the fixed cost"] if max(hello, fixed) > MOST_FIXED_SECONDS else []
    if re.search(pattern, "javac"):
        sweep.seconds_more(Program("thirty short JVMs", ["bash", "-c", THIRTY_TIMES, "bash", *java, "Hello"]))
        misses += ["javac"] if sweep.loss(javac, 0, may_stop_early=False) > MOST_LOSS_OF_JAVAC else []
    sweep.first_losses.clear()
    chosen = [program for program in programs if re.search(pattern, program.name)]
    misses += [
        one.name
        for one in chosen
        if sweep.loss(one, min(fixed, MOST_FIXED_SECONDS), may_stop_early=True) > MOST_LOSS
    ]
    for program in chosen:
        if "Virt pingpong" in program.name:
            after_an_attach(hotseam, program, folder, min(rounds, 3))
    if chosen:
        # Of first rounds alone, since only high ones are repeated.
        median = statistics.median(sweep.first_losses)
        print(f"  {median:+6.1%}  the median of {len(chosen)} programs")
        misses += ["the median"] if median > MOST_MEDIAN_LOSS else []
    if misses:
        print(f"  over the budget: {'; '.join(misses)}", file=sys.stderr)
