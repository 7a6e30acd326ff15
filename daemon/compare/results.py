"""A comparison's table and plot."""

import csv
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from daemon.compare.trial import Trial
from daemon.runtime.errors import PatentdError
from learners.evaluation.measures import AP, F1, ONE, Sums, summarise
from learners.evaluation.paired import paired_difference
from learners.registry import SLOTS

_MEASURES = (
    "cases",
    "map",
    "r_precision",
    "p_at_1",
    "precision",
    "recall",
    "f1_micro",
    "f1_document",
)
HEADER = "variant", "learner", *_MEASURES, "map_gain", "map_ci95", "f1_gain", "f1_ci95"
_CURVE_POINTS = 200


class Result(NamedTuple):
    variant: str
    learner: str
    trial: Trial

    @property
    def sums(self) -> Sums:
        return self.trial.sums[:, SLOTS[self.learner]]


def rows(results: Sequence[Result], measured: Collection[str]) -> Iterator[list[Any]]:
    """Yield each result's measures, and its gain over the first on the same cases."""
    first = None
    for result in results:
        own = {case: i for i, case in enumerate(result.trial.cases) if case[0] in measured}
        cases = {case: result.sums[i] for case, i in own.items()}
        first = first or cases
        shared = [case for case in cases if case in first]
        if len(shared) < 2:
            raise PatentdError(f"{result.variant}: fewer than two of its patents were measured")
        pairs = np.array([[cases[case], first[case]] for case in shared]) / ONE
        gains = [paired_difference(*pairs[:, :, column].T)[:2] for column in (AP, F1)]
        summary = summarise(np.sum(list(cases.values()), axis=0))
        shown = [None] * 4 if cases is first else [*gains[0], *gains[1]]
        yield [result.variant, result.learner, *(summary[name] for name in _MEASURES), *shown]


def write_table(path: Path, table: Sequence[Sequence[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([HEADER, *(map(_cell, row) for row in table)])


def write_curves(path: Path, results: Sequence[Result]) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    window = max(1, min(len(result.sums) for result in results) // 10)
    # A variant's name is text, even with a dollar sign in it.
    with rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(10, 5), layout="constrained")
        axes = figure.subplots()
        for index, result in enumerate(results):
            total = np.concatenate([[0], np.cumsum(result.sums[:, AP] / ONE)])
            ends = np.linspace(window, len(result.sums), _CURVE_POINTS).astype(int)
            means, style = (total[ends] - total[ends - window]) / window, "-:"[index // 10 % 2]
            axes.plot(ends, means, style, label=f"{result.learner}: {result.variant}")
        axes.set(xlabel="Labelled patents", ylabel=f"MAP of the last {window:,}")
        axes.grid(alpha=0.3)
        figure.legend(loc="outside right center", fontsize="small")
        figure.savefig(path, dpi=120)


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 4)
    # A spreadsheet would run these as a formula.
    return f"'{value}" if isinstance(value, str) and value.lstrip()[:1] in "=+-@" else value
