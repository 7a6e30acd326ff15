"""Get each arriving patent's terms and vector: from a replica, workers or this thread."""

import time
from collections.abc import Sequence
from contextlib import suppress

from daemon.arrivals import Arrival
from daemon.encoder.passage import passage
from daemon.engine.durability.open_state import OpenState
from daemon.records.messages import Patent
from daemon.text.languages import known_language
from daemon.text.workers import Workers
from learners.features.terms import Terms

_TEXTS_AT_ONCE = 32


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
            and self._state.classifier.takes(patent)
        }
        for index, made in zip(wanted, self._make(list(wanted.values())), strict=True):
            terms[index] = made
        return terms

    def vectors(self, arrivals: Sequence[Arrival]) -> list[bytes | None]:
        """None stands for the same as in `terms`, and for all if there is no encoder."""
        classifier = self._state.classifier
        vectors: list[bytes | None] = [None] * len(arrivals)
        if (encoder := classifier.vectors.encoder) is None:
            return vectors
        wanted = []
        with self._state.lock:
            for index, arrival in enumerate(arrivals):
                if (patent := arrival.parsed.patent) and classifier.takes(patent):
                    digest, received = arrival.vector or ("", b"")
                    fits = encoder.fits(digest, received)
                    vectors[index] = received if fits else classifier.vectors.known(patent)
                    if vectors[index] is None:
                        wanted.append((index, passage(patent)))
        workers, step = self._started_workers(), _TEXTS_AT_ONCE * max(self._worker_count, 1)
        for start in range(0, len(wanted), step):
            indices, texts = zip(*wanted[start : start + step], strict=True)
            made = workers.vectors(encoder, texts) if workers else encoder.vectors(texts)
            for index, vector in zip(indices, made, strict=True):
                vectors[index] = vector
            # A whole batch may take longer than the health check waits for a sign of work.
            classifier.active_at = time.monotonic()
        return vectors

    def close(self) -> None:
        if self._workers:
            self._workers.close()
            self._workers = None

    def _received(self, arrival: Arrival) -> Terms | None:
        classifier = self._state.classifier
        if arrival.features and (patent := arrival.parsed.patent):
            lang, (fingerprint, packed) = known_language(patent.lang), arrival.features
            if lang in classifier.idf and fingerprint == classifier.featurizers.fingerprints[lang]:
                with suppress(ValueError):
                    return Terms.from_bytes(packed)
        return None

    def _make(self, patents: Sequence[Patent]) -> Sequence[Terms]:
        if patents and (workers := self._started_workers()):
            return workers.terms(patents)
        with self._state.lock:
            return self._state.classifier.featurizers.terms_of_many(patents)

    def _started_workers(self) -> Workers | None:
        if self._worker_count and not self._workers:
            self._workers = Workers(self._state.classifier.featurizers.recipe, self._worker_count)
        return self._workers
