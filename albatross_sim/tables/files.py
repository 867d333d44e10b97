"""Reading one file, whatever its format, into a table of raw cells."""

import csv
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from albatross_sim.errors import InputError
from albatross_sim.tables.delimited import Delimited
from albatross_sim.tables.grid import plain_name as plain_name
from albatross_sim.tables.grid import require_few_columns
from albatross_sim.tables.problems import Table
from albatross_sim.tables.statistical import READERS, read_statistical

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
SUFFIXES = (*TEXT_SUFFIXES, *(f"{suffix}.gz" for suffix in TEXT_SUFFIXES), ".parquet", ".xlsx")
STATISTICAL_SUFFIXES = tuple(READERS)
# Found only to be refused by name: a survey whose trips went unseen would pass as a region.
UNREAD_SUFFIXES = (".xls", ".xlsm", ".xlsb", ".ods", ".numbers", ".zip", ".csv.zip")
BATCH_ROWS = 131_072
BYTES_IN_A_ROW = {".gz": 8} | dict.fromkeys(TEXT_SUFFIXES, 40)
DAMAGE = (pa.ArrowException, OSError, EOFError, zlib.error, zipfile.BadZipFile)


def find_file(folder: Path, name: str, suffixes: Collection[str]) -> Path | None:
    """The one file in `folder` with this name and one of these suffixes, in any letter case."""
    found = sorted(path for path in folder.iterdir() if path.name.lower() in {name + end for end in suffixes})
    if len(found) > 1:
        raise InputError(f"{folder} has both {found[0].name} and {found[1].name}. Remove one of them.")
    return found[0] if found else None


def find_table(folder: Path, name: str) -> Path | None:
    """The file in `folder` that holds the table `name`, if there is one."""
    return find_file(folder, name, SUFFIXES) or find_file(folder, name, (*STATISTICAL_SUFFIXES, *UNREAD_SUFFIXES))


@contextmanager
def reading(path: Path, encoding: str) -> Iterator[None]:
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if path.suffix.lower() in UNREAD_SUFFIXES:
        raise InputError(f"{path} is in a format that is not read. Save it as .csv, .xlsx or .parquet.")
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            f"{path} is not {encoding.upper()} text. Save it as 'CSV UTF-8', or state its encoding: in a folder, write "
            'encoding = "cp1252" (Windows, western languages) or "utf-16" (Excel\'s Unicode text) in input.toml.'
        ) from error
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(f"{path} cannot be read: {str(error).strip()}. Mend that row.") from error
    except DAMAGE as error:
        raise InputError(f"{path} cannot be read: {str(error).strip()}. Save the table again.") from error


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in (".parquet", ".geoparquet") or path.is_dir()


def _parquet(path: Path) -> ds.Dataset:
    """A file or a folder of parts, with every column that any part has."""
    parts = ds.dataset(path, format="parquet", partitioning="hive" if path.is_dir() else None)
    schemas = [part.physical_schema for part in parts.get_fragments()]
    in_files = pa.unify_schemas(schemas, promote_options="permissive") if schemas else pa.schema([])
    # As text, so that a folder named home_zone=001 keeps its zeros.
    in_names = pa.schema([(name, pa.string()) for name in parts.schema.names if name not in in_files.names])
    require_few_columns(path, len(in_files))
    by_name = ds.partitioning(in_names, flavor="hive") if in_names else None
    return ds.dataset(path, pa.unify_schemas([in_files, in_names]), format="parquet", partitioning=by_name)


def frame_table(frame: pd.DataFrame, source: str, first_row: int = 1) -> Table:
    """A DataFrame as a table, its rows numbered from `first_row`."""
    named_levels = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(named_levels) if named_levels else frame
    return Table(source, frame.set_axis(pd.RangeIndex(first_row, first_row + len(frame))))


def _read_workbook(path: Path, columns: Collection[str], sheet: str | None) -> Table:
    from albatross_sim.tables.workbooks import read_sheet

    return read_sheet(path, columns, sheet)


