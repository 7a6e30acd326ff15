"""Ask about the columns that have two readings."""

import shlex
from collections.abc import Iterator

from daemon.formats.problems import Problem
from daemon.readers.tables.columns import is_enough
from daemon.readers.tables.recognition.survey import Doubt, Survey
from daemon.records.messages import TEXT_FIELDS

_MOST_CHOICES = 5
_NO_HEADER = (
    "not patent XML, JSON or a table with a known header; "
    "name the columns, as in --column id=HEADER --column title=HEADER"
)


def refusal(survey: Survey, where: str) -> Problem | None:
    """Return why the table cannot be read without an answer, if so."""
    found, asked = survey.columns.keys(), survey.options.columns
    if missing := [name for field, name in asked.items() if name and field not in found]:
        detail = f"the table has no column {', '.join(map(repr, missing))}, which --column names"
        return Problem(where, "unknown_columns", detail)
    doubts = [each for each in survey.doubts if each.is_pressing]
    if is_enough(found, survey.options) and not doubts:
        return None
    reason = "unknown_columns"
    if "id" in found and doubts:
        reason, cause = "ambiguous_header", "the cells do not show what every column holds"
    elif "id" in found:
        cause = "no column of text or symbols is known; name one, as in --column title=HEADER"
    elif found - {*TEXT_FIELDS, "applicants"} or any(each.concepts for each in survey.all):
        cause = "no column of ids is known; name one, as in --column id=HEADER"
    else:
        # With nothing to show that the row is a header, it may be patent text.
        return Problem(where, reason, _NO_HEADER)
    detail = "; ".join([cause, *(_question(survey, each) for each in doubts)])
    header = survey.header()
    shown = sorted({at for each in doubts for at in each.positions[:_MOST_CHOICES]})
    return Problem(
        where, reason, detail, samples=tuple((header.names[at], header.samples[at]) for at in shown)
    )


def warnings(survey: Survey) -> Iterator[str]:
    for doubt in survey.doubts:
        yield f"a column is not read: {_question(survey, doubt)}"


def _question(survey: Survey, doubt: Doubt) -> str:
    names = [" ".join(survey.names[at].split()) for at in doubt.positions[:_MOST_CHOICES]]
    flags = [f"--column {field}={shlex.quote(name)}" for name in names for field in doubt.fields]
    holder = repr(names[0]) if len(names) == 1 else f"one of {', '.join(map(repr, names))}"
    question = f"if {holder} holds {' or '.join(doubt.fields)}, add {' or '.join(flags)}"
    if doubt.fields == ("id",):
        return question + _with_text(survey)
    return f"{question}, and if not, {' '.join(f'--column {field}=' for field in doubt.fields)}"


def _with_text(survey: Survey) -> str:
    """Once a flag names the id, the cells alone no longer make a column text."""
    flags = [
        f"--column {field}={shlex.quote(each.name)}"
        for field in TEXT_FIELDS
        for each in survey.samples_of(field)
        if field not in each.concepts and field not in survey.options.columns and each.key
    ]
    return f", with {' '.join(flags)}" if flags else ""
