"""Patents and labels from the files that offices and search sites hand out."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from daemon.formats.files import STDIN
from daemon.formats.problems import Problem
from daemon.readers.files import files_in, read_file
from daemon.readers.headers import Header
from daemon.readers.options import check_options, options_for
from daemon.readers.records import ReadOptions, Record, Row
from daemon.readers.tables.columns import fields
from daemon.readers.versions import merge_versions
from daemon.runtime.errors import SettingsError

__all__ = [
    "Header",
    "Problem",
    "ReadOptions",
    "Record",
    "Row",
    "fields",
    "options_for",
    "read",
    "total_bytes",
]

_DEFAULTS = ReadOptions()


def read(
    paths: Sequence[Path],
    options: ReadOptions = _DEFAULTS,
    advance: Callable[[int], None] | None = None,
) -> Iterator[Record | Problem]:
    """Stream the records of files, folders and archives; `-` is standard input.

    `advance` is told of each further stretch of bytes consumed on disk. A missing path or a
    bad option raises here, before anything is read.
    """
    _check(paths, options)
    return _read(paths, options, advance or (lambda _: None))


def total_bytes(paths: Sequence[Path]) -> int | None:
    """Return the sum that `advance` will reach, or None if an input is a pipe."""
    if any(path == STDIN or not (path.is_file() or path.is_dir()) for path in paths):
        return None
    files = (file for path in paths for file in files_in(path))
    return sum(file.stat().st_size for file in files if isinstance(file, Path) and file.is_file())


def _read(
    paths: Sequence[Path], options: ReadOptions, advance: Callable[[int], None]
) -> Iterator[Record | Problem]:
    for path in paths:
        items = (
            item
            for file in files_in(path)
            for item in (read_file(file, options, advance) if isinstance(file, Path) else [file])
        )
        yield from merge_versions(items, options.languages)


def _check(paths: Sequence[Path], options: ReadOptions) -> None:
    for path in paths:
        try:
            if path != STDIN:
                path.stat()
        except OSError as error:
            raise SettingsError(f"{str(path)!r}: {error.strerror}") from None
    check_options(options)
