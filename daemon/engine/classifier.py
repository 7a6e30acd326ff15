"""The state that the journal determines: running idf, models, counts and measures."""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from daemon.config import Settings
from daemon.config.stored import stored_form
from daemon.encoder.encoder import Encoder
from daemon.engine.evaluation.evaluator import Evaluator
from daemon.engine.evaluation.routing_upgrade import routing_from_journal
from daemon.engine.state.history import History, Taught
from daemon.engine.state.history_cache import HistoryCache
from daemon.engine.state.labels import Labels
from daemon.engine.state.model_cache import AnyModel, ModelCache
from daemon.engine.state.patent_vectors import PatentVectors, patent_key
from daemon.engine.state.payload_cache import PayloadCache
from daemon.engine.state.schemes import Schemes
from daemon.engine.state.tasks import Tasks
from daemon.engine.state.trees import define_labels, define_tree
from daemon.engine.state.unit_tables import UnitTables
from daemon.records.messages import Patent
from daemon.store import parts
from daemon.store.editions import InForce
from daemon.store.epoch import Epoch
from daemon.store.folder import Store
from daemon.store.journal import Event, Kind
from daemon.store.parts import State
from daemon.store.position import Position
from daemon.store.rankings import Scope
from daemon.store.snapshots import Snapshot
from daemon.text.featurizers import Featurizers, TextRecipe
from daemon.text.languages import known_language
from learners.arrays import Floats
from learners.example import Example, UpdateKind
from learners.features.idf import RunningIdf
from learners.features.terms import Terms
from learners.hierarchy.model import HierarchicalModel


