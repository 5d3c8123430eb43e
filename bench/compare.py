"""Builds hotseam for release and times it against other tools on the same input."""

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measure import medians
from replay import replay_accuracy
from scaling import database_scaling

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Comparison:
    """Two commands that answer one question. `main` fills in the words in braces."""

    question: str
    ours: str
    theirs: str


COMPARISONS = [
    Comparison("Hot methods", "{hotseam} top {recording}", "{jfr} view hot-methods {recording}"),
]


def build_hotseam() -> Path:
    subprocess.run(["cargo", "build", "--release", "--locked", "--bins", "--examples"], cwd=ROOT, check=True)
    return ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release/hotseam"


def find_jfr() -> Path:
    home = subprocess.check_output([ROOT / "scripts/jdks", "25"], text=True).strip()
    if not home:
        sys.exit("error: the comparison needs JDK 25; point JAVA_HOME at one")
    return Path(home) / "bin/jfr"


def unpacked(recording: Path, folder: Path) -> Path:
    if recording.suffix != ".xz":
        return recording
    # Not in this process: on Linux, a child's peak memory starts from its parent's.
    with (folder / recording.stem).open("wb") as target:
        subprocess.run(["xz", "--decompress", "--stdout", recording], stdout=target, check=True)
    return folder / recording.stem


def compare(comparison: Comparison, paths: dict[str, Path], rounds: int) -> None:
    templates = [comparison.ours, comparison.theirs]
    ours, theirs = medians([[word.format_map(paths) for word in t.split()] for t in templates], rounds)
    names = {key: path.name for key, path in paths.items()}
    print(f"\n{comparison.question} (median of {rounds} rounds, {os.cpu_count()} cores)")
    for template, cost in zip(templates, (ours, theirs), strict=True):
        print(f"  {template.format_map(names):<44}{cost.seconds:>8.3f} s{cost.peak_mib:>8.0f} MiB")
    time_ratio, memory_ratio = theirs.seconds / ours.seconds, theirs.peak_mib / ours.peak_mib
    print(f"  {'theirs / ours':<44}{time_ratio:>8.1f} x{memory_ratio:>8.1f} x")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    default_recording = ROOT.parent / "shared/data/big/big.jfr.xz"
    parser.add_argument("--recording", type=Path, default=default_recording, help="a .jfr or .jfr.xz file")
    parser.add_argument("--rounds", type=int, default=7, help="timed runs of each command (default: 7)")
    arguments = parser.parse_args()
    if not arguments.recording.is_file():
        parser.error(f"{arguments.recording} is not a file; name a recording with --recording")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    paths = {"hotseam": build_hotseam(), "jfr": find_jfr()}
    with tempfile.TemporaryDirectory() as folder:
        paths["recording"] = unpacked(arguments.recording, Path(folder))
        for comparison in COMPARISONS:
            compare(comparison, paths, arguments.rounds)
        example = paths["hotseam"].parent / "examples/expression_engine"
        replay_accuracy(paths["hotseam"], example, Path(folder), arguments.rounds)
        database_scaling(paths["hotseam"], Path(folder), min(arguments.rounds, 3))
    subprocess.run(
        ["cargo", "run", "--quiet", "--release", "-p", "hotseam-bench-instruments"], cwd=ROOT, check=True
    )


if __name__ == "__main__":
    main()
