"""What an executor does: it lays a unit's files on its own disk and has hotseam export them."""

import subprocess
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark import SparkFiles

INPUT_REFUSED = 1
ROWS_IN_A_BATCH = 4096
PROBE = "hotseam-probe.folded"


class ExportFailed(Exception):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def export(folder: Path, name: str, tables: Path) -> None:
    binary = Path(SparkFiles.get("hotseam")).absolute()
    if not binary.is_file():
        raise ExportFailed("the executors have no hotseam; give spark-submit `--files $(which hotseam)`")
    command = [str(binary), "export", "--format", "parquet", "--out", str(tables), "--", name]
    done = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    if done.returncode != 0:
        raise ExportFailed(f"hotseam ended with status {done.returncode}: {done.stderr}", done.returncode)


def export_with_probe(folder: Path, tables: Path) -> None:
    """With one sure profile in the folder, a failure is not the input's fault."""
    (folder / PROBE).write_text("main;work 1\n")
    export(folder, ".", tables)


def probe_schema() -> pa.Schema:
    """One struct column for each table that the binary writes. A row fills one of them."""

    def nullable(field: pa.Field) -> pa.Field:
        is_list = pa.types.is_list(field.type)
        return pa.field(field.name, pa.list_(field.type.value_type) if is_list else field.type)

    with TemporaryDirectory() as files, TemporaryDirectory() as scratch:
        tables = Path(scratch, "tables")
        export_with_probe(Path(files), tables)
        return pa.schema(
            (table.name, pa.struct([nullable(field) for field in read(table).schema]))
            for table in sorted(tables.iterdir())
        )


def read(table: Path) -> pa.Table:
    return pa.concat_tables(pq.ParquetFile(part).read() for part in sorted(table.glob("*.parquet")))


def tables_of(folder: Path, tables: Path) -> Iterator[tuple[str, pa.Table]]:
    (root,) = folder.iterdir()
    try:
        export(folder, root.name, tables)
    except ExportFailed as failure:
        if failure.status != INPUT_REFUSED:
            raise
        # hotseam writes no tables if it can read nothing, and only they tell damaged files from foreign ones.
        export_with_probe(folder, tables)
        if read(tables / "processes").num_rows > 1:
            raise
        errors = read(tables / "errors")
        sources = pc.utf8_slice_codeunits(errors["source"], len("./"))
        yield "errors", errors.set_column(errors.column_names.index("source"), "source", sources)
    else:
        yield from ((table.name, read(table)) for table in tables.iterdir())


def widened(schema: pa.Schema, name: str, table: pa.Table) -> Iterator[pa.RecordBatch]:
    for batch in table.cast(pa.schema(schema.field(name).type)).to_batches(ROWS_IN_A_BATCH):
        if batch.num_rows > 0:
            columns = [
                batch.to_struct_array() if field.name == name else pa.nulls(batch.num_rows, field.type)
                for field in schema
            ]
            yield pa.RecordBatch.from_arrays(columns, schema=schema)


def convert(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    files = (file for batch in batches for file in batch.to_pylist())
    for unit, members in groupby(files, lambda file: file["unit"]):
        with TemporaryDirectory() as scratch:
            folder = Path(scratch, "files")
            for file in members:
                path = folder / file["source"]
                if ".." in path.relative_to(folder).parts:
                    raise ValueError(f"{file['source']} points outside the input")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(file["content"])
            try:
                for name, table in tables_of(folder, Path(scratch, "tables")):
                    yield from widened(schema, name, table)
            except ExportFailed as failure:
                raise ExportFailed(f"{unit}: {failure}") from None
