"""A hierarchical task, and units, through the command line."""

import subprocess
import sys

import orjson
import pytest

from scripts.synthetic import corpus
from tests.office import BATTERY, IMAGE, PUMP, label, patent, split
from tests.schemes.samples import CPC_TITLES

DEEP = "tasks.cpc.level=subgroup", "tasks.cpc.hierarchical=true"
LEVELS = "subclass", "group", "subgroup"
UNITS = "symbol,unit\nH,Electricity\nH01M10,Batteries\nF04D,Machines\nB60T,Machines\n"


@pytest.fixture
def files(tmp_path):
    titles, units = tmp_path / "titles.txt", tmp_path / "units.csv"
    titles.write_text(CPC_TITLES)
    units.write_text(UNITS)
    return titles, units


@pytest.fixture
def deep(new_office, files):
    return new_office(*DEEP, f"schemes.cpc.files={files[0]}", f"tasks.cpc.units={files[1]}")


def answers(predictions, task="cpc"):
    return [each["tasks"][task] for each in predictions]


def steps(answer):
    return [step["label"] for step in answer["path"]]


def test_titles_give_a_path_before_any_label(deep):
    (answer,) = answers(deep.take([{"id": "a", "abstract": "A cell made by winding"}]))
    assert steps(answer) == ["H01M", "H01M10", "H01M10/05", "H01M10/058", "H01M10/06"]
    assert answer["path"][1]["title"] == "Rechargeable cells"
    probabilities = [step["probability"] for step in answer["path"]]
    assert probabilities == sorted(probabilities, reverse=True)
    assert not any(step["sure"] for step in answer["path"])
    assert list(answer["levels"]) == ["subclass", "group"]
    assert answer["levels"]["subclass"]["ranking"][0]["title"] == "BATTERIES"
    assert answer["unit"]["name"] == "Batteries"


def test_measures_are_those_of_the_published_answers(deep, shared):
    records = corpus(500)
    records[-1]["labels"]["cpc"] = [BATTERY, "F04D29/00"]
    predictions = deep.take(records, "--label-delay", 20, "--set=output.top=100")
    status, paths = deep.status, (deep.file(records), deep.file(predictions))
    for level in LEVELS:
        command = sys.executable, shared / "score.py", *paths, "--task=cpc", f"--level={level}"
        scored = orjson.loads(subprocess.run(command, check=True, capture_output=True).stdout)
        own = status["levels"]["cpc"][level]["all"]
        assert own.pop("cases") == 500
        assert own == pytest.approx({name: scored[name] for name in own}, abs=1e-4)
    assert list(status["measures"]["cpc"]) == ["ensemble"]


def test_sure_steps_and_units_are_measured_as_published(deep):
    records = corpus(900)
    published = answers(deep.take(records, "--label-delay", 20))
    units = {
        BATTERY: "Batteries",
        "H04L9/32": "Electricity",
        PUMP: "Machines",
        "B60T8/17": "Machines",
    }
    sure, named = [], []
    for answer, record in zip(published, records, strict=True):
        true, marks = record["labels"]["cpc"], [step["sure"] for step in answer["path"]]
        assert marks == sorted(marks, reverse=True)
        if any(marks):
            sure.append(any(each.startswith(steps(answer)[sum(marks) - 1]) for each in true))
        if name := answer["unit"]["name"]:
            named.append((name in map(units.get, true), answer["unit"]["probability"]))
    status, (right, claimed) = (
        deep.status,
        (sum(each) / len(named) for each in zip(*named, strict=True)),
    )
    expected = {"cases": 900, "share": len(sure) / 900, "precision": sum(sure) / len(sure)}
    assert status["sure"]["cpc"]["all"] == pytest.approx(expected)
    assert expected["share"] > 0.2
    assert expected["precision"] > 0.94
    assert status["units"]["cpc"]["all"] == pytest.approx({"cases": len(named), "accuracy": right})
    assert claimed == pytest.approx(right, abs=0.05)
    assert "deepest sure step" in deep("status").out


