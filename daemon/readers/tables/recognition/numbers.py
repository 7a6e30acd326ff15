"""The columns of a patent's numbers, of its relatives and citations, and of its date."""

import re
from collections.abc import Sequence
from dataclasses import replace

from daemon.readers import dates
from daemon.readers.headers import Role
from daemon.readers.numbers import is_korean, publications_in
from daemon.readers.tables.recognition.contents import Sample, is_bare_number, is_publication
from daemon.readers.tables.recognition.survey import NOT_ITS_OWN, PARTIES, SYMBOLS, Survey
from daemon.records.ids import identity, names_publication
from daemon.records.messages import TEXT_FIELDS

_PUBLISHED = {"publication", "document", "grant"}
_RELATIVES = {"family", "members"}
_NO_NUMBER = NOT_ITS_OWN | PARTIES | SYMBOLS | {"elsewhere", *TEXT_FIELDS}
_is_office = re.compile("[A-Z]{2}").fullmatch
_is_kind = re.compile("[A-Z][0-9]?").fullmatch
_is_code = re.compile(r"(?=.*\d)\S{1,60}(?: \S+){0,2}").fullmatch
_is_small_number = re.compile("[0-9]{1,5}").fullmatch
_is_count = re.compile("[0-9]{1,3}").fullmatch
_is_year_or_fraction = re.compile(r"(?:19|20)[0-9]{2}|-?[0-9]+[.,][0-9]{1,2}").fullmatch
_is_integer = re.compile("-?[0-9]+").fullmatch
_has_five_digits = re.compile(r"\D{0,12}(?:[0-9]\D{0,3}){5}").match


def find_ids(survey: Survey) -> None:
    """A row takes the first of the id columns that it fills, and the others are its relatives."""
    if not survey.is_standard:
        offices = survey.find({"country"}, _NO_NUMBER | {"family"}, _is_office)
        survey.add_one("country", sorted(offices, key=lambda each: "application" in each.concepts))
        survey.add_one(
            "kind", survey.find({"kind"}, NOT_ITS_OWN | {"application", "family"}, _is_kind)
        )
    applications = _applications(survey)[:1]
    found = _said_to_be_numbers(survey)
    if not _has_sure_id(survey):
        found = _with_unnamed_numbers(survey, found)
        if found:
            survey.columns.pop("id", None)
    _add_ids(survey, found)
    if not survey.is_standard and not survey.doubts:
        survey.add("id", filter(_may_be_id, applications), lambda _: "application")
    survey.add_one("application", applications)
    if "id" not in survey.columns and not survey.doubts:
        survey.doubt(["id"], filter(_may_be_own_id, survey.unexplained({"application"})), True)
    _drop_foreign_country(survey)


def find_relatives(survey: Survey) -> None:
    found = survey.find(
        _RELATIVES, NOT_ITS_OWN | PARTIES | SYMBOLS | {"date", "country", "application"}
    )
    lists = [each for each in found if each.has_publications and "id" not in each.concepts]
    ids = [each for each in found if each not in lists and _is_family_id(each)]
    sizes = [each for each in ids if _may_be_family_size(each)]
    ids = [each for each in ids if each not in sizes]
    # An extended family may hold several inventions.
    is_narrow = any("extended" not in each.concepts for each in lists + ids)
    for field, columns in (("related", lists), ("family", ids)):
        wanted = [each for each in columns if is_narrow != ("extended" in each.concepts)]
        survey.add(field, sorted(wanted, key=lambda each: not each.texts)[:1])
    if "family" not in survey.columns:
        survey.doubt(["family"], sizes, False)


def find_citations(survey: Survey) -> None:
    if "citations" not in survey.columns:
        cited = survey.find({"cited"}, NOT_ITS_OWN - {"cited"}, is_publication)
        survey.add("citations", sorted(cited, key=lambda each: each.position))


def find_dates(survey: Survey) -> None:
    if "date" not in survey.columns:
        dated = survey.find({"date"}, NOT_ITS_OWN | {"elsewhere"}, dates.is_date)
        found = sorted((each for each in dated if each.concepts & _PUBLISHED), key=_role)
        if not found and not survey.is_standard:
            found = _dates_among_details(survey) or _only_dates(survey)
        survey.add("date", found, _role)
    if "date" not in survey.columns and not _is_asked_for(survey, "year"):
        survey.columns.pop("year", None)


def check_version(survey: Survey) -> None:
    """A firm's own "Version" may hold words, such as "draft"."""
    found = [each for each in survey.samples_of("version") if not each.may_hold(_is_integer)]
    if found and not _is_asked_for(survey, "version"):
        del survey.columns["version"]
        survey.doubt(["version"], found, False)


def _has_sure_id(survey: Survey) -> bool:
    """Among headers that are not standard, "id" may well be a database's own key."""
    if not (named := survey.columns.get("id")):
        return False
    if _is_asked_for(survey, "id") or named[0].header != "id":
        return True
    return survey.is_standard and not _only_counts_rows(survey)


