"""Patents and labels from the files that offices and search sites hand out."""

import gzip
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from daemon.errors import Rejected, SettingsError
from daemon.messages import decode
from daemon.readers.records import Problem, ReadOptions, Record

__all__ = ["Problem", "ReadOptions", "Record", "read", "total_bytes"]


def read(
    paths: Sequence[Path],
    options: ReadOptions = ReadOptions(),  # noqa: B008
    advance: Callable[[int], None] | None = None,
) -> Iterator[Record | Problem]:
    """Stream the records in `paths`; `-` is standard input."""
    for path in paths:
        if str(path) != "-" and not path.exists():
            raise SettingsError(f"{path}: no such file or folder")
    return (item for path in paths for item in _lines(path, advance))


def total_bytes(paths: Sequence[Path]) -> int | None:
    """Return the size on disk, or None where it cannot be known."""
    return sum(path.stat().st_size for path in paths) if all(map(Path.is_file, paths)) else None


def _lines(path: Path, advance: Callable[[int], None] | None) -> Iterator[Record | Problem]:
    opener = gzip.open if path.suffix == ".gz" else open
    with sys.stdin.buffer if str(path) == "-" else opener(path, "rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield Record(decode(line), f"{path}:{number}")
            except Rejected as error:
                yield Problem(f"{path}:{number}", error.reason, error.detail, line)
    if advance and path.is_file():
        advance(path.stat().st_size)
