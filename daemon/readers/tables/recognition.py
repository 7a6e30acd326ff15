"""Recognise columns by what they hold, with their headers as further evidence."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from daemon.readers import dates
from daemon.readers.headers import Column, Header, Role
from daemon.readers.numbers import is_korean, publications_in
from daemon.readers.records import ReadOptions
from daemon.readers.tables import contents
from daemon.readers.tables.columns import is_enough, named_columns, refuse_doubles
from daemon.readers.tables.contents import Sample
from daemon.readers.tables.vocabulary import language_in
from daemon.records.ids import identity, names_publication
from daemon.records.messages import TEXT_FIELDS
from daemon.schemes import OFFICIAL

MAX_COLUMNS = 500

_SHOWN_CELLS = 3
_SHOWN_CHARACTERS = 80
_NOT_ITS_OWN = {"cited", "citing", "priority", "count", "known", "other"}
_PARTIES = {"applicant", "owner", "inventor"}
_SYMBOLS = {*OFFICIAL, "classes", "theme"}
# These say too little to explain a column.
_VAGUE = {"number", "id", "patent", "classes", "main", "further", "original", "derwent"}
_PUBLISHED = {"publication", "document", "grant"}
_SHORTEST = {"title": 0, "abstract": 15, "claims": 15, "description": 15}
_OFFICE = re.compile("[A-Z]{2}").fullmatch
_KIND = re.compile("[A-Z][0-9]?").fullmatch
_THEME = re.compile("[0-9][A-Z][0-9]{3}").match
_CODE = re.compile(r"(?=.*\d)\S{1,60}(?: \S+){0,2}").fullmatch
_APPLICATION = re.compile(r"\D{0,12}(?:[0-9]\D{0,3}){5}").match


class Doubt(NamedTuple):
    """Any of these columns could be any of these fields."""

    fields: tuple[str, ...]
    positions: tuple[int, ...]


class Reading(NamedTuple):
    header: Header
    doubts: list[Doubt]
    is_standard: bool
    """Whether flags and standard headers are enough to read the table."""


def recognise(
    names: Sequence[str], rows: Sequence[Sequence[object]], options: ReadOptions
) -> Reading:
    """`rows` are the first ones under the header."""
    return _Recogniser(names, rows, options).reading()


class _Recogniser:
    def __init__(
        self, names: Sequence[str], rows: Sequence[Sequence[object]], options: ReadOptions
    ) -> None:
        self._names = tuple(names)
        self._options = options
        self._layout, named = named_columns(names, options)
        refuse_doubles(named)
        self._all = [Sample(at, name, rows) for at, name in enumerate(names[:MAX_COLUMNS])]
        self._is_standard = is_enough(named, options)
        self._columns = {field: [column] for field, column in named.items()}
        self._doubts: list[Doubt] = []
        taken = {at for column in named.values() for at in column.positions}
        # What patentd has suggested must never come back as a label.
        tasks = tuple(
            name.removesuffix("probability") for name in names if name.endswith("_probability")
        )
        self._free = [
            each
            for each in self._all
            if each.position not in taken and not f"{each.name}_".startswith(tasks)
        ]

    def reading(self) -> Reading:
        self._number_parts()
        self._numbers()
        self._relations()
        self._symbols()
        self._text()
        self._lists()
        self._dates()
        self._unexplained_symbols()
        self._unexplained_words()
        self._drop_idle_aids()
        samples = [
            tuple(text[:_SHOWN_CHARACTERS] for text in each.texts[:_SHOWN_CELLS])
            for each in self._all
        ]
        header = Header(self._names, self._layout, self._columns, samples)
        return Reading(header, self._doubts, self._is_standard)

    def _number_parts(self) -> None:
        if self._is_standard:
            return
        offices = self._find(
            {"country"}, _PARTIES | _NOT_ITS_OWN | {"family", "elsewhere"}, _OFFICE
        )
        offices.sort(key=lambda each: "application" in each.concepts)
        kinds = self._find({"kind"}, _NOT_ITS_OWN | {"application", "family"}, _KIND)
        for field, found in (("country", offices), ("kind", kinds)):
            if field not in self._columns:
                self._add(field, [each for each in found if each.texts][:1])

    def _numbers(self) -> None:
        """Each row takes the first of the id columns that it fills."""
        barred = _NOT_ITS_OWN | _PARTIES | _SYMBOLS | {"elsewhere", *TEXT_FIELDS}
        numbers = [
            each
            for each in self._find(set(), barred)
            if "application" not in each.concepts or "publication" in each.concepts
        ]
        own = [each for each in numbers if not each.concepts & {"family", "members"}]
        said = [each for each in own if _is_said_to_be_number(each)]
        said.sort(key=lambda each: (not each.has_publications, _number_role(each), each.position))
        if self._keeps_named_id():
            return self._add_ids(said)
        whole = [each for each in numbers if each.has_publications and each not in said]
        shown = [each for each in whole if each in own and not each.concepts - _VAGUE]
        if not any(each.has_publications for each in said):
            if len(shown) > 1 and not said and not _agree(shown):
                return self._doubt(["id"], shown)
            if shown and ("country" not in self._columns or not said):
                said = shown[:1] + said
        found = said or [each for each in whole if each not in own][:1]
        if not found and "id" in self._columns:
            return None
        self._columns.pop("id", None)
        self._add_ids(found)
        self._add("id", self._application_as_id(), lambda _: "application")
        if "id" not in self._columns:
            unique = (each for each in self._free if len(set(each.texts)) == len(each.texts))
            vague = (each for each in unique if not each.concepts - _VAGUE - {"application"})
            self._doubt(
                ["id"], [each for each in vague if each.holds(lambda text: " " not in text)]
            )
        return None

    def _add_ids(self, found: Iterable[Sample]) -> None:
        """Only the first publication number is surely that of the application."""
        for each in found:
            ids = self._columns.get("id", ())
            has_first = any(not column.role and not column.is_named for column in ids)
            self._add("id", [each], _number_role if not has_first else _later_number_role)
            if each.holds(is_korean):
                self._layout = replace(self._layout, country="KR")

    def _keeps_named_id(self) -> bool:
        """In a table that nobody has vouched for, "id" may well be a database's own key."""
        if "id" not in self._columns:
            return False
        [column] = self._columns["id"]
        return self._is_standard or "id" in self._options.columns or column.header != "id"

    def _application_as_id(self) -> list[Sample]:
        """In these offices, an application's number may be another patent's publication number."""
        return [
            each
            for each in self._applications()[:1]
            if not any(
                text.startswith(("US", "JP", "KR")) and names_publication(text)
                for text in each.texts
            )
        ]

    def _applications(self) -> list[Sample]:
        barred = _NOT_ITS_OWN | _PARTIES | {"elsewhere", "date", "publication", "family"}
        found = self._find({"application"}, barred, _APPLICATION, among=self._all)
        return [
            each
            for each in found
            if each.texts
            and ("number" in each.concepts or each.key == "application")
            and (
                each in self._free
                or self._columns.get("id", [None])[-1] == _column(each, "application")
            )
        ]

    def _relations(self) -> None:
        self._add("application", self._applications()[:1])
        barred = _NOT_ITS_OWN | _PARTIES | _SYMBOLS | {"date", "country", "application"}
        found = self._find({"family", "members"}, barred)
        lists = [each for each in found if each.has_publications and "id" not in each.concepts]
        ids = [each for each in found if each not in lists and _is_family_id(each)]
        # An extended family may hold several inventions.
        is_narrow = any("extended" not in each.concepts for each in lists + ids)
        for field, columns in (("related", lists), ("family", ids)):
            wanted = [each for each in columns if is_narrow != ("extended" in each.concepts)]
            self._add(field, wanted[:1])

    def _symbols(self) -> None:
        for scheme in OFFICIAL:
            test = contents.is_term if scheme == "fterm" else contents.is_symbol
            barred = _NOT_ITS_OWN | {*OFFICIAL} - {scheme} | {"date", "title", "description"}
            self._add_symbols(scheme, self._find({scheme}, barred, test))
        if "themes" not in self._columns:
            self._add("themes", self._find({"theme"}, _NOT_ITS_OWN, _THEME, needs_cells=True)[:1])

    def _add_symbols(self, scheme: str, found: list[Sample]) -> None:
        named = [
            self._all[each.positions[0]]
            for each in self._columns.get(scheme, ())
            if each.positions[0] < MAX_COLUMNS
        ]
        if scheme != "fterm" and any(each.holds(contents.is_deep_symbol) for each in found + named):
            # Columns of cut symbols stand beside the full ones.
            found = [each for each in found if each.holds(contents.is_deep_symbol)]
        # Derwent's own symbols are a whole family's, and the original ones may be outdated.
        found.sort(key=lambda each: (not each.texts, len(_edition(each))))
        best = next((each for each in named + found if each.texts and not _symbol_role(each)), None)
        alike = [each for each in found if _edition(each) == _edition(best or found[0])]
        parts = sorted(filter(_symbol_role, alike), key=lambda each: each.mean_length)
        whole = [each for each in found if not _symbol_role(each)]
        self._add(
            scheme, parts + ([] if any(each.texts for each in named) else whole), _symbol_role
        )

    def _text(self) -> None:
        for section in TEXT_FIELDS:
            others = {*TEXT_FIELDS} - {section} | {"date", "id", "country"}
            barred = _NOT_ITS_OWN | _PARTIES | _SYMBOLS | others
            found = self._find({section}, barred, contents.is_words)
            if section == "abstract" and not found and section not in self._columns:
                found = self._find({"summary"}, barred, contents.is_words)
            found = [
                each for each in found if not each.texts or each.mean_length > _SHORTEST[section]
            ]
            found.sort(key=lambda each: len(each.concepts & {"main", "derwent"}))
            self._add(section, found)

    def _lists(self) -> None:
        barred = _NOT_ITS_OWN | _SYMBOLS | {"country", "date", "id", "number"}
        for field, concepts in (
            ("applicants", ("applicant", "owner")),
            ("inventors", ("inventor",)),
        ):
            found = [
                each
                for concept in concepts
                for each in self._find({concept}, barred, _is_name, needs_cells=True)
                if field == "applicants" or "owner" not in each.concepts
            ]
            if field not in self._columns:
                self._add(field, sorted(found, key=lambda each: "main" in each.concepts)[:1])
        if "citations" not in self._columns:
            cited = self._find({"cited"}, _NOT_ITS_OWN - {"cited"}, contents.is_publication)
            self._add("citations", sorted(cited, key=lambda each: each.position))

    def _dates(self) -> None:
        if "date" in self._columns:
            return
        barred = _NOT_ITS_OWN | {"application", "elsewhere"}
        dated = self._find({"date"}, barred, dates.is_date, needs_cells=True)
        found = [each for each in dated if each.concepts & _PUBLISHED]
        found.sort(key=lambda each: _number_role(each) == "grant")
        if not found and not self._is_standard:
            # Orbit and Derwent give the date among the details of each publication.
            details = self._find({"publication"}, barred, dates.date_within, among=self._all)
            found = [each for each in details if each.has_publications][:1]
        if not found and not self._is_standard:
            every = [each for each in self._free if each.holds(_is_written_date)]
            found = every if len(every) == 1 and not every[0].concepts - {"date"} else []
        self._add("date", found, _number_role)

    def _unexplained_symbols(self) -> None:
        free = [each for each in self._free if not each.concepts - _VAGUE - {"ipc", "cpc"}]
        if "fterm" not in self._columns:
            self._add("fterm", [each for each in free if each.holds(contents.is_term)][:1])
        found = [each for each in free if each.holds(contents.is_symbol)]
        # One that its header explains was left for being cut or outdated.
        found = [each for each in found if len(each.concepts & {"ipc", "cpc"}) != 1]
        parts = list(filter(_symbol_role, found))
        for group in (
            ([each, *parts] for each in found if each not in parts) if found != parts else [parts]
        ):
            scheme = contents.scheme_shown(group)
            if scheme and scheme not in self._columns:
                self._add_symbols(scheme, group)
            elif group and not self._repeats_symbols(group[0]):
                missing = [each for each in ("ipc", "cpc") if each not in self._columns]
                self._doubt([] if scheme else missing, group[:1])

    def _repeats_symbols(self, sample: Sample) -> bool:
        columns = (column for scheme in OFFICIAL for column in self._columns.get(scheme, ()))
        read = (self._all[at] for column in columns for at in column.positions if at < MAX_COLUMNS)
        written = "".join(text for each in read for text in each.texts).replace(" ", "")
        return sample.holds(lambda text: text.replace(" ", "")[:12] in written)

    def _unexplained_words(self) -> None:
        free = [each for each in self._free if not each.concepts - _VAGUE and each.seems]
        has_text = not self._columns.keys().isdisjoint(TEXT_FIELDS)
        for field in (*TEXT_FIELDS, "applicants"):
            found = [each for each in free if each.seems == field]
            if field in self._columns or not found:
                continue
            # Beside standard headers, it is as likely a remark of the user's.
            if len(found) == 1 and not self._is_standard:
                self._add(field, found)
            elif field != "applicants" and (has_text or not self._is_standard):
                self._doubt([field], found)
        if self._columns.keys().isdisjoint(TEXT_FIELDS) and not self._is_standard:
            self._doubt(
                ["title"], [each for each in free if each.seems == "words" and each.is_varied]
            )

    def _drop_idle_aids(self) -> None:
        """Beside a firm's own references, a country is no part of the id."""
        asked = {*self._options.columns, *self._options.own_schemes}
        ids = self._columns.get("id")
        are_own = not ids or "id" in asked or ids[0].header == "id"
        if "country" not in asked and are_own and "kind" not in self._columns:
            self._columns.pop("country", None)
        if "year" not in asked and "date" not in self._columns:
            self._columns.pop("year", None)

    def _find(
        self,
        wanted: set[str],
        barred: set[str],
        test: Callable[[str], object] | None = None,
        *,
        needs_cells: bool = False,
        among: Sequence[Sample] | None = None,
    ) -> list[Sample]:
        """Return the columns with any wanted concept and no barred one, plainest header first."""
        found = (
            each
            for each in (self._free if among is None else among)
            if (not wanted or each.concepts & wanted)
            and not each.concepts & barred
            and (not test or each.may_hold(test))
            and (not needs_cells or each.texts)
        )
        return sorted(found, key=lambda each: (len(each.concepts), len(each.key)))

    def _add(
        self, field: str, found: Iterable[Sample], role: Callable[[Sample], Role] = lambda _: ""
    ) -> None:
        """A flag, or a scheme of that name, has settled its field."""
        if field in self._options.columns or field in self._options.own_schemes:
            return
        for each in found:
            self._columns.setdefault(field, []).append(_column(each, role(each)))
            self._free = [other for other in self._free if other is not each]

    def _doubt(self, fields: Iterable[str], found: Sequence[Sample]) -> None:
        open_fields = tuple(field for field in fields if field not in self._options.columns)
        if open_fields and (named := [each.position for each in found if each.key]):
            self._doubts.append(Doubt(open_fields, tuple(named)))


