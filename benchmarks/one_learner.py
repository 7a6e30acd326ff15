"""One learner on ready-made features. Prints its patents per CPU-second, or its MAP."""

import sys
import time
from pathlib import Path

from benchmarks import features
from benchmarks.common import DEPTH, LABEL_DELAY, first_measured, mean_average_precision
from learners.arrays import Ints
from learners.example import Candidates, Example, Update
from learners.kernels.candidates import best
from learners.labels import Labels
from learners.learner import Learner
from learners.registry import REGISTRY
from learners.settings import ModelSettings

_PUBLISHED_RANKS = 10
_Stream = list[tuple[Example, Update]]


def _new(name: str, label_count: int) -> Learner:
    labels = Labels()
    labels.intern([str(label) for label in range(label_count)])
    return REGISTRY[name](getattr(ModelSettings(), name), labels)


def _ranking(found: Candidates, depth: int) -> Ints:
    return found.labels.take(best(found.labels, found.scores, depth))


def _rank_and_learn(learner: Learner, stream: _Stream) -> None:
    for example, update in stream:
        found = learner.score(example)
        _ranking(found, _PUBLISHED_RANKS)
        learner.learn(example, update, found)


def rate(name: str, stream: _Stream, label_count: int) -> float:
    """Timed from each patent's own arrays to its ten best labels and the updated weights."""
    _rank_and_learn(_new(name, label_count), stream[:LABEL_DELAY])  # loads kernels
    started = time.process_time()
    _rank_and_learn(_new(name, label_count), stream)
    return len(stream) / (time.process_time() - started)


def accuracy(name: str, stream: _Stream, label_count: int) -> float:
    learner, first, rankings = _new(name, label_count), first_measured(len(stream)), []
    for number, (example, _) in enumerate(stream):
        if number >= first:
            rankings.append(_ranking(learner.score(example), DEPTH).tolist())
        if number >= LABEL_DELAY:
            earlier, update = stream[number - LABEL_DELAY]
            learner.learn(earlier, update, learner.score(earlier))
    truths = [set(update.labels.tolist()) for _, update in stream[first:]]
    return mean_average_precision(rankings, truths)


def main(measure: str, name: str, folder: str) -> None:
    pairs, label_count = features.load(Path(folder))
    stream = [(Example(terms), Update(true)) for terms, true in pairs]
    print({"rate": rate, "accuracy": accuracy}[measure](name, stream, label_count))


if __name__ == "__main__":
    main(*sys.argv[1:])
