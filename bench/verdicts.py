"""How often `check`, `prove --against` and `tune` are right, on real JVMs."""

import json
import shlex
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from idle_flag import TRIES, compile_examples
from long_run import compile_shop
from peers import ROOT

TWINS = ["ContactMerge", "Newsletter", "RideHeatmap", "RiskReport", "BlobStore"]
UNCHANGED = ["Healthy", "planted", "100000x"]
POM = "<modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>b</artifactId><version>1</version>"


class Trials:
    def __init__(self, hotseam: Path, jdk: Path, folder: Path) -> None:
        self.hotseam, self.jdk, self.folder = hotseam, jdk, folder
        self.java = [str(jdk / "bin/java"), "-cp", str(compile_examples(jdk, folder))]

    def ask(self, command: str, *words: str) -> Any:
        line = [str(self.hotseam), command, "--json", *words]
        return json.loads(subprocess.run(line, cwd=self.folder, capture_output=True, check=False).stdout)

    def record(self, name: str, *command: str) -> str:
        line = [str(self.hotseam), "run", "--out", name, "--", *command]
        subprocess.run(line, cwd=self.folder, capture_output=True, check=True)
        return name

    def gate(self, baseline: str, run: str) -> Any:
        return self.ask("check", "--max-slowdown", "20%", "--baseline", baseline, run)


def gates(trials: Trials) -> None:
    shop = [*trials.java[:2], compile_shop(trials.jdk, trials.folder), "Shop"]
    print("\ncheck --max-slowdown 20%")
    for name, before, after in [
        ("gzip", [*trials.java, "Gzip", "fixed"], [*trials.java, "Gzip", "slow"]),
        ("service", [*shop, "fixed"], [*shop, "slow"]),
        ("tenfold", [*trials.java, *UNCHANGED], [*trials.java, *UNCHANGED[:2], "1000000x"]),
    ]:
        check = trials.gate(trials.record(f"{name}-0", *before), trials.record(f"{name}-1", *after))
        print(f"  {name}: {check['status']}. {check['time']['text']}")
    runs = [trials.record(f"same-{number}", *trials.java, *UNCHANGED) for number in range(2 * TRIES)]
    checks = [trials.gate(*pair) for pair in zip(runs[::2], runs[1::2], strict=True)]
    ratios = sorted(check["time"]["ratio"] for check in checks)
    statuses = dict(Counter(check["status"] for check in checks))
    print(f"  unchanged: {statuses}, from {ratios[0]:.2f} to {ratios[-1]:.2f} times")


def twins(trials: Trials) -> None:
    sources, classes = ROOT / "examples/causes/applications", trials.folder / "twins"
    files = [sources / f"{name}.java" for name in TWINS]
    subprocess.run([trials.jdk / "bin/javac", "-d", classes, *files], check=True)
    print("\nprove --against")
    for name in TWINS:
        java = [*trials.java[:2], str(classes), name]
        proof = trials.ask("prove", "--against", shlex.join([*java, "slow"]), "--", *java, "fixed")
        trial, spots = proof["trials"][0], proof["against"]["diff"]["time"]["hot_spots"]
        print(f"  {trial['verdict']}, {trial['speedup']:.1f} x: {spots[0]['method']}", *proof["warnings"])
    same = [*trials.java, "Healthy", "planted", "10000x"]
    answers = [
        trials.ask("prove", "--against", shlex.join(same), "--", *same)["trials"][0] for _ in range(TRIES)
    ]
    verdicts = Counter(trial["verdict"] for trial in answers)
    print(f"  a command against itself: {dict(verdicts)}")


def tunings(trials: Trials) -> None:
    (trials.folder / "pom.xml").write_text(f"<project>{POM}</project>")
    print("\ntune")
    for name, command in [
        ("mvn", ["mvn", "--offline", "--quiet", "validate"]),
        ("short of heap", [*trials.java, "-Xmx64m", "Garbage", "planted", "200x"]),
        ("healthy", [*trials.java, *UNCHANGED]),
    ]:
        tuning = trials.ask("tune", "--", *command)
        outcome, trial = "found nothing", tuning["confirmation"]
        if tuning["command_line"]:
            before, after = (size >> 20 for size in trial["peak_memory_bytes"])
            outcome = (
                f"{trial['speedup']:.2f} x, from {before} to {after} MiB: {' '.join(trial['jvm_flags'])}"
            )
        print(f"  {name}, {len(tuning['tried'])} tried: {outcome}")
