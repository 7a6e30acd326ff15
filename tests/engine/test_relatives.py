"""An invention counts once, and its members share their labels."""

import csv
import random

import pytest

from scripts.synthetic import corpus
from tests.office import BATTERY, IMAGE, PUMP, label, patent

DEEP = "tasks.cpc.level=subgroup", "tasks.cpc.hierarchical=true"
CHINESE = {"lang": "zh", "abstract": "一种锂电池的正极材料"}


def cpc(prediction):
    return prediction["tasks"]["cpc"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"family": "0050000218"}, {"family": 50000218}),
        ({"application": "US15/123456"}, {"application": "US 15/123,456"}),
        ({"related": ["US 11,283,093 B2"]}, {}),
        ({}, {"related": ["US2019/0012345 A1"]}),
        ({"related": ["WO2018000001"]}, {"related": ["WO 2018/000001 A1"]}),
    ],
)
def test_a_relatives_labels_come_first(office, first, second):
    earlier = patent("US20190012345A1", PUMP, labels={"cpc": ["C07D1/00"]}, **first)
    *_, later, stranger = office.take(
        [*corpus(30), earlier, patent("US11283093", IMAGE, **second), patent("other", IMAGE)]
    )
    assert cpc(later)["selected"] == ["C07D"]
    assert [each["label"] for each in cpc(later)["ranking"][:2]] == ["C07D", "G06T"]
    assert cpc(later)["relatives"] == [{"id": "US20190012345A1", "labels": ["C07D1/00"]}]
    assert "relatives" not in cpc(stranger) and cpc(stranger)["selected"] == ["G06T"]


@pytest.mark.parametrize("family", ["-1", "0", "N/A"])
def test_a_placeholder_is_no_family(office, family):
    sent = [patent("a", family=family, labels={"cpc": [PUMP]}), patent("b", family=family)]
    assert "relatives" not in cpc(office.take(sent)[1])


def test_an_accession_number_is_one_family_with_or_without_its_hyphen(office):
    sent = [
        patent("a", family="2019-964824", labels={"cpc": [PUMP]}),
        patent("b", family="2019964824"),
    ]
    assert cpc(office.take(sent)[1])["relatives"][0]["id"] == "a"


def test_a_corrected_family_id_ends_the_tie(office):
    sent = [patent("a", family="7", labels={"cpc": [PUMP]}), patent("a", family="8")]
    assert "relatives" not in cpc(office.take([*sent, patent("b", family="7")])[-1])
    office("verify")


def test_it_holds_to_and_from_a_language_that_no_task_reads(new_office):
    office = new_office(*DEEP)
    _, english, _, chinese = office.take([
        {"id": "CN1", **CHINESE, "family": "1", "labels": {"cpc": [BATTERY]}},
        patent("a", IMAGE, family="1"),
        patent("b", family="2", labels={"cpc": [PUMP]}),
        {"id": "CN2", **CHINESE, "family": "2"},
    ])  # fmt: skip
    assert [step["label"] for step in cpc(english)["path"]] == ["H01M", "H01M10", BATTERY]
    assert cpc(chinese)["selected"] == [PUMP] and "skipped" not in chinese
    office.take([label("CN2", PUMP)])
    office("verify")


def test_a_patents_own_label_wins(office):
    own = patent("b", IMAGE, family="1")
    office.take(
        [*corpus(30), patent("a", family="1", labels={"cpc": [PUMP]}), own, label("b", IMAGE)]
    )
    assert office.ranking(own)[0] == "G06T"


def test_an_erased_relative_gives_nothing(office):
    office.take([patent("a", family="1", labels={"cpc": [PUMP]})])
    office("erase", "a")
    assert "relatives" not in cpc(office.take([patent("b", family="1")])[0])


def test_an_erased_patent_ties_no_families_together(new_office):
    office, without = new_office(), new_office()
    others = [
        *corpus(30),
        patent("US7000001", PUMP, family="1", labels={"cpc": [PUMP]}),
        patent("US7000002", IMAGE, family="2", labels={"cpc": [IMAGE]}),
    ]
    office.take([patent("tie", family="1", related=["US7000002"]), *others])
    without.take(others)
    office("erase", "tie")
    assert office.digest == without.digest
    office("verify")


@pytest.mark.parametrize("paused", [False, True])
def test_a_family_of_forty_is_learned_once_and_measured_apart(office, paused):
    office.take(corpus(30))
    if paused:
        office("pause")
    office.take([patent(f"f{n}", family="9", labels={"cpc": ["C07D1/00"]}) for n in range(40)])
    if paused:
        office("resume")
    status = office.status
    assert status["tasks"]["cpc"]["labels_learned"] == 31
    assert status["measures"]["cpc"]["ensemble"]["all"]["cases"] == 31
    apart = status["cases"]["cpc"]["relative"]["measures"]["all"]
    assert (apart["cases"], apart["p_at_1"]) == (39, 1)
    office("verify")


def test_members_that_came_before_any_label_are_measured_once(office):
    members = [patent(f"f{n}", family="9", labels={"cpc": [BATTERY]}) for n in range(5)]
    office.take(members, "--label-delay", 10)
    assert office.measures()["cases"] == 1
    assert office.status["cases"]["cpc"]["family"]["measures"]["all"]["cases"] == 4


def test_the_next_member_teaches_once_the_first_is_retracted(office):
    office.take([patent(name, family="9", labels={"cpc": [PUMP]}) for name in "ab"])
    office.take([label("a")])
    office("rebuild")
    assert office.status["tasks"]["cpc"]["labels_learned"] == 1
    assert office.ranking(patent("c", PUMP)) == ["F04D"]


def test_a_rebuild_learns_once_what_became_a_family_later(office):
    office.take([patent(name, labels={"cpc": [PUMP]}) for name in "ab"])
    office.take([patent(name, family="9") for name in "ab"])
    office("rebuild")
    assert office.status["tasks"]["cpc"]["labels_learned"] == 1
    office("verify")


def test_easy_relatives_earn_no_auto_for_other_patents(office):
    """The text says nothing of these labels, so only a relative can be right."""
    firsts = [
        each | {"labels": {"cpc": [f"A0{n % 7 + 1}B1/00"]}} for n, each in enumerate(corpus(400))
    ]
    pairs = [
        each | {"id": f"{each['id']}-{m}", "family": each["id"]} for each in firsts for m in "ab"
    ]
    routes = [cpc(each)["route"] for each in office.take(pairs)]
    assert "auto" not in routes[::2] and routes[-101::2].count("auto") > 40


def test_the_printed_accuracy_is_that_of_one_member_of_each_family(new_office, shared):
    with (shared / "data/gold-qubits.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    random.Random(0).shuffle(rows)
    records = [
        {
            "id": r["Serial no."],
            "title": r["Title"],
            "family": r["DocDB Family ID"],
            "labels": {"q": [r["Class"]]},
        }
        for r in rows
        if r["Title"].strip()
    ]
    first = {}
    for record in records:
        first.setdefault(record["family"], record)
    found = []
    for sent in (records, first.values()):
        office = new_office("schemes.q={}", "tasks.q={scheme: q, level: full, lang: any}")
        office.take(sent)
        found.append(office.measures("q")["p_at_1"])
    assert abs(found[0] - found[1]) < 0.03