class Classifier:
    """`apply` is the only way that it changes, whether an event is new or replayed."""

    def __init__(self, store: Store, epoch: Epoch) -> None:
        self.epoch = epoch
        self.seq = 0
        self.active_at = time.monotonic()
        """When work last moved, which tells a long event from a stuck one."""
        self.journal = store.journal
        self.promoted = store.metadata.promoted
        self.schemes = Schemes(store.editions, epoch.revisions)
        self.schemes.take(Settings.model_validate(epoch.settings), epoch.editions)
        self.tasks = Tasks(epoch, self.schemes)
        self.labels = Labels(store.database, epoch, self.tasks)
        self.payloads = PayloadCache(store.journal)
        self.vectors = PatentVectors(store)
        self._histories = HistoryCache(store.journal, self.tasks)
        self.unit_tables = UnitTables(self.tasks, store.editions)
        self.evaluator = Evaluator(self.tasks, self.labels, self.payloads, self.unit_tables)
        self._folder = Path(tempfile.mkdtemp(prefix="themes-", dir=store.scratch))
        self.models = ModelCache(self.tasks, self._folder, self._define)
        self.configure(epoch.settings)
        self.featurizers = Featurizers(TextRecipe.of(self.settings, epoch.definitions))
        self.idf = {lang: RunningIdf() for lang in sorted(self.tasks.languages)}

    @property
    def paused(self) -> bool:
        return len(self._histories.pauses) % 2 == 1

    def configure(self, stored: Mapping[str, object]) -> None:
        self.settings = Settings.model_validate(stored)
        self.schemes.take(self.settings, self.schemes.in_force)
        self.evaluator.routers.configure(self.settings)
        model, identity = self.settings.encoder.model, self.epoch.encoder
        self.vectors.encoder = Encoder(model, identity) if model and identity else None
        taken = identity.megabytes if identity else 0
        self.models.set_ceiling(self.settings.memory.ceiling_mb - taken)

    def take_editions(self, in_force: InForce) -> None:
        before = self.schemes.in_force.schemes
        self.schemes.take(self.settings, in_force)
        for name, task in self.tasks.items():
            if task.hierarchical and before.get(task.scheme) != in_force.schemes.get(task.scheme):
                self.models.redefine(Scope(name))

    def served(self, task: str) -> str:
        settings, promoted = self.settings.tasks[task], self.promoted.get(task)
        return promoted if promoted and promoted in settings.ranked_by else settings.served

    def history(self, patent_id: str) -> History:
        return self._histories.get(patent_id, self.seq)

    def apply(self, event: Event) -> None:
        """Take in the journal's next event."""
        self.active_at = time.monotonic()
        match event.kind:
            case Kind.PATENT:
                self._apply_patent(event)
            case Kind.LABEL:
                self._apply_label(event)
            case Kind.REJECTED:
                self.evaluator.dead_letters[event.head["reason"]] += 1
            case Kind.SETTINGS if event.seq > self.epoch.since:
                self.configure(event.head)
            case Kind.EDITION if event.seq > self.epoch.since:
                self.take_editions(InForce.model_validate(event.head))
            case Kind.PAUSE:
                self._histories.note_pause_or_resume(event.seq)
            case Kind.RESUME:
                self._learn_what_was_held(event)
                self._histories.note_pause_or_resume(event.seq)
            case Kind.ERASE:
                self._apply_erasure(event)
            case Kind.PASS if not self.paused:
                self._learn_again(event.head["after"])
        self.seq = event.seq

    def stored_terms(self, patent: Event) -> Terms | None:
        """Return a journalled patent's terms under today's features; None if it was erased."""
        stored = self.payloads.get(patent.seq).terms
        fingerprint = self.featurizers.fingerprints[known_language(patent.head["lang"])]
        if stored is not None and patent.head["features"] == fingerprint:
            return stored
        text = self.stored_patent(patent)
        return self.featurizers.terms(text) if text else None

    def stored_patent(self, patent: Event) -> Patent | None:
        body = self.journal.payload(patent.seq, with_body=True).body
        return Patent.model_validate_json(body) if body else None

    def terms_of(self, patent: Patent) -> Terms | None:
        return self.featurizers.terms(patent) if self.takes(patent) else None

    def takes(self, patent: Patent) -> bool:
        """Whether one of this shard's tasks takes the patent's language."""
        return known_language(patent.lang) in self.idf

    def preview(self, patent: Patent, terms: Terms, vector: Floats | None) -> Example:
        """Return the example that a patent will be once it has been counted."""
        lang = known_language(patent.lang)
        return Example(self.idf[lang].preview(terms), vector, lang)

    def nearest(self, task: str, vector: Floats, count: int) -> list[tuple[int, float]]:
        """Return the `seq` and cosine of a task's nearest learned patents that still have text."""
        found = self.models.get(Scope(task)).nearest(vector, count)
        return [(seq, cosine) for key, cosine in found if (seq := self.vectors.newest_seq(key))]

    def unsaved_parts(self) -> dict[str, State]:
        position = Position(
            settings=stored_form(self.settings),
            editions=self.schemes.in_force,
            pauses=self._histories.pauses,
            updates=self.models.updates,
            prunings=self.models.prunings,
        )
        return {"position": position.model_dump(), **self.evaluator.states(), **self._learned()}

    def digest(self) -> str:
        """Hash every weight and document frequency, and nothing about journal positions."""
        sums = {name: parts.checksum(state) for name, state in self._learned().items()}
        sums |= {path.name: checksum for path, checksum in self.models.saved().items()}
        return parts.checksum(sums)

    def load(self, snapshot: Snapshot) -> None:
        checksums = snapshot.checksums()

        def read(name: str) -> State:
            return parts.read(snapshot.path / name, checksums[name])

        position = Position.model_validate(read("position"))
        self.seq, self._histories.pauses = snapshot.seq, position.pauses
        self.models.updates = position.updates
        self.models.prunings.update(position.prunings)
        self.configure(position.settings)
        self.take_editions(position.editions)
        self.evaluator.restore(read)
        self.evaluator.levels.restore(checksums, read)
        self.evaluator.restore_routing(read if "routers" in checksums else self._routing_anew())
        for lang, idf in self.idf.items():
            idf.restore(read(f"idf.{lang}"))
        self.models.load(snapshot.path, checksums)

    def close(self) -> None:
        # Callbacks tie these in a cycle, and their memory is needed before the next collection.
        del self.models, self.idf, self.evaluator
        shutil.rmtree(self._folder, ignore_errors=True)

    def _routing_anew(self) -> Callable[[str], State]:
        evaluator = Evaluator(self.tasks, self.labels, self.payloads, self.unit_tables)
        evaluator.routers.configure(self.settings)
        histories = HistoryCache(self.journal, self.tasks)
        return routing_from_journal(self.journal, self.seq, evaluator, histories).__getitem__

    def _learned(self) -> dict[str, State]:
        return {
            f"idf.{lang}": idf.state() for lang, idf in self.idf.items()
        } | self.models.unsaved()

    def _apply_patent(self, event: Event) -> None:
        history, lang = self.history(event.id), known_language(event.head["lang"])
        taught = history.taught
        history.add(event)
        if len(history.patents) == 1 and lang in self.idf:
            terms = self.stored_terms(event)
            if terms is not None:
                self.idf[lang].observe(terms)
        self.evaluator.note_patent(event, history)
        self._learn(history, _updates(taught, history.taught))

    def _apply_label(self, event: Event) -> None:
        history = self.history(event.id)
        sets, taught = history.sets, history.taught
        # 1. Fold it into the patent's confirmed sets.
        history.add(event)
        # 2. Test: judge the ranking that was stored when the patent arrived.
        self.evaluator.note_label(event, history, sets)
        # 3. Train: update each model whose set is new or has changed.
        self._learn(history, _updates(taught, history.taught))

    def _apply_erasure(self, event: Event) -> None:
        """An erasure names its patent, and retention lists those whose vectors expire."""
        self.payloads.clear()
        if event.id:
            self.history(event.id).add(event)
        if not self.epoch.encoder:
            return
        # Much of a text can be told from its vector, so the models' copies go as well.
        for patent_id in [event.id] if event.id else event.head.get("expired", ()):
            self.active_at = time.monotonic()
            for scope in self.history(patent_id).taught:
                self.models.get(scope).forget(patent_key(patent_id), unlearn=bool(event.id))
                self.models.changed(scope)

    def _learn_what_was_held(self, resume: Event) -> None:
        for event, history in self._events_since(self._histories.pauses[-1]):
            if history.last_seq == event.seq:
                taught = history.taught
                history.add(resume)
                self._learn(history, _updates(taught, history.taught))

    def _learn_again(self, after: int) -> None:
        for event, history in self._events_since(after):
            if history.patents and history.patents[0].seq == event.seq:
                standing = (scope for scope in history.due() if scope in history.taught)
                self._learn(history, dict.fromkeys(standing, UpdateKind.REPEAT))

    def _events_since(self, seq: int) -> Iterator[tuple[Event, History]]:
        for event in self.journal.events(seq, self.seq):
            self.active_at = time.monotonic()
            if event.id:
                yield event, self.history(event.id)

    def _learn(self, history: History, updates: Mapping[Scope, UpdateKind]) -> None:
        if not updates:
            return
        patent = history.patents[-1]
        terms = self.stored_terms(patent)
        if terms is None:
            return
        lang, key = known_language(patent.head["lang"]), patent_key(patent.id)
        example = Example(self.idf[lang].weigh(terms), self.vectors.stored(patent), lang)
        for scope, kind in updates.items():
            labels = history.taught[scope].labels
            self.models.get(scope).learn(example, labels, key=key, kind=kind)
            self.models.changed(scope)
            self.evaluator.learned[scope.task] += kind is UpdateKind.FIRST

    def _define(self, scope: Scope, model: AnyModel) -> None:
        definitions = self.labels.definitions.get(scope, [])
        if not (definitions or isinstance(model, HierarchicalModel)):
            return
        featurizer = self.featurizers.of(self.tasks[scope.task].languages[0])
        if isinstance(model, HierarchicalModel):
            define_tree(model, self.tasks, scope.task, definitions, featurizer)
        else:
            define_labels(model, definitions, featurizer)


def _updates(
    before: Mapping[Scope, Taught], now: Mapping[Scope, Taught]
) -> dict[Scope, UpdateKind]:
    return {
        scope: UpdateKind.CORRECTION if scope in before else UpdateKind.FIRST
        for scope, taught in now.items()
        if taught is not before.get(scope)
    }
