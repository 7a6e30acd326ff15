"""Newer work is never overwritten, and every spelling of a number is one patent."""

import pytest

from scripts.synthetic import TOPICS
from tests.office import BATTERY, IMAGE, PUMP, label, patent

A1 = {"id": "EP3000001A1", "date": "2021-03-03", "title": "Pump", "abstract": TOPICS[PUMP]}
B1 = {"id": "EP3000001B1", "date": "2023-05-10", "title": "Cell", "claims": TOPICS[BATTERY]}


def exported(office):
    return office("export", "--records").lines


@pytest.mark.parametrize(
    "thinner", [{"title": "Neue Pumpe für Wasser"}, {"title": "T", "abstract": " "}]
)
def test_a_thinner_copy_keeps_the_other_fields(office, thinner):
    office.take([patent("x", PUMP, title="Pump", date="2020-01-01", applicants=["Acme"])])
    office.take([{"id": "x", **thinner}])
    (record,) = exported(office)
    assert (record["title"], record["abstract"]) == (thinner["title"], TOPICS[PUMP])
    assert (record["lang"], record["date"], record["applicants"]) == ("en", "2020-01-01", ["Acme"])
    office("verify")


def test_a_copy_that_adds_nothing_is_not_ranked_again(office):
    office.take([patent("x", PUMP, title="Pump")])
    assert office.take([{"id": "x", "title": "Pump"}]) == []


def test_a_higher_version_replaces_the_whole_patent(office):
    office.take(
        [patent("x", PUMP, title="Pump", version=1), {"id": "x", "title": "Seal", "version": 2}]
    )
    assert "abstract" not in exported(office)[0]


@pytest.mark.parametrize("delay", [0, 5])
@pytest.mark.parametrize("spelled", [True, False])
def test_the_later_publication_wins_in_either_order(new_office, spelled, delay):
    first, second = (
        each | {"labels": {"cpc": [symbol]}} | ({} if spelled else {"id": "EP3000001"})
        for each, symbol in ((A1, PUMP), (B1, BATTERY))
    )
    for records in ([first, second], [second, first]):
        office = new_office()
        office.take(records, "--label-delay", delay)
        (record,) = exported(office)
        assert (record["title"], record["date"]) == ("Cell", "2023-05-10")
        assert (record["abstract"], record["claims"]) == (TOPICS[PUMP], TOPICS[BATTERY])
        assert record["labels"] == {"cpc": [BATTERY]}


@pytest.mark.parametrize(
    ("sent", "labelled"),
    [
        ("US8930553B2", "US 8,930,553"),
        ("CN110123456A", "CN 110123456 B"),
        ("EP0546210", "EP-546210-B2"),
    ],
)
@pytest.mark.parametrize("label_first", [False, True])
def test_a_label_meets_its_patent_under_any_spelling(office, sent, labelled, label_first):
    records = [patent(sent), label(labelled, BATTERY)]
    (prediction,) = office.take(records[::-1] if label_first else records)
    status = office.status
    assert prediction["id"] == sent == office("explain", labelled, "--json").json["then"]["id"]
    assert (status["labels_awaiting_patents"], status["tasks"]["cpc"]["labels_learned"]) == (0, 1)


def test_a_prediction_repeats_the_id_as_it_was_sent(office):
    sent = [patent("US8930553B2"), patent("US 8,930,553"), patent("us8930553", IMAGE)]
    assert [each["id"] for each in office.take(sent)] == ["US8930553B2", "us8930553"]
    assert office.status["patents"] == 1


@pytest.mark.parametrize("ids", [("JP3100101U", "JP3100101B2"), ("case-1", "CASE 1")])
def test_ids_that_only_look_alike_stay_apart(office, ids):
    office.take([patent(ids[0]), patent(ids[1], PUMP), label(ids[1], PUMP)])
    assert (office.status["patents"], office.status["patents_awaiting_labels"]) == (2, 1)


def test_an_erased_patent_stays_out_under_any_spelling(office):
    office.take([patent("US8930553B2", title="zymurgical")])
    office("erase", "US 8,930,553")
    office.take(
        [patent("US08930553", title="zymurgical"), {"id": "US-8930553", "title": ["zymurgical"]}],
        status=1,
    )
    assert not office.holds("zymurgical")


def test_case_and_spacing_make_no_new_label_or_source(new_office):
    office = new_office(
        "schemes.tech.separator=/", "tasks.tech={scheme: tech, level: full, lang: en}"
    )
    sent = [
        ("Energy / Batteries", "A. Tanaka"),
        ("energy/batteries", "a. tanaka"),
        ("ENERGY/Wind", "B"),
    ]
    for number, (name, source) in enumerate(sent):
        office.take([patent(f"p{number}", labels={"tech": [name]}, source=source)])
    assert [(each["labels"]["tech"], each["source"]) for each in exported(office)] == [
        (["Energy / Batteries"], "A. Tanaka"),
        (["Energy / Batteries"], "A. Tanaka"),
        (["Energy/Wind"], "B"),
    ]


def test_an_unknown_scheme_beside_a_known_one_is_counted_and_logged(office):
    file = office.file([{"id": "x", "labels": {"cpc": [PUMP], "uspc": ["417/1"]}}])
    assert "'uspc'" in office("replay", file).err
    assert (office.status["labels"], office.status["ignored_schemes"]) == (1, 1)


def test_an_unknown_scheme_is_counted_also_beside_a_repeat(office):
    office.take([patent("x", labels={"cpc": [PUMP]})])
    office("replay", office.file([{"id": "x", "labels": {"cpc": [PUMP], "uspc": ["417/1"]}}]))
    assert (office.status["labels"], office.status["ignored_schemes"]) == (1, 1)
    office("verify")
