import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daemon.records.ids import (
    application_key,
    family_key,
    identity,
    kind_code,
    publication_key,
    spell_id,
)

SPELLINGS = {
    "US7654321": ["US 7,654,321 B2", "US-7654321-B2", "us07654321", "米国特許第7654321号明細書"],
    "US20110012345": ["US 2011/0012345 A1", "US-2011012345-A1", "US-A1- 2011 012 345"],
    "USD612345": ["US D0612345 S1", "US-D612345-S", "US Des. 612,345"],
    "USRE41234": ["US RE041234 E", "US Re. 41,234"],
    "EP0512345": ["EP 512345 A1", "EP-0512345-B1", "EP-A- 0 512 345"],
    "WO1999012345": ["WO 99/12345", "WO-1999012345-A1", "WO9912345A1", "国際公開第99/12345号"],
    "JP2010012345A": ["特開2010-12345", "特開２０１０－０１２３４５号公報", "JP 2010-012345 A"],
    "JPH09012345A": ["特開平9-12345", "JP-H0912345-A", "JP-A- 9 012 345", "JP 1997012345 A"],
    "JP6123456B": ["特許6123456", "特許第6123456号公報", "JP-6123456-B2", "JP 0006123456 B1"],
    "JP3212345U": ["実登3212345", "JP 3212345 U"],
    "JPWO2020012345A1": ["再表2020/012345", "JP-WO2020012345-A1", "JP WO2020012345 A1"],
    "CN110123456A": ["CN 110123456 A", "CN-110123456-A", "CN-A- 110 123 456"],
}


@pytest.mark.parametrize("id", SPELLINGS)
def test_every_source_gives_one_id_and_one_citation_key(id):
    assert {spell_id(text) for text in [id, *SPELLINGS[id]]} == {id}
    assert {publication_key(text) for text in SPELLINGS[id]} == {publication_key(id)}


@pytest.mark.parametrize("id", ["case 17/b", "ID-014217", "US-12", "7654321", "受付 5"])
def test_an_id_that_is_no_publication_number_stays(id):
    assert spell_id(id) == id


@pytest.mark.parametrize(
    ("cited", "id"),
    [("DE 3512345", "DE3512345A1"), ("CN110123456B", "CN110123456A"), ("case-17", "CASE 17")],
)
def test_citations_match_whatever_their_spacing_or_kind_code(cited, id):
    assert publication_key(cited) == publication_key(id)


def test_different_publications_keep_different_keys():
    ids = [*SPELLINGS, "JP3212345B", "JP2010012345U", "US612345", "EP7654321", "-", "--"]
    assert len(set(map(publication_key, ids))) == len(ids)


def test_the_kind_code_tells_versions_apart():
    kinds = map(kind_code, ["EP-0512345-A1", "US 7,654,321 B2", "EP0512345", "case 17"])
    assert list(kinds) == ["A1", "B2", "", ""]


PATENTS = [
    *([id, *others] for id, others in SPELLINGS.items() if not id.startswith("CN")),
    ["US8930553", "US8930553B2", "US 8,930,553", "ＵＳ８９３０５５３"],
    ["USD712345", "US D712,345 S"],
    ["US712345S"],
    ["US712345", "US712345A"],
    ["EP0001234", "EP 0001234", "EP1234A1"],
    ["CN110123456", "CN110123456A", "CN 110123456 B"],
    ["CN110123456U"],
    ["CN201234567U", "CN201234567", "CN201234567Y"],
    ["CN1234567", "CN1234567A", "CN1234567B"],
    ["CN1234567C"],
    ["JP3100101U"],
    ["JP3100101B", "JP3100101B2", "JP3100101"],
    ["JPH09012345B", "特公平9-12345"],
    ["DE102010012345", "DE 10 2010 012 345 A1", "DE102010012345B4"],
    ["DE202010012345U", "DE202010012345U1", "DE202010012345"],
    ["DE7012345", "DE7012345A1"],
    ["DE7012345U", "DE7012345U1"],
    ["KR20100012345A", "KR 10-2010-0012345", "KR1020100012345A"],
    ["KR20100012345U", "KR 20-2010-0012345"],
    ["KR101234567B", "KR 10-1234567", "KR101234567B1"],
    ["TWI123456", "TW I123456 B"],
    ["GB2412345", "GB2412345A", "GB 2 412 345 B"],
    ["PL212345A", "PL212345A1"],
    ["PL212345B", "PL212345B1"],
]


@pytest.mark.parametrize("spellings", PATENTS, ids=lambda spellings: ascii(spellings[0]))
def test_spellings_and_stages_share_an_identity_that_no_look_alike_has(spellings):
    assert set(map(identity, spellings)) == {spellings[0]}


@pytest.mark.parametrize(
    "id",
    ["case-17", "Doc 12345", "DE-2024-001-A", "IT-12-B", "US 12/123,456", "EP19123456.7", "ep 1"],
)
def test_any_other_id_is_its_own_identity(id):
    assert identity(id) == id


APPLICATIONS = [
    ["US15/123456", "US 15/123,456", "US-201615123456-A", "US15123456"],
    ["US 15123456 A"],
    ["US09/123456", "US9123456"],
    ["EP19123456.7", "EP19123456A", "EP20190123456", "EP 19 123 456.7"],
    ["特願2010-12345", "JP2010012345A", "JP 2010-012345"],
    ["実願2010-12345", "JP2010012345U"],
    ["CN201910123456.X", "CN201910123456A", "CN2019101234567"],
    ["KR 10-2010-0012345", "KR20100012345A"],
    ["KR 20-2010-0012345", "KR20100012345U"],
    ["PCT/US2010/012345", "PCT/US10/12345", "WO2010US12345", "US2010012345W"],
]


def test_application_numbers_match_in_each_database_s_spelling():
    keys = [set(map(application_key, spellings)) for spellings in APPLICATIONS]
    assert all(len(each) == 1 for each in keys), keys
    assert len(set.union(*keys)) == len(keys)


@pytest.mark.parametrize("text", ["", "-", "0", "-1", "N/A", "nan", "1.02016E+12"])
def test_a_placeholder_joins_no_patents(text):
    assert family_key(text) == application_key(text) == ""


prefixes = st.sampled_from(
    [
        "US",
        "USD",
        "EP",
        "WO",
        "JP",
        "JPH",
        "JPWO",
        "KR",
        "CN",
        "DE",
        "TWI",
        "特開平",
        "特許",
        "再表",
    ]
)
near_numbers = st.builds(str.__add__, prefixes, st.text("0012345789 -/,.ABU", max_size=16))


@settings(derandomize=True, database=None, deadline=None, max_examples=1000)
@given(st.text(st.characters(), max_size=80) | near_numbers)
def test_no_string_crashes_or_is_lost(text):
    assert bool(spell_id(text)) == bool(text.strip())
    assert publication_key(text)
    kind_code(text)
    application_key(text)
    assert identity(identity(text)) == identity(text)
    assert publication_key(identity(text)) == publication_key(text)


@pytest.mark.parametrize("text", ["050000218", "50000218.0", "50,000,218", "50 000 218"])
def test_a_family_that_is_a_number_has_one_spelling(text):
    assert family_key(text) == "50000218"
