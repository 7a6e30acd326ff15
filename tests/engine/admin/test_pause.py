"""What a pause holds back is taught as it stands at the resume."""

import pytest

from scripts.synthetic import corpus
from tests.office import BATTERY, PUMP, label, patent

HORSESHOE = "A01L1/00"


def paused_over(office, labels):
    office.take([*corpus(20), patent("x")])
    office("pause")
    office.take(labels)
    office("resume")
    return office


@pytest.mark.parametrize(
    ("held", "current"),
    [
        ([label("x", HORSESHOE), label("x")], []),
        ([label("x", HORSESHOE), label("x", PUMP)], [label("x", PUMP)]),
        ([label("x", HORSESHOE), label("x"), label("x", PUMP)], [label("x", PUMP)]),
    ],
)
def test_only_the_current_set_is_taught(new_office, held, current):
    office, plain = paused_over(new_office(), held), paused_over(new_office(), current)
    assert "A01L" not in office.ranking(patent("new"))
    assert office.digest == plain.digest
    office("verify")


def test_a_set_that_a_pause_never_taught_is_taught_when_it_comes_back(new_office):
    office = paused_over(new_office(), [label("x", HORSESHOE), label("x")])
    plain = paused_over(new_office(), [])
    for each in (office, plain):
        each.take([label("x", HORSESHOE, source="later")])
    assert "A01L" in office.ranking(patent("new"))
    assert office.digest == plain.digest
    office("verify")
    office("rebuild")
    assert office.status["tasks"]["cpc"]["labels_learned"] == 21


def test_a_later_pass_leaves_a_retracted_set_out(new_office):
    once, twice = new_office(), new_office()
    records = [patent("x"), label("x", HORSESHOE), label("x", BATTERY, scheme="ipc"), label("x")]
    answers = []
    for office, passes in ((once, 1), (twice, 3)):
        office.take([*records, patent("y", PUMP), label("y", PUMP), label("y")], "--passes", passes)
        answers.append(office("explain", "x", "--json").json["today"]["tasks"])
    assert answers[0]["cpc"] == answers[1]["cpc"]
    assert once.digest != twice.digest, "the set that stands is taught again"


def test_a_later_pass_teaches_nothing_during_a_pause(office):
    office.take(corpus(5))
    office("pause")
    office.take(corpus(20, 1, "Q"), "--passes", 2)
    held = office.ranking(patent("new"))
    office.take([patent("x"), label("x", HORSESHOE)], "--passes", 2)
    assert sorted(office.ranking(patent("new"))) == sorted(held)
