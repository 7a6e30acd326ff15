"""A restore does not bring back what has been erased since the backup."""

import shutil

import pytest

from scripts.synthetic import corpus
from tests.office import BATTERY, label, patent

SECRET, LATER = "xylophonic", "zeppelinesque"
UNREAD = "cannot be read"


@pytest.fixture
def backup(office, tmp_path):
    office.take([*corpus(10), patent("w", title=SECRET), label("w", BATTERY)])
    office("backup", tmp_path / "backups/first")
    office.take([patent("later", title=LATER)])
    for each in ("w", "later"):
        office("erase", each)
    return tmp_path / "backups/first"


def test_erasures_are_carried_over_also_of_patents_that_came_later(backup, new_office):
    restored, without = new_office(), new_office()
    result = restored("restore", backup)
    assert ": 2." in result.out and UNREAD not in result.err
    restored("verify")
    without.take(corpus(10))
    assert restored.digest == without.digest
    restored.take([patent("later", title=LATER)], status=1)
    assert not restored.holds(SECRET) and not restored.holds(LATER)


def test_a_trial_on_a_copy_is_not_taken_for_the_state(office, backup, new_office):
    trial, restored = new_office(), new_office()
    shutil.copytree(office.state, trial.state, dirs_exist_ok=True)
    new_office()("restore", backup)
    trial("erase", "P1")
    assert "--erasures-from" in restored("restore", backup, status=1).err
    assert ": 2." in restored("restore", backup, "--erasures-from", office.state).out


def test_a_state_that_was_moved_aside_is_found(office, backup, tmp_path):
    office.state.rename(tmp_path / "broken")
    assert UNREAD not in office("restore", backup).err
    assert not office.holds(SECRET)


@pytest.mark.parametrize(
    "lose", [shutil.rmtree, lambda at: (at / "journal.sqlite").write_text("?")]
)
def test_a_lost_state_is_said_plainly(office, backup, new_office, lose):
    lose(office.state)
    assert UNREAD in new_office()("restore", backup).err


def test_a_later_backup_can_stand_in_for_it(office, backup, new_office, tmp_path):
    office("backup", tmp_path / "backups/second")
    shutil.rmtree(office.state)
    restored, stranger = new_office(), new_office()
    stranger.take(corpus(1))
    assert "no copy" in restored("restore", backup, "--erasures-from", stranger.state, status=1).err
    result = restored("restore", backup, "--erasures-from", tmp_path / "backups/second")
    assert UNREAD not in result.err and not restored.holds(SECRET)
