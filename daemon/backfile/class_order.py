"""Tell whether patents come sorted by class, which flatters measures and misleads a learner."""

from array import array
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from daemon.arrivals import Arrival

_FEWEST_PATENTS = 50
# A weekly gazette is sorted by class too, so the comparison reaches further back than its runs.
_STEP_SHARE, _LONGEST_STEP = 1 / 50, 200


def main_class(arrival: Arrival, schemes: Sequence[str]) -> str | None:
    """Return the main label in the first of these schemes that has one."""
    labels = arrival.parsed.label.labels if arrival.parsed.label else {}
    return next((symbols[0] for name in schemes if (symbols := labels.get(name))), None)


class ClassOrder:
    """Takes the main label of each patent in turn."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._subclasses = array("i")
        self._sections = array("i")

    def add(self, label: str) -> None:
        self._subclasses.append(self._numbers.setdefault(label[:4], len(self._numbers)))
        self._sections.append(ord(label[0]))

    def watch(self, arrivals: Iterable[Arrival], schemes: Sequence[str]) -> Iterator[Arrival]:
        """Take a stream's labels. The order of a file of labels alone flatters nothing."""
        with_text: set[int | None] = set()
        for arrival in arrivals:
            if arrival.parsed.patent:
                with_text.add(arrival.reading)
            if arrival.reading in with_text and (label := main_class(arrival, schemes)):
                self.add(label)
            yield arrival

    def sortedness(self, label_delay: int = 0) -> float:
        """Return Cohen's kappa between each patent's class and that of one learned just before.

        It is about 0 for real streams and shuffled files, and about 0.8 for a sorted file.
        """
        count = len(self._sections)
        lag = label_delay + min(int(count * _STEP_SHARE), _LONGEST_STEP)
        if count - label_delay < _FEWEST_PATENTS or lag >= count:
            return 0.0
        return max(_kappa(each, lag) for each in (self._subclasses, self._sections))


def _kappa(numbers: Sequence[int], lag: int) -> float:
    classes = np.asarray(numbers)
    by_chance = float(((np.bincount(classes) / len(classes)) ** 2).sum())
    # Where one class has nearly all patents, no order tells much.
    if by_chance > 0.9:
        return 0.0
    return (float((classes[lag:] == classes[:-lag]).mean()) - by_chance) / (1 - by_chance)
