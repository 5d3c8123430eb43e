"""Wall time and peak memory of whole processes."""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float
    cpu_seconds: float


def measure(command: Sequence[str], cwd: Path | None = None) -> tuple[float, float]:
    """Seconds by the clock, and of CPU."""
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            errors.seek(0)
            sys.exit(f"error: {shlex.join(command)} failed:\n{errors.read().decode(errors='replace')}")
    return seconds, usage.ru_utime + usage.ru_stime


def peak_mib(command: Sequence[str], cwd: Path | None) -> float:
    """GNU time starts the command, since a child of this process would inherit this one's peak."""
    with tempfile.NamedTemporaryFile("r") as kibibytes:
        measure(["time", "--format=%M", f"--output={kibibytes.name}", *command], cwd)
        return int(kibibytes.read()) / 1024


def medians(commands: Sequence[Sequence[str]], rounds: int, cwd: Path | None = None) -> list[Cost]:
    """The commands take turns, so a change in the machine's load touches them all alike."""
    peaks = [peak_mib(command, cwd) for command in commands]  # This also warms the page cache.
    turns = [[measure(command, cwd) for command in commands] for _ in range(rounds)]
    times = [map(statistics.median, zip(*own, strict=True)) for own in zip(*turns, strict=True)]
    return [Cost(seconds, peak, cpu) for (seconds, cpu), peak in zip(times, peaks, strict=True)]
