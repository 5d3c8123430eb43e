"""Folders in Hadoop's file systems, as the driver sees them."""

import re
from collections.abc import Iterator
from typing import Any

from pyspark.sql import SparkSession


class Folder:
    def __init__(self, spark: SparkSession, uri: str) -> None:
        # PySpark has no call that lists or deletes files.
        context: Any = spark.sparkContext
        path = context._jvm.org.apache.hadoop.fs.Path(uri)
        self._spark = spark
        self._system = path.getFileSystem(context._jsc.hadoopConfiguration())
        self._path = self._system.makeQualified(path)
        self.uri: str = self._path.toString()
        self.name: str = self._path.getName()

    @property
    def pattern(self) -> str:
        """For Spark's readers, which take every path as a glob."""
        return re.sub(r"([\\*?\[\]{}])", r"\\\1", self.uri)

    def child(self, name: str) -> "Folder":
        return Folder(self._spark, f"{self.uri}/{name}")

    def exists(self) -> bool:
        return bool(self._system.exists(self._path))

    def is_folder(self) -> bool:
        return bool(self._system.isDirectory(self._path))

    def delete(self) -> None:
        self._system.delete(self._path, True)

    def files(self) -> Iterator[tuple[str, str, int]]:
        """The URI, the relative path and the size of each file in and below the folder."""
        pending = [(self._path, "")]
        while pending:
            folder, prefix = pending.pop()
            for status in self._system.listStatus(folder):
                path = status.getPath()
                uri = path.toString()
                relative = prefix + uri.rpartition("/")[2]
                if status.isDirectory():
                    pending.append((path, f"{relative}/"))
                else:
                    yield uri, relative, status.getLen()
