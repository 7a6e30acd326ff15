"""What a model knows of labels before their examples: titles, and the scheme's tree."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from daemon.engine.state.tasks import THEME_LENGTH, Tasks
from daemon.schemes import Scheme
from daemon.schemes.definitions import Definition
from learners.features.featurizer import Featurizer
from learners.features.terms import Terms
from learners.model import Model

_TITLES_AT_ONCE = 4096
_EXTENDS = {"cpc": "ipc", "fi": "ipc"}


class TaskTree:
    """Always answers from the edition in force. `parents` are those of the task's definitions."""

    def __init__(self, tasks: Tasks, task: str, parents: Mapping[str, str]) -> None:
        self._schemes, self._scheme = tasks.schemes, tasks[task].scheme
        self._levels, self._parents = tasks.levels[task], parents
        self.depth = len(self._levels)
        self.extends = _EXTENDS.get(self._scheme, "")

    def cut(self, label: str, level: int) -> str | None:
        return self._schemes[self._scheme].cut(label, self._levels[level])

    def parent(self, label: str) -> str | None:
        return self._parents.get(label) or self._schemes[self._scheme].parent(label)


def places(schemes: Mapping[str, Scheme], name: str, symbol: str) -> list[str]:
    """Return a symbol and all that it lies under."""
    scheme = schemes[name]
    path = scheme.path(symbol)
    # A path starts at the subclass, but a class or a section may be known.
    above = [symbol[:THEME_LENGTH]] if scheme.by_theme else scheme.spelled_lineage(path[0])[1:]
    return [*above, *path]


def uses_edition(tasks: Tasks, task: str) -> bool:
    """Whether the edition's labels can be suggested by their titles, before any example."""
    scheme = tasks.scheme(task)
    return tasks[task].hierarchical or (scheme.is_own and len(scheme.edition) > 0)


def define(
    model: Model, tasks: Tasks, task: str, definitions: Sequence[Definition], featurizer: Featurizer
) -> None:
    """Give a model the labels of its task's definitions and of the edition, with their titles."""
    scheme, with_edition = tasks.scheme(task), uses_edition(tasks, task)
    defined = {each.label: f"{each.title} {each.description}" for each in definitions}

    def listed(level: str) -> Iterator[str]:
        of_edition = scheme.labels(level) if with_edition else ()
        for label in chain(of_edition, scheme.at_level(defined, level)):
            # An edition may still list a symbol that has been reclassified.
            if label in scheme.current([label], sys.maxsize):
                yield label

    def titles(labels: Sequence[str]) -> Iterator[Terms]:
        for first in range(0, len(labels), _TITLES_AT_ONCE):
            some = labels[first : first + _TITLES_AT_ONCE]
            texts = [defined.get(e) or (scheme.text(e) if with_edition else "") for e in some]
            # In two sections, as the features may leave either out.
            yield from featurizer.terms_of_many({"title": t, "abstract": t} for t in texts)

    model.define([listed(level) for level in tasks.levels[task]], titles)
