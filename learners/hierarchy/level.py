"""One level of a hierarchical model: it chooses candidates and learns to rank them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from learners.arrays import Floats, Ints, with_room
from learners.ensemble.network import AVERAGE, CURRENT, descend, forward, new_network
from learners.example import NO_CANDIDATES, Candidates, Example, TermVector, Update, UpdateKind
from learners.hierarchy.candidates import FIELDS, ODDS, nearest_labels, pool_of, strong_titles
from learners.hierarchy.evidence import (
    OTHER_INPUTS,
    describe,
    guess_at_top,
    guess_below,
    likeliest,
)
from learners.hierarchy.neighbours import Voters
from learners.hierarchy.output import learn_biases, probabilities
from learners.hierarchy.titles import Titles
from learners.hierarchy.tree import LevelLabels
from learners.kernels.candidates import largest, zeros
from learners.learner import Learner
from learners.rankings import DEPTH
from learners.state import State, Stateful

_SCORED = 64
"""The members score this many candidates. The rest are rarely right."""


class Matches(NamedTuple):
    """What the titles say of one level's labels."""

    own: Candidates
    """The cosine to each label's own title, where that is not 0."""
    strong: Ints
    """The labels with the best titles at or below them."""
    strength: Floats
    parents: Ints
    """The parent of each strong label."""


class Scored(NamedTuple):
    """One level's candidates for an example, in the order of the first guess."""

    labels: Ints
    probability: Floats
    order: Ints
    """Their places here, best first."""
    parents: Ints
    """The place of each one's parent among the candidates of the level above."""
    known: Floats
    examples: Ints
    scores: Floats
    """As [member, label]."""
    inputs: Floats


_NONE = NO_CANDIDATES.labels
NO_MATCHES = Matches(NO_CANDIDATES, _NONE, np.zeros((0, 2), np.float32), _NONE)
_ZERO, _ROW = np.zeros(1, np.int32), np.zeros((1, FIELDS), np.float32)
ROOT = Scored(_ZERO, np.ones(1, np.float32), _ZERO, _ZERO, _ROW, _ZERO, _ROW, _ROW)
"""Stands above the top level: one parent, which is certain."""


class Level(Stateful):
    """Its members score only the candidates, and a network combines all that is known of those."""

    _saved = ("labels", "titles", "_network", "_biases", "_steps")

    def __init__(self, labels: LevelLabels, members: Sequence[Learner], rate: float) -> None:
        self.labels = labels
        self.titles = Titles()
        self.members = members
        self._rate = rate
        self._network = new_network(OTHER_INPUTS + 2 * len(members))
        self._biases = np.zeros((2, 0), np.float32)
        self._steps = 0

    @property
    def nbytes(self) -> int:
        own = self.labels.nbytes + self.titles.nbytes + self._network.nbytes + self._biases.nbytes
        return own + sum([member.nbytes for member in self.members])

    def match(self, x: TermVector, below: Matches) -> Matches:
        own, rows = self.titles.matches(x, self.labels.count), zeros(self.labels.count)
        strong, strength = strong_titles(own.labels, own.scores, *below[2:], rows)
        return Matches(own, strong, strength, self.labels.parents.take(strong))

    def score(
        self, example: Example, voters: Voters, matches: Matches, offered: Candidates, above: Scored
    ) -> Scored:
        """`offered` are further candidates, each with a probability."""
        # 1. Pool what the sources suggest, and keep the likeliest children of the labels above.
        labels, known, parents = self._candidates(voters, matches, offered, above)
        # 2. Have the members score them.
        scores = np.zeros((len(self.members), len(labels)), np.float32)
        for row, member in enumerate(self.members):
            if member.reads(example):
                scores[row, :_SCORED] = member.score_candidates(example, labels[:_SCORED])
        # 3. Correct the first guess. The network that learns is noisy, so its average ranks.
        examples = self.labels.examples.take(labels)
        inputs = describe(
            known, examples, scores, parents,
            above.known, above.probability, above.examples, _first_scores(above),
            float(voters.cosines[0]) if len(voters.cosines) else 0.0, len(example.terms.ids),
        )  # fmt: skip
        corrections, _ = forward(self._network[AVERAGE], inputs)
        odds, of_parents = known[:, ODDS].copy(), above.probability.take(parents)
        probability = probabilities(labels, odds, corrections, self._biases, of_parents)
        order = largest(probability, DEPTH)
        return Scored(labels, probability, order, parents, known, examples, scores, inputs)

    def learn(self, example: Example, update: Update, scored: Scored) -> None:
        """Learn from a new patent, given the scores that it has just before."""
        if len(scored.labels):
            self._steps += 1
            self._biases = with_room(self._biases, self.labels.count)
            corrections, hidden = forward(self._network[CURRENT], scored.inputs)
            odds = scored.known[:, ODDS].copy()
            errors = learn_biases(scored.labels, odds, corrections, self._biases, update.labels)
            descend(self._network, scored.inputs, hidden, errors, self._rate, self._steps)
        for member, scores in zip(self.members, scored.scores, strict=True):
            if member.reads(example):
                member.learn(example, update, Candidates(scored.labels[:_SCORED], scores[:_SCORED]))
        self.labels.count_example(update.labels)

    def learn_beside(self, example: Example, update: Update, voters: Voters) -> None:
        """Teach only the members, to tell the true labels from those of the nearest patents."""
        rivals = nearest_labels(voters.labels, self.labels.level, zeros(self.labels.count))
        for member in self.members:
            if member.reads(example):
                scores = member.score_candidates(example, rivals)
                member.learn(example, update, Candidates(rivals, scores))
        if update.kind is not UpdateKind.REPEAT:
            self.labels.count_example(update.labels)

    def contributions(self, example: Example, label: int) -> Floats:
        """Return each term's share of the label's linear scores and of its title's cosine."""
        shares = self.titles.contributions(example.terms, label)
        for member in self.members:
            if member.reads(example) and (own := member.contributions(example, label)) is not None:
                shares += own
        return shares

    def _candidates(
        self, voters: Voters, matches: Matches, offered: Candidates, above: Scored
    ) -> tuple[Ints, Floats, Ints]:
        tree = self.labels
        labels, known = pool_of(
            np.ascontiguousarray(voters.labels[:, tree.level]), voters.cosines,
            matches.own.labels, matches.own.scores, matches.strong, matches.strength,
            offered.labels, offered.scores,
            above.labels.take(above.order), tree.commonest, tree.broader, zeros(tree.count),
        )  # fmt: skip
        if tree.above is None:
            parents = guess_at_top(known, self._steps)
        else:
            parents = guess_below(
                labels, known, tree.parents, tree.examples,
                above.labels, above.known, above.probability, above.examples,
                zeros(tree.above.count),
            )  # fmt: skip
        kept = likeliest(known, DEPTH)
        return labels.take(kept), known.take(kept, axis=0), parents.take(kept)

    def _values(self) -> State:
        return super()._values() | {member.name: member for member in self.members}


def _first_scores(scored: Scored) -> Floats:
    return scored.scores[0] if len(scored.scores) else scored.probability
