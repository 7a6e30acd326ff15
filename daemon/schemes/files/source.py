"""A scheme's file as bytes, rows or XML, with errors that name the file and the line."""

import csv
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple, cast

from lxml import etree

from daemon.runtime.errors import SettingsError
from daemon.schemes.spelling import SymbolError

MAX_FILE_BYTES = 256 * 2**20
_READ_IN_ARCHIVES = (".txt", ".tsv", ".csv", ".jsonl", ".xml")

Element = etree._Element
Rows = Iterator[tuple[int, list[str]]]


class Source(NamedTuple):
    name: str
    data: bytes

    @classmethod
    def read(cls, path: Path) -> "Source":
        try:
            with path.open("rb") as file:
                source = cls(str(path), file.read(MAX_FILE_BYTES + 1))
        except OSError as error:
            raise SettingsError(f"{path}: {error.strerror}") from None
        source._check_size(len(source.data))
        return source

    def error(self, line: int | None, cause: object) -> SettingsError:
        return SettingsError(f"{self.name}{f', line {line}' if line else ''}: {cause}")

    @contextmanager
    def at(self, line: int | None) -> Iterator[None]:
        """Give a misspelled symbol its place."""
        try:
            yield
        except SymbolError as error:
            raise self.error(line, error) from None

    def unzipped(self) -> Iterator["Source"]:
        """Yield a zip's files, or else this file."""
        if not self.data.startswith(b"PK\x03\x04"):
            yield self
            return
        try:
            with zipfile.ZipFile(io.BytesIO(self.data)) as archive:
                if "[Content_Types].xml" in archive.namelist():
                    raise self.error(None, "a workbook; save it as CSV in UTF-8")
                members = [each for each in archive.infolist() if _is_read(each.filename)]
                self._check_size(sum(member.file_size for member in members))
                for member in members:
                    yield Source(f"{self.name}/{member.filename}", archive.read(member))
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            raise self.error(None, "the zip is damaged, cut short or encrypted") from None

    def starts_with(self, *marks: bytes) -> bool:
        return self.data[:1000].removeprefix(b"\xef\xbb\xbf").lstrip().startswith(marks)

    def text(self) -> str:
        try:
            return self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self.error(line, "not UTF-8; save it as UTF-8") from None

    def rows(self, *, quoted_tabs: bool = True, delimiters: str = "\t,;") -> Rows:
        """Yield each row that is not blank with its line. The first line shows the delimiter."""
        text = self.text()
        first = text[:10_000].lstrip("\r\n").replace("\r", "\n").partition("\n")[0]
        delimiter = next((each for each in delimiters if each in first), None)
        delimiter = delimiter or ("\t" if "\t" in text else ",")
        reader = csv.reader(
            io.StringIO(text, newline=""),
            delimiter=delimiter,
            quoting=csv.QUOTE_MINIMAL if quoted_tabs or delimiter != "\t" else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        line = 1
        try:
            for row in reader:
                if any(cells := [cell.strip() for cell in row]):
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise self.error(line, f"{error}; check the quotation marks") from None

    def xml(self) -> Element:
        """Return the root, without namespaces. Nothing outside the file is loaded."""
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            root = etree.fromstring(self.data, parser)
        except etree.XMLSyntaxError as error:
            raise self.error(error.lineno, f"not well-formed XML: {error.msg}") from None
        for element in root.iter(etree.Element):
            element.tag = element.tag.rpartition("}")[2]
        return root

    def _check_size(self, size: int) -> None:
        if size > MAX_FILE_BYTES:
            raise self.error(None, f"holds more than {MAX_FILE_BYTES // 2**20} MiB")


def line_of(element: Element) -> int | None:
    return cast(int | None, element.sourceline)


def _is_read(member: str) -> bool:
    path = PurePosixPath(member)
    return path.suffix.lower() in _READ_IN_ARCHIVES and not path.name.startswith(".")
