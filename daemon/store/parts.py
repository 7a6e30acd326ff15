"""One file of a snapshot: a JSON header, then raw arrays, under one checksum."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import xxhash

State = Mapping[str, Any]
_LENGTH_BYTES = 8
_READ_BYTES = 2**20
_SYNC_BYTES = 2**22


class CorruptSnapshot(Exception):
    """A snapshot file is not what was written."""


def checksum(state: State) -> str:
    """Return the checksum that `write` would, without a file."""
    digest = xxhash.xxh3_128()
    for chunk in _chunks(state):
        digest.update(chunk)
    return digest.hexdigest()


def write(path: Path, state: State, *, gently: bool = False) -> str:
    """Written `gently`, a file reaches the disk in pieces, so no commit queues behind it all."""
    digest = xxhash.xxh3_128()
    # An existing file may be hard-linked into a snapshot, so it is never written over.
    path.unlink(missing_ok=True)
    with path.open("wb") as file:
        for chunk in _chunks(state):
            for start in range(0, len(chunk), _SYNC_BYTES):
                piece = chunk[start : start + _SYNC_BYTES]
                digest.update(piece)
                file.write(piece)
                if gently and len(piece) == _SYNC_BYTES:
                    os.fdatasync(file.fileno())
    return digest.hexdigest()


def check(path: Path, expected: str) -> None:
    digest = xxhash.xxh3_128()
    if not path.is_file():
        raise CorruptSnapshot(f"{path} is missing")
    with path.open("rb") as file:
        while chunk := file.read(_READ_BYTES):
            digest.update(chunk)
    if digest.hexdigest() != expected:
        raise CorruptSnapshot(f"{path} fails its checksum")


def read(path: Path, expected: str) -> dict[str, Any]:
    # Checked first, so that a damaged header cannot ask for a huge array.
    check(path, expected)
    with path.open("rb") as file:
        header = orjson.loads(file.read(int.from_bytes(file.read(_LENGTH_BYTES), "little")))
        state: dict[str, Any] = header["values"]
        for name, (dtype, shape) in header["arrays"].items():
            state[name] = np.empty(shape, dtype)
            file.readinto(_bytes_of(state[name]))
    return state


def _chunks(state: State) -> Iterator[bytes | memoryview]:
    arrays = {name: state[name] for name in sorted(state) if isinstance(state[name], np.ndarray)}
    header = orjson.dumps(
        {
            "values": {name: value for name, value in state.items() if name not in arrays},
            "arrays": {name: [array.dtype.str, array.shape] for name, array in arrays.items()},
        },
        option=orjson.OPT_SORT_KEYS,
    )
    yield len(header).to_bytes(_LENGTH_BYTES, "little")
    yield header
    for array in arrays.values():
        yield _bytes_of(np.ascontiguousarray(array))


def _bytes_of(array: np.ndarray) -> memoryview:
    return array.reshape(-1).view(np.uint8).data
