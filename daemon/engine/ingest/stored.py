"""An answer in its stored form, which a label is later judged against."""

import numpy as np

from daemon.engine.classifier import Classifier
from daemon.engine.ingest.predictor import Answer
from daemon.store.rankings import (
    StoredLevel,
    StoredRanking,
    Summary,
)
from daemon.store.symbol_table import SymbolTable
from learners.registry import LEARNERS, SLOTS

_STORED_PROBABILITIES = 10


def to_store(classifier: Classifier, answer: Answer) -> StoredRanking:
    scope, task = answer.scope, classifier.tasks[answer.scope.task]
    table = classifier.labels.symbols(scope)
    if answer.levels is None:
        order = table.renumbered(answer.names, answer.rankings.order)
    else:
        rows = answer.rankings.order.tolist()
        order = np.array([table.numbered(answer.names, row) for row in rows], np.int32)
    upper = answer.levels
    levels = None if upper is None else [_stored_level(table, *each) for each in upper.items()]
    selected = answer.rankings.selected
    if task.ranked_by != LEARNERS[: len(task.learners)]:
        row_of = {SLOTS[name]: row for row, name in enumerate(task.ranked_by)}
        slots = range(max(row_of) + 1)
        order = np.take(order, [row_of.get(slot, 0) for slot in slots], axis=0)
        selected = [selected[row_of[slot]] if slot in row_of else -1 for slot in slots]
    summary = Summary(
        task=scope.task,
        theme=scope.theme,
        scheme=task.scheme,
        level=task.level,
        served=SLOTS[task.ranked_by[answer.served]],
        route=answer.route,
        known_symbols=len(table.names),
        depth=order.shape[1],
        selected=selected,
        probabilities=answer.probabilities[:_STORED_PROBABILITIES],
        levels=levels,
        path=answer.path,
        unit=answer.unit,
        similarity=answer.similarity,
        length=answer.length,
        case=answer.case,
    )
    return StoredRanking(summary, order)


def _stored_level(table: SymbolTable, level: str, answer: Answer) -> StoredLevel:
    order = table.numbered(answer.names, answer.rankings.order[0].tolist())
    probabilities = answer.probabilities[:_STORED_PROBABILITIES]
    return StoredLevel(level, answer.route, answer.rankings.selected[0], probabilities, order)
