"""Stacking (Wolpert 1992), learned online from the scores just before each update."""

from collections.abc import Sequence

import numpy as np

from learners.ensemble import evidence
from learners.ensemble.evidence import BLEND, CLOSEST, SHARES, bounded
from learners.ensemble.neighbours import Neighbours, Postings, vote
from learners.ensemble.network import AVERAGE, CURRENT, descend, forward, new_network
from learners.features.document import Document
from learners.numerics import Floats, Ids, Ints, f32, kernel, leaf, sigmoid
from learners.rules.base import Example, is_among
from learners.settings import EnsembleSettings, LearnerName
from learners.state import Stateful, with_room
from learners.store.weights import WeightStore

_TRUST = {"winnow": 0.1, "mtc": 0.5, "naive_bayes": 1.5, "passive_aggressive": 1.0, "arow": 8.0}
_LOG_ODDS_PER_SCORE = 3
_BIAS_RATE = 0.3
_BIAS, _BIAS_SQUARES = range(2)
_RANKING_ONLY = np.zeros(0, np.int32)


class Stacker(Stateful):
    """Starts as a fixed blend of the learners, and learns to correct its best labels."""

    _saved = ("_network", "_biases", "_steps", "_neighbours", "_company")

    def __init__(self, settings: EnsembleSettings, learners: Sequence[LearnerName]) -> None:
        self._voters, self._rate = settings.neighbours, settings.learning_rate
        self._row = learners.index("ensemble")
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

    def score(self, document: Document, scores: Floats, examples: Ints) -> None:
        """Fill in the ensemble's row from the others. `examples` counts each label's patents."""
        self._run(document, scores, examples, _RANKING_ONLY, 0.0)

    def learn(self, example: Example, scores: Floats, examples: Ints) -> None:
        """Score as `score` does, then learn from a patent that no learner had seen."""
        document, true = example.document, example.labels
        self._biases = with_room(self._biases, scores.shape[1])
        self._run(document, scores, examples, true, self._rate)
        self._steps += 1
        if self._voters:
            self._neighbours.add(document, true, example.key)
        if len(true) > 1:
            self._company.change(evidence.count_company, scores.shape[1], true, scores.shape[1])

    def correct(self, example: Example) -> None:
        self._neighbours.correct(example.labels, example.key)

    def shrink(self, target_bytes: int) -> None:
        share = target_bytes / self.nbytes
        self._neighbours.shrink(int(self._neighbours.nbytes * share))
        self._company.shrink(target_bytes - self.nbytes + self._company.nbytes)

    def _run(
        self, document: Document, scores: Floats, examples: Ints, true: Ints, rate: float
    ) -> None:
        index, company = self._neighbours, self._company
        _stack(
            scores, self._row, self._trust, document.ids, document.values, examples,
            index.postings, index.labels, index.patents, self._voters, company.table, company.pool,
            self._network, self._biases, self._steps, true, rate,
        )  # fmt: skip


@kernel
def _stack(
    scores: Floats,
    row: int,
    trust: Floats,
    ids: Ids,
    values: Floats,
    examples: Ints,
    postings: Postings,
    their_labels: Ints,
    indexed: int,
    voters: int,
    table: Ids,
    pool: Ids,
    network: Floats,
    biases: Floats,
    steps: int,
    true: Ints,
    rate: float,
) -> None:
    """Write the ensemble's scores, and with a rate learn from them: one call, to spare Python."""
    if not scores.shape[1]:
        return
    signals = np.zeros((evidence.SIGNALS, scores.shape[1]), np.float32)
    if voters:
        vote(
            postings, their_labels, indexed, ids, values, voters, signals[SHARES], signals[CLOSEST]
        )
    candidates = evidence.choose_candidates(scores, trust, signals)
    evidence.add_company(table, pool, examples, candidates, signals)
    inputs = evidence.describe(scores, trust, signals, candidates, examples, steps, len(ids))
    corrections, hidden = forward(network[CURRENT if rate else AVERAGE], inputs)
    for at in range(len(candidates)):
        if candidates[at] < biases.shape[1]:
            corrections[at] += biases[_BIAS, candidates[at]]
    _write_scores(scores[row], signals[BLEND], candidates, corrections)
    if rate:
        errors = np.empty(len(candidates), np.float32)
        for at, label in enumerate(candidates):
            log_odds = _LOG_ODDS_PER_SCORE * (bounded(scores[row, label]) - f32(1))
            error = errors[at] = sigmoid(log_odds) - f32(is_among(label, true))
            biases[_BIAS_SQUARES, label] += error * error
            biases[_BIAS, label] -= _BIAS_RATE * error / np.sqrt(1 + biases[_BIAS_SQUARES, label])
        descend(network, inputs, hidden, errors, rate, steps + 1)


@leaf
def _write_scores(scores: Floats, blend: Floats, candidates: Ints, corrections: Floats) -> None:
    """The other labels keep the blend's order, under the lowest candidate."""
    lowest = f32(np.inf)
    for at, label in enumerate(candidates):
        corrections[at] = blend[label] + corrections[at] * f32(1 / _LOG_ODDS_PER_SCORE)
        lowest = min(lowest, corrections[at])
    shift = lowest - blend[candidates[-1]]
    for label in range(len(scores)):
        scores[label] = blend[label] + shift
    for at, label in enumerate(candidates):
        scores[label] = corrections[at]
