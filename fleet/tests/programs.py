"""Starts hotseam and Spark, and reads tables with DuckDB."""

import json
import os
import platform
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
import psutil

REPOSITORY = Path(__file__).absolute().parents[2]
TABLES = ["processes", "stacks", "methods", "findings", "workers", "errors", "warnings"]
PATIENCE_SECONDS = 1200


@dataclass
class Hotseam:
    binary: Path

    def run(self, folder: Path, *arguments: str) -> str:
        done = subprocess.run([self.binary, *arguments], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, folder: Path, *arguments: str) -> dict:
        return json.loads(self.run(folder, *arguments, "--json"))


@dataclass
class Job:
    process: subprocess.Popen
    log: Path

    def expect(self, status: int) -> str:
        ended, printed = self.process.wait(PATIENCE_SECONDS), self.log.read_text()
        assert ended == status, printed[-8000:]
        return printed


@dataclass
class Spark:
    home: Path
    java_home: str
    scratch: Path

    def snappy_option(self) -> str:
        """Once musl is installed, as for other tests, snappy-java takes a machine with glibc for Alpine."""
        if platform.libc_ver()[0] != "glibc":
            return ""
        with zipfile.ZipFile(next(self.home.glob("jars/snappy-java-*.jar"))) as jar:
            member = f"org/xerial/snappy/native/Linux/{platform.machine()}/libsnappyjava.so"
            library = Path(jar.extract(member, self.scratch))
        return f"-Dorg.xerial.snappy.lib.path={library.parent}"

    @contextmanager
    def submit(self, folder: Path, options: list[str], *arguments: str) -> Iterator[Job]:
        environment = os.environ | {
            "JAVA_HOME": self.java_home,
            "PYSPARK_PYTHON": sys.executable,
            "SPARK_HOME": str(self.home),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME": "localhost",
            "SPARK_WORKER_DIR": str(folder / "work"),
            # These JVMs end before C2 would repay its work.
            "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC " + self.snappy_option(),
        }
        command = [self.home / "bin/spark-submit", "--conf", "spark.ui.enabled=false", *options]
        log = folder / "spark.log"
        with log.open("w") as out:
            process = subprocess.Popen(
                [*command, REPOSITORY / "fleet/job.py", *arguments],
                cwd=folder,
                env=environment,
                stdout=out,
                stderr=out,
            )
        try:
            yield Job(process, log)
        finally:
            if process.poll() is None:
                submit = psutil.Process(process.pid)
                for own in [submit, *submit.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        own.kill()


def query(tables: Path, text: str) -> list[tuple]:
    with duckdb.connect() as database:
        for name in TABLES:
            database.execute(f"CREATE VIEW {name} AS FROM read_parquet('{tables}/{name}/*.parquet')")
        return database.execute(text).fetchall()
