"""Text expires on time, and a label that comes after that is counted."""

import time
from contextlib import closing

import pytest

from daemon.config.model import Retention
from daemon.engine.engine import Engine
from daemon.store.folder import Store
from scripts.synthetic import corpus
from tests.office import BATTERY, label, patent

SECRET = "xylophonic"
WAITING = Retention(text_days=10, wait_for=("ipc", "cpc"), wait_days=100)


@pytest.fixture
def after(office, monkeypatch):
    """Apply retention as a daemon would some days from now."""

    def apply(days, retention):
        later = time.time() + days * 86_400
        with Store(office.state, writable=True) as store, closing(Engine(store)) as engine:
            engine.recover()
            with monkeypatch.context() as patch:
                patch.setattr(time, "time", lambda: later)
                engine.apply_retention(retention)

    return apply


def test_old_labelled_text_goes_and_what_still_waits_is_kept(office, after):
    waiting = patent("waiting", title="patience")
    office.take([patent("old", title=SECRET), label("old", BATTERY), waiting, {"id": 1}], status=1)
    answer = office("classify", office.file([patent("new")])).json["tasks"]
    after(0, Retention(text_days=10, dead_letter_days=10))
    assert len(office("dead-letters", "--json").lines) == 1 and office.holds(SECRET)
    after(11, Retention(text_days=10, dead_letter_days=10))
    assert not office.holds(SECRET) and office.holds("patience")
    assert office("dead-letters", "--json").lines == []
    assert office("classify", office.file([patent("new")])).json["tasks"] == answer
    office("verify")


def test_a_label_after_the_deadline_is_scored_counted_and_logged(office, after):
    office.take([patent("x", title=SECRET), label("x", BATTERY, scheme="ipc")])
    after(11, Retention(text_days=10))
    assert not office.holds(SECRET)
    assert "'x' came too late" in office("replay", office.file([label("x", BATTERY)])).err
    assert office.measures()["cases"] == office.status["labels_too_late"] == 1
    assert office.status["tasks"]["cpc"]["labels_learned"] == 0
    assert "too late to teach 1" in office("status").out
    office("verify")
    office("rebuild")
    assert office.status["labels_too_late"] == 1


def learned(office):
    return office.status["tasks"]["cpc"]["labels_learned"]


def test_a_rebuild_keeps_what_expired_text_taught(office, after):
    office.take(corpus(20))
    after(11, Retention(text_days=10))
    office.take([patent("x"), label("x", "A01L1/00", source="import")])
    office("rebuild")
    assert learned(office) == 21
    office("rebuild", "--without-source", "import")
    assert learned(office) == 20 and "A01L" not in office.ranking(patent("new"))
    office("verify")


@pytest.mark.parametrize(
    "command",
    [
        ["rebuild", "--set=features.en.bigrams=0"],
        ["rebuild", "--without-source=early"],
        ["reclassify", "cpc", "table.csv"],
    ],
)
def test_what_must_start_from_nothing_needs_a_flag(office, after, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_text("H01M,H10M\n")
    office.take([*corpus(20), label("P1", BATTERY, scheme="ipc", source="early")])
    after(11, Retention(text_days=10))
    office.take(corpus(3, 1, "Q"))
    said = office(*command, "--dry-run").out
    assert "dropped: 20." in said and "--forget-expired" in said
    assert "--forget-expired" in office(*command, status=1).err
    assert learned(office) == 23
    office(*command, "--forget-expired")
    assert learned(office) == 3
    office("verify")


def test_text_waits_for_the_named_schemes(office, after):
    office.take([patent("x", title=SECRET), label("x", BATTERY, scheme="ipc")])
    after(99, WAITING)
    office.take([label("x", BATTERY)])
    assert office.status["tasks"]["cpc"]["labels_learned"] == 1
    assert office.status["labels_too_late"] == 0
    after(11, WAITING)
    assert not office.holds(SECRET)
    office("verify")


@pytest.mark.parametrize(("days", "later"), [(101, WAITING), (12, Retention(text_days=10))])
def test_the_wait_ends_at_its_limit_or_with_the_setting(office, after, days, later):
    office.take([patent("x", title=SECRET), label("x", BATTERY, scheme="ipc")])
    after(11, WAITING)
    assert office.holds(SECRET)
    after(days, later)
    assert not office.holds(SECRET)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["text_days=10", "wait_for=cpc"], "wait_days"),
        (["text_days=10", "wait_for=cpc", "wait_days=5"], "wait_days"),
        (["text_days=10", "wait_for=cpk", "wait_days=50"], "cpk"),
    ],
)
def test_a_wait_needs_a_limit_and_known_schemes(office, settings, cause):
    flags = [f"--set=retention.{each}" for each in settings]
    assert cause in office("replay", office.file([]), *flags, status=2).err
