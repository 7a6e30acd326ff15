"""The state that the journal determines: running idf, models and ledger."""

import shutil
import tempfile
import time
from collections import OrderedDict
from collections.abc import Mapping
from pathlib import Path

import xxhash

from daemon.config import Settings
from daemon.engine.agenda import Agenda
from daemon.engine.catalogue import Catalogue
from daemon.engine.epoch import Epoch
from daemon.engine.history import History, Taught, fold
from daemon.engine.ledger import Ledger, Note
from daemon.engine.payloads import Payloads
from daemon.engine.rules import Rules, Scope
from daemon.engine.shelf import Shelf
from daemon.messages import Patent
from daemon.store import parts
from daemon.store.folder import Store
from daemon.store.journal import Event, Kind
from daemon.store.parts import State
from daemon.store.snapshots import Snapshot
from daemon.text.featurizers import Featurizers, TextRecipe
from learners.features.idf import RunningIdf
from learners.features.terms import Terms
from learners.model import Model
from learners.steps import Lesson, Teaching

_CACHED_HISTORIES = 2048


class Classifier:
    """`apply` is the only way that it changes, whether an event is new or replayed.

    The models and the ledger lag behind it until `settle`, as they work faster on many at once.
    """

    def __init__(self, store: Store, epoch: Epoch) -> None:
        self.epoch = epoch
        self.seq = 0
        self.paused_at: int | None = None
        self.active_at = time.monotonic()
        """When work last moved, which tells a long event from a stuck one."""
        self._journal = store.journal
        self._folder = Path(tempfile.mkdtemp(prefix="themes-", dir=store.scratch))
        self._awaiting: OrderedDict[str, History] = OrderedDict()
        self.payloads = Payloads(store.journal)
        self.rules = Rules(epoch)
        self.catalogue = Catalogue(store.database, epoch, self.rules)
        self.ledger = Ledger(self.rules, self.catalogue, self.payloads)
        self.shelf = Shelf(self.rules, self._folder, self._define)
        self.agenda = Agenda(self.shelf)
        self._notes: list[Note] = []
        self.configure(epoch.settings)
        self.featurizers = Featurizers(TextRecipe.of(self.settings, epoch.definitions))
        self.idf = {lang: RunningIdf() for lang in sorted(self.rules.languages)}

    def configure(self, stored: Mapping[str, object]) -> None:
        self.settings = Settings.model_validate(stored)
        self.shelf.set_ceiling(self.settings.memory.ceiling_mb)

    def history(self, patent_id: str, until: int | None = None) -> History:
        if until is None and patent_id in self._awaiting:
            return self._awaiting[patent_id]
        until = self.seq if until is None else until
        events = self._journal.history(patent_id, max(until, self.rules.rebuilt_at))
        return fold(self.rules, events, until)

    def apply(self, event: Event, history: History | None = None) -> None:
        """Take in the next event. A caller that has its history saves a read."""
        self.active_at = time.monotonic()
        match event.kind:
            case Kind.PATENT | Kind.LABEL:
                self._take_in(event, history or self.history(event.id))
            case Kind.REJECTED:
                self.ledger.dead_letters[event.head["reason"]] += 1
            case Kind.SETTINGS if event.seq > self.epoch.since:
                self.agenda.run()
                self.configure(event.head)
            case Kind.PAUSE:
                self.paused_at = event.seq
            case Kind.RESUME:
                self._learn_what_was_held()
            case Kind.ERASE:
                self.payloads.forget()
                self._awaiting.clear()
            case Kind.PASS:
                self._learn_again(event.head["after"])
        self.seq = event.seq

    def settle(self) -> None:
        self.agenda.run()
        self.ledger.note(self._notes)
        self._notes.clear()

    def stored_terms(self, patent: Event) -> Terms | None:
        """Return a journalled patent's terms under today's features; None if it was erased."""
        stored = self.payloads.get(patent.seq).terms
        fingerprint = self.featurizers.fingerprints[patent.head["lang"]]
        if stored is not None and patent.head["features"] == fingerprint:
            return stored
        text = self.stored_patent(patent)
        return self.featurizers.terms(text) if text else None

    def stored_patent(self, patent: Event) -> Patent | None:
        body = self._journal.payload(patent.seq, with_body=True).body
        return Patent.model_validate_json(body) if body else None

    def unsaved_parts(self) -> dict[str, State]:
        position = {
            "paused_at": self.paused_at,
            "lessons": self.agenda.lessons,
            "settings": self.settings.model_dump(mode="json", include=set(self.epoch.settings)),
        }
        return {"position": position, **self.ledger.states(), **self._learned_parts()}

    def digest(self) -> str:
        """Hash every weight and document frequency, and nothing about journal positions."""
        sums = {name: parts.checksum(state) for name, state in self._learned_parts().items()}
        sums |= {path.name: checksum for path, checksum in self.shelf.saved().items()}
        return parts.checksum(sums)

    def load(self, snapshot: Snapshot) -> None:
        checksums = snapshot.checksums()

        def read(name: str) -> State:
            return parts.read(snapshot.path / name, checksums[name])

        position = read("position")
        self.seq, self.paused_at = snapshot.seq, position["paused_at"]
        self.agenda.lessons = position["lessons"]
        self.configure(position["settings"])
        self.ledger.restore(read)
        for lang, idf in self.idf.items():
            idf.restore(read(f"idf.{lang}"))
        self.shelf.load(snapshot.path, checksums)

    def close(self) -> None:
        # Callbacks tie these in a cycle, and their memory is needed before the next collection.
        del self.agenda, self.shelf, self.idf, self.ledger
        shutil.rmtree(self._folder, ignore_errors=True)

    def _learned_parts(self) -> dict[str, State]:
        return {f"idf.{lang}": idf.state() for lang, idf in self.idf.items()} | self.shelf.unsaved()

    def _take_in(self, event: Event, history: History) -> None:
        sets, taught = history.sets, history.taught
        history.add(event)
        self._cache(event.id, history)
        is_new_patent = event.kind == Kind.PATENT and len(history.patents) == 1
        if is_new_patent and event.head["lang"] in self.idf:
            terms = self.stored_terms(event)
            if terms is not None:
                self.idf[event.head["lang"]].observe(terms)
        self._notes.append(Note(event, tuple(history.patents), sets, history.sets))
        if self.paused_at is None and history.taught is not taught:
            self._teach(history, _lessons(history.taught, taught))

    def _cache(self, patent_id: str, history: History) -> None:
        if history.sets:
            self._awaiting.pop(patent_id, None)
            return
        self._awaiting[patent_id] = history
        if len(self._awaiting) > _CACHED_HISTORIES:
            self._awaiting.popitem(last=False)

    def _learn_what_was_held(self) -> None:
        paused_at, self.paused_at = self.paused_at or self.seq, None
        for event in self._journal.events(paused_at, self.seq):
            self.active_at = time.monotonic()
            if event.id and (history := self.history(event.id)).last_seq == event.seq:
                before = self.history(event.id, until=paused_at)
                self._teach(history, _lessons(history.taught, before.taught))

    def _learn_again(self, after: int) -> None:
        for event in self._journal.events(after, self.seq):
            self.active_at = time.monotonic()
            history = self.history(event.id) if event.kind == Kind.PATENT else None
            if history and history.sets and history.patents[0].seq == event.seq:
                self._teach(history, dict.fromkeys(history.taught, Lesson.REPEAT))

    def _teach(self, history: History, lessons: Mapping[Scope, Lesson]) -> None:
        if not lessons:
            return
        patent = history.patents[-1]
        lang = patent.head["lang"]
        terms = self.stored_terms(patent) if lang in self.idf else None
        if terms is None:
            return
        document = self.idf[lang].weigh(terms)
        key = xxhash.xxh3_64_intdigest(patent.id.encode()) >> 1
        for scope, lesson in lessons.items():
            if self.rules.tasks[scope.task].lang != lang:
                continue
            labels = history.taught[scope].labels
            self.agenda.teach(scope, Teaching(document, labels, key, lesson))
            self.ledger.learned[scope.task] += lesson is Lesson.FIRST

    def _define(self, scope: Scope, model: Model) -> None:
        definitions = self.catalogue.definitions.get(scope)
        if not definitions:
            return
        featurizer = self.featurizers.of(self.rules.tasks[scope.task].lang)
        terms = [
            featurizer.terms({"title": d.title, "abstract": d.description}) for d in definitions
        ]
        # An idf of their own makes definitions independent of when the model is first opened.
        idf = RunningIdf()
        for each in terms:
            idf.observe(each)
        for definition, each in zip(definitions, terms, strict=True):
            model.define(definition.label, idf.weigh(each), definition.parent)


def _lessons(now: Mapping[Scope, Taught], before: Mapping[Scope, Taught]) -> dict[Scope, Lesson]:
    return {
        scope: Lesson.CORRECTION if scope in before else Lesson.FIRST
        for scope, taught in now.items()
        if scope not in before or set(before[scope].labels) != set(taught.labels)
    }
