"""Run one variant through the engine, and keep each case's measures."""

import itertools
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np

from daemon.arrivals import Arrival
from daemon.config import Settings
from daemon.engine.engine import Engine, Scored
from daemon.store.folder import Store
from learners.evaluation.measures import Sums


class Trial(NamedTuple):
    cases: list[tuple[str, str]]
    """Each a patent's id and theme, in the order in which their labels came."""
    sums: Sums
    """By case, learner slot and column."""


def labelled_ids(arrivals: Iterable[Arrival], settings: Settings) -> dict[str, list[str]]:
    """Return, for each task, the patents that it can be measured on, in order."""
    languages: dict[str, str | None] = {}
    schemes: dict[str, set[str]] = {}
    for patent, label, _ in (arrival.parsed for arrival in arrivals):
        if patent:
            languages.setdefault(patent.id, patent.lang)
        if label:
            schemes.setdefault(label.id, set()).update(k for k, v in label.labels.items() if v)
    return {
        name: [
            each
            for each, lang in languages.items()
            if task.takes(lang) and task.scheme in schemes.get(each, ())
        ]
        for name, task in settings.tasks.items()
    }


def run_trial(
    store: Store,
    settings: Settings,
    arrivals: Iterator[Arrival],
    measured: Collection[str],
    passes: int,
) -> Trial:
    found: dict[tuple[str, str], Sums] = {}
    first_measured: list[Arrival] = []

    def note(scored: Scored) -> None:
        found[scored.patent.id, scored.ranking.summary.theme] = scored.judgement.sums

    def before_the_measured() -> Iterator[Arrival]:
        for arrival in arrivals:
            if arrival.parsed.patent and arrival.id in measured:
                first_measured.append(arrival)
                return
            yield arrival

    with closing(Engine(store, messages=False, workers=settings.workers)) as engine:
        engine.on_scored = note
        engine.start(settings)
        for _ in engine.ingest_all(before_the_measured()):
            pass
        for _ in range(1, passes):
            engine.learn_again(0)
        for _ in engine.ingest_all(itertools.chain(first_measured, arrivals)):
            pass
    return Trial(list(found), np.array(list(found.values())))