def test_a_restart_a_correction_and_a_rebuild_all_equal_a_replay(deep, new_office):
    patents, labels = split(corpus(200))
    changes = [label("P3", IMAGE), label("P4"), label("P5", "H01M"), label("P5", "H01M10")]
    deep.take([*patents[:150], *labels[:100]])
    deep.take([*patents[150:], *labels[100:], *changes])
    at_once = new_office()
    at_once.settings = deep.settings
    at_once.take([*patents[:150], *labels[:100], *patents[150:], *labels[100:], *changes])
    before = deep.status
    assert before == at_once.status
    assert [before["levels"]["cpc"][each]["all"]["cases"] for each in LEVELS] == [199, 199, 198]
    deep("verify")
    deep("rebuild")
    assert deep.status["levels"] == before["levels"]
    deep("verify")


def test_a_flat_task_becomes_hierarchical_by_a_rebuild(office):
    office.take(corpus(60))
    flags = [f"--set={each}" for each in DEEP]
    assert "patentd rebuild" in office("replay", office.file([patent("a")]), *flags, status=2).err
    office("rebuild", *flags)
    (answer,) = answers(office.take([patent("a"), label("a", BATTERY)], *flags))
    assert steps(answer) == ["H01M", "H01M10", BATTERY]
    assert office.status["levels"]["cpc"]["group"]["all"]["cases"] == 1
    assert "runs ensemble; not 'arow'" in office("promote", "cpc", "arow", status=2).err


@pytest.mark.parametrize("learned", [0, 40])
def test_a_new_edition_brings_new_labels_and_replays_without_its_file(deep, files, learned):
    quantum = {"id": "q", "abstract": "a cell with a zirconia membrane"}
    deep.take([*corpus(learned), patent("ranked under the old edition")])
    files[0].write_text(CPC_TITLES.replace("with acid", "x\nH01M10/07\t1\tzirconia membranes"))
    (answer, *_) = answers(deep.take([quantum, *corpus(20, 1, "later")]))
    assert "H01M10/07" in [each["label"] for each in answer["ranking"][:3]]
    files[0].unlink()
    deep("verify")


def test_explains_each_level_then_and_today(deep):
    *_, published = answers(deep.take([*corpus(100), patent("a")]))
    found = deep("explain", "a", "--json").json
    del published["labels_learned"]
    assert found["then"]["suggested"][0]["tasks"]["cpc"] == published
    today = found["today"]["tasks"]["cpc"]
    for ranked in (*today["levels"].values(), today):
        words = {each["word"] for each in ranked["ranking"][0]["words"]}
        assert words & {"anode", "cathode", "battery", "lithium"}
    text = deep("explain", "a").out
    assert "Rechargeable cells" in text
    assert "Batteries" in text


def test_an_erased_patent_leaves_no_trace(deep):
    secret = {"id": "s", "abstract": "xylophonic quasar", "labels": {"cpc": ["A01B1/02"]}}
    alike = {"id": "t", "abstract": secret["abstract"]}
    deep.take([*corpus(30), secret, *corpus(30, 1, "Q")])
    assert deep.ranking(alike)[0] == "A01B1/02"
    deep("erase", "s")
    assert not deep.holds("xylophonic")
    assert "A01B1/02" not in deep.ranking(alike)
    deep("verify")


def test_an_own_tree_of_uneven_depth(new_office):
    office = new_office(
        "schemes.tech.separator=/",
        "tasks.tech={scheme: tech, level: full, lang: en, hierarchical: true}",
    )
    names = {BATTERY: "電池/Cells/Lithium/Solid", PUMP: "Pumps", IMAGE: "電池/Inspection"}
    records = [
        each | {"labels": {"tech": [names.get(each["labels"]["cpc"][0], "(none)")]}}
        for each in corpus(300)
    ]
    asked = [patent(symbol, symbol) for symbol in (*names, "A61K9/20")]
    found = answers(office.take([*records, *asked]), "tech")
    assert [steps(each) for each in found[-4:]] == [
        ["電池", "電池/Cells", "電池/Cells/Lithium", names[BATTERY]],
        ["Pumps"],
        ["電池", "電池/Inspection"],
        ["(none)"],
    ]
    for answer in found:
        tops = {each.split("/")[0] for each in answer["selected"]}
        assert tops <= set(answer["levels"]["1"]["selected"])
    assert list(office.status["levels"]["tech"]) == ["1", "2", "full"]
    office("verify")


