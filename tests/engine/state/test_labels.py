"""A label counts once, however it arrives."""

from scripts.synthetic import corpus
from tests.office import BATTERY, IMAGE, PUMP, label, patent, split


def learned(office):
    return office.status["tasks"]["cpc"]["labels_learned"]


def test_a_late_label_is_scored_against_the_ranking_of_the_time(office):
    office.take([patent("early")])
    office.take(corpus(100))
    before = office.measures()
    office.take([label("early", BATTERY)])
    after = office.measures()
    assert office.ranking(patent("early"))[0] == "H01M"
    assert after["cases"] == 101
    assert abs(after["map"] * 101 - before["map"] * 100) < 1e-6


def test_a_label_that_comes_first_waits_and_does_not_leak(office):
    office.take([*corpus(30), label("x", "C07D1/00")])
    assert office.status["labels_awaiting_patents"] == 1
    (answer,) = office.take([patent("x")])
    assert "C07D" not in [each["label"] for each in answer["tasks"]["cpc"]["ranking"]]
    status = office.status
    assert (status["labels_awaiting_patents"], status["patents_awaiting_labels"]) == (0, 0)
    assert office.measures()["cases"] == learned(office) == 31


def test_resent_records_change_nothing(office):
    office.take(corpus(40))
    before = office.status
    assert office.take(corpus(40), "--label-delay", 7) == []
    assert office.status | {"seq": 0} == before | {"seq": 0}


def test_an_old_confirmation_never_undoes_a_newer_one(office):
    newer = label("x", PUMP, confirmed_at="2024-02-01T00:00:00Z")
    office.take([patent("x"), newer])
    digest = office.digest
    office.take([label("x", IMAGE, confirmed_at="2024-02-01T08:00:00+09:00")])
    assert (office.digest, office.status["labels"]) == (digest, 1)
    assert office("explain", "x", "--json").json["then"]["confirmed"][0]["symbols"] == [PUMP]


def test_an_old_version_never_undoes_a_newer_one(office):
    answers = office.take([patent("x", PUMP, version=2), patent("x", IMAGE, version=1)])
    assert len(answers) == 1


def test_an_amendment_is_ranked_again_and_counted_once(new_office):
    amended, plain = new_office(), new_office()
    plain.take([*corpus(60), patent("x", PUMP)])
    *_, first, second = amended.take([*corpus(60), patent("x", PUMP), patent("x", IMAGE)])
    assert [each["tasks"]["cpc"]["selected"] for each in (first, second)] == [["F04D"], ["G06T"]]
    assert amended.digest == plain.digest, "the idf must not count it twice"
    for office in (amended, plain):
        office.take([label("x", IMAGE)])
    assert amended.status["patents"] == 61
    assert amended.measures() == plain.measures()


def test_a_correction_repairs_the_measures_and_the_model(new_office):
    patents, labels = split(corpus(90))
    corrected, right = new_office(), new_office()
    corrected.take([*corpus(50, 1, "Q"), *patents, label("P3", "C07D1/00"), *labels])
    right.take([*corpus(50, 1, "Q"), *patents, *labels])
    assert corrected.status["measures"] == right.status["measures"]
    assert (corrected.status["labels"], learned(corrected)) == (141, 140)
    assert corrected.digest == right.digest


def test_what_was_corrected_or_retracted_is_forgotten(office):
    wrong = [label("x", "C07D1/00"), label("y", "C07K1/00")]
    office.take([*corpus(50), patent("x"), patent("y"), *wrong])
    assert {"C07D", "C07K"} <= {*office.ranking(patent("new"))}
    office.take([label("x", BATTERY), label("y")])
    assert not {"C07D", "C07K"} & {*office.ranking(patent("new"))}
    measures, digest = office.measures(), office.digest
    office("rebuild")
    assert (office.measures(), office.digest) == (measures, digest)
    office.take([label("y", BATTERY)])
    assert learned(office) == 52
    office("verify")


def test_a_retraction_takes_the_patent_out_of_the_measures(office):
    office.take([*corpus(30), patent("x")])
    before = office.status["measures"]
    office.take([label("x", BATTERY), label("x")])
    assert office.status["measures"] == before
    assert office.status["patents_awaiting_labels"] == 1


def test_one_bad_symbol_does_not_discard_the_good_ones(office):
    office.take([patent("x"), label("x", "nonsense", "h01m 10/05")], status=1)
    (letter,) = office("dead-letters", "--json").lines
    assert letter["reason"] == "invalid_symbol" and "nonsense" in letter["detail"]
    assert office.ranking(patent("y")) == ["H01M"]


def test_a_set_with_no_valid_symbol_is_no_retraction(office):
    office.take([patent("x"), label("x", BATTERY), label("x", "nonsense")], status=1)
    assert office.measures()["cases"] == office.status["dead_letters"] == 1


def test_a_shallow_symbol_counts_only_at_the_levels_that_it_reaches(new_office):
    office = new_office("tasks.deep={scheme: cpc, level: subgroup, lang: en}")
    office.take([patent("x"), label("x", "H01M"), patent("y"), label("y", PUMP)])
    assert [office.measures(task)["cases"] for task in ("cpc", "deep")] == [2, 1]


def test_labels_that_no_task_uses_are_kept_for_a_later_task(new_office):
    office = new_office("tasks.cpc=null")
    office.take(corpus(60))
    office("rebuild", "--set=tasks.cpc={scheme: cpc, level: group, lang: en}")
    assert office.ranking(patent("new", PUMP))[0] == "F04D29"
