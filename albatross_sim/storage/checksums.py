"""Checksums, by which a file that was written is told from one that has since been damaged, edited or replaced."""

import zlib
from collections.abc import Iterable
from functools import partial
from pathlib import Path

BYTES_AT_A_TIME = 2**22


def checksum(pieces: Iterable[bytes]) -> str:
    length = crc = 0
    for piece in pieces:
        length, crc = length + len(piece), zlib.crc32(piece, crc)
    return f"{length}:{crc:08x}"


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return checksum(iter(partial(file.read, BYTES_AT_A_TIME), b""))
