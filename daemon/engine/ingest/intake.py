"""The path of each input record into the journal, inside the caller's transaction."""

import logging
import time
from collections.abc import Container, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import orjson

from daemon.arrivals import Arrival
from daemon.encoder.passage import passage
from daemon.engine.classifier import Classifier
from daemon.engine.ingest import predictor, published, questions, stored
from daemon.engine.ingest.attribution import is_about
from daemon.engine.ingest.copies import body_of, next_version
from daemon.engine.ingest.heads import marks, patent_head, spelled_head
from daemon.engine.ingest.questions import Put, Subject
from daemon.engine.ingest.sent_sets import new_sets, renewed, without_deleted, without_echoes
from daemon.engine.state.payload_cache import Decoded
from daemon.records.ids import identity
from daemon.records.messages import CLOCK_SKEW_SECONDS, Label, Patent
from daemon.records.publications import NO_PUBLICATION
from daemon.runtime.errors import Rejected
from daemon.store.dead_letters import DeadLetter, letter_fields
from daemon.store.folder import Store
from daemon.store.journal import Event, Kind, Payload
from daemon.store.outbox import Outgoing
from daemon.store.rankings import pack
from daemon.text.languages import known_language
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
    """Takes one batch. `predictions` is complete once the classifier has settled."""

    def __init__(
        self, store: Store, classifier: Classifier, modes: Modes, hunted: Container[str]
    ) -> None:
        self._store = store
        self._journal = store.journal
        self._classifier = classifier
        self._modes = modes
        self._hunted = hunted
        self._logged: set[str] = set()
        self.predictions: list[bytes] = []

    def take(self, arrival: Arrival, terms: Terms | None, vector: bytes | None) -> None:
        patent, label, rejections = arrival.parsed
        if self.is_erased(arrival):
            rejections = (ERASED,)
        elif patent:
            self._take_patent(arrival, patent, terms, vector)
        if label and (refused := self._take_label(arrival, label)):
            rejections = (*rejections, refused)
        self._reject(rejections, arrival)

    def is_erased(self, arrival: Arrival) -> bool:
        """Whether this is an erased patent sent again, valid or not."""
        erased = self._erased_ids
        return bool(erased) and arrival.role != "label" and identity(arrival.id or "") in erased

    def _take_patent(
        self, arrival: Arrival, sent: Patent, terms: Terms | None, vector: bytes | None
    ) -> None:
        classifier, origin = self._classifier, str(arrival.origin)
        # 1. Join it with the stored copy. A repeat, or an older version, changes nothing.
        history = classifier.history(sent.id)
        if (patent := next_version(self._journal, history, sent)) is None:
            classifier.apply(self._journal.append(Kind.REPEAT, {}, origin=origin))
            return
        if patent is not sent:
            terms, vector = classifier.terms_of(patent), self._vector(patent, sent, vector)
        if patent.known:
            patent.known = dict(classifier.spellings.sets(patent.known))

        # 2. Put it to the models, before any label of this patent can teach.
        decoded = classifier.vectors.decoded(vector)
        subject = (
            predictor.subject_of(classifier, patent, terms, decoded) if arrival.ranked else None
        )
        puts = questions.put(classifier, subject) if subject else []

        # 3. Journal the text, the terms, the vector and the ties to relatives.
        body = body_of(patent)
        head = patent_head(history, sent, patent, body) | marks(arrival)
        head["live"] = self._modes.live and arrival.intake == "stream"
        if not puts and classifier.tasks.why_skipped(patent):
            head["skipped"] = True
        if terms is not None:
            head["features"] = classifier.featurizers.fingerprints[known_language(patent.lang)]
        if not subject:
            head["unranked"] = True
        payload = Payload(None if terms is None else terms.to_bytes(), body)
        event = self._journal.append(
            Kind.PATENT, head, patent_id=patent.id, origin=origin, payload=payload
        )
        classifier.vectors.add(event, vector)
        classifier.payloads.keep(event.seq, Decoded(terms, ()))
        self._store.links.note(
            patent, event.seq, history.patents[-1].seq if history.patents else None
        )

        # 4. Its answer is stored when the models have run, and before any label judges it.
        if subject:
            if arrival.intake == "starter":
                puts = [each._replace(case="starter") for each in puts]
            as_sent = patent if patent.id == sent.id else patent.model_copy(update={"id": sent.id})
            classifier.defer(partial(self._answer, event, as_sent, terms, subject, puts))

        # 5. Count it in the idf, and test and train on a label that came first.
        classifier.apply(event)

    def _answer(
        self, event: Event, patent: Patent, terms: Terms | None, subject: Subject, puts: list[Put]
    ) -> None:
        classifier, modes = self._classifier, self._modes
        answers = predictor.decide(classifier, subject, puts, in_stream=True)
        rankings = [stored.to_store(classifier, answer) for answer in answers]
        self._journal.add_rankings(event.seq, pack(rankings))
        classifier.payloads.keep(event.seq, Decoded(terms, rankings))
        queued = modes.queue and "backfile" not in event.head
        if modes.messages or queued:
            message = orjson.dumps(published.prediction(classifier, patent, answers, event.seq))
            self.predictions.append(message)
            if queued:
                key = patent.id.encode()
                self._store.outbox.add(Outgoing(event.seq, "predictions", key, message))

    def _vector(self, patent: Patent, sent: Patent, vector: bytes | None) -> bytes | None:
        vectors = self._classifier.vectors
        if not (vectors.encoder and self._classifier.takes(patent)):
            return None
        if vector and passage(patent) == passage(sent):
            return vector
        return vectors.known(patent) or vectors.encoder.vectors([passage(patent)])[0]

    def _take_label(self, arrival: Arrival, label: Label) -> Rejected | None:
        classifier, origin = self._classifier, str(arrival.origin)
        history = classifier.history(label.id)
        confirmations, patent_id = history.confirmations, history.id or label.id
        self._log_ignored(label.ignored or ())
        # 1. Leave out what is older than the standing sets, or only says them again.
        head = spelled_head(classifier.spellings, label, keep=True)
        publication = None if label.confirmed_at else label.publication
        sets = head["labels"]
        if arrival.reading and publication is not None:
            sets = without_echoes(classifier, history, sets)
        sets, refused = without_deleted(classifier, sets)
        head["labels"] = new_sets(classifier, history, sets, publication)
        if renews := renewed(classifier, history, head["labels"]):
            head["renews"] = renews
        # Format 1 took times far in the future, and such a time would outrank every correction.
        if voids := confirmations.has_time_after(latest := time.time() + CLOCK_SKEW_SECONDS):
            head["voids_times_after"] = latest
        if not head["labels"] or (not (voids or renews) and confirmations.repeats(head)):
            head = {"ignored": len(label.ignored)} if label.ignored else {}
            classifier.apply(self._journal.append(Kind.REPEAT, head, origin=origin))
            return refused

        # 2. Journal it even if it changes nothing: it may, once a rebuild leaves another label out.
        changed = head["changed"] = confirmations.is_changed_by(head)
        teaches = changed and history.patents and any(head["labels"].values())
        notes = {
            "publication": publication != NO_PUBLICATION and publication,
            "received_at": not label.confirmed_at and arrival.received_at,
            "ignored": len(label.ignored or ()),
            "respelled": bool(confirmations.spellings - {patent_id}),
            "hunted": patent_id in self._hunted,
            "unknown": changed and self._unknown_symbols(head["labels"]),
            "too_late": teaches and not self._journal.has_text(history.patents[-1].seq),
        }
        head |= marks(arrival) | {name: note for name, note in notes.items() if note}
        if notes["too_late"]:
            log.warning("the label of %r came too late to teach: the text is gone", label.id)

        # 3. Test and train on it.
        classifier.apply(self._journal.append(Kind.LABEL, head, patent_id=patent_id, origin=origin))
        return refused

    def _log_ignored(self, schemes: Sequence[str]) -> None:
        for name in sorted({*schemes} - self._logged):
            self._logged.add(name)
            log.warning("labels in %r are ignored: the settings name no such scheme", name[:40])

    def _unknown_symbols(self, sets: Mapping[str, Sequence[str]]) -> dict[str, int]:
        """Count the symbols that each scheme's edition lacks. They are learned all the same."""
        counts = {}
        for name, symbols in sets.items():
            scheme = self._classifier.schemes[name]
            if not scheme.edition.has_own_titles:
                continue
            current = scheme.current(symbols, self._classifier.seq + 1)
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
        ids = self._journal.erased_ids()
        return frozenset([*ids, *map(identity, ids)])
