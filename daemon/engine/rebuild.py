"""Replay the whole journal: to check the model, or to retrain it beside the one that serves."""

from contextlib import closing
from pathlib import Path
from typing import Any

from daemon.config import Settings
from daemon.engine.classifier import Classifier
from daemon.engine.engine import Engine, stored_epoch
from daemon.engine.epoch import Epoch
from daemon.engine.recovery import Progress, base_snapshot, catch_up, first_sound
from daemon.engine.report import outcome
from daemon.engine.snapshotter import write_snapshot
from daemon.errors import PatentdError
from daemon.store.folder import Store
from daemon.store.journal import Kind
from daemon.store.snapshots import move_into_place

# The writer pauses for as long as it takes to replay what the rebuild left over.
_CLOSE_ENOUGH = 1000


def replayed_outcome(store: Store, until: int, progress: Progress | None = None) -> dict[str, Any]:
    """Replay from the journal's start, or from the base snapshot where text was erased."""
    base = base_snapshot(store)
    with closing(first_sound(store, stored_epoch(store), [base] if base else [])) as classifier:
        catch_up(classifier, store, until, progress)
        return outcome(classifier)


def retrain(store: Store, epoch: Epoch, progress: Progress | None = None) -> Path:
    """Train under a new epoch as a reader, and return a snapshot for the writer to adopt."""
    with closing(Classifier(store, epoch)) as classifier:
        for lang in classifier.idf:
            classifier.featurizers.check(lang)
        catch_up(classifier, store, store.journal.head(), progress)
        while store.journal.head() - classifier.seq > _CLOSE_ENOUGH:
            catch_up(classifier, store, store.journal.head(), progress)
        path = store.scratch / store.snapshots.path_for(classifier.seq, epoch.id).name
        write_snapshot(classifier, store, path)
    return path


def adopt(engine: Engine, snapshot: Path, epoch: Epoch, replaces: str) -> None:
    """Switch to a retrained model. One commit decides; a crash before it changes nothing."""
    store, database = engine.store, engine.store.database
    if engine.classifier.epoch.id != replaces:
        raise PatentdError("another rebuild finished while this one ran; run this one again")
    engine.snapshotter.wait(engine.classifier)
    move_into_place(snapshot, store.snapshots.folder / snapshot.name)
    with engine.writing():
        engine.record(Kind.REBUILD, epoch.model_dump(mode="json", exclude={"definitions"}))
        engine.drop_promotions(engine.classifier.settings, Settings.model_validate(epoch.settings))
        database.put("promoted", engine.promoted)
        database.put("epoch", epoch.model_dump(mode="json"))
        database.put("settings", epoch.settings)
        # Text erased while the rebuild ran may have been read by it.
        database.put("base", snapshot.name if database.get("erased_at", 0) > epoch.since else None)
    engine.recover()
    engine.snapshotter.prune(engine.classifier)
