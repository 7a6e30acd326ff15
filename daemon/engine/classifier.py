"""The state that the journal determines: running idf, models, counts and measures."""

import shutil
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from daemon.config import Settings
from daemon.config.stored import stored_form
from daemon.encoder.encoder import Encoder
from daemon.engine.evaluation.evaluator import Evaluator, Scored, Seen
from daemon.engine.evaluation.routing_upgrade import routing_from_journal
from daemon.engine.state.evidence import Evidence
from daemon.engine.state.history import History, Owed, Taught
from daemon.engine.state.history_cache import HistoryCache
from daemon.engine.state.labels import Labels
from daemon.engine.state.model_cache import AnyModel, ModelCache
from daemon.engine.state.patent_vectors import PatentVectors, patent_key
from daemon.engine.state.payload_cache import PayloadCache
from daemon.engine.state.relatives import speaks_for_invention
from daemon.engine.state.schemes import Schemes
from daemon.engine.state.spellings import Spellings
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
from learners.steps import Lesson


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
        self._links = store.links
        self._deferred: list[Callable[[], None]] = []
        self.owed: dict[str, Owed] = {}
        """By id, the patents whose lessons no longer stand."""
        self.spellings = Spellings(store.database, self.schemes)
        self.unit_tables = UnitTables(self.tasks, store.editions)
        self.evaluator = Evaluator(self.tasks, self.labels, self.payloads, self.unit_tables)
        self._folder = Path(tempfile.mkdtemp(prefix="themes-", dir=store.scratch))
        self.evaluator.finish = self.finish
        self.models = ModelCache(self.tasks, self._folder, self._define)
        self.configure(epoch.settings)
        self.featurizers = Featurizers(TextRecipe.of(self.settings, epoch.definitions))
        self.idf = {lang: RunningIdf() for lang in sorted(self.tasks.languages)}

    @property
    def pauses(self) -> list[int]:
        return self._histories.pauses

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
        """Return a patent's history, under any spelling of its number."""
        return self._histories.get(patent_id, self.seq)

    def relatives(self, history: History) -> list[History]:
        return self.relatives_of(history.id) if history.id else []

    def relatives_of(self, patent_id: str, names: Collection[str] = ()) -> list[History]:
        found = map(self.history, self._links.relatives(patent_id, self.seq, names))
        return [each for each in found if each.last_seq and not each.erased]

    def apply(self, event: Event) -> None:
        """Take in the journal's next event. Models and measures may wait for `settle`."""
        self.active_at = time.monotonic()
        if event.kind in (Kind.PATENT, Kind.LABEL):
            self._apply_to_history(event)
        elif event.kind == Kind.REJECTED:
            self.evaluator.dead_letters[event.head["reason"]] += 1
        elif event.kind != Kind.REPEAT:
            self.finish()
            self._apply_action(event)
            self.finish()
        self.seq = event.seq

    def defer(self, work: Callable[[], None]) -> None:
        """Do this once the models have run, and after the work of all earlier events."""
        self._deferred.append(work)

    def finish(self) -> None:
        self.models.run()
        deferred, self._deferred = self._deferred, []
        for work in deferred:
            work()

    def settle(self, on_scored: Callable[[Scored], None] | None = None) -> None:
        self.finish()
        self.evaluator.measure(on_scored)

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

    def stored_example(self, history: History) -> Example | None:
        """Return a patent's newest version as the models read it; None if its text is gone."""
        patent, lang = history.patents[-1], history.lang
        terms = self.stored_terms(patent) if lang in self.idf else None
        if terms is None:
            return None
        return Example(self.idf[lang].weigh(terms), self.vectors.stored(patent), lang)

    def examples(
        self,
        example: Example,
        key: int,
        scopes: Sequence[Scope],
        within: Sequence[tuple[str, ...]],
        evidence: Evidence,
        *,
        ranked: bool = True,
    ) -> list[Example]:
        """Return the example for each model, with its voters and what is known."""
        return [
            example._replace(known=known, hints=evidence.hints(self.tasks, scope.task))
            for scope, known in zip(scopes, within, strict=True)
        ]

    def saved_files(self) -> dict[Path, str]:
        """Return the file and checksum of each part that `unsaved_parts` leaves out."""
        return self.models.saved()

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
            owed=self.owed,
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
        self.owed = {patent_id: Owed(*each) for patent_id, each in position.owed.items()}
        self.evaluator.restore(checksums, read)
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

    def _apply_to_history(self, event: Event) -> None:
        history = self.history(event.id)
        taught, given = history.taught, history.given
        # 1. Fold it into the patent's versions and confirmed sets.
        seen = Seen.adding(history, event)
        self.seq = event.seq
        is_first = event.kind == Kind.PATENT and seen.versions == 1 and history.lang in self.idf
        if is_first and (terms := self.stored_terms(event)) is not None:
            self.idf[history.lang].observe(terms)
        # 2. Test: judge the ranking that was stored when the patent arrived.
        self.defer(partial(self.evaluator.note, event, seen))
        # 3. Train: update each model whose set is new or has changed.
        if history.owed:
            self.owed[history.id] = history.owed
        if history.given != given or (history.given and event.kind == Kind.PATENT):
            ranked = not ("backfile" in event.head and "unranked" in history.patents[-1].head)
            self._learn(history, _updates(taught, history.taught), ranked=ranked)

    def _apply_action(self, event: Event) -> None:
        match event.kind:
            case Kind.SETTINGS if event.seq > self.epoch.since:
                self.configure(event.head)
            case Kind.EDITION if event.seq > self.epoch.since:
                self.take_editions(InForce.model_validate(event.head))
            case Kind.PAUSE:
                self._histories.note_pause_or_resume(event.seq)
            case Kind.RESUME:
                self._learn_what_was_held(event)
            case Kind.ERASE:
                self._apply_erasure(event)
            case Kind.PASS if not self.paused:
                self._learn_again(event.head["after"])

    def _apply_erasure(self, event: Event) -> None:
        """An erasure names its patent, and retention lists those whose text it drops."""
        self.payloads.clear()
        for patent_id in [event.id] if event.id else event.head.get("expired", ()):
            self.active_at = time.monotonic()
            history = self.history(patent_id)
            for scope in history.taught:
                self.models.forget(scope, patent_key(history.id))
            if event.id:
                history.add(event)
            if history.owed:
                self.owed[history.id] = history.owed

    def _learn_what_was_held(self, resume: Event) -> None:
        paused_at = self._histories.pauses[-1]
        self._histories.note_pause_or_resume(resume.seq)
        self.seq = resume.seq
        for event, history in self._events_since(paused_at):
            if history.last_seq == event.seq and history.patents and not history.erased:
                held = self._histories.folded(event.id, event.seq)
                self._learn(history, _updates(held.taught, history.taught))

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

    def _learn(
        self, history: History, updates: Mapping[Scope, UpdateKind], *, ranked: bool = True
    ) -> None:
        tasks, key, relatives = self.tasks, patent_key(history.id), self.relatives(history)
        example = self.stored_example(history)
        for scope in [e for e in history.withdrawn if e not in history.due(history.given)]:
            self.models.forget(scope, key)
        scopes = [
            scope
            for scope in (updates if example else ())
            if speaks_for_invention(
                history, relatives, (tasks[scope.task].scheme, scope.theme), tasks[scope.task].takes
            )
        ]
        if example and scopes:
            evidence = Evidence.stored(history)
            within = [evidence.within(tasks, scope) for scope in scopes]
            examples = self.examples(example, key, scopes, within, evidence, ranked=ranked)
            for scope, own in zip(scopes, examples, strict=True):
                labels = history.taught[scope].labels
                self.models.teach(scope, Lesson(own, labels, key, updates[scope], ranked))
                self.evaluator.learned[scope.task] += updates[scope] is UpdateKind.FIRST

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
        if taught != before.get(scope)
    }
