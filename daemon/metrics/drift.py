"""Notice when the served learner's average precision changes level."""

import logging
from collections import Counter
from typing import Any

from river.drift import ADWIN

from daemon.engine.engine import Scored
from learners.evaluation.measures import AP, ONE

log = logging.getLogger(__name__)


class Drift:
    """Only labels move it, so a drought of labels is never taken for a drop in quality."""

    def __init__(self) -> None:
        self.detectors: dict[str, Any] = {}
        self.changes: Counter[tuple[str, str]] = Counter()

    def note(self, scored: Scored) -> None:
        summary = scored.ranking.summary
        if summary.task not in self.detectors:
            self.detectors[summary.task] = ADWIN()
        detector = self.detectors[summary.task]
        before = detector.estimation
        detector.update(float(scored.judgement.sums[summary.served, AP]) / ONE)
        if detector.drift_detected:
            after = detector.estimation
            self.changes[summary.task, "down" if after < before else "up"] += 1
            if after < before:
                log.warning("%s: average precision fell, %.3f to %.3f", summary.task, before, after)
