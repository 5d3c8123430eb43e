"""hotseam and other tools on the same input, as whole processes."""

import os
import shlex
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import peers
from inputs import Inputs
from measure import medians

HOT_METHODS = "{jfr} view hot-methods"
# Hatchet is timed from within, so that importing it does not count.
HATCHET = """
import sys, time, hatchet
start = time.perf_counter()
hatchet.GraphFrame.from_hpctoolkit_latest(sys.argv[1])
print(time.perf_counter() - start)
"""


@dataclass(frozen=True)
class Race:
    """Commands that answer one question. The words in braces are filled in."""

    ours: str
    theirs: str


RACES = {
    "top": Race("top {recording}", HOT_METHODS + " {recording}"),
    "folded": Race("export --format folded {recording}", HOT_METHODS + " {recording}"),
    "jit": Race("jit {log}", "xmllint --stream --noout --huge {log}"),
    "report": Race("report {recording}", HOT_METHODS + " {recording}"),
    "report-with-log": Race("report {logged_recording} {log}", HOT_METHODS + " {logged_recording}"),
    "perf": Race("export --format folded {perf}", "{inferno} --nthreads {cores} {perf}"),
    "pprof": Race("top {profile}", "{pprof} -top {profile}"),
}


def places(inputs: Inputs) -> Mapping[str, Callable[[], Path | int | None]]:
    return {
        "recording": inputs.recording,
        "logged_recording": lambda: inputs.unpacked("big/run1.jfr.xz"),
        "log": lambda: inputs.unpacked("big/big.log.xz"),
        "perf": inputs.perf_script,
        "profile": lambda: inputs.corpus / "public/pprof/large.cpu",
        "jfr": lambda: peers.jdk() / "bin/jfr",
        "inferno": peers.inferno,
        "pprof": peers.pprof,
        "cores": os.cpu_count,
    }


def race(name: str, hotseam: Path, inputs: Inputs, further_peers: Sequence[str], rounds: int) -> None:
    templates = [f"{{hotseam}} {RACES[name].ours}", RACES[name].theirs, *further_peers]
    values = {key: find() for key, find in places(inputs).items() if f"{{{key}}}" in " ".join(templates)}
    values["hotseam"] = hotseam
    costs = medians([[word.format_map(values) for word in shlex.split(line)] for line in templates], rounds)
    names = {key: value.name if isinstance(value, Path) else value for key, value in values.items()}
    print(f"\n{name} (median of {rounds} rounds, {os.cpu_count()} cores)")
    for template, cost in zip(templates, costs, strict=True):
        ratios = f"{cost.seconds / costs[0].seconds:>7.1f} x{cost.peak_mib / costs[0].peak_mib:>7.1f} x"
        print(f"  {template.format_map(names):<52}{cost.seconds:>7.3f} s{cost.peak_mib:>6.0f} MiB{ratios}")


def race_hatchet(hotseam: Path, inputs: Inputs, rounds: int) -> None:
    database, python = inputs.database("hpctoolkit/v4-issue-233"), peers.python_with_hatchet()
    ours, theirs = [], []
    for _ in range(rounds):
        ours.append(medians([[str(hotseam), "top", str(database)]], 1)[0].seconds)
        theirs.append(float(peers.output(python, "-W", "ignore", "-c", HATCHET, database).split()[-1]))
    top, load = statistics.median(ours), statistics.median(theirs)
    print(f"\nhpctoolkit\n  hotseam top {top:.4f} s, Hatchet's load {load:.3f} s: {load / top:.1f} x")