def test_fi_has_four_levels(new_office):
    office = new_office("tasks.fi.level=full", "tasks.fi.hierarchical=true")
    text = {"lang": "ja", "abstract": "車両の衝突を回避する制動装置"}
    records = [{"id": "a", **text, "labels": {"fi": ["B60R21/00,624@D"]}}, {"id": "b", **text}]
    answer = answers(office.take(records), "fi")[1]
    assert list(answer["levels"]) == list(LEVELS)
    assert steps(answer) == ["B60R", "B60R21", "B60R21/00", "B60R21/00,624", "B60R21/00,624@D"]


def test_definitions_title_any_level(new_office, tmp_path):
    definitions = tmp_path / "definitions.tsv"
    definitions.write_text("F04D\tPumps\nF04D29/12\tShaft seals\n")
    office = new_office(*DEEP, f"tasks.cpc.definitions={definitions}")
    (answer,) = answers(office.take([patent("a", PUMP)]))
    assert [step.get("title") for step in answer["path"]] == ["Pumps", None, "Shaft seals"]


def test_a_flat_task_names_units_and_a_new_table_needs_no_rebuild(new_office, files):
    office = new_office(f"tasks.cpc.units={files[1]}")
    first, *_, pump = answers(office.take([*corpus(100), patent("a", PUMP), label("a", PUMP)]))
    assert first["unit"] == {"name": None, "probability": 0, "sure": False}
    assert pump["unit"]["name"] == "Machines"
    assert "path" not in pump
    before = office.status["units"]["cpc"]["all"]
    files[1].write_text("F04,Fluids\n")
    (pump,) = answers(office.take([patent("b", PUMP), label("a", IMAGE), label("a", PUMP)]))
    assert pump["unit"]["name"] == "Fluids"
    assert office.status["units"]["cpc"]["all"] == before
    office("verify")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("tasks.fterm.hierarchical=true", "F-terms have no levels"),
        ("tasks.cpc.serve=arow", "ranks only as ensemble"),
        ("tasks.cpc.selection.tree_sharing=0.5", "neither tree_sharing"),
    ],
)
def test_refuses_what_it_cannot_honour(new_office, setting, cause):
    office = new_office(*DEEP, setting)
    assert cause in office("replay", office.file([patent("a")]), *office.settings, status=2).err


def test_odd_patents_get_an_answer(deep):
    many = [f"H01M10/{number}" for number in range(100, 2100)]
    wordless = {"id": "w", "lang": "en", "title": "of the", "labels": {"cpc": many}}
    long = {"id": "l", "lang": "en", "claims": " ".join(f"cell{n}x" for n in range(20_000))}
    found = answers(deep.take([wordless, long | {"labels": {"cpc": [PUMP]}}, long | {"id": "m"}]))
    assert steps(found[-1])[-1] == PUMP
    deep("verify")


def test_a_reclassified_symbol_is_no_longer_suggested_by_its_title(deep, tmp_path):
    deep.take([*corpus(60), patent("waiting")])
    (mapping := tmp_path / "mapping.csv").write_text("H01M10,H01M50\n")
    deep("reclassify", "cpc", mapping)
    (answer,) = answers(deep.take([patent("a"), label("waiting", "H01M50/05")]))
    assert steps(answer)[1] == "H01M50"
    assert not any(each["label"].startswith("H01M10") for each in answer["ranking"])
    deep("verify")
