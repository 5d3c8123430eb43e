"""The Spark job on awkward input and wrong calls."""

import json
import shutil

import pytest

from programs import query

LOCAL = ["--master", "local[1]", "--conf", "spark.sql.shuffle.partitions=2"]
RUN_FILES = [{"path": "jvm/one.jfr", "role": "recording"}, {"path": "two.log.xz", "role": "jit-log"}]
MANIFEST = {"format_version": 1, "exit_status": 0, "processes": [{"files": RUN_FILES}]}


def test_each_file_of_a_flat_folder_is_read_named_or_passed_over(spark, hotseam, corpus, tmp_path):
    folder, tables = tmp_path / "all [1] é", tmp_path / "tables"
    for name in ["run/jvm", "papers"]:
        (folder / name).mkdir(parents=True)
    copies = {
        "a b%20.jfr": "jdk17-huge.jfr",
        "a b%20.log.xz": "jdk17-huge.log.xz",
        "apart.jfr": "jdk8-huge.jfr",
        "from its log.log.xz": "jdk8-huge.log.xz",
        "_hidden.jfr": "jdk8-mega.jfr",
        "large.jfr": "jdk21-javac.jfr",
        "run/jvm/one.jfr": "jdk8-names.jfr",
        "run/two.log.xz": "jdk8-names.log.xz",
    }
    for name, original in copies.items():
        shutil.copyfile(corpus / "jvm" / original, folder / name)
    (folder / "run/manifest.json").write_text(json.dumps(MANIFEST))
    (folder / "empty.jfr").touch()
    (folder / "a b%20.cut.jfr").write_bytes((folder / "apart.jfr").read_bytes()[:5000])
    (folder / "papers/notes.txt").write_text("Not a profile.\n")

    limit = ["--conf", "spark.sql.sources.binaryFile.maxLength=1000000"]
    options = [*LOCAL, *limit, "--files", str(hotseam.binary)]
    with spark.submit(tmp_path, options, "--by-name", f"file:{folder}", "tables") as job:
        job.expect(0)

    def named(text):
        return {source.removeprefix(f"{folder.name}/"): rest for source, *rest in query(tables, text)}

    assert named("SELECT source, has_jit_log, samples > 0 FROM processes") == {
        "a b%20.jfr": [True, True],
        "apart.jfr": [False, True],
        "from its log.log.xz": [True, False],
        "run/jvm/one.jfr": [True, True],
    }
    errors = named("SELECT source, message FROM errors")
    causes = {"a b%20.cut.jfr": "cut short", "empty.jfr": "is empty", "large.jfr": "over 1000000 bytes"}
    assert errors.keys() == causes.keys()
    assert all(cause in errors[name][0] for name, cause in causes.items())
    assert any("_hidden.jfr" in warning for warning in hotseam.json(tmp_path, "report", "tables")["warnings"])


@pytest.mark.parametrize(
    ("script", "complaint"),
    [(None, "--files $(which hotseam)"), ("#!/bin/sh\necho no GLIBC >&2; exit 1\n", "no GLIBC")],
    ids=["missing", "unrunnable"],
)
def test_a_bad_binary_fails_the_job(spark, corpus, tmp_path, script, complaint):
    options = LOCAL
    if script:
        (tmp_path / "hotseam").write_text(script)
        options = [*LOCAL, "--files", "hotseam"]
    with spark.submit(tmp_path, options, str(corpus / "jvm"), "tables") as job:
        assert complaint in job.expect(1)
    assert not (tmp_path / "tables").exists()


def test_an_existing_output_is_left_alone(spark, hotseam, corpus, tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/kept").touch()
    with spark.submit(
        tmp_path, [*LOCAL, "--files", str(hotseam.binary)], str(corpus / "jvm"), "tables"
    ) as job:
        assert "already exists" in job.expect(1)
    assert (tmp_path / "tables/kept").exists()
