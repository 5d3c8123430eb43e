"""The Spark job on two executor processes, against one machine and against the JDK's reader."""

import csv
import gzip
import json
import shlex
import shutil
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from programs import PATIENCE_SECONDS, TABLES, Job, query

COPIES = 6
RECORDINGS_ON_A_HOST = 6
DAMAGED = "fleet/host-damaged/cut.jfr"
# The corpus's own recordings all have a period of 10 ms.
OTHER_PERIODS = [
    "speedscope-heavy.jfr",
    "jmc-stringdedup_enabled_jdk9.jfr",
    "grafana-cpool-uint64-constant-index.jfr.gz",
]
HELD_CONVERSION = 10

# Stands in for the binary: it notes each host that it converts, and can hold one task until it is let go.
WATCHER = """#!/bin/sh
watch={watch}
[ "$7" = fleet ] || exec {binary} "$@"
ls fleet >>"$watch/conversions"
started=$(wc -l <"$watch/conversions")
if [ -e "$watch/hold" ] && [ $started -ge {held} ] && mkdir "$watch/gate" 2>/dev/null; then
    echo $$ "$(ls fleet)" >"$watch/gate/draft" && mv "$watch/gate/draft" "$watch/held"
    while [ -e "$watch/hold" ]; do sleep 0.2; done
fi
exec {binary} "$@"
"""


@dataclass
class Fleet:
    parent: Path
    hosts: list[str]
    # By source, as the JDK's reader counts them.
    samples: dict[str, int]
    samples_in_huge_method: int


def reference(corpus: Path, recording: Path) -> tuple[int, int]:
    if recording.name in OTHER_PERIODS:
        with (corpus / "public/jfr/EXPECTED.tsv").open() as table:
            rows = {row["file"]: row for row in csv.DictReader(table, delimiter="\t")}
        return int(rows[recording.name]["walk_execution_samples"]), 0
    expected = json.loads(recording.with_suffix(".expected.json").read_text())
    huge = [row["exclusive"] for row in expected["topByExclusive"] if row["method"] == "HugeMethod.huge(I)I"]
    return expected["executionSamples"], sum(huge)


def another_run(recording: Path, number: int) -> bytes:
    """Equal files would count once, so each copy's clock begins at another tick."""
    is_packed = recording.suffix == ".gz"
    content = bytearray(gzip.decompress(recording.read_bytes()) if is_packed else recording.read_bytes())
    content[55] ^= number
    return gzip.compress(content) if is_packed else bytes(content)


