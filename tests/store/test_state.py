"""Damage, formats, locks and copies of a state folder."""

import shutil
import sqlite3
from contextlib import closing

import orjson
import pytest

from daemon.store import snapshots
from daemon.store.folder import Store
from scripts.synthetic import corpus
from tests.office import patent


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def journal(office):
    return closing(sqlite3.connect(office.state / "journal.sqlite", isolation_level=None))


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: flip_a_bit(folder / "model.cpc"),
        lambda folder: flip_a_bit(folder / "manifest.json"),
        lambda folder: (folder / "idf.en").write_bytes(b""),
        lambda folder: (folder / "counts").unlink(),
    ],
)
def test_a_corrupt_snapshot_gives_way_to_the_one_before_and_then_the_journal(office, damage):
    office.take(corpus(20))
    office.take(corpus(20, 1, "Q"))
    expected = office.status
    newest_first = sorted((office.state / "snapshots").iterdir(), reverse=True)
    assert len(newest_first) == 2
    for count, folder in enumerate(newest_first, 1):
        damage(folder)
        result = office("status", "--json")
        assert result.json == expected
        assert result.err.count("is unusable") == count


def test_verify_fails_when_the_journal_and_the_model_differ(office):
    office.take(corpus(20))
    with journal(office) as sql:
        sql.execute("""UPDATE journal SET head = replace(head, 'H01M', 'H01L') WHERE seq > 20""")
    assert "model_digest" in office("verify", status=1).err


def test_a_newer_state_format_is_refused_untouched(office):
    office.take(corpus(5))
    with journal(office) as sql:
        sql.execute("PRAGMA user_version = 99")
    before = {path: path.read_bytes() for path in office.state.rglob("*") if path.is_file()}
    for command in (["status"], ["replay", office.file(corpus(6))], ["rebuild"]):
        assert "format 99" in office(*command, status=1).err
    assert before == {path: path.read_bytes() for path in office.state.rglob("*") if path.is_file()}


def test_a_newer_snapshot_format_is_refused(office, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(snapshots, "FORMAT", 99)
        office.take(corpus(5))
    assert "newer snapshot format" in office("status", status=1).err


def test_a_second_writer_is_refused(office):
    with Store(office.state, writable=True):
        assert "in use" in office("run", status=1).err


def test_a_missing_state_is_named_and_not_created(office):
    assert "holds no state" in office("status", status=1).err
    assert "holds no state" in office("pause", status=1).err
    assert not office.state.exists()


def test_a_restored_backup_equals_the_state(new_office, tmp_path):
    office, restored = new_office(), new_office()
    office.take(corpus(40))
    expected = office.status
    office("backup", tmp_path / "copy")
    assert "not empty" in office("restore", tmp_path / "copy", status=1).err
    shutil.rmtree(office.state)
    assert "is no backup" in restored("restore", tmp_path / "cpoy", status=1).err
    restored("restore", tmp_path / "copy")
    assert restored.status == expected
    restored("verify")


def test_stored_rankings_take_under_2_kb_for_a_task(new_office):
    office = new_office("tasks.ipc=null", "tasks.cpc.level=subgroup", "output.top=100")
    symbols = [f"H01M{group}/00" for group in range(1, 400)]
    office.take([patent("a", labels={"cpc": symbols}), patent("b")])
    with Store(office.state, writable=False) as store:
        assert 1200 < len(store.journal.rankings(3)) < 2048


def test_replay_queues_nothing_for_kafka(office):
    office.take([*corpus(5), orjson.loads("{}")], status=1)
    with Store(office.state, writable=False) as store:
        assert store.outbox.count_after(0) == 0
