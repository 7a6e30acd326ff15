"""What a source or a command calls. docs/architecture.md follows a patent and a label."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from daemon.arrivals import Arrival, Origin, batched, from_bytes
from daemon.config import Settings
from daemon.config.model import Retention, Snapshots
from daemon.engine.admin import erasure, explain, label_edits, learning, retention, status
from daemon.engine.admin.examples import count_examples
from daemon.engine.admin.revision_preview import preview_revision
from daemon.engine.admin.status import Measures
from daemon.engine.admin.verify import compare_with_replay
from daemon.engine.desk.desk import Desk
from daemon.engine.durability import rebuild
from daemon.engine.durability.editions import read_editions, schemes_for
from daemon.engine.durability.encoding import (
    JournalEncoder,
    Made,
    add_vectors,
    load_encoder,
    next_identity,
)
from daemon.engine.durability.open_state import OpenState
from daemon.engine.durability.owed import in_words
from daemon.engine.durability.rebuild import retrain
from daemon.engine.durability.recovery import Progress
from daemon.engine.durability.repairer import Repairer
from daemon.engine.durability.settings_fit import claim, take_editions, take_settings
from daemon.engine.durability.warm_up import warm_up
from daemon.engine.evaluation.evaluator import Scored
from daemon.engine.ingest import predictor, published
from daemon.engine.ingest.featurizing import Featurizing
from daemon.engine.ingest.intake import ERASED, Intake, Modes
from daemon.engine.ingest.known_files import sort_out_known
from daemon.engine.portfolio.standing import standings
from daemon.engine.reports.export import Export
from daemon.engine.reports.originals import keep_rows
from daemon.engine.reports.periods import Period
from daemon.engine.reports.report import report, report_table
from daemon.engine.reports.sheet import sheet
from daemon.engine.reports.suggestions import suggestions
from daemon.engine.state.schemes import Schemes
from daemon.records.messages import Patent
from daemon.runtime import compiling
from daemon.runtime.errors import PatentdError
from daemon.store.epoch import Epoch
from daemon.store.folder import Store
from daemon.store.journal import Kind

__all__ = [
    "Engine",
    "Export",
    "Ingested",
    "JournalEncoder",
    "Period",
    "Schemes",
    "Scored",
    "claim",
    "compare_with_replay",
    "count_examples",
    "in_words",
    "load_encoder",
    "next_identity",
    "preview_revision",
    "read_editions",
    "report",
    "report_table",
    "retrain",
    "schemes_for",
    "sheet",
]


class Ingested(NamedTuple):
    predictions: list[bytes]
    known: int
    """Messages left out, as a file had given them before."""
    erased: int
    """Patents refused, as they had been erased."""


class Engine(OpenState):
    """One classifier on one store. `Modes` explains `live`, `queue` and `messages`."""

    def __init__(
        self,
        store: Store,
        *,
        live: bool = False,
        queue: bool = False,
        messages: bool = True,
        workers: int = 0,
    ) -> None:
        super().__init__(store)
        compiling.log_progress()
        self.on_scored: Callable[[Scored], None] | None = None
        self.desk = Desk(self)
        self.repairer = Repairer(self)
        self._modes = Modes(live, queue, messages)
        self._featurizing = Featurizing(self, workers)

    def start(self, settings: Settings, progress: Progress | None = None) -> None:
        editions = claim(self.store, settings, load_encoder(settings))
        self.recover(progress)
        for lang in self.classifier.idf:
            self.classifier.featurizers.check(lang)
        take_settings(self, settings)
        take_editions(self, editions)

    def recover(self, progress: Progress | None = None) -> None:
        super().recover(progress)
        if self.store.writable:
            erasure.erase_other_spellings(self)

    def warm_up(self) -> None:
        warm_up(self.classifier)

    def close(self) -> None:
        self._featurizing.close()
        self.desk.close()
        self.repairer.close()
        super().close()

    def keep_up(self) -> bool:
        """Do a slice of the background work, and return whether more waits."""
        with self.lock:
            self.repairer.step()
            return bool(self.desk.keep_up()) | self.desk.rerank()

    # Input

    def ingest(
        self,
        arrivals: Sequence[Arrival],
        before_commit: Callable[[], None] | None = None,
        *,
        replayed: bool = False,
    ) -> Ingested:
        """Take a batch, all or nothing. `before_commit` stores what else belongs to it.

        A `replayed` batch is one that a command has handed to the daemon, and is not live work.
        """
        # 1. Leave out what a file has given before.
        with self.lock:
            new, known, counts = sort_out_known(self.store.file_rows, arrivals)
        # 2. Featurize and encode, outside the transaction.
        terms, vectors = self._featurizing.terms(new), self._featurizing.vectors(new)
        modes = self._modes._replace(live=False, messages=True) if replayed else self._modes
        with self.writing():
            # 3. Journal each record in turn, and note what it asks or teaches the models.
            intake = Intake(self.store, self.classifier, modes, self.desk.hunted)
            for each in zip(new, terms, vectors, strict=True):
                intake.take(*each)
            # 4. Run the models; then route, store and judge in the journal's order.
            self.classifier.settle(self.on_scored)
            # 5. Commit, together with the sources' positions.
            self.store.file_rows.note(counts)
            if before_commit:
                before_commit()
            erased = sum(map(intake.is_erased, arrivals))
            self.classifier.evaluator.routers.log_changes()
        return Ingested(intake.predictions, known, erased)

    def ingest_all(
        self, arrivals: Iterable[Arrival], snapshots: Snapshots | None = None
    ) -> Iterator[Ingested]:
        """Take a back-file as fast as it can be read, and yield each committed batch."""
        for batch in batched(arrivals):
            yield self.ingest(batch)
            if snapshots:
                # Nobody waits for this state to restart, so only the clock calls for a snapshot.
                self.snapshotter.tick(snapshots.model_copy(update={"every_events": sys.maxsize}))

    def keep_rows(self, rows: list[dict[str, Any]]) -> None:
        keep_rows(self, rows)

    def learn_again(self, after: int) -> None:
        """Pass once more over the labelled patents that came after a journal position."""
        if self.classifier.seq > after:
            with self.writing():
                self.record(Kind.PASS, {"after": after})

    def retry(self, seq: int, replacement: str | None = None) -> str | None:
        """Take a dead letter in again. If it still fails, leave it and return the cause."""
        letter = self.store.dead_letters.get(seq)
        if letter is None:
            raise PatentdError(f"there is no dead letter {seq}")
        raw = letter.raw if replacement is None else replacement.encode()
        if raw is None:
            return "its bytes were not kept; give the record with --with FILE"
        origin = Origin(f"dead letter {seq}")
        arrival = from_bytes(raw, letter.role, origin, schemes=self.classifier.schemes)
        patent, _, rejections = arrival.parsed
        if patent and self.classifier.history(patent.id).erased:
            rejections = (ERASED,)
        if rejections:
            return "; ".join(map(str, rejections))
        self.ingest([arrival], lambda: self.store.dead_letters.remove(seq))
        return None

    # Questions, which change nothing

    def classify(self, patent: Patent) -> dict[str, Any]:
        """Return the message that this patent would get now."""
        classifier = self.classifier
        answers = predictor.rank(classifier, patent, classifier.terms_of(patent))
        return published.prediction(classifier, patent, answers, classifier.seq)

    def classify_in_turn(self, patent: Patent) -> dict[str, Any]:
        """The same for a reader's series of patents: a run of unlike ones suspends `auto` here."""
        classifier = self.classifier
        answers = predictor.rank(classifier, patent, classifier.terms_of(patent))
        predictor.watch(classifier, patent, answers)
        classifier.evaluator.routers.log_changes()
        return published.prediction(classifier, patent, answers, classifier.seq)

    def explained(self, patent: Patent) -> dict[str, Any]:
        return explain.explained(self.classifier, patent)

    def record_of(self, patent_id: str) -> dict[str, Any] | None:
        return explain.record_of(self.classifier, patent_id)

    def explain(self, patent_id: str) -> dict[str, Any]:
        return explain.then_and_today(self.classifier, patent_id)

    def explain_text(self, text: str) -> dict[str, Any]:
        return explain.of_text(self.classifier, text)

    def status(self) -> dict[str, Any]:
        return status.status(self.classifier) | {"repair": self.repair_status()}

    def repair_status(self) -> dict[str, Any]:
        return self.repairer.status()

    def owed_ids(self, after: int) -> list[str]:
        return self.repairer.owed_ids(after)

    def suggestions(self, ids: list[str], task: str | None = None) -> list[Any]:
        return suggestions(self.classifier, ids, task)

    def standings(self, ids: list[str]) -> list[dict[str, Any]]:
        found = standings(self.classifier, [*map(self.classifier.history, ids)])
        return [{task: each._asdict() for task, each in own.items()} for own in found]

    def cases(self) -> dict[str, dict[str, dict[str, Any]]]:
        return status.cases(self.classifier)

    def progress(self, task: str) -> dict[str, Any]:
        return self.desk.progress(task)

    def counts(self) -> dict[str, Any]:
        return status.counts(self.classifier)

    def measures(self) -> Measures:
        return status.measures(self.classifier)

    def level_measures(self) -> dict[str, dict[str, Any]]:
        return status.level_measures(self.classifier)

    def task_reports(self) -> dict[str, dict[str, Any]]:
        return status.task_reports(self.classifier)

    def compare_with_served(self, task: str, learner: str) -> dict[str, Any]:
        return learning.compare_with_served(self.classifier, task, learner)

    # An operator's actions

    def pause(self) -> bool:
        return learning.set_paused(self, True)

    def resume(self) -> bool:
        return learning.set_paused(self, False)

    def promote(self, task: str, learner: str) -> None:
        learning.promote(self, task, learner)

    def erase(self, patent_id: str) -> dict[str, Any]:
        return erasure.erase(self, patent_id)

    def apply_retention(self, settings: Retention) -> bool:
        return retention.apply_retention(self, self.repairer, settings)

    def finish_repair(self) -> str:
        return self.repairer.finish()

    def edit_label(
        self,
        scheme: str,
        action: str,
        label: str,
        to: str | None = None,
        description: str | None = None,
    ) -> dict[str, Any]:
        return label_edits.edit_label(self, self.repairer, scheme, action, label, to, description)

    def add_vectors(self, model: str, made: Made) -> None:
        add_vectors(self, model, made)

    def adopt_rebuild(self, snapshot: str, epoch: dict[str, Any], replaces: str) -> None:
        rebuild.adopt(self, Path(snapshot), Epoch.model_validate(epoch), replaces)
