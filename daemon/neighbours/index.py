"""The index as the classifier and the desk see it: entries by key, and searches."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from daemon.neighbours import postings
from daemon.neighbours.segments import Segments
from daemon.neighbours.vectors import Vectors
from daemon.neighbours.weights import strongest
from daemon.store import parts
from learners.arrays import Flags, Floats, Ids, Ints, with_room
from learners.example import NO_VOTERS, Example, TermVector, Voters

Labels = Mapping[str, Sequence[str]]
"""A patent's symbols, by scheme."""

PART = "neighbours"
"""A snapshot that has no part of this name is from before the index."""
_STANDS, _HAS_TEXT, _HAS_VECTOR = 1, 2, 4
_VOTERS, _COMPARED = 64, 128
_QUICK_VOTERS, _QUICK_COMPARED = 30, 40
_NOTHING: Ids = np.zeros(0, np.uint32)


class _Found(NamedTuple):
    words: Ids
    """The records, end to end."""
    starts: Ints
    cosines: Floats


class Neighbours:
    """Each `put` adds a row. A row that no longer stands loses its flags, and stays where it is."""

    def __init__(self, folder: Path, places: Callable[[str, str], Iterable[str]]) -> None:
        """`places` gives a scheme's symbol and all that it lies under."""
        self._places = places
        self._terms = Segments(folder, "neighbours.terms")
        self._vectors = Vectors(folder)
        self._columns = self._terms, self._vectors.signs, self._vectors.codes
        self._flags, self._rows = np.zeros(0, np.uint8), 0
        self._names: dict[str, list[str]] = {}
        self._numbers: dict[str, dict[str, int]] = {}
        self._coded = lru_cache(2**15)(self._code)
        self._start_tail()

    @property
    def nbytes(self) -> int:
        return self._flags.nbytes + sum(column.tail.nbytes for column in self._columns)

    @property
    def has_vectors(self) -> bool:
        return self._vectors.count > 0

    def count(self, *, with_text: bool = False) -> int:
        return int(np.count_nonzero(self._flags & (_HAS_TEXT if with_text else _STANDS)))

    def trees_changed(self) -> None:
        """Entries stay under the places that their symbols had when they were put."""
        self._coded.cache_clear()

    def put(
        self,
        key: int,
        seq: int,
        lang: str,
        terms: TermVector | None,
        vector: Floats | None,
        labels: Labels,
        *,
        new: bool = False,
    ) -> None:
        """Add or replace an entry. Without terms, only one that stands gets the labels.

        `new` promises that no entry of this key stands, which spares a look into each segment.
        """
        old = None if new else self._standing(key)
        row, flags = self._rows, 0 if old is None else int(self._flags[old])
        if old is not None:
            self._flags[old] = 0
        if not any(labels.values()):
            return
        if terms is not None:
            flags, words = _STANDS | _HAS_TEXT, _strongest(terms, lang)
            if vector is not None:
                flags |= _HAS_VECTOR
                self._vectors.add(row, vector)
        elif old is not None:
            record = postings.record(self._terms.files, self._terms.tail, old)
            words = record[postings.HEAD :][: record[postings.TERM_COUNT]].copy()
            if flags & _HAS_VECTOR:
                self._vectors.copy(old, row)
        else:
            return
        self._add(key, seq, lang, words, labels, flags)

    def put_kept(self, key: int, seq: int, lang: str, terms: Ids, labels: Labels) -> None:
        """Add a patent whose text is gone, by the terms that an old snapshot kept of it."""
        self._add(key, seq, lang, terms ^ np.uint32(hashed(lang) & ~255), labels, _STANDS)

    def remove(self, key: int) -> None:
        if (row := self._standing(key)) is not None:
            self._flags[row] = 0

    def erase(self, key: int) -> None:
        """Remove an entry, and write anew each file that has ever held it."""
        rows = self._rows_of(key)
        self._flags[rows] = 0
        self._vectors.blank(rows)
        for row in rows:
            with self._terms.changing(row // postings.ROWS) as words:
                postings.blank(words, row % postings.ROWS)

    def expire(self, keys: Iterable[int]) -> None:
        """Retention has dropped their text. They still vote, but much can be told from a vector."""
        rows = [row for key in keys for row in self._rows_of(key)]
        self._flags[rows] &= _STANDS
        self._vectors.blank(rows)

    def voters(
        self,
        example: Example,
        without: int,
        asked: Sequence[tuple[str, Sequence[str]]],
        by_vector: int = 40,
        *,
        quick: bool = False,
    ) -> list[tuple[Voters, Voters | None]]:
        """Return the voters by terms and by vector, for each scheme and the symbols within it.

        A `quick` search by terms compares fewer patents, and is enough to find a subclass.
        """
        terms, vector = _strongest(example.terms, example.lang), example.vector
        count, compared = (_QUICK_VOTERS, _QUICK_COMPARED) if quick else (_VOTERS, _COMPARED)
        search = partial(self._by_terms, terms, example.lang, _STANDS, compared)
        first = self._voters(search, without, asked, count)
        if vector is None or not self.has_vectors:
            return [(each, None) for each in first]
        search = partial(self._by_vector, vector)
        return [*zip(first, self._voters(search, without, asked, by_vector), strict=True)]

    def nearest(
        self, example: Example, without: int, scheme: str | None, within: Sequence[str], count: int
    ) -> list[tuple[int, float]]:
        """Return the `seq` and cosine of patents that have text; by the vector if there is one."""
        tags = _tags(scheme, within) if scheme else _NOTHING
        if example.vector is not None and self.has_vectors:
            found = self._by_vector(example.vector, tags)
        else:
            terms = _strongest(example.terms, example.lang)
            found = self._by_terms(terms, example.lang, _HAS_TEXT, _COMPARED, tags)
        heads = found.words[found.starts[:-1, None] + np.arange(postings.LANGUAGE)]
        entries = zip(found.cosines.tolist(), heads.view(np.int64).tolist(), strict=True)
        others = ((cosine, seq) for cosine, (key, seq) in entries if cosine > 0 and key != without)
        return [(seq, cosine) for cosine, seq in sorted(others, reverse=True)[:count]]

    def unsaved(self) -> dict[str, parts.State]:
        own = {"flags": self._flags[: self._rows], "names": [*self._names.items()]}
        tails = {name: tail for each in self._columns for name, tail in each.unsaved().items()}
        return {PART: own | self._vectors.state(), **tails}

    def saved(self) -> dict[Path, str]:
        """Return the file and checksum of all that `unsaved` leaves out."""
        return {path: sum_ for each in self._columns for path, sum_ in each.saved().items()}

    def load(self, snapshot: Path, checksums: Mapping[str, str]) -> None:
        state = parts.read(snapshot / PART, checksums[PART])
        self._flags, self._rows = state["flags"], len(state["flags"])
        self._names = dict(state["names"])
        for scheme, names in self._names.items():
            self._numbers[scheme] = {name: number for number, name in enumerate(names)}
        self._vectors.restore(state)
        for column in self._columns:
            column.load(snapshot, checksums)

    def close(self) -> None:
        for column in self._columns:
            column.close()

    def _start_tail(self) -> None:
        self._terms.used = postings.TABLE_WORDS
        self._terms.reserve(postings.TABLE_WORDS)

    def _add(self, key: int, seq: int, lang: str, terms: Ids, labels: Labels, flags: int) -> None:
        symbols, tags = [], set[int]()
        for scheme, own in labels.items():
            for symbol in own:
                number, places = self._coded(scheme, symbol)
                symbols.append(number)
                tags.update(places)
        row, column, words = self._rows, self._terms, np.array([*symbols, *sorted(tags)], np.uint32)
        entry = row % postings.ROWS, key, seq, hashed(lang), terms, words, len(symbols)
        while (used := postings.add(column.tail, column.used, *entry)) > len(column.tail):
            column.reserve(used)
        column.used, self._rows, self._flags = used, row + 1, with_room(self._flags, row + 1)
        self._flags[row] = flags
        if self._rows % postings.ROWS == 0:
            column.seal(postings.compacted(column.tail))
            for other in self._columns[1:]:
                other.seal(other.tail[: other.used])
            self._start_tail()

    def _code(self, scheme: str, symbol: str) -> tuple[int, tuple[int, ...]]:
        """Return a symbol's number, and the tags of its scheme and of its places."""
        if scheme not in self._names:
            self._names[scheme], self._numbers[scheme] = [], {}
        names, numbers = self._names[scheme], self._numbers[scheme]
        if symbol not in numbers:
            numbers[symbol] = len(names)
            names.append(symbol)
        tags = (hashed(f"{scheme}:{each}") for each in ("", *self._places(scheme, symbol)))
        return [*self._names].index(scheme) << postings.SCHEME_SHIFT | numbers[symbol], (*tags,)

    def _rows_of(self, key: int) -> list[int]:
        rows: list[int] = postings.rows_of(self._terms.files, self._terms.tail, key).tolist()
        return rows

    def _standing(self, key: int) -> int | None:
        rows = self._rows_of(key)
        return rows[-1] if rows and self._flags[rows[-1]] else None

    def _voters(
        self,
        search: Callable[[Ids], _Found],
        without: int,
        asked: Sequence[tuple[str, Sequence[str]]],
        count: int,
    ) -> list[Voters]:
        """One search serves each scheme that it finds enough of. Any other gets its own."""
        shared, answers = None, dict[tuple[str, ...], Voters]()
        for scheme, within in asked:
            if (scheme, *within) in answers or scheme not in self._names:
                continue
            choice = without, [*self._names].index(scheme), count
            if not within:
                shared = shared or search(_NOTHING)
                found = postings.voters(*shared, *choice)
            if within or (shared and len(found[0]) < count < len(shared.cosines)):
                found = postings.voters(*search(_tags(scheme, within)), *choice)
            answers[scheme, *within] = Voters(*found, self._names[scheme])
        return [answers.get((scheme, *within), NO_VOTERS) for scheme, within in asked]

    def _by_terms(self, terms: Ids, lang: str, flag: int, count: int, tags: Ids) -> _Found:
        index, flags = (self._terms.files, self._terms.tail), self._flags[: self._rows]
        rows = postings.candidates(*index, flags, flag, terms, tags, count)
        words, starts = postings.records(*index, rows)
        return _Found(words, starts, postings.cosines(words, starts, terms, hashed(lang)))

    def _by_vector(self, vector: Floats, tags: Ids) -> _Found:
        index = self._terms.files, self._terms.tail

        def allowed(segment: int) -> Flags:
            own: Flags = self._flags[segment * postings.ROWS :][: postings.ROWS] >= _HAS_VECTOR
            if len(tags):
                own &= postings.tagged(*index, segment, len(own), tags).view(bool)
            return own

        rows, cosines = self._vectors.nearest(vector, allowed, _COMPARED)
        return _Found(*postings.records(*index, rows), cosines)


def hashed(text: str) -> int:
    return xxhash.xxh32_intdigest(text.encode())


def _strongest(x: TermVector, lang: str) -> Ids:
    return strongest(x.ids, x.values, x.established, x.words, hashed(lang))


def _tags(scheme: str, within: Sequence[str]) -> Ids:
    return np.array([hashed(f"{scheme}:{each}") for each in within or [""]], np.uint32)
