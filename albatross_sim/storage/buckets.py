"""Sorting rows into buckets on disk, so that a table too big for memory can be handled a bucket at a time."""

import shutil
import tempfile
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

BUFFER_BYTES = 16_000_000


class Partition:
    """Rows in `buckets` numbered buckets. Use it in a `with` block, whose end deletes its files.

    Rows wait in memory until there are `buffer_bytes` of them, so a small table never touches the disk.
    The files go in a new hidden folder inside `parent`, or else in the system's temporary folder.
    """

    def __init__(self, buckets: int, parent: Path | None = None, buffer_bytes: int = BUFFER_BYTES) -> None:
        self.buckets = buckets
        self._parent, self._buffer_bytes = parent, buffer_bytes
        self._folder: Path | None = None
        self._schema = pa.schema([])
        self._waiting: list[tuple[pa.Table, np.ndarray]] = []
        self._waiting_bytes = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._waiting = []
        if self._folder is not None:
            shutil.rmtree(self._folder, ignore_errors=True)

    def append(self, rows: pd.DataFrame | pa.Table, bucket: np.ndarray) -> None:
        """Put each row in its bucket. A DataFrame's index is not kept."""
        table = rows if isinstance(rows, pa.Table) else pa.Table.from_pandas(rows, preserve_index=False)
        if len(bucket) != len(table) or ((bucket < 0) | (bucket >= self.buckets)).any():
            raise ValueError(f"Each row needs one bucket from 0 to {self.buckets - 1}.")
        self._schema = pa.unify_schemas([self._schema or table.schema, table.schema], promote_options="permissive")
        # NumPy sorts small integers by radix, in linear time.
        self._waiting.append((table, bucket.astype(np.min_scalar_type(self.buckets))))
        self._waiting_bytes += table.nbytes
        if self._waiting_bytes > self._buffer_bytes:
            self.flush()

    def flush(self) -> None:
        """Move the waiting rows to disk."""
        if not self._waiting:
            return
        if self._folder is None:
            self._folder = Path(tempfile.mkdtemp(prefix=".albatross-buckets-", dir=self._parent))
        tables, buckets = zip(*self._waiting, strict=True)
        bucket = np.concatenate(buckets)
        table = _joined(list(tables))
        if (bucket[1:] < bucket[:-1]).any():
            table = table.take(np.argsort(bucket, kind="stable"))
        self._waiting, self._waiting_bytes = [], 0
        sizes = np.bincount(bucket)
        starts = np.cumsum(sizes) - sizes
        # Each piece is a whole Arrow stream, so no file stays open however many buckets there are.
        for number in np.flatnonzero(sizes):
            with (self._folder / str(number)).open("ab") as file, pa.ipc.new_stream(file, table.schema) as stream:
                stream.write_table(table.slice(starts[number], sizes[number]))

    def read(self, bucket: int) -> pa.Table:
        """One bucket's rows in the order in which they came, with every column that any bucket has."""
        pieces = [pa.Table.from_batches([], self._schema)]
        if self._folder is not None and (path := self._folder / str(bucket)).exists():
            with pa.OSFile(str(path)) as file:
                while file.tell() < file.size():
                    pieces.append(pa.ipc.open_stream(file).read_all())
        return _joined(pieces + [table.filter(buckets == bucket) for table, buckets in self._waiting])


def _joined(tables: list[pa.Table]) -> pa.Table:
    """A column may be empty, or of whole numbers, in one piece and not in the next."""
    return pa.concat_tables(tables, promote_options="permissive")
