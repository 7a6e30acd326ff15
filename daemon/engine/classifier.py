"""The state that the journal determines: running idf, models, index, counts and measures."""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from daemon.config import Settings
from daemon.config.stored import stored_form
from daemon.encoder.encoder import Encoder
from daemon.engine.evaluation import upgrade
from daemon.engine.evaluation.evaluator import Evaluator, Scored, Seen
from daemon.engine.state.corpus import Corpus
from daemon.engine.state.history import History, Owed
from daemon.engine.state.labels import Labels
from daemon.engine.state.model_cache import ModelCache
from daemon.engine.state.patent_vectors import patent_key
from daemon.engine.state.spellings import Spellings
from daemon.engine.state.teacher import Teacher, updates_between
from daemon.engine.state.trees import define, places, uses_edition
from daemon.engine.state.unit_tables import UnitTables
from daemon.neighbours import PART, Neighbours
from daemon.store import parts
from daemon.store.editions import InForce
from daemon.store.epoch import Epoch
from daemon.store.folder import Store
from daemon.store.journal import Event, Kind
from daemon.store.parts import State
from daemon.store.position import Position
from daemon.store.rankings import Scope
from daemon.store.snapshots import Snapshot
from learners.example import UpdateKind
from learners.model import Model


class Classifier(Corpus):
    """`apply` is the only way that it changes, whether an event is new or replayed."""

    def __init__(self, store: Store, epoch: Epoch) -> None:
        super().__init__(store, epoch)
        self.active_at = time.monotonic()
        """When work last moved, which tells a long event from a stuck one."""
        self.promoted = store.metadata.promoted
        self.owed: dict[str, Owed] = {}
        """By id, the patents whose lessons no longer stand."""
        self.upgraded = False
        """Whether it was loaded from an earlier format, which is slow to do again."""
        self.labels = Labels(store.database, epoch, self.tasks)
        self.spellings = Spellings(store.database, self.schemes)
        self.unit_tables = UnitTables(self.tasks, store.editions)
        self.evaluator = Evaluator(self.tasks, self.labels, self.payloads, self.unit_tables)
        self._folder = Path(tempfile.mkdtemp(prefix="model-", dir=store.scratch))
        self.models = ModelCache(self.tasks, self.labels.parents, self._folder, self._define)
        self.neighbours = Neighbours(self._folder, partial(places, self.schemes))
        self.teacher = Teacher(self, self.models, self.neighbours, self.evaluator.learned)
        self._deferred: list[Callable[[], None]] = []
        self.configure(epoch.settings)

    @property
    def pauses(self) -> list[int]:
        return self.histories.pauses

    @property
    def paused(self) -> bool:
        return len(self.pauses) % 2 == 1

    def configure(self, stored: Mapping[str, object]) -> None:
        self.settings = Settings.model_validate(stored)
        self.schemes.take(self.settings, self.schemes.in_force)
        self.evaluator.routers.configure(self.settings)
        model, device = self.settings.encoder.model, self.settings.encoder.device
        identity = self.epoch.encoder
        self.vectors.encoder = Encoder(model, identity, device) if model and identity else None
        self.models.set_ceiling(self.settings.memory.ceiling_mb)

    def take_editions(self, in_force: InForce, *, redefine: bool = True) -> None:
        before = dict(self.schemes)
        self.schemes.take(self.settings, in_force)
        self.neighbours.trees_changed()
        if any(old.revisions != self.schemes[name].revisions for name, old in before.items()):
            self.histories.clear()
        for name, task in self.tasks.items():
            is_new = before[task.scheme].edition.digest != self.schemes[task.scheme].edition.digest
            if redefine and is_new and not task.by_theme:
                self.models.redefine(Scope(name))

    def served(self, task: str) -> str:
        settings, promoted = self.settings.tasks[task], self.promoted.get(task)
        return promoted if promoted and promoted in settings.ranked_by else settings.served

    # Events

    def apply(self, event: Event) -> None:
        """Take in the journal's next event. Models and measures may wait for `settle`."""
        self._note_activity()
        if event.kind in (Kind.PATENT, Kind.LABEL):
            self._apply_to_history(event)
        elif event.kind == Kind.REJECTED:
            self.evaluator.dead_letters[event.head["reason"]] += 1
        elif event.kind == Kind.REPEAT:
            self.evaluator.count_ignored(event)
        else:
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

    def forget(self, patent_id: str) -> None:
        """Take a patent out of the index, and out of all that the models keep but their weights."""
        history = self.history(patent_id)
        self.teacher.forget(history)
        self.neighbours.erase(patent_key(history.id))

    # Snapshots

    def unsaved_parts(self) -> dict[str, State]:
        position = Position(
            settings=stored_form(self.settings),
            editions=self.schemes.in_force,
            pauses=self.pauses,
            updates=self.models.updates,
            prunings=self.models.prunings,
            owed=self.owed,
        )
        own = {"position": position.model_dump(), **self.evaluator.states()}
        return own | self._learned() | self.neighbours.unsaved()

    def saved_files(self) -> dict[Path, str]:
        """Return the file and checksum of each part that `unsaved_parts` leaves out."""
        return self.models.saved() | self.neighbours.saved()

    def digest(self) -> str:
        """Hash every weight and document frequency, and nothing about journal positions."""
        sums = {name: parts.checksum(state) for name, state in self._learned().items()}
        sums |= {path.name: checksum for path, checksum in self.models.saved().items()}
        return parts.checksum(sums)

    def load(self, snapshot: Snapshot) -> None:
        checksums = snapshot.checksums()

        def part(name: str) -> State:
            return parts.read(snapshot.path / name, checksums[name])

        read: Callable[[str], State] = part
        position = Position.model_validate(read("position"))
        self.seq, self.histories.pauses = snapshot.seq, position.pauses
        self.owed = {patent_id: Owed(*each) for patent_id, each in position.owed.items()}
        self.configure(position.settings)
        self.take_editions(position.editions, redefine=False)
        for lang, idf in self.idf.items():
            idf.restore(read(f"idf.{lang}"))
        self.models.load(snapshot.path, checksums)
        if PART in checksums:
            self.neighbours.load(snapshot.path, checksums)
        else:
            self.upgraded, self.owed = (
                True,
                upgrade.index_and_find_owed(
                    self,
                    self.teacher,
                    self.neighbours,
                    snapshot.path,
                    checksums,
                    self._note_activity,
                ),
            )
        self.models.updates = position.updates
        self.models.prunings.update(position.prunings)
        if self.upgraded and any(upgrade.is_joined(self.history(each)) for each in self.owed):
            upgrade.judge_again(self, self.evaluator, self._note_activity)
            self.evaluator.restore_counters(read("counts"), "dead_letters", "learned")
            return
        self.evaluator.restore(checksums, read)
        if "routers" not in checksums:
            again = Evaluator(self.tasks, self.labels, self.payloads, self.unit_tables)
            again.routers.configure(self.settings)
            upgrade.judge_again(self, again, self._note_activity)
            read = again.states().__getitem__
        self.evaluator.restore_routing(read)

    def close(self) -> None:
        self.neighbours.close()
        # Callbacks tie these in a cycle, and their memory is needed before the next collection.
        del self.models, self.idf, self.evaluator, self.teacher, self.neighbours
        shutil.rmtree(self._folder, ignore_errors=True)

    def _learned(self) -> dict[str, State]:
        idf = {f"idf.{lang}": each.state() for lang, each in self.idf.items()}
        return idf | self.models.unsaved()

    def _note_activity(self) -> None:
        self.active_at = time.monotonic()

    def _apply_to_history(self, event: Event) -> None:
        history, is_patent = self.history(event.id), event.kind == Kind.PATENT
        taught, given = history.taught, history.given
        # 1. Fold it into the patent's versions and confirmed sets.
        seen, self.seq = Seen.adding(history, event), event.seq
        if is_patent and seen.versions == 1:
            self._count_terms(event, history.lang)
        # 2. Test: judge the ranking that was stored when the patent arrived.
        self.defer(partial(self.evaluator.note, event, seen))
        # 3. Train: update each model whose set is new or has changed.
        if history.owed:
            self.owed[history.id] = history.owed
        if history.given != given or (given and is_patent):
            updates = updates_between(taught, history.taught)
            # A back-file has chosen its own sample to rank.
            ranked = (
                "unranked" not in history.patents[-1].head if "backfile" in event.head else None
            )
            self.teacher.follow(history, updates, new=not given, ranked=ranked)

    def _count_terms(self, patent: Event, lang: str) -> None:
        if lang not in self.idf or ("starter" in patent.head and self.tasks.excludes(patent)):
            return
        if (terms := self.stored_terms(patent)) is not None:
            self.idf[lang].observe(terms)

    def _apply_action(self, event: Event) -> None:
        match event.kind:
            case Kind.SETTINGS if event.seq > self.epoch.since:
                self.configure(event.head)
            case Kind.EDITION if event.seq > self.epoch.since:
                self.take_editions(InForce.model_validate(event.head))
            case Kind.PAUSE:
                self.histories.note_pause_or_resume(event.seq)
            case Kind.RESUME:
                self._learn_what_was_held(event)
            case Kind.ERASE if event.id:
                self._erase(event)
            case Kind.ERASE:
                self._expire([*map(self.history, event.head.get("expired", ()))])
            case Kind.PASS if not self.paused:
                self._learn_again(event.head["after"])

    def _erase(self, event: Event) -> None:
        self.payloads.clear()
        self.forget(event.id)
        (history := self.history(event.id)).add(event)
        if history.owed:
            self.owed[history.id] = history.owed

    def _expire(self, histories: list[History]) -> None:
        self.payloads.clear()
        self.neighbours.expire(patent_key(each.id) for each in histories)
        for history in histories:
            self._note_activity()
            self.teacher.forget(history)

    def _learn_what_was_held(self, resume: Event) -> None:
        paused_at, self.seq = self.pauses[-1], resume.seq
        self.histories.note_pause_or_resume(resume.seq)
        for event, history in self._events_since(paused_at):
            if history.last_seq == event.seq and history.patents and not history.erased:
                held = self.histories.folded(event.id, event.seq)
                updates = updates_between(held.taught, history.taught)
                self.teacher.follow(history, updates, new=not held.given)

    def _learn_again(self, after: int) -> None:
        for event, history in self._events_since(after):
            is_first = history.patents and history.patents[0].seq == event.seq
            if is_first and (example := self.stored_example(history)):
                standing = history.due(history.given)
                updates = {each: UpdateKind.REPEAT for each in standing if each in history.taught}
                self.teacher.teach(history, example, self.relatives(history), updates)

    def _events_since(self, seq: int) -> Iterator[tuple[Event, History]]:
        for event in self.journal.events(seq, self.seq):
            self._note_activity()
            if event.id:
                yield event, self.history(event.id)

    def _define(self, scope: Scope, model: Model) -> None:
        definitions = self.labels.definitions.get(scope, [])
        if definitions or any(model.labels) or uses_edition(self.tasks, scope.task):
            featurizer = self.featurizers.of(self.tasks[scope.task].languages[0])
            define(model, self.tasks, scope.task, definitions, featurizer)
