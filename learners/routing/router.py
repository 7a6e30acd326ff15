"""Which answers of one model, in one language, may go unchecked."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from learners.routing.drift import Drift, Signals
from learners.routing.threshold import BINS, Estimate, Target, Threshold, Verdict, bin_of
from learners.state import State, Stateful

FIRST = "first"
"""The kind of answer that `route` is about. Others are upper levels, sure steps and the unit."""
_LABELS_TO_ACCEPT = 200


class Cause(StrEnum):
    CHANGED = "the incoming patents do not resemble those that auto was calibrated on"
    UNPROVEN = "the patents have changed, and labels of the new ones do not yet support the target"
    MISSED = "confirmed labels show that the target precision is being missed"


class Claim(NamedTuple):
    """One answer about a patent."""

    kind: str
    probability: float
    unchecked: bool


class Router(Stateful):
    """A function of the patents and labels that it is told of. Positions give their order."""

    _saved = ("_drift", "_labels_since_onset", "_changed")

    def __init__(self) -> None:
        self._drift = Drift()
        self._thresholds: defaultdict[str, Threshold] = defaultdict(Threshold)
        self._labels_since_onset = 0
        self._changed = False
        """Whether the last restart of the evidence was for a change of patents."""

    def admits(self, target: Target, in_stream: bool, kind: str, probability: float) -> bool:
        """Doubt holds back the stream's next patents; a question outside it waits for an alarm."""
        threshold = self._thresholds.get(kind)
        if threshold is None or (self._drift.in_doubt if in_stream else self._drift.alarmed):
            return False
        return bin_of(probability) >= threshold.lowest_bin(target)

    def suspension(self, target: Target) -> Cause | None:
        """A router that has yet to earn its first threshold is not suspended."""
        if self._drift.alarmed:
            return Cause.CHANGED
        used = {kind: each for kind, each in self._thresholds.items() if each.was_in_use}
        stopped = [kind for kind, each in used.items() if each.lowest_bin(target) == BINS]
        if FIRST in stopped or (stopped and len(stopped) == len(used)):
            return Cause.UNPROVEN if self._changed and used[stopped[0]].is_young else Cause.MISSED
        return None

    def estimates(self, target: Target) -> dict[str, Estimate | None]:
        return {kind: each.estimate(target) for kind, each in self._thresholds.items()}

    def note_patent(self, position: int, signals: Signals, claims: Iterable[Claim]) -> None:
        self._drift.note_patent(position, signals)
        for kind, probability, unchecked in claims:
            self._thresholds[kind].note_answer(probability, unchecked)

    def note_first_label(self, position: int) -> None:
        """A change that ends by itself costs no evidence. One that outlasts its labels does."""
        drift = self._drift
        drift.note_label(position)
        if not drift.alarmed:
            self._labels_since_onset = 0
        elif position >= drift.onset:
            self._labels_since_onset += 1
        if self._labels_since_onset >= _LABELS_TO_ACCEPT:
            for threshold in self._thresholds.values():
                threshold.restart(drift.onset)
            drift.accept_change()
            self._changed = True

    def note_verdict(
        self, position: int, claim: Claim, old: Verdict | None, new: Verdict | None, target: Target
    ) -> None:
        if old == new:
            return
        threshold = self._thresholds[claim.kind]
        threshold.note_verdict(position, claim.probability, old, new)
        if claim.unchecked and new and threshold.shows_a_miss(position, new, target):
            threshold.restart(position)
            self._changed = False

    def state(self) -> State:
        return super().state() | {"kinds": list(self._thresholds)}

    def restore(self, state: Mapping[str, Any]) -> None:
        self._thresholds.update({kind: Threshold() for kind in state["kinds"]})
        super().restore(state)

    def _values(self) -> State:
        own = {f"kind{at}": each for at, each in enumerate(self._thresholds.values())}
        return super()._values() | own
