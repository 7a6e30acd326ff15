"""What an answer holds beside the ranking at its task's level: upper levels, path and unit."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import prod
from typing import Any, NamedTuple

from daemon.engine.classifier import Classifier
from daemon.engine.evaluation.claims import UNIT
from daemon.engine.evaluation.routers import Admits
from daemon.engine.state.unit_tables import UnitTable
from daemon.schemes import NONE_OF_THESE, Scheme
from daemon.store.rankings import PROBABILITY_STEPS, StoredStep, StoredUnit, in_steps
from learners.rankings import Rankings
from learners.steps import Step
from learners.tree.units import likeliest_unit

_RANKS_READ, _SIBLINGS_READ = 20, 10
_LEAST_PROBABILITY = 0.01


class Likely(NamedTuple):
    """The leading labels of one level."""

    level: str
    labels: list[tuple[str, float]]

    @classmethod
    def of(cls, level: str, rankings: Rankings, row: int, names: Sequence[str]) -> "Likely":
        order = rankings.order[row, :_RANKS_READ].tolist()
        pairs = enumerate(zip(order, rankings.probability[row, :_RANKS_READ].tolist(), strict=True))
        return cls(
            level, [(names[n], p) for at, (n, p) in pairs if p >= _LEAST_PROBABILITY or not at]
        )


def path_of(scheme: Scheme, steps: Sequence[Step], sure: int, own: Likely) -> list[StoredStep]:
    """Take a step for each level, the first `sure` of them sure, and add the places between."""
    known: dict[str, StoredStep] = {}
    for at, (label, probability) in enumerate(steps):
        # On a short branch of an own tree, one label is the step of several levels.
        if at < sure or label not in known or not known[label].sure:
            known[label] = StoredStep(label, in_steps(probability), at < sure)
    labels = scheme.path(steps[-1].label) if steps else []
    # Only a label under the step of the level above can lie under a place between.
    near = own.labels[:_SIBLINGS_READ] if len(labels) > len(known) and len(steps) > 1 else ()
    paths = [
        (scheme.path(each), p)
        for each, p in near
        if each.startswith(steps[-2].label) or scheme.is_own
    ]
    path: list[StoredStep] = []
    for at, label in enumerate(labels):
        if label in known:
            path.append(known[label])
        elif path:
            below = next(known[each] for each in labels[at:] if each in known)
            under = [p for places, p in paths if label in places]
            probability = max(_any_of(under, path[-1].probability), below.probability)
            path.append(StoredStep(label, probability, below.sure))
    return path


def unit_of(
    classifier: Classifier, task: str, levels: Sequence[Likely], admits: Admits
) -> StoredUnit:
    digest = classifier.schemes.in_force.units[task]
    name, score = likeliest_unit(_by_unit(classifier.unit_tables.get(task, digest), levels))
    stored = in_steps(score)
    probability = classifier.evaluator.levels.unit_probability(task, stored / PROBABILITY_STEPS)
    steps = in_steps(probability) if name else 0
    sure = bool(name) and admits(UNIT, steps / PROBABILITY_STEPS)
    return StoredUnit(name, steps, stored, digest, sure)


def additions(
    levels: Mapping[str, Any] | None,
    path: Sequence[StoredStep],
    unit: StoredUnit | None,
    titles: Callable[[str], str | None],
) -> dict[str, Any]:
    """Word them as they are published. `levels` is worded already, and None for a flat task."""
    added: dict[str, Any] = {}
    if levels is not None:
        added["levels"] = levels
        added["path"] = [
            {"label": label}
            | ({"title": title} if (title := titles(label)) else {})
            | {"probability": steps / PROBABILITY_STEPS, "sure": sure}
            for label, steps, sure in path
        ]
    if unit:
        probability = unit.probability / PROBABILITY_STEPS
        added["unit"] = {"name": unit.name, "probability": probability, "sure": unit.sure}
    return added


def agreeing(selected: Sequence[str], below: Sequence[str]) -> Sequence[str]:
    """An upper level selects "none of these" exactly when the task's own level does."""
    return below if NONE_OF_THESE in below else [each for each in selected if each != NONE_OF_THESE]


def _any_of(probabilities: Sequence[float], above: int) -> int:
    """Return the chance of any of some labels, if they are independent given the step above."""
    given = (min(each * PROBABILITY_STEPS / max(above, 1), 1) for each in probabilities)
    return round(above * (1 - prod(1 - each for each in given)))


def _by_unit(table: UnitTable, levels: Sequence[Likely]) -> Iterator[tuple[str, float]]:
    """Read each branch at the highest level at which it lies in one unit, as that is the surest."""
    above = None
    for likely in levels:
        for label, probability in likely.labels:
            is_open = above is None or table.scheme.cut(label, above) in table.divided
            is_whole = likely is levels[-1] or label not in table.divided
            if is_open and is_whole and (unit := table.unit_of(label)):
                yield unit, probability
        above = likely.level
