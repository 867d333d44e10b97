"""Open Matrix files: HDF5 with square matrices under /data and zone numbers under /lookup."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from albatross_sim.errors import InputError

# Tools that take the first lookup by name get the integers.
NUMBER_LOOKUP, ZONE_LOOKUP = "zone", "zone_id"
CELLS_IN_A_CHUNK = 2**15


def own_numbers(zone_ids: Sequence[str]) -> np.ndarray | None:
    """The ids as 32-bit integers, if each is one and no two are then the same."""
    numbers = [int(zone) for zone in zone_ids if re.fullmatch("[0-9]{1,18}", zone)]
    fits = len(set(numbers)) == len(zone_ids) and max(numbers) <= np.iinfo(np.int32).max
    return np.array(numbers, np.int32) if fits else None


def _zone_lookups(zone_ids: Sequence[str]) -> dict[str, np.ndarray]:
    """Some tools take only integers, or only one lookup, so text is added only where the numbers do not spell it."""
    numbers = own_numbers(zone_ids)
    lookups = {NUMBER_LOOKUP: np.arange(1, len(zone_ids) + 1, dtype=np.int32) if numbers is None else numbers}
    if lookups[NUMBER_LOOKUP].astype(str).tolist() != list(zone_ids):
        lookups[ZONE_LOOKUP] = np.array([zone.encode() for zone in zone_ids])
    return lookups


def write_omx(
    path: Path,
    zone_ids: Sequence[str],
    matrices: Iterable[tuple[str, np.ndarray]],
    attributes: Mapping[str, str] = {},
    *,
    compress: bool = True,
) -> None:
    """Write one matrix at a time."""
    with h5py.File(path, "w") as file:
        file.attrs["OMX_VERSION"], file.attrs["SHAPE"] = np.bytes_("0.2"), np.full(2, len(zone_ids), np.int32)
        file.attrs.update({name: np.bytes_(text.encode()) for name, text in attributes.items()})
        data = file.create_group("data")
        file.create_group("lookup").update(_zone_lookups(zone_ids))
        # OMX requires chunks, and most tools read a row at a time.
        chunk = (min(max(CELLS_IN_A_CHUNK // len(zone_ids), 1), len(zone_ids)), len(zone_ids))
        packing = {"compression": "gzip", "compression_opts": 1, "shuffle": True} if compress else {}
        for name, matrix in matrices:
            data.create_dataset(name, data=matrix, chunks=chunk, **packing)


@dataclass(frozen=True)
class OmxFile:
    path: Path
    file: h5py.File

    @property
    def names(self) -> list[str]:
        return list(self.file["data"])

    def attribute(self, name: str) -> str:
        return _text(bytes(self.file.attrs.get(name, b"")))

    def size(self, name: str) -> int:
        """The number of zones, known without reading the matrix."""
        matrix = self.file["data"][name]
        shape: tuple[int, ...] = getattr(matrix, "shape", ())
        if len(shape) != 2 or shape[0] != shape[1] or matrix.dtype.kind not in "fiub":
            raise InputError(f"{self.path}: {name} is not a square matrix of numbers. Name another.")
        return int(shape[0])

    def lookups(self, size: int) -> dict[str, list[str]]:
        """Those that have a zone id for each row."""
        stored = (item for item in self.file.get("lookup", {}).items() if getattr(item[1], "shape", ()) == (size,))
        return {name: [_text(value) for value in lookup[:].tolist()] for name, lookup in stored}

    def matrix(self, name: str) -> np.ndarray:
        return self.file["data"][name].astype(np.float32)[:]


def _text(value: bytes | float) -> str:
    return value.decode(errors="replace").strip() if isinstance(value, bytes) else f"{value:.0f}"


@contextmanager
def open_omx(path: Path) -> Iterator[OmxFile]:
    try:
        with h5py.File(path, "r") as file:
            if not isinstance(file.get("data"), h5py.Group):
                raise InputError(f"{path} is HDF5 with no /data group, so it is not OMX. Export it as OMX.")
            yield OmxFile(path, file)
    except OSError as error:
        raise InputError(f"{path} is not an OMX file, or is damaged ({error}). Export it again.") from error
