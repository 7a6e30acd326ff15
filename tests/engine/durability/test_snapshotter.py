"""Snapshots that a forked child writes."""

import errno
from contextlib import closing

import pytest

from daemon.arrivals import from_files
from daemon.config import load_settings
from daemon.config.model import Snapshots
from daemon.engine.engine import Engine
from daemon.readers import Record
from daemon.store import parts
from daemon.store.folder import Store
from tests.office import patent


@pytest.fixture
def engine(tmp_path):
    with Store(tmp_path, writable=True, durable=False) as store, closing(Engine(store)) as engine:
        engine.start(load_settings())
        yield engine


def snapshot_after_a_patent(engine):
    """Return the positions of the snapshots that are left."""
    engine.ingest(list(from_files([Record(patent(f"P{engine.classifier.seq}"), "test")])))
    engine.snapshotter.tick(Snapshots(every_events=1))
    engine.snapshotter.wait()
    return [each.seq for each in engine.store.snapshots.newest_first()]


def test_the_two_newest_and_the_base_are_kept(engine):
    assert snapshot_after_a_patent(engine) == [1]
    engine.store.metadata.base = engine.store.snapshots.newest_first()[0].path.name
    left = [snapshot_after_a_patent(engine) for _ in range(3)]
    assert left == [[2, 1], [3, 2, 1], [4, 3, 1]]


def test_a_failed_snapshot_deletes_none(engine, monkeypatch, caplog):
    def full_disk(*_, **__):
        raise OSError(errno.ENOSPC, "")

    for _ in range(2):
        snapshot_after_a_patent(engine)
    monkeypatch.setattr(parts, "write", full_disk)
    assert snapshot_after_a_patent(engine) == [2, 1]
    assert "No space left" in caplog.text
