"""Count a portfolio's inventions by label, year and applicant, and list those behind a count."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from daemon.engine.portfolio.holdings import Holding
from daemon.schemes import NONE_OF_THESE

_MOST_LABELS, _MOST_APPLICANTS = 50, 20
_NO_PART_OF_A_NAME = re.compile(r"\[[A-Z]{2}\]\W*$|\W")
"""Spacing, punctuation, and the country that Espacenet adds."""

Status = Literal["confirmed", "suggested"]


class Invention(NamedTuple):
    id: str
    """The member that its labels come from."""
    members: int
    year: int | None
    applicants: Mapping[str, str]
    """As they are spelled, by `_name_key`."""
    labels: Sequence[str]
    status: Status


class Bar(NamedTuple):
    """A field that is None keeps all; the year 0 is for those with no date."""

    label: str | None = None
    year: int | None = None
    applicant: str | None = None
    status: Status | None = None

    def holds(self, invention: Invention) -> bool:
        return (
            self.label in _counted_as(invention)
            and self.year in (None, invention.year or 0)
            and (self.applicant is None or _name_key(self.applicant) in invention.applicants)
            and self.status in (None, invention.status)
        )


def inventions(
    holdings: Mapping[int, Holding],
    confirmed: Callable[[Holding], Sequence[str]],
    suggested: Callable[[int, Holding], tuple[int, Sequence[str]]],
) -> list[Invention]:
    """An invention has all its members' labels, or else the most certain member's suggestion."""
    families: defaultdict[int, dict[int, Holding]] = defaultdict(dict)
    for seq, holding in holdings.items():
        families[holding.invention][seq] = holding
    found = []
    for _, family in sorted(families.items()):
        members = family.values()
        shown = max(filter(confirmed, members), key=_has_own_label, default=None)
        labels: Sequence[str] = [*{label: 0 for each in members for label in confirmed(each)}]
        status: Status = "confirmed" if shown else "suggested"
        if not shown:
            (_, labels), shown = max(
                ((suggested(*each), each[1]) for each in family.items()), key=lambda p: p[0][0]
            )
        year = min((each.year for each in members if each.year), default=None)
        names = {_name_key(name): name for each in members for name in each.applicants}
        found.append(Invention(shown.id, len(family), year, names, labels, status))
    return found


def counts(found: Sequence[Invention]) -> dict[str, Any]:
    """A row whose label is None counts each invention that has any label, as labels overlap."""
    labels = dict(
        Counter(label for each in found for label in each.labels).most_common(_MOST_LABELS)
    )
    relevant = (each for each in found if None in _counted_as(each))
    largest = Counter(name for each in relevant for name in each.applicants)
    applicants = [name for name, _ in largest.most_common(_MOST_APPLICANTS)]
    spelled = {key: name for each in found[::-1] for key, name in each.applicants.items()}

    def rows(
        field: str, names: Mapping[Any, Any], keys: Callable[[Invention], Iterable[Hashable]]
    ) -> list[dict[str, Any]]:
        tally = Counter(
            (key, label, each.status)
            for each in found
            for key in keys(each)
            for label in _counted_as(each)
        )
        cells = (
            (name, label, tally[key, label, "confirmed"], tally[key, label, "suggested"])
            for key, name in names.items()
            for label in ([None, *labels] if field else labels)
        )
        return [
            ({field: name} if field else {}) | {"label": label, "confirmed": c, "suggested": s}
            for name, label, c, s in cells
            if c or s
        ]

    years = sorted({each.year for each in found}, key=lambda year: year or 0)
    return {
        "inventions": len(found),
        "labels": rows("", {None: None}, lambda _: [None]),
        "years": rows("year", {year: year for year in years}, lambda each: [each.year]),
        "applicants": rows(
            "applicant", {key: spelled[key] for key in applicants}, lambda each: each.applicants
        ),
    }


def _name_key(name: str) -> str:
    return _NO_PART_OF_A_NAME.sub("", name).casefold() or name


def _has_own_label(holding: Holding) -> bool:
    return any(each.status == "confirmed" for each in holding.settled.values())


def _counted_as(invention: Invention) -> list[str | None]:
    has_topic = any(label != NONE_OF_THESE for label in invention.labels)
    return [*invention.labels, None] if has_topic else [*invention.labels]
