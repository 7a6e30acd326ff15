"""The weights become those of a model that never had what no longer stands."""

import os
import signal
import time

import pytest

from daemon.config.model import Retention
from daemon.engine.durability import checkpoints, owed, repairer
from daemon.store.epoch import Repair
from scripts.harness import Daemon, wait_until
from scripts.synthetic import corpus
from tests.engine.durability.live import expire_all_text, opened, send, take_without_repair
from tests.office import BATTERY, PUMP, label, patent

HORSESHOE = "A01L1/00"
FIRST, SECOND = corpus(30), corpus(20, 1, "Q")
WRONG, UNDONE = [patent("x"), label("x", HORSESHOE)], [label("x")]


@pytest.fixture
def eager(monkeypatch):
    for name in ("_LOOK_SECONDS", "_REST_SECONDS", "_TURN_SECONDS", "_FIRST_RETRY_SECONDS"):
        monkeypatch.setattr(repairer, name, 0)


@pytest.fixture
def large(monkeypatch):
    """Let a state of 100 events count as a large one, and each of its labels as old."""
    monkeypatch.setattr(owed, "PROMPT_EVENTS", 50)
    monkeypatch.setattr(owed, "_SMALL_STATE_PATENTS", 0)
    monkeypatch.setattr(owed, "_RECENT_SECONDS", -10)


def never_had_it(new_office, *records):
    office = new_office()
    office.take(records)
    return office.digest


def step_until(engine, condition):
    wait_until(lambda: engine.repairer.step() or condition(engine.repair_status()))


def repairs(engine):
    return [each.after for each in engine.classifier.epoch.repairs]


@pytest.mark.parametrize("later", [[], [label("x", PUMP)]], ids=["retracted", "corrected"])
def test_a_repair_from_a_checkpoint_gives_the_model_that_never_had_it(office, new_office, later):
    office.take(FIRST)
    office.take([*WRONG, *SECOND])
    with opened(office) as engine:
        send(engine, later or UNDONE)
        before = engine.status()
        assert (before["repair"]["owed"], engine.owed_ids(0)) == (1, ["x"])
        assert "learned again" in engine.finish_repair()
        after = engine.status()
        assert repairs(engine) == [2 * len(FIRST)]
    assert after["repair"]["owed"] == 0
    assert after["model_digest"] == never_had_it(new_office, *FIRST, patent("x"), *SECOND, *later)
    assert after["measures"] == before["measures"]
    assert after["tasks"]["cpc"]["routing"] == before["tasks"]["cpc"]["routing"]
    assert office.status == after
    assert "equals a replay" in office("verify").out


def test_a_new_label_is_repaired_before_an_old_one(office, new_office, large):
    office.take([*WRONG, *FIRST])
    take_without_repair(office, [patent("y"), label("y", "A01B1/00"), *UNDONE, label("y")])
    with opened(office) as engine:
        assert "left for the next start" in engine.finish_repair()
        assert engine.owed_ids(0) == ["x"]
    assert "A01B" not in office.ranking(patent("new"))
    office("verify")
    assert "\n  x\n" in office("rebuild", "--dry-run").out
    office("rebuild")
    assert office.status["repair"]["owed"] == 0
    assert office.digest == never_had_it(new_office, patent("x"), *FIRST, patent("y"))


def test_a_slow_repair_gives_way_to_a_prompt_one_and_goes_on(office, new_office, large, eager):
    more = corpus(150, 2, "R")
    office.take([*WRONG, *more])
    with opened(office) as engine:
        send(engine, UNDONE)
        engine.snapshotter.save()
        (slow,) = filter(None, owed.plan(engine.store, engine.classifier))
        assert slow.gathered_at > slow.since + 5
        step_until(engine, lambda status: status["running"])
        send(engine, [patent("y"), label("y", "A01B1/00"), label("y")])
        step_until(engine, lambda status: status["owed"] == 1)
        assert engine.owed_ids(0) == ["x"]
        coming = owed.repaired_epoch(engine.store, slow.repair)
        assert checkpoints.checkpoints(engine.store, coming), "its progress is kept"
    with opened(office) as engine:
        step_until(engine, lambda status: not status["owed"])
        assert engine.store.metadata.repairs_begun == []
    assert office.digest == never_had_it(new_office, patent("x"), *more, patent("y"))
    office("verify")


def test_a_trickle_of_corrections_does_not_starve_the_switch(office, eager):
    office.take([*FIRST, *WRONG])
    numbers = iter(range(10**6))
    with opened(office) as engine:
        send(engine, UNDONE)

        def correct_another(_status):
            send(engine, [label("P1", f"C07D{next(numbers) + 1}/00"), label("P1")])
            return "x" not in engine.owed_ids(0)

        step_until(engine, correct_another)
        assert engine.owed_ids(0) == ["P1"]
    office("verify")


def test_a_repair_whose_process_is_killed_is_tried_again(office, eager):
    office.take([*FIRST, *WRONG])
    with opened(office) as engine:
        send(engine, UNDONE)
        step_until(engine, lambda status: status["running"])
        os.kill(engine.repairer._process._process.pid, signal.SIGKILL)
        step_until(engine, lambda status: status["failure"])
        assert "status -9" in owed.in_words(engine.repair_status())
        step_until(engine, lambda status: not status["owed"] and not status["failure"])


