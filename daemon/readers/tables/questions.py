"""Ask about the columns that have two readings."""

import shlex
from collections.abc import Iterator

from daemon.formats.problems import Problem
from daemon.readers.headers import Header
from daemon.readers.records import ReadOptions
from daemon.readers.tables.columns import is_enough
from daemon.readers.tables.recognition import Doubt, Reading
from daemon.readers.tables.vocabulary import concepts_in
from daemon.records.messages import TEXT_FIELDS

_MOST_CHOICES = 5


def refusal(reading: Reading, where: str, options: ReadOptions) -> Problem | None:
    """Return why the table cannot be read without an answer, if so."""
    header, found = reading.header, reading.header.columns.keys()
    if missing := [name for field, name in options.columns.items() if name and field not in found]:
        detail = f"the table has no column {', '.join(map(repr, missing))}, which --column names"
        return Problem(where, "unknown_columns", detail)
    has_labels = not found.isdisjoint(options.schemes)
    doubts = [
        each for each in reading.doubts if not (has_labels and each.fields[0] in options.schemes)
    ]
    if reading.is_standard or (is_enough(found, options) and not doubts):
        return None
    reason = "unknown_columns"
    if "id" in found and doubts:
        reason, cause = "ambiguous_header", "the cells do not show what every column holds"
    elif "id" in found:
        cause = "no column of text or symbols is known; name one, as in --column title=HEADER"
    elif any(column.is_named for each in header.columns.values() for column in each) or _says_much(
        header
    ):
        cause = "no column of ids is known; name one, as in --column id=HEADER"
    else:
        # With nothing to show that the row is a header, it may be patent text.
        cause = "not patent XML, JSON or a table with a known header"
        return Problem(
            where,
            reason,
            f"{cause}; name the columns, as in --column id=HEADER --column title=HEADER",
        )
    detail = "; ".join([cause, *(_question(header, each) for each in doubts)])
    shown = sorted({at for each in doubts for at in each.positions[:_MOST_CHOICES]})
    samples = tuple((header.names[at], header.samples[at]) for at in shown)
    return Problem(where, reason, detail, samples=samples)


def warnings(reading: Reading) -> Iterator[str]:
    for doubt in reading.doubts:
        yield f"a column is not read: {_question(reading.header, doubt)}"


def _says_much(header: Header) -> bool:
    fields = header.columns.keys() - {*TEXT_FIELDS, "applicants"}
    return bool(fields) or any(concepts_in(name) for name in header.names)


def _question(header: Header, doubt: Doubt) -> str:
    names = [" ".join(header.names[at].split()) for at in doubt.positions[:_MOST_CHOICES]]
    flags = [f"--column {field}={shlex.quote(name)}" for name in names for field in doubt.fields]
    holder = repr(names[0]) if len(names) == 1 else f"one of {', '.join(map(repr, names))}"
    question = f"if {holder} holds {' or '.join(doubt.fields)}, add {' or '.join(flags)}"
    if doubt.fields == ("id",):
        return question
    return f"{question}, and if not, {' '.join(f'--column {field}=' for field in doubt.fields)}"
