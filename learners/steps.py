"""What a model is asked to do, in order: rank a patent, or learn one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from learners.features.document import Document
from learners.rankings import Rankings
from learners.settings import SelectionSettings


class Lesson(IntEnum):
    NONE = 0
    FIRST = 1
    CORRECTION = 2
    REPEAT = 3
    """A later pass over a patent already learned."""


@dataclass(slots=True)
class Teaching:
    document: Document
    labels: Sequence[str]
    key: int
    lesson: Lesson


@dataclass(slots=True)
class Question:
    """`Model.run` fills in the rankings, and the names that their label ids stand for."""

    document: Document
    selection: SelectionSettings
    cited: Sequence[str] = ()
    rankings: Rankings = field(init=False)
    names: Sequence[str] = field(init=False)


Step = Question | Teaching