def sheets_in(path: Path) -> Sequence[str | None]:
    """What to give `read_table` as `sheet` for each table in a file."""
    if path.suffix.lower() != ".xlsx":
        return [None]
    from albatross_sim.tables.workbooks import sheets_with_headers

    with reading(path, "utf-8"):
        return sheets_with_headers(path)


def read_table(path: Path, columns: Collection[str], *, encoding: str = "utf-8", sheet: str | None = None) -> Table:
    """Read CSV, gzipped CSV, Parquet, xlsx, or a file of Stata, SPSS or SAS.

    The header is the row that names most of `columns`, or has most words.
    Cells of text files and sheets come as text. A workbook needs `sheet` only if several sheets have the columns.
    """
    with reading(path, encoding):
        if is_parquet(path):
            return frame_table(_parquet(path).to_table().to_pandas(), str(path))
        if path.suffix.lower() == ".xlsx":
            return _read_workbook(path, columns, sheet)
        if path.suffix.lower() in STATISTICAL_SUFFIXES:
            return frame_table(read_statistical(path), str(path))
        return Delimited(path, columns, encoding).whole()


def _counted_index(schema: pa.Schema) -> dict[str, range]:
    """Pandas stores a named index that merely counts, such as ids from 1, as a note and not as a column."""
    notes = (schema.pandas_metadata or {}).get("index_columns", [])
    counted = (note for note in notes if isinstance(note, dict) and note["name"] not in (None, *schema.names))
    return {note["name"]: range(note["start"], note["stop"], note["step"]) for note in counted}


def _arrow_batches(parts: ds.Dataset, rows: int) -> Iterator[pa.RecordBatch]:
    """Arrow's own scanner would read ahead of a slow caller, and hold whole row groups."""
    for part in parts.get_fragments():
        in_name = ds.get_partition_keys(part.partition_expression)
        with pq.ParquetFile(part.path, pre_buffer=False, buffer_size=2**20) as file:
            for batch in file.iter_batches(rows, use_threads=False):
                if batch.schema != parts.schema:
                    own = dict(zip(batch.schema.names, batch.columns, strict=True))
                    columns = [
                        own[name] if name in own else pa.repeat(in_name.get(name), len(batch))
                        for name in parts.schema.names
                    ]
                    batch = pa.record_batch(columns, parts.schema.names).cast(parts.schema)
                yield batch


def _parquet_batches(path: Path, rows: int) -> Iterator[Table]:
    parts, done = _parquet(path), 0
    counted = {name: ids for name, ids in _counted_index(parts.schema).items() if len(ids) == parts.count_rows()}
    for batch in _arrow_batches(parts, rows):
        frame = batch.to_pandas(use_threads=False)
        for name, ids in counted.items():
            frame.index = pd.Index(ids[done : done + len(batch)], name=name)
        yield frame_table(frame, str(path), done + 1)
        done += len(batch)


def likely_rows(path: Path) -> int:
    """About how many rows a table has, without reading it. 0 for a format that is only read whole."""
    with reading(path, "utf-8"):
        if is_parquet(path):
            return _parquet(path).count_rows()
        return path.stat().st_size // size if (size := BYTES_IN_A_ROW.get(path.suffix.lower())) else 0


def read_batches(
    path: Path, columns: Collection[str], *, rows: int = BATCH_ROWS, encoding: str = "utf-8", sheet: str | None = None
) -> Iterator[Table]:
    """`read_table` in parts of 1 to `rows` rows, which keep their row numbers. Only text and Parquet are split."""
    with reading(path, encoding):
        if is_parquet(path):
            batches = _parquet_batches(path, rows)
        elif path.suffix.lower() in (".xlsx", *STATISTICAL_SUFFIXES):
            batches = iter([read_table(path, columns, sheet=sheet)])
        else:
            batches = Delimited(path, columns, encoding).batches(rows)
        yield from (batch for batch in batches if len(batch.frame))
