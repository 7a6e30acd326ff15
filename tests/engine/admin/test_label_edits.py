"""The labels of an own scheme, edited on a running engine."""

import pytest

from daemon.engine.admin import label_edits
from daemon.runtime.errors import SettingsError
from scripts.synthetic import TOPICS, corpus
from tests.engine.durability.live import expire_all_text, opened
from tests.office import BATTERY, IMAGE, PUMP, label, patent

NAMES = ["Energy/Cells", "Energy/Pumps", "Vision", "Drugs", "Networks", "Brakes"]
TECH = dict(zip(TOPICS, NAMES, strict=True))
TASK = "tasks.tech={scheme: tech, level: full, lang: en}"


def records(count=60):
    for each in corpus(count):
        yield each | {"labels": {"tech": [TECH[symbol] for symbol in each["labels"]["cpc"]]}}


@pytest.fixture
def office(new_office):
    office = new_office("schemes.tech.separator=/", TASK)
    office.take(records())
    return office


def edit(office, *arguments, **options):
    with opened(office) as engine:
        return engine.edit_label("tech", *arguments, **options)["label"]


def ranking(office, topic):
    return office.ranking(patent("new", topic), "tech")


def tree(office):
    with opened(office) as engine:
        scheme = engine.classifier.schemes["tech"]
        return {each: scheme.parent(each) for each in scheme.labels("full")}


@pytest.mark.parametrize("hierarchical", ["false", "true"])
def test_a_description_counts_before_there_are_examples(new_office, hierarchical):
    office = new_office("schemes.tech.separator=/", TASK, f"tasks.tech.hierarchical={hierarchical}")
    office.take(records(6))
    edit(office, "add", "Riding", description="saddle  stirrup\nbridle")
    saddle = {"id": "new", "lang": "en", "abstract": "saddle with a stirrup and a bridle"}
    assert office.ranking(saddle, "tech")[0] == "Riding"
    assert office.status["unknown_symbols"] == {}
    office("verify")
    edit(office, "rename", "riding", "Horses")
    assert office.ranking(saddle, "tech")[0] == "Horses"


def test_a_renamed_branch_keeps_its_examples_and_measures(office, new_office, tmp_path):
    measures = office.status["measures"]
    assert edit(office, "rename", "energy", "Power") == "Power"
    assert office.status["measures"] == measures
    office("verify")
    office("backup", tmp_path / "copy")
    restored = new_office()
    restored("restore", tmp_path / "copy")
    office.take([patent("late", PUMP), label("late", "Energy/Pumps", scheme="tech")])
    office("rebuild")
    for each in (office, restored):
        ranked = ranking(each, BATTERY)
        assert ranked[0] == "Power/Cells" and not any("Energy" in name for name in ranked)
        assert each.status["repair"]["label_edits"] == 0


def test_merge_move_and_delete(office):
    assert edit(office, "rename", "Vision", "networks") == "Networks"
    assert edit(office, "move", "Energy/Pumps", "Brakes") == "Brakes/Pumps"
    assert edit(office, "delete", "Drugs") is None
    assert (ranking(office, IMAGE)[0], ranking(office, PUMP)[0]) == ("Networks", "Brakes/Pumps")
    assert not {"Vision", "Drugs", "Energy/Pumps"} & {*ranking(office, PUMP)}
    office("verify")
    office("reclassify", "tech", "--undo")
    assert ranking(office, "A61K9/20")[0] == "Drugs"


def test_a_deleted_name_can_be_added_again_without_its_old_examples(office):
    edit(office, "delete", "Vision")
    edit(office, "add", "Vision")
    office.take([patent("x", PUMP), label("x", "Vision", scheme="tech")])
    with opened(office) as engine:
        ids = [*(each["id"] for each in records()), "x"]
        bearing = [
            each for each in ids if "Vision" in engine.classifier.history(each).symbols("tech")
        ]
    assert bearing == ["x"]


def test_in_a_large_state_the_old_name_goes_at_once_and_the_weights_follow(office, monkeypatch):
    monkeypatch.setattr(label_edits, "_EVENTS_RELEARNED_AT_ONCE", 0)
    edit(office, "rename", "Vision", "Imaging")
    assert office.status["repair"]["label_edits"] == 1
    assert "Vision" not in ranking(office, IMAGE)
    office("verify")
    with opened(office) as engine:
        engine.finish_repair()
    assert ranking(office, IMAGE)[0] == "Imaging"
    office("verify")


def test_symbols_that_no_task_learns_do_not_make_a_state_large(new_office, monkeypatch):
    monkeypatch.setattr(label_edits, "_LABELS_RELEARNED_AT_ONCE", 10)
    office = new_office("schemes.tech.separator=/", TASK, "tasks.cpc=null")
    office.take([*records(6), *corpus(20, prefix="C")])
    edit(office, "rename", next(records())["labels"]["tech"][0], "Other")
    assert office.status["repair"]["label_edits"] == 0


def test_edits_outlive_a_new_edition_of_the_files(new_office, tmp_path):
    file = tmp_path / "tech.csv"
    file.write_text(
        "label,title,parent\nEnergy,Power,\nCells,Storing,Energy\nPumps,Moving,Energy\n"
    )
    office = new_office(f"schemes.tech.files={file}", TASK, "tasks.tech.level=1")
    office.take([patent("a") | label("a", "Cells", scheme="tech")])
    edit(office, "add", "Machines")
    edit(office, "move", "Cells", "Machines")
    edit(office, "rename", "Energy", "Fuel")
    assert ranking(office, BATTERY)[0] == "Machines"
    file.write_text(file.read_text() + "Fans,Blowing,Energy\n")
    office.take([])
    expected = {
        "Fuel": None,
        "Pumps": "Fuel",
        "Fans": "Fuel",
        "Machines": None,
        "Cells": "Machines",
    }
    assert tree(office) == expected
    office("verify")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("cpc", "add", "H01M"), "not an own scheme"),
        (("tech", "polish", "Vision"), "action"),
        (("tech", "add", " "), "blank"),
        (("tech", "delete", "(none)"), "always there"),
        (("tech", "rename", "Absent", "New"), "no label"),
        (("tech", "rename", "Energy", "Energy/Old"), "below itself"),
        (("tech", "move", "Energy", "Energy/Cells"), "below itself"),
        (("tech", "describe", "Vision", None, "word " * 500), "at most"),
    ],
)
def test_a_bad_edit_is_refused_and_changes_nothing(office, arguments, cause):
    with opened(office) as engine:
        seq = engine.classifier.seq
        with pytest.raises(SettingsError, match=cause):
            engine.edit_label(*arguments)
        assert engine.sound and engine.store.journal.head() == seq


def test_a_rename_that_would_lose_expired_examples_is_refused(office, monkeypatch):
    expire_all_text(office, monkeypatch)
    with pytest.raises(SettingsError, match="retention"):
        edit(office, "rename", "Vision", "Imaging")
    assert edit(office, "add", "Riding") == "Riding"
