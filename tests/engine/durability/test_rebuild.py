"""Retraining, pausing and promoting."""

import shlex

from scripts.synthetic import corpus
from tests.office import BATTERY, IMAGE, PUMP, label, patent, split


def test_excluding_a_bad_import_gives_the_weights_of_never_having_had_it(new_office):
    spoilt, clean = new_office(), new_office()
    bad = [label(f"P{n}", "C07D1/00", source="import") for n in range(20, 70)]
    records = corpus(100)
    spoilt.take([*records[:50], *bad, *records[50:]])
    clean.take(records)
    before = spoilt.digest
    said = spoilt("rebuild", "--without-source", "import", "--dry-run", "--ids").out
    assert "leave out: 50" in said and {each["id"] for each in bad} <= {*said.split()}
    assert spoilt.digest == before != clean.digest
    spoilt("rebuild", "--without-source", "Import")
    assert spoilt.digest == clean.digest
    assert spoilt.measures()["cases"] == 100
    spoilt("verify")
    assert "take back: 1" in spoilt("rebuild", "--with-all-labels").out
    assert "C07D" in spoilt.ranking(patent("new"))


def test_a_period_of_labels_can_be_left_out(office):
    dated = [
        label(name, symbol, confirmed_at=f"2024-03-0{day}T12:00:00Z")
        for day, (name, symbol) in enumerate(zip("abc", (BATTERY, PUMP, IMAGE), strict=True), 1)
    ]
    office.take([*map(patent, "abc"), *dated])
    office("rebuild", "--without-confirmed", "2024-03-02..2024-03-03")
    assert sorted(office.ranking(patent("x"))) == ["G06T", "H01M"]
    assert "no label" in office("rebuild", "--without-received", "..2020-01-01", status=1).err
    assert "not a period" in office("rebuild", "--without-received", "March", status=2).err
    office("rebuild", "--without-received", "2020-01-01..")
    assert office.ranking(patent("x")) == []


def test_unfit_settings_are_refused_with_the_command_that_fixes_it(cli, new_office):
    changes = "features.en.bigrams=0", "tasks.cpc.learners=[arow,mtc]", "tasks.fi=null"
    office, fresh = new_office(), new_office(*changes)
    office.take(corpus(40))
    measures = office.status["measures"]
    refusal = office("replay", office.file([]), *fresh.settings, status=2).err
    _, _, keeping, _, retraining = map(shlex.split, refusal.splitlines())
    office("replay", office.file([]), *fresh.settings, *keeping)
    assert "change: features.en.bigrams, " in cli(*retraining[1:], "--dry-run").out
    cli(*retraining[1:])
    office("replay", office.file([]), *fresh.settings)
    fresh.take(corpus(40))
    assert office.digest == fresh.digest
    assert office.status["measures"] == measures, "published predictions keep their measures"


def test_output_settings_change_without_a_rebuild(office):
    office.take(corpus(30))
    (answer,) = office.take([patent("x")], "--set=tasks.cpc.serve=mtc", "--set=output.top=2")
    assert (answer["tasks"]["cpc"]["learner"], len(answer["tasks"]["cpc"]["ranking"])) == ("mtc", 2)
    office("verify")


def test_pause_holds_learning_while_scoring_goes_on(new_office):
    paused, plain = new_office(), new_office()
    patents, labels = split(corpus(60))
    for office in (paused, plain):
        office.take([*patents, *labels[:20]])
    digest = paused.digest
    paused("pause")
    for office in (paused, plain):
        office.take(labels[20:])
    assert paused.status["paused"] and paused.digest == digest
    assert paused.measures() == plain.measures()
    paused("resume")
    assert paused.digest == plain.digest
    paused("verify")


def test_promote_shows_the_paired_comparison_and_can_be_taken_back(office):
    office.take(corpus(80))
    gap = office.measures(learner="winnow")["map"] - office.measures()["map"]
    assert f"{gap:+.4f} ±" in office("promote", "cpc", "winnow", "--dry-run").out
    assert office.status["tasks"]["cpc"]["served"] == "ensemble"
    for number, learner in enumerate(("winnow", "ensemble")):
        office("promote", "cpc", learner)
        assert office.take([patent(f"x{number}")])[0]["tasks"]["cpc"]["learner"] == learner
    assert "not 'svm'" in office("promote", "cpc", "svm", status=2).err
