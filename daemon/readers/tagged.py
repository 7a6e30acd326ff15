"""The plain text of the Derwent Innovations Index: a field on each line, and ER after a record."""

from collections.abc import Iterator

from daemon.formats.files import Content
from daemon.formats.limits import MAX_RECORD_BYTES, check_text
from daemon.formats.problems import Problem
from daemon.readers.records import Record

_OF_THE_FILE = ("FN", "VR", "EF")


def tagged_records(content: Content) -> Iterator[Record | Problem]:
    """An indented line goes on with the field above it."""
    fields: dict[str, list[str]] = {}
    lines: list[str] = []
    number = first = size = 0
    while data := content.stream.readline(MAX_RECORD_BYTES + 1):
        number += 1
        size += len(data)
        content.meter.count(records=1)
        check_text(size, "record")
        line = data.decode("utf-8-sig").rstrip()
        tag = line[:2].strip()
        if tag == "ER":
            texts = {name: "\n".join(lines) for name, lines in fields.items()}
            yield Record(texts, f"{content.name}:{first}")
            fields, lines, size = {}, [], 0
        elif not tag:
            lines.append(line.strip())
        elif tag not in _OF_THE_FILE:
            first = first if fields else number
            lines = fields.setdefault(tag, [])
            lines.append(line[2:].strip())
    if fields:
        detail = "the file is cut short: its last record has no line ER"
        yield Problem(f"{content.name}:{first}", "invalid_row", detail)
