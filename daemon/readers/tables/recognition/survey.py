"""A table's columns while they are being given their fields."""

from collections.abc import Callable, Iterable, Sequence, Set
from typing import NamedTuple

from daemon.readers.headers import Column, Header, Role
from daemon.readers.records import ReadOptions
from daemon.readers.tables.columns import MAX_COLUMNS, is_enough, named_columns, refuse_doubles
from daemon.readers.tables.recognition.contents import Sample
from daemon.readers.tables.vocabulary import language_in
from daemon.schemes import OFFICIAL

# Groups of the concepts in `vocabulary`.
NOT_ITS_OWN = frozenset({"cited", "citing", "priority", "count", "known", "other"})
PARTIES = frozenset({"applicant", "owner", "inventor"})
SYMBOLS = frozenset({*OFFICIAL, "classes", "theme"})
VAGUE = frozenset({"number", "id", "patent", "classes", "main", "further", "original", "derwent"})

_SHOWN_CELLS = 3
_SHOWN_CHARACTERS = 80


class Doubt(NamedTuple):
    """Any of these columns could be any of these fields."""

    fields: tuple[str, ...]
    positions: tuple[int, ...]
    is_pressing: bool
    """Whether reading on would lose all ids, all text or all labels."""


class Survey:
    def __init__(
        self, names: Sequence[str], rows: Sequence[Sequence[object]], options: ReadOptions
    ) -> None:
        self.names = tuple(names)
        self.options = options
        self.layout, named = named_columns(names, options)
        refuse_doubles(named)
        self.is_standard = is_enough(named, options)
        """Whether flags and standard headers are enough to read the table."""
        self.columns = {field: [column] for field, column in named.items()}
        self.doubts: list[Doubt] = []
        self.all = [Sample(at, name, rows) for at, name in enumerate(names[:MAX_COLUMNS])]
        taken = {at for column in named.values() for at in column.positions}
        # What patentd has suggested must never come back as a label.
        tasks = tuple(
            name[: -len("probability")] for name in names if name.endswith("_probability")
        )
        self.free = [
            each
            for each in self.all
            if each.position not in taken and not f"{each.name}_".startswith(tasks)
        ]

    def header(self) -> Header:
        samples = [
            tuple(text[:_SHOWN_CHARACTERS] for text in each.texts[:_SHOWN_CELLS])
            for each in self.all
        ]
        return Header(self.names, self.layout, self.columns, samples)

    def find(
        self, wanted: Set[str], barred: Set[str], test: Callable[[str], object] | None = None
    ) -> list[Sample]:
        """Return the free columns with a wanted concept and no barred one, plainest header first.

        One whose first cells are all empty passes any `test`.
        """
        found = (
            each
            for each in self.free
            if each.concepts & wanted
            and not each.concepts & barred
            and (not test or each.may_hold(test))
        )
        return sorted(found, key=lambda each: (len(each.concepts), len(each.key)))

    def unexplained(self, beside: Set[str] = frozenset()) -> list[Sample]:
        """Return the free columns whose headers say too little to tell what they are."""
        return [each for each in self.free if each.concepts <= VAGUE | beside]

    def samples_of(self, field: str) -> list[Sample]:
        positions = (at for column in self.columns.get(field, ()) for at in column.positions)
        return [self.all[at] for at in positions if at < len(self.all)]

    def add(
        self, field: str, found: Iterable[Sample], role: Callable[[Sample], Role] = lambda _: ""
    ) -> None:
        """A field that a flag or a scheme of its name has settled takes no other column."""
        if field in self.options.columns or field in self.options.own_schemes:
            return
        for each in found:
            column = Column((each.position,), each.key, False, role(each), language_in(each.name))
            self.columns.setdefault(field, []).append(column)
            self.free = [other for other in self.free if other is not each]

    def add_one(self, field: str, found: Iterable[Sample]) -> None:
        """Give a field that has no column the first of these that has cells."""
        if field not in self.columns:
            self.add(field, [each for each in found if each.texts][:1])

    def doubt(self, fields: Iterable[str], found: Iterable[Sample], is_pressing: bool) -> None:
        unsettled = tuple(field for field in fields if field not in self.options.columns)
        if unsettled and (positions := tuple(each.position for each in found if each.key)):
            self.doubts.append(Doubt(unsettled, positions, is_pressing and not self.is_standard))
