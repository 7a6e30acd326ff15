"""`auto` and its suspension, through the commands."""

import random
import shutil

import pytest

from scripts.synthetic import TOPICS, corpus
from tests.office import label, split

TARGET = "tasks.cpc.selection.target_precision=0.85"
UNLIKE, MISSED = "do not resemble", "being missed"


def newcomers(count, prefix="N"):
    """Each has two words of a known topic, which mislead, among words of its own field."""
    chance, records = random.Random(prefix), []
    for number in range(count):
        field = chance.choice("ABCD")
        words = chance.sample(chance.choice(list(TOPICS.values())).split(), 2)
        words += [f"{field}{letter}word" for letter in chance.choices("abcdefghijklmnop", k=6)]
        words += ["".join(chance.choices("bcdfghklmnpqrtvwz", k=7)) for _ in range(12)]
        labels = {"cpc": [f"{field}01B1/02"]}
        text = {"lang": "en", "abstract": " ".join(words)}
        records.append({"id": f"{prefix}{number}", **text, "labels": labels})
    return records


def routing(office):
    return office.status["tasks"]["cpc"]["routing"]


def routes(predictions):
    return [each["tasks"]["cpc"]["route"] for each in predictions]


@pytest.fixture
def trained(new_office):
    office = new_office(TARGET)
    office.take(corpus(600))
    assert routing(office)["suspended"] is None and routing(office)["recent"]["auto"] > 200
    return office


def test_unlike_patents_suspend_it_across_restarts_until_their_labels_support_it(trained):
    patents, labels = split(newcomers(250))
    result = trained("replay", trained.file(patents), *trained.settings)
    assert UNLIKE in routing(trained)["suspended"]
    for said in (result.err, result.out, trained("status").out):
        assert "auto is suspended for cpc" in said and UNLIKE in said
    assert set(routes(trained("classify", trained.file(corpus(100, 5, "F"))).lines)) == {"review"}

    before = routing(trained)
    shutil.rmtree(trained.state / "snapshots")
    assert routing(trained) == before
    trained("verify")

    trained.take(labels)
    assert "do not yet support" in routing(trained)["suspended"]
    assert routes(trained.take(newcomers(500, "M")))[-100:].count("auto") > 50
    assert routing(trained)["suspended"] is None
    trained("verify")


def test_classify_suspends_it_for_its_own_file_alone(trained):
    familiar = corpus(15, 5, "F")
    assert "auto" in routes(trained("classify", trained.file(familiar)).lines)
    result = trained("classify", trained.file([*newcomers(100), *familiar]))
    assert "auto" not in routes(result.lines)[100:110] and UNLIKE in result.err
    assert routing(trained)["suspended"] is None


def test_labels_that_miss_the_target_suspend_it_even_during_a_pause(trained):
    patents, _ = split(corpus(200, 1, "Q"))
    trained.take(patents)
    trained("pause")
    trained.take([label(each["id"], "A01L1/00") for each in patents])
    assert MISSED in routing(trained)["suspended"]
    assert "auto" not in routes(trained.take(split(corpus(50, 2, "R"))[0]))


def test_recent_figures_are_those_of_the_last_thousand_and_live_leaves_out_replay(new_office):
    office, records = new_office(TARGET), corpus(1300)
    answers = [each["tasks"]["cpc"] for each in office.take(records)]
    firsts = [
        (answer["ranking"][0]["label"], [symbol[:4] for symbol in record["labels"]["cpc"]])
        for answer, record in zip(answers[300:], records[300:], strict=True)
        if answer["route"] == "auto"
    ]
    assert routing(office)["recent"] == {
        "auto": len(firsts),
        "auto_share": len(firsts) / 1000,
        "auto_cases": len(firsts),
        "auto_precision": sum(first in true for first, true in firsts) / len(firsts),
        "auto_main_precision": sum(first == true[0] for first, true in firsts) / len(firsts),
    }
    assert (routing(office)["live"]["auto"], routing(office)["live"]["auto_precision"]) == (0, None)


def test_the_audit_sample_speaks_for_auto_patents_that_get_no_label(new_office):
    office = new_office(TARGET, "output.audit_share=0.2")
    for seed in range(12):
        patents, labels = split(corpus(200, seed, f"S{seed}-"))
        reviewed = zip(labels, routes(office.take(patents)), strict=True)
        office.take([each for each, route in reviewed if route == "review"])
    found = routing(office)
    assert "auto_precision" not in found and found["auto_share"] > 0.3
    assert found["recent"]["auto_precision"] == pytest.approx(found["audit_precision"], abs=0.03)


def test_a_target_on_the_main_label_needs_no_rebuild(trained):
    before = routing(trained)["thresholds"]["en"]["first"]["threshold"]
    trained.take([], "--set=tasks.cpc.selection.target_label=main")
    after = routing(trained)["thresholds"].get("en", {"first": {"threshold": 1}})
    assert after["first"]["threshold"] > before


def test_suspension_covers_levels_sure_steps_and_units(new_office, tmp_path):
    (tmp_path / "units.csv").write_text("".join(f"{each[:4]},{each[0]}\n" for each in TOPICS))
    deep = "level=subgroup", "hierarchical=true", f"units={tmp_path / 'units.csv'}"
    office = new_office(TARGET, *(f"tasks.cpc.{each}" for each in deep))

    def trusted(predictions):
        answers = [each["tasks"]["cpc"] for each in predictions]
        return [
            sum(each["route"] == "auto" for each in answers),
            sum(each["levels"]["subclass"]["route"] == "auto" for each in answers),
            sum(any(step["sure"] for step in each["path"]) for each in answers),
            sum(each["unit"]["sure"] for each in answers),
        ]

    assert min(trusted(office.take(corpus(600))[-100:])) > 30
    familiar = split(corpus(8, 5, "F"))[0]
    assert max(trusted(office.take(split(newcomers(100))[0] + familiar)[-50:])) == 0
    assert UNLIKE in routing(office)["suspended"]
    office("verify")
