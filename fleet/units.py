"""Which files are converted together, and which ones Spark cannot bring to an executor."""

from pathlib import PurePosixPath
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from storage import Folder

LISTING = pa.schema([("path", pa.string()), ("source", pa.string()), ("unit", pa.string())])


class File(NamedTuple):
    uri: str
    # Starts with the input folder's name, as in a report made beside that folder.
    source: PurePosixPath
    size: int

    def is_hidden_from_spark(self) -> bool:
        parts = self.source.parts[1:]
        return any(
            part.startswith(".") or part.endswith("._COPYING_") or (part.startswith("_") and "=" not in part)
            for part in parts
        )


def unit_of(source: PurePosixPath, run_folders: set[PurePosixPath], by_name: bool) -> str:
    for folder in source.parents:
        if folder in run_folders:
            return f"{folder}/"
    return f"{source.parent}/{source.name.partition('.')[0] if by_name else ''}"


class Inputs:
    def __init__(self, spark: SparkSession, folder: Folder, by_name: bool) -> None:
        self.folder = folder
        self._spark = spark
        self._by_name = by_name
        self._most_bytes = int(str(spark.conf.get("spark.sql.sources.binaryFile.maxLength")))
        self._readable: list[File] = []
        self._hidden: list[File] = []
        self._too_large: list[File] = []
        for uri, relative, size in sorted(folder.files()):
            file = File(uri, PurePosixPath(folder.name or "input", relative), size)
            if size > 0 and file.is_hidden_from_spark():
                self._hidden.append(file)
            else:
                (self._too_large if size > self._most_bytes else self._readable).append(file)

    def files_by_unit(self) -> DataFrame:
        """`unit`, `source` and `content`, with a unit's files next to each other in one partition."""
        run_folders = {file.source.parent for file in self._readable if file.source.name == "manifest.json"}
        units = {file: unit_of(file.source, run_folders, self._by_name) for file in self._readable}

        def listing(empty: bool) -> DataFrame:
            rows = [
                {"path": file.uri, "source": str(file.source), "unit": unit}
                for file, unit in units.items()
                if (file.size == 0) == empty
            ]
            return self._spark.createDataFrame(pa.Table.from_pylist(rows, LISTING))

        # Spark skips empty files, but an empty recording is what a killed JVM leaves.
        empty = listing(empty=True).select("unit", "source", sql.lit(b"").alias("content"))
        filled = (
            self._spark.read.load(self.folder.pattern, "binaryFile", recursiveFileLookup=True)
            .where(sql.col("length") <= self._most_bytes)
            .join(sql.broadcast(listing(empty=False)), "path")
            .select("unit", "source", "content")
        )
        # Python then holds one file at a time.
        self._spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", "1")
        # Without a number, Spark would merge partitions by their bytes, which say little about the work.
        most_tasks = int(str(self._spark.conf.get("spark.sql.shuffle.partitions")))
        tasks = max(1, min(most_tasks, len(set(units.values()))))
        return filled.union(empty).repartition(tasks, "unit").sortWithinPartitions("unit")

    def errors(self) -> list[dict[str, str]]:
        message = f"Spark reads no file of over {self._most_bytes} bytes; compress or split it"
        return [{"source": str(file.source), "message": message} for file in self._too_large]

    def warnings(self) -> list[dict[str, str]]:
        hidden = [file.source for file in self._hidden if file.source.suffix != ".crc"]
        if not hidden:
            return []
        what = "files passed over because Spark hides names that start with _ or a dot"
        return [{"message": f"{what}: {len(hidden)}, such as {hidden[0]}"}]