@pytest.fixture(scope="module")
def fleet(corpus, tmp_path_factory) -> Fleet:
    parent = tmp_path_factory.mktemp("fleet")
    originals = [path for path in sorted(corpus.glob("jvm/*.jfr")) if path.stem != "jdk21-javac"]
    originals += [corpus / "public/jfr" / name for name in OTHER_PERIODS]
    samples, in_huge_method = {}, 0
    for number, original in enumerate(originals * COPIES):
        host = parent / f"fleet/host-{number // RECORDINGS_ON_A_HOST:02}"
        host.mkdir(parents=True, exist_ok=True)
        (host / original.name).write_bytes(another_run(original, number // len(originals)))
        log = original.with_suffix(".log.xz")
        if number < len(originals) and log.exists():
            shutil.copyfile(log, host / log.name)
        samples[f"fleet/{host.name}/{original.name}"], huge = reference(corpus, original)
        in_huge_method += huge
    assert len(originals) >= 30 and len(samples) >= 200
    (parent / DAMAGED).parent.mkdir()
    (parent / DAMAGED).write_bytes(originals[0].read_bytes()[:5000])
    return Fleet(parent, sorted(host.name for host in (parent / "fleet").iterdir()), samples, in_huge_method)


@pytest.fixture(scope="module")
def one_machine_report(hotseam, fleet) -> dict:
    report = hotseam.json(fleet.parent, "report", "fleet", "--all")
    # These come from threads and times, which the tables do not keep.
    for process in report["summary"]["processes"]:
        process.update(busiest_thread=None, machine=None)
    return report


@pytest.fixture(scope="module")
def one_machine_tables(hotseam, fleet) -> Path:
    hotseam.run(fleet.parent, "export", "fleet", "--format", "parquet", "-o", "tables")
    return fleet.parent / "tables"


def conversions(watch: Path) -> Counter[str]:
    return Counter((watch / "conversions").read_text().split())


def kill_the_held_executor(job: Job, watch: Path, fleet: Fleet) -> str:
    """Returns the host that it was converting."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (watch / "held").exists():
        assert job.process.poll() is None and time.monotonic() < deadline, job.log.read_text()[-8000:]
        time.sleep(0.05)
    pid, host = (watch / "held").read_text().split()
    executors = [
        process
        for process in psutil.Process(int(pid)).parents()
        if process in psutil.Process(job.process.pid).children(recursive=True)
        and "org.apache.spark.executor.CoarseGrainedExecutorBackend" in process.cmdline()
    ]
    (executor,) = executors
    executor.kill()
    started = len(conversions(watch))
    print(f"killed an executor when {started} of {len(fleet.hosts)} hosts had been started")
    assert started < len(fleet.hosts)
    return host


@pytest.fixture(scope="module", params=["undisturbed", "executor killed"])
def tables(request, spark, hotseam, fleet, tmp_path_factory) -> Path:
    watch, kills = tmp_path_factory.mktemp("job"), request.param == "executor killed"
    paths = {"watch": shlex.quote(str(watch)), "binary": shlex.quote(str(hotseam.binary))}
    (watch / "hotseam").write_text(WATCHER.format(held=HELD_CONVERSION, **paths))
    if kills:
        (watch / "hold").touch()
    options = ["--master", "local-cluster[2,1,1024]", "--conf", "spark.sql.shuffle.partitions=8"]
    with spark.submit(watch, [*options, "--files", "hotseam"], str(fleet.parent / "fleet"), "tables") as job:
        try:
            interrupted = kill_the_held_executor(job, watch, fleet) if kills else None
        finally:
            (watch / "hold").unlink(missing_ok=True)
        printed = job.expect(0)
    if kills:
        assert "Lost executor" in printed and conversions(watch)[interrupted] == 2
    else:
        assert conversions(watch) == Counter(fleet.hosts)
    return watch / "tables"


def rounded(value):
    if isinstance(value, dict):
        return {key: rounded(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [rounded(inner) for inner in value]
    return round(value, 9) if isinstance(value, float) else value


def test_the_report_equals_one_machines(hotseam, tables, one_machine_report):
    report = hotseam.json(tables, "report", ".", "--all")
    assert {"huge-method", "megamorphic-call"} <= {finding["kind"] for finding in report["findings"]}
    for part in ["findings", "hot_methods", "summary"]:
        assert rounded(report[part]) == rounded(one_machine_report[part]), part


def test_totals_equal_the_jdks_reader(hotseam, tables, fleet):
    assert sorted(query(tables, "SELECT source, samples FROM processes")) == sorted(fleet.samples.items())
    top = hotseam.json(tables, "top", ".", "--limit", "0")
    assert top["total"] == sum(fleet.samples.values())
    huge = [row["exclusive"] for row in top["rows"] if row["name"] == "HugeMethod.huge"]
    assert huge == [fleet.samples_in_huge_method]
    ((periods, jdks),) = query(
        tables, "SELECT count(DISTINCT period_ns), count(DISTINCT jvm_version) FROM processes"
    )
    assert periods >= 3 and jdks >= 5


def test_only_the_damaged_file_is_in_errors(tables):
    ((source, message),) = query(tables, "SELECT source, message FROM errors")
    assert source == DAMAGED and "cut short" in message


def test_every_method_adds_up_as_in_hotseam(hotseam, tables, one_machine_tables):
    def methods(folder):
        rows = hotseam.json(folder, "jit", ".", "--limit", "0")["methods"]
        return {(row["target_method"], row["descriptor"]): rounded(row) for row in rows}

    summed = methods(tables)
    assert summed == methods(one_machine_tables)
    assert query(tables, "SELECT count(*), count(process) FROM methods")[0] == (len(summed), 0)


def test_tables_keep_their_columns_and_types(tables, one_machine_tables):
    assert sorted(table.name for table in tables.iterdir()) == sorted(TABLES)
    for name in TABLES:
        describe = f"SELECT column_name, column_type FROM (DESCRIBE {name})"
        assert query(tables, describe) == query(one_machine_tables, describe)
