"""Put the labels of a patent's relatives before the model's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from daemon.engine.state.history import History
from daemon.engine.state.tasks import Tasks
from daemon.store.rankings import Scope
from learners.rankings import DEPTH, Rankings
from learners.steps import Answer, Step

_MOST_LISTED = 20


class Relative(NamedTuple):
    id: str
    labels: Sequence[str]


def labelled(tasks: Tasks, scope: Scope, relatives: Sequence[History]) -> list[Relative]:
    """Return those with labels in a model's scheme, the last confirmed first."""
    key = tasks[scope.task].scheme, scope.theme
    found = sorted((e for e in relatives if key in e.sets), key=lambda each: -each.sets[key].seq)
    listed = (Relative(each.id, each.symbols(*scope)) for each in found[:_MOST_LISTED])
    return [each for each in listed if each.labels]


def offered(
    tasks: Tasks, task: str, relatives: Sequence[Relative], within: Sequence[str]
) -> list[Sequence[str]]:
    """Return each one's symbols that lie under the known ones, if any reaches the top level."""
    scheme, top = tasks.scheme(task), tasks.levels[task][0]
    sets = (
        [each for each in relative.labels if not within or {*scheme.path(each)} & {*within}]
        for relative in relatives
    )
    return [each for each in sets if scheme.at_level(each, top)]


def led_by(
    tasks: Tasks, task: str, sets: Sequence[Sequence[str]], probability: float, answer: Answer
) -> Answer:
    """Select the first set, and rank the others' symbols next at half its probability."""
    scheme, levels, path = tasks.scheme(task), [], []
    for level, rankings in zip(tasks.levels[task], answer.levels, strict=True):
        first = scheme.at_level(sets[0], level)
        others = scheme.at_level([symbol for each in sets for symbol in each], level)
        leading = dict.fromkeys(first, probability)
        leading |= {each: probability / 2 for each in others if each not in leading}
        levels.append(_behind(leading, max(len(first), 1), rankings) if leading else rankings)
        if step := scheme.cut(sets[0][0], level):
            path.append(Step(step, probability))
    return Answer(levels, path)


def _behind(leading: dict[str, float], selected: int, rankings: Rankings) -> Rankings:
    least, rows = min(leading.values()), []
    for order, chances in zip(rankings.order.tolist(), rankings.probability.tolist(), strict=True):
        own = {
            rankings.names[label]: min(p, least) for label, p in zip(order, chances, strict=True)
        }
        rows.append([*(leading | {n: p for n, p in own.items() if n not in leading}).items()])
    depth, ids = min(DEPTH, *map(len, rows)), dict[str, int]()
    return rankings._replace(
        order=np.array(
            [[ids.setdefault(n, len(ids)) for n, _ in r[:depth]] for r in rows], np.int32
        ),
        probability=np.array([[p for _, p in row[:depth]] for row in rows], np.float32),
        selected=[min(selected, depth)] * len(rows),
        known_words=True,
        names=list(ids),
    )
