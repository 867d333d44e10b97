"""Open Matrix files: HDF5 with square matrices under /data and zone numbers under /lookup."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from albatross_sim.errors import InputError

ZONE_LOOKUP = "zone_id"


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
        file.create_group("lookup")[ZONE_LOOKUP] = np.array([zone.encode() for zone in zone_ids])
        packing = {"compression": "gzip", "compression_opts": 1, "shuffle": True} if compress else {}
        for name, matrix in matrices:
            data.create_dataset(name, data=matrix, chunks=True, **packing)


@dataclass(frozen=True)
class OmxFile:
    path: Path
    file: h5py.File

    @property
    def names(self) -> list[str]:
        return list(self.file["data"])

    def size(self, name: str) -> int:
        """The number of zones, known without reading the matrix."""
        matrix = self.file["data"][name]
        shape = getattr(matrix, "shape", ())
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
