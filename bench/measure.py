"""Wall time and peak memory of whole processes."""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

BYTES_PER_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float
    cpu_seconds: float


def measure(command: Sequence[str], cwd: Path | None = None) -> Cost:
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            errors.seek(0)
            sys.exit(f"error: {shlex.join(command)} failed:\n{errors.read().decode(errors='replace')}")
    return Cost(seconds, usage.ru_maxrss * BYTES_PER_MAXRSS_UNIT / 2**20, usage.ru_utime + usage.ru_stime)


def medians(commands: Sequence[Sequence[str]], rounds: int, cwd: Path | None = None) -> list[Cost]:
    """The commands take turns, so a change in the machine's load touches them all alike."""
    for command in commands:
        measure(command, cwd)  # Warms the page cache.
    turns = [[measure(command, cwd) for command in commands] for _ in range(rounds)]
    return [
        Cost(*(statistics.median(values) for values in zip(*map(astuple, costs), strict=True)))
        for costs in zip(*turns, strict=True)
    ]
