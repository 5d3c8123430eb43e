"""The Parquet export as DuckDB and pandas read it, and as docs/fleet.md describes it."""

import re
import shutil
from collections import Counter
from pathlib import Path

import duckdb
import pandas
import pytest

from programs import REPOSITORY, TABLES, query

MANUAL = (REPOSITORY / "docs/fleet.md").read_text()
HOSTS = {
    "a": ["jvm/jdk17-huge.jfr", "jvm/jdk17-huge.log.xz", "jvm/jdk21-recursion.jfr"],
    "b": ["jvm/jdk8-huge.jfr", "jvm/jdk8-huge.log.xz", "jvm/jdk25-names.jfr"],
    "c": ["jvm/jdk17-skew-forkjoin.jfr", "public/jfr/speedscope-heavy.jfr"],
}


@pytest.fixture(scope="module")
def tables(hotseam, corpus, tmp_path_factory) -> Path:
    parent = tmp_path_factory.mktemp("export")
    for host, files in HOSTS.items():
        (parent / "recordings" / host).mkdir(parents=True)
        for file in files:
            shutil.copy(corpus / file, parent / "recordings" / host)
    (parent / "recordings/c/empty.jfr").touch()
    hotseam.run(parent, "export", "recordings", "--format", "parquet", "-o", "tables")
    return parent / "tables"


@pytest.fixture(scope="module")
def top(hotseam, tables) -> dict:
    return hotseam.json(tables.parent, "top", "recordings", "--limit", "0")


def test_duckdbs_sums_equal_top(tables, top):
    exclusive = """
        SELECT method, coalesce(descriptor, ''), sum(value) FROM stacks WHERE metric = 'cpu' GROUP BY ALL"""
    # A recursive method counts once in a stack. The mark of a cut stack is no method, so `top` omits it.
    inclusive = """
        WITH numbered AS (SELECT row_number() OVER () AS stack, * FROM stacks WHERE metric = 'cpu'),
        frames AS (SELECT stack, value, unnest(methods) AS name, unnest(descriptors) AS type FROM numbered)
        SELECT name, type, sum(value) FROM (SELECT DISTINCT * FROM frames)
        WHERE name != '<truncated>' GROUP BY ALL"""
    for side, text in [("exclusive", exclusive), ("inclusive", inclusive)]:
        summed = {(name, descriptor): value for name, descriptor, value in query(tables, text)}
        assert summed == {
            (row["name"], row["descriptor"] or ""): row[side] for row in top["rows"] if row[side]
        }
    assert top["total"] > 0
    assert query(tables, "SELECT sum(value) FROM stacks WHERE metric = 'cpu'") == [(top["total"],)]


@pytest.mark.parametrize("name", TABLES)
def test_pandas_reads_the_columns_that_the_manual_lists(tables, name):
    frame = pandas.read_parquet(tables / name)
    assert len(frame) > 0 and [(len(frame),)] == query(tables, f"SELECT count(*) FROM {name}")
    section = MANUAL.split(f"### {name}\n")[1].split("\n#")[0]
    first_cells = "".join(re.findall(r"^\|([^|]*)\|", section, re.MULTILINE))
    assert sorted(re.findall(r"`(\w+)`", first_cells)) == sorted(frame.columns)


def test_the_manuals_queries_agree_with_the_report(hotseam, tables, top, monkeypatch):
    monkeypatch.chdir(tables.parent)
    with duckdb.connect() as database:
        queries = re.findall(r"```sql\n(.*?)```", MANUAL, re.DOTALL)
        problems, hosts, hottest, by_jdk = (database.execute(text).fetchall() for text in queries)
    report = hotseam.json(tables.parent, "report", "recordings", "--all")
    processes = report["summary"]["processes"]

    (huge,) = (finding for finding in report["findings"] if finding["kind"] == "huge-method")
    assert problems[0] == ("huge-method", huge["method"], huge["processes"], pytest.approx(huge["share"]))

    seconds = {one["source"]: one["samples"] * one["period_ms"] / 1000 for one in processes}
    assert dict(hosts) == pytest.approx(
        {
            str(Path(one["source"]).parent): one["share"] * seconds[one["source"]]
            for one in huge["costliest_in"]
        }
    )

    assert hottest[:3] == [(row["name"], row["descriptor"], row["exclusive"]) for row in top["rows"][:3]]

    samples = Counter()
    for one in processes:
        samples[one["jvm_version"]] += one["samples"]
    interpreted = sum(share * samples[jdk] for jdk, share in by_jdk)
    assert interpreted == pytest.approx(report["summary"]["samples_by_tier"]["interpreted"])
