"""Damage is named, and is never copied or started from."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from scripts.synthetic import corpus
from tests.engine.durability.live import opened, take_without_repair
from tests.office import PUMP, label, patent
from tests.store.test_state import flip_a_bit


def change(folder, statement):
    with closing(sqlite3.connect(folder / "journal.sqlite", isolation_level=None)) as sql:
        sql.execute(statement)


def change_a_byte(folder, old, new):
    path = folder / "journal.sqlite"
    assert path.read_bytes().count(old) == 1
    path.write_bytes(path.read_bytes().replace(old, new))


DAMAGE = {
    "text": (lambda at: change_a_byte(at, b"xylophonic", b"xylophonik"), "event 1"),
    "not UTF-8": (lambda at: change_a_byte(at, b"xylophonic", b"xylophoni\xff"), "event 1"),
    "source": (lambda at: change_a_byte(at, b':"unit-12"', b':"unit-13"'), "event 2"),
    "not JSON": (lambda at: change_a_byte(at, b'unit-12"', b"unit-12'"), "event 2"),
    "time": (lambda at: change(at, "UPDATE journal SET at = at + 1 WHERE seq = 3"), "event 3"),
    "terms": (lambda at: change(at, "UPDATE journal SET terms = NULL WHERE seq = 5"), "event 5"),
    "ranking": (lambda at: change(at, "UPDATE rankings SET packed = '' WHERE seq = 7"), "event 7"),
    "lost row": (lambda at: change(at, "DELETE FROM journal WHERE seq = 4"), "event 4"),
    "symbol": (lambda at: change(at, "UPDATE symbols SET symbol = 'A01B'"), "symbols"),
}


@pytest.mark.parametrize(("damage", "named"), DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_row_is_named(new_office, tmp_path, damage, named):
    office, restored = new_office(), new_office()
    office.take([patent("x", title="xylophonic"), label("x", PUMP, source="unit-12"), *corpus(9)])
    office("backup", tmp_path / "sound")
    damage(office.state)
    damage(tmp_path / "sound")
    assert named in office("verify", status=1).err
    assert named in office("rebuild", status=1).err
    assert named in office("backup", tmp_path / "damaged", status=1).err
    assert named in restored("restore", tmp_path / "sound", status=1).err
    assert not [*(tmp_path / "damaged").iterdir(), *restored.state.iterdir()]


def test_erasure_does_not_hide_damage_to_the_rest_of_a_row(office):
    office.take([patent("x"), *corpus(3)])
    change(office.state, "UPDATE journal SET origin = 'elsewhere' WHERE seq = 1")
    office("erase", "x")
    assert "event 1" in office("verify", status=1).err


@pytest.fixture
def base(office):
    office.take([*corpus(20), patent("x")])
    with opened(office) as engine:
        engine.erase("x")
    (folder,) = (office.state / "snapshots").iterdir()
    return folder


@pytest.mark.parametrize(
    "damage", [lambda base: flip_a_bit(base / "model.cpc"), shutil.rmtree], ids=["bit", "gone"]
)
def test_a_lost_base_stops_the_start(office, base, tmp_path, damage):
    digest = office.digest
    shutil.copytree(base, tmp_path / "base")
    damage(base)
    commands = ["run", "--set=http.port=0"], ["status"], ["verify"], ["backup", tmp_path / "copy"]
    for command in (*commands, ["replay", office.file(corpus(3))]):
        refusal = office(*command, status=1).err
        assert str(base) in refusal and "patentd restore" in refusal
    shutil.copytree(tmp_path / "base", base, dirs_exist_ok=True)
    assert office.digest == digest, "a refusal leaves the state as it was"


def test_a_backup_with_a_damaged_base_is_not_restored(office, new_office, base, tmp_path):
    office("backup", tmp_path / "copy")
    flip_a_bit(tmp_path / "copy/snapshots" / base.name / "model.cpc")
    assert "model.cpc" in new_office()("restore", tmp_path / "copy", status=1).err


def test_a_newer_sound_snapshot_takes_the_place_of_a_damaged_base(office, base):
    take_without_repair(office, corpus(5, 1, "Q"))
    digest = office.digest
    flip_a_bit(base / "model.cpc")
    assert str(base / "model.cpc") in office("verify", status=1).err
    assert str(base / "model.cpc") in office("pause").err
    assert office.digest == digest
    office("verify")


def test_without_a_backup_a_rebuild_replaces_a_lost_base(office, new_office, base):
    shutil.rmtree(base)
    office("rebuild")
    without = new_office()
    without.take(corpus(20))
    assert office.digest == without.digest
