"""The numbers of a row: its id, and those that tie it to its relatives."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from daemon.readers.headers import Column, Layout
from daemon.readers.numbers import (
    Number,
    application_in,
    completed,
    publication_in,
    publications_in,
    without_branch,
)
from daemon.records.ids import family_key, identity, names_publication
from daemon.records.messages import MAX_RELATED

Filled = Sequence[tuple[Column, str]]
"""The columns of one field that a row fills, best first, each with its text."""

_GRANT_KINDS = ("B", "C", "Y", "E", "S")
_OTHER_KINDS = ("U", "Y", "S")
_DETAILS = re.compile(r"(?<=\S)  +(?:[A-Z][0-9]? +)?[0-9]{4}-[0-9]{2}-[0-9]{2} .*", re.DOTALL)
_KIND = re.compile("[A-Z][0-9]?")
_SEVERAL = re.compile(r"[;|\n]|, ?(?=[A-Z]{2})|(?<=[0-9A-Z]) (?=[A-Z]{2}[0-9])")
# These number their families themselves, in the same range as the EPO does.
_FAMILY_KEEPER = re.compile("questel|fampat|inpadoc|dwpi|derwent|wips|patbase|patsnap|^fan(?:id)?$")
_LIKE_THE_EPOS = re.compile("[0-9]{1,9}")


def id_column(ids: Filled, kind: str) -> tuple[Column, str]:
    """Some sites give a grant both of its numbers, and only the kind says which the row is."""
    if kind.startswith(_GRANT_KINDS) and not ids[0][0].is_named:
        return next((each for each in ids if each[0].role == "grant"), ids[0])
    return ids[0]


def number_of(column: Column, written: str, country: str, kind: str, layout: Layout) -> Number:
    if column.role == "application" and country and written[0].isdigit():
        # Offices use the same serials, and DE9901234 would be another patent's publication.
        return Number(f"{country} application {written}", "")
    if layout.is_verbatim or column.role == "application":
        return Number(written, "")
    # Patentscope's own ids are publication numbers only for its own office.
    if column.is_named and column.header == layout.own_ids and not written.startswith("WO"):
        return Number(written, "")
    if column.role == "grant" and "KR" in (country or layout.country, written[:2]):
        written = without_branch(written)
    number = publication_in(written, country or layout.country, kind)
    if not number and _SEVERAL.search(written):
        number = next(iter(publications_in(written)), None)
    id, kind = number or (_DETAILS.sub("", written), kind)
    return Number(id if column.is_named else completed(id), kind if _KIND.fullmatch(kind) else "")


def relatives_of(number: Number, own: str, filled: Mapping[str, Filled]) -> dict[str, Any]:
    """Return `family`, `application` and `related`. `own` is the cell that gave the id."""
    fields: dict[str, Any] = {}
    for column, written in filled.get("family", ())[:1]:
        key, keeper = family_key(written), _FAMILY_KEEPER.search(column.header)
        if keeper and _LIKE_THE_EPOS.fullmatch(key):
            key = f"{keeper[0].replace('fanid', 'fan')}:{key}"
        fields["family"] = key
    for _, written in filled.get("application", ())[:1]:
        is_the_id = number.id.endswith(f" application {written}")
        written = number.id.replace(" application ", "") if is_the_id else written
        fields["application"] = application_in(written, *number)
    related: list[Number] = []
    for column, written in (*filled["id"], *filled.get("related", ())):
        if column.role != "application" and (written != own or _SEVERAL.search(written)):
            related += publications_in(written) or _of_the_same_office(column, written, number)
    if related:
        ids = dict.fromkeys(completed(each.id) for each in related)
        patent = identity(completed(number.id))
        fields["related"] = [id for id in ids if identity(id) != patent][:MAX_RELATED]
    return fields


def _of_the_same_office(column: Column, bare: str, number: Number) -> list[Number]:
    """Complete the patent's other number, unless its kind would have to be guessed."""
    is_unknown = column.is_named or column.role == "further" or number.kind.startswith(_OTHER_KINDS)
    if is_unknown or not names_publication(number.id):
        return []
    office, kind = number.id[:2], ""
    if office == "KR":
        bare, kind = (without_branch(bare), "B1") if column.role == "grant" else (bare, "A")
    found = publication_in(bare, office, kind)
    return [found] if found else []
