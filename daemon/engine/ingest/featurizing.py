"""Get each arriving patent's terms: from a featurizer replica, worker processes or this thread."""

from collections.abc import Sequence
from contextlib import suppress

from daemon.arrivals import Arrival
from daemon.engine.durability.open_state import OpenState
from daemon.messages import Patent
from daemon.text.workers import Workers
from learners.features.terms import Terms


class Featurizing:
    def __init__(self, state: OpenState, workers: int) -> None:
        self._state = state
        self._worker_count = workers
        self._workers: Workers | None = None

    def terms(self, arrivals: Sequence[Arrival]) -> list[Terms | None]:
        """None stands for a record that is no patent, or whose language has no task."""
        terms = [self._received(arrival) for arrival in arrivals]
        wanted = {
            index: patent
            for index, arrival in enumerate(arrivals)
            if (patent := arrival.parsed.patent)
            and terms[index] is None
            and patent.lang in self._state.classifier.idf
        }
        for index, made in zip(wanted, self._make(list(wanted.values())), strict=True):
            terms[index] = made
        return terms

    def close(self) -> None:
        if self._workers:
            self._workers.close()
            self._workers = None

    def _received(self, arrival: Arrival) -> Terms | None:
        classifier = self._state.classifier
        if arrival.features and (patent := arrival.parsed.patent):
            lang, (fingerprint, packed) = patent.lang or "", arrival.features
            if lang in classifier.idf and fingerprint == classifier.featurizers.fingerprints[lang]:
                with suppress(ValueError):
                    return Terms.from_bytes(packed)
        return None

    def _make(self, patents: Sequence[Patent]) -> Sequence[Terms]:
        featurizers = self._state.classifier.featurizers
        if not self._worker_count or not patents:
            with self._state.lock:
                return featurizers.terms_of_many(patents)
        self._workers = self._workers or Workers(featurizers.recipe, self._worker_count)
        return self._workers.terms(patents)
