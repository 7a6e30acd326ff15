"""Walk folders, leave out what is no patent, and hand each file to the reader of its format."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from daemon.formats.files import STDIN, Content, Unpacker, is_system_file
from daemon.formats.kinds import Format
from daemon.formats.problems import Problem
from daemon.readers.json_files import read_json
from daemon.readers.records import ReadOptions
from daemon.readers.tables import read_sheets
from daemon.readers.tables.objects import read_objects
from daemon.readers.tagged import tagged_records
from daemon.readers.versions import Item

# What offices ship beside each document: drawings, chemistry, sequences, schemas, style sheets.
_COMPANION_SUFFIXES = (
    ".tif", ".tiff", ".jpg", ".jpeg", ".png", ".gif", ".cdx", ".mol", ".nb", ".pos",
    ".app", ".dtd", ".ent", ".mod", ".xsd", ".xsl", ".xslt", ".css", ".js",
)  # fmt: skip
# A package of the JPO has its indexes beside the folder DOCUMENT, and in each gazette's folder.
_JPO_INDEX = re.compile(r"[A-Z_]+\.(?:csv|txt|CSV|TXT)")
_JPO_CONTENTS = re.compile(r"CONTENTS[0-9]*\.(?:csv|CSV)")


def files_in(path: Path) -> Iterator[Path | Problem]:
    """Yield `path`, or the files under it in the order of their names."""
    if path == STDIN or not path.is_dir():
        yield path
        return
    empty = True
    for file in _walk(path, frozenset()):
        empty = False
        yield file
    if empty:
        yield Problem(str(path), "no_files", "the folder holds no patent file")


def read_file(path: Path, options: ReadOptions, advance: Callable[[int], None]) -> Iterator[Item]:
    unpacker = Unpacker(partial(_read, options=options), _without_companions, options.encoding)
    return unpacker.file(path, advance)


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path | Problem]:
    try:
        # A link may lead back to a folder above.
        if (real := folder.resolve()) in above:
            return
        names = os.listdir(folder)  # noqa: PTH208 (names are far smaller than paths)
        for name in _without_companions([name for name in names if not is_system_file(name)]):
            path = folder / name
            if path.is_dir():
                yield from _walk(path, above | {real})
            elif path.is_file():
                yield path
            else:
                yield Problem(str(path), "unreadable", "a broken link, or not a regular file")
    except OSError as error:
        yield Problem(str(folder), "unreadable", error.strerror or "cannot be listed")


def _without_companions(paths: Sequence[str]) -> Iterator[str]:
    with_xml = {path.rpartition("/")[0] for path in paths if path.lower().endswith(".xml")}
    marked = (f"/{path}/".partition("/DOCUMENT/") for path in paths)
    packages = {folder[1:] for folder, mark, _ in marked if mark}
    for path in sorted(paths):
        folder, _, name = path.rpartition("/")
        if not (
            name.lower().endswith(_COMPANION_SUFFIXES)
            or (folder in with_xml and name.lower().endswith(".pdf"))
            or (folder in packages and _JPO_INDEX.fullmatch(name))
            or _JPO_CONTENTS.fullmatch(name)
        ):
            yield path


def _read(content: Content, options: ReadOptions) -> Iterator[Item]:
    if content.format is Format.XML:
        from daemon.readers.xml_files import read_xml

        return read_xml(content, options)
    if content.format is Format.PARQUET:
        from daemon.readers.parquet import read_parquet

        return read_parquet(content, options)
    if content.format in (Format.JSON_LINES, Format.JSON_VALUES):
        return read_json(content, options)
    if content.format is Format.TAGGED:
        return read_objects(tagged_records(content), options, content.meter)
    return read_sheets(content, options)
