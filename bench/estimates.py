"""How close `speedup_estimate` comes to what each example program gains by its repair."""

import csv
import json
import subprocess
from pathlib import Path

from example_commands import concurrent_programs
from measure import medians
from peers import ROOT, jdk
from verdicts import Trials

FACTOR = 1.5


def estimate_of(run: Path, kind: str) -> float | None:
    findings = json.loads((run / "report.json").read_text())["findings"]
    return next((found["speedup_estimate"] for found in findings if found["kind"] == kind), None)


def estimate_accuracy(trials: Trials, rounds: int) -> None:
    print(f"\nspeedup_estimate beside the gain of the repair, unrecorded (median of {rounds} rounds)")
    are_close = []
    for cases in sorted((ROOT / "examples/causes").glob("*/cases.tsv")):
        classes = trials.folder / cases.parent.name
        subprocess.run([jdk(17) / "bin/javac", "-d", classes, *cases.parent.glob("*.java")], check=True)
        for case in csv.DictReader(cases.read_text().splitlines(), delimiter="\t"):
            kind, name = case["kind"], case["class"]
            # From JDK 24 on, a monitor does not pin.
            java = [str(jdk(21 if kind == "pinned-thread" else 25) / "bin/java"), "-cp", str(classes), name]
            estimate = estimate_of(trials.folder / trials.record(name, *java, "slow"), kind)
            # Some of the programs write files where they run.
            slow, fixed = medians([[*java, "slow"], [*java, "fixed"]], rounds, cwd=trials.folder)
            gain = slow.seconds / fixed.seconds
            are_close.append(estimate is not None and 1 / FACTOR <= estimate / gain <= FACTOR)
            said = "none" if estimate is None else f"{estimate:.2f}"
            print(f"  {kind}, {name}: {said} for {gain:.2f}{'' if are_close[-1] else ', off'}", flush=True)
    print(f"  {sum(are_close)} of {len(are_close)} are within a factor of {FACTOR}")


def concurrent_accuracy(trials: Trials, rounds: int) -> None:
    print(f"\nThe first answer on examples/concurrency, and its estimate (median of {rounds} rounds)")
    right = close = quiet = count = 0
    for case, java in concurrent_programs(trials.folder):
        name = case["class"]
        slow, fixed = (
            json.loads(
                (trials.folder / trials.record(f"{name}-{one}", *java, one) / "report.json").read_text()
            )
            for one in ["slow", "fixed"]
        )
        first = [*slow["findings"], *slow["hot_spots"]][0]
        before, after = medians([[*java, "slow"], [*java, "fixed"]], rounds, cwd=trials.folder)
        gain, estimate = before.seconds / after.seconds, first.get("speedup_estimate")
        count += 1
        right += first["method"] in case["method"].split("|")
        close += estimate is not None and 1 / FACTOR <= estimate / gain <= FACTOR
        quiet += not fixed["findings"]
        said = "none" if estimate is None else f"{estimate:.2f}"
        print(f"  {first.get('kind', 'a hot spot')} in {first['method']}: {said} for {gain:.2f}", flush=True)
    print(f"  Of {count}, the method is first in {right} and the estimate within {FACTOR} times in {close}")
    print(f"  {quiet} of the repaired programs have no finding")
