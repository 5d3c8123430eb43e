"""Adds up a fleet's recordings on Spark, as Parquet tables that `hotseam report` opens.

spark-submit --files $(which hotseam) fleet/job.py INPUT OUTPUT
"""

import argparse
import sys
from functools import partial

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

import conversion
import sums
from storage import Folder
from units import Inputs


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("input", help="a folder of recordings, as a path or Hadoop URI")
    parser.add_argument("output", help="a new folder for the tables")
    parser.add_argument(
        "--by-name",
        action="store_true",
        help="convert together only the files of a folder whose names agree up to the first dot",
    )
    return parser.parse_args()


def convert(spark: SparkSession, inputs: Inputs, draft: Folder) -> dict[str, DataFrame]:
    """Every table, with the rows of each process apart."""
    spark.sparkContext.addPyFile(conversion.__file__)
    schema = spark.sparkContext.parallelize([None], 1).map(lambda _: conversion.probe_schema()).collect()[0]
    rows = inputs.files_by_unit().mapInArrow(partial(conversion.convert, schema), from_arrow_schema(schema))
    # Stored, since each table would convert everything again. Spark commits one attempt of each task.
    rows.write.parquet(draft.uri)
    stored = spark.read.schema(rows.schema).parquet(draft.pattern)
    return {name: stored.where(stored[name].isNotNull()).select(f"{name}.*") for name in schema.names}


def write_tables(spark: SparkSession, inputs: Inputs, output: Folder) -> None:
    draft = output.child("converted")
    tables = convert(spark, inputs, draft)
    tables["stacks"] = sums.stacks(tables["stacks"])
    tables["methods"] = sums.methods(tables["methods"])
    for name, rows in (("errors", inputs.errors()), ("warnings", inputs.warnings())):
        if rows:
            tables[name] = tables[name].unionByName(spark.createDataFrame(pa.Table.from_pylist(rows)))
    if tables["processes"].isEmpty():
        causes = [f"{row.source}: {row.message}" for row in tables["errors"].take(5)]
        sys.exit("; ".join([f"error: {inputs.folder.uri} holds no file that hotseam can read", *causes]))
    # hotseam knows the tables by `processes`, so that comes last.
    for name in sorted(tables, key=lambda name: name == "processes"):
        tables[name].write.parquet(output.child(name).uri, compression="snappy")
    draft.delete()


def main() -> None:
    arguments = parse_arguments()
    with SparkSession.builder.appName("hotseam fleet").getOrCreate() as spark:
        source, output = Folder(spark, arguments.input), Folder(spark, arguments.output)
        if not source.is_folder():
            sys.exit(f"error: {source.uri} is not a folder")
        if output.exists():
            sys.exit(f"error: {output.uri} already exists; name a new folder")
        try:
            write_tables(spark, Inputs(spark, source, arguments.by_name), output)
        except BaseException:
            output.delete()
            raise


if __name__ == "__main__":
    main()
