"""Symbols that a patent already has, and labels that it has lost."""

import pytest

from scripts.synthetic import TOPICS, corpus
from tests.office import BATTERY, IMAGE, PUMP, label, patent

DEEP = "tasks.cpc.level=subgroup", "tasks.cpc.hierarchical=true"
OWN = "schemes.tech={}", "tasks.tech={scheme: tech, level: full, lang: en}"


@pytest.mark.parametrize("known", ["F04D", "F04D29", "F04D 29/12"])
def test_the_answer_lies_under_the_known_symbols_and_is_measured_apart(new_office, known):
    office = new_office(*DEEP)
    *_, last = office.take(
        [*corpus(60), patent("x", IMAGE, known={"cpc": [known]}), label("x", PUMP)]
    )
    assert [each["label"] for each in last["tasks"]["cpc"]["ranking"]] == [PUMP]
    assert office.measures()["cases"] == 60
    assert office.status["cases"]["cpc"]["known"]["measures"]["all"]["p_at_1"] == 1
    office("verify")


@pytest.mark.parametrize("known", ["H", "H01"])
def test_a_known_class_has_neighbours_and_keeps_its_subclass_likely(new_office, known):
    office = new_office(*DEEP)
    *_, plain, given = office.take([*corpus(120), patent("x"), patent("y", known={"cpc": [known]})])
    plain, given = (each["tasks"]["cpc"]["path"][0] for each in (plain, given))
    assert given["label"] == "H01M" and given["probability"] > plain["probability"] - 0.02


def test_known_symbols_are_neither_learned_nor_confirmed(office):
    office.take([patent("x", known={"cpc": [PUMP]})])
    status = office.status
    assert (status["tasks"]["cpc"]["labels_learned"], status["patents_awaiting_labels"]) == (0, 1)


@pytest.mark.parametrize("known", [{"cpc": ["pumps"]}, {"uspc": ["417"]}])
def test_a_bad_known_symbol_is_named_and_the_patent_is_kept(office, known):
    assert len(office.take([patent("x", known=known)], status=1)) == 1
    assert "known" in office("dead-letters", "--json").lines[0]["detail"]


def test_a_shallow_label_is_known_from_then_on(new_office):
    office = new_office(*DEEP)
    office.take([*corpus(60), patent("x", IMAGE), label("x", "F04D")])
    assert office.ranking(patent("x", IMAGE)) == [PUMP]


def blank(number, **more):
    return {"id": f"p{number}", "abstract": f"an apparatus of kind k{number}", **more}


def test_an_own_scheme_learns_from_the_symbols_that_a_record_carries(new_office):
    office, symbols = new_office(*OWN), [*TOPICS][:3]
    sets = [{"ipc": [symbols[n % 3]], "tech": ["abc"[n % 3]]} for n in range(90)]
    office.take([blank(n, labels=each) for n, each in enumerate(sets)])
    asked = office.take([blank(100 + n, labels={"ipc": [each]}) for n, each in enumerate(symbols)])
    assert [each["tasks"]["tech"]["ranking"][0]["label"] for each in asked] == ["a", "b", "c"]


def test_another_offices_symbols_count_only_as_known(new_office):
    def first(**more):
        (answer,) = office.take([blank(f"{len(more)}{[*more]}", **more)])
        return answer["tasks"]["cpc"]["ranking"][0]["label"]

    office = new_office()
    symbols = [BATTERY, BATTERY, PUMP] * 30
    office.take([blank(n, known={"ipc": [e]}, labels={"cpc": [e]}) for n, e in enumerate(symbols)])
    assert first(labels={"ipc": [PUMP]}) == "H01M"
    assert first(known={"ipc": [PUMP]}) == "F04D"


@pytest.mark.parametrize("settings", [(), DEEP])
@pytest.mark.parametrize("mended", [(), (IMAGE,)])
def test_an_undone_label_is_not_offered_back_to_its_patent(
    new_office, monkeypatch, settings, mended
):
    monkeypatch.setattr("daemon.engine.engine.Engine.finish_repair", lambda _: "")
    office, own = new_office(*settings), patent("x", IMAGE, title="zymurgical quux frobnicator")
    office.take([*corpus(60), own, label("x", PUMP), label("x", *mended)])
    assert office.status["repair"]["owed"] == 1
    ranking = office.ranking(own)
    assert ranking[0].startswith("G06T") and not any(each.startswith("F04D") for each in ranking)


def test_an_undone_long_shot_does_not_come_back_first(new_office, monkeypatch):
    monkeypatch.setattr("daemon.engine.engine.Engine.finish_repair", lambda _: "")
    office = new_office("tasks.cpc.selection.minranks=3")
    own = patent("x", IMAGE, title="zymurgical quux frobnicator")
    first, second, third = office.take([*corpus(60), own])[-1]["tasks"]["cpc"]["selected"]
    office.take([label("x", first, third), label("x")])
    ranking = office.ranking(own)
    assert ranking[0] == first and second in ranking and third not in ranking
