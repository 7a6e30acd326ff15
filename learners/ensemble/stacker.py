"""Stacking (Wolpert 1992), learned online from the scores just before each update."""

from collections.abc import Sequence

import numpy as np

from learners.batch import Batch
from learners.ensemble import evidence
from learners.ensemble.evidence import BLEND, bounded
from learners.ensemble.neighbours import Neighbours
from learners.ensemble.network import AVERAGE, CURRENT, descend, forward, new_network
from learners.labels import count_examples
from learners.numerics import Floats, Ids, Ints, f32, kernel, leaf, sigmoid
from learners.rules.base import is_among
from learners.settings import EnsembleSettings, LearnerName
from learners.state import Stateful, with_room
from learners.steps import Lesson
from learners.store.cells import WRITTEN
from learners.store.scratch import Scratch
from learners.store.weights import WeightStore

_TRUST = {"winnow": 0.1, "mtc": 0.5, "naive_bayes": 1.5, "passive_aggressive": 1.0, "arow": 8.0}
_LOG_ODDS_PER_SCORE = 3
_BIAS_RATE = 0.3
_BIAS, _BIAS_SQUARES = range(2)


class Stacker(Stateful):
    """Starts as a fixed blend of the learners, and learns to correct its best labels."""

    _saved = ("_network", "_biases", "_steps", "_neighbours", "_company")

    def __init__(self, settings: EnsembleSettings, learners: Sequence[LearnerName]) -> None:
        self._voters, self._rate = settings.neighbours, settings.learning_rate
        self.row = learners.index("ensemble")
        trust = [_TRUST.get(name, 0.0) for name in learners]
        self._trust = np.array([each / sum(trust) for each in trust], np.float32)
        self._network = new_network(2 * (len(learners) - 1) + evidence.OTHER_INPUTS)
        self._biases = np.zeros((2, 0), np.float32)
        self._steps = 0
        self._neighbours = Neighbours()
        self._company = WeightStore()

    @property
    def nbytes(self) -> int:
        own = self._network.nbytes + self._biases.nbytes
        return own + self._neighbours.nbytes + self._company.nbytes

    def run(self, batch: Batch, scores: Floats, examples: Ints) -> None:
        """Fill in the ensemble's row from the others, and learn from each first lesson.

        The network that learns scores a lesson in the spare last row; its average ranks.
        `examples` counts each label's patents before the batch.
        """
        company, width, at = self._company, scores.shape[2], 0
        votes, examples = np.zeros((len(scores), 2, width), np.float32), examples.copy()
        if self._voters:
            self._neighbours.run(batch, self._voters, votes)
        if Lesson.FIRST in batch.steps["lesson"].tolist():
            self._biases = with_room(self._biases, width)
        scratch = company.scratch(batch.most_labels + evidence.LEADERS, batch.most_labels, width)
        while width:
            at, self._steps = _run(
                company.table, company.pool, scratch, batch, at, scores, self.row, self._trust,
                votes, examples, self._network, self._biases, self._steps, self._rate,
            )  # fmt: skip
            if at == len(scores):
                return
            company.change(evidence.count_company, width, scratch, batch.true_labels(at))
            at += 1

    def shrink(self, target_bytes: int) -> None:
        share = target_bytes / self.nbytes
        self._neighbours.shrink(int(self._neighbours.nbytes * share))
        self._company.shrink(target_bytes - self.nbytes + self._company.nbytes)


@kernel
def _run(
    table: Ids,
    pool: Ids,
    scratch: Scratch,
    batch: Batch,
    first: int,
    scores: Floats,
    row: int,
    trust: Floats,
    votes: Floats,
    examples: Ints,
    network: Floats,
    biases: Floats,
    learned: int,
    rate: float,
) -> tuple[int, int]:
    """Stop at a step that is done but for its company, which lacks room; count the lessons."""
    signals = np.empty((evidence.SIGNALS, scores.shape[2]), np.float32)
    for at in range(first, len(scores)):
        step, own = batch.steps[at], scores[at]
        true, learns = batch.labels[step.first_label : step.last_label], step.lesson == Lesson.FIRST
        if step.asks or learns:
            candidates = evidence.choose_candidates(own, trust, votes[at], signals)
            evidence.add_company(table, pool, scratch, examples, candidates, signals)
            terms = step.end - step.start
            inputs = evidence.describe(
                own, trust, votes[at], signals, candidates, examples, learned, terms
            )
            if step.asks:
                corrections, _ = forward(network[AVERAGE], inputs)
                _write_scores(own[row], signals[BLEND], candidates, corrections, biases)
            if learns:
                corrections, hidden = forward(network[CURRENT], inputs)
                _write_scores(own[-1], signals[BLEND], candidates, corrections, biases)
                learned += 1
                errors = _learn_biases(biases, own[-1], candidates, true)
                descend(network, inputs, hidden, errors, rate, learned)
        count_examples(batch, at, at + 1, examples)
        paired = learns and len(true) > 1
        if paired and evidence.count_company(table, pool, scratch, true) != WRITTEN:
            return at, learned
    return len(scores), learned


@kernel
def _learn_biases(biases: Floats, scores: Floats, candidates: Ints, true: Ints) -> Floats:
    """Return each candidate's error."""
    errors = np.empty(len(candidates), np.float32)
    for at, label in enumerate(candidates):
        log_odds = _LOG_ODDS_PER_SCORE * (bounded(scores[label]) - f32(1))
        error = errors[at] = sigmoid(log_odds) - f32(is_among(label, true))
        biases[_BIAS_SQUARES, label] += error * error
        biases[_BIAS, label] -= _BIAS_RATE * error / np.sqrt(1 + biases[_BIAS_SQUARES, label])
    return errors


@leaf
def _write_scores(
    scores: Floats, blend: Floats, candidates: Ints, corrections: Floats, biases: Floats
) -> None:
    """The other labels keep the blend's order, under the lowest candidate."""
    lowest = f32(np.inf)
    for at, label in enumerate(candidates):
        if label < biases.shape[1]:
            corrections[at] += biases[_BIAS, label]
        corrections[at] = blend[label] + corrections[at] * f32(1 / _LOG_ODDS_PER_SCORE)
        lowest = min(lowest, corrections[at])
    shift = lowest - blend[candidates[-1]]
    for label in range(len(scores)):
        scores[label] = blend[label] + shift
    for at, label in enumerate(candidates):
        scores[label] = corrections[at]
