"""Scheme files in a state: titles, new editions, and files that are bad or gone."""

from contextlib import closing

import pytest

from daemon.engine.durability import editions
from daemon.engine.engine import Engine
from daemon.store.folder import Store
from daemon.store.journal import Kind
from scripts.synthetic import corpus
from tests.office import BATTERY, PUMP, label, patent
from tests.schemes.samples import CPC_TITLES, written


@pytest.fixture
def titles(tmp_path):
    return written(tmp_path, CPC_TITLES, "titles.txt")


@pytest.fixture
def titled(new_office, titles):
    office = new_office(f"schemes.cpc.files={titles}")
    office.take(corpus(40))
    return office


def first_title(office, *options):
    answer = office("classify", office.file([patent("x")]), *options).json
    return answer["tasks"]["cpc"]["ranking"][0].get("title")


def edition_events(office):
    with Store(office.state, writable=False) as store:
        return sum(each.kind == Kind.EDITION for each in store.journal.events(0, 10**6))


def test_titles_are_shown_and_leave_a_flat_model_as_it_is(titled, office, titles):
    office.take(corpus(40))
    assert titled.digest == office.digest
    assert (first_title(titled), first_title(office)) == ("BATTERIES", None)
    assert first_title(office, f"--set=schemes.cpc.files={titles}") == "BATTERIES"
    titled.take([patent("x"), label("x", BATTERY)])
    explained = titled("explain", "x").out
    assert explained.count("BATTERIES") == 2 and "with dry electrolyte" in explained


def test_definitions_win_over_the_schemes_titles(new_office, titles, tmp_path):
    definitions = written(tmp_path, "H01M\tCells\n")
    office = new_office(f"schemes.cpc.files={titles}", f"tasks.cpc.definitions={definitions}")
    office.take(corpus(40))
    (answer,) = office.take([patent("x")])
    shown = {each["label"]: each.get("title") for each in answer["tasks"]["cpc"]["ranking"]}
    assert (shown["H01M"], shown["F04D"]) == ("Cells", "PUMPS")


def test_a_new_edition_is_journalled_once_and_outlives_its_file(titled, titles, monkeypatch):
    titles.write_text(CPC_TITLES.replace("BATTERIES", "CELLS"))
    assert first_title(titled) == "BATTERIES"
    titled.take([patent("a")])
    monkeypatch.delattr(editions, "packed_edition")
    titled.take([patent("b")])
    titles.unlink()
    titled.take([patent("c")])
    assert (edition_events(titled), first_title(titled)) == (1, "CELLS")
    titled("verify")
    titled("rebuild")
    assert first_title(titled) == "CELLS"


def test_an_edition_survives_the_loss_of_every_snapshot_and_a_backup(titled, titles, cli, tmp_path):
    titles.write_text(CPC_TITLES.replace("BATTERIES", "CELLS"))
    titled.take([patent("a")])
    titles.unlink()
    titled("backup", tmp_path / "backup")
    titled.state = tmp_path / "restored"
    titled("restore", tmp_path / "backup")
    (titled.state / "snapshots").rename(tmp_path / "lost")
    assert first_title(titled) == "CELLS"


def test_a_rebuild_takes_new_files_into_the_state(office, titles, monkeypatch):
    office.take(corpus(40))
    monkeypatch.setattr(editions, "_LARGE_BYTES", 0)
    office("rebuild", f"--set=schemes.cpc.files={titles}")
    titles.unlink()
    assert first_title(office) == "BATTERIES"


def test_a_symbol_that_the_edition_lacks_is_learned_and_counted(new_office, titles):
    office = new_office(f"schemes.cpc.files={titles}", "tasks.cpc.level=subgroup")
    records = [patent("a"), label("a", "H01M10/99", PUMP)]
    office.take(records * 2)
    assert "H01M10/99" in office.ranking(patent("b"))
    assert office.status["unknown_symbols"] == {"cpc": 1}
    assert "cpc lack: 1" in office("status").out
    office("verify")


def test_a_bad_file_leaves_the_state_untouched(titled, titles, tmp_path):
    before = titled.status
    titles.write_text(CPC_TITLES + "F04D29/14\t1\tLips\n")
    units = written(tmp_path, "H01M,Cells\nsoon,Pumps\n", "units.csv")
    options = *titled.settings, f"--set=tasks.cpc.units={units}"
    assert (
        "units.csv, line 2" in titled("replay", titled.file([patent("a")]), *options, status=2).err
    )
    titles.write_text(CPC_TITLES + "F04D29/14\t5\tLips\n")
    assert "titles.txt, line 16" in titled("rebuild", status=2).err
    assert titled.status == before
    with Store(titled.state, writable=False) as store:
        assert len(store.editions.of_scheme("cpc")) == 1


def test_units_are_kept_with_the_state_and_change_without_a_rebuild(titled, tmp_path):
    units = tmp_path / "units.csv"
    for name in "Cells", "Energy":
        units.write_text(f"H01M,{name}\n")
        titled.take([patent(name)], f"--set=tasks.cpc.units={units}")
        units.unlink()
        with Store(titled.state, writable=False) as store, closing(Engine(store)) as engine:
            engine.recover()
            schemes = engine.classifier.schemes
            assert schemes.units["cpc"].of(schemes["cpc"], BATTERY) == name
