"""An office's state, held open as a daemon holds it."""

import time
from contextlib import closing, contextmanager

from daemon.arrivals import from_files
from daemon.config.model import Retention
from daemon.engine.engine import Engine
from daemon.readers import Record
from daemon.store.folder import Store


@contextmanager
def opened(office):
    with (
        Store(office.state, writable=True, durable=False) as store,
        closing(Engine(store)) as engine,
    ):
        engine.recover()
        yield engine


def send(engine, records):
    items = (Record(each, "test") for each in records)
    engine.ingest(list(from_files(items, schemes=engine.classifier.schemes)))


def take_without_repair(office, records):
    with opened(office) as engine:
        send(engine, records)
        engine.snapshotter.save()


def expire_all_text(office, monkeypatch):
    later = time.time() + 2 * 86_400
    with opened(office) as engine, monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        return engine.apply_retention(Retention(text_days=1))