def _column(sample: Sample, role: Role) -> Column:
    return Column((sample.position,), sample.key, False, role, language_in(sample.name))


def _is_said_to_be_number(sample: Sample) -> bool:
    if not sample.concepts & {"publication", "document", "grant", "patent"}:
        return False
    return sample.has_publications or (
        "number" in sample.concepts and sample.may_hold(contents.is_bare_number)
    )


def _number_role(sample: Sample) -> Role:
    return "grant" if "grant" in sample.concepts or sample.concepts == {"patent", "number"} else ""


def _later_number_role(sample: Sample) -> Role:
    return _number_role(sample) or "further"


def _symbol_role(sample: Sample) -> Role:
    return (
        "main" if "main" in sample.concepts else "further" if "further" in sample.concepts else ""
    )


def _edition(sample: Sample) -> frozenset[str]:
    return sample.concepts & {"original", "derwent"}


def _agree(samples: Sequence[Sample]) -> bool:
    firsts = (
        [identity(id) for text in each.texts for id, _ in publications_in(text)[:1]]
        for each in samples
    )
    return len(set(map(tuple, firsts))) == 1


def _is_family_id(sample: Sample) -> bool:
    if sample.name == "family" or sample.key == "familyid":
        return True
    is_said = sample.concepts & {"id", "number"} or sample.key == "family"
    return bool(is_said) and "members" not in sample.concepts and sample.holds(_CODE)


def _is_name(text: str) -> bool:
    return contents.is_words(text) or (len(text) == 3 and text.isalpha())


def _is_written_date(text: str) -> bool:
    return not text.isdigit() and len(text) >= 8 and dates.is_date(text)
