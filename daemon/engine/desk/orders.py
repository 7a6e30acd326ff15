"""Read the queue in pages, filtered, and in one of its orders."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, count, islice
from typing import Any, Literal, NamedTuple

import orjson

from daemon.engine.classifier import Classifier
from daemon.engine.desk.queue import among
from daemon.engine.desk.rows import AFTER_STEP, ANY_TASK, BETWEEN_PLACES, Rows
from daemon.engine.state.tasks import THEME_LENGTH
from daemon.runtime.errors import Rejected
from daemon.schemes.spelling import SymbolError, normalise_theme

Order = Literal["oldest", "newest", "uncertainty", "informative", "likely", "random"]
BY_AGE = "oldest", "newest"

# The number that follows a label in the JSON of `chances`.
_CHANCE = "iif(instr(chances, :label), substr(chances, instr(chances, :label) + length(:label)), 0)"
_KEYS: dict[Order, str] = {
    "oldest": "seq AS first, 0 AS second",
    "newest": "seq AS first, 0 AS second",
    "uncertainty": "certainty AS first, seq AS second",
    "informative": "margin AS first, draw AS second",
    "likely": f"-CAST({_CHANCE} AS REAL) AS first, draw AS second",
    "random": "draw AS first, 0 AS second",
}
_DRAW_ONE_IN: dict[Order, int] = {"informative": 4, "likely": 20, "random": 1}


class Selection(NamedTuple):
    task: str | None = None
    unit: str | None = None
    within: str | None = None
    """A place in the scheme, at or below which the first suggestion lies."""
    order: Order = "oldest"
    label: str | None = None
    """What `likely` looks for."""
    known: str | None = None
    """A place in the scheme, at or below which a known symbol lies."""

    @property
    def follows_the_model(self) -> bool:
        """Whether the model decides which patents a page holds."""
        return bool(self.unit or self.within) or self.order not in (*BY_AGE, "random")


class Listed(NamedTuple):
    seq: int
    is_draw: bool = False
    """Whether chance alone put it here, so that its label tells about all that wait."""


class Orders:
    """One selection of the queue."""

    def __init__(
        self, sql: sqlite3.Connection, classifier: Classifier, rows: Rows, selection: Selection
    ) -> None:
        self._sql, self._classifier, self._rows = sql, classifier, rows
        self.order = selection.order
        self.task = selection.task or ANY_TASK
        if self.task and self.task not in classifier.tasks:
            tasks = ", ".join(classifier.tasks)
            raise Rejected("invalid_query", f"task: there is no such task; the tasks are {tasks}")
        self.tasks = [self.task] if self.task else [*classifier.tasks]
        self.learned = max((classifier.evaluator.learned[task] for task in self.tasks), default=0)
        if (selection.order == "likely") != bool(selection.label):
            raise Rejected("invalid_query", "label: it goes with order=likely, which needs it")
        self.label = self._label(selection.label) if selection.label else None
        self.is_filtered = bool(selection.unit or selection.within or selection.known)
        self._values: dict[str, Any] = {
            "task": self.task,
            "unit": selection.unit,
            "label": orjson.dumps([self.label]).decode().removesuffix("]") + ",",
        }
        self._sources = self._sources_of(selection)

    def total(self) -> int:
        counts = (f"SELECT count(*) {source}" for source in self._sources)
        return sum(self._sql.execute(query, self._values).fetchone()[0] for query in counts)

    def by_age(self, after: int | None, limit: int) -> list[Listed]:
        beyond = f"seq {'<' if self.order == 'newest' else '>'} {after}" if after else "TRUE"
        return [Listed(seq) for seq, _ in self._sorted(self.order, beyond, limit)]

    def by_model(self, given: Sequence[int], limit: int, spread: Sequence[int]) -> list[Listed]:
        """Return the next patents in today's order, but for those `given` on earlier pages."""
        if self.order not in _DRAW_ONE_IN:
            seen, found = set(given), self._sorted(self.order, "TRUE", len(given) + limit)
            return [Listed(seq) for seq, _ in found if seq not in seen][:limit]
        turn = {seq: at for at, seq in enumerate(spread)}
        start = sorted(self._sorted("oldest", among(spread)), key=lambda row: turn[row[0]])
        ranked = _one_of_each_first(chain(start, self._sorted(self.order)))
        mixed = self._mixed(ranked, set(given), len(start))
        return [*islice(mixed, limit)]

    def stale(self, ranked_before: int, limit: int) -> list[int]:
        """Return those that an older model ranked, the foremost first."""
        return [seq for seq, _ in self._sorted(self.order, f"ranked < {ranked_before}", limit)]

    def stale_among(self, seqs: Sequence[int]) -> list[int]:
        query = f"SELECT seq FROM queue WHERE task = ? AND ranked < ? AND {among(seqs)}"
        return [seq for (seq,) in self._sql.execute(query, (self.task, self._classifier.seq))]

    def _mixed(self, ranked: Iterator[int], seen: set[int], start: int) -> Iterator[Listed]:
        """Every so many places go to the random order. They are counted from the first label."""
        draws = (seq for seq, _ in self._sorted("random"))
        for place in count(len(seen) + 1):
            is_due = place > start and not (self.learned + place) % _DRAW_ONE_IN[self.order]
            is_draw = is_due and not self.is_filtered
            seq = next((each for each in (draws if is_draw else ranked) if each not in seen), None)
            if seq is None:
                return
            seen.add(seq)
            yield Listed(seq, is_draw)

    def _sorted(
        self, order: Order, condition: str = "TRUE", limit: int = -1
    ) -> Iterator[tuple[int, int]]:
        """Yield each patent's `seq`, and that of the first of its family where that counts."""
        invention = "invention" if order in _DRAW_ONE_IN else "seq"
        selects = (
            f"SELECT seq, {invention}, {_KEYS[order]} {source} AND {condition}"
            for source in self._sources
        )
        keys = "first DESC" if order == "newest" else "first"
        keys += "" if order in (*BY_AGE, "random") else ", second"
        query = f"{' UNION ALL '.join(selects)} ORDER BY {keys} LIMIT {limit}"
        return (row[:2] for row in self._sql.execute(query, self._values))

    def _sources_of(self, selection: Selection) -> list[str]:
        """Name the index, as SQLite would rather scan in order than sort the few that match."""
        where = "WHERE task = :task" + (" AND unit = :unit" if selection.unit else "")
        if selection.known:
            places = self._named("known", selection.known, "known", BETWEEN_PLACES)
            where += f" AND ({' OR '.join(f'instr(known, :{name})' for name in places)})"
        if not selection.within:
            return [f"FROM queue {'INDEXED BY queue_by_unit' if selection.unit else ''} {where}"]
        places = self._named("class", selection.within, "place")
        self._values |= {f"end_{name}": place[:-1] + AFTER_STEP for name, place in places.items()}
        return [
            f"FROM queue INDEXED BY queue_by_place {where} AND place >= :{n} AND place < :end_{n}"
            for n in places
        ]

    def _named(self, field: str, text: str, name: str, prefix: str = "") -> Mapping[str, str]:
        """Make a parameter of the text's place in each scheme that can read it."""
        places = {self._rows.locate(*each)[0] for each in self._readings(field, text)}
        named = {f"{name}_{at}": prefix + place for at, place in enumerate(places)}
        self._values |= named
        return named

    def _label(self, text: str) -> str:
        readings, tasks = self._readings("label", text), self._classifier.tasks
        # An own scheme reads any text, so an office's reading is the more telling.
        return min(readings, key=lambda each: tasks.scheme(each[0]).is_own)[1]

    def _readings(self, field: str, text: str) -> list[tuple[str, str]]:
        found, text = [], text.strip()
        for task in self.tasks:
            scheme = self._classifier.tasks.scheme(task)
            is_theme = scheme.by_theme and len(text) == THEME_LENGTH
            read = scheme.normalise if field == "label" else scheme.node
            with suppress(SymbolError):
                symbols = {scheme.name: [normalise_theme(text) if is_theme else read(text)]}
                found.append((task, self._classifier.spellings.sets(symbols)[scheme.name][0]))
        if not found:
            raise Rejected("invalid_query", f"{field}: this is no symbol of the tasks' schemes")
        return found


def _one_of_each_first(rows: Iterable[tuple[int, int]]) -> Iterator[int]:
    """One confirmation settles a family, so its other members go to the end."""
    met, later = set(), []
    for seq, invention in rows:
        if invention in met:
            later.append(seq)
        else:
            met.add(invention)
            yield seq
    yield from later
