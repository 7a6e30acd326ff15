"""The columns of text and of names."""

from daemon.readers.tables.recognition.contents import is_words
from daemon.readers.tables.recognition.survey import NOT_ITS_OWN, PARTIES, SYMBOLS, Survey
from daemon.records.messages import TEXT_FIELDS

_SHORTEST_TEXT = 15
_NO_NAME = NOT_ITS_OWN | SYMBOLS | {"country", "date", "id", "number"}


def find_by_header(survey: Survey) -> None:
    """A section takes every such column, since each may be in another language."""
    for section in TEXT_FIELDS:
        barred = (
            NOT_ITS_OWN | PARTIES | SYMBOLS | {*TEXT_FIELDS, "date", "id", "country"} - {section}
        )
        found = survey.find({section}, barred, is_words)
        if section == "abstract" and not found and section not in survey.columns:
            found = survey.find({"summary"}, barred, is_words)
        if section != "title":
            found = [each for each in found if not each.texts or each.mean_length > _SHORTEST_TEXT]
        # The first claim is only a part, and Derwent's text is rewritten.
        survey.add(
            section, sorted(found, key=lambda each: len(each.concepts & {"main", "derwent"}))
        )
    applicants = survey.find({"applicant"}, _NO_NAME, _is_name) + survey.find(
        {"owner"}, _NO_NAME, _is_name
    )
    survey.add_one("applicants", sorted(applicants, key=lambda each: "main" in each.concepts))
    survey.add_one("inventors", survey.find({"inventor"}, _NO_NAME | {"owner"}, _is_name))


def find_by_cells(survey: Survey) -> None:
    """Where headers name some text, another column of prose is as likely someone's remark."""
    free = survey.unexplained()
    had_text = _has_text(survey)
    # A table of labels may have remarks, which must not replace a patent's text.
    if survey.is_standard and not had_text:
        if "id" in survey.options.columns:
            for field in TEXT_FIELDS:
                survey.doubt([field], (each for each in free if each.seems == field), False)
        return
    for field in TEXT_FIELDS:
        if field not in survey.columns:
            found = [each for each in free if each.seems == field]
            is_sure = not survey.is_standard and (not had_text or field == "title")
            if len(found) == 1 and is_sure:
                survey.add(field, found)
            else:
                survey.doubt([field], found, not had_text)
    if not had_text and len(firms := [each for each in free if each.seems == "applicants"]) == 1:
        survey.add_one("applicants", firms)
    if not _has_text(survey):
        survey.doubt(
            ["title"], (each for each in free if each.seems == "words" and each.is_varied), True
        )


def _has_text(survey: Survey) -> bool:
    return not survey.columns.keys().isdisjoint(TEXT_FIELDS)


def _is_name(text: str) -> bool:
    return is_words(text) or (len(text) == 3 and text.isalpha())
