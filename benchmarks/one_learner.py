"""One learner on ready-made features. Prints its patents per CPU-second, or its MAP."""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks import features
from benchmarks.common import DEPTH, LABEL_DELAY, first_measured, mean_average_precision
from learners.batch import Entry, batch_of
from learners.numerics import Floats, Ints, kernel
from learners.rankings import room_to_rank, write_best
from learners.rules.arow import AROWRule
from learners.rules.mtc import MTCRule
from learners.rules.passive_aggressive import PassiveAggressiveRule
from learners.settings import ModelSettings
from learners.steps import Lesson

# Winnow and Naive Bayes skip bigrams, so they would be timed on less input than the peers.
_RULES = {"mtc": MTCRule, "passive_aggressive": PassiveAggressiveRule, "arow": AROWRule}
_PUBLISHED_RANKS = 10
_BATCH = 256


@kernel
def _best_of_each(scores: Floats, depth: int) -> Ints:
    orders = np.empty((len(scores), min(depth, scores.shape[2])), np.int32)
    room = room_to_rank(scores.shape[2])
    for at in range(len(scores)):
        write_best(scores[at, 0], orders[at], room)
    return orders


def _rankings(learner: str, entries: list[Entry], label_count: int, depth: int) -> Iterator[Ints]:
    """Yield each batch's rankings, a row for each entry, as they stood before its lesson."""
    rule = _RULES[learner](getattr(ModelSettings(), learner))
    for start in range(0, len(entries), _BATCH):
        batch = batch_of(entries[start : start + _BATCH])
        scores = np.empty((len(batch.steps), 1, label_count), np.float32)
        rule.run(batch, scores, 0)
        yield _best_of_each(scores, depth)


def rate(learner: str, lessons: list[Entry], label_count: int) -> float:
    """Timed from each patent's own arrays to its ten best labels and the updated weights."""
    list(_rankings(learner, lessons[:LABEL_DELAY], label_count, _PUBLISHED_RANKS))  # loads kernels
    started = time.process_time()
    count = sum(map(len, _rankings(learner, lessons, label_count, _PUBLISHED_RANKS)))
    return count / (time.process_time() - started)


def accuracy(learner: str, lessons: list[Entry], label_count: int) -> float:
    first, late = first_measured(len(lessons)), []
    for number, lesson in enumerate(lessons):
        if number >= first:
            late.append(Entry(lesson.document))
        if number >= LABEL_DELAY:
            late.append(replace(lessons[number - LABEL_DELAY], asks=False))
    orders = chain.from_iterable(_rankings(learner, late, label_count, DEPTH))
    ranked = (order.tolist() for entry, order in zip(late, orders, strict=True) if entry.asks)
    return mean_average_precision(ranked, [set(each.labels) for each in lessons[first:]])


def main(measure: str, learner: str, folder: str) -> None:
    pairs, label_count = features.load(Path(folder))
    lessons = [Entry(document, True, true.tolist(), 0, Lesson.FIRST) for document, true in pairs]
    print({"rate": rate, "accuracy": accuracy}[measure](learner, lessons, label_count))


if __name__ == "__main__":
    main(*sys.argv[1:])
