"""The columns of the offices' symbols."""

import re

from daemon.readers.headers import Role
from daemon.readers.tables.recognition import contents
from daemon.readers.tables.recognition.contents import Sample
from daemon.readers.tables.recognition.survey import NOT_ITS_OWN, Survey
from daemon.schemes import OFFICIAL

_ALIKE = ("ipc", "cpc")
_COMPARED_CHARACTERS = 12
_is_theme = re.compile("[0-9][A-Z][0-9]{3}").match


def find_by_header(survey: Survey) -> None:
    for scheme in OFFICIAL:
        test = contents.is_term if scheme == "fterm" else contents.is_symbol
        barred = NOT_ITS_OWN | (OFFICIAL.keys() - {scheme}) | {"date", "title", "description"}
        _add(survey, scheme, survey.find({scheme}, barred, test))
    survey.add_one("themes", survey.find({"theme"}, NOT_ITS_OWN, _is_theme))


def find_by_cells(survey: Survey) -> None:
    """A header such as "IPC/CPC" leaves the scheme as open as one that names none."""
    free = survey.unexplained() + [each for each in survey.free if each.concepts >= {*_ALIKE}]
    survey.add_one("fterm", (each for each in free if each.holds(contents.is_term)))
    found = [each for each in free if each.holds(contents.is_symbol)]
    # A few main symbols may not show the scheme that the rest of them do.
    parts = [each for each in found if _role(each)]
    groups = [[each, *parts] for each in found if not _role(each)] or [parts]
    for group in filter(None, groups):
        scheme = contents.scheme_shown(group)
        if scheme and scheme not in survey.columns:
            _add(survey, scheme, group)
        elif not scheme and not _repeats_symbols(survey, group[0]):
            has_labels = not survey.columns.keys().isdisjoint(survey.options.schemes)
            missing = (each for each in _ALIKE if each not in survey.columns)
            survey.doubt(missing, group[:1], not has_labels)


def _add(survey: Survey, scheme: str, found: list[Sample]) -> None:
    """Add the columns of whole sets, best first, and the main and further symbols of the best."""
    named = survey.samples_of(scheme)
    if any(each.holds(contents.is_deep_symbol) for each in found + named):
        # Columns of cut symbols stand beside the full ones.
        found = [each for each in found if each.holds(contents.is_deep_symbol)]
    if not found:
        return
    found.sort(key=lambda each: (not each.texts, len(_edition(each))))
    best = next((each for each in named + found if each.texts and not _role(each)), found[0])
    parts = [each for each in found if _role(each) and _edition(each) == _edition(best)]
    whole = [] if any(each.texts for each in named) else [each for each in found if not _role(each)]
    survey.add(scheme, sorted(parts, key=lambda each: each.mean_length) + whole, _role)


def _role(sample: Sample) -> Role:
    if "main" in sample.concepts:
        return "main"
    return "further" if "further" in sample.concepts else ""


def _edition(sample: Sample) -> frozenset[str]:
    """Derwent's own symbols are a whole family's, and the original ones may be outdated."""
    return sample.concepts & {"original", "derwent"}


def _repeats_symbols(survey: Survey, sample: Sample) -> bool:
    read = (each for scheme in OFFICIAL for each in survey.samples_of(scheme))
    written = "".join(text for each in read for text in each.texts).replace(" ", "")
    return sample.holds(lambda text: text.replace(" ", "")[:_COMPARED_CHARACTERS] in written)