@pytest.mark.parametrize("step", ["switch", "_note_switch", "scrub_snapshots"])
def test_a_crash_around_the_switch_loses_nothing(office, new_office, monkeypatch, step):
    def crash(*_):
        raise KeyboardInterrupt

    office.take([*FIRST, *WRONG])
    with opened(office) as engine, monkeypatch.context() as patch:
        send(engine, UNDONE)
        module = "repairer" if step == "switch" else "rebuild"
        patch.setattr(f"daemon.engine.durability.{module}.{step}", crash)
        with pytest.raises(KeyboardInterrupt):
            engine.finish_repair()
    office("verify")
    with opened(office) as engine:
        engine.finish_repair()
    assert office.digest == never_had_it(new_office, *FIRST, patent("x"))


def test_a_daemon_repairs_by_itself_also_after_a_kill(office, new_office):
    take = [*FIRST, *WRONG, *SECOND]
    office.take(take)
    take_without_repair(office, UNDONE)
    with Daemon("serve", "--state", office.state) as daemon:
        daemon.until(lambda: "repairing the model" in daemon.log)
    with Daemon("serve", "--state", office.state) as daemon:
        daemon.until(lambda: "is repaired" in daemon.log)
        assert office.digest == never_had_it(new_office, *FIRST, patent("x"), *SECOND)
        office("verify")
        assert "The daemon is seeing to it" in office("erase", "Q3").out
        daemon.until(lambda: daemon.log.count("is repaired") == 2)
        assert daemon.stop() == 0
    office("verify")


def test_a_repair_during_a_pause_teaches_nothing_that_is_held(office, new_office):
    plain = new_office()
    office.take([*FIRST, *WRONG])
    plain.take([*FIRST, patent("x")])
    for each in (office, plain):
        each("pause")
        with opened(each) as engine:
            send(engine, [label("x", PUMP), *SECOND])
            engine.finish_repair()
    assert office.status["paused"] and office.digest == plain.digest
    for each in (office, plain):
        each("resume")
    assert office.digest == plain.digest
    office("verify")


def test_a_switch_keeps_the_index_of_the_desk(office):
    office.take([*FIRST, *WRONG])
    with opened(office) as engine:
        send(engine, UNDONE)
        engine.desk.keep_up()
        with (office.state / "desk.sqlite").open("rb") as before:
            assert engine.repairer.repair_now()
            engine.desk.keep_up()
            assert os.fstat(before.fileno()).st_nlink == 1
        assert engine.desk.summary()["waiting"] == 1


def test_a_backup_holds_what_is_owed(office, new_office, tmp_path):
    office.take([*FIRST, *WRONG])
    take_without_repair(office, UNDONE)
    office("backup", tmp_path / "copy")
    restored = new_office()
    restored("restore", tmp_path / "copy")
    with opened(restored) as engine:
        assert "learned again" in engine.finish_repair()
    assert restored.digest == never_had_it(new_office, *FIRST, patent("x"))


def test_a_repair_keeps_what_expired_text_taught(office, new_office, monkeypatch):
    plain = new_office()
    for each in (office, plain):
        each.take(FIRST)
        expire_all_text(each, monkeypatch)
    plain.take([patent("x"), *SECOND])
    office.take([*WRONG, *SECOND])
    with opened(office) as engine:
        send(engine, UNDONE)
        engine.finish_repair()
    assert office.digest == plain.digest
    assert office.status["tasks"]["cpc"]["labels_learned"] == len(FIRST) + len(SECOND)
    office("verify")


def test_status_says_where_dropped_text_prevents_a_repair(office, monkeypatch):
    office.take([*FIRST, *WRONG])
    expire_all_text(office, monkeypatch)
    with opened(office) as engine:
        send(engine, UNDONE)
        assert "cannot unlearn" in engine.finish_repair()
    status = office.status
    assert (status["repair"]["owed"], status["repair"]["blocked"]) == (0, 1)
    assert status["tasks"]["cpc"]["labels_learned"] == len(FIRST) + 1


def test_retention_waits_for_the_repair_that_it_would_prevent(office, monkeypatch):
    office.take([*FIRST, *WRONG, patent("y", title="xylophonic"), label("y", BATTERY)])
    later = time.time() + 2 * 86_400
    with opened(office) as engine:
        send(engine, UNDONE)
        monkeypatch.setattr(time, "time", lambda: later)
        assert engine.apply_retention(Retention(text_days=1)) and office.holds("xylophonic")
        engine.finish_repair()
        send(engine, [label("P1")])
        assert not engine.apply_retention(Retention(text_days=1)), "it waits only once"
    assert not office.holds("xylophonic")
    assert "A01L" not in office.ranking(patent("new"))
    office("verify")


@pytest.mark.parametrize("earliest_start", [0, 1_000_000])
def test_few_checkpoints_keep_every_repair_in_proportion_to_its_age(earliest_start):
    kept = [earliest_start]
    for head in range(earliest_start + 500, earliest_start + 2_000_000, 500):
        kept = checkpoints.thinned([*kept, head], earliest_start, head)
        assert len(kept) <= checkpoints.MOST_KEPT
        assert {earliest_start, head, head - 500} <= {*kept}
        for age in (100, 1000, 3000):
            start = max(each for each in kept if each <= max(head - age, earliest_start))
            assert head - start <= owed.PROMPT_EVENTS


def test_a_wider_repair_takes_the_place_of_those_it_covers(office):
    office.take([])
    with opened(office) as engine:
        epoch = engine.classifier.epoch.repaired(Repair(10, 20)).repaired(Repair(15, 30))
    wider = epoch.repaired(Repair(5, 25))
    assert [wider.horizon(seq) for seq in (5, 6, 15, 16, 31)] == [0, 25, 25, 30, 0]
    assert wider.name_at(5) == epoch.name_at(5) and wider.name_at(6) != epoch.name_at(6)
