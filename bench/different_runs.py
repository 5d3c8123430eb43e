"""Recordings and JIT logs of many real runs of javac, each on another package of the JDK."""

import itertools
import os
import shutil
import subprocess
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import peers

FOLDER = peers.TOOLS / "javac-runs"
LEAST_SOURCES = 12
# Dense samples and early compiles give in seconds what a service writes in minutes.
EVENTS = [
    "+jdk.ExecutionSample#enabled=true",
    "+jdk.ExecutionSample#period=1ms",
    "+jdk.Compilation#enabled=true",
    "+jdk.Compilation#threshold=0ms",
    "+jdk.CompilerInlining#enabled=true",
    "+jdk.Deoptimization#enabled=true",
    "+jdk.JVMInformation#enabled=true",
    "+jdk.ActiveSetting#enabled=true",
]
FLAGS = [
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:+DebugNonSafepoints",
    "-XX:+LogCompilation",
    "-XX:CompileThresholdScaling=0.1",
    "-XX:FlightRecorderOptions=stackdepth=512",
]


def packages(jdk: Path) -> list[list[Path]]:
    sources = FOLDER / "sources"
    if not sources.is_dir():
        with zipfile.ZipFile(jdk / "lib/src.zip") as archive:
            wanted = [name for name in archive.namelist() if name.startswith("java.base/")]
            archive.extractall(sources, wanted)
    listed = (sorted(folder.glob("*.java")) for folder in sorted(sources.glob("java.base/*/**/")))
    return [files for files in listed if len(files) >= LEAST_SOURCES]


def record(jdk: Path, number: int, sources: list[Path]) -> None:
    run = FOLDER / str(number)
    if run.is_dir():
        return
    unfinished = run.with_suffix(".unfinished")
    unfinished.mkdir(parents=True, exist_ok=True)
    recorder = f"-XX:StartFlightRecording=settings=none,maxsize=0,filename=run.jfr,{','.join(EVENTS)}"
    options = [f"-J{option}" for option in [*FLAGS, recorder, "-XX:LogFile=run.log"]]
    patch = ["--patch-module", f"java.base={FOLDER / 'sources/java.base'}", "-implicit:none", "-d", "classes"]
    subprocess.run(
        [jdk / "bin/javac", *options, *patch, *sources], cwd=unfinished, capture_output=True, check=True
    )
    shutil.rmtree(unfinished / "classes")
    unfinished.rename(run)


def files_of_runs(name: str) -> Iterator[Path]:
    """Without end. Runs are recorded when first asked for, and kept."""
    jdk, cores = peers.jdk(), os.cpu_count() or 1
    jobs = enumerate(itertools.cycle(packages(jdk)))
    with ThreadPoolExecutor(cores) as pool:
        while batch := list(itertools.islice(jobs, cores)):
            list(pool.map(lambda job: record(jdk, *job), batch))
            yield from (FOLDER / str(number) / name for number, _ in batch)


def adding_up_to(size: float, name: str) -> list[Path]:
    files: list[Path] = []
    for file in files_of_runs(name):
        files.append(file)
        if sum(file.stat().st_size for file in files) >= size:
            break
    return files
