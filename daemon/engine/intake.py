"""Journal input records: decide what is new in each, rank it, and queue what goes out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import orjson
import xxhash

from daemon.arrivals import Arrival
from daemon.engine.classifier import Classifier
from daemon.engine.history import History
from daemon.engine.packing import pack
from daemon.engine.predictor import Answer, Asked, Predictor
from daemon.errors import Rejected
from daemon.messages import MAX_RECORD_BYTES, Label, Patent, encode
from daemon.store.dead_letters import DeadLetter, letter_fields
from daemon.store.folder import Store
from daemon.store.journal import Kind, Payload
from daemon.store.outbox import Outgoing
from learners.features.terms import Terms

# Base64 of this much fits a broker's default limit of 1 MiB.
_PUBLISHED_ORIGINAL_BYTES = 512 * 2**10
_MOST_UNANSWERED = 512


class Intake:
    """Runs inside the caller's transaction."""

    def __init__(
        self,
        store: Store,
        classifier: Classifier,
        predictor: Predictor,
        *,
        live: bool,
        queue: bool,
        messages: bool,
    ) -> None:
        self._store = store
        self._journal = store.journal
        self._classifier = classifier
        self._predictor = predictor
        self._live = live
        self._queue = queue
        self._messages = messages or queue
        self._unanswered: dict[int, Asked] = {}
        self._questions = 0
        self._unseen: set[str] = set()

    def take(self, arrivals: Sequence[Arrival], terms: Sequence[Terms | None]) -> list[bytes]:
        """Return a prediction message for each new or changed patent."""
        predictions = []
        patents = [patent.id for each in arrivals if (patent := each.parsed.patent)]
        self._unseen = self._journal.unseen(patents)
        with self._journal.appending():
            for arrival, own_terms in zip(arrivals, terms, strict=True):
                self._take_one(arrival, own_terms)
                if self._questions >= _MOST_UNANSWERED:
                    predictions += self._answer()
            return predictions + self._answer()

    def _history(self, patent_id: str) -> History:
        if patent_id in self._unseen:
            self._unseen.remove(patent_id)
            return History(self._classifier.rules)
        return self._classifier.history(patent_id)

    def _take_one(self, arrival: Arrival, terms: Terms | None) -> None:
        patent, label, rejections = arrival.parsed
        origin = str(arrival.origin)
        if message := patent or label:
            history = self._history(message.id)
            if history.erased and patent:
                rejection = Rejected("erased", "this patent was erased, so its text is not kept")
                self._reject(rejection, replace(arrival, original=None))
                return
            if patent:
                self._take_patent(patent, terms, history, origin)
            if label:
                self._take_label(label, history, origin)
        for rejection in rejections:
            self._reject(rejection, arrival)

    def _take_patent(
        self, patent: Patent, terms: Terms | None, history: History, origin: str
    ) -> None:
        body = encode(patent)
        digest = xxhash.xxh3_64_hexdigest(body)
        if not history.is_news(digest, patent.version):
            self._classifier.apply(self._journal.append(Kind.REPEAT, {}, origin=origin))
            return
        asked = self._predictor.ask(patent, terms)
        head: dict[str, Any] = {"lang": patent.lang, "digest": digest, "live": self._live}
        if patent.version is not None:
            head["version"] = patent.version
        if terms is not None:
            head["features"] = self._classifier.featurizers.fingerprints[patent.lang or ""]
        payload = Payload(None if terms is None else terms.to_bytes(), body)
        event = self._journal.append(
            Kind.PATENT, head, patent_id=patent.id, origin=origin, payload=payload
        )
        self._unanswered[event.seq] = asked
        self._questions += len(asked.questions)
        self._classifier.payloads.keep(event.seq, terms, len(asked.questions))
        self._classifier.apply(event, history)

    def _answer(self) -> list[bytes]:
        """Store the rankings before the ledger, in settling, looks for them."""
        self._classifier.agenda.run()
        packed, predictions = [], []
        answered = self._predictor.answers([*self._unanswered.values()])
        for (seq, asked), answers in zip(self._unanswered.items(), answered, strict=True):
            rankings = [self._predictor.to_store(answer) for answer in answers]
            packed.append((seq, pack(rankings)))
            self._classifier.payloads.add_rankings(seq, rankings)
            if self._messages:
                predictions.append(self._announce(asked, answers, seq))
        self._journal.add_rankings(packed)
        self._unanswered, self._questions = {}, 0
        self._classifier.settle()
        return predictions

    def _announce(self, asked: Asked, answers: Sequence[Answer], seq: int) -> bytes:
        prediction = orjson.dumps(self._predictor.message(asked, answers, seq))
        if self._queue:
            key = asked.patent.id.encode()
            self._store.outbox.add(Outgoing(seq, "predictions", key, prediction))
        return prediction

    def _take_label(self, label: Label, history: History, origin: str) -> None:
        head: dict[str, Any] = {"labels": label.labels}
        if label.source:
            head["source"] = label.source
        if label.confirmed_at:
            head["confirmed_at"] = label.confirmed_at.timestamp()
        if history.repeats(head):
            self._classifier.apply(self._journal.append(Kind.REPEAT, {}, origin=origin))
            return
        # Kept even when it changes nothing: it may, once a rebuild leaves another label out.
        head["changed"] = history.is_changed_by(head)
        event = self._journal.append(Kind.LABEL, head, patent_id=label.id, origin=origin)
        self._classifier.apply(event, history)

    def _reject(self, rejection: Rejected, arrival: Arrival) -> None:
        head = {"reason": rejection.reason}
        event = self._journal.append(Kind.REJECTED, head, origin=str(arrival.origin))
        letter = head | {"detail": rejection.detail, "id": arrival.id, **arrival.origin._asdict()}
        raw = original_bytes(arrival)
        dead = DeadLetter(event.seq, event.at, arrival.role, arrival.id, letter, raw)
        self._store.dead_letters.add(dead)
        # Every shard reads the same input, so one reports for all.
        if self._queue and self._classifier.settings.shard.index == 0:
            fits = raw is not None and len(raw) <= _PUBLISHED_ORIGINAL_BYTES
            key = arrival.id.encode() if arrival.id else None
            value = orjson.dumps(letter_fields(letter, raw if fits else None))
            self._store.outbox.add(Outgoing(event.seq, "dead_letters", key, value))
        self._classifier.apply(event)


def original_bytes(arrival: Arrival) -> bytes | None:
    raw = arrival.original
    if isinstance(raw, dict):
        try:
            raw = orjson.dumps(raw, default=str)
        except orjson.JSONEncodeError:
            return None
    return raw if raw is not None and len(raw) <= MAX_RECORD_BYTES else None
