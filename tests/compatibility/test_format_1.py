"""States that f171019 wrote open whole. format_1/make_states.py says what they hold."""

import sqlite3
from contextlib import closing

import pytest

from daemon.store.schema import FORMAT
from scripts.harness import Daemon
from scripts.synthetic import corpus
from tests.compatibility.states import (
    assert_holds,
    both,
    format_of,
    migrate_until_killed,
    rankings,
    unpack,
)
from tests.engine.durability.live import take_without_repair
from tests.office import BATTERY, IMAGE, PUMP, label, patent


@pytest.fixture
def old(office, tmp_path, name):
    return unpack(office, tmp_path, 1, name)


def first_labels(answers):
    return [{key: ranked[:1] for key, ranked in rankings(each).items()} for each in answers]


def assert_as_released(office, expected, folder):
    assert_holds(office.status, expected["status"])
    answers = office("classify", folder / "probes.jsonl").lines
    assert first_labels(answers) == first_labels(expected["answers"])
    assert_holds(office("explain", "P70", "--json").json["then"], expected["record"])


def confirmed(office, patent_id):
    return office("explain", patent_id, "--json").json["then"]["confirmed"][0]["symbols"]


@both
def test_it_reads_the_same_before_and_after_its_migration(old, tmp_path):
    for version in (1, FORMAT):
        assert_as_released(old, old.expected, tmp_path)
        said = old("verify").out
        assert "Not compared: the model" in said and "no checksum" in said
        assert format_of(old) == version
        take_without_repair(old, [])


@both
def test_its_backup_restores(old, new_office, tmp_path):
    old("backup", tmp_path / "new-backup")
    for backup in ("backup", "new-backup"):
        restored = new_office()
        restored("restore", tmp_path / backup)
        assert_as_released(restored, old.expected, tmp_path)
        restored("verify")


@both
def test_it_takes_late_labels_and_a_rebuild(old):
    old.take([])
    before, cases = old.status, old.measures()["cases"]
    old.take([label("waiting", PUMP), patent("early", IMAGE), label("P70", "C07D1/00")])
    old("resume")
    learned = [each["tasks"]["cpc"]["labels_learned"] for each in (before, old.status)]
    assert learned[1] - learned[0] == 2 + before["paused"]
    assert old.measures()["cases"] == cases + 2
    old("verify")
    measures = old.status["measures"]
    old("rebuild")
    assert old.status["measures"] == measures
    assert "equals a replay" in old("verify").out
    assert old.ranking(patent("new", BATTERY))[0] == "H01M"


@both
def test_the_same_patents_again_are_not_ranked_again(old):
    assert old.take(corpus(80)) == []
    for key in ("patents", "labels", "measures"):
        assert_holds(old.status[key], old.expected["status"][key])


@pytest.mark.parametrize("name", ["busy"])
def test_what_a_fault_taught_is_owed_and_repaired(old):
    old("resume")
    assert "A01L" in old.ranking(patent("new")) and old.status["repair"]["owed"]
    old.take([])
    assert "A01L" not in old.ranking(patent("new"))


@pytest.mark.parametrize("name", ["busy"])
def test_a_stored_time_in_the_future_no_longer_blocks_a_correction(old):
    assert confirmed(old, "far") == [PUMP]
    old.take([label("far", IMAGE, confirmed_at="2026-01-01T00:00:00Z")])
    assert confirmed(old, "far") == [IMAGE]
    old("verify")


@pytest.mark.parametrize("name", ["busy"])
def test_its_dead_letters_are_retried_and_its_outbox_is_sent(old, topics):
    broken, _ = old("dead-letters", "--json").lines
    old("dead-letters", "retry", broken["seq"], "--with", old.file([patent("broken", version=2)]))
    with Daemon("run", "--state", old.state, *topics.settings) as daemon:
        daemon.wait_ready()
        assert [each["id"] for each in topics.read("predictions", at_least=1)] == ["unsent"]
        assert [each["id"] for each in topics.read("dead_letters", at_least=1)] == ["empty"]


@pytest.mark.parametrize("name", ["erased"])
@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("body = replace(body, 'pump', 'plum') WHERE id = 'waiting'", "fails its checksum"),
        ("head = replace(head, 'H01M', 'H01L') WHERE id LIKE 'R%'", "measures"),
    ],
)
def test_verify_still_finds_damage_in_it(old, change, named):
    with closing(sqlite3.connect(old.state / "journal.sqlite", isolation_level=None)) as sql:
        assert sql.execute(f"UPDATE journal SET {change}").rowcount
    assert named in old("verify", status=1).err


@pytest.mark.parametrize("name", ["erased"])
def test_a_migration_that_is_killed_loses_nothing(old, tmp_path):
    for statement in ("ALTER TABLE rankings", "CREATE INDEX", "COMMIT"):
        assert migrate_until_killed(old, statement)
        assert format_of(old) == 1
    old.take([])
    assert format_of(old) == FORMAT
    assert_as_released(old, old.expected, tmp_path)
