from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daemon.readers.numbers import number_in
from daemon.records.ids import spell_id
from tests.records.test_ids import SPELLINGS, near_numbers

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
publications = st.one_of(
    st.tuples(st.just("US"), st.integers(10**6, 13 * 10**6).map(str), st.sampled_from(["A", "B2"])),
    st.tuples(
        st.just("US"), st.from_regex(r"(D|RE|PP)[1-9][0-9]{4}", fullmatch=True), st.just("E")
    ),
    st.tuples(st.just("EP"), st.integers(1, 5 * 10**6).map("{:07}".format), st.just("B1")),
    st.tuples(
        st.sampled_from(["WO", "JP", "KR", "CN", "DE"]),
        st.from_regex(r"20[0-2][0-9]{7}", fullmatch=True),
        st.sampled_from(["A", "A1", "U"]),
    ),
)
shapes = st.sampled_from(["{}{}{}", "{} {} {}", "{}-{}-{}", "{}{} ({})", "{}_{}_{}"])
attachments = st.sampled_from(
    [
        *(" {:%Y-%m-%d}", "-{:%Y%m%d}", "_{:%Y%m%d}.xml", " ({:%d.%m.%Y})", ", {:%d %b %Y}"),
        *("", ".XML", ".pdf", "*", " (corrected)", " W1", "; EP0512345A1", " \nEP0512345A1"),
        *(", EP 0512345 A1", " EP0512345A1"),
    ]
)


@seeded
@given(publications, shapes, attachments, st.dates(date(1900, 1, 1), date(2030, 1, 1)))
def test_whatever_is_attached_a_number_gives_its_id(parts, shape, attachment, day):
    written = shape.format(*parts) + attachment.format(day)
    assert number_in(written).id == spell_id(" ".join(parts))


@seeded
@given(publications)
def test_parts_in_separate_columns_give_the_same_id(parts):
    country, number, kind = parts
    whole = number_in("".join(parts))
    assert number_in(number, country, kind) == whole
    assert number_in(country + number, country, kind) == whole
    assert number_in("".join(parts), "GB", "Y2") == whole


@seeded
@given(st.text(st.characters(), max_size=200) | near_numbers, st.text(max_size=3))
def test_no_string_crashes_or_is_lost(text, other):
    assert bool(number_in(text, other, other).id) >= bool(text.strip())


@pytest.mark.parametrize("id", SPELLINGS)
def test_a_number_with_nothing_attached_keeps_its_spelling(id):
    assert {number_in(text).id for text in SPELLINGS[id]} == {id}


@pytest.mark.parametrize(
    ("written", "id"),
    [
        ("2005/US06900101-20050531.XML", "US6900101"),
        ("US20050004437A1-20050106", "US20050004437"),
        ("USRE047101-20190305", "USRE47101"),
        ("EP1000000NWB1.xml", "EP1000000"),
        ("EP1000000B8W1", "EP1000000"),
        ("EP 1 000 000 B9 (W1 B1)", "EP1000000"),
        ("DE20001194U (U1)", "DE20001194U1"),
        ("USD209526S (S)", "USD209526"),
        ("特開2010-12345、特許6123456", "JP2010012345A"),
    ],
)
def test_the_shapes_of_files_and_sites(written, id):
    assert number_in(written).id == id


@pytest.mark.parametrize(
    "id",
    ["case 17; b", "docket-20240131", "notes.xml", "PCT/US2013/078390", "US7654321-DIV", "US-12"],
)
def test_any_other_id_stays(id):
    assert number_in(id, "", "A1").id == id
