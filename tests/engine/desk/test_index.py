"""The index and the curves: made from any state, and made again when they do not fit it."""

import shutil
import tarfile

import pytest

from daemon.engine.desk import curves
from daemon.engine.desk.queue import Queue
from daemon.store.desk_index import FILE_NAME
from scripts.synthetic import corpus
from tests.conftest import ROOT
from tests.engine.desk.conftest import desk_of, engine_of, ids, queue, send
from tests.office import IMAGE, PUMP, label, patent


def shown(office):
    with desk_of(office) as desk:
        return queue(desk), desk.overview("cpc")


def test_kept_up_it_is_the_same_as_made_afresh_after_damage(office):
    office.take([*corpus(150), {"id": "waits", "title": "A device"}])
    shown(office)
    office.take([label("P3", PUMP), label("P4"), label("P90", IMAGE), *corpus(30, 1, "N")])
    kept_up = shown(office)
    assert ids(kept_up[0]) == ["P4", "waits"]
    (office.state / FILE_NAME).write_bytes(b"damaged" * 1000)
    assert shown(office) == kept_up


def test_it_notices_an_older_journal_in_its_journals_place(office, tmp_path):
    office.take([patent("a")])
    older = shutil.copytree(office.state, tmp_path / "older")
    office.take([patent("b")])
    shown(office)
    shutil.copy(office.state / FILE_NAME, older)
    office.state = older
    office.take([patent("c"), label("c", PUMP)])
    assert ids(shown(office)[0]) == ["a"]


def test_a_point_is_what_status_said_at_that_time(office):
    records = corpus(100)
    office.take(records[:60])
    then = office.measures(learner="arow")
    office.take(records[60:])
    points = {each["cases"]: each["learners"] for each in shown(office)[1]["curves"]["points"]}
    for cases, measures in ((60, then), (100, office.measures(learner="arow"))):
        expected = {key: measures[key] for key in ("map", "f1_micro")}
        assert points[cases]["arow"] == pytest.approx(expected, abs=1e-4)


def test_a_long_stream_is_sampled_from_end_to_end(office, monkeypatch):
    monkeypatch.setattr(curves, "MOST_SAMPLED", 100)
    office.take(corpus(600))
    found = shown(office)[1]["curves"]
    cases = [each["cases"] for each in found["points"]]
    assert found["one_in"] > 2
    assert cases == sorted(cases) and cases[0] < 200 and cases[-2] > 400 and cases[-1] == 600


@pytest.mark.parametrize("name", ["busy", "erased"])
def test_a_released_state_needs_no_rebuild(office, tmp_path, name):
    with tarfile.open(ROOT / f"tests/compatibility/format_1/{name}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    office.state = tmp_path / "state"
    rows = office("export").lines
    expected = {row["id"] for row in rows if not row["labels"]}
    with desk_of(office) as desk:
        assert {*ids(queue(desk))} == expected != set()
        similar = desk.view("waiting")["similar"]
        # Retention has dropped the text of the first patents in one of the states.
        assert similar and all(each["title"] for each in similar)
        points = desk.overview("cpc")["curves"]["points"]
    assert len(points) > 10
    assert points[-1]["cases"] == office.measures()["cases"]


def test_a_repair_and_a_new_own_label_leave_it_as_it_is(new_office, monkeypatch):
    office = new_office("schemes.tech={}", "tasks.tech={scheme: tech, level: full, lang: en}")
    office.take([*corpus(40), {"id": "waits", "title": "A device"}])
    with engine_of(office) as engine:
        before, started = engine.classifier, engine.desk.summary()["started"]
        send(engine, [label("P3")])
        engine.desk.keep_up()
        indexed, add = [], Queue.add
        monkeypatch.setattr(Queue, "add", lambda *given: (indexed.extend(given[1]), add(*given)))
        engine.finish_repair()
        engine.edit_label("tech", "add", "Pumps", description="impellers")
        assert engine.classifier is not before
        assert ids(queue(engine.desk)) == ["P3", "waits"]
        assert indexed == []
        assert engine.desk.summary()["started"] != started