def _only_counts_rows(survey: Survey) -> bool:
    """The next export would give the same small numbers to other patents."""
    beside = survey.find(
        {*_PUBLISHED, "patent", "number"}, _NO_NUMBER | _RELATIVES | {"application"}
    )
    is_small = all(each.holds(_is_small_number, 1) for each in survey.samples_of("id"))
    return is_small and any(each.has_publications for each in beside)


def _said_to_be_numbers(survey: Survey) -> list[Sample]:
    """Whole numbers come before bare ones, and a grant's after its application's."""
    found = [
        each
        for each in survey.find({*_PUBLISHED, "patent"}, _NO_NUMBER | _RELATIVES)
        if "application" not in each.concepts or "publication" in each.concepts
        if each.has_publications or ("number" in each.concepts and each.may_hold(is_bare_number))
    ]
    return sorted(found, key=lambda each: (not each.has_publications, _role(each), each.position))


def _with_unnamed_numbers(survey: Survey, said: list[Sample]) -> list[Sample]:
    """Add a column that only its cells show to hold publications, where the others fall short."""
    if said and (said[0].has_publications or "country" in survey.columns):
        return said
    shown = [each for each in survey.unexplained() if each.has_publications]
    # Beside a column of single numbers, one of lists holds citations or relatives.
    shown = [each for each in shown if each.holds(_is_single, 0.9)] or shown
    if not said and not _agree(shown):
        survey.doubt(["id"], shown, True)
        return []
    members = [each for each in survey.find(_RELATIVES, _NO_NUMBER) if each.has_publications]
    return shown[:1] + said or members[:1]


def _add_ids(survey: Survey, found: Sequence[Sample]) -> None:
    """Of several publication numbers, only the first is surely the application's."""
    first = next((each for each in found if not _role(each)), None)
    survey.add("id", found, lambda each: _role(each) or ("" if each is first else "further"))
    if any(each.holds(is_korean) for each in found):
        survey.layout = replace(survey.layout, country="KR")


def _applications(survey: Survey) -> list[Sample]:
    barred = _NO_NUMBER | {"date", "publication", "family"}
    found = survey.find({"application"}, barred, _has_five_digits)
    return [
        each
        for each in found
        if each.texts and ("number" in each.concepts or each.key == "application")
    ]


def _may_be_id(applications: Sample) -> bool:
    """In these offices, an application's number may be another patent's publication number."""
    texts = applications.texts
    return not any(
        text.startswith(("US", "JP", "KR")) and names_publication(text) for text in texts
    )


def _may_be_own_id(sample: Sample) -> bool:
    is_code = sample.holds(lambda text: " " not in text) and not sample.holds(_is_year_or_fraction)
    return is_code and sample.is_unique


def _drop_foreign_country(survey: Survey) -> None:
    """Beside a firm's own references, a country is no part of the id."""
    ids = survey.columns.get("id")
    are_own = not ids or _is_asked_for(survey, "id") or ids[0].header == "id"
    if are_own and not _is_asked_for(survey, "country") and "kind" not in survey.columns:
        survey.columns.pop("country", None)


def _dates_among_details(survey: Survey) -> list[Sample]:
    """Orbit and Derwent put its date behind each publication."""
    listed = survey.samples_of("id") + survey.samples_of("related")
    return [each for each in listed if each.holds(dates.date_within)][:1]


def _only_dates(survey: Survey) -> list[Sample]:
    """A table's only column of dates is the publication's, unless its header says otherwise."""
    found = [each for each in survey.free if each.holds(_is_written_date)]
    return found if len(found) == 1 and found[0].concepts <= {"date"} else []


def _role(sample: Sample) -> Role:
    return "grant" if "grant" in sample.concepts or sample.concepts == {"patent", "number"} else ""


def _is_asked_for(survey: Survey, field: str) -> bool:
    return field in survey.options.columns or field in survey.options.own_schemes


def _agree(samples: Sequence[Sample]) -> bool:
    firsts = {
        tuple(identity(id) for text in each.texts for id, _ in publications_in(text)[:1])
        for each in samples
    }
    return len(firsts) <= 1


def _is_single(text: str) -> bool:
    return len(publications_in(text)) == 1


def _is_family_id(sample: Sample) -> bool:
    if sample.name == "family" or sample.key == "familyid":
        return True
    is_said = sample.concepts & {"id", "number"} or sample.key == "family"
    return bool(is_said) and "members" not in sample.concepts and sample.holds(_is_code)


def _may_be_family_size(sample: Sample) -> bool:
    return sample.key == "family" != sample.name and sample.holds(_is_count, 1)


def _is_written_date(text: str) -> bool:
    return not text.isdigit() and len(text) >= 8 and dates.is_date(text)
