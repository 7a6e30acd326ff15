"""Recognise columns by what they hold, with their headers as further evidence."""

from collections.abc import Sequence

from daemon.readers.records import ReadOptions
from daemon.readers.tables.recognition import numbers, symbols, words
from daemon.readers.tables.recognition.survey import Survey


def recognise(
    names: Sequence[str], rows: Sequence[Sequence[object]], options: ReadOptions
) -> Survey:
    """`rows` are the first ones under the header. Cells alone decide only what headers leave."""
    survey = Survey(names, rows, options)
    numbers.find_ids(survey)
    numbers.find_relatives(survey)
    symbols.find_by_header(survey)
    words.find_by_header(survey)
    numbers.find_citations(survey)
    numbers.find_dates(survey)
    numbers.check_version(survey)
    symbols.find_by_cells(survey)
    words.find_by_cells(survey)
    return survey
