"""The path of each input record into the journal, inside the caller's transaction."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import orjson
import xxhash

from daemon.arrivals import Arrival
from daemon.engine.classifier import Classifier
from daemon.engine.ingest import predictor, published, stored
from daemon.engine.ingest.attribution import is_about
from daemon.engine.state.payload_cache import Decoded
from daemon.records.messages import CLOCK_SKEW_SECONDS, Label, Patent, encode
from daemon.runtime.errors import Rejected
from daemon.store.dead_letters import DeadLetter, letter_fields
from daemon.store.folder import Store
from daemon.store.journal import Kind, Payload
from daemon.store.outbox import Outgoing
from daemon.store.rankings import pack
from daemon.text.languages import known_language, language_code
from learners.features.terms import Terms

log = logging.getLogger(__name__)

ERASED = Rejected("erased", "this patent was erased, so its text is not kept")
# Base64 of this much fits a broker's default limit of 1 MiB.
_PUBLISHED_ORIGINAL_BYTES = 512 * 2**10


class Modes(NamedTuple):
    live: bool
    """Whether rankings count in the window `live`."""
    queue: bool
    """Whether predictions and dead letters go into the outbox."""
    messages: bool
    """Whether predictions are worded, or only stored and measured."""


class Intake:
    """Takes one batch."""

    def __init__(self, store: Store, classifier: Classifier, modes: Modes) -> None:
        self._store = store
        self._journal = store.journal
        self._classifier = classifier
        self._modes = modes

    def take(self, arrival: Arrival, terms: Terms | None, vector: bytes | None) -> bytes | None:
        """Return a prediction message, if the record holds a new or changed patent."""
        patent, label, rejections = arrival.parsed
        origin, message = str(arrival.origin), None
        if self.is_erased(arrival):
            rejections = (ERASED,)
        elif patent:
            message = self._take_patent(patent, terms, vector, origin)
        if label:
            self._take_label(label, origin, from_file=arrival.place is not None)
        self._reject(rejections, arrival)
        return message

    def is_erased(self, arrival: Arrival) -> bool:
        """Whether this is an erased patent sent again, valid or not."""
        return arrival.role != "label" and arrival.id in self._erased_ids

    def _take_patent(
        self, patent: Patent, terms: Terms | None, vector: bytes | None, origin: str
    ) -> bytes | None:
        classifier = self._classifier
        # 1. Deduplicate: a repeat, or an older version, changes nothing.
        body = encode(patent)
        digest = xxhash.xxh3_64_hexdigest(body)
        history = classifier.history(patent.id)
        digests = [digest, *_digests_as_read_before(patent, history.languages)]
        if not all(history.is_news(each, patent.version) for each in digests):
            classifier.apply(self._journal.append(Kind.REPEAT, {}, origin=origin))
            return None

        # 2. Rank and decide, before any label of this patent can teach.
        decoded = classifier.vectors.decoded(vector)
        answers = predictor.rank(classifier, patent, terms, decoded, in_stream=True)

        # 3. Journal the text, the terms, the vector and the rankings.
        head = self._patent_head(patent, digest, terms)
        payload = Payload(None if terms is None else terms.to_bytes(), body)
        event = self._journal.append(
            Kind.PATENT, head, patent_id=patent.id, origin=origin, payload=payload
        )
        classifier.vectors.add(event, vector)
        rankings = [stored.to_store(classifier, answer) for answer in answers]
        self._journal.add_rankings(event.seq, pack(rankings))
        classifier.payloads.keep(event.seq, Decoded(terms, rankings))

        # 4. Word the prediction, and queue it for Kafka.
        message = None
        if self._modes.messages or self._modes.queue:
            message = orjson.dumps(published.prediction(classifier, patent, answers, event.seq))
            if self._modes.queue:
                key = patent.id.encode()
                self._store.outbox.add(Outgoing(event.seq, "predictions", key, message))

        # 5. Count it in the idf, and test and train on a label that came first.
        classifier.apply(event)
        return message

    def _patent_head(self, patent: Patent, digest: str, terms: Terms | None) -> dict[str, Any]:
        head: dict[str, Any] = {"lang": patent.lang, "digest": digest, "live": self._modes.live}
        if patent.version is not None:
            head["version"] = patent.version
        if self._classifier.tasks.why_skipped(patent):
            head["skipped"] = True
        if terms is not None:
            fingerprints = self._classifier.featurizers.fingerprints
            head["features"] = fingerprints[known_language(patent.lang)]
        return head

    def _take_label(self, label: Label, origin: str, *, from_file: bool) -> None:
        history = self._classifier.history(label.id)
        head = label_head(label)
        if from_file:
            head["from_file"] = True
            # A spreadsheet that has grown still holds the rows that examiners have corrected since.
            if "confirmed_at" not in head:
                head["labels"] = history.not_overruled(head)
        # Format 1 took times far in the future, and such a time would outrank every correction.
        if voids := history.has_time_after(latest := time.time() + CLOCK_SKEW_SECONDS):
            head["voids_times_after"] = latest
        if not head["labels"] or (not voids and history.repeats(head)):
            self._classifier.apply(self._journal.append(Kind.REPEAT, {}, origin=origin))
            return
        # Kept even when it changes nothing: it may, once a rebuild leaves another label out.
        head["changed"] = history.is_changed_by(head)
        if head["changed"] and (unknown := self._unknown_symbols(label)):
            head["unknown"] = unknown
        teaches = head["changed"] and history.patents and any(label.labels.values())
        if teaches and not self._journal.has_text(history.patents[-1].seq):
            head["too_late"] = True
            log.warning("the label of %r came too late to teach: the text is gone", label.id)
        event = self._journal.append(Kind.LABEL, head, patent_id=label.id, origin=origin)
        self._classifier.apply(event)

    def _unknown_symbols(self, label: Label) -> dict[str, int]:
        """Count the symbols that each scheme's edition lacks. They are learned all the same."""
        counts = {}
        for name, symbols in label.labels.items():
            scheme = self._classifier.schemes[name]
            current = scheme.current(symbols or (), self._classifier.seq + 1)
            counts[name] = sum(map(scheme.lacks, current))
        return {name: count for name, count in counts.items() if count}

    def _reject(self, rejections: Sequence[Rejected], arrival: Arrival) -> None:
        if not rejections:
            return
        raw = arrival.original_bytes()
        if is_about(self._erased_ids, arrival.id, raw):
            raw = None
        for rejection in rejections:
            head = {"reason": rejection.reason}
            event = self._journal.append(Kind.REJECTED, head, origin=str(arrival.origin))
            letter = {**head, "detail": rejection.detail, "id": arrival.id}
            letter |= arrival.origin._asdict()
            dead = DeadLetter(event.seq, event.at, arrival.role, arrival.id, letter, raw)
            self._store.dead_letters.add(dead)
            # Every shard reads the same input, so one reports for all.
            if self._modes.queue and self._classifier.settings.shard.index == 0:
                fits = raw is not None and len(raw) <= _PUBLISHED_ORIGINAL_BYTES
                key = arrival.id.encode() if arrival.id else None
                value = orjson.dumps(letter_fields(letter, raw if fits else None))
                self._store.outbox.add(Outgoing(event.seq, "dead_letters", key, value))
            self._classifier.apply(event)

    @cached_property
    def _erased_ids(self) -> frozenset[str]:
        return frozenset(self._journal.erased_ids())


def label_head(label: Label) -> dict[str, Any]:
    head: dict[str, Any] = {"labels": label.labels}
    if label.source:
        head["source"] = label.source
    if label.confirmed_at:
        head["confirmed_at"] = label.confirmed_at.timestamp()
    return head


def _digests_as_read_before(patent: Patent, stored_languages: Iterable[str]) -> Iterator[str]:
    """The digest covers `lang`, which another release may have identified or spelled otherwise."""
    for lang in stored_languages:
        same = not patent.states_language or language_code(lang) == patent.lang
        if same and lang != patent.lang:
            yield xxhash.xxh3_64_hexdigest(encode(patent.model_copy(update={"lang": lang})))
