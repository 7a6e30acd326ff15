"""A file is recognised by its content."""

import gzip
from contextlib import closing

import orjson
import pytest

from daemon.arrivals import Origin, from_bytes
from daemon.config import load_settings
from daemon.engine.engine import Engine
from daemon.store.folder import Store
from scripts.synthetic import corpus, write
from tests.office import BATTERY, IMAGE, PUMP, label, patent

CHANGING = [
    patent("x", PUMP),
    label("x", PUMP),
    patent("x", IMAGE),
    label("x", IMAGE),
    {"id": "no text"},
]


@pytest.mark.parametrize("options", [[], ["--label-delay", 3], ["--passes", 2]])
def test_the_same_file_again_changes_nothing(office, options):
    office.take([*corpus(20), *CHANGING], status=1)
    before = office.status
    assert office.take([*corpus(20), *CHANGING], *options, status=1) == []
    assert office.status == before
    assert len(office("dead-letters", "--json").lines) == 1


def test_it_is_known_when_saved_anew_or_in_a_folder_that_has_grown(office, tmp_path):
    original = office.file(CHANGING[:4])
    office("replay", original)
    (tmp_path / "weeks").mkdir()
    again = gzip.compress(original.read_bytes().replace(b"\n", b"\r\n"))
    (tmp_path / "weeks/1.jsonl.gz").write_bytes(again)
    write(tmp_path / "weeks/2.jsonl", [patent("y"), label("y", BATTERY)])
    assert "Skipped 4 " in office("replay", tmp_path / "weeks").err
    assert (office.status["patents"], office.status["labels"]) == (2, 3)


def symbols(office):
    return office("explain", "x", "--json").json["then"]["confirmed"][0]["symbols"]


@pytest.mark.parametrize("row", [label("x", PUMP), patent("x", labels={"cpc": [PUMP]})])
def test_a_row_that_a_file_gave_before_undoes_no_correction(office, row):
    office.take([row])
    office.take([label("x", IMAGE), patent("x", IMAGE)])
    assert [each["id"] for each in office.take([row, patent("y")])] == ["y"]
    assert symbols(office) == [IMAGE]


def test_a_label_by_itself_brings_back_the_set_of_a_record(office):
    office.take([patent("x", labels={"cpc": [PUMP]})])
    office.take([label("x", IMAGE)])
    office.take([label("x", PUMP)])
    assert symbols(office) == [PUMP]


def test_within_a_file_that_changes_a_set_its_last_row_stands(office):
    office.take([label("x", PUMP)])
    office.take([label("x", IMAGE), label("x", PUMP)])
    assert symbols(office) == [PUMP]


def test_an_interrupted_replay_goes_on_where_it_stopped(new_office, monkeypatch):
    whole, interrupted = new_office(), new_office()
    records = [*CHANGING, *corpus(600), label("x", PUMP)]
    whole.take(records, "--label-delay", 4, status=1)
    ingest = Engine.ingest

    def only_one_batch(engine, batch):
        ingest(engine, batch)
        raise OSError("interrupted")

    with monkeypatch.context() as patch:
        patch.setattr(Engine, "ingest", only_one_batch)
        interrupted.take(records, "--label-delay", 4, status=1)
    assert 0 < interrupted.status["labels"] < interrupted.status["patents"] < 600
    interrupted.take(records, "--label-delay", 4, status=1)
    assert interrupted.status == whole.status


def test_a_grown_file_does_not_undo_an_examiners_correction(office):
    def confirmed():
        sets = office("explain", "x", "--json").json["then"]["confirmed"]
        return {each["scheme"]: each["symbols"] for each in sets}

    office.take([patent("x", labels={"cpc": [PUMP]})])
    with Store(office.state, writable=True) as store, closing(Engine(store)) as engine:
        engine.start(load_settings())
        engine.ingest(
            [from_bytes(orjson.dumps(label("x", IMAGE)), "label", Origin("labels", 0, 0))]
        )
    office.take([patent("x", labels={"cpc": [PUMP]}), patent("y")])
    assert (confirmed(), office.status["labels"]) == ({"cpc": [IMAGE]}, 2)
    office.take([patent("x", labels={"cpc": [PUMP], "ipc": [PUMP]})])
    assert confirmed() == {"cpc": [IMAGE], "ipc": [PUMP]}
    office.take([patent("x", labels={"cpc": [BATTERY], "ipc": [PUMP]})])
    assert confirmed() == {"cpc": [BATTERY], "ipc": [PUMP]}
    office("verify")


def test_from_kafka_a_set_that_comes_back_is_a_change(office):
    sets = [label("x", symbol) for symbol in (PUMP, IMAGE, PUMP)]
    lines = office.file(sets).read_bytes().splitlines()
    with Store(office.state, writable=True) as store, closing(Engine(store)) as engine:
        engine.start(load_settings())
        for offset, line in enumerate(lines):
            engine.ingest([from_bytes(line, "label", Origin("labels", 0, offset))])
    assert office.status["labels"] == 3
