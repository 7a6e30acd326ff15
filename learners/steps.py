"""What a model is asked and taught, and what it answers."""

from collections.abc import Sequence
from typing import NamedTuple

from learners.example import Example, UpdateKind
from learners.rankings import Rankings
from learners.settings import SelectionSettings

_ALL_RANKED, _RANKED_EVERY = 10_000, 8


class Question(NamedTuple):
    example: Example
    selection: SelectionSettings
    cited: Sequence[str] = ()
    """Each label once for every cited patent that has it."""
    withheld: Sequence[str] = ()
    """These labels, and what lies below them, are not offered."""


class Lesson(NamedTuple):
    example: Example
    labels: Sequence[str]
    """Each teaches the levels that it reaches."""
    key: int
    """Names the patent, in 63 bits."""
    kind: UpdateKind = UpdateKind.FIRST
    ranked: bool = True
    """If not, only the learners are taught, and neither the ranker nor the calibration."""
    rehearsed: bool = False
    """Set by the model, on the lessons that it repeats."""


class Step(NamedTuple):
    label: str
    probability: float


class Answer(NamedTuple):
    levels: list[Rankings]
    """From the top down. A model of one level has a row for each learner, and others one row."""
    path: list[Step]
    """A step for each level that has a candidate. Empty in a model of one level."""


def worth_ranking(earlier_lessons: int) -> bool:
    """The ranker is small and settles early, and ranking is most of a lesson's cost."""
    return earlier_lessons < _ALL_RANKED or earlier_lessons % _RANKED_EVERY == 0
