"""How well `hotseam workers` predicts each partitioner's time from one run of the skewed Rust example."""

import json
import statistics
import subprocess
from pathlib import Path
from typing import Any


def loops(hotseam: Path, example: Path, partitioner: str, folder: Path) -> list[dict[str, Any]]:
    subprocess.run(
        [hotseam, "run", "-o", folder, "--", example, partitioner], check=True, capture_output=True
    )
    answer = subprocess.run([hotseam, "workers", "--json", folder], check=True, capture_output=True)
    found: list[dict[str, Any]] = json.loads(answer.stdout)["loops"]
    return found


def replay_accuracy(hotseam: Path, example: Path, folder: Path, rounds: int) -> None:
    print(f"\nReplay of a STATIC run beside the measured time (median of {rounds} rounds)")
    static = [loops(hotseam, example, "STATIC", folder / f"basis-{turn}") for turn in range(rounds)]
    for name in ("FIXED", "NAIVE", "STATIC", "FACTORING", "FACTORING_CMIN", "FACTORING_CMAX"):
        predicted = statistics.median(
            sum(
                plan["predicted_ms"]
                for loop in run
                for plan in loop["replay"]["predictions"]
                if (plan["partitioner"], plan["workers"]) == (name, 2)
            )
            for run in static
        )
        runs = (loops(hotseam, example, name, folder / f"{name}-{turn}") for turn in range(rounds))
        measured = statistics.median(sum(loop["elapsed_ms"] for loop in run) for run in runs)
        print(
            f"  {name:<16}{predicted:>7.0f} ms predicted{measured:>7.0f} ms measured"
            f"{predicted / measured - 1:>+8.1%}"
        )
