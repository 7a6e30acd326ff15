"""What a model knows of labels before their examples: titles, and the scheme's tree."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from daemon.engine.state.tasks import THEME_LENGTH, Tasks
from daemon.schemes import Scheme
from daemon.schemes.definitions import Definition
from learners.features.featurizer import Featurizer
from learners.features.idf import RunningIdf
from learners.features.terms import Terms
from learners.hierarchy.model import HierarchicalModel
from learners.model import Model

_TITLES_AT_ONCE = 4096


class TaskTree:
    """Always answers from the edition in force."""

    def __init__(self, tasks: Tasks, task: str) -> None:
        self._schemes, self._scheme = tasks.schemes, tasks[task].scheme
        self._levels = tasks.levels[task]
        self.depth = len(self._levels)

    def cut(self, label: str, level: int) -> str | None:
        return self._schemes[self._scheme].cut(label, self._levels[level])

    def parent(self, label: str) -> str | None:
        return self._schemes[self._scheme].parent(label)


def places(schemes: Mapping[str, Scheme], name: str, symbol: str) -> list[str]:
    """Return a symbol and all that it lies under."""
    scheme = schemes[name]
    return [*([symbol[:THEME_LENGTH]] if scheme.by_theme else []), *scheme.path(symbol)]


def define_labels(model: Model, definitions: Sequence[Definition], featurizer: Featurizer) -> None:
    terms = [featurizer.terms({"title": d.title, "abstract": d.description}) for d in definitions]
    # An idf of their own makes definitions independent of when the model is first opened.
    idf = RunningIdf()
    for each in terms:
        idf.observe(each)
    for definition, each in zip(definitions, terms, strict=True):
        model.define(definition.label, idf.weigh(each), definition.parent)


def define_tree(
    model: HierarchicalModel,
    tasks: Tasks,
    task: str,
    definitions: Sequence[Definition],
    featurizer: Featurizer,
) -> None:
    """Give a model every label of the edition and of its task's definitions, with their titles."""
    scheme = tasks.scheme(task)
    defined = {each.label: f"{each.title} {each.description}" for each in definitions}

    def listed(level: str) -> Iterator[str]:
        for label in chain(scheme.labels(level), scheme.at_level(defined, level)):
            # An edition may still list a symbol that has been reclassified.
            if label in scheme.current([label], 0):
                yield label

    def titles(labels: Sequence[str]) -> Iterator[Terms]:
        for first in range(0, len(labels), _TITLES_AT_ONCE):
            some = labels[first : first + _TITLES_AT_ONCE]
            texts = [defined.get(label) or scheme.text(label) for label in some]
            # In two sections, as the features may leave either out.
            yield from featurizer.terms_of_many({"title": t, "abstract": t} for t in texts)

    model.define([listed(level) for level in tasks.levels[task]], titles)
